"""How every kernel is compiled, and where it is cached.

numba's own cache is stamped with the kernel's file alone, though what the kernel calls and the
constants that it reads are compiled into it. So each module's kernels get a folder that is named
after all of their sources. A stamp would not do: numba writes a new index before the code that it
points to, and in between another process would load the old code. Kernels with bounds checks
(`NUMBA_BOUNDSCHECK=1`) have folders of their own, since numba does not tell them from the rest.
"""

import os
import shutil
import stat
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, wraps
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import caching

from aanspark.codehash import PACKAGE, digest, is_ours

Function = TypeVar("Function", bound=Callable[..., Any])

config: Any = numba.config  # Its settings are made as it is imported.

_KEPT_VERSIONS = 5
_KEPT_SECONDS = 30 * 24 * 3600


def kernel(function: Function) -> Function:
    """Compile on first use, and cache on disk so that new processes need not compile again."""
    return _compiled(function, nogil=True)


def inlined(function: Function) -> Function:
    """A small step of a kernel. Inlining spares the reference counting of its array arguments."""
    return _compiled(function, inline="always")


def _compiled(function: Function, **options: Any) -> Function:
    if config.DISABLE_JIT:
        return _interpreted(function)
    dispatcher = numba.njit(error_model="numpy", **options)(function)
    # Locators named in numba's settings would take the place of ours.
    overruled = getattr(config, "CACHE_LOCATOR_CLASSES", None)
    if is_ours(function.__module__) and not overruled and cache_folder():
        dispatcher._cache = _Cache(function)  # As `Dispatcher.enable_caching` does.
    return cast(Function, dispatcher)


class _Wrapping(np.ndarray):
    """As in numba, a small integer that is read widens, and one that is stored wraps around."""

    def __getitem__(self, index: Any) -> Any:
        item: Any = super().__getitem__(index)
        return np.int64(item) if isinstance(item, np.integer) and item.itemsize < 8 else item

    def __setitem__(self, index: Any, value: Any) -> None:
        super().__setitem__(index, np.asarray(value).astype(self.dtype))


def _interpreted(function: Function) -> Function:
    """For stepping through a kernel, under `NUMBA_DISABLE_JIT=1`."""

    @wraps(function)
    def run(*arguments: Any) -> Any:
        with np.errstate(over="ignore"):
            return function(*(a.view(_Wrapping) if type(a) is np.ndarray else a for a in arguments))

    return cast(Function, run)


@cache
def cache_folder() -> Path | None:
    """The first place that we can write to and no other user can. numba unpickles what is there."""
    for folder, chosen in _places():
        with suppress(OSError):
            folder.parent.mkdir(0o700, parents=True, exist_ok=True)
            folder = folder.parent.resolve() / folder.name
            folder.mkdir(0o700, exist_ok=True)
            if os.name != "posix" or _is_private(folder, [] if chosen else list(folder.parents)):
                tempfile.TemporaryFile(dir=folder).close()
                return folder
    return None


def _places() -> Iterator[tuple[Path, bool]]:
    """Each with whether the user has chosen it for this purpose."""
    name = f"{PACKAGE}-kernels-{os.getuid() if os.name == 'posix' else 0}"
    if given := os.environ.get("NUMBA_CACHE_DIR"):
        yield Path(given, name), True
    home = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"))
    if home.is_absolute():
        yield home / name, False
    with suppress(OSError):
        yield Path(tempfile.gettempdir(), name), False


def _is_private(folder: Path, above: list[Path]) -> bool:
    """Whether nobody else can write in the folder, or swap it or one above it for their own."""
    own, shared = folder.lstat(), stat.S_IWGRP | stat.S_IWOTH
    if not stat.S_ISDIR(own.st_mode) or own.st_uid != os.getuid() or own.st_mode & shared:
        return False
    return all(
        info.st_uid in (0, os.getuid())
        and (info.st_mode & stat.S_ISVTX or not info.st_mode & shared)
        for info in map(os.stat, above)
    )


class _Locator(caching._CacheLocator):
    def __init__(self, function: Callable, file: str) -> None:
        self._py_file = file  # numba's warnings name it.
        self._line, self._digest = function.__code__.co_firstlineno, digest(function.__module__)
        self.boundscheck = config.BOUNDSCHECK
        mode = "+checked" if self.boundscheck else ""
        self._path = f"{cache_folder()}/{function.__module__}{mode}-{self._digest[:32]}"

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
            _prune(Path(self._path))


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
        return os.name != "posix" or _is_private(Path(self.cache_path).parent, [])


def _prune(newest: Path) -> None:
    """Keep the few versions of a module that were used last, and nothing that is long unused."""
    used = {folder: folder.stat().st_mtime for folder in newest.parent.iterdir()}
    versions = [f for f in used if f.name.partition("-")[0] == newest.name.partition("-")[0]]
    surplus = sorted(versions, key=used.__getitem__)[:-_KEPT_VERSIONS]
    for folder, when in used.items():
        if folder in surplus or when < time.time() - _KEPT_SECONDS:
            shutil.rmtree(folder, ignore_errors=True)
