"""Every method by flags alone, and its tables in a narrow terminal."""

import json

import pytest
from typer.testing import CliRunner

import stats_engine
from rocservice.cli import app, terminal
from stats_engine import METHODS, Spec
from stats_engine.labels import label_text
from stats_engine.presentation.model import Table
from stats_engine.spec import as_list


def flags_of(spec):
    """With no --kind, which has to follow from the rest."""
    reference = spec.reference
    yield from ("--method", spec.method, "--seed", spec.seed)
    if reference:
        yield from ("-r", reference.column)
        for key in ("positive", "negative", "time"):
            for label in as_list(getattr(reference, key)):
                yield from (f"--{key}", label_text(label))
    for marker in spec.markers:
        yield from ("-m", marker.column)
        if marker.direction != "higher":
            yield from (f"--{marker.direction}", marker.column)
    for part in filter(None, [reference, *spec.markers]):
        if part.levels:
            yield from ("--levels", f"{part.column}={','.join(map(label_text, part.levels))}")
    for role, columns in spec.columns.items():
        for column in as_list(columns):
            yield from ("-c", f"{role}={column}")
    for name, value in spec.options.items():
        yield from ("-o", f"{name}={json.dumps(value)}")


@pytest.mark.parametrize("method", METHODS.values(), ids=list(METHODS))
def test_every_method_runs_with_no_spec_file(tmp_path, method):
    spec, table = Spec.model_validate(method.examples[0]), method.example_table()
    table.to_csv(tmp_path / "table.csv", index=False)
    files = [tmp_path / "table.csv"] * method.reads_data_for(spec)
    outcome = CliRunner().invoke(app, ["analyze", *map(str, [*files, *flags_of(spec)]), "--json"])
    assert outcome.exit_code == 0, outcome.output
    expected = stats_engine.run(table, spec).to_dict()
    assert json.loads(outcome.stdout)["result"] == expected["result"]


@pytest.mark.parametrize("width", [60, 80, 200])
def test_a_wide_table_is_printed_in_parts_with_no_number_broken(capsys, monkeypatch, width):
    monkeypatch.setenv("COLUMNS", str(width))
    rows = [
        ["MRI", reader, *(f"0.{place}{n} (−0.100 to 0.900)" for place in range(6))]
        for n, reader in enumerate(["Ann", "Bo"])
    ]
    headings = ["Modality", "Reader", *(f"A long heading, number {n}" for n in range(6))]
    terminal.show_table(Table(title="Wide", columns=headings, rows=rows))
    lines = capsys.readouterr().out.splitlines()
    assert max(map(len, lines)) <= width
    for modality, reader, *cells in rows:
        for cell in cells:
            (line,) = [line for line in lines if cell in line]
            assert line.split()[:2] == [modality, reader]
