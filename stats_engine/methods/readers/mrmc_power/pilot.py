"""The variance components that a pilot study gives."""

from stats_engine.core.driver import Run
from stats_engine.core.readers.figures import figure_table, rank_cells
from stats_engine.core.readers.options import FigureOptions
from stats_engine.core.readers.ratings import Ratings
from stats_engine.core.readers.scales import warn_of_cutoff, warn_of_direction
from stats_engine.core.readers.table import excess
from stats_engine.core.splits import split_at
from stats_engine.methods.readers.mrmc_power.schema import Pilot, Variances


def analysed(ratings: Ratings, options: FigureOptions, run: Run) -> tuple[Pilot, Variances]:
    """`modality_reader` may be negative."""
    rankings = rank_cells(ratings, run)
    warn_of_direction(ratings, rankings, run)
    if options.cutoff is not None:
        warn_of_cutoff(ratings, split_at(ratings.marker, options.cutoff, inclusive=False), run)
    table = figure_table(ratings, rankings, options, run)
    error, cov1, cov2, cov3 = table.covariances
    first, second = table.values.mean(axis=1).tolist()
    pilot = Pilot(
        reference=ratings.classes,
        modalities=ratings.modalities,
        n_readers=len(ratings.readers),
        difference=first - second,
        n_readings=ratings.n_readings,
        n_other_modalities=ratings.n_other_modalities,
    )
    between = table.mean_squares.modality_reader + cov1 + excess(cov2, cov3)
    return pilot, Variances(
        modality_reader=excess(between, error) - excess(error, between),
        n_total=ratings.has_condition.size,
        **table.covariances._asdict(),
    )
