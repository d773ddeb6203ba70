"""spark-submit against a Spark master and two workers, whose Python has none of our libraries."""

import gzip
import json
import os
import socket
import subprocess
import sys
import time
import urllib.request
import venv
from contextlib import suppress
from pathlib import Path

import psutil
import pyspark
import pytest

from aanspark.base.spark.session import LIGHT_JAVA
from aanspark.pipeline.planning import run_study
from aanspark.study.folder import StudyFolder
from tests.corpora import InProcess, small_settings
from tests.pipeline.commands import SMALL_OPTIONS, tables

PROJECT = Path(__file__).parents[2]
ARCHIVE = PROJECT / "dist" / "aanspark-executors.tar.gz"
SPARK = Path(pyspark.__file__).parent


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_for(condition):
    for _ in range(3000):
        with suppress(OSError, psutil.Error):
            if found := condition():
                return found
        time.sleep(0.1)
    raise TimeoutError


@pytest.fixture(scope="module")
def standalone(tmp_path_factory):
    """The start of a spark-submit command, its environment, and the workers' processes."""
    folder, port, page = tmp_path_factory.mktemp("standalone"), free_port(), free_port()
    venv.create(folder / "bare", symlinks=True)
    environment = os.environ | {"SPARK_HOME": str(SPARK), "SPARK_LOCAL_IP": "127.0.0.1"}
    environment |= {"SPARK_MASTER_OPTS": "-Dspark.master.rest.enabled=false"}
    environment |= dict.fromkeys(["SPARK_DAEMON_JAVA_OPTS", "SPARK_SUBMIT_OPTS"], LIGHT_JAVA)
    environment.pop("PYTHONPATH", None)
    master = f"spark://127.0.0.1:{port}"

    def start(role, *options):
        command = [
            SPARK / "bin/spark-class",
            f"org.apache.spark.deploy.{role}",
            "--host",
            "127.0.0.1",
        ]
        silent = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        return psutil.Popen([*command, *map(str, options)], cwd=folder, env=environment, **silent)

    def workers():
        with urllib.request.urlopen(f"http://127.0.0.1:{page}/json/") as answer:
            return json.load(answer)["aliveworkers"]

    processes = [start("master.Master", "--port", port, "--webui-port", page)]
    try:
        wait_for(lambda: workers() == 0)
        for name, cores in (("a", 1), ("b", 2)):
            size = ["--cores", cores, "--memory", "6g", "--webui-port", free_port()]
            processes.append(start("worker.Worker", *size, "--work-dir", folder / name, master))
        wait_for(lambda: workers() == 2)
        submit = [SPARK / "bin/spark-submit", "--master", master]
        submit += ["--properties-file", PROJECT / "conf/spark-cluster.conf"]
        submit += ["--load-spark-defaults"]
        # The site's own settings, without which the driver would be another Python.
        (folder / "spark-defaults.conf").write_text(f"spark.pyspark.driver.python {sys.executable}")
        environment["SPARK_CONF_DIR"] = str(folder)
        for setting in (
            f"spark.pyspark.python={folder}/bare/bin/python",
            "spark.executor.cores=1",
            f"spark.executor.extraJavaOptions={LIGHT_JAVA}",
            "spark.driver.host=127.0.0.1",
            "spark.ui.enabled=false",
        ):
            submit += ["--conf", setting]
        yield submit, environment, processes[1:]
    finally:
        for process in processes:
            for member in (*process.children(recursive=True), process):
                with suppress(psutil.Error):
                    member.kill()


def submitted(standalone, options, *arguments):
    submit, environment, _ = standalone
    command = [*submit, *options, PROJECT / "jobs/study.py", *arguments, *SMALL_OPTIONS]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    return subprocess.Popen(command, env=environment, text=True, **pipes)


def test_executors_without_the_archive_get_a_clear_message(standalone, corpus, tmp_path):
    run = submitted(standalone, ["--conf", "spark.task.maxFailures=1"], corpus, "--out", tmp_path)
    said, _ = run.communicate(timeout=600)
    assert run.returncode == 2
    assert "Error: An executor cannot import what it needs" in said
    assert "shared out for 3 cores" in said, said  # Spark says 2 until they have registered.


def test_counts_equal_local_ones_despite_speculation_and_a_killed_executor(
    standalone, corpus, tmp_path
):
    subprocess.run(["make", "dist"], cwd=PROJECT, check=True)
    options = ["--archives", f"{ARCHIVE}#libraries"]
    for setting in (
        "executorEnv.PYTHONPATH=libraries",
        "cores.max=2",
        "speculation.multiplier=0",
        "speculation.quantile=0.1",
        "speculation.minTaskRuntime=1ms",
        "speculation.efficiency.enabled=false",
    ):
        options += ["--conf", f"spark.{setting}"]
    texts = b"".join(file.read_bytes() for file in sorted(corpus.iterdir()))
    corpus, out = tmp_path / "one.conllu.gz", tmp_path / "out"
    corpus.write_bytes(gzip.compress(texts))
    clean = run_study(small_settings(corpus), tmp_path / "clean", cluster=InProcess())
    run = submitted(standalone, options, corpus, "--out", out, "--set", "spark.partitions=7")
    # The first part of a table shows that a shuffle is under way, whose files the executor holds.
    wait_for(lambda: run.poll() is not None or any(out.glob("_work/freq*/words.parquet/*")))
    for executor in standalone[2][0].children():
        executor.kill()
    said, _ = run.communicate(timeout=600)
    assert run.returncode == 0, said
    assert "Lost executor" in said
    assert tables(study := StudyFolder.open(out)) == tables(clean)
    assert len(set(study.table("sources")["shard"].to_pylist())) == 7  # They shared the one file.
