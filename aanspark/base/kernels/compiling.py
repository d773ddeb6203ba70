"""How every kernel is run: compiled on first use, or as plain Python for a little work.

numba is imported only when a kernel is first compiled or taken from the cache.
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
    """Compile on first use, and cache on disk so that new processes need not compile again."""
    return cast(Function, _Kernel(function, {"nogil": True}))


def inlined(function: Function) -> Function:
    """A small step of a kernel. Inlining spares the reference counting of its array arguments."""
    return cast(Function, _Kernel(function, {"inline": "always"}))


@contextmanager
def uncompiled() -> Iterator[None]:
    """In this thread, kernels run as plain Python."""
    before = _plain.set(True)
    try:
        with np.errstate(over="ignore"):
            yield
    finally:
        _plain.reset(before)


@dataclass
class Allowance:
    """How much work a process does with some kernels uncompiled, before compiling them pays."""

    module: str
    """One that has such kernels. Its cache stands for all of theirs."""
    if_cached: int
    if_not: int
    spent: int = 0

    @contextmanager
    def spending(self, work: int) -> Iterator[None]:
        self.spent += work
        if self.spent <= self.if_cached or (
            self.spent <= self.if_not and not is_cached(self.module)
        ):
            with uncompiled():
                yield
        else:
            yield


class _Kernel:
    """numba, meeting one in another kernel, takes it for its dispatcher by its attributes."""

    def __init__(self, function: Callable, options: dict[str, Any]) -> None:
        update_wrapper(self, function)
        self._function, self._options = function, options

    @cached_property
    def _dispatcher(self) -> Any:
        from aanspark.base.kernels.dispatching import dispatcher_of

        return dispatcher_of(self._function, self._options)

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        if _plain.get():
            viewed = [a.view(_Wrapping) if type(a) is np.ndarray else a for a in arguments]
            return self._function(*viewed, **named)
        if self._dispatcher is not None:
            return self._dispatcher(*arguments, **named)
        with uncompiled():
            return self(*arguments, **named)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") or name == "_dispatcher":
            raise AttributeError(name)
        return getattr(self._dispatcher, name)


class _Wrapping(np.ndarray):
    """As in numba, a small integer that is read widens, and one that is stored wraps around."""

    def __getitem__(self, index: Any) -> Any:
        item: Any = super().__getitem__(index)
        return np.int64(item) if isinstance(item, np.integer) and item.itemsize < 8 else item

    def __setitem__(self, index: Any, value: Any) -> None:
        super().__setitem__(index, np.asarray(value).astype(self.dtype))
