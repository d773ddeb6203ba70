"""Run plain Python functions as Spark tasks, with progress and readable failures."""

import errno
import gc
import os
import re
import threading
import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from itertools import count
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

from py4j.protocol import Py4JError
from pyspark import RDD, Broadcast, SparkContext, SparkFiles
from pyspark.errors import PySparkException

from aanspark.base.errors import InputError, RunError
from aanspark.base.files.failures import explain_os_error
from aanspark.base.memory import collect_seldom, reuse_freed_memory
from aanspark.base.package_hash import package_hash
from aanspark.base.progress import Advance
from aanspark.base.spark.handover import received, through_files

Item = TypeVar("Item")
Result = TypeVar("Result")

_ENCODED_ERROR = re.compile(r"aanspark-(input|run)-error:([0-9a-f]+)")
_RUN_AGAIN = "When that is put right, run the same command again. A study keeps its finished work."
_SPARK_FILES = "Spark's folder for temporary files (SPARK_LOCAL_DIRS, or else the system's)"


Shuffle = tuple[int, Callable[[int, list[Any]], Iterable[Any]]]
"""A step that groups by bucket the `(bucket, value)` pairs that the step before it yields.

It is a pair: the number of buckets, and a function that runs as one task for each bucket. The
function is given the bucket's number and its values, which come in no fixed order.
"""


class Cluster:
    """The few operations that aanspark needs from a Spark context.

    Spark does the scheduling, retries and shuffles. A task may run twice, even at the same time, so
    each attempt must write to files of its own.
    """

    def __init__(self, context: SparkContext) -> None:
        self._context = context

    @property
    def cores(self) -> int:
        return self._context.defaultParallelism

    def broadcast(self, value: Item) -> "Broadcast[Item]":
        """Send a large value to each executor once. Tasks read it as `.value` of the result."""
        return self._context.broadcast(value)

    def map(
        self, function: Callable[[Item], Result], items: Sequence[Item], advance: Advance
    ) -> list[Result]:
        """Run `function` on each item as a task, and return the results in the items' order."""
        return self.run(items, partial(_as_list, function), advance=advance)

    def run(
        self,
        items: Sequence[Item],
        scatter: Callable[[Item], Iterable[Any]],
        *shuffles: Shuffle,
        advance: Advance,
    ) -> list[Any]:
        """Run a map-reduce job, and return everything that its last step yields.

        `scatter` runs as one task for each item, and then each of the `shuffles` runs in turn.
        Every step but the last must yield `(bucket, value)` pairs. `advance` is told the share of
        the tasks that have finished.
        """
        if not items:
            return []
        tasks = len(items) + sum(buckets for buckets, _ in shuffles)
        with self._handover_folder() if shuffles else nullcontext() as folder:
            steps: list[Callable[..., Iterable[Any]]] = [scatter]
            steps += (partial(_gather, gather) for _, gather in shuffles)
            if folder:
                steps[:-1] = (partial(through_files, folder, step) for step in steps[:-1])
            rdd = self._context.parallelize(items, len(items)).flatMap(_task(steps[0]))
            for (buckets, _), step in zip(shuffles, steps[1:], strict=True):
                rdd = rdd.partitionBy(buckets, int).mapPartitionsWithIndex(_task(step))
            try:
                return self._collect(rdd, lambda finished: advance(min(finished / tasks, 1.0)))
            # Once a process has had a SparkSession, PySpark raises its own errors and not Py4J's.
            except (Py4JError, PySparkException) as error:
                raise _explained(error) from None

    def _handover_folder(self) -> AbstractContextManager[str | None]:
        """Return a private folder for `through_files`, or None if tasks may run on other machines.

        It lies among Spark's own temporary files, which Spark removes even if Python is killed.
        """
        if not is_local(str(self._context.master)):
            return nullcontext()
        return TemporaryDirectory(dir=SparkFiles.getRootDirectory(), ignore_cleanup_errors=True)

    def _collect(self, rdd: RDD, report: Callable[[int], None]) -> list[Any]:
        """Run the job, and `report` its finished tasks every second. Ctrl-C cancels the job."""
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
                elif turn % 4 == 0:
                    try:
                        report(self._finished_tasks(group))
                    except CancelledError:  # The run has failed in another thread.
                        abandoned.set()

        # Ctrl-C interrupts this thread, and would break any call to Java that it was making. So
        # other threads make those calls.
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


def is_local(master: str) -> bool:
    """Return whether all tasks run as children of the driver, as under `local[4]`."""
    return bool(re.fullmatch(r"local(\[.*\])?", master))


def _task(function: Callable[..., Iterable[Any]]) -> Callable[..., Iterator[Any]]:
    """Wrap a function so that it can be sent to executors: see `_run_on_executor`."""
    return partial(_run_on_executor, package_hash(), function)


def _as_list(function: Callable[[Item], Result], item: Item) -> list[Result]:
    return [function(item)]


def _gather(gather: Callable, bucket: int, pairs: Iterable[tuple[int, Any]]) -> Iterable[Any]:
    return gather(bucket, [received(value) for _, value in pairs])


def _run_on_executor(
    driver_hash: str, function: Callable[..., Iterable[Any]], *arguments: Any
) -> Iterator[Any]:
    """Check that this executor has the driver's code, and yield what the function yields.

    Only the text of a traceback comes back from a failed task. So an error that is meant for the
    user is raised again with its message in hexadecimal, where `_explained` can find it intact.
    """
    collect_seldom()
    reuse_freed_memory()
    gc.freeze()  # Spark collects garbage after each task. Spare it the imported modules.
    try:
        # The results are stored under the driver's stage versions, so the code must be the same.
        if package_hash() != driver_hash:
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


def _explained(error: Exception) -> Exception:
    """Turn the failure of a Spark job into an error that tells the user what to do."""
    if encoded := _ENCODED_ERROR.search(str(error)):
        message = bytes.fromhex(encoded[2]).decode()
        if encoded[1] == "input":
            return InputError(message)
        return RunError(f"A task failed: {message.rstrip('.')}. {_RUN_AGAIN}")
    if missing := re.search(r"ModuleNotFoundError: (.*)", str(error)):
        return InputError(
            f"An executor cannot import what it needs ({missing[1]}). Install aanspark on every "
            "machine, or send the archive from `make dist` with --archives: see docs/cluster.md."
        )
    for code in (errno.ENOSPC, errno.EDQUOT):  # Java words them as the system does.
        if os.strerror(code) in str(error):
            return explain_os_error(OSError(code, ""), _SPARK_FILES)
    return RunError(f"Spark could not finish the job: {first_cause(error)} {_RUN_AGAIN}")


def first_cause(error: Exception) -> str:
    """Return the line of a Java or Python traceback that says what went wrong."""
    text = str(error)
    in_python = re.findall(r"^\w[\w.]*(?:Error|Exception|Invalid): .*", text, re.MULTILINE)
    in_java = re.findall(r"^: [\w.$]+: (.*)", text, re.MULTILINE)
    cause = next(iter(in_python + in_java + text.splitlines()), type(error).__name__)
    return cause[:600].rstrip(". ") + "."
