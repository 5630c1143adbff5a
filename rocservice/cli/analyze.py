"""`rocservice analyze`: one analysis, with no server."""

import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, BinaryIO

import typer

from rocservice.cli import terminal
from rocservice.cli.flags import SpecFlags

if TYPE_CHECKING:
    from analyses.importing import Table
    from stats_engine import Answer

BAD_INPUT = 2


def _flag(text: str, *names: str, metavar: str = "TEXT") -> Any:
    return typer.Option(*names, help=text, metavar=metavar, rich_help_panel="Instead of a spec")


def analyze(
    files: Annotated[
        list[Path] | None,
        typer.Argument(exists=True, dir_okay=False, help="The table, if the method reads one."),
    ] = None,
    spec: Annotated[
        typer.FileBinaryRead | None,
        typer.Option(help="The analysis as JSON; - reads standard input. Flags override it."),
    ] = None,
    recipe: Annotated[
        typer.FileBinaryRead | None, typer.Option(help="How to read the file, as JSON.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the full result as JSON.")] = False,
    plot: Annotated[
        Path | None, typer.Option(dir_okay=False, help="Save the figure as .png, .svg or .pdf.")
    ] = None,
    threads: Annotated[int | None, typer.Option(min=1, max=1024, help="Default: all.")] = None,
    reference: Annotated[
        str | None, _flag("The true diagnosis.", "--reference", "-r", metavar="COLUMN")
    ] = None,
    positive: Annotated[
        list[str] | None, _flag("A label of the condition.", "--positive", "-p", metavar="LABEL")
    ] = None,
    negative: Annotated[
        list[str] | None, _flag("A label of controls, if there are over two.", metavar="LABEL")
    ] = None,
    marker: Annotated[
        list[str] | None, _flag("A marker; repeat for more.", "--marker", "-m", metavar="COLUMN")
    ] = None,
    lower: Annotated[
        list[str] | None,
        _flag("One of the markers, if low values suggest disease.", metavar="COLUMN"),
    ] = None,
    both: Annotated[
        list[str] | None, _flag("One of the markers, if both extremes do.", metavar="COLUMN")
    ] = None,
    levels: Annotated[
        list[str] | None, _flag("A text marker's order, lowest first.", metavar="COLUMN=A,B,C")
    ] = None,
    group: Annotated[str | None, _flag("Analyse one marker by group.", metavar="COLUMN")] = None,
    method: Annotated[
        str | None, _flag("Default: compare for several markers or groups, else roc.")
    ] = None,
    test: Annotated[
        str | None, _flag("For compare: delong, bootstrap, permutation, venkatraman.")
    ] = None,
    replicates: Annotated[int | None, _flag("Samples or permutations.", metavar="N")] = None,
    option: Annotated[
        list[str] | None,
        _flag(
            "Any option that `rocservice methods` lists.", "--option", "-o", metavar="NAME=VALUE"
        ),
    ] = None,
    seed: Annotated[int | None, _flag("Default: drawn and recorded.", metavar="N")] = None,
) -> None:
    """Analyse a file, with no server.

    rocservice analyze study.csv -r outcome -p Poor -m s100b -m ndka --test bootstrap
    """
    flags = SpecFlags(
        method=method,
        reference=reference,
        positive=positive,
        negative=negative,
        markers=marker or [],
        lower=lower or [],
        both=both or [],
        levels=levels or [],
        group=group,
        test=test,
        replicates=replicates,
        options=option or [],
        seed=seed,
    )
    wanted = flags.over(_json_object(spec, "--spec"))
    reading = _json_object(recipe, "--recipe")
    if plot:
        _check_figure_path(plot)
    from stats_engine import InputError

    try:
        with terminal.progress_bar("Analysing") as on_progress:
            table, answer = _run(files or [], reading, wanted, threads, on_progress)
        _report(table, answer, as_json, plot)
    except (InputError, OSError) as error:
        terminal.show_refusal(str(error))
        raise typer.Exit(BAD_INPUT) from None


def _json_object(file: BinaryIO | None, flag: str) -> dict[str, Any] | None:
    if file is None:
        return None
    try:
        written = json.load(file)
    except (ValueError, RecursionError) as error:
        raise typer.BadParameter(f"This is not JSON: {error}", param_hint=flag) from None
    if not isinstance(written, dict):
        raise typer.BadParameter("This must be one JSON object.", param_hint=flag)
    return written


def _check_figure_path(plot: Path) -> None:
    """Before the work, so that a slip does not waste it."""
    from stats_engine.presentation.figures import FORMATS

    if plot.suffix[1:].lower() not in FORMATS:
        endings = ", ".join(f".{ending}" for ending in FORMATS)
        raise typer.BadParameter(f"The name must end in one of {endings}.", param_hint="--plot")
    if not (plot.parent.is_dir() and os.access(plot.parent, os.W_OK)):
        raise typer.BadParameter(f"Cannot write to {plot.parent}.", param_hint="--plot")


def _run(
    files: list[Path],
    recipe: dict[str, Any] | None,
    wanted: dict[str, Any],
    threads: int | None,
    on_progress: Callable[[float], None],
) -> tuple["Table | None", "Answer"]:
    import stats_engine
    from analyses import importing

    driver = stats_engine.Driver(threads, on_progress)
    if not files and not stats_engine.reads_data(wanted):
        return None, stats_engine.run(None, wanted, driver)
    uploads = []
    for path in files:
        with path.open("rb") as file:  # one byte over is enough for the reader to refuse it
            uploads.append(importing.Upload(path.name, file.read(importing.MAX_FILE_BYTES + 1)))
    table = importing.read_table(uploads, recipe)
    spec = importing.usable_spec(wanted, table.frame.columns.tolist(), table.unusable)
    return table, stats_engine.run(table.frame, spec, driver)


def _report(table: "Table | None", answer: "Answer", as_json: bool, plot: Path | None) -> None:
    from stats_engine import present

    everything = answer.to_dict()
    presentation = present(everything) if plot or not as_json else None
    if plot and presentation:  # first, since whoever reads the output may stop early
        from stats_engine.presentation.figures import draw

        plot.write_bytes(draw(presentation.charts, plot.suffix[1:].lower()))
    if as_json:
        everything["provenance"]["import_report"] = table and table.report
        print(json.dumps(everything))
    elif presentation:
        terminal.show(
            presentation, answer.warnings, _how_it_was_read(table.report) if table else None
        )


def _how_it_was_read(report: dict[str, Any]) -> str:
    skipped = [f"{n:,} {why.replace('_', ' ')}" for why, n in report["rows_skipped"].items() if n]
    size = f"{report['rows']:,} rows read from {report['file']}."
    return f"{size} Rows skipped: {', '.join(skipped)}." if skipped else size
