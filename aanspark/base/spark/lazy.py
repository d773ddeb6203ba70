"""Spark, started only when a stage asks for it."""

import os
import threading
from concurrent.futures import Future, wait
from contextlib import ExitStack
from typing import TYPE_CHECKING, Self

if TYPE_CHECKING:
    from aanspark.base.spark.tasks import Cluster

_STARTUP_WAIT = 15
"""How many seconds a failed run waits for Spark to finish starting, in order to stop it."""
_JAVA_STOP_WAIT = 0.2
"""Java usually stops in less. If not, it finishes stopping by itself when Python has gone."""


class Spark:
    """A context manager that starts Spark on demand, and stops it at the end of the block.

    A run with no Spark stage to redo never starts Java. If a `cluster` is given, it is used
    instead, and is left running.
    """

    process_ends = False
    """Set this if the process ends after its run. The end of the block then does not wait for the
    whole second that PySpark takes to stop its own threads, after Java has stopped."""

    def __init__(self, master: str | None, cluster: "Cluster | None" = None) -> None:
        self._master, self._cluster, self._session = master, cluster, ExitStack()
        self._starting: Future[Cluster] | None = None
        self._stopping: threading.Thread | None = None

    def __enter__(self) -> Self:
        # YARN fails a driver in one of its containers unless the driver starts Spark promptly,
        # even if there turns out to be nothing to do.
        if {"PYSPARK_GATEWAY_PORT", "CONTAINER_ID"} <= os.environ.keys():
            self.cluster()
        return self

    def __exit__(self, *error: object) -> None:
        if self._stopping and self.process_ends and "PYSPARK_GATEWAY_PORT" not in os.environ:
            self._stopping.join(_JAVA_STOP_WAIT)
            return
        if self._stopping:
            self._stopping.join()
        if self._starting and not wait([self._starting], _STARTUP_WAIT).done:
            self._starting.add_done_callback(lambda _: self._session.close())
        else:
            self._session.close()

    def start(self) -> bool:
        """Begin to start Spark in another thread, unless that has been done, and return at once.

        Return False if Spark is already in use, so that there is no start to wait for.
        """
        if self._cluster is not None:
            return False
        if self._starting is None:
            self._starting = Future()
            # A cluster's queue may hold the thread for hours, so it must not keep Python alive.
            threading.Thread(target=self._connect_into, args=[self._starting], daemon=True).start()
        return True

    def cluster(self) -> "Cluster":
        """Return the running cluster, first starting Spark or waiting for it if necessary."""
        if self._cluster is None:
            self.start()
            assert self._starting is not None
            self._cluster = self._starting.result()
        return self._cluster

    def _connect_into(self, starting: "Future[Cluster]") -> None:
        try:
            starting.set_result(self._connect())
        except BaseException as error:
            starting.set_exception(error)

    def _connect(self) -> "Cluster":
        from aanspark.base.spark.session import connect

        return self._session.enter_context(connect(self._master))

    def stop(self) -> None:
        """Begin to stop Spark in another thread, so that the later stages need not wait."""
        self._stopping = threading.Thread(target=self._session.close, daemon=True)
        self._stopping.start()
