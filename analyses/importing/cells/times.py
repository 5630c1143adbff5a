"""Dates and times to spans: a clock time is an instant, a date that day, a month that month."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from analyses.importing.cells import TEXT, Cells, as_text, clock, in_one_piece
from analyses.importing.cells.clock import DAY, HOUR, MINUTE, SECOND, Integers
from analyses.importing.cells.spellings import (
    MONTH_NUMBERS,
    TO_SHAPE,
    USUAL_READINGS,
    Reading,
    declared_reading,
    first_match,
)
from stats_engine import InputError

EARLIEST, LATEST = -(2**62), 2**62
MOST_SHAPES = 5000
LARGEST_OFFSET = 18 * HOUR

SET_FORMAT = 'Set `read.date_format`, such as "%d/%m/%Y" or "%m/%d/%Y".'
TWO_READINGS = f"has two readings: the order of day, month and year is not clear. {SET_FORMAT}"
MIXED_ORDERS = "has its day and month in another order than other cells. Correct the column."
TWO_CENTURIES = (
    "has a two-digit year, which puts it either in the coming year or a century earlier. "
    "Export the column with four-digit years."
)
IMPOSSIBLE = "names a day or a time that does not exist. Correct it, or check `read.date_format`."
BARE_NUMBER = (
    "is a bare number, such as a spreadsheet's day count or seconds since 1970. "
    "Format the column as dates and export it again."
)
UNKNOWN_SPELLING = f"is not a date in a usual spelling or the recipe's. Correct it. {SET_FORMAT}"


class Spans(NamedTuple):
    """Microseconds since 1970 in UTC, both ends included."""

    start: Integers
    end: Integers


class UnreadableTime(InputError):
    def __init__(self, row: int, problem: str) -> None:
        super().__init__(f"A time {problem}")
        self.row = row
        self.problem = problem
        """Completes a sentence that starts with the cell, and does not quote it."""


class Shape(NamedTuple):
    """The cells that differ only in their digits."""

    text: str
    rows: NDArray[np.intp]
    characters: NDArray[np.uint8]
    """A row of bytes for each cell."""


class Attempt(NamedTuple):
    reading: Reading
    spans: Spans
    fails: NDArray[np.bool_]
    lacks_century: NDArray[np.bool_]


class TimeReader:
    """Reads one column, a run of rows at a time, in the one way that fits all of it."""

    def __init__(
        self, date_format: str | None, timezone: str, whole_column: Callable[[], Iterable[Cells]]
    ) -> None:
        self._possible = (declared_reading(date_format),) if date_format else USUAL_READINGS
        self._readings = list(self._possible)
        self._timezone = timezone
        self._whole_column = whole_column

    def spans(self, cells: Cells) -> Spans:
        cells = as_text(cells)
        attempts = self._attempts(cells, self._readings)
        fitting = [attempt for attempt in attempts if not attempt.fails.any()]
        if not fitting:
            row = max(int(attempt.fails.argmax()) for attempt in attempts)
            raise UnreadableTime(row, self._problem(cells[row : row + 1]))
        self._readings = [attempt.reading for attempt in fitting]
        first, *others = (attempt.spans for attempt in fitting)
        differs = np.any([other.start != first.start for other in others if other is not first], 0)
        if not differs.any():
            if (unsure := fitting[0].lacks_century & clock.may_be_planned(first.start)).any():
                raise UnreadableTime(int(unsure.argmax()), TWO_CENTURIES)
            return first
        self._consult_whole_column()
        if len(self._readings) == len(fitting):
            raise UnreadableTime(int(differs.argmax()), TWO_READINGS)
        if not self._readings:
            raise UnreadableTime(int(differs.argmax()), MIXED_ORDERS)
        return self.spans(cells)

    def _consult_whole_column(self) -> None:
        for cells in self._whole_column():
            attempts = self._attempts(as_text(cells), self._readings)
            unreadable = np.all([attempt.fails for attempt in attempts], axis=0)  # settles nothing
            self._readings = [a.reading for a in attempts if (a.fails == unreadable).all()]
            if len(self._readings) <= 1:
                return

    def _attempts(self, cells: Cells, readings: Iterable[Reading]) -> list[Attempt]:
        """Readings that take every shape in the same way, as all do ISO 8601, share the work."""
        shapes = list(_shapes(cells))
        done: dict[object, Attempt] = {}
        attempts = []
        for reading in readings:
            matches = [first_match(reading, shape.text) for shape in shapes]
            patterns = tuple(match and match.re for match in matches)
            if patterns not in done:
                done[patterns] = self._read(cells, reading, zip(shapes, matches, strict=True))
            attempts.append(done[patterns]._replace(reading=reading))
        return attempts

    def _read(
        self, cells: Cells, reading: Reading, matched: Iterable[tuple[Shape, re.Match[str] | None]]
    ) -> Attempt:
        start, end = np.full(len(cells), EARLIEST), np.full(len(cells), LATEST)
        fails = np.array(cells.is_valid())
        is_local, lacks_century = np.zeros((2, len(cells)), bool)
        for shape, match in matched:
            if match:
                fields = Fields(match, shape.characters)
                (start[shape.rows], end[shape.rows]), exists = fields.spans()
                fails[shape.rows], is_local[shape.rows] = ~exists, not fields.has("zone")
                lacks_century[shape.rows] = match["year"] == "00"
        is_period = is_local & (end > start)
        start[is_local] = clock.to_utc(start[is_local], self._timezone)
        end[is_local & ~is_period] = start[is_local & ~is_period]
        end[is_period] = clock.to_utc(end[is_period] + 1, self._timezone) - 1
        return Attempt(reading, Spans(start, end), fails, lacks_century)

    def _problem(self, cell: Cells) -> str:
        if not all(attempt.fails[0] for attempt in self._attempts(cell, self._possible)):
            return MIXED_ORDERS
        shape = next(_shapes(cell)).text
        if re.fullmatch(r"-?0+([.,]0+)?", shape) and shape != "00000000":
            return BARE_NUMBER
        is_known = any(first_match(reading, shape) for reading in self._possible)
        return IMPOSSIBLE if is_known else UNKNOWN_SPELLING


class Fields:
    """The year, month and so on of the cells of one shape."""

    def __init__(self, match: re.Match[str], characters: NDArray[np.uint8]) -> None:
        self._match = match
        self._shapes = {name: text for name, text in match.groupdict().items() if text}
        self._characters = characters

    def has(self, name: str) -> bool:
        return name in self._shapes

    def spans(self) -> tuple[Spans, NDArray[np.bool_]]:
        """In UTC if the cells have an offset, else as written; and which of them exist."""
        month = self._number("month", MONTH_NUMBERS.get(self._shapes.get("month_name", ""), 1))
        year, day = self._number("year"), self._number("day", 1)
        if self._shapes["year"] == "00":
            year = clock.full_year(year, month, day)
        has_month = self.has("month") or self.has("month_name")
        days = clock.first_day(year, month) + day - 1
        following = clock.first_day(year, month + (1 if has_month else 12))
        exists = (year >= 1) & (month >= 1) & (month <= 12) & (day >= 1) & (days < following)
        if not self.has("hour"):
            return Spans(days * DAY, (days + 1 if self.has("day") else following) * DAY - 1), exists
        time, time_exists = self._time_of_day()
        offset, offset_exists = self._offset()
        instant = days * DAY + time - offset
        return Spans(instant, instant), exists & time_exists & offset_exists

    def _time_of_day(self) -> tuple[Integers, NDArray[np.bool_]]:
        hour, minute, second = map(self._number, ("hour", "minute", "second"))
        exists = (minute < 60) & (second <= 60)
        if self.has("half"):
            exists = exists & (hour >= 1) & (hour <= 12)
            hour = hour % 12 + (12 if self._shapes["half"] == "p" else 0)
        fraction = self._number("fraction") * 10 ** (6 - len(self._shapes.get("fraction", "")))
        within_minute = np.minimum(second * SECOND + fraction, MINUTE - 1)  # a leap second
        time = hour * HOUR + minute * MINUTE + within_minute
        return time, exists & (time <= DAY)

    def _offset(self) -> tuple[Integers, NDArray[np.bool_]]:
        minutes = self._number("zone_minute")
        size = self._number("zone_hour") * HOUR + minutes * MINUTE
        exists = (minutes < 60) & (size <= LARGEST_OFFSET)
        return -size if self._shapes.get("sign") == "-" else size, exists

    def _number(self, name: str, otherwise: int = 0) -> Integers:
        if not self.has(name):
            return np.array([otherwise])
        number = np.zeros(len(self._characters), np.int32)
        for position in range(*self._match.span(name)):
            number *= 10
            number += self._characters[:, position] - ord("0")
        return number.astype(np.int64)


def _shapes(cells: Cells) -> Iterator[Shape]:
    """In order of appearance. Past `MOST_SHAPES` the column is no dates, and cells go unread."""
    cells = in_one_piece(cells)
    if cells.null_count == len(cells):
        return
    validity, offsets, characters = cells.buffers()
    masked = pa.py_buffer(characters.to_pybytes().translate(TO_SHAPE))
    buffers = [validity, offsets, masked]
    shapes = pa.Array.from_buffers(TEXT, len(cells), buffers, offset=cells.offset)
    encoded = shapes.dictionary_encode()
    texts = encoded.dictionary[:MOST_SHAPES].cast(pa.large_binary()).to_pylist()
    places = np.asarray(encoded.indices.fill_null(MOST_SHAPES)).clip(max=MOST_SHAPES)
    by_shape = np.argsort(places.astype(np.int16), kind="stable")
    for text, rows in zip(texts, np.split(by_shape, np.bincount(places).cumsum()), strict=False):
        joined = np.frombuffer(cells.take(rows).buffers()[2], np.uint8, len(rows) * len(text))
        # One character for each byte, so that a place in the shape is a place in the row.
        yield Shape(text.decode("latin-1"), rows, joined.reshape(len(rows), len(text)))
