"""Why a period is in its state, in words that an alert can pass on: no patient's value."""

from collections.abc import Iterator

from stats_engine.data.cautions import MANY_EXCLUDED
from stats_engine.methods.monitoring.drift.schema import (
    AT_CUTOFF,
    MEASURES,
    DriftOptions,
    Measure,
    Performance,
    Period,
    Signal,
)
from stats_engine.presentation import words


def reason(period: Period, has_baseline: bool, options: DriftOptions) -> str:
    carried = f"Judged together with {words.series(period.carried, most=4)}."
    unknown = f"{period.n_unknown:,} rows have no known outcome, and were left out."
    renewed = f"Past the horizon of {options.horizon} periods: on a new budget of false alarms."
    is_mature = period.state != "provisional"
    return words.paragraph(
        _standing(period, has_baseline, options),
        *_signal_sentences(period),
        _shift_sentence(period),
        carried if period.carried else None,
        unknown if is_mature and has_many_unknown(period) else None,
        renewed if period.budget > 1 and period.is_judged else None,
    )


def has_many_unknown(rows: Performance) -> bool:
    return rows.n_unknown > MANY_EXCLUDED * (rows.n_cases + rows.n_controls + rows.n_unknown)


def value_text(measure: Measure, value: float) -> str:
    return words.rounded_percent(round(value, 9)) if measure in AT_CUTOFF else words.number(value)


def movement(signal: Signal) -> str:
    """`AUC fell from 0.803 to 0.716 since 2024-07`."""
    before, after = (value_text(signal.measure, each) for each in (signal.before, signal.after))
    moved = "fell" if signal.change < 0 else "rose"
    return f"{MEASURES[signal.measure]} {moved} from {before} to {after} since {signal.since}"


def _standing(period: Period, has_baseline: bool, options: DriftOptions) -> str | None:
    if period.state == "provisional":
        return "Outcomes are not yet complete, so it is not judged."
    if period.state != "insufficient":
        return None if period.signals else "No clear loss."
    if not has_baseline:
        return (
            f"Not judged: this group had fewer than {options.min_events} cases or controls in "
            "the baseline. Its rows count for everybody."
        )
    if period.is_empty:
        return "There are no rows for this period."
    return (
        f"Fewer than {options.min_events} cases or controls so far: carried into the next period."
    )


def _signal_sentences(period: Period) -> Iterator[str]:
    """Each new alert in full, but only the first of those that last, and no watch beside them."""
    alerts = [each for each in period.signals if each.state == "alert"]
    lasting = [each for each in alerts if each.first_alert != period.period]
    for signal in alerts or period.signals:
        if signal.state == "watch":
            yield f"The {movement(signal)}, which is near the limit but may be chance."
        elif signal not in lasting:
            yield f"The {movement(signal)}, which is past the limit."
    if lasting:
        first, *others = lasting
        yield f"The {movement(first)}, and has not recovered from the alert of {first.first_alert}."
        if others:
            names = words.series([MEASURES[each.measure] for each in others])
            yield f"Nor {'have' if others[1:] else 'has'} the {names}."


def _shift_sentence(period: Period) -> str | None:
    if not period.scores_shifted or period.score_shift is None:
        return None
    way = "more" if period.score_shift > 0.5 else "less"
    return f"Scores look {way} abnormal than in the baseline, which alone proves no loss."
