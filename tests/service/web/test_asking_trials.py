"""The forms of methods whose reference is no diagnosis, or is left out."""

from analyses.web.analyses import ask
from stats_engine.methods.trials import trial_table
from tests.service.web.asking import open_question, submitted


def test_a_fixed_cutoff_needs_no_anchor(owner, visit, study, monkeypatch):
    monkeypatch.setattr(ask, "SHORT_WAIT", 0)
    owner.upload(study, trial_table().to_csv(index=False).encode())
    analyst = visit("analyst")
    page = open_question(analyst, study, "responder", "column:change")
    assert "What holds the anchor" in page.text
    refused = page.send(analyst, {"reference-source": "none"})
    assert "fixed in advance" in refused.text
    assert "Lower values mean improvement" in refused.text
    analysis = submitted(page.send(analyst, {"reference-source": "none", "option-cutoff": "-15"}))
    assert (analysis.spec["reference"], analysis.spec["options"]["cutoff"]) == (None, -15)
