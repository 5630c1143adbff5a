from contextlib import closing
from datetime import UTC, datetime

import pytest
import time_machine

from rocservice import origins
from tests.service.pulling.hospital import Puller, records
from tests.service.pulling.server import FhirServer


@pytest.fixture
def server(settings):
    with closing(FhirServer(records())) as running:
        settings.OUTBOUND_HOSTS = origins.listed(running.origin)
        yield running


@pytest.fixture
def elsewhere():
    """A second server, which is not listed."""
    with closing(FhirServer()) as running:
        yield running


@pytest.fixture
def clock():
    with time_machine.travel(datetime(2024, 7, 1, 9, tzinfo=UTC), tick=False) as traveller:
        yield traveller


@pytest.fixture
def puller(clock, owner, study, server):
    puller = Puller(owner, study, server, clock)
    puller.set_up()
    return puller
