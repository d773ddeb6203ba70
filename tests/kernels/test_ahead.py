"""Kernels are compiled once, and ahead of their use."""

import os
import subprocess
import sys
from importlib import import_module

from aanspark.base.kernels import ahead
from aanspark.base.kernels.ahead import type_named
from tests.kernels.usual import name_of, study_both_kinds

MOVE = next(line for line in ahead.usual() if ".strings._move" in line)
USE = """
import numpy as np
from aanspark.base.kernels.strings import _move
_move(np.zeros(1, np.int64), np.zeros(4, np.int64))
print(sum(_move.stats.cache_misses.values()))
"""
WAIT = """
import time
from aanspark.base.kernels import ahead, cache
ahead.usual = lambda: [{line!r}]
with ahead.compiling_ahead(skipped_packages=[]):
    for _ in range(3000):
        if not cache.is_cached("aanspark.base.kernels.strings", "_move"):
            time.sleep(0.02)
    exec({use!r})
"""


def python(program, cache):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(cache)}
    command = [sys.executable, "-c", program]
    return subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True)


def test_the_usual_kernels_are_those_that_a_run_calls(tmp_path):
    study_both_kinds(tmp_path)
    for name, *types in map(str.split, ahead.usual()):
        module, _, function = name.rpartition(".")
        used = getattr(import_module(module), function).signatures
        assert tuple(map(type_named, types)) in used, "run python -m tests.kernels.usual"
        assert [name_of(type_named(kind)) for kind in types] == types


def test_of_processes_that_start_together_one_compiles(tmp_path):
    processes = [python(USE, tmp_path) for _ in range(3)]
    assert sorted(int(process.communicate()[0]) for process in processes) == [0, 0, 1]


def test_a_kernel_that_was_compiled_ahead_is_not_compiled_again(tmp_path):
    assert python(WAIT.format(line=MOVE, use=USE), tmp_path).communicate()[0] == "0\n"
