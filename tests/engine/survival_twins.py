"""`time_dependent` from its definitions, pair by pair. Status 1 is the event, 0 is censored."""

import numpy as np

from tests.engine.graded import psi


def uncensored(time, status, at, *, before=False):
    chance = 1.0
    for u in np.unique(time[(status == 0) & ((time < at) if before else (time <= at))]):
        n_censored = np.sum((time == u) & (status == 0))
        chance *= 1 - n_censored / (np.sum(time > u) + n_censored)
    return chance


def ipcw(time, status, x, t, controls):
    """The AUC, and each subject's deviation."""
    own = np.array([1 / uncensored(time, status, each, before=True) for each in time])
    w = own * (time <= t) * (status == 1)
    v = (time > t) / uncensored(time, status, t)
    v += own * (time <= t) * (status == 2) * (controls == "all")
    p, q = psi(x, x) @ v / v.sum(), w @ psi(x, x) / w.sum()
    auc = w @ p / w.sum()
    e = w * (p - auc) / w.sum() + v * (q - auc) / v.sum()
    phi = e.copy()
    for u in np.unique(time[(status == 0) & (time <= t)]):
        censored = (time == u) & (status == 0)
        exposed = censored | (time > u)
        rest = e[time > u].sum() / exposed.sum()
        phi += rest * (censored - exposed * censored.sum() / exposed.sum())
    return auc, phi * np.sqrt(len(x) / (len(x) - 1))


def concordance(time, status, x, tau=None):
    """Harrell's, or with `tau` Uno's, and each subject's deviation."""
    event = status == 1
    weights = event * 1.0
    if tau is not None:
        weights *= (time <= tau) / np.square(
            [uncensored(time, event, t, before=True) for t in time]
        )
    comparable = (time > time[:, None]) | ((time == time[:, None]) & ~event)
    k = weights[:, None] * comparable
    c = (k * psi(x, x)).sum() / k.sum()
    terms = k * (psi(x, x) - c) / k.sum()
    return c, terms.sum(axis=0) + terms.sum(axis=1)


def survival(time, status, t):
    steps = np.unique(time[(status == 1) & (time <= t)])
    return np.prod([1 - np.sum((time == u) & (status == 1)) / np.sum(time >= u) for u in steps])


def km_auc(time, status, x, t):
    above = [x > c for c in [*np.unique(x)[::-1], -np.inf]]
    q = np.mean(above, axis=1)
    s = np.array([survival(time[each], status[each], t) for each in above])
    tp, fp = (1 - s) * q / (1 - s[-1]), s * q / s[-1]
    return np.diff(fp) @ (tp[1:] + tp[:-1]) / 2


def nne_auc(time, status, x, t, span):
    ranks, reach = psi(x, x).sum(axis=1), np.floor(len(x) * span + 0.5)
    near = np.abs(ranks - ranks[:, None]) <= reach
    s = np.array([survival(time[each], status[each], t) for each in near])
    return (1 - s) @ psi(x, x) @ s / ((1 - s).sum() * s.sum())
