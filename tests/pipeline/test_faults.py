import errno
import itertools
import shutil
import signal
import subprocess
import time
from contextlib import suppress

import psutil
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from aanspark.base.files.storage import Location
from aanspark.pipeline.planning import run_study
from aanspark.pipeline.stages import STAGES
from aanspark.study.folder import StudyFolder
from aanspark.study.writer import writing
from tests import naive
from tests.corpora import InProcess, generate, small_settings, write_conllu
from tests.pipeline.commands import SMALL_OPTIONS, WITHOUT_SPARK, aanspark, command, refusal, tables

KILL_IN_STAGE = """
import os, signal
from aanspark.pipeline.stages import {stage} as stage
run = stage.run
stage.run = lambda job: (run(job), os.kill(os.getpid(), signal.SIGKILL))
"""

SLOW_TASKS = """
import pathlib, signal, time
signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job inherits none.
from aanspark.base.spark.tasks import Cluster
run = Cluster.run
def slow(item):
    pathlib.Path({flag!r}).touch()
    time.sleep(300)
Cluster.run = lambda self, items, *steps, **options: run(self, items, slow, **options)
"""


def test_a_driver_killed_in_each_stage_ends_with_the_same_tables(corpus, clean, tmp_path):
    arguments = ["run", corpus, "--out", tmp_path, *SMALL_OPTIONS]
    for finished, stage in enumerate(STAGES):
        # Spark is slow to start, so only the first two runs have it.
        prelude = WITHOUT_SPARK * (stage not in ("tokenize", "frequencies"))
        result = aanspark(*arguments, prelude=prelude + KILL_IN_STAGE.format(stage=stage))
        assert result.returncode == -signal.SIGKILL, result.stderr
        kept = list(StudyFolder.open(tmp_path).manifest.stages)
        # `analysis` may still have been running beside `ordering`.
        assert kept == list(STAGES)[: finished - (stage == "ordering" and "analysis" not in kept)]
    assert aanspark(*arguments).returncode == 0
    assert tables(StudyFolder.open(tmp_path)) == tables(clean)


@pytest.mark.parametrize("error", [KeyboardInterrupt(), OSError(errno.ENOSPC, "No space left")])
def test_a_rerun_may_die_at_any_change_to_the_folder(tmp_path, monkeypatch, error):
    """From the nth change on, nothing more reaches the disk: even cleaning up fails."""
    old, new = generate(40, 1), generate(40, 2)
    before, after = (
        small_settings(write_conllu(tmp_path / name, sentences), spark__partitions=2)
        for name, sentences in (("old.conllu", old), ("new.conllu", new))
    )
    options = {"until": "frequencies", "cluster": InProcess(), "force": True}
    run_study(before, tmp_path / "before", **options)
    whole = [naive.frequencies(sentences)["words"] for sentences in (old, new)]
    changes = ["create", "move_to", "delete"]
    # The one error strikes at each new file, and the other at each other change.
    counted = changes[1:] if isinstance(error, KeyboardInterrupt) else changes[:1]
    failing_then = changes if isinstance(error, KeyboardInterrupt) else counted

    def failing(name, calls, limit):
        method = getattr(Location, name)

        def change(*arguments):
            calls.append(name in counted)
            if sum(calls) > limit:
                raise error
            return method(*arguments)

        return change

    def words(table):
        return {(row["lemma"], row["pos"]): row["count"] for row in table.to_pylist()}

    for limit in itertools.count():
        out, calls = shutil.copytree(tmp_path / "before", tmp_path / f"{limit}"), []
        with monkeypatch.context() as patch:
            for name in failing_then:
                patch.setattr(Location, name, failing(name, calls, limit))
            try:
                run_study(after, out, **options)
                break
            except type(error):
                pass
        study = StudyFolder.open(out)
        assert study.has("frequencies") or "frequencies" in study.manifest.arriving
        try:
            seen = words(pq.read_table(out / "words.parquet"))
        except (FileNotFoundError, pa.ArrowInvalid):
            assert not study.has("frequencies")
        else:
            assert seen in whole
        assert words(run_study(after, out, **options).table("words")) == whole[1]
        assert words(pq.read_table(out / "words.parquet")) == whole[1]
    assert limit > 20


@pytest.fixture
def stalled(corpus, tmp_path):
    """A run that is in the middle of a Spark task."""
    prelude = SLOW_TASKS.format(flag=str(tmp_path / "started"))
    arguments = command("run", corpus, "--out", tmp_path / "out", prelude=prelude)
    run = psutil.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
    while not (tmp_path / "started").exists():
        assert run.poll() is None, run.stderr.read()
        time.sleep(0.1)
    yield run
    if run.poll() is None:
        run.kill()


def test_a_local_run_listens_on_loopback_only_and_stops_at_ctrl_c(stalled):
    family = [stalled, *stalled.children(recursive=True)]
    listening = [c for p in family for c in p.net_connections() if c.status == psutil.CONN_LISTEN]
    assert {c.laddr.ip.removeprefix("::ffff:") for c in listening} <= {"127.0.0.1", "::1"}
    assert listening
    stalled.send_signal(signal.SIGINT)
    _, said = stalled.communicate(timeout=60)
    assert stalled.returncode == 130
    assert "Traceback" not in said


def test_a_killed_worker_gives_one_message(stalled):
    for process in stalled.children(recursive=True):
        with suppress(psutil.Error):
            if "aanspark.base.spark.daemon" in process.cmdline():
                process.kill()
    out, said = stalled.communicate(timeout=120)
    result = subprocess.CompletedProcess([], stalled.returncode, out, said)
    assert "run the same command again" in refusal(result, status=1)


def test_a_second_run_on_one_folder_is_refused(corpus, tmp_path):
    with writing(Location.of(tmp_path)):
        assert "another run is using it" in refusal(aanspark("run", corpus, "--out", tmp_path))


def test_a_disk_that_really_fills_gives_one_message(corpus, clean, tmp_path):
    mount = ["mount", "-t", "tmpfs", "-o", "size=64k", "tmpfs", tmp_path]
    if not shutil.which("mount") or subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("needs the right to mount a small file system")
    try:
        arguments = ["run", corpus, "--out", tmp_path, *SMALL_OPTIONS]
        said = refusal(aanspark(*arguments), status=1)
        assert f" {tmp_path}/" in said
        assert "No space left on device. Free some space" in said
        subprocess.run(["mount", "-o", "remount,size=64m", tmp_path], check=True)
        assert aanspark(*arguments, prelude=WITHOUT_SPARK).returncode == 0
        assert tables(StudyFolder.open(tmp_path)) == tables(clean)
    finally:
        subprocess.run(["umount", tmp_path], check=True)
