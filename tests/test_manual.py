"""The manual's examples run, and it names everything that users meet."""

import re
import shlex
import subprocess
from pathlib import Path

import pytest
from typer.main import get_command
from typer.testing import CliRunner

from benchmarks.processes import environment
from rocservice.cli import app
from stats_engine import METHODS, Marker, Reference, Spec
from tests.needs import CHECKOUT

PAGES = {
    str(path.relative_to(CHECKOUT)): path.read_text(encoding="utf-8")
    for path in [CHECKOUT / "README.md", *sorted(CHECKOUT.glob("docs/**/*.md"))]
}


def examples(language, containing):
    return [
        pytest.param(page, block, id=page)
        for page, text in PAGES.items()
        for block in re.findall(rf"```{language}\n(.*?)```", text, re.S)
        if containing in block
    ]


def in_a_shell(block):
    script = re.sub(r"source \.venv.*", "", block)
    return subprocess.check_output(["bash", "-ec", script], env=environment(), text=True)


def in_this_process(block):
    """Plain commands, with `> FILE` at most. It spares each the start of Python."""
    printed = ""
    for command in re.split("^rocservice ", block.replace("\\\n", " "), flags=re.M)[1:]:
        command, _, file = command.partition(" > ")
        outcome = CliRunner().invoke(app, shlex.split(command, comments=True))
        assert outcome.exit_code == 0, outcome.output
        if file:
            Path(file.strip()).write_text(outcome.stdout, encoding="utf-8")
        else:
            printed += outcome.stdout
    return printed


@pytest.mark.parametrize(("page", "block"), examples("sh", "rocservice analyze"))
def test_commands_run_and_print_what_the_page_quotes(page, block, tmp_path, monkeypatch):
    (tmp_path / "rocservice").symlink_to(CHECKOUT / "rocservice")
    monkeypatch.chdir(tmp_path)
    is_plain = re.fullmatch(r"(rocservice [^|$\n]*\n( +[^|$\n]*\n)*|\n)+", block)
    flowing = " ".join((in_this_process if is_plain else in_a_shell)(block).split())
    assert "Methods:" in flowing
    assert [line for line in re.findall("^> (.*)", PAGES[page], re.M) if line not in flowing] == []


@pytest.mark.parametrize(("page", "block"), examples("python", "stats_engine.run"))
def test_python_examples_run(page, block, monkeypatch, capsys):
    monkeypatch.chdir(CHECKOUT)
    exec(block, {})
    assert "estimate" in capsys.readouterr().out


def test_every_warning_code_and_key_of_a_spec_is_explained():
    source = "".join(path.read_text("utf-8") for path in CHECKOUT.glob("stats_engine/**/*.py"))
    codes = re.findall(r'(?:\.warn\(\s*|code=)"(\w+)"', source)
    keys = [key for model in (Spec, Marker, Reference) for key in model.model_fields]
    assert len(codes) > 10
    manual = "".join(text for page, text in PAGES.items() if re.search("analyses|methods", page))
    assert [name for name in codes + keys if f"`{name}`" not in manual] == []


@pytest.mark.parametrize("name", METHODS)
def test_every_field_of_a_result_is_explained(name):
    schema = METHODS[name].result.model_json_schema()
    fields = {
        field for model in [schema, *schema["$defs"].values()] for field in model["properties"]
    }
    manual = "".join(
        PAGES[f"docs/{page}.md"]
        for page in ("analyses", "panels", "methods/roc", "methods/compare", f"methods/{name}")
    )
    assert {field for field in fields if f"`{field}`" not in manual} == set()


@pytest.mark.parametrize("command", ["analyze", "import", "inventory"])
def test_every_flag_is_explained(command):
    flags = [flag for each in get_command(app).commands[command].params for flag in each.opts]
    assert [
        f for f in flags if f.startswith("-") and f"`{f}" not in PAGES["docs/command-line.md"]
    ] == []


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_to_a_file_and_a_heading(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", PAGES[page]):
        target = (CHECKOUT / page).parent / path if path else CHECKOUT / page
        assert target.exists()
        if anchor:
            headings = re.findall("^#+ (.*)", target.read_text("utf-8").lower(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]
