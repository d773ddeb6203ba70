"""A kernel as numba compiles it, with our cache in place of numba's."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
from numba.core import caching

from aanspark.codehash import digest, is_ours
from aanspark.kernels import instructions  # noqa: F401  Registers them.
from aanspark.kernels.cache import cache_folder, is_private, module_folder, prune

config: Any = numba.config  # Its settings are made as it is imported.


def dispatcher_of(function: Callable, options: dict[str, Any]) -> Any:
    """None under `NUMBA_DISABLE_JIT=1`."""
    if config.DISABLE_JIT:
        return None
    dispatcher = numba.njit(error_model="numpy", **options)(function)
    # Locators named in numba's settings would take the place of ours.
    overruled = getattr(config, "CACHE_LOCATOR_CLASSES", None)
    if is_ours(function.__module__) and not overruled and cache_folder():
        dispatcher._cache = _Cache(function)  # As `Dispatcher.enable_caching` does.
    return dispatcher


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
        context.refresh()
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

    def _is_safe(self) -> bool:
        return os.name != "posix" or is_private(Path(self.cache_path).parent, [])
