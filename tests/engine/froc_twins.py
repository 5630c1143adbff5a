"""Free-response figures by their definitions, and a simulated study to try them on."""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd


class Read(NamedTuple):
    """One case, as one reader marked it."""

    lesions: list[tuple[float, float]]
    """The rating of each, -inf if it was missed, and its weight."""
    false: list[float]


def psi(x, y):
    return (x > y) + (x == y) / 2


def reads_of(frame, reader, modality):
    """By case."""
    reads = {case: Read([], []) for case in frame["case"]}
    weights, ratings = {}, {}
    for row in frame.itertuples():
        is_own = (row.reader, row.modality) == (reader, modality) and not math.isnan(row.rating)
        if math.isnan(row.lesion):
            reads[row.case].false.extend([row.rating] * is_own)
            continue
        key = row.case, row.lesion
        ratings[key] = max(ratings.get(key, -math.inf), row.rating if is_own else -math.inf)
        if not math.isnan(row.weight):
            weights[key] = row.weight
    for key, rating in ratings.items():
        reads[key[0]].lesions.append((rating, weights[key]))
    return reads


def figure(reads, measure):
    cases, controls = [r for r in reads if r.lesions], [r for r in reads if not r.lesions]
    rivals = [
        max(r.false, default=-math.inf) for r in (reads if measure == "wafroc1" else controls)
    ]
    if measure == "highest_rating":
        scored = [(max([*r.false, *(z for z, _ in r.lesions)]), 1) for r in cases]
    elif measure == "afroc":
        scored = [(z, 1) for r in cases for z, _ in r.lesions]
    else:
        scored = [(z, w / sum(w for _, w in r.lesions)) for r in cases for z, w in r.lesions]
    wins = sum(w * psi(z, f) for z, w in scored for f in rivals)
    return wins / (sum(w for _, w in scored) * len(rivals))


def froc_points(reads):
    """(cutoff, false positives per case, sensitivity), after the origin."""
    ratings = np.array([z for r in reads for z, _ in r.lesions])
    false = np.array([f for r in reads for f in r.false])
    cutoffs = sorted({*ratings, *false} - {-math.inf}, reverse=True)
    return [(u, (false >= u).sum() / len(reads), (ratings >= u).mean()) for u in cutoffs]


def sensitivity_at(reads, rate):
    points = [(0, 0), *(point[1:] for point in froc_points(reads))]
    before = max(point for point in points if point[0] <= rate + 1e-12)
    after = min((point for point in points if point[0] > rate + 1e-12), default=None)
    if after is None:
        return before[1]
    return before[1] + (after[1] - before[1]) * (rate - before[0]) / (after[0] - before[0])


def simulate_marks(random, m, n, skills, *, false_rate=1.0, digits=1):
    """`skills` has a row for each modality and a column for each reader.

    A case has 1 to 3 lesions, and a patient three cases. Ratings below 0 are not marked.
    """
    skills, cases = np.array(skills), np.arange(m + n)
    of_lesion = cases[:m].repeat(random.integers(1, 4, m))
    lesions = pd.DataFrame({"case": of_lesion, "lesion": np.arange(of_lesion.size) % 3 + 1})
    ease = random.normal(0, 0.5, m + n)
    looks = ease[of_lesion] + random.normal(0, 0.5, of_lesion.size)
    parts = [{"case": cases}, dict(lesions, weight=random.integers(1, 5, of_lesion.size))]
    for (modality, reader), skill in np.ndenumerate(skills):
        seen = skill + looks + random.normal(0, 0.7, of_lesion.size)
        false = cases.repeat(random.poisson(false_rate * np.exp(-ease), m + n))
        parts.append(
            {
                "case": np.append(of_lesion[seen > 0], false),
                "lesion": np.append(lesions["lesion"].to_numpy()[seen > 0], false * np.nan),
                "rating": np.append(seen[seen > 0], abs(random.normal(size=false.size))),
                "reader": reader,
                "modality": modality,
            }
        )
    frame = pd.concat(map(pd.DataFrame, parts), ignore_index=True)
    return frame.assign(
        rating=frame["rating"].round(digits), patient=frame["case"] % ((m + n) // 3)
    )
