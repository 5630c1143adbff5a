"""The statistics of `mrmc_power`."""

import math
from typing import Any

import numpy as np

from stats_engine.core.driver import Run
from stats_engine.methods.readers import READINGS, readings_table
from stats_engine.methods.readers.mrmc_power.asking import ASKING
from stats_engine.methods.readers.mrmc_power.data import PilotData
from stats_engine.methods.readers.mrmc_power.describe import describe
from stats_engine.methods.readers.mrmc_power.designs import (
    FEWEST_CASES,
    MOST_CASES,
    Study,
    refuse_impossible,
)
from stats_engine.methods.readers.mrmc_power.pilot import analysed
from stats_engine.methods.readers.mrmc_power.schema import (
    MOST_READERS,
    Design,
    MrmcPowerOptions,
    MrmcPowerResult,
    PowerCurve,
    Variances,
)
from stats_engine.presentation import words
from stats_engine.registry import method
from stats_engine.results import Entry

CURVE_POINTS, CURVE_REACH = 40, 4  # from a quarter of the smallest study to four times the largest

PUBLISHED = {"modality_reader": 3e-4, "error": 1e-3, "cov1": 4e-4, "cov2": 3.5e-4, "cov3": 2.5e-4}
EXAMPLES: list[dict[str, Any]] = [
    {**READINGS, "options": {"effect": 0.1, "n_readers": [15, 20, 25, 30]}},
    {
        "options": {
            "components": PUBLISHED | {"n_total": 100},
            "effect": 0,
            "margin": 0.04,
            "alpha": 0.025,
            "n_readers": [6, 10],
            "n_total": 200,
        }
    },
]


@method(
    version=1, describe=describe, asking=ASKING, examples=EXAMPLES, example_table=readings_table
)
def mrmc_power(data: PilotData, options: MrmcPowerOptions, run: Run) -> MrmcPowerResult:
    """How many readers and cases does a study of two modalities need?

    Hillis, Obuchowski and Berbaum (2011), from a pilot study or from its variance components.
    """
    pilot, entry = None, data.ratings.entry() if data.ratings else None
    if data.ratings:
        pilot, variances = analysed(data.ratings, options, run)
        refuse_impossible(variances, options)
    else:
        variances = Variances(**vars(options.components))
    variances = _not_negative(variances, options, run)
    studies = [Study(n_readers, variances, options) for n_readers in options.n_readers]
    sizes = [options.n_total or study.fewest_cases() for study in run.track(studies)]
    if short := [study for study, size in zip(studies, sizes, strict=True) if not size]:
        _warn_of_too_few(short, run)
    drawn = _curve_sizes([size for size in sizes if size])
    return MrmcPowerResult(
        components=variances,
        designs=[_design(*each, drawn, entry) for each in zip(studies, sizes, strict=True)],
        markers=[entry] if entry else None,
        pilot=pilot,
    )


def _not_negative(variances: Variances, options: MrmcPowerOptions, run: Run) -> Variances:
    if variances.modality_reader >= 0:
        return variances
    remedy = 'Try "components" with a small positive "modality_reader", such as 0.0001, as well.'
    run.warn(
        "negative_component",
        f"The modality × reader variance is estimated below 0 ({variances.modality_reader:.2g}), "
        "as often happens with few readers, and 0 was used. That assumes that all readers gain "
        "alike from a modality, so the answer is optimistic"
        + (" for any but these readers." if options.fixed == "readers" else f". {remedy}"),
    )
    return variances.model_copy(update={"modality_reader": 0.0})


def _warn_of_too_few(short: list[Study], run: Run) -> None:
    enough = short[0].with_enough_readers()
    remedy = f"Nor would {MOST_READERS:,} readers: the effect is too small to show."
    if enough:
        remedy = (
            f"Only more readers help: it takes at least {enough.n_readers:,}, with "
            f"{enough.fewest_cases():,} cases."
        )
    run.warn(
        "power_unreachable",
        f"With {words.series([f'{study.n_readers:,}' for study in short], 'or')} readers, no "
        f"number of cases up to {MOST_CASES:,} gives a power of "
        f"{words.percent(short[0].options.power)}. {remedy}",
    )


def _curve_sizes(sizes: list[int]) -> list[int]:
    low = max(min(sizes, default=0) / CURVE_REACH, FEWEST_CASES)
    high = max(sizes) * CURVE_REACH if sizes else MOST_CASES
    return sorted({round(size) for size in np.geomspace(low, high, CURVE_POINTS).tolist()})


def _design(study: Study, n_total: int | None, drawn: list[int], pilot: Entry | None) -> Design:
    sizes = np.unique([*drawn, n_total or drawn[0]])
    sizes = sizes[study.is_possible(sizes)]
    curve = PowerCurve(sizes=sizes.tolist(), values=study.power(sizes).tolist())
    if n_total is None:
        return Design(n_readers=study.n_readers, by_size=curve)
    noncentrality, df = map(float, study.distribution(n_total))
    return Design(
        n_readers=study.n_readers,
        n_total=n_total,
        n_cases=math.ceil(n_total * pilot.n_cases / study.variances.n_total) if pilot else None,
        power=float(study.power(n_total)),
        noncentrality=noncentrality,
        df=df if math.isfinite(df) else None,
        by_size=curve,
    )
