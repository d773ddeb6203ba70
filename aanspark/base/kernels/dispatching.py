"""A kernel as numba compiles it, with our cache in place of numba's."""

import gc
import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba.core import caching
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher

from aanspark.base.codehash import digest, is_ours
from aanspark.base.kernels import instructions  # noqa: F401  Registers them.
from aanspark.base.kernels.cache import cache_folder, is_private, module_folder, prune

config: Any = numba.config  # Its settings are made as it is imported.


def dispatcher_of(function: Callable, options: dict[str, Any]) -> Any:
    """None under `NUMBA_DISABLE_JIT=1`."""
    if config.DISABLE_JIT:
        return None
    usual = {"nopython": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    dispatcher = _Dispatcher(function, targetoptions=usual | options)
    # Locators named in numba's settings would take the place of ours.
    overruled = getattr(config, "CACHE_LOCATOR_CLASSES", None)
    if is_ours(function.__module__) and not overruled and cache_folder():
        dispatcher._cache = _Cache(function)  # As `Dispatcher.enable_caching` does.
    return dispatcher


def name_of(kind: Any) -> str:
    """`uint8[2]r` is a read-only matrix of bytes."""
    if isinstance(kind, numba.types.Array):
        return f"{kind.dtype}[{kind.ndim}]{'r' * (not kind.mutable)}"
    return str(kind)


def type_named(name: str) -> Any:
    element, _, shape = name.partition("[")
    kind = numba.from_dtype(np.dtype(element))
    return numba.types.Array(kind, int(shape[0]), "C", shape.endswith("r")) if shape else kind


class _Dispatcher(CPUDispatcher):
    """Of the processes that share a cache, one compiles a kernel and the others wait for it."""

    _cache: Any

    def compile(self, signature: Any) -> Any:
        with global_compiler_lock, _without_collecting():
            self.targetctx.refresh()  # Slow the first time, so not while others wait.
            with self._turn(wait=True):
                return super().compile(signature)

    def compile_if_free(self, signature: Any) -> None:
        with self._turn(wait=False) as is_free:
            pass
        if is_free:
            self.compile(signature)

    def get_call_template(self, arguments: Any, named: Any) -> Any:
        """numba would compile a kernel again for each constant that another one passes to it."""
        return super().get_call_template([*map(numba.types.unliteral, arguments)], named)

    @contextmanager
    def _turn(self, wait: bool) -> Iterator[bool]:
        with ExitStack() as held:
            is_free = True
            if isinstance(self._cache, _Cache):
                is_free = self._cache.lock(self.py_func.__name__, held, wait)
            yield is_free


@contextmanager
def _without_collecting() -> Iterator[None]:
    """The compiler makes so many objects that looking for cycles takes a fifth of its time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


class _Locator(caching._CacheLocator):
    def __init__(self, function: Callable, file: str) -> None:
        self._py_file = file  # numba's warnings name it.
        self._line, self._digest = function.__code__.co_firstlineno, digest(function.__module__)
        self.boundscheck = config.BOUNDSCHECK
        self._path = module_folder(function.__module__, bool(self.boundscheck))

    @classmethod
    def from_function(cls, function: Callable, file: str) -> "_Locator":
        return cls(function, file)

    def get_cache_path(self) -> str:
        return self._path

    def get_source_stamp(self) -> str:
        return self._digest

    def get_disambiguator(self) -> str:
        return str(self._line)

    def ensure_cache_path(self) -> None:
        """numba calls this before it saves. A cache that was cleared away is not made again,
        since another user may have got there first."""
        if not os.path.isdir(self._path):
            os.mkdir(self._path, 0o700)
            prune(Path(self._path))


class _Implementation(caching.CompileResultCacheImpl):
    _locator_classes = [_Locator]  # noqa: RUF012


class _Cache(caching.FunctionCache):
    """A cache that is full, or is removed under us, costs time and nothing else."""

    _impl_class = _Implementation

    def load_overload(self, signature: Any, context: Any) -> Any:
        with suppress(OSError):
            if self._is_safe():
                os.utime(self.cache_path)  # Marks it as in use.
                return super().load_overload(signature, context)
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError):
            # numba reads its settings again whenever it compiles.
            if self._is_safe() and self._impl.locator.boundscheck == config.BOUNDSCHECK:
                super().save_overload(signature, compiled)

    def lock(self, name: str, held: ExitStack, wait: bool) -> bool:
        """False if another process has it. Where nothing can be locked, each goes ahead."""
        with suppress(OSError, ImportError):
            import fcntl

            if self._is_safe():
                self._impl.locator.ensure_cache_path()
                file = os.open(f"{self.cache_path}/{name}.lock", os.O_CREAT | os.O_WRONLY, 0o600)
                held.callback(os.close, file)
                try:
                    fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB * (not wait))
                except BlockingIOError:
                    return False
        return True

    def _is_safe(self) -> bool:
        return os.name != "posix" or is_private(Path(self.cache_path).parent, [])
