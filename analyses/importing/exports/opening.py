"""The export that a recipe's `format` names."""

from collections.abc import Sequence

from analyses.importing.exports.fhir import read_fhir
from analyses.importing.exports.long import LongTables
from analyses.importing.exports.model import Export
from analyses.importing.exports.omop import OmopTables
from analyses.importing.files.sources import Source
from analyses.importing.recipe import Recipe
from analyses.importing.workspace import Database


def open_export(
    sources: Sequence[Source], recipe: Recipe, database: Database
) -> tuple[Export, Recipe]:
    """With the recipe as that export understands it. One with no columns asks for every table."""
    if recipe.format == "fhir":
        wanted = {each.table or "" for each in recipe.selections} | {recipe.subjects or "Patient"}
        return read_fhir(sources, database, wanted if recipe.columns else None), recipe
    if recipe.format == "omop":
        omop = OmopTables(sources, recipe)
        return omop, omop.with_descendants(recipe)
    return LongTables(sources, recipe), recipe
