import json
import os
import subprocess
import sys

import pytest
from typer.testing import CliRunner

import stats_engine
from rocservice.cli import app
from stats_engine.example import GRADE, REFERENCE, RESERVE, example_table
from tests.needs import require

FRAME = example_table()
TRUTH = ["-r", "outcome", "-p", "sick"]
SPEC = {"method": "roc", "reference": REFERENCE, "markers": ["assay"], "options": {"level": 0.9}}


@pytest.fixture
def file(tmp_path):
    FRAME.to_csv(tmp_path / "study.csv", index=False)
    return tmp_path / "study.csv"


def analyze(*arguments, stdin=None):
    return CliRunner(env={"COLUMNS": "200"}).invoke(app, ["analyze", *map(str, arguments)], stdin)


def answer(*arguments, stdin=None):
    outcome = analyze(*arguments, "--json", stdin=stdin)
    assert outcome.exit_code == 0, outcome.output
    return json.loads(outcome.stdout)


@pytest.mark.parametrize(
    ("flags", "spec"),
    [
        ("-m assay -o ci=bca", {"method": "roc", "markers": ["assay"], "options": {"ci": "bca"}}),
        (
            "-m reserve -m grade --lower reserve --levels grade=none,mild,moderate,severe "
            "--test permutation --replicates 999",
            {
                "method": "compare",
                "markers": [RESERVE, GRADE],
                "options": {"test": "permutation", "replicates": 999},
            },
        ),
        (
            "-m assay --group site",
            {"method": "compare", "markers": ["assay"], "columns": {"group": "site"}},
        ),
        (
            "-m assay --cluster patient",
            {"method": "roc", "markers": ["assay"], "columns": {"cluster": "patient"}},
        ),
    ],
)
def test_flags_give_the_result_of_their_spec(file, flags, spec):
    expected = stats_engine.run(FRAME, spec | {"reference": REFERENCE, "seed": 5}).to_dict()
    assert answer(file, *TRUTH, *flags.split(), "--seed", 5)["result"] == expected["result"]


def test_flags_add_to_a_spec_from_standard_input(file):
    given = answer(
        file, "--spec", "-", "-o", "at_specificity=[0.8]", "-p", "well", stdin=json.dumps(SPEC)
    )
    options = given["provenance"]["spec"]["options"]
    assert given["result"]["markers"][0]["n_cases"] == 80
    assert (options["level"], options["at_specificity"]) == (0.9, [0.8])


@pytest.mark.parametrize(
    ("flag", "columns"),
    [
        ("--group site", {"cluster": "patient", "group": "site"}),
        ("--independent", {"cluster": None}),
    ],
)
def test_a_specs_cluster_holds_until_a_flag_lifts_it(file, flag, columns):
    spec = json.dumps(SPEC | {"columns": {"cluster": "patient"}})
    given = answer(file, "--spec", "-", *flag.split(), stdin=spec)
    assert given["provenance"]["spec"]["columns"] == columns


def test_the_readable_output_leads_with_the_finding_and_counts_skipped_rows(file):
    file.write_text("Our study\n\n" + FRAME.to_csv(index=False, sep=";", decimal=","))
    printed = analyze(file, *TRUTH, "-m", "assay", "-m", "reserve").stdout
    assert printed.startswith("assay has a higher AUC than reserve")
    for part in (
        "Warning (below_chance)",
        "assay − reserve",
        "Methods:",
        "120 rows",
        "above header",
    ):
        assert part in printed


def test_names_are_printed_as_text(file):
    name = "[red]a[/x]\x1b[2J"
    spec = SPEC | {"markers": [{"column": "assay", "name": name}]}
    printed = analyze(file, "--spec", "-", stdin=json.dumps(spec)).stdout
    assert "[red]a[/x]" in printed
    assert "\x1b" not in printed


def test_an_unlisted_missing_code_is_refused_until_the_recipe_lists_it(file, tmp_path):
    FRAME.fillna(-999).to_csv(file, index=False)
    refused = analyze(file, *TRUTH, "-m", "reserve")
    assert (refused.exit_code, "-999" in refused.stderr) == (2, True)
    (tmp_path / "recipe.json").write_text('{"missing": [-999]}')
    given = answer(file, *TRUTH, "-m", "reserve", "--recipe", tmp_path / "recipe.json")
    assert given["result"]["markers"][0]["n_excluded"] == 5


@pytest.mark.parametrize(
    ("ending", "start"), [("png", b"\x89PNG"), ("SVG", b"<svg"), ("pdf", b"%PDF")]
)
def test_the_figure_is_saved_in_the_format_that_its_name_says(file, ending, start):
    figure = file.with_suffix(f".{ending}")
    assert analyze(file, *TRUTH, "-m", "assay", "--plot", figure).exit_code == 0
    assert figure.read_bytes().startswith(start)


@pytest.mark.parametrize(
    ("flags", "stdin", "cause"),
    [
        ([], None, "--reference"),
        ([*TRUTH, "-m", "asay"], None, '"assay"'),
        (["-r", "outcome", "-m", "assay"], None, '"positive"'),
        ([*TRUTH, "-m", "assay", "-o", "level"], None, "NAME=VALUE"),
        ([*TRUTH, "-m", "assay", "--plot", "figure.gif"], None, ".png"),
        ([*TRUTH, "-m", "assay", "--plot", "no/such/figure.png"], None, "Cannot write"),
        ([*TRUTH, "--lower", "reserve", "-m", "assay"], None, "--marker"),
        ([*TRUTH, "-m", "assay", "--cluster", "patient", "--independent"], None, "not both"),
        (["--spec", "-"], "{method", "not JSON"),
        (["--spec", "-"], "[]", "object"),
        (["--spec", "-"], "[" * 100_000, "not JSON"),
    ],
    ids=range(11),
)
def test_bad_input_exits_with_2_and_names_the_cause(file, flags, stdin, cause):
    outcome = analyze(file, *flags, stdin=stdin)
    assert (outcome.exit_code, outcome.stdout) == (2, "")
    assert cause in outcome.stderr


def test_long_work_shows_a_bar_on_a_terminal(file):
    require(hasattr(os, "openpty"), "this system has no pseudo-terminals")
    FRAME.sample(100_000, replace=True, random_state=0).to_csv(file, index=False)
    endless = ["-m", "assay", "-m", "rival", "--test", "venkatraman", "--replicates", "1000000"]
    command = [sys.executable, "-c", "from rocservice.cli import app; app()", "analyze", file]
    screen, terminal = os.openpty()
    environment = os.environ | {"TERM": "xterm"}
    with subprocess.Popen(
        [*command, *TRUTH, *endless], stderr=terminal, env=environment
    ) as process:
        os.close(terminal)
        shown = b""
        while b"%" not in shown:
            shown += os.read(screen, 1000)
        process.kill()
    os.close(screen)
    assert b"Analysing" in shown


def test_methods_lists_the_registry_and_each_methods_options():
    runner = CliRunner(env={"COLUMNS": "200"})
    for name, method in stats_engine.METHODS.items():
        assert method.summary in runner.invoke(app, ["methods"]).stdout
        printed = runner.invoke(app, ["methods", name]).stdout
        assert all(option in printed for option in method.options.model_fields)
