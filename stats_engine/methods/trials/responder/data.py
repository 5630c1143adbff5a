"""The data of `responder`: each patient's change, with an anchor or arms or both."""

import math
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from stats_engine.core.kernels import Floats
from stats_engine.core.points import score_sign
from stats_engine.core.ranking import rank
from stats_engine.data.base import Data
from stats_engine.data.cautions import MANY_EXCLUDED, beyond_limits, many_excluded
from stats_engine.data.columns import read_numbers, read_scores
from stats_engine.data.samples import read_groups
from stats_engine.data.truth import Truth, read_truth
from stats_engine.effort import Size
from stats_engine.errors import InputError, listed, quoted
from stats_engine.labels import label_key
from stats_engine.methods.trials.responder.cutoffs import Anchored
from stats_engine.methods.trials.responder.schema import (
    LARGEST_CHANGE,
    MOST_ARMS,
    ResponderOptions,
    measure_name,
)
from stats_engine.options import Options
from stats_engine.results import Caution, Classes
from stats_engine.spec import Marker, Spec

DECIMALS = 10  # of a computed change, so that equal changes tie
AS_NUMBERS = "A change needs numbers, so give grades as their scores"


class Arm(NamedTuple):
    name: str
    scores: Floats
    """The changes, turned so that higher is more improvement."""
    n_excluded: int

    @property
    def n_rows(self) -> int:
        return self.scores.size + self.n_excluded

    @classmethod
    def of(cls, name: str, scores: Floats) -> Self:
        usable = scores[~np.isnan(scores)]
        if usable.size < 2:
            raise InputError(
                f"{quoted(name)} has a usable change for {usable.size} of {scores.size:,} "
                'patients, but at least 2 are needed. An arm can be left out of "groups".'
            )
        return cls(name, usable, scores.size - usable.size)


@dataclass(frozen=True)
class ResponderData(Data):
    roles = ("baseline", "group")
    roles_with_limits = ("baseline",)
    reference_kinds = ("binary",)
    reference_is_optional = True

    change: Marker
    """Named as a rule names it."""
    everybody: Arm
    arms: list[Arm]
    n_ungrouped: int
    classes: Classes | None
    anchored: Anchored | None
    noticed: list[Caution]

    @classmethod
    def prepare(cls, frame: pd.DataFrame, spec: Spec, options: ResponderOptions) -> Self:
        marker, baseline, group = _parts(spec, options)
        changes, noticed = _changes(frame, marker, baseline, options)
        scores = score_sign(marker) * changes
        everybody = Arm.of(marker.name, scores)
        arms, n_ungrouped = _arms(frame[group], scores, options) if group else ([], 0)
        if n_ungrouped > MANY_EXCLUDED * len(frame):
            noticed.append(many_excluded(n_ungrouped, len(frame), "for want of an arm"))
        truth = read_truth(frame, spec) if spec.reference else None
        classes, anchored = (
            (truth.classes, _anchored(truth, scores, options)) if truth else (None, None)
        )
        change = marker.model_copy(
            update={
                "name": measure_name(spec, options),
                "limits": None if baseline else marker.limits,
            }
        )
        return cls(change, everybody, arms, n_ungrouped, classes, anchored, noticed)

    @property
    def sizes(self) -> list[int]:
        return [self.everybody.scores.size]

    def measure(self) -> list[Size]:
        return [Size(self.sizes[0], self.anchored.ranking.scores.size if self.anchored else 0)]

    def cautions(self, options: Options) -> list[Caution]:
        return self.noticed


def _parts(spec: Spec, options: ResponderOptions) -> tuple[Marker, str | None, str | None]:
    if spec.reference is None and options.cutoff is None:
        raise InputError(
            'Give a "reference", the anchor that says who improved, or a "cutoff" fixed in advance.'
        )
    if len(spec.markers) != 1:
        raise InputError('Give one of "markers": the change, or the score at follow-up.')
    [marker], baseline, group = spec.markers, *map(spec.columns.get, ResponderData.roles)
    if marker.direction == "both":
        raise InputError(f'Say which way {quoted(marker.name)} improves: "higher" or "lower".')
    if marker.levels:
        raise InputError(f'{AS_NUMBERS}, and {quoted(marker.name)} no "levels".')
    if isinstance(baseline, list) or isinstance(group, list):
        raise InputError('columns: "baseline" and "group" take one column each.')
    if baseline == marker.column:
        raise InputError(f'Column {quoted(baseline)} cannot be both "baseline" and follow-up.')
    if options.change == "percent" and not baseline:
        raise InputError('"change": "percent" needs the column of the "baseline".')
    if options.groups and not group:
        raise InputError('"groups" needs the column of the arms, as "columns.group".')
    return marker, baseline, group


