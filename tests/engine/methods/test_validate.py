"""`validate` against its definitions."""

import numpy as np
import pytest
from pytest import approx
from scipy import optimize, special

from stats_engine.methods.models.validate.example import risks_table
from tests.engine.analysing import analyse, headline, refusal, table

FRAME = risks_table()
Y = (FRAME["outcome"] == "sick").to_numpy(float)


def entry(column, frame=FRAME, **options):
    return analyse("validate", [column], frame, **options)["markers"][0]


def mean_and_se(values):
    return approx((values.mean(), values.std(ddof=1) / np.sqrt(values.size)))


def both(estimate):
    return estimate["estimate"], estimate["se"]


def smoothed(risks, at):
    distances = abs(risks - at)
    reach = np.sort(distances)[2 * risks.size // 3 - 1]
    if not reach:
        return Y[risks == at].mean()
    weights = (1 - np.minimum(distances / reach, 1) ** 3) ** 3
    return np.polyfit(risks - at, Y, 1, w=np.sqrt(weights))[1]


@pytest.mark.parametrize("digits", [2, 5])
def test_the_curve_is_a_line_through_the_nearest_two_thirds(digits):
    risks = FRAME["overfitted"].round(digits).to_numpy()
    found = entry("p", FRAME.assign(p=risks))["calibration"]
    curve = found["curve"]
    assert curve["observed"] == approx([smoothed(risks, at) for at in curve["predicted"]])
    errors = abs(np.interp(risks, curve["predicted"], curve["observed"]) - risks)
    expected = [errors.mean(), *np.quantile(errors, [0.5, 0.9, 1])]
    assert [found[key] for key in ("ici", "e50", "e90", "emax")] == approx(expected)
    assert sum(found["histogram"]["counts"]) == len(FRAME)


def test_a_risk_that_most_subjects_share_is_smoothed_by_their_mean():
    risks = np.where(np.arange(Y.size) % 5, 0.0001, FRAME["risk"])
    curve = entry("p", FRAME.assign(p=risks))["calibration"]["curve"]
    assert curve["observed"][0] == approx(Y[risks == 0.0001].mean())


def test_intercept_slope_and_test_maximise_the_likelihood():
    log_odds = special.logit(FRAME["overfitted"].to_numpy())

    def deviance(a, b):
        return 2 * (np.logaddexp(0, a + b * log_odds) - Y * (a + b * log_odds)).sum()

    free = optimize.minimize(lambda each: deviance(*each), [0, 1])
    shifted = optimize.minimize_scalar(lambda a: deviance(a, 1))
    found = entry("overfitted")["calibration"]
    assert found["slope"]["estimate"] == approx(free.x[1], abs=1e-5)
    assert found["intercept"]["estimate"] == approx(shifted.x, abs=1e-5)
    assert found["test"]["statistic"] == approx(deviance(0, 1) - free.fun)
    assert found["observed_expected"]["estimate"] == approx(Y.sum() / FRAME["overfitted"].sum())


def test_a_risk_on_the_threshold_is_treated():
    risks = FRAME["risk"].round(1).to_numpy()
    [found] = entry("p", FRAME.assign(p=risks), thresholds=0.2)["net_benefit"]
    assert both(found["model"]) == mean_and_se((risks >= 0.2) * (Y - (1 - Y) / 4))
    assert found["treat_all"] == approx((Y - (1 - Y) / 4).mean())


def test_brier_scores_and_differences():
    names = ["risk", "overfitted"]
    result = analyse("validate", names, FRAME)
    first, second = ((Y - FRAME[name].to_numpy()) ** 2 for name in names)
    assert both(result["markers"][0]["brier"]) == mean_and_se(first)
    assert result["markers"][0]["scaled_brier"]["estimate"] == approx(1 - first.mean() / Y.var())
    [pair], [delong] = result["pairs"], analyse("compare", names, FRAME)["pairs"]
    assert both(pair["brier_difference"]) == mean_and_se(first - second)
    assert both(pair["difference"]) == approx(both(delong["difference"]))


def test_each_group_is_validated_on_its_own_rows():
    result = analyse("validate", ["risk"], FRAME, group="site")
    alone = entry("risk", FRAME[FRAME["site"] == "north"])
    assert (result["groups"][0], result["pairs"]) == (alone | {"name": "north"}, None)


@pytest.mark.parametrize(
    ("risks", "codes"),
    [
        (([0.3] * 3, [0.3] * 4), {"constant_marker"}),
        (([0.0] * 3, [0.0] * 4), {"constant_marker", "extreme_risks"}),
        (([0.6, 0.7, 0.9], [0.1, 0.2, 0.3]), {"separation"}),
    ],
)
def test_risks_without_a_slope_say_why(risks, codes):
    result = analyse("validate", ["p"], table(p=risks))
    assert result["markers"][0]["calibration"]["slope"]["estimate"] is None
    assert codes | {"small_sample"} <= result["warnings"]
    assert "have no calibration test" in headline("validate", ["p"], table(p=risks))


def test_what_is_no_risk_is_refused():
    assert "between 0 and 1" in refusal("validate", ["p"], FRAME.assign(p=100 * FRAME["risk"]))
    assert '"lower"' in refusal("validate", [{"column": "risk", "direction": "lower"}], FRAME)
    assert "thresholds" in refusal("validate", ["risk"], FRAME, thresholds=[1])


def test_the_headline_doubts_a_benefit_that_chance_explains():
    assert "may be chance" in headline("validate", ["p"], table(p=([0.4, 0.8], [0.1, 0.5])))
    assert "may be chance" not in headline("validate", ["risk"], FRAME)
    assert "At no threshold" in headline("validate", ["p"], FRAME.assign(p=0.3))
