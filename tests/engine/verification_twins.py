"""`verification` by its definition: plain refits on copied rows, and a sum over all pairs."""

import numpy as np
from scipy import special


def fitted(design, outcomes, others):
    """Newton's method; least squares keeps it going under separation."""
    coefficients = np.zeros(design.shape[1])
    for _ in range(28):
        p = special.expit(design @ coefficients)
        information = design.T * (p * (1 - p)) @ design
        coefficients += np.linalg.lstsq(information, design.T @ (outcomes - p), rcond=1e-13)[0]
    return special.expit(others @ coefficients)


def weights(estimator, columns, status, chances=None):
    """`columns` has the marker and the covariates, and `status` is NaN for the unverified."""
    design = np.column_stack([np.ones(len(status)), columns])
    seen, d = ~np.isnan(status), np.nan_to_num(status)
    if estimator == "begg_greenes":
        alike = (columns[:, None] == columns).all(axis=2)
        a = alike @ d / (alike @ seen.astype(float))
        return a, 1 - a
    rho = fitted(design[seen], d[seen], design)
    pi = fitted(design, seen, design) if chances is None else chances
    if estimator == "ipw":
        return seen * d / pi, seen * (1 - d) / pi
    a = {"fi": rho, "msi": np.where(seen, d, rho), "spe": rho + seen * (d - rho) / pi}[estimator]
    return a, 1 - a


def measures(scores, a, b, cutoff):
    wins = (scores[:, None] > scores) + (scores[:, None] == scores) / 2
    called = scores > cutoff
    return {
        "auc": a @ wins @ b / (a.sum() * b.sum()),
        "prevalence": a.sum() / (a + b).sum(),
        "sensitivity": a[called].sum() / a.sum(),
        "specificity": b[~called].sum() / b.sum(),
        "ppv": a[called].sum() / (a + b)[called].sum(),
        "npv": b[~called].sum() / (a + b)[~called].sum(),
    }
