"""What an export holds, so that a recipe can be written for it. Nothing is stored."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from analyses.importing.files.sources import Upload, unpack
from analyses.importing.inventory.model import Inventory
from analyses.importing.recipe import Recipe
from stats_engine import validated

__all__ = ["Inventory", "take_inventory"]


def take_inventory(
    files: Sequence[Upload],
    recipe: Mapping[str, Any] | None = None,
    *,
    on_progress: Callable[[float], None] | None = None,
) -> Inventory:
    """Of a recipe, only `format`, `read` and `tables` are used, and none is needed."""
    from analyses.importing.inventory.taking import inventory_of  # the parsers are slow to load

    given = validated(Recipe, {} if recipe is None else recipe, at="recipe")
    return inventory_of(unpack(files, on_progress), given)
