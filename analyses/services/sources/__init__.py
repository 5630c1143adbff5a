"""Data pulled from a FHIR server.

`managing` and `keys` are what owners do. `pulls` keeps a pull's row, and `steps` moves it on.
"""
