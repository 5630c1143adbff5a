"""The tables that `make docs` writes into the pages."""

from stats_engine import METHODS
from stats_engine.reference import options_table


def options(method: str) -> None:
    table = options_table(METHODS[method])
    rows = [[f"`{name}`", *rest] for name, *rest in table.rows]
    for row in (table.columns, ["---"] * len(table.columns), *rows):
        print(f"| {' | '.join(row)} |")
