"""The disk cache of compiled kernels. This module does not import numba.

numba's own cache does not suit us. It misses changes to what a kernel calls in other files, it
does not tell kernels with bounds checks from the rest, and its index files can be left damaged or
pointing at the wrong code. Ours has a folder for each hash of the package, and in it one file for
each kernel and signature. There is no index. A file starts with a checksum and is renamed into
place, so writers need no lock, and a damaged file is only a miss.

The files hold pickles, so they are read only from a folder that no other user can write to.
"""

import hashlib
import os
import shutil
import stat
import tempfile
import time
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path

from aanspark.base.package_hash import edited_since_import, package_hash

_KEPT_VERSIONS = 10
_KEPT_SECONDS = 30 * 24 * 3600
_CHECKSUM_BYTES = 32


def is_cached(module: str, kernel: str = "*") -> bool:
    """Return whether a kernel (by default, any in the module) is cached for any argument types."""
    folder = version_folder(os.environ.get("NUMBA_BOUNDSCHECK", "0") != "0")
    return folder is not None and any(folder.glob(f"{module}.{kernel}-*.kernel"))


def read(file: Path) -> bytes | None:
    """Return what `write` stored in the file, or None if the file is missing or damaged."""
    with suppress(OSError):
        stored = file.read_bytes()
        checksum, content = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
        if checksum == _checksum(file, content):
            return content
    return None


def write(file: Path, content: bytes) -> None:
    """Store the content if possible. A cache that is full or has gone only costs time."""
    draft = file.with_name(f"{uuid.uuid4().hex}.tmp")
    with suppress(OSError):
        try:
            draft.write_bytes(_checksum(file, content) + content)
            draft.replace(file)
        finally:
            draft.unlink(missing_ok=True)


def _checksum(file: Path, content: bytes) -> bytes:
    """The checksum covers the name too, so that one kernel's code never passes for another's."""
    return hashlib.sha256(file.name.encode() + content).digest()


@contextmanager
def locked(file: Path, wait: bool = True) -> Iterator[bool]:
    """Hold a lock on a file. Yield False if another process has it and `wait` is false.

    The lock only saves compiling a kernel twice. Where locks do not work, everyone goes ahead.
    """
    with ExitStack() as opened:
        may_go_ahead = True
        try:
            import fcntl

            flags = fcntl.LOCK_EX if wait else fcntl.LOCK_EX | fcntl.LOCK_NB
            fcntl.flock(opened.enter_context(file.open("ab")), flags)
        except BlockingIOError:
            may_go_ahead = False
        except (OSError, ImportError):
            pass
        yield may_go_ahead


def version_folder(bounds_checked: bool) -> Path | None:
    """Return the folder for this code's kernels, or None if they cannot be cached safely.

    The folder is made if need be, and is marked as recently used.
    """
    root = cache_root()
    if root is None or edited_since_import():
        return None
    folder = root / f"version-{package_hash()}{'-checked' if bounds_checked else ''}"
    with suppress(OSError):
        # Check again, since the root may have been deleted and then made by another user.
        if _is_private(root, []):
            if not folder.is_dir():
                folder.mkdir(0o700, exist_ok=True)
                prune(root)
            with suppress(OSError):  # A full disk can still be read.
                os.utime(folder)
            return folder
    return None


def prune(root: Path) -> None:
    """Remove the folders that are long unused, and all but the most recently used versions."""
    with suppress(OSError):  # Another process may be pruning too.
        last_used = {folder: folder.stat().st_mtime for folder in root.iterdir()}
        versions = [folder for folder in last_used if folder.name.startswith("version-")]
        surplus = sorted(versions, key=last_used.__getitem__)[:-_KEPT_VERSIONS]
        for folder, when in last_used.items():
            if folder in surplus or when < time.time() - _KEPT_SECONDS:
                shutil.rmtree(folder, ignore_errors=True)


@cache
def cache_root() -> Path | None:
    """Return the first of the candidate folders that we can write to and no other user can."""
    for folder, is_users_choice in _candidate_roots():
        with suppress(OSError):
            folder.parent.mkdir(0o700, parents=True, exist_ok=True)
            folder = folder.parent.resolve() / folder.name
            folder.mkdir(0o700, exist_ok=True)
            if _is_private(folder, [] if is_users_choice else list(folder.parents)):
                tempfile.TemporaryFile(dir=folder).close()
                return folder
    return None


def _candidate_roots() -> Iterator[tuple[Path, bool]]:
    """Yield each place for the cache, with whether the user has chosen it for this purpose."""
    name = f"aanspark-kernels-{os.getuid() if os.name == 'posix' else 0}"
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        yield Path(chosen, name), True
    home = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"))
    if home.is_absolute():
        yield home / name, False
    with suppress(OSError):
        yield Path(tempfile.gettempdir(), name), False


def _is_private(folder: Path, parents: list[Path]) -> bool:
    """Return whether nobody else can write in the folder, or swap it or one of these parents."""
    if os.name != "posix":
        return True  # Windows has no such mode bits, and its default folders are the user's own.
    info, others_write = folder.lstat(), stat.S_IWGRP | stat.S_IWOTH
    if not stat.S_ISDIR(info.st_mode) or info.st_uid != os.getuid() or info.st_mode & others_write:
        return False
    # In a sticky folder, such as /tmp, only an entry's owner can rename or remove it.
    return all(
        info.st_uid in (0, os.getuid())
        and (info.st_mode & stat.S_ISVTX or not info.st_mode & others_write)
        for info in map(os.stat, parents)
    )
