"""`rocservice export`: figures, tables and a report from saved results, with no rerun."""

from pathlib import Path
from typing import Annotated, Any

import typer

from rocservice.cli import inputs, outputs


def export(
    results: Annotated[
        list[typer.FileBinaryRead],
        typer.Argument(help="From `analyze --json`, or from GET analyses/ID/. - reads the input."),
    ],
    plot: outputs.Plot = None,
    figures: outputs.Figures = None,
    formats: outputs.Formats = None,
    width: outputs.Width = "single",
    dpi: outputs.Dpi = 300,
    no_id: outputs.NoId = False,
    no_title: outputs.NoTitle = False,
    tables: outputs.Tables = None,
    report: outputs.Report = None,
    checklist: outputs.Checklist = outputs.ChecklistName.STARD,
) -> None:
    """Save the figures, tables or report of results that were saved as JSON.

    rocservice export result.json --figures figures --format tiff --tables tables.xlsx
    """
    wanted = outputs.Outputs(
        plot, figures, formats, width, dpi, no_id, no_title, tables, report, checklist
    )
    if not wanted.paths:
        raise typer.BadParameter("Give --figures, --plot, --tables or --report.")
    if results[1:] and (plot or wanted.workbook):
        raise typer.BadParameter("For several results, give folders to --figures and --tables.")
    names = [getattr(result, "name", "-") for result in results]
    with inputs.refusing_bad_input():
        wanted.check([Path(name) for name in names])
        wanted.save(list(map(_answer, results, names)))


def _answer(result: typer.FileBinaryRead, name: str) -> dict[str, Any]:
    from analyses.reports.saved import check_saved

    answer = inputs.json_object(result, name) or {}
    check_saved(answer, name)
    return answer
