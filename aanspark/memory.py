"""Garbage collection in our own processes. A program that imports us is left alone."""

import atexit
import gc
from functools import cache


@cache
def collect_seldom() -> None:
    """Imports and readers make many small objects and few cycles."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)  # Or Python looks through every object once more as it exits.
