"""Let only one run at a time write to a study folder."""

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
"""A function that raises a `RunError` if another run has taken the folder over."""


def locked(root: Location) -> AbstractContextManager[StillHeld]:
    """Hold the folder for the length of a `with` block, or raise an `InputError` if it is busy."""
    return _file_lock(root) if root.is_local else _lease(root)


def _busy(root: Location, advice: str = "") -> InputError:
    return InputError(
        f"{root}: another run is using it. Wait for it, or use another --out.{advice}"
    )


@contextmanager
def _file_lock(root: Location) -> Iterator[StillHeld]:
    """Lock a local folder. The operating system releases the lock however the process ends."""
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
    """Hold a folder in an object store, which has no locks, by a lease that a thread renews.

    Each run writes a lease file and then looks for those of other runs. So of two runs that start
    together, at least one gives way. A lease that has not been renewed for `LEASE_SECONDS` is taken
    to be a dead run's, and is deleted. Ages go by the store's own clock.
    """
    lease = root / LOCK / uuid.uuid4().hex
    ended = threading.Event()

    def renew() -> None:
        while not ended.wait(LEASE_SECONDS / 6):
            with suppress(OSError):  # The next renewal may get through.
                if lease.exists():
                    lease.create_empty()

    def still_held() -> None:
        if not lease.exists():
            raise RunError(
                f"{root}: another run took over the folder while this one was stalled. Wait for "
                "it to end, and then repeat the command."
            )

    lease.create_empty()
    renewer = threading.Thread(target=renew, daemon=True)
    renewer.start()
    try:
        now = lease.info().mtime_ns
        for other in lease.parent.entries():
            if other.base_name != lease.name:
                if now - other.mtime_ns < LEASE_SECONDS * 1e9:
                    raise _busy(root, f" A killed run lets go after {LEASE_SECONDS} seconds.")
                lease.at(other.path).delete()
        yield still_held
    finally:
        ended.set()
        renewer.join()
        lease.delete()
