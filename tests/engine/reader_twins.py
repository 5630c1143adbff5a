"""Reader studies by their definitions, however slow, and made-up ones to try them on."""

from itertools import product

import numpy as np
import pandas as pd

import stats_engine
from stats_engine.methods.readers import READINGS


def psi(cases, controls):
    return (np.sign(np.subtract.outer(np.asarray(cases), np.asarray(controls))) + 1) / 2


def area(rows):
    sick = (rows["outcome"] == "sick").to_numpy()
    ratings = rows["rating"].to_numpy()
    return psi(ratings[sick], ratings[~sick]).mean()


def cells(frame):
    return [rows for _, rows in frame.groupby(["modality", "reader"])]


def jackknife_covariance(frame, figure, unit="case"):
    units = frame[unit].unique()
    left = [[figure(rows[rows[unit] != each]) for each in units] for rows in cells(frame)]
    return np.cov(left, bias=True) * (len(units) - 1)


def unbiased_covariance(frame):
    """The product of two AUCs, less the mean product of pairs that share nobody."""

    def pairs(rows):
        cases, controls = (rows[rows["outcome"] == label] for label in ("sick", "well"))
        return psi(cases["rating"], controls["rating"]), cases["case"], controls["case"]

    def covariance(a, b):
        apart = [np.not_equal.outer(a[side].to_numpy(), b[side].to_numpy()) for side in (1, 2)]
        total = np.einsum("ij,kl,ik,jl", a[0], b[0], *apart)
        return a[0].mean() * b[0].mean() - total / apart[0].sum() / apart[1].sum()

    found = list(map(pairs, cells(frame)))
    return np.array([[covariance(a, b) for b in found] for a in found])


def components(covariance, t, r):
    """The means of a covariance matrix that Obuchowski and Rockette name."""
    names = {(True, True): "error", (False, True): "cov1", (True, False): "cov2"}
    terms = {}
    for a, b in product(range(t * r), repeat=2):
        name = names.get((a // r == b // r, a % r == b % r), "cov3")
        terms.setdefault(name, []).append(covariance[a, b])
    return {name: np.mean(values) for name, values in terms.items()}


def study(seed, t=2, r=3, n_cases=16, *, per_patient=2, skill=1.2, gain=0.0, digits=0):
    """After Roe and Metz (1997). A patient's cases look alike, to every reader."""
    random = np.random.default_rng(seed)
    modality, reader, case = np.indices((t, r, n_cases)).reshape(3, -1)
    sick, patient = case % 5 < 2, case // per_patient
    skills = skill + random.normal(0, 0.2, r) + random.normal(0, 0.15, (t, r))
    looks = random.standard_normal((4, max(t, r), n_cases))
    noise = 0.45 * (looks[0, 0, patient] + looks[1, modality, patient] + looks[2, reader, case])
    noise += random.normal(0, np.sqrt(1 - 3 * 0.45**2), case.size)
    rating = sick * (skills[modality, reader] + gain * (modality == 0)) + noise
    roles = {"modality": modality, "reader": reader, "case": case, "patient": patient}
    outcome = np.where(sick, "sick", "well")
    return pd.DataFrame({**roles, "outcome": outcome, "rating": rating.round(digits)})


def mrmc_spec(columns=None, marker="rating", **options):
    given = {"markers": [marker], "columns": READINGS["columns"] | (columns or {})}
    return {"method": "mrmc", **READINGS, **given, "options": options, "seed": 1}


def mrmc(frame, columns=None, marker="rating", **options):
    """The result, with its warnings by code under `warnings`."""
    answer = stats_engine.run(frame, mrmc_spec(columns, marker, **options)).to_dict()
    return answer["result"] | {"warnings": {w["code"]: w["message"] for w in answer["warnings"]}}
