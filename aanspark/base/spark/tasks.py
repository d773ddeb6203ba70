"""Running plain Python functions as Spark tasks, with progress and readable failures."""

import errno
import gc
import os
import re
import threading
import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import partial
from itertools import count
from typing import Any, TypeVar

from py4j.protocol import Py4JError
from pyspark import RDD, Broadcast, SparkContext

from aanspark.base.codehash import digest, is_ours
from aanspark.base.errors import InputError, RunError
from aanspark.base.files.failures import explain_os_error
from aanspark.base.memory import collect_seldom
from aanspark.base.progress import Advance

Item = TypeVar("Item")
Result = TypeVar("Result")

_CARRIED = re.compile(r"aanspark-(input|run)-error:([0-9a-f]+)")
_KEPT = "When that is put right, run the same command again. A study keeps its finished work."
_SPARK_FILES = "Spark's folder for temporary files (SPARK_LOCAL_DIRS, or else the system's)"


Shuffle = tuple[int, Callable[[int, list[Any]], Iterable[Any]]]
"""Brings together the `(bucket, value)` pairs that the step before yields: how many buckets there
are, and the task that is given a bucket's number and its values, in no fixed order."""


class Cluster:
    """Spark does the scheduling, retries and shuffles. A task may run twice, even at once."""

    def __init__(self, context: SparkContext) -> None:
        self._context = context

    @property
    def cores(self) -> int:
        return self._context.defaultParallelism

    def broadcast(self, value: Item) -> "Broadcast[Item]":
        return self._context.broadcast(value)

    def map(
        self, function: Callable[[Item], Result], items: Sequence[Item], advance: Advance
    ) -> list[Result]:
        """One task for each item. The results come in the items' order."""
        return self.run(items, partial(_alone, function), advance=advance)

    def run(
        self,
        items: Sequence[Item],
        scatter: Callable[[Item], Iterable[Any]],
        *shuffles: Shuffle,
        advance: Advance,
    ) -> list[Any]:
        """One task for each item, then each shuffle in turn. Returns all that the last yields."""
        if not items:
            return []
        rdd = self._context.parallelize(items, len(items)).flatMap(_task(scatter))
        for buckets, gather in shuffles:
            rdd = rdd.partitionBy(buckets, int)
            rdd = rdd.mapPartitionsWithIndex(_task(partial(_gather, gather)))
        tasks = len(items) + sum(buckets for buckets, _ in shuffles)
        try:
            return self._collect(rdd, lambda finished: advance(min(finished / tasks, 1.0)))
        except Py4JError as error:
            raise _explained(error) from None

    def _collect(self, rdd: RDD, report: Callable[[int], None]) -> list[Any]:
        group, abandoned = uuid.uuid4().hex, threading.Event()

        def collect() -> list[Any]:
            self._context.setJobGroup(group, "aanspark", interruptOnCancel=True)
            return rdd.collect()

        def watch(job: Future) -> None:
            for turn in count(1):
                if wait([job], timeout=0.25).done:
                    return
                if abandoned.is_set():
                    self._context.cancelJobGroup(group)
                elif not turn % 4:
                    report(self._finished_tasks(group))

        # Ctrl-C strikes this thread, and would break any call to Java that it was making.
        with ThreadPoolExecutor(2) as threads:
            try:
                job = threads.submit(collect)
                threads.submit(watch, job)
                return job.result()
            finally:
                abandoned.set()

    def _finished_tasks(self, group: str) -> int:
        tracker = self._context.statusTracker()
        jobs = filter(None, map(tracker.getJobInfo, tracker.getJobIdsForGroup(group)))
        stages = (tracker.getStageInfo(stage) for job in jobs for stage in job.stageIds)
        return sum(stage.numCompletedTasks for stage in stages if stage)


def _task(function: Callable[..., Iterable[Any]]) -> Callable[..., Iterator[Any]]:
    return partial(_carrying, {module: digest(module) for module in _modules(function)}, function)


def _modules(function: Any) -> set[str]:
    """Those of ours in which a task's functions are defined."""
    if isinstance(function, partial):
        return set().union(*map(_modules, filter(callable, (function.func, *function.args))))
    return set(filter(is_ours, [getattr(function, "__module__", None) or ""]))


def _alone(function: Callable[[Item], Result], item: Item) -> list[Result]:
    return [function(item)]


def _gather(gather: Callable, bucket: int, pairs: Iterable[tuple[int, Any]]) -> Iterable[Any]:
    return gather(bucket, [value for _, value in pairs])


def _carrying(
    code: dict[str, str], function: Callable[..., Iterable[Any]], *arguments: Any
) -> Iterator[Any]:
    """Only a traceback's text comes back from a failed task, so put the message in it, encoded."""
    collect_seldom()
    gc.freeze()  # Spark has a worker collect after each task, which would go through all modules.
    try:
        # The results are stored under the fingerprint of the driver's code.
        if any(digest(module) != expected for module, expected in code.items()):
            raise InputError(
                "An executor has other aanspark code than the driver. Install the same version on "
                "every machine, or make the archive again, and then start Python and Spark anew."
            )
        yield from function(*arguments)
    except (InputError, RunError, OSError, MemoryError) as error:
        reported = explain_os_error(error) if isinstance(error, OSError) else error
        kind = "input" if isinstance(reported, InputError) else "run"
        message = (str(reported) or "out of memory").encode(errors="backslashreplace")
        raise RuntimeError(f"aanspark-{kind}-error:{message.hex()}") from error


def _explained(error: Py4JError) -> Exception:
    if carried := _CARRIED.search(str(error)):
        message = bytes.fromhex(carried[2]).decode()
        if carried[1] == "input":
            return InputError(message)
        return RunError(f"A task failed: {message.rstrip('.')}. {_KEPT}")
    if missing := re.search(r"ModuleNotFoundError: (.*)", str(error)):
        return InputError(
            f"An executor cannot import what it needs ({missing[1]}). Install aanspark on every "
            "machine, or send the archive from `make dist` with --archives: see docs/cluster.md."
        )
    for code in (errno.ENOSPC, errno.EDQUOT):  # Java words them as the system does.
        if os.strerror(code) in str(error):
            return explain_os_error(OSError(code, ""), _SPARK_FILES)
    return RunError(f"Spark could not finish the job: {first_cause(error)} {_KEPT}")


def first_cause(error: Exception) -> str:
    """The line of a Java or Python traceback that says what went wrong."""
    text = str(error)
    in_python = re.findall(r"^\w[\w.]*(?:Error|Exception|Invalid): .*", text, re.MULTILINE)
    in_java = re.findall(r"^: [\w.$]+: (.*)", text, re.MULTILINE)
    cause = next(iter(in_python + in_java + text.splitlines()), type(error).__name__)
    return cause[:600].rstrip(". ") + "."
