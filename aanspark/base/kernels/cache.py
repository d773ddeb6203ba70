"""Where compiled kernels are kept.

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
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from aanspark.base.codehash import PACKAGE, digest

_KEPT_VERSIONS = 5
_KEPT_SECONDS = 30 * 24 * 3600


def module_folder(module: str, checked: bool) -> str:
    return f"{cache_folder()}/{module}{'+checked' if checked else ''}-{digest(module)[:32]}"


def is_cached(module: str, kernel: str = "*") -> bool:
    """Whether it has been compiled for any types. This does without numba."""
    folder = Path(module_folder(module, os.environ.get("NUMBA_BOUNDSCHECK", "0") != "0"))
    return any(folder.glob(f"*.{kernel}-*.nbi"))


@cache
def cache_folder() -> Path | None:
    """The first place that we can write to and no other user can. numba unpickles what is there."""
    for folder, chosen in _places():
        with suppress(OSError):
            folder.parent.mkdir(0o700, parents=True, exist_ok=True)
            folder = folder.parent.resolve() / folder.name
            folder.mkdir(0o700, exist_ok=True)
            if os.name != "posix" or is_private(folder, [] if chosen else list(folder.parents)):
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


def is_private(folder: Path, above: list[Path]) -> bool:
    """Whether nobody else can write in the folder, or swap it or one above it for their own."""
    own, shared = folder.lstat(), stat.S_IWGRP | stat.S_IWOTH
    if not stat.S_ISDIR(own.st_mode) or own.st_uid != os.getuid() or own.st_mode & shared:
        return False
    return all(
        info.st_uid in (0, os.getuid())
        and (info.st_mode & stat.S_ISVTX or not info.st_mode & shared)
        for info in map(os.stat, above)
    )


def prune(newest: Path) -> None:
    """Keep the few versions of a module that were used last, and nothing that is long unused."""
    used = {folder: folder.stat().st_mtime for folder in newest.parent.iterdir()}
    versions = [f for f in used if f.name.partition("-")[0] == newest.name.partition("-")[0]]
    surplus = sorted(versions, key=used.__getitem__)[:-_KEPT_VERSIONS]
    for folder, when in used.items():
        if folder in surplus or when < time.time() - _KEPT_SECONDS:
            shutil.rmtree(folder, ignore_errors=True)
