"""The numbers behind a chart, as one long CSV table with a row for each point."""

import io
from collections.abc import Callable, Sequence
from dataclasses import replace

import pyarrow as pa
from pyarrow import csv

from analyses.reports.spreadsheets import BYTE_ORDER_MARK, inert
from stats_engine.presentation.model import Chart, Series
from stats_engine.results import CurvePoints

WholeCurve = Callable[[str], CurvePoints | None]
"""Of the marker or group with this name, if its curve can be completed."""

BYTES_PER_POINT = 90  # and its series' name


def coordinates_csv(chart: Chart, printed_id: str, whole_curve: WholeCurve | None) -> bytes:
    """Arrow writes it, since a curve can have millions of points."""
    headings = list(dict.fromkeys(name for each in chart.coordinates for name in each.columns))
    written = io.BytesIO()
    written.write(BYTE_ORDER_MARK.encode())
    for place, drawn in enumerate(chart.coordinates):
        series = _completed(drawn, whole_curve) if whole_curve else drawn
        n_rows = len(next(iter(series.columns.values())))
        columns = {"Series": pa.repeat(inert(series.name), n_rows)}
        for heading in headings:
            values = series.columns.get(heading)
            columns[heading] = _array(values) if values else pa.nulls(n_rows)
        columns["Thinned"] = pa.repeat("yes" if series.thinned else "no", n_rows)
        if printed_id:  # once, and in a column, so that programs still read a plain table
            first = pa.array([printed_id][: n_rows * (place == 0)], pa.string())
            columns["Source"] = pa.concat_arrays(
                [first, pa.nulls(n_rows - len(first), pa.string())]
            )
        csv.write_csv(pa.table(columns), written, csv.WriteOptions(include_header=place == 0))
    return written.getvalue()


def bytes_to_complete(chart: Chart) -> int:
    """About how large its thinned curves are in full; 0 if it has none that can be completed."""
    return sum(
        series.source.n_points * (BYTES_PER_POINT + len(series.name.encode()))
        for series in chart.coordinates
        if series.source
    )


def _completed(series: Series, whole_curve: WholeCurve) -> Series:
    if not (series.source and (curve := whole_curve(series.source.entry))):
        return series
    return replace(series, columns=series.source.columns_of(curve), thinned=False)


def _array(values: Sequence[float | str | None]) -> pa.Array:
    array = pa.array(values)
    if not pa.types.is_string(array.type):
        return array
    coded = array.dictionary_encode()
    return pa.array([inert(text) for text in coded.dictionary.to_pylist()]).take(coded.indices)
