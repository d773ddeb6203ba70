"""Tune garbage collection, and return freed memory to the operating system."""

import atexit
import ctypes
import gc
import sys
from functools import cache

_TRIM_THRESHOLD, _MMAP_THRESHOLD = -1, -3  # The numbers of these options in glibc's malloc.h.


@cache
def collect_seldom() -> None:
    """Make Python's garbage collector run rarely.

    Imports and readers make many small objects but few cycles, so frequent collection wastes time.
    Call this only in our own processes (the command and Spark's workers), never in a user's.
    """
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)  # This spares a last pass over every object as Python exits.


@cache
def reuse_freed_memory() -> None:
    """Make glibc keep the large blocks that are freed, and use them for the next arrays.

    By default it returns each one to the system, which must then clear the pages of the next. That
    took a tenth of a task's time. Call this only in Spark's workers.
    """
    if sys.platform == "linux" and hasattr(library := ctypes.CDLL(None), "mallopt"):
        library.mallopt(_MMAP_THRESHOLD, 32 << 20)  # This is the highest value that glibc takes.
        library.mallopt(_TRIM_THRESHOLD, 256 << 20)


def release_unused() -> None:
    """Return freed memory to the operating system.

    Otherwise Arrow keeps it for its own later use, and glibc keeps it for the thread that freed it.
    """
    import pyarrow as pa  # The command imports this module, and `--help` needs no Arrow.

    pa.default_memory_pool().release_unused()
    if sys.platform == "linux" and hasattr(library := ctypes.CDLL(None), "malloc_trim"):
        library.malloc_trim(0)
