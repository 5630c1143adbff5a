"""test_compose.py does the same with PostgreSQL, Redis and two beats."""

import pytest

from tests.service.monitors.beating import fire_by_schedule_and_by_new_data


@pytest.mark.long
def test_serve_fires_a_monitor(embedded):
    embedded.settings["ROCSERVICE_LEASE_SECONDS"] = "4"
    embedded.start()
    fire_by_schedule_and_by_new_data(embedded.client(), embedded.query)
    assert "Traceback" not in embedded.output
