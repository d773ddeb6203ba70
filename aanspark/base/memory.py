"""Tune garbage collection, and return freed memory to the operating system."""

import atexit
import ctypes
import gc
import sys
from functools import cache


@cache
def collect_seldom() -> None:
    """Make Python's garbage collector run rarely.

    Imports and readers make many small objects but few cycles, so frequent collection wastes time.
    Call this only in our own processes (the command and Spark's workers), never in a user's.
    """
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)  # This spares a last pass over every object as Python exits.


def release_unused() -> None:
    """Return freed memory to the operating system.

    Otherwise Arrow keeps it for its own later use, and glibc keeps it for the thread that freed it.
    """
    import pyarrow as pa  # The command imports this module, and `--help` needs no Arrow.

    pa.default_memory_pool().release_unused()
    if sys.platform == "linux" and hasattr(library := ctypes.CDLL(None), "malloc_trim"):
        library.malloc_trim(0)
