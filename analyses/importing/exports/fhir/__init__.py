"""FHIR R4 resources, in NDJSON or in Bundles, as tables of events."""

from analyses.importing.exports.fhir.export import read_fhir

__all__ = ["read_fhir"]
