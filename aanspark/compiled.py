"""How every kernel is compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile on first use, and cache on disk so that new processes need not compile again."""
    return cast(Function, njit(cache=True, nogil=True, error_model="numpy")(function))


def inlined(function: Function) -> Function:
    """A small step of a kernel. Inlining spares the reference counting of its array arguments."""
    return cast(Function, njit(cache=True, error_model="numpy", inline="always")(function))
