import pytest

from tests.service.monitors.watching import BASELINE, Watch, months


@pytest.fixture
def bare(cast, study, time_machine):
    """A study with no data, on 5 January 2024."""
    watch = Watch(cast.analyst, study, time_machine)
    watch.at("2024-01-05")
    return watch


@pytest.fixture
def watch(bare):
    bare.push(months(*BASELINE), append=False)
    return bare
