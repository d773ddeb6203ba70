"""Run a study and show the time and the peak memory of each stage.

    python -m benchmarks.stages CORPUS... --out DIR [the options of aanspark run]

Memory is the resident size of each process, sampled five times a second.
"""

import subprocess
import sys
import threading
import time
from collections import Counter
from contextlib import suppress

import psutil

from aanspark.stages import STAGES

ROLES = ("driver", "worker", "java")


def sample(driver: psutil.Process, peaks: Counter) -> None:
    with suppress(psutil.Error):
        for process in (driver, *driver.children(recursive=True)):
            role = (
                "java" if process.name() == "java" else "driver" if process is driver else "worker"
            )
            peaks[role] = max(peaks[role], process.memory_info().rss)


def main() -> None:
    started = time.perf_counter()
    command = [sys.executable, "-m", "aanspark", "run", *sys.argv[1:]]
    run = psutil.Popen(command, stderr=subprocess.PIPE, text=True)
    peaks: Counter[str] = Counter()

    def watch() -> None:
        while run.poll() is None:
            sample(run, peaks)
            time.sleep(0.2)

    threading.Thread(target=watch, daemon=True).start()
    print(f"{'stage':<14}{'seconds':>9}" + "".join(f"{role + ' GiB':>12}" for role in ROLES))
    for line in run.stderr:
        words = line.split()
        if words[1:3] == ["done", "in"] and words[0] in STAGES:
            memory = "".join(f"{peaks[role] / 2**30:>12.2f}" for role in ROLES)
            print(f"{words[0]:<14}{words[3]:>9}{memory}", flush=True)
            peaks.clear()
        else:
            print(line, end="", file=sys.stderr)
    print(f"{'whole command':<14}{time.perf_counter() - started:>9.1f}")
    sys.exit(run.wait())


if __name__ == "__main__":
    main()
