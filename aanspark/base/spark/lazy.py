"""Spark, started only when a stage asks for it."""

import os
import threading
from concurrent.futures import Future, wait
from contextlib import ExitStack
from typing import TYPE_CHECKING, Self

if TYPE_CHECKING:
    from aanspark.base.spark.tasks import Cluster

_PATIENCE = 15
"""Seconds that a run which has failed waits for Spark to finish starting, so as to stop it."""


class Spark:
    def __init__(self, master: str | None, cluster: "Cluster | None" = None) -> None:
        """A `cluster` that is given is used as it is, and left running."""
        self._master, self._cluster, self._started = master, cluster, ExitStack()
        self._starting: Future[Cluster] | None = None
        self._stopping: threading.Thread | None = None

    def __enter__(self) -> Self:
        # YARN fails a driver in one of its containers unless that starts Spark, and soon.
        if {"PYSPARK_GATEWAY_PORT", "CONTAINER_ID"} <= os.environ.keys():
            self.cluster()
        return self

    def __exit__(self, *error: object) -> None:
        if self._stopping:
            self._stopping.join()
        if self._starting and not wait([self._starting], _PATIENCE).done:
            self._starting.add_done_callback(lambda _: self._started.close())
        else:
            self._started.close()

    def start(self) -> bool:
        """In another thread, so that this one can get on meanwhile. False if Spark is running."""
        if self._cluster is not None:
            return False
        starting = self._starting = Future()

        def connect() -> None:
            try:
                starting.set_result(self._connect())
            except BaseException as error:
                starting.set_exception(error)

        threading.Thread(target=connect, daemon=True).start()  # A queue may keep it for hours.
        return True

    def cluster(self) -> "Cluster":
        if self._cluster is None:
            self._cluster = self._starting.result() if self._starting else self._connect()
        return self._cluster

    def _connect(self) -> "Cluster":
        from aanspark.base.spark.session import connect

        return self._started.enter_context(connect(self._master))

    def stop(self) -> None:
        """In another thread too."""
        self._stopping = threading.Thread(target=self._started.close)
        self._stopping.start()
