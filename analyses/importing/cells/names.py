"""Column names: making them unique, finding them from a recipe, and spotting identifiers."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence

from stats_engine import InputError
from stats_engine.errors import unknown

# Matched against the whole name, so that test_name, birth_weight and mrna are not caught.
IDENTIFIER = re.compile(
    r"""
    (patients?|pat|pt|subject|participant|person|contact|home|work)?
    ( (first|last|middle|given|family|full|maiden|sur|fore|f|l)?names? | initials
    | dob | dateofbirth | birth(date|day)
    | ssn | socialsecurity | mrn | medicalrecord
    | (nhs|hospital|passport|insurance)(?=n) | nationalid
    | email(address)? | (tele|cell|mobile)?phone | mobile(?=n) | tel | fax
    | (street|postal|mailing)?address(line)? | street | zipcode | post(al)?code
    )
    (number|num|no|nr)?[0-9]?
    """,
    re.VERBOSE,
)


def is_identifier(name: str) -> bool:
    return IDENTIFIER.fullmatch(re.sub(r"[\W_]", "", name.casefold())) is not None


def unique_names(header: Sequence[str]) -> list[str]:
    """Number every use of a repeated name, so that the bare name selects none of them."""
    names = [" ".join(name.split()) or f"column {index}" for index, name in enumerate(header, 1)]
    uses = Counter(names)
    numbered: Counter[str] = Counter()
    for index, name in enumerate(names):
        while uses[name] > 1 and names[index] in uses:
            numbered[name] += 1
            names[index] = f"{name} ({numbered[name]})"
    return names


def find_columns(wanted: Iterable[str], names: Collection[str], *, key: str) -> list[str]:
    """The columns that a recipe's `key` means: exactly, or but for case where only one fits."""
    alike = defaultdict(list)
    for name in names:
        alike[folded(name)].append(name)
    found = []
    for name in wanted:
        fits = alike[folded(name)]
        if name not in fits and len(fits) != 1:
            raise InputError(f"recipe.{key}: {unknown('column', name, names)}")
        found.append(name if name in fits else fits[0])
    return found


def folded(name: str) -> str:
    return " ".join(name.split()).casefold()
