"""Files that are read only to show what they hold, or what a recipe would make of them.

Nothing is stored and no study need exist, so the door checks the role, before it spools them.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from analyses.importing import Inventory, Table, check_recipe, read_table, take_inventory
from analyses.importing.files.sources import unpack
from analyses.importing.reading import only_table
from analyses.services import sizes
from analyses.services.turns import LONG_READS, SHORT_READS
from analyses.spool import Spool
from stats_engine import InputError


def survey(spool: Spool, recipe: Mapping[str, Any] | None) -> Inventory:
    with _turn_for(spool):
        return take_inventory(spool.uploads(), recipe)


def rehearse(spool: Spool, recipe: Mapping[str, Any]) -> Table:
    """A large file that is itself the table would have to be held whole, so it is refused."""
    if not check_recipe(recipe).columns and not is_quick(spool):
        raise InputError(
            "This file is too large to try out. Make a version of it: its page has the counts."
        )
    with _turn_for(spool):
        return read_table(spool.uploads(), recipe)


def rehearse_if_quick(spool: Spool, recipe: Mapping[str, Any], key: bytes) -> Table | None:
    """The table that a study with this pseudonym key would store. Large files get only a glance."""
    if is_quick(spool):
        with SHORT_READS.take():
            return read_table(spool.uploads(), recipe, key=key)
    if not check_recipe(recipe).given("columns", "readings"):
        only_table(unpack(spool.uploads()))
    return None


def is_quick(spool: Spool) -> bool:
    with SHORT_READS.take():
        return sizes.is_small(spool)


@contextmanager
def _turn_for(spool: Spool) -> Iterator[None]:
    with (SHORT_READS if is_quick(spool) else LONG_READS).take():
        yield
