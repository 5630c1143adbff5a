"""Long tables, FHIR and OMOP, each seen as tables of events."""
