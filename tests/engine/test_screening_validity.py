"""On pure noise, a screen's p-values hold in the far tail and its q-values hold their rate."""

import numpy as np
import pandas as pd
import pytest

import stats_engine
from stats_engine.core.significance import benjamini_hochberg

pytestmark = pytest.mark.slow
PANEL = 200


@pytest.mark.parametrize(
    ("m", "n", "kind"),
    [
        (10, 10, "normal"),
        (50, 50, "normal"),
        (20, 200, "normal"),
        (20, 200, "mostly_zero"),
        (20, 200, "cases_spread"),
        (30, 30, "clustered"),
    ],
)
def test_noise_gives_a_discovery_in_few_panels(m, n, kind):
    n_markers = 10_000 if kind == "clustered" else 40_000
    random = np.random.default_rng(1)
    values = random.normal(size=(m + n, n_markers))
    if kind == "mostly_zero":
        values[values < 1.3] = 0
    if kind == "cases_spread":
        values[:m] *= 2
    if kind == "clustered":
        values += values[::2].repeat(2, axis=0)
    rows = np.arange(m + n)
    frame = pd.DataFrame(values).add_prefix("gene_").assign(sick=rows < m, patient=rows // 2)
    spec = {"method": "roc", "reference": "sick", "markers": [{"pattern": "gene_*"}]}
    spec["columns"] = {"cluster": "patient"} if kind == "clustered" else {}
    entries = stats_engine.run(frame, spec).to_dict()["result"]["markers"]
    panels = np.reshape([entry["p_strict"] or 1 for entry in entries], (-1, PANEL))
    share = np.mean([benjamini_hochberg(panel).min() <= 0.05 for panel in panels])
    assert share <= 0.05 + 2 * np.sqrt(0.05 * 0.95 / len(panels))
