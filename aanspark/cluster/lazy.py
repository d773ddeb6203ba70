"""Spark, started only when a stage asks for it."""

import os
from contextlib import ExitStack
from typing import TYPE_CHECKING, Self

if TYPE_CHECKING:
    from aanspark.cluster.tasks import Cluster


class Spark:
    def __init__(self, master: str | None, cluster: "Cluster | None" = None) -> None:
        """A `cluster` that is given is used as it is, and left running."""
        self._master, self._cluster, self._started = master, cluster, ExitStack()

    def __enter__(self) -> Self:
        # YARN fails a driver in one of its containers unless that starts Spark, and soon.
        if {"PYSPARK_GATEWAY_PORT", "CONTAINER_ID"} <= os.environ.keys():
            self.cluster()
        return self

    def __exit__(self, *error: object) -> None:
        self.stop()

    def cluster(self) -> "Cluster":
        if self._cluster is None:
            from aanspark.cluster.session import connect

            self._cluster = self._started.enter_context(connect(self._master))
        return self._cluster

    def stop(self) -> None:
        self._started.close()
