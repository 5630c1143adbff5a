"""Shorthand for tests against a truth in degrees."""

import numpy as np
import pandas as pd

from tests.engine.analysing import analyse


def psi(above, below):
    """For each of `above` (rows) and each of `below`: 1 if it is higher, ½ if they tie."""
    return (np.sign(np.subtract.outer(above, below)) + 1) / 2


def ordinal(n_levels):
    return {"column": "truth", "kind": "ordinal", "levels": list(range(n_levels))}


def level_frame(**markers):
    """From each marker's values, level by level."""
    sizes = [len(values) for values in next(iter(markers.values()))]
    columns = {name: np.concatenate(values) for name, values in markers.items()}
    return pd.DataFrame({"truth": np.repeat(range(len(sizes)), sizes), **columns})


def on_levels(method, markers, **options):
    reference = ordinal(len(next(iter(markers.values()))))
    return analyse(method, list(markers), level_frame(**markers), reference=reference, **options)


def on_numbers(method, kind, truth, markers, **options):
    frame, reference = pd.DataFrame({"truth": truth, **markers}), {"column": "truth", "kind": kind}
    return analyse(method, list(markers), frame, reference=reference, **options)


def tied_levels(sizes, seed, n_values=4):
    random = np.random.default_rng(seed)
    return [random.integers(n_values, size=n) + level // 2 for level, n in enumerate(sizes)]


def se_by_level(placed):
    return np.sqrt(sum(np.var(each, ddof=1) / len(each) for each in placed))
