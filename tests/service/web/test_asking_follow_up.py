"""The form of a method whose reference is an event in time."""

from stats_engine.methods.models.time_dependent.example import example_table
from tests.service.web.asking import open_question


def test_the_form_asks_for_an_event_and_not_for_a_diagnosis(owner, visit, study):
    owner.upload(study, example_table().to_csv(index=False).encode())
    analyst = visit("analyst")
    page = open_question(analyst, study, "time_dependent", "column:assay")
    assert "What tells whether the event happened?" in page.text
    refused = page.send(analyst, {"reference-source": "column:status"})
    assert "Any other label is a competing event" in refused.text
    assert "Higher values suggest an earlier event" in refused.text
