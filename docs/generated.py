"""The tables that `make docs` writes into the pages."""

from stats_engine import METHODS
from stats_engine.reference import options_table


def options(method: str) -> None:
    table = options_table(METHODS[method])
    rows = [[f"`{name}`", *rest] for name, *rest in table.rows]
    _print_table(table.columns, rows)


def questions() -> None:
    by_rank = sorted(METHODS.values(), key=lambda each: min(q.rank for q in each.asking.questions))
    rows = [
        [
            " ".join(question.text for question in each.asking.questions),
            f"[`{each.name}`](methods/{each.name}.md)",
        ]
        for each in by_rank
    ]
    _print_table(["Question", "Method"], rows)


def _print_table(headings: list[str], rows: list[list[str]]) -> None:
    for row in (headings, ["---"] * len(headings), *rows):
        print(f"| {' | '.join(row)} |")
