"""The decorators that turn a function into a kernel.

A kernel is compiled on first use, or is run as plain Python when there is too little work to repay
compiling. numba is imported only when a kernel is first compiled or loaded from the cache.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cached_property, update_wrapper
from typing import Any, TypeVar, cast

import numpy as np

from aanspark.base.kernels.cache import is_cached

Function = TypeVar("Function", bound=Callable[..., Any])

_plain = ContextVar("plain", default=False)


def kernel(function: Function) -> Function:
    """Compile the function on first use, and cache the code on disk for later processes.

    A compiled kernel releases the GIL, so several threads can run it at once.
    """
    return cast(Function, _Kernel(function, {"nogil": True}))


def inlined(function: Function) -> Function:
    """Mark a small step that numba copies into each kernel that calls it.

    Inlining spares the reference counting of the step's array arguments.
    """
    return cast(Function, _Kernel(function, {"inline": "always"}))


@contextmanager
def uncompiled() -> Iterator[None]:
    """Run kernels as plain Python during the block, in this thread only."""
    token = _plain.set(True)
    try:
        with np.errstate(over="ignore"):
            yield
    finally:
        _plain.reset(token)


@dataclass
class Allowance:
    """A budget of work that a process does in plain Python before it turns to compiled kernels.

    For a short text, plain Python finishes before numba could even be imported. The budget is
    `if_cached` units of work if the kernels only need loading, and `if_not` if they need compiling.
    """

    module: str
    """One of the modules with these kernels. If it is cached, the others are assumed to be."""
    if_cached: int
    if_not: int
    spent: int = 0

    @contextmanager
    def spending(self, work: int) -> Iterator[None]:
        """Charge `work` to the budget, and run the block uncompiled if the budget covers it."""
        self.spent += work
        if self.spent <= self.if_cached or (
            self.spent <= self.if_not and not is_cached(self.module)
        ):
            with uncompiled():
                yield
        else:
            yield


class _Kernel:
    """A function that gets its numba dispatcher only when it is first needed.

    Unknown attributes are passed on to the dispatcher. That is how numba recognises one kernel when
    it finds it called in another.
    """

    def __init__(self, function: Callable, options: dict[str, Any]) -> None:
        update_wrapper(self, function)
        self._function, self._options = function, options

    @cached_property
    def _dispatcher(self) -> Any:
        from aanspark.base.kernels.dispatching import dispatcher_of

        return dispatcher_of(self._function, self._options)

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        if _plain.get():
            viewed = [a.view(_WrappingArray) if type(a) is np.ndarray else a for a in arguments]
            return self._function(*viewed, **named)
        if self._dispatcher is not None:
            return self._dispatcher(*arguments, **named)
        with uncompiled():
            return self(*arguments, **named)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") or name == "_dispatcher":
            raise AttributeError(name)
        return getattr(self._dispatcher, name)


class _WrappingArray(np.ndarray):
    """An array whose integers behave as they do in compiled code.

    A small integer is widened to 64 bits when it is read, and wraps around when it is stored.
    """

    def __getitem__(self, index: Any) -> Any:
        item: Any = super().__getitem__(index)
        return np.int64(item) if isinstance(item, np.integer) and item.itemsize < 8 else item

    def __setitem__(self, index: Any, value: Any) -> None:
        super().__setitem__(index, np.asarray(value).astype(self.dtype))
