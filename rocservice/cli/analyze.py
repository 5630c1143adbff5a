"""`rocservice analyze`: one analysis, with no server."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from rocservice.cli import inputs, terminal
from rocservice.cli.flags import SpecFlags

if TYPE_CHECKING:
    from analyses.importing import Table
    from stats_engine import Answer


def _flag(text: str, *names: str, metavar: str = "TEXT") -> Any:
    return typer.Option(*names, help=text, metavar=metavar, rich_help_panel="Instead of a spec")


def analyze(
    files: Annotated[
        list[Path] | None,
        typer.Argument(exists=True, help="Files or folders, if the method reads a table."),
    ] = None,
    spec: Annotated[
        typer.FileBinaryRead | None,
        typer.Option(help="The analysis as JSON; - reads standard input. Flags override it."),
    ] = None,
    recipe: inputs.RecipeFile = None,
    as_json: inputs.AsJSON = False,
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
    cluster: Annotated[
        str | None, _flag("The subject, where each has several rows.", metavar="COLUMN")
    ] = None,
    independent: Annotated[
        bool,
        _flag("Treat rows as independent, though subjects repeat.", "--independent", metavar=""),
    ] = False,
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
    """Analyse files, with no server.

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
        cluster=cluster,
        independent=independent,
        test=test,
        replicates=replicates,
        options=option or [],
        seed=seed,
    )
    wanted = flags.over(inputs.json_object(spec, "--spec"))
    reading = inputs.json_object(recipe, "--recipe")
    import stats_engine

    if plot:
        from stats_engine.presentation.figures import FORMATS

        inputs.check_output(plot, FORMATS, "--plot")
    with inputs.refusing_bad_input():
        needs_table = files or stats_engine.reads_data(wanted)
        table = inputs.read(files or [], reading) if needs_table else None
        _report(table, _run(table, wanted, threads), as_json, plot)


def _run(table: "Table | None", wanted: dict[str, Any], threads: int | None) -> "Answer":
    import stats_engine

    frame, spec = (table.frame, table.spec(wanted)) if table else (None, wanted)
    with terminal.progress_bar("Analysing") as on_progress:
        return stats_engine.run(frame, spec, stats_engine.Driver(threads, on_progress))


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
    elif presentation and table:
        from rocservice.cli import reports

        warnings = [*reports.warnings_of(table), *answer.warnings]
        terminal.show(presentation, warnings, reports.main_counts(table.report))
    elif presentation:
        terminal.show(presentation, answer.warnings, None)
