"""Every registered method, through REST."""

import pytest

import stats_engine
from tests.service.api import work


@pytest.mark.parametrize("name", stats_engine.METHODS)
def test_it_gives_the_engines_result_and_can_be_presented_and_reproduced(owner, study, name):
    method = stats_engine.METHODS[name]
    if method.reads_data:
        owner.upload(study, method.example_table().to_csv(index=False).encode())
    path = f"analyses/{owner.create(f'studies/{study}/analyses/', method.examples[0])['id']}/"
    work()
    served = owner.read(path)
    expected = stats_engine.run(method.example_table(), method.examples[0]).to_dict()
    assert served["result"] == expected["result"]
    assert bool(served["dataset"]) == bool(served["provenance"]["dataset"]) == method.reads_data
    assert owner.read(f"{path}presentation/")["headline"] == stats_engine.present(expected).headline

    again = owner.create(f"{path}reproduce/", {})["id"]
    work()
    assert owner.read(f"analyses/{again}/")["reproduces"]["identical"]
