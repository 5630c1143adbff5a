"""A column's distinct results: read, converted to one unit, and ranked.

Every pick then works on ranks, and so treats numbers, `<0.01` and labels alike.
"""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from analyses.importing.cells import TEXT, Cells, Doubt, in_one_piece, quoted_if_harmless
from analyses.importing.cells.columns import Column, explain, text_column
from analyses.importing.cells.detection import SPELLINGS, Floats, Signs, join_signs
from analyses.importing.cells.missing import find_unlisted_code
from analyses.importing.cells.numbers import (
    LARGEST_EXACT_INTEGER,
    Numbers,
    read_numbers,
    read_results,
)
from analyses.importing.events.collecting import WHAT, Collection
from analyses.importing.recipe import OutputColumn, ReadOptions
from analyses.importing.workspace import Database
from stats_engine import InputError
from stats_engine.errors import listed, quoted

SIGNIFICANT_DIGITS = 12


@dataclass(frozen=True)
class Scale:
    """The results in rising order: numbers, with `<x` just below x, and then text."""

    numbers: Floats
    signs: Signs
    texts: Cells
    lookup: Cells
    """An Arrow table: each result as written, its `rank` (null if discarded), and `converted`."""
    doubt: str | None

    def column(self, ranks: Cells) -> Column:
        """A cell for each rank, missing for null. One word makes the whole column text."""
        numbers = np.asarray(pa.array(self.numbers).take(ranks))
        if np.count_nonzero(np.isnan(numbers)) > ranks.null_count:
            return text_column(self.texts.take(ranks))
        signs = np.asarray(pa.array(self.signs).take(ranks).fill_null(0))
        return Column(numbers, signs if signs.any() else None)


def read_scale(
    database: Database, events: Collection, column: OutputColumn, options: ReadOptions
) -> Scale:
    written = (
        database.table(events.name).select(*WHAT.names).distinct().order("ALL").to_arrow_table()
    ).cast(WHAT)
    needs_numbers = column.unit is not None or column.pick in ("min", "max")
    numbers, signs = _read(written, events, options, needs_numbers)
    factors = _factors(written, events, column)
    if needs_numbers:
        _refuse_text(written.filter(np.isnan(numbers) & ~np.isnan(factors)), events, column)
    measured = np.where((signs == 0) & ~np.isnan(factors), numbers, np.nan)
    doubt = _unlisted_code(written, measured, events, options)
    is_converted = (factors != 1) & ~np.isnan(factors)
    numbers[is_converted] = rounded(numbers[is_converted] * factors[is_converted])

    words = pc.if_else(np.isnan(numbers), written["text"], None)
    texts = in_one_piece(pc.coalesce(words, join_signs(signs, pa.array(numbers))))
    ranks, firsts = _ranks(numbers, signs, texts)
    lookup = written.append_column("rank", pa.array(ranks, mask=np.isnan(factors)))
    lookup = lookup.append_column("converted", pa.array(is_converted))
    return Scale(numbers[firsts], signs[firsts], texts.take(firsts), lookup, doubt)


def rounded(products: Floats) -> Floats:
    """To 12 digits, so that 0.057 ng/mL times 1000 still ties with 57 ng/L."""
    return np.array([float(f"{product:.{SIGNIFICANT_DIGITS}g}") for product in products.tolist()])


def _read(
    written: Cells, events: Collection, options: ReadOptions, needs_numbers: bool
) -> tuple[Floats, Signs]:
    numbers, signs = written["number"].to_numpy().copy(), written["sign"].to_numpy().copy()
    has_text = np.asarray(written["text"].is_valid())
    texts = written["text"].drop_null().combine_chunks()
    if not needs_numbers and _are_codes(texts, options):
        return numbers, signs
    results = read_results(texts, options.decimal, hints_decimal_comma=events.hints_decimal_comma)
    if isinstance(results, Doubt):
        raise InputError(_about(events, texts[results.row].as_py(), results.problem))
    numbers[has_text] = results.values
    signs[has_text] = np.where(results.signs, results.signs, signs[has_text])
    return numbers, signs


def _are_codes(texts: Cells, options: ReadOptions) -> bool:
    """Whether numbers would confuse them, as 007 with 7, or one long concept id with the next."""
    read = read_numbers(texts, options.decimal)
    if not isinstance(read, Numbers):
        return False
    is_whole = read.values.dtype.kind == "i"
    return read.are_codes or bool(is_whole and (read.values > LARGEST_EXACT_INTEGER).any())


def _factors(written: Cells, events: Collection, column: OutputColumn) -> Floats:
    """NaN for a unit that is to be discarded."""
    units, name = sorted(pc.unique(written["unit"]).tolist()), quoted(column.name)
    if column.unit is None:
        if len(named := [unit for unit in units if unit]) > 1:
            raise InputError(
                f"Column {name} would mix the units {listed(named)}. Give the one you want as "
                "`unit`, and the factors from the others in `convert`."
            )
        return np.ones(len(written))
    known = column.convert | {column.unit: 1}
    if strays := [unit for unit in units if unit not in known]:
        place = events.place_of(pc.field("unit") == strays[0])
        blank = ' ("" stands for no unit)' if "" in strays else ""
        raise InputError(
            f"{place}: Column {name} is in {quoted(column.unit)}, but has results in "
            f"{listed(strays)}{blank}. Give each a factor in `convert`, or null to discard it."
        )
    positions = pc.index_in(written["unit"], value_set=pa.array(known, TEXT))
    return np.asarray(pa.array(known.values(), pa.float64()).take(positions))


def _refuse_text(words: Cells, events: Collection, column: OutputColumn) -> None:
    if texts := pc.unique(words["text"]).tolist():
        harmless = [text for text in texts[1:] if quoted_if_harmless(text, "")]
        others = f" So are {listed(harmless)}." if harmless else ""
        problem = (
            f"is text, and column {quoted(column.name)} needs numbers.{others} List such text in "
            "the recipe's `missing` if it means that there is no result."
        )
        raise InputError(_about(events, texts[0], problem))


def _unlisted_code(
    written: Cells, numbers: Floats, events: Collection, options: ReadOptions
) -> str | None:
    """Judged unit by unit before conversion, which would disguise -999."""
    for unit in pc.unique(written["unit"]):
        in_unit = np.where(np.asarray(pc.equal(written["unit"], unit)), numbers, np.nan)
        if doubt := find_unlisted_code(in_unit, options.real):
            cell = written["text"][doubt.row].as_py() or written["number"][doubt.row].as_py()
            return _about(events, cell, doubt.problem)
    return None


def _about(events: Collection, cell: str | float, problem: str) -> str:
    place = events.place_of(pc.field("text" if isinstance(cell, str) else "number") == cell)
    return f"{place}: {explain(Doubt(0, problem), pa.array([cell]))}"


def _ranks(
    numbers: Floats, signs: Signs, texts: Cells
) -> tuple[NDArray[np.int64], NDArray[np.intp]]:
    """Each result's rank, equal for 5 and 5.0 or "Pos" and "pos"; and one result of each rank."""
    is_text = np.isnan(numbers)
    ranks = np.zeros(len(numbers), dtype=np.int64)
    _, among_numbers = np.unique(numbers[~is_text], return_inverse=True)
    ranks[~is_text] = among_numbers * len(SPELLINGS) + signs[~is_text]
    if is_text.any():
        among_words = pc.rank(text_column(texts.filter(is_text)).cells, tiebreaker="dense")
        ranks[is_text] = ranks.max() + np.asarray(among_words, np.int64)
    _, firsts, dense = np.unique(ranks, return_index=True, return_inverse=True)
    return dense, firsts
