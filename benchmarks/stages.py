"""Run a study and show the time and the peak memory of each stage.

    python -m benchmarks.stages CORPUS... --out DIR [the options of aanspark run]

Memory is the resident size of each process, sampled twice a second.
"""

import os
import subprocess
import sys
import threading
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress

import psutil

from aanspark.pipeline.stages import STAGES

ROLES = ("driver", "worker", "java")
WHOLE, DRIVER_PEAK = "whole command", "driver's peak"


def sample(driver: psutil.Process, peaks: Counter) -> None:
    with suppress(psutil.Error):
        for process in (driver, *driver.children(recursive=True)):
            role = (
                "java" if process.name() == "java" else "driver" if process is driver else "worker"
            )
            peaks[role] = max(peaks[role], process.memory_info().rss)


def timed(
    arguments: Sequence[str], environment: Mapping[str, str] | None = None
) -> dict[str, float]:
    """Show a run of `aanspark run`. Return the seconds of each stage and of the `WHOLE`, and the
    `DRIVER_PEAK` of memory in GiB."""
    started, seconds = time.perf_counter(), {DRIVER_PEAK: 0.0}
    command = [sys.executable, "-m", "aanspark", "run", *arguments]
    pipes = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    run = psutil.Popen(command, env=os.environ | dict(environment or {}), text=True, **pipes)
    peaks: Counter[str] = Counter()

    def watch() -> None:
        while run.poll() is None:
            sample(run, peaks)
            time.sleep(0.5)

    threading.Thread(target=watch, daemon=True).start()
    print(f"{'stage':<14}{'seconds':>9}" + "".join(f"{role + ' GiB':>12}" for role in ROLES))
    for line in run.stderr:
        words = line.split()
        if words[1:3] == ["done", "in"] and words[0] in STAGES:
            seconds[words[0]] = float(words[3])
            memory = "".join(f"{peaks[role] / 2**30:>12.2f}" for role in ROLES)
            print(f"{words[0]:<14}{words[3]:>9}{memory}", flush=True)
            seconds[DRIVER_PEAK] = max(seconds[DRIVER_PEAK], peaks["driver"] / 2**30)
            peaks.clear()
        else:
            print(line, end="", file=sys.stderr)
    if status := run.wait():
        sys.exit(status)
    seconds[WHOLE] = time.perf_counter() - started
    print(f"{WHOLE:<14}{seconds[WHOLE]:>9.1f}", flush=True)
    return seconds


if __name__ == "__main__":
    timed(sys.argv[1:])
