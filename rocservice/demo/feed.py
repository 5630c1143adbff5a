"""A made-up hospital feed: emergency visits at two sites, each with a sepsis risk and its outcome.

Scores are binormal, so every month's true AUC is known, and each risk is calibrated until it falls.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, logit, ndtri

SITES = ("North", "South")
OUTCOME_DAYS = 14
MONTHS_IN_AN_EXPORT = 3
SOUND_AUC = 0.80


@dataclass(frozen=True, kw_only=True)
class Feed:
    first_month: pd.Period
    seed: int
    cases: int = 40
    """At each site in each month, as are the controls."""
    controls: int = 160
    fallen: Mapping[str, tuple[int, float]] = field(default_factory=dict)
    """For a site: the month from which its score is worse, and its AUC from then on."""

    def month(self, number: int) -> pd.Period:
        """Months are numbered from 0."""
        return self.first_month + number

    def visits(self, number: int) -> pd.DataFrame:
        """The same in every export that holds the month."""
        return pd.concat([self._visits_at(site, number) for site in SITES], ignore_index=True)

    def export(
        self, last: int, *, first: int | None = None, unrecorded: Mapping[int, int] | None = None
    ) -> dict[str, bytes]:
        """The files that are written at the end of a month, by their names.

        `unrecorded` gives, for a month, the number of its diagnoses that have yet to be coded.
        """
        first = max(last - MONTHS_IN_AN_EXPORT + 1, 0) if first is None else first
        months = {number: self.visits(number) for number in range(first, last + 1)}
        visits = pd.concat(months.values())
        diagnoses = pd.concat(
            month.dropna().iloc[(unrecorded or {}).get(number, 0) :]
            for number, month in months.items()
        )
        known = diagnoses[diagnoses["diagnosed"] <= self.month(last).end_time]
        return {
            "visits.csv": _csv(visits[["patient", "arrived", "site", "risk"]]),
            "diagnoses.csv": _csv(known[["patient", "diagnosed"]]),
        }

    def recipe(self, last: int) -> dict[str, Any]:
        """For the export of a month, whose last two weeks have no outcome yet."""
        of_the_visit = {"from": "visits", "hours": [0, 0]}
        outcome = {"from": "diagnoses", "days": [0, OUTCOME_DAYS], "pick": "exists"}
        return {
            "tables": {
                "visits": {"file": "visits.csv", "subject": "patient", "time": "arrived"},
                "diagnoses": {"file": "diagnoses.csv", "subject": "patient", "time": "diagnosed"},
            },
            "subjects": "visits",
            "index": {"from": "visits", "pick": "each"},
            "columns": [
                {"name": "site", "value": "site", **of_the_visit},
                {"name": "risk", "value": "risk", **of_the_visit},
                {"name": "sepsis", **outcome},
            ],
            "as_of": self.month(last).end_time.date().isoformat(),
        }

    def spec(self, last_of_baseline: int, **options: object) -> dict[str, Any]:
        """Whether the score still works, at each site and overall."""
        return {
            "method": "drift",
            "reference": {"column": "sepsis", "positive": 1},
            "markers": ["risk"],
            "columns": {"period": "index_month", "group": "site"},
            "options": {"baseline_until": str(self.month(last_of_baseline)), **options},
            "seed": 1,
        }

    def _visits_at(self, site: str, number: int) -> pd.DataFrame:
        random = np.random.default_rng([self.seed, SITES.index(site), number])
        month, size = self.month(number), self.cases + self.controls
        is_case = random.permutation(size) < self.cases
        since, worse_auc = self.fallen.get(site, (0, SOUND_AUC))
        score = random.normal(is_case * _separation(worse_auc if number >= since else SOUND_AUC))
        sound = _separation(SOUND_AUC)
        risk = expit(logit(self.cases / size) + sound * (score - sound / 2))
        minutes = random.integers(1, month.days_in_month * 24 * 60, size)
        arrived = pd.Series(month.start_time + pd.to_timedelta(minutes, "min"))
        delay = pd.to_timedelta(random.integers(1, OUTCOME_DAYS * 24 - 24, size), "h")
        return pd.DataFrame(
            {
                "patient": [f"SYNTHETIC-{site}-{number}-{place}" for place in range(size)],
                "arrived": arrived,
                "site": site,
                "risk": risk.clip(0.001, 0.999).round(3),
                "diagnosed": (arrived + delay).where(is_case),
            }
        )


def _separation(auc: float) -> float:
    """Between the means of two normal distributions with a variance of 1."""
    return float(np.sqrt(2) * ndtri(auc))


def _csv(rows: pd.DataFrame) -> bytes:
    return rows.to_csv(index=False, date_format="%Y-%m-%dT%H:%M:%S").encode()
