"""`--pattern`, and the files of a screen."""

from typer.testing import CliRunner

from rocservice.cli import app
from tests.engine.test_screening import panel


def test_the_terminal_has_the_leaders_the_file_has_all_and_the_archive_verifies(tmp_path):
    panel(40).to_csv(tmp_path / "panel.csv", index=False)
    arguments = [
        *("analyze", tmp_path / "panel.csv", "-r", "gene_truth"),
        *("--pattern", "gene_*", "--exclude", "gene_1?", "--lower", "gene_*"),
        *("--tables", tmp_path / "tables", "--archive", tmp_path / "screen.zip"),
    ]
    runner = CliRunner(env={"COLUMNS": "200"})
    outcome = runner.invoke(app, list(map(str, arguments)))
    assert outcome.exit_code == 0, outcome.output
    assert "The first 25 of 36 rows" in outcome.output
    assert "Lower values of gene_*" in " ".join(outcome.output.split())
    [ranked] = tmp_path.glob("tables/*.csv")
    assert ranked.read_text("utf-8").count("gene_") == 36
    assert runner.invoke(app, ["verify", str(tmp_path / "screen.zip")]).exit_code == 0
