"""What users install holds everything, and works away from the checkout."""

import shutil
import subprocess
import sys

import pytest

from benchmarks.processes import BIN
from tests.needs import CHECKOUT, require
from tests.service.servers import Embedded
from tests.service.story import compare_three_markers_and_reproduce


def wheel(folder):
    subprocess.check_call([BIN / "uv", "build", "--quiet", "--wheel", "-o", folder, CHECKOUT])
    return next(folder.glob("*.whl"))


def git_url(folder):
    require(shutil.which("git") and (CHECKOUT / ".git").exists(), "this is no git checkout")
    return f"git+{CHECKOUT.as_uri()}"


@pytest.mark.long
@pytest.mark.parametrize("source", [wheel, git_url])
def test_an_installed_copy_runs_the_main_job(source, tmp_path, monkeypatch):
    """The dependencies are this environment's; the installed copy comes first on the path."""
    site = tmp_path / "site"
    install = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--target", site]
    subprocess.check_call([*install, source(tmp_path)])
    monkeypatch.setenv("PYTHONPATH", str(site))
    script = "import analyses, rocservice, stats_engine as s; print(analyses, rocservice, s)"
    found = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    assert found.count(str(site)) == 3

    server = Embedded(tmp_path)
    try:
        server.start("--demo")
        client = server.client()
        assert client.request("GET", "/static/analyses/api.js").ok
        assert client.request("GET", "/").ok
        compare_three_markers_and_reproduce(client)
    finally:
        server.kill()
