"""Hand a kernel to numba, and connect it to our cache.

A dispatcher is what `numba.njit` returns: a callable that compiles its function once for each
signature (the types of the arguments). This module holds all that we use of numba's internals to
cache kernels: the dispatcher's `_cache`, `compile` and `get_call_template`, and the two methods
that turn compiled code into something that can be pickled and back.
"""

import gc
import hashlib
import pickle
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any

import llvmlite
import numba
import numpy as np
from numba.core import serialize
from numba.core.compiler import CompileResult
from numba.core.compiler_lock import global_compiler_lock

from aanspark.base.kernels import cache, instructions  # noqa: F401  This registers instructions.

config: Any = numba.config  # Type checkers cannot see its settings, which are made on import.


def dispatcher_of(function: Callable, options: dict[str, Any]) -> Any:
    """Return numba's dispatcher for the function, or None under `NUMBA_DISABLE_JIT=1`."""
    if config.DISABLE_JIT:
        return None
    usual: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}
    dispatcher: Any = numba.njit(**(usual | options))(function)
    dispatcher._cache = kernel_cache = KernelCache(function)
    load_or_compile, get_call_template = dispatcher.compile, dispatcher.get_call_template

    def compile_in_turn(signature: Any) -> Any:
        """Of the processes that share a cache, one compiles and the others wait for its result."""
        with global_compiler_lock, _without_garbage_collection():
            dispatcher.targetctx.refresh()  # This is slow at first, so do it before others wait.
            with kernel_cache.locked():
                return load_or_compile(signature)

    def template_without_literals(arguments: Any, named: Any) -> Any:
        """Keep numba from compiling a kernel again for each constant that a caller passes to it."""
        return get_call_template([numba.types.unliteral(kind) for kind in arguments], named)

    dispatcher.compile = compile_in_turn
    dispatcher.get_call_template = template_without_literals
    return dispatcher


class KernelCache:
    """The cached code of one kernel. numba calls `load_overload` and `save_overload`."""

    cache_path = None  # numba shows this in a dispatcher's statistics.

    def __init__(self, function: Callable) -> None:
        self._name = f"{function.__module__}.{function.__qualname__}"
        # The hash of the package covers neither other people's code nor a closure's values.
        self._can_be_cached = self._name.startswith("aanspark.") and not function.__closure__
        self._bounds_checked = bool(config.BOUNDSCHECK)

    def load_overload(self, signature: Any, context: Any) -> Any:
        """Return the compiled code for a signature, or None if it has to be compiled."""
        file = self._file(signature, context)
        if file and (content := cache.read(file)):
            return CompileResult._rebuild(context, *pickle.loads(content))
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        """Store newly compiled code, unless it holds addresses that only this process can use."""
        file = self._file(signature, compiled.target_context)
        if file and not compiled.library.has_dynamic_globals:
            cache.write(file, serialize.dumps(compiled._reduce()))

    def locked(self, wait: bool = True) -> AbstractContextManager[bool]:
        """Hold this kernel's lock, as `cache.locked` does."""
        folder = self._folder()
        return cache.locked(folder / f"{self._name}.lock", wait) if folder else nullcontext(True)

    def _folder(self) -> Path | None:
        # numba reads its settings again whenever it compiles, so they may have changed.
        if self._can_be_cached and self._bounds_checked == bool(config.BOUNDSCHECK):
            return cache.version_folder(self._bounds_checked)
        return None

    def _file(self, signature: Any, context: Any) -> Path | None:
        """Name a file by all else that the code depends on: types, processor and libraries."""
        processor = context.codegen().magic_tuple()
        libraries = sys.version, numba.__version__, llvmlite.__version__, np.__version__
        key = hashlib.sha256(repr((signature, processor, libraries)).encode()).hexdigest()[:24]
        folder = self._folder()
        return folder / f"{self._name}-{key}.kernel" if folder else None


@contextmanager
def _without_garbage_collection() -> Iterator[None]:
    """The compiler makes so many objects that looking for cycles takes a fifth of its time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
