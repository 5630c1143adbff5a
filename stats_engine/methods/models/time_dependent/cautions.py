"""What `time_dependent` warns of."""

import numpy as np

from stats_engine.core.auc import SMALL_CLASS
from stats_engine.core.curves import ROUNDING
from stats_engine.core.driver import Run
from stats_engine.core.weighted import WeightedCurve
from stats_engine.errors import listed, quoted
from stats_engine.labels import label_text
from stats_engine.methods.models.time_dependent.follow_up import EVENT, FollowUp
from stats_engine.methods.models.time_dependent.schema import Standing
from stats_engine.results import Estimate
from stats_engine.spec import Marker

LEAST_UNCENSORED = 0.1
EARLIEST_DATE = 10_000  # as Excel, R, SAS and Stata count days: any date since 1997 is later


def warn_if_like_dates(follow_up: FollowUp, column: str, run: Run) -> None:
    """Lengths of follow-up start near 0, whereas dates crowd together far from it."""
    first, last = follow_up.times[[0, -1]]
    if first >= max(EARLIEST_DATE, last / 2):
        run.warn(
            "follow_up_like_dates",
            f"Column {quoted(column)} runs from {label_text(first)} to {label_text(last)}, as "
            "dates stored as numbers would. If they are dates, every figure here is wrong: "
            "subtract the date of each subject's test, to get the length of follow-up.",
        )


def warn_not_estimable(standing: Standing, follow_up: FollowUp, run: Run) -> None:
    if standing.n_cases:
        last = label_text(follow_up.times[-1])
        cause = f"nobody was followed past it. Choose a time before {last}, the longest follow-up"
    else:
        cause = f"nobody had the event by then. The first was at {_first_event(follow_up)}"
    run.warn(
        "time_not_estimable", f"There is no AUC at time {label_text(standing.time)}, as {cause}."
    )


def warn_of_time(standing: Standing, n_controls: int, uncensored: float, run: Run) -> None:
    time = label_text(standing.time)
    if min(standing.n_cases, n_controls) < SMALL_CLASS:
        run.warn(
            "small_sample",
            f"At time {time}, the cases number {standing.n_cases:,} and the controls "
            f"{n_controls:,}. With under {SMALL_CLASS} of either, intervals and tests are rough.",
        )
    if not standing.n_event_free:
        run.warn(
            "beyond_follow_up",
            f"Nobody was followed past time {time}, so the only controls are those with a "
            "competing event, and the AUC is that at the end of follow-up. Choose an earlier time.",
        )
    if uncensored < LEAST_UNCENSORED:
        run.warn(
            "heavy_censoring",
            f"The chance of staying uncensored past time {time} is {uncensored:.2g}, so a few "
            "subjects stand for many, and the AUC is unsteady. An earlier time is safer.",
        )


def warn_of_concordance(follow_up: FollowUp, tau: float, run: Run) -> None:
    """`follow_up` has no competing events."""
    n_events, up_to = follow_up.count(EVENT, tau), f'up to "tau", {label_text(tau)}'
    if 0 < n_events < SMALL_CLASS:
        run.warn(
            "small_sample",
            f"Uno's C rests on the events {up_to}, which number {n_events}. With under "
            f"{SMALL_CLASS}, intervals and tests are rough.",
        )
    if n_events and follow_up.uncensored_at(follow_up.event_times(tau)[-1]) < LEAST_UNCENSORED:
        run.warn(
            "heavy_censoring",
            f"Few subjects stay uncensored {up_to}, so the last events weigh very much in Uno's "
            'C. A smaller "tau" is safer.',
        )


def warn_of_no_pairs(follow_up: FollowUp, tau: float, run: Run) -> None:
    cause = (
        "nobody was followed past an event, so there is neither Harrell's C nor Uno's"
        if follow_up.count(EVENT, tau)
        else f"the first event was at {_first_event(follow_up)}, so there is no Uno's C"
    )
    message = f'No two subjects can be compared up to "tau", {label_text(tau)}: {cause}.'
    run.warn("time_not_estimable", message)


def warn_of_competing(labels: list[str], run: Run) -> None:
    run.warn(
        "cause_specific_concordance",
        f"The AUCs allow for the competing events ({listed(labels)}), but Harrell's and Uno's C "
        "take them as censorings. So each C speaks of the rate of the event, not of its risk. "
        'A label that means lost to follow-up belongs in the reference\'s "negative".',
    )


def warn_if_not_monotone(marker: Marker, time: float, curve: WeightedCurve, run: Run) -> None:
    if any(np.diff(called).min() < -ROUNDING * called[-1] for called in (curve.tp, curve.fp)):
        run.warn(
            "non_monotone_curve",
            f"The curve of {quoted(marker.name)} at time {label_text(time)} steps backwards or "
            'leaves the square, as curves of "km" can. Those of "ipcw" cannot.',
        )


def warn_if_no_interval(title: str, estimate: Estimate, run: Run) -> None:
    if estimate.ci is None:
        cause = "it rests on one subject" if estimate.se is None else "no subject moves it"
        run.warn("degenerate_interval", f"{title} has no interval, because {cause}.")


def _first_event(follow_up: FollowUp) -> str:
    return label_text(follow_up.times[np.argmax(follow_up.status == EVENT)])
