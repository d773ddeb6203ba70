"""Starting and stopping Spark."""

import os
import shutil
import signal
import sys
import tempfile
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from py4j.protocol import Py4JError
from pyspark import SparkConf, SparkContext
from pyspark.errors import PySparkException
from pyspark.java_gateway import launch_gateway

from aanspark.cluster.tasks import Cluster, first_cause
from aanspark.errors import InputError

_DEFAULTS = {
    "spark.app.name": "aanspark",
    "spark.log.level": "WARN",
    "spark.ui.showConsoleProgress": "false",
    # What we shuffle is packed already.
    "spark.shuffle.compress": "false",
}
_LOOPBACK_ONLY = {
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.driver.host": "127.0.0.1",
    "spark.ui.enabled": "false",
}
LIGHT_JAVA = "-XX:TieredStopAtLevel=1"
"""Java's optimising compiler would take more of the cores than it saves."""
_INSTALL_JAVA = (
    "Install Java 17 or later (Debian, Ubuntu: `apt install default-jre-headless`; "
    "macOS: `brew install openjdk@17`), or set JAVA_HOME to where it is."
)


@contextmanager
def connect(master: str | None = None) -> Iterator[Cluster]:
    """Spark for the length of a `with` block: spark-submit's, or else one that is started here."""
    if SparkContext._active_spark_context is not None:
        yield Cluster(SparkContext.getOrCreate())  # Somebody else's, and theirs to stop.
        return
    with tempfile.NamedTemporaryFile("w+", prefix="aanspark-", suffix=".log") as log:
        context = _start(master, log)
        try:
            yield Cluster(context)
        finally:
            context.stop()


def _start(master: str | None, log: IO[str]) -> SparkContext:
    warnings.filterwarnings("ignore", "PySpark does not yet fully support pandas")  # We use none.
    gateway = SparkContext._gateway or _launch_java(master, log)
    given = gateway.jvm.System.getProperty
    master = master or given("spark.master") or "local[*]"
    conf = SparkConf().setMaster(master)
    for key, value in (_DEFAULTS | (_LOOPBACK_ONLY if master.startswith("local") else {})).items():
        if given(key) is None:
            conf.set(key, value)
    if master.startswith("local"):
        os.environ["PYSPARK_PYTHON"] = sys.executable  # The one that has our libraries.
    interrupt = signal.getsignal(signal.SIGINT)
    try:
        return SparkContext(conf=conf, gateway=gateway)
    except (Py4JError, PySparkException) as error:
        raise InputError(
            f"Spark could not start with the master {master}: {first_cause(error)} "
            "Check --master: it is local[N], spark://HOST:PORT, yarn or k8s://HOST:PORT."
        ) from None
    finally:
        # PySpark's own handler talks to Java from inside whichever call it interrupts.
        if threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGINT, interrupt)


def _launch_java(master: str | None, log: IO[str]) -> Any:
    if "PYSPARK_GATEWAY_PORT" in os.environ:  # spark-submit has launched it.
        return launch_gateway()
    home = os.environ.get("JAVA_HOME")
    if not shutil.which(str(Path(home, "bin", "java")) if home else "java"):
        place = f"in JAVA_HOME ({home})" if home else "on the PATH"
        raise InputError(f"Spark needs Java, and there is none {place}. {_INSTALL_JAVA}")
    # Java only passes packed counts along, a few for each core at a time.
    memory = f"{2048 + 256 * (os.cpu_count() or 1)}m"
    conf = SparkConf().set("spark.driver.memory", os.environ.get("SPARK_DRIVER_MEMORY", memory))
    if (master or "local").startswith("local"):
        os.environ.setdefault("SPARK_SUBMIT_OPTS", LIGHT_JAVA)
    try:
        return launch_gateway(conf, popen_kwargs={"stdout": log, "stderr": log})
    except PySparkException:
        log.seek(0)
        said = " ".join(log.read().split())[-400:]
        raise InputError(f"Java could not start Spark. It said: {said}\n{_INSTALL_JAVA}") from None
