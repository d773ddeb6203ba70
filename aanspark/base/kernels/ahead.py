"""Compiling the kernels of a run in other processes, while Java starts and before they are wanted.

`usual.txt` has each kernel that a run calls, with the types of its arguments, the slowest first.
`python -m tests.kernels.usual` writes it. A line that is out of date costs time and nothing else.
"""

import os
import subprocess
import sys
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from importlib import import_module, resources

from aanspark.base.kernels.cache import cache_folder, is_cached

_MOST_PROCESSES = 4


def usual() -> list[str]:
    """Lines such as `aanspark.base.kernels.strings._move int64[1] int64[1]`."""
    return resources.files(__package__).joinpath("usual.txt").read_text().splitlines()


@contextmanager
def compiling_ahead(modules: Collection[str]) -> Iterator[None]:
    """The kernels of these modules. What is not done by the end of the block is given up."""
    lines, processes = [], []
    if modules and cache_folder() and sys.executable:
        named = [(line, *line.split()[0].rsplit(".", 1)) for line in usual()]
        lines = [line for line, *kernel in named if kernel[0] in modules and not is_cached(*kernel)]
    try:
        for _ in range(min(os.cpu_count() or 1, _MOST_PROCESSES, len(lines))):
            processes.append(
                subprocess.Popen(
                    [sys.executable, "-P", "-m", __name__, *lines],
                    env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL,
                )
            )
        yield
    finally:
        for process in processes:
            process.kill()
            process.wait()


def compile_all(lines: list[str]) -> None:
    """But for those that another process is compiling."""
    from aanspark.base.kernels.dispatching import type_named

    for name, *types in map(str.split, lines):
        module, _, function = name.rpartition(".")
        getattr(import_module(module), function).compile_if_free(tuple(map(type_named, types)))


if __name__ == "__main__":
    compile_all(sys.argv[1:])
