"""Giving memory back."""

import atexit
import ctypes
import gc
import sys
from functools import cache


@cache
def collect_seldom() -> None:
    """Imports and readers make many small objects and few cycles. For our own processes only."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)  # Or Python looks through every object once more as it exits.


def release_unused() -> None:
    """Arrow keeps what it has freed for itself, and glibc for the thread that freed it."""
    import pyarrow as pa  # The command imports this module, and `--help` needs no Arrow.

    pa.default_memory_pool().release_unused()
    if sys.platform == "linux" and hasattr(library := ctypes.CDLL(None), "malloc_trim"):
        library.malloc_trim(0)
