"""Compile a run's kernels in helper processes while Java starts, before the run needs them.

Each line of `usual.txt` names a kernel that a run calls and the types of its arguments, with the
slowest kernels first. `python -m tests.kernels.usual` writes that file. A line that is out of
date costs time and nothing else.
"""

import os
import subprocess
import sys
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from importlib import import_module, resources
from typing import Any

from aanspark.base.kernels.cache import cache_root, is_cached

_MOST_PROCESSES = 4


def usual() -> list[str]:
    """Return the lines of `usual.txt`, such as `package.module.kernel int64[1] bool`."""
    return resources.files(__package__).joinpath("usual.txt").read_text().splitlines()


@contextmanager
def compiling_ahead(skipped_packages: Collection[str]) -> Iterator[None]:
    """Have the usual kernels outside these packages compiled, until the end of the block."""
    lines, processes = [], []
    if cache_root() and sys.executable:
        for line in usual():
            module, _, kernel = line.split()[0].rpartition(".")
            if not module.startswith(tuple(skipped_packages)) and not is_cached(module, kernel):
                lines.append(line)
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
    """Compile these kernels, skipping any that another process is already compiling."""
    for name, *types in map(str.split, lines):
        module, _, function = name.rpartition(".")
        kernel = getattr(import_module(module), function)
        with kernel._cache.locked(wait=False) as is_free:
            pass  # Only test the lock here, since `compile` takes it itself.
        if is_free:
            kernel.compile(tuple(map(type_named, types)))


def type_named(name: str) -> Any:
    """Return the numba type that a name stands for. `uint8[2]r` is a read-only matrix of bytes."""
    import numba
    import numpy as np

    dtype, _, shape = name.partition("[")
    element = numba.from_dtype(np.dtype(dtype))
    if not shape:
        return element
    return numba.types.Array(element, int(shape[0]), "C", readonly=shape.endswith("r"))


if __name__ == "__main__":
    compile_all(sys.argv[1:])
