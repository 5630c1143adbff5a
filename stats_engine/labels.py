"""When two labels, or two column names, are the same."""

import re
from collections.abc import Sequence
from numbers import Integral
from string import ascii_letters
from typing import Any

import numpy as np

from stats_engine.errors import InputError, listed, quoted, unknown

WHOLE_WITH_ZEROS = re.compile(r"(-?[0-9]+)\.0+")


def label_text(label: object) -> str:
    """A label as people write it: `1` and not `1.0`, without surrounding space."""
    if isinstance(label, str):
        text = label.strip()
        return whole[1] if (whole := WHOLE_WITH_ZEROS.fullmatch(text)) else text
    if isinstance(label, bool | np.bool_):
        return "true" if label else "false"
    if isinstance(label, float | np.floating) and label.is_integer():
        return str(int(label))
    return str(int(label)) if isinstance(label, Integral) else str(label)


def label_key(label: object) -> str:
    """Labels with one key are one label: letter case and surrounding space do not count."""
    return label_text(label).casefold()


def are_distinct_labels(cells: Sequence[Any]) -> bool:
    """True only if these unequal cells have unequal keys, none empty. Far quicker than the keys."""
    try:
        joined = "".join(cells)
    except TypeError:
        return False
    if not joined.isascii() or ".0" in joined or "" in cells:
        return False
    if sum(map(len, map(str.strip, cells))) < len(joined):
        return False
    letters = [letter for letter in ascii_letters if letter in joined]
    return len(set(map(str.casefold, letters))) == len(letters)


def in_label_order(labels: Sequence[str]) -> list[str]:
    """By value when all labels are numbers, else as text."""
    try:
        return sorted(labels, key=lambda label: (float(label), label))
    except ValueError:
        return sorted(labels, key=str.casefold)


class ColumnNames:
    """Finds the column that a user meant."""

    def __init__(self, names: Sequence[str]) -> None:
        self._by_key: dict[str, list[str]] = {}
        for name in names:
            self._by_key.setdefault(name.strip().casefold(), []).append(name)

    def find(self, wanted: str) -> str:
        alike = self._by_key.get(wanted.strip().casefold(), [])
        fitting = [name for name in alike if name == wanted] or alike
        if not fitting:
            everything = [name for names in self._by_key.values() for name in names]
            raise InputError(unknown("column", wanted, everything))
        if len(fitting) > 1:
            raise InputError(f"{quoted(wanted)} fits several columns: {listed(fitting)}.")
        return fitting[0]
