"""The data of `treatment_effect`: each outcome in two arms, in strata or with covariates."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from stats_engine.core.kernels import Floats
from stats_engine.data.base import Data
from stats_engine.data.cautions import MANY_EXCLUDED, many_excluded
from stats_engine.data.columns import count_distinct, read_scores
from stats_engine.data.covariates import Covariates, Design, read_covariates
from stats_engine.data.samples import Sample
from stats_engine.data.truth import read_truth
from stats_engine.effort import Size
from stats_engine.errors import InputError, quoted
from stats_engine.methods.trials.treatment_effect.schema import EffectOptions
from stats_engine.options import Options
from stats_engine.results import Caution, Classes
from stats_engine.spec import Marker, Spec

MOST_STRATA = 1000
MOST_PAIRS = 100_000_000

Rows = NDArray[np.intp]


class Stratum(NamedTuple):
    name: str
    treated: Rows
    controls: Rows


@dataclass(frozen=True)
class Outcome:
    sample: Sample
    """The treated are its cases, and higher is better."""
    n_in_arms: int
    """Before exclusions."""
    strata: list[tuple[str, Floats, Floats]]
    """Each one's name, and the scores of its two arms."""
    thin_strata: list[Stratum]
    design: Design | None
    """Of the treated and then the controls, in the sample's order."""


@dataclass(frozen=True)
class EffectData(Data):
    roles = ("strata", "covariates")
    roles_with_limits = ("covariates",)
    reference_kinds = ("binary",)

    classes: Classes
    outcomes: list[Outcome]

    @classmethod
    def prepare(cls, frame: pd.DataFrame, spec: Spec, options: EffectOptions) -> Self:
        if not spec.markers:
            raise InputError(f'Method {quoted(spec.method)} needs "markers": the outcomes.')
        strata, covariates = (read_covariates(frame, spec, role) for role in cls.roles)
        if strata.columns and covariates.columns:
            raise InputError('columns: Give "strata" or "covariates", not both.')
        if strata.columns and options.test == "permutation":
            raise InputError('The "permutation" test takes no "strata". Leave out one of the two.')
        truth = read_truth(frame, spec)
        arms = truth.case_rows, truth.control_rows
        outcomes = [_outcome(frame, each, arms, strata, covariates) for each in spec.markers]
        return cls(truth.classes, outcomes)

    @property
    def sizes(self) -> list[int]:
        return [each.sample.cases.size + each.sample.controls.size for each in self.outcomes]

    def measure(self) -> list[Size]:
        return [
            Size(
                rows,
                count_distinct(each.sample.cases, each.sample.controls),
                n_samples=len(self.outcomes),
                n_terms=len(each.design.terms) if each.design else 0,
            )
            for each, rows in zip(self.outcomes, self.sizes, strict=True)
        ]

    def cautions(self, options: Options) -> list[Caution]:
        found = []
        for each, n_used in zip(self.outcomes, self.sizes, strict=True):
            title = each.sample.title
            if (n_lost := each.n_in_arms - n_used) > MANY_EXCLUDED * each.n_in_arms:
                found.append(many_excluded(n_lost, each.n_in_arms, f"of the two arms for {title}"))
            if thin := each.thin_strata:
                n_rows = sum(one.treated.size + one.controls.size for one in thin)
                message = (
                    f"For {title}, strata with under 2 patients in an arm were left out: "
                    f"{len(thin):,} of {len(thin) + len(each.strata):,}, with {n_rows:,} of the "
                    "patients. Merge small strata to keep them."
                )
                found.append(Caution(code="strata_excluded", message=message))
        return found


def _outcome(
    frame: pd.DataFrame,
    marker: Marker,
    arms: tuple[Rows, Rows],
    stratifiers: Covariates,
    covariates: Covariates,
) -> Outcome:
    title = quoted(marker.name)
    if marker.direction == "both":
        raise InputError(f'Say which values of {title} are better: "higher" or "lower".')
    if marker.column in stratifiers.names + covariates.names:
        raise InputError(f'The outcome {title} cannot also be in "strata" or "covariates".')
    scores = read_scores(frame[marker.column], marker)
    usable = ~np.isnan(scores) & stratifiers.complete & covariates.complete
    treated, controls = (rows[usable[rows]] for rows in arms)
    if min(treated.size, controls.size) < 2:
        raise InputError(
            f"{title} has usable rows for {treated.size:,} in the treated arm and "
            f"{controls.size:,} in the control arm, but at least 2 patients in each are needed."
        )
    kept: list[Stratum] = []
    thin: list[Stratum] = []
    if stratifiers.columns:
        for stratum in _strata(stratifiers, treated, controls):
            is_thin = min(stratum.treated.size, stratum.controls.size) < 2
            (thin if is_thin else kept).append(stratum)
        if not kept:
            raise InputError(
                f'For {title}, none of the "strata" has at least 2 patients in each arm. '
                'Merge them, or give a measurement in "covariates".'
            )
        treated = np.concatenate([stratum.treated for stratum in kept])
        controls = np.concatenate([stratum.controls for stratum in kept])
    return Outcome(
        Sample(marker, scores[treated], scores[controls], len(frame)),
        n_in_arms=arms[0].size + arms[1].size,
        strata=[(each.name, scores[each.treated], scores[each.controls]) for each in kept],
        thin_strata=thin,
        design=_design(covariates, treated, controls) if covariates.columns else None,
    )


def _strata(stratifiers: Covariates, treated: Rows, controls: Rows) -> Iterator[Stratum]:
    rows = np.concatenate([treated, controls])
    places = stratifiers.take(rows).strata()
    if (sizes := np.bincount(places)).size > MOST_STRATA:
        raise InputError(
            f'There would be {sizes.size:,} "strata", and the limit is {MOST_STRATA:,}. '
            'Merge them, or give a measurement in "covariates".'
        )
    for members in np.split(places.argsort(), sizes.cumsum()[:-1]):
        name = ", ".join(stratifiers.labels(rows[members[0]]).values())
        is_treated = members < treated.size
        yield Stratum(name, rows[members[is_treated]], rows[members[~is_treated]])


def _design(covariates: Covariates, treated: Rows, controls: Rows) -> Design:
    if (n_pairs := treated.size * controls.size) > MOST_PAIRS:
        raise InputError(
            f'With "covariates" all {n_pairs:,} pairs of a treated patient and a control are '
            f'visited, and the limit is {MOST_PAIRS:,}. Use "strata" in their place.'
        )
    design = covariates.take(np.concatenate([treated, controls])).design()
    if not design.terms:
        raise InputError('The "covariates" have one value for all patients. Leave them out.')
    arm = np.repeat([1.0, 0.0], [treated.size, controls.size])
    with_arm = Design(["the arm", *design.terms], np.vstack([arm, design.values]))
    with_arm.refuse_collinear("the patients analysed", "Leave out that covariate.")
    return design
