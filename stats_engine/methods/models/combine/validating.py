"""Training sets, and how the scores learnt from them do on other subjects."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from stats_engine.core.curves import sensitivities_at
from stats_engine.core.draws import Key, shuffled, word
from stats_engine.core.driver import VALUES_IN_CACHE, Resampling
from stats_engine.core.kernels import Counts, Floats
from stats_engine.core.placements import Placements, delong_covariance, placements, variance_parts
from stats_engine.core.ranking import Ranking, rank
from stats_engine.core.regression.counts import draw_counts, stratum_of
from stats_engine.core.strata import Stratum
from stats_engine.methods.models.combine.data import Subjects
from stats_engine.methods.models.combine.schema import CURVE_STEPS
from stats_engine.methods.models.combine.scores import Learner, Linear, Score

SPECIFICITIES = np.arange(CURVE_STEPS, -1, -1) / CURVE_STEPS


class Contender(NamedTuple):
    """The panel, or the baseline that it must beat."""

    learner: Learner
    subjects: Subjects


@dataclass(frozen=True)
class Folds:
    """Replicate r holds out fold r mod `n_folds`, of repeat r div `n_folds`."""

    n_folds: int
    own: NDArray[np.intp] | None

    def training_sets(self, key: Key, replicates: range, subjects: Subjects) -> Counts:
        repeats = {r // self.n_folds for r in replicates}
        dealt = {repeat: self._deal(Key(word(key, repeat)), subjects) for repeat in repeats}
        return np.array(
            [dealt[r // self.n_folds] != r % self.n_folds for r in replicates], np.int32
        )

    def _deal(self, key: Key, subjects: Subjects) -> NDArray[np.intp]:
        if self.own is not None:
            return self.own
        sizes = subjects.n_cases, subjects.n_controls
        places = [shuffled(Key(word(key, side)), n) for side, n in enumerate(sizes)]
        return np.concatenate(places).astype(np.intp) % self.n_folds

    def judge(
        self, scores: list[Score], contenders: list[Contender], counts: Counts, trial: np.void
    ) -> None:
        """Within the held-out fold: scores of different fits are never ranked together."""
        held = (counts == 0).nonzero()[0]
        n_cases = int(held.searchsorted(contenders[0].subjects.n_cases))
        rankings = [
            ranked(score(each.subjects.values.take(held, axis=1)), n_cases)
            for score, each in zip(scores, contenders, strict=True)
        ]
        trial["auc"] = [each.auc for each in rankings]
        trial["variance"] = [sum(variance_parts(each.curve, each.auc)[:2]) for each in rankings]
        trial["curve"] = sensitivities_at(rankings[0].curve, SPECIFICITIES)
        if rankings[1:]:
            gains = Placements(*map(np.subtract, *map(placements, rankings)))
            trial["gain_variance"] = delong_covariance([gains]).item()


@dataclass(frozen=True)
class Resamples:
    """Harrell's bootstrap, of each class by itself."""

    strata: list[Stratum]

    @classmethod
    def of(cls, subjects: Subjects) -> Self:
        sizes = subjects.n_cases, subjects.n_controls
        return cls([stratum_of(np.ones(n, np.int32)) for n in sizes])

    def training_sets(self, key: Key, replicates: range, subjects: Subjects) -> Counts:
        sides = [np.empty((len(replicates), each.n_subjects), np.int32) for each in self.strata]
        for side, (counts, stratum) in enumerate(zip(sides, self.strata, strict=True)):
            draw_counts(Key(word(key, side)), replicates.start, counts, stratum)
        return np.hstack(sides)

    def judge(
        self, scores: list[Score], contenders: list[Contender], counts: Counts, trial: np.void
    ) -> None:
        for i, (score, (_, subjects)) in enumerate(zip(scores, contenders, strict=True)):
            everybody, n_cases = score(subjects.values), subjects.n_cases
            trial["auc"][i] = on_original = ranked(everybody, n_cases).auc
            trial["optimism"][i] = ranked(everybody.repeat(counts), n_cases).auc - on_original


def ranked(scores: Floats, n_cases: int) -> Ranking:
    return rank(scores[:n_cases], scores[n_cases:])


def trial_type(n_contenders: int, n_candidates: int, *, in_folds: bool) -> np.dtype[np.void]:
    """What one training set gives. `n_candidates` are the markers, where some get selected."""
    sizes = {"auc": n_contenders, "selected": n_candidates, "penalised": 1}
    if in_folds:
        sizes |= {"variance": n_contenders, "gain_variance": 1, "curve": SPECIFICITIES.size}
    else:
        sizes |= {"optimism": n_contenders}
    return np.dtype([(name, np.float64, (size,)) for name, size in sizes.items()])


def resampling(
    scheme: Folds | Resamples,
    contenders: list[Contender],
    fields: np.dtype[np.void],
    nanoseconds: float,
) -> Resampling:
    """Each replicate's values can be viewed as `fields`. Its AUC is NaN if a fit failed."""
    arguments, n_values = (scheme, contenders, fields), fields.itemsize // 8
    short = contenders[0].subjects.n_total < 5000 and nanoseconds < 1e6
    return Resampling(_replicate, arguments, n_values, nanoseconds, mostly_python=short)


def _replicate(
    key: Key,
    first: int,
    out: Floats,
    scheme: Folds | Resamples,
    contenders: list[Contender],
    fields: np.dtype[np.void],
) -> None:
    out.fill(0)
    subjects, trials = contenders[0].subjects, out.view(fields)[:, 0]
    replicates, at_once = range(first, first + len(out)), VALUES_IN_CACHE // subjects.n_total + 1
    for start in range(0, len(out), at_once):
        batch = slice(start, start + at_once)
        counts = scheme.training_sets(key, replicates[batch], subjects)
        fits = [each.learner.refit(counts) for each in contenders]
        for trial, drawn, *fitted in zip(trials[batch], counts, *fits, strict=True):
            scores = [score for score in fitted if score is not None]
            if len(scores) < len(contenders):
                trial["auc"] = np.nan
                continue
            scheme.judge(scores, contenders, drawn, trial)
            _note_fits(scores, trial)


def _note_fits(scores: list[Score], trial: np.void) -> None:
    for score in scores:
        if isinstance(score, Linear) and score.penalised:
            trial["penalised"] = 1
        if isinstance(score, Linear) and score.kept is not None:
            trial["selected"][score.kept] = 1
