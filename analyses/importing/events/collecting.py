"""The events that one part of a recipe chooses, with their values as written."""

from collections.abc import Mapping, Sequence
from copy import deepcopy

import pyarrow as pa
import pyarrow.compute as pc

from analyses.importing.cells import TEXT, Cells
from analyses.importing.cells.detection import SIGNS
from analyses.importing.cells.missing import MissingCodes
from analyses.importing.cells.names import find_columns
from analyses.importing.cells.times import Spans
from analyses.importing.events.matching import CodeBook, Matcher, Positions
from analyses.importing.exports.model import Events, EventTable
from analyses.importing.recipe import Index, OutputColumn
from analyses.importing.workspace import Database
from stats_engine import InputError
from stats_engine.errors import listed, quoted

TYPED_VALUE = "value"
"""What `missing` calls the value of a table that has no source column for it."""

WHEN = pa.schema({"subject": TEXT, "starts": pa.int64(), "ends": pa.int64()})
WHAT = pa.schema({"number": pa.float64(), "text": TEXT, "sign": pa.int8(), "unit": TEXT})
HAS_VALUE = pc.field("number").is_valid() | pc.field("text").is_valid()


class Collection:
    """The events of one selection, in a table of the database."""

    def __init__(
        self,
        database: Database,
        number: int,
        selection: Index | OutputColumn,
        table: EventTable,
        missing: Mapping[str, MissingCodes],
    ) -> None:
        key = "index" if isinstance(selection, Index) else f"columns.{selection.name}"
        self.name = f"events_{number}"
        self.table = table
        self.matcher = Matcher(selection, table, key)
        self._database = database
        self._missing = missing
        self._reads_values = isinstance(selection, OutputColumn) and selection.reads_values
        self.value_columns: Sequence[str] = ()
        if isinstance(selection, OutputColumn) and self._reads_values:
            given = find_columns(selection.value or (), table.columns, key=f"{key}.value")
            self.value_columns = given or table.value_columns
        self.hints_decimal_comma = table.hints_decimal_comma
        self._schema = pa.schema([*WHEN, *WHAT]) if self._reads_values else WHEN
        database.from_arrow(self._schema.empty_table()).create(self.name)

    @property
    def source_columns(self) -> set[str]:
        return {*self.matcher.columns, *self.value_columns}

    def add(self, events: Events, rows: Positions, spans: Spans) -> None:
        """`spans` are the times of `rows`."""
        parts = {"subject": events.subject.take(rows), "starts": spans.start, "ends": spans.end}
        chosen = pa.table(parts | (self._values(events, rows) if self._reads_values else {}))
        if self._reads_values:
            chosen = chosen.filter(HAS_VALUE)
            self.matcher.dropped["no_value"] += len(rows) - len(chosen)
        self._database.from_arrow(chosen.cast(self._schema)).insert_into(self.name)

    def place_of(self, is_it: pc.Expression) -> str:
        """Where the first event stands whose value fits. Only a message is worth this pass."""
        matcher = deepcopy(self.matcher)  # so that nothing is counted twice
        for events in self.table.events(self.source_columns):
            rows = matcher.choose(events, CodeBook(events, self.table))
            values = pa.table({"row": rows, **self._values(events, rows)})
            if len(found := values.filter(HAS_VALUE & is_it)):
                return events.place(found["row"][0].as_py())
        return f"table {quoted(self.table.name)}"

    def _values(self, events: Events, rows: Positions) -> dict[str, Cells]:
        """The first cell that is not missing, as a number if its file types it so."""
        candidates = [(name, events.cells[name]) for name in self.value_columns]
        number, text = pa.nulls(len(rows), pa.float64()), pa.nulls(len(rows), TEXT)
        for name, cells in candidates or [(TYPED_VALUE, events.number), (TYPED_VALUE, events.text)]:
            cells = self._missing[name].clear(cells.take(rows))
            cells = pc.if_else(pc.or_(number.is_valid(), text.is_valid()), None, cells)
            if pa.types.is_floating(cells.type):
                number = pc.coalesce(number, cells)
            else:  # whole numbers too, since a double would confuse long codes
                text = pc.coalesce(text, cells.cast(text.type))
        if self.value_columns and set(self.value_columns) <= set(self.table.code_columns):
            sign, unit = pa.nulls(len(rows), pa.int8()), pa.nulls(len(rows), text.type)
        else:
            sign, unit = self._signs(events, rows), events.unit.take(rows)
        return {
            "number": number,
            "text": text,
            "sign": sign.fill_null(0),
            "unit": unit.cast(text.type).fill_null(""),
        }

    def _signs(self, events: Events, rows: Positions) -> Cells:
        written = MissingCodes().clear(events.comparator.take(rows).cast(TEXT))
        known = pc.index_in(written, value_set=pa.array(list(SIGNS), written.type))
        signs = pa.array(SIGNS.values(), pa.int8()).take(known)

        def refuse(is_faulty: Cells, problem: str) -> None:
            if (first := pc.index(is_faulty, True).as_py()) >= 0:
                place = events.place(int(rows[first]))
                raise InputError(f"{place}: The comparator {quoted(written[first])} {problem}")

        refuse(pc.and_(written.is_valid(), signs.is_null()), "is none of <, <=, =, >= and >.")
        own = self.table.value_columns
        if own and not set(own) & set(self.value_columns):
            refuse(
                pc.not_equal(signs, 0),
                f"belongs to {listed(own)}, and may not apply to {listed(self.value_columns)}. "
                "Read that through another entry in `tables`, with the roles that do.",
            )
        return signs
