"""Reports of methods whose reference is no diagnosis, or is left out."""

import re

import pytest

import stats_engine
from stats_engine import METHODS
from stats_engine.methods.trials import trial_table
from tests.reports.documents.reading import all_text, document_of, table_of

ANCHORED = METHODS["responder"].examples[0]
UNANCHORED = ANCHORED | {"reference": None, "options": {"cutoff": -15}}


@pytest.mark.parametrize(
    ("spec", "said"),
    [
        (METHODS["treatment_effect"].examples[0], "The treated had the value “active”"),
        (ANCHORED, "The improved had the value “better”"),
        (UNANCHORED, "Lower values mean improvement."),
    ],
)
def test_a_trials_patients_are_not_called_cases(spec, said):
    source = table_of(trial_table().to_csv(index=False).encode(), {})
    answer = stats_engine.run(source.frame, source.spec(spec)).to_dict()
    text = all_text(document_of([answer], source))
    assert said in text
    assert not re.findall(r".{0,40}(?:\bCases\b|\d cases|suggest the condition).{0,40}", text)
