import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

# Before numba is imported. Spark's workers and other child processes inherit it.
os.environ.setdefault("NUMBA_BOUNDSCHECK", "1")

settings.register_profile(
    "quick",
    derandomize=True,
    deadline=None,
    max_examples=50,
    database=None,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def reference_data():
    """The folder of other people's data (treebanks, format samples), which we may not ship."""
    path = os.environ.get("AANSPARK_REFERENCE_DATA")
    if not path:
        pytest.skip("set AANSPARK_REFERENCE_DATA to run the checks on third-party data")
    return Path(path)


@pytest.fixture(scope="session")
def cluster():
    from aanspark.base.spark.session import connect

    with connect("local[2]") as started:
        yield started
