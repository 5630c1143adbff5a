"""Cases with other programs' answers on public data, where they lie beside the checkout."""

import subprocess
import sys

from tests.needs import SHARED, require

CHECK = SHARED / "reference" / "check"


def test_the_reference_cases_hold():
    require(CHECK.exists(), "the reference cases are not beside this checkout")
    checked = subprocess.run([sys.executable, CHECK], capture_output=True, text=True)
    assert checked.returncode == 0, checked.stdout + checked.stderr
