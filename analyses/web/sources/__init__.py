"""A study's FHIR server: its settings, keys and pulls."""
