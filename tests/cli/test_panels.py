"""A saved answer's panel, applied to another file."""

import json

from typer.testing import CliRunner

from rocservice.cli import app
from stats_engine import METHODS


def analyze(*arguments):
    return CliRunner().invoke(app, ["analyze", *map(str, arguments)])


def test_a_saved_answer_is_a_marker(tmp_path):
    method = METHODS["combine"]
    table, spec, saved = (tmp_path / name for name in ("a.csv", "spec.json", "risk.json"))
    method.example_table().to_csv(table, index=False)
    spec.write_text(json.dumps(method.examples[0] | {"options": {"validation": "none"}}))
    saved.write_text(analyze(table, "--spec", spec, "--json").stdout)
    truth = ["-r", "outcome", "-p", "sick"]

    answer = json.loads(analyze(table, *truth, "--panel", saved, "--json").stdout)
    [entry], fit = answer["result"]["markers"], json.loads(saved.read_text())["result"]
    assert (entry["name"], entry["auc"]["estimate"]) == ("risk", fit["apparent_auc"]["estimate"])
    assert answer["warnings"][0]["code"] == "fitted_here"

    refused = analyze(table, *truth, "--panel", spec)
    assert refused.exit_code == 2
    assert "no answer with a fitted panel" in refused.output
