import csv
import json
from io import StringIO

import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

from stats_engine import InputError
from tests.importing.reading import read, read_column, values

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=200)

LABELS = ["ill", "guéri", "None", "a, b", "c; d", "e|f", 'say "no"', "two\nlines", "it's"]
CELLS = {
    "int64": st.integers(-90, 900),
    # Two decimals, because three can be read as thousands, and are then rightly doubted.
    "float64": st.none() | st.integers(-9000, 90000).map(lambda number: number / 100),
    "str": st.sampled_from(LABELS),
}


@st.composite
def frames(draw):
    size = draw(st.integers(2, 12))
    dtypes = ["int64", *draw(st.lists(st.sampled_from(list(CELLS)), min_size=1, max_size=4))]
    columns = {
        f"µ {index}": pd.Series(
            draw(st.lists(CELLS[dtype], min_size=size, max_size=size)), dtype=dtype
        )
        for index, dtype in enumerate(dtypes)
    }
    return pd.DataFrame(columns)


@st.composite
def saved(draw, frame):
    def choose(*options):
        return draw(st.sampled_from(options))

    decimal, gap, space = choose(".", ","), choose("", "NA", "null"), choose("", " ")

    def spell(cell):
        if isinstance(cell, float):
            return gap if cell != cell else repr(cell).replace(".", decimal)
        return f"{space}{cell}{space}"

    rows = [list(frame), *([*map(spell, row)] for row in frame.itertuples(index=False))]
    padding = [""] * choose(0, frame.shape[1] - 1)
    rows.insert(draw(st.integers(0, len(rows))), padding)
    above = choose([], [["Sepsis study", *padding], []])
    below = choose([], [[], ["Source: ward 3", *padding]])
    file = StringIO()
    csv.writer(
        file,
        delimiter=choose(",", ";", "\t", "|"),
        lineterminator=choose("\n", "\r\n"),
        quoting=choose(csv.QUOTE_MINIMAL, csv.QUOTE_ALL),
    ).writerows(above + rows + below)
    return file.getvalue().encode(choose("utf-8", "utf-8-sig", "utf-16", "cp1252"))


@seeded
@given(frame=frames(), data=st.data())
def test_a_table_is_the_same_however_it_was_saved(frame, data):
    assert_frame_equal(read(data.draw(saved(frame))).frame, frame, check_exact=True)


@seeded
@given(
    st.lists(
        st.from_regex(r"-?[1-9][0-9]{0,20}\.[0-9]{1,30}(e-?[0-9]{1,3})?", fullmatch=True),
        min_size=1,
    )
)
def test_numbers_are_rounded_as_python_rounds_them(cells):
    assert values(read_column(cells)) == [float(cell) for cell in cells]


SPLINTERS = st.binary(max_size=3) | st.sampled_from([b'"', b",", b";", b"\t", b"\n", b"\r", b"."])


@seeded
@given(frame=frames(), data=st.data())
def test_damaged_bytes_give_a_table_or_a_refusal(frame, data):
    content = bytearray(data.draw(saved(frame)))
    for _ in range(data.draw(st.integers(1, 5))):
        start = data.draw(st.integers(0, len(content)))
        content[start : start + data.draw(st.integers(0, 20))] = data.draw(SPLINTERS)
    try:
        table = read(bytes(content))
    except InputError:
        return
    assert {str(dtype) for dtype in table.frame.dtypes} <= set(CELLS)
    assert table.frame.columns.is_unique
    assert json.loads(json.dumps(table.report))["rows"] == len(table.frame) > 0
