import os
import re
import subprocess
import sys
from pathlib import Path

from numba.extending import is_jitted

import stats_engine


def kernels():
    assert all(stats_engine.METHODS.values())  # which imports them
    modules = [module for name, module in sys.modules.items() if name.startswith("stats_engine.")]
    return {each for module in modules for each in vars(module).values() if is_jitted(each)}


def test_every_public_kernel_is_named_in_a_test_beside_this_one():
    tests = "".join(path.read_text() for path in Path(__file__).parent.glob("test_*.py"))
    names = {each.__name__ for each in kernels() if not each.__name__.startswith("_")}
    assert len(names) > 20
    assert not {name for name in names if not re.search(rf"(\b|_){name}(\b|_)", tests)}


def test_after_warm_up_no_analysis_compiles():
    stats_engine.warm_up()
    before = {each: len(each.signatures) for each in kernels()}
    for method in stats_engine.METHODS.values():
        large = method.example_table()
        if not {"case", "study"} & {*method.roles}:  # a copy of such a row would be refused
            large = large.sample(3000, replace=True, random_state=0)
        for spec in method.examples:
            stats_engine.run(large, spec)
    assert {each: len(each.signatures) for each in kernels()} == before


def test_the_engine_runs_without_django_and_without_a_place_for_its_cache(tmp_path):
    (tmp_path / "file").touch()
    script = (
        "import sys, numpy, stats_engine.core.ranking as r;"
        "print(r.rank(numpy.array([1., 3]), numpy.array([0., 2])).auc, 'django' in sys.modules)"
    )
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "file" / "cache")}
    printed = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)
    assert printed.split() == ["0.75", "False"]
