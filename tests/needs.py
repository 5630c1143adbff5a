"""What some tests need from the machine, and what happens where it is missing."""

import os
import shutil
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parent.parent
SHARED = CHECKOUT.parent / "shared"


def require(condition, reason):
    """Skip for lack of something, except in CI, where every test must run."""
    if condition:
        return
    if os.environ.get("CI") == "true":
        pytest.fail(reason)
    pytest.skip(reason)


def require_servers():
    require(shutil.which("redis-server"), "redis-server is not installed")
    has_postgres = shutil.which("initdb") or Path("/usr/lib/postgresql").exists()
    require(has_postgres, "PostgreSQL's server is not installed")
