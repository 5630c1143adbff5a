"""How dates and times are written, as patterns over a cell's shape.

The shape of "25 Apr 2024" is "00 apr 0000". A column has few shapes, and each says where its
fields stand, so patterns are tried once for each shape rather than once for each cell.
"""

import re
from collections.abc import Iterable
from string import ascii_lowercase, ascii_uppercase, digits
from typing import TypeAlias

from stats_engine import InputError
from stats_engine.errors import quoted

Reading: TypeAlias = tuple[re.Pattern[str], ...]
"""The patterns that a column's cells may fit. The first that fits a cell reads it."""

TO_SHAPE = bytes.maketrans(
    (digits + ascii_uppercase).encode(), ("0" * len(digits) + ascii_lowercase).encode()
)
MONTHS = (
    *("january", "february", "march", "april", "may", "june", "july"),
    *("august", "september", "october", "november", "december"),
)
MONTH_NUMBERS = {
    name: number for number, month in enumerate(MONTHS, 1) for name in (month, month[:3])
} | {"sept": 9}

YEAR, ANY_YEAR = "(?P<year>0000)", "(?P<year>0000|00)"
MONTH, DAY = "(?P<month>00?)", "(?P<day>00?)"
NTH_DAY = rf"{DAY}(?:st|nd|rd|th|\.)?"
MONTH_NAME = rf"(?P<month_name>{'|'.join(MONTH_NUMBERS)})\.?"
WEEKDAY = "(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6}"
HALF = r"(?P<half>[ap])\.?m\.?"
ZONE = "(?P<zone>z|utc|gmt|(?:utc|gmt)?(?P<sign>[-+])(?P<zone_hour>00)(?::?(?P<zone_minute>00))?)"
SECONDS = "(?P<second>00)(?:[.,](?P<fraction>0{1,6})0{0,12})?"
CLOCK = (
    "(?:(?:[t:_]|,? {1,3})(?P<hour>00?)"
    f"(?:(?P<colon>:)?(?P<minute>00)(?:(?(colon):){SECONDS})?)?(?: ?{HALF})?(?: ?{ZONE})?)?"
)
"""What may follow any whole date."""

DIRECTIVES = {
    **{"Y": YEAR, "y": "(?P<year>00)", "m": MONTH, "b": MONTH_NAME, "B": MONTH_NAME},
    **{"d": DAY, "e": DAY, "a": WEEKDAY, "A": WEEKDAY, "%": "%"},
    **{"H": "(?P<hour>00?)", "I": "(?P<hour>00?)", "M": "(?P<minute>00)", "S": "(?P<second>00)"},
    **{"f": "(?P<fraction>0{1,6})0{0,12}", "p": HALF, "z": ZONE, "Z": ZONE},
}


def _compiled(patterns: Iterable[str]) -> Reading:
    return tuple(map(re.compile, patterns))


ONE_READING = _compiled(
    [
        f"{YEAR}[-/.]{MONTH}[-/.]{DAY}{CLOCK}",
        f"{YEAR}(?:[-/](?P<month>00))?",
        f"{YEAR}(?P<month>00)(?P<day>00){CLOCK}",
        f"{YEAR}(?P<month>00)(?P<day>00)(?P<hour>00)(?P<minute>00)(?:{SECONDS})?{ZONE}?",
        f"(?:{WEEKDAY},? )?{NTH_DAY}[-/ ]?{MONTH_NAME}[-/, ]{{0,2}}{ANY_YEAR}{CLOCK}",
        f"(?:{WEEKDAY},? )?{MONTH_NAME}[-/ ] ?{NTH_DAY}[-/, ] ?{ANY_YEAR}{CLOCK}",
        f"{YEAR}[-/ ]{MONTH_NAME}[-/ ]{DAY}{CLOCK}",
        f"{MONTH_NAME}[-/ ]{YEAR}",
        f"{MONTH}/{YEAR}",
    ]
)
USUAL_READINGS = tuple(
    ONE_READING + _compiled([r"(?:[-/]|\. ?)".join(order) + CLOCK])
    for order in ((DAY, MONTH, ANY_YEAR), (MONTH, DAY, ANY_YEAR), ("(?P<year>00)", MONTH, DAY))
)


def declared_reading(date_format: str) -> Reading:
    """A strptime format, with or without a clock time, and then the spellings that need none."""
    date_alone = re.sub("[^%a-zA-Z]*T?%[HI].*", "", date_format)
    try:
        whole, date = (re.compile(_pattern(text)) for text in (date_format, date_alone))
        patterns = [whole.pattern, date.pattern + CLOCK] if "day" in date.groupindex else []
        reading = _compiled(patterns) or (whole,)
    except (KeyError, re.error):
        reading = ()
    if not reading or not _is_complete(set(whole.groupindex), date_format):
        raise InputError(
            f"recipe.read.date_format: {quoted(date_format)} cannot be used. It needs a year, "
            "and each field once, with none left out above it; %I needs %p. The fields are "
            f'{" ".join(f"%{letter}" for letter in DIRECTIVES)}, as in "%d/%m/%Y".'
        )
    return reading + ONE_READING


def first_match(reading: Reading, shape: str) -> re.Match[str] | None:
    return next(filter(None, (pattern.fullmatch(shape) for pattern in reading)), None)


def _pattern(date_format: str) -> str:
    def translate(part: re.Match[str]) -> str:
        if part[0].startswith("%"):
            return DIRECTIVES[part[0][-1] if len(part[0]) > 1 else ""]
        literal = part[0].encode(errors="replace").translate(TO_SHAPE).decode("latin-1")
        return " {1,3}" if part[0].isspace() else re.escape(literal)

    return re.sub(r"%-?.?|\s+|[^%\s]+", translate, date_format)


def _is_complete(groups: set[str], date_format: str) -> bool:
    has = [name in groups for name in ("year", "month", "day", "hour", "minute", "second")]
    has[1] |= "month_name" in groups
    lacks_half = "%I" in date_format and "half" not in groups
    return has[0] and has == sorted(has, reverse=True) and not lacks_half
