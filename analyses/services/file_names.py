"""Which names of uploaded files may be stored. FHIR files are often named after their patient."""

import re
from collections.abc import Sequence

from analyses.importing.recipe import Recipe
from analyses.spool import FileDescription

JSON_ENDING = re.compile(r"(?i)\.(json|ndjson|jsonl)(\.gz)?$")
BULK_NAME = re.compile(
    r"(?i)(Patient|Observation|Condition|Encounter|Procedure|RiskAssessment)\.ndjson(\.gz)?"
)


def discreet(files: Sequence[FileDescription], recipe: Recipe) -> list[FileDescription]:
    """Number the FHIR files. Each keeps the ending, which is all that the reader wants of it."""
    lacks_recipe = len(files) > 1 and not (recipe.columns or recipe.readings)
    stored = []
    for number, file in enumerate(files, 1):
        name, ending = file["name"], JSON_ENDING.search(file["name"])
        is_fhir = recipe.format == "fhir" or (lacks_recipe and ending)
        if is_fhir and not BULK_NAME.fullmatch(name):
            name = f"file-{number}{ending[0] if ending else ''}"
        stored.append(file | {"name": name})
    return stored
