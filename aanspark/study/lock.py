"""One run at a time on a study folder."""

import threading
import uuid
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress

from filelock import FileLock, Timeout

from aanspark.base.errors import InputError, RunError
from aanspark.base.files.storage import Location

LOCK = ".lock"
LEASE_SECONDS = 30

StillHeld = Callable[[], None]
"""Raises if another run has taken the folder over."""


def locked(root: Location) -> AbstractContextManager[StillHeld]:
    return _file_lock(root) if root.is_local else _lease(root)


def _busy(root: Location, advice: str = "") -> InputError:
    return InputError(
        f"{root}: another run is using it. Wait for it, or use another --out.{advice}"
    )


@contextmanager
def _file_lock(root: Location) -> Iterator[StillHeld]:
    """The system lets go of it however the process ends."""
    root.make_folder()
    lock = FileLock((root / LOCK).path)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise _busy(root) from None
    try:
        yield lambda: None
    finally:
        lock.release()


@contextmanager
def _lease(root: Location) -> Iterator[StillHeld]:
    """An object store has no locks. Each run writes a file and then looks for others' files, so of
    two that start together at least one gives way. Ages go by the store's own clock."""
    ours = root / LOCK / uuid.uuid4().hex
    ended = threading.Event()

    def renew() -> None:
        while not ended.wait(LEASE_SECONDS / 6):
            with suppress(OSError):  # The next renewal may get through.
                if ours.exists():
                    ours.create_empty()

    def still_held() -> None:
        if not ours.exists():
            raise RunError(f"{root}: another run took over while this one was stalled.")

    ours.create_empty()
    renewer = threading.Thread(target=renew, daemon=True)
    renewer.start()
    try:
        now = ours.info().mtime_ns
        for other in ours.parent.entries():
            if other.base_name != ours.name:
                if now - other.mtime_ns < LEASE_SECONDS * 1e9:
                    raise _busy(root, f" A killed run lets go after {LEASE_SECONDS} seconds.")
                ours.at(other.path).delete()
        yield still_held
    finally:
        ended.set()
        renewer.join()
        ours.delete()
