"""When Spark is started, and what is said if it cannot be."""

from contextlib import contextmanager

import pytest

from aanspark.cluster import session
from aanspark.pipeline import run_study
from tests.corpora import InProcess, small_settings


def test_a_driver_in_a_yarn_container_starts_spark_with_nothing_to_do(
    corpus, tmp_path, monkeypatch
):
    events, settings = [], small_settings(next(corpus.iterdir()))

    @contextmanager
    def connect(master):
        events.append("start")
        yield InProcess()
        events.append("stop")

    run_study(settings, tmp_path, until="tokenize", cluster=InProcess())
    monkeypatch.setattr(session, "connect", connect)
    monkeypatch.setenv("PYSPARK_GATEWAY_PORT", "1")
    run_study(settings, tmp_path, until="tokenize")
    assert not events
    monkeypatch.setenv("CONTAINER_ID", "container_1_0001_01_000001")
    run_study(settings, tmp_path, until="tokenize")
    assert events == ["start", "stop"]


@pytest.mark.parametrize(
    ("cause", "master", "expected"),
    [
        ("getSubject is not supported", "yarn", "does not run on Java 25. Install Java 17 or 21"),
        ("Cannot assign requested address", "local[*]", "on Java 25."),
        ("Could not parse Master URL", "locl", "Check --master"),
    ],
)
def test_the_master_is_blamed_only_if_it_may_be_at_fault(cause, master, expected):
    said = session._why_no_start(Exception(cause), master, "25")
    assert expected in said
    assert ("--master" in said) == (master == "locl")
