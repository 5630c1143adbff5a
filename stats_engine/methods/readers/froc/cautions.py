"""What the marks give reason to warn of."""

from collections.abc import Sequence

import numpy as np

from stats_engine.core.curves import ROUNDING
from stats_engine.core.driver import Run
from stats_engine.errors import quoted
from stats_engine.methods.readers.froc.cells import Cell
from stats_engine.methods.readers.froc.data import MarkedData
from stats_engine.presentation import words


def warn_of_marks(data: MarkedData, cells: Sequence[Cell], rates: list[float], run: Run) -> None:
    if n_repeated := sum(data.sizes) - sum(cell.ranking.n_total for cell in cells):
        is_pooled = len(data.readers) == 1 or len(data.modalities) == 1
        run.warn(
            "duplicate_marks",
            f"{n_repeated:,} mark(s) are on a lesion that the same reader had already marked. The "
            "most suspicious rating of each lesion counts, and the others are not false positives."
            + ' If they are of other readers or modalities, name those "columns".'
            * is_pooled,
        )
    if silent := [title for title, n in zip(data.titles, data.sizes, strict=True) if not n]:
        run.warn(
            "no_marks",
            f"There is no mark by {words.series(silent, most=4)}. This was taken as reading every "
            "case and finding nothing. If those cases were not read, the result is wrong: leave "
            "out that reader or modality.",
        )
    _warn_of_direction(data, cells, run)
    ends = np.array([cell.false_marks.size for cell in cells]) / data.truth.n_total
    if beyond := sorted({rate for rate in rates if rate > ends.min() * (1 + ROUNDING)}):
        whose = "The FROC ends" if len(cells) == 1 else "The shortest FROC ends"
        run.warn(
            "beyond_curve",
            f"{whose} at {ends.min():.3g} false positives per case. At "
            f"{words.series([f'{rate:g}' for rate in beyond])}, a curve that has ended keeps its "
            "last sensitivity, though more marks might have found more lesions.",
        )


def _warn_of_direction(data: MarkedData, cells: Sequence[Cell], run: Run) -> None:
    """The figures cannot show it: marked lesions beat unmarked controls in either direction."""
    areas = [cell.ranking.auc for cell in cells if cell.hits.size and cell.false_marks.size]
    if areas and np.mean(areas) < 0.5:
        run.warn(
            "below_chance",
            f"By {quoted(data.marker.name)}, false positives are more suspicious than the marks on "
            f'lesions (AUC {np.mean(areas):.3f} among the marks). Check its "direction".',
        )
