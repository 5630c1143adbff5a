"""JSON rows: an array of flat objects, or such objects one to a line."""

from analyses.importing.files.sources import Source

OPENING_BYTES = 2**20


def is_fhir(source: Source) -> bool:
    if source.kind != "json":
        return False
    with source.text() as stream:
        return b'"resourceType"' in stream.read(OPENING_BYTES)
