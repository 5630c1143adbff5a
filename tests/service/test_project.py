"""What would otherwise drift: migrations, start-up imports, and the docs."""

import re
import subprocess
import sys

from django.core.management import call_command

from analyses.api.errors import CODES
from analyses.api.urls import urlpatterns
from tests.needs import CHECKOUT


def read(path):
    return (CHECKOUT / path).read_text(encoding="utf-8")


def test_the_migrations_match_the_models(db, capsys):
    call_command("makemigrations", check=True, dry_run=True)
    assert "No changes" in capsys.readouterr().out


def test_the_command_starts_without_heavy_packages():
    script = "import sys, rocservice.cli; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"django", "celery", "pandas", "numba"} & set(loaded)


def test_every_address_and_error_code_is_documented():
    addresses = [re.sub("<.*?>", "{id}", str(route.pattern)) for route in urlpatterns]
    page = read("docs/rest.md")
    assert [name for name in [*addresses, *CODES.values()] if f"{name}`" not in page] == []
