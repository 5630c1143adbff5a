"""What some tests need from the machine, and what happens where it is missing."""

import os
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
