"""How often the feed's checks cry wolf in two years of a sound feed, and what they catch."""

from datetime import UTC, datetime

import numpy as np
import pandas as pd
import pytest

from analyses.models import Dataset, Monitor, Plan, Study
from analyses.services.monitors.feed import findings
from analyses.services.monitors.profiles import Feed, profile_of
from stats_engine import complete_spec
from tests.service.monitors.watching import DRIFT

MONTHS = [str(month) for month in pd.period_range("2023-07", "2025-12", freq="M")]
N_BASELINE = 6
SPEC = DRIFT | {"columns": {"period": "month", "group": "site"}}
MARKERS = {
    "normal": lambda latent: latent,
    "long-tailed": lambda latent: np.exp(1.5 * latent),
    "points": lambda latent: np.clip(np.round(1 + 1.5 * latent), 0, None),
}


class InMemory(Feed):
    def __init__(self, table):
        spec = complete_spec(SPEC, list(table)).to_dict()
        plan = Plan(monitor=Monitor(), spec=spec, outcome_days=0, lag_days=0)
        arrived = datetime(2026, 1, 5, tzinfo=UTC)
        super().__init__(
            plan, Dataset(study=Study(), columns=list(table), rows=len(table), created_at=arrived)
        )
        self.column = table.__getitem__


def sound_feed(random, usual_rows, marker):
    """With seasons of ±20% in its rows, and noise beyond sampling in all that is checked."""
    season = 1 + 0.2 * np.sin(2 * np.pi * (np.arange(len(MONTHS)) / 12 + random.random()))
    counts = random.poisson(usual_rows * season * random.lognormal(0, 0.08, len(MONTHS)))
    place = np.repeat(np.arange(len(MONTHS)), counts)
    ill = random.random(len(place)) < 0.1 * random.lognormal(0, 0.2, len(MONTHS))[place]
    latent = random.normal(1.19 * ill + random.normal(0, 0.1, len(MONTHS))[place])
    is_missing = random.random(len(place)) < random.uniform(0.02, 0.1, len(MONTHS))[place]
    return pd.DataFrame(
        {
            "month": np.array(MONTHS)[place],
            "site": random.choice(list("ABCD"), len(place), p=[0.6, 0.3, 0.097, 0.003]),
            "sepsis": ill.astype(int),
            "score": np.where(is_missing, np.nan, MARKERS[marker](latent)),
        }
    )


def months_held(table, first=N_BASELINE):
    feed = InMemory(table)
    whole = profile_of(feed, None)

    def after(n_months):
        return whole.model_copy(update={"parts": {m: whole.parts[m] for m in MONTHS[:n_months]}})

    return [MONTHS[n] for n in range(first, len(MONTHS)) if findings(feed, after(n + 1), after(n))]


@pytest.mark.slow
@pytest.mark.parametrize("marker", MARKERS)
@pytest.mark.parametrize("usual_rows", [60, 400, 2000])
def test_a_sound_feed_is_seldom_held_in_two_years(usual_rows, marker):
    random = np.random.default_rng(usual_rows)
    n_held = sum(bool(months_held(sound_feed(random, usual_rows, marker))) for _ in range(100))
    print(f"\n{usual_rows} rows a month, {marker}: {n_held} of 100 held")
    assert n_held <= 3


@pytest.mark.slow
@pytest.mark.parametrize(
    ("fault", "spoil", "least"),
    [
        ("a third of the rows", lambda rows: rows[: len(rows) // 3], 95),
        ("half of the rows", lambda rows: rows[::2], 60),
        ("a unit ten times as small", lambda rows: rows.assign(score=rows.score * 10), 95),
        (
            "a third missing",
            lambda rows: rows.assign(score=rows.score.mask(rows.index % 3 == 0)),
            95,
        ),
        ("no cases", lambda rows: rows.assign(sepsis=0), 60),
    ],
)
def test_a_gross_fault_in_400_rows_is_caught(fault, spoil, least):
    random, n_held = np.random.default_rng(1), 0
    for _ in range(100):
        table = sound_feed(random, 400, "long-tailed")
        is_last = table.month == MONTHS[-1]
        spoilt = pd.concat([table[~is_last], spoil(table[is_last])], ignore_index=True)
        n_held += bool(months_held(spoilt, first=len(MONTHS) - 1))
    print(f"\n{fault}: {n_held} of 100 held")
    assert n_held >= least


@pytest.mark.parametrize("marker", MARKERS)
def test_a_sound_feed_passes(marker):
    assert months_held(sound_feed(np.random.default_rng(0), 400, marker)) == []