def _changes(
    frame: pd.DataFrame, marker: Marker, baseline: str | None, options: ResponderOptions
) -> tuple[Floats, list[Caution]]:
    """In their own sign, and NaN where there is none."""
    read_numbers(frame[marker.column], AS_NUMBERS)  # for its advice on text
    changes = score_sign(marker) * read_scores(frame[marker.column], marker)
    title, (low, high), noticed = quoted(marker.name), marker.measurable, []
    missing, beyond = np.isnan(changes), (changes < low) | (changes > high)
    if baseline:
        before = read_numbers(frame[baseline], AS_NUMBERS)
        missing, beyond = missing | np.isnan(before), beyond | (before < low) | (before > high)
        invalid = (before <= 0) & ~missing & (options.change == "percent")
        with np.errstate(all="ignore"):
            changes = np.where(invalid, np.nan, changes - before)
            changes = 100 * changes / before if options.change == "percent" else changes
            changes = changes.round(DECIMALS)
        if invalid.any():
            message = (
                f"A percentage needs a baseline above 0, so {invalid.sum():,} of {len(frame):,} "
                'rows were left out. "change": "absolute" would keep them.'
            )
            noticed.append(Caution(code="invalid_baseline", message=message))
    if (np.abs(changes) > LARGEST_CHANGE).any():
        raise InputError(f"A change in {title} is over {LARGEST_CHANGE:g}. Check its units.")
    if missing.any():
        message = (
            f"The change in {title} is missing for {missing.sum():,} of {len(frame):,} patients. "
            "They are left out, not counted as non-responders, which flatters an arm whose "
            "patients drop out when they do badly."
        )
        noticed.append(Caution(code="missing_outcome", message=message))
    if beyond.any():
        noticed.append(beyond_limits(title, int(beyond.sum())))
    return changes, noticed


def _arms(column: pd.Series, scores: Floats, options: ResponderOptions) -> tuple[list[Arm], int]:
    """With the number of rows that have no label."""
    names, by_row = read_groups(column)
    places = {label_key(name): place for place, name in enumerate(names)}
    wanted = options.groups or names
    if absent := [label for label in wanted if label_key(label) not in places]:
        raise InputError(
            f'"groups" lists {listed(absent)}, but {quoted(column.name)} holds {listed(names)}.'
        )
    chosen = [places[label_key(label)] for label in wanted]
    if len(set(chosen)) < len(chosen):
        raise InputError('"groups" lists an arm twice.')
    if len(chosen) > MOST_ARMS:
        raise InputError(
            f"{quoted(column.name)} has {len(chosen)} arms, and the limit is {MOST_ARMS}. "
            'Choose some in "groups".'
        )
    return [Arm.of(names[i], scores[by_row == i]) for i in chosen], int((by_row < 0).sum())


def _anchored(truth: Truth, scores: Floats, options: ResponderOptions) -> Anchored:
    sides = scores[truth.case_rows], scores[truth.control_rows]
    improved, others = (side[~np.isnan(side)] for side in sides)
    if min(improved.size, others.size) < 2:
        raise InputError(
            f"Of the patients with a change, {improved.size:,} improved by the anchor and "
            f"{others.size:,} did not, but at least 2 of each are needed."
        )
    ranking = rank(improved, others)
    if ranking.scores[0] - ranking.scores[-1] < 1 / LARGEST_CHANGE:
        raise InputError(
            "All patients with an anchor have the same change, so it has no cutoff. Check the "
            'marker, or give a "cutoff" and no "reference".'
        )
    anchored = Anchored.of(ranking)
    if options.cutoff is None and math.isnan(anchored.cutoffs[options.criterion]):
        raise InputError(
            f"There is no {quoted(options.criterion)} cutoff: {why_no_fit(anchored)}. "
            '"criterion": "youden" needs no fit.'
        )
    return anchored


def why_no_fit(anchored: Anchored) -> str:
    if anchored.correlation > 0 and anchored.ranking.auc > 0.5:
        return "the change separates the improved from the rest, so a logistic fit has no maximum"
    return 'the improved changed no more for the better than the rest (check the "direction")'
