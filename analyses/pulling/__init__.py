"""A client of FHIR servers: SMART Backend Services, Bulk Data export, and search. No Django here.

Nothing in it sleeps. What must wait raises `Later`, and its caller comes back.
"""
