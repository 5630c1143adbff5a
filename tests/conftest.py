import gc

from hypothesis import HealthCheck, settings

# Seeded, so that a failure repeats; no deadline, since a kernel's first call compiles it.
settings.register_profile(
    "quick",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=100,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("quick")


def pytest_collection_finish():
    """Spare every later garbage collection the modules and tests that are now loaded."""
    gc.freeze()
