"""One hash of the whole package. It keys the kernel cache, and executors are checked against it.

The hash covers only names and contents, so a checkout, an installed wheel and a zip agree on it.
It plays no part in deciding which stages are redone: see `aanspark.pipeline.versions` for that.
"""

import hashlib
import os
import sys
import time
import uuid
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from importlib import resources
from importlib.resources.abc import Traversable

import aanspark

_CODE_AND_DATA = (".py", ".toml", ".npz", ".gz")
# A checkout links `settings/named` to `conf`, where users keep settings that no executor reads.
_SKIPPED_FOLDERS = ("__pycache__", "named")


@cache
def package_hash() -> str:
    """Return a hash of the code and data of aanspark. It is computed on the first call."""
    if edited_since_import():
        return uuid.uuid4().hex  # The files no longer tell which code this process is running.
    digest = hashlib.sha256()
    for path, file in _files("", resources.files(aanspark)):
        digest.update(path.encode() + hashlib.sha256(file.read_bytes()).digest())
    return digest.hexdigest()[:32]


def edited_since_import() -> bool:
    """Return whether the file of any loaded aanspark module has changed under this process.

    That happens when aanspark is edited or upgraded while a notebook stays open.
    """
    for name, module in sys.modules.copy().items():
        if name.startswith("aanspark.") and (file := getattr(module, "__file__", None)):
            with suppress(OSError):  # A module in a zip has no file of its own.
                if aanspark.IMPORTED_AT < os.path.getmtime(file) <= time.time():
                    return True
    return False


def _files(path: str, folder: Traversable) -> Iterator[tuple[str, Traversable]]:
    """Yield the code and data files under a folder with their paths, in a fixed order."""
    for entry in sorted(folder.iterdir(), key=lambda entry: entry.name):
        if entry.name.startswith((".", "#")):  # Editors and file managers leave these behind.
            continue
        if entry.name.endswith(_CODE_AND_DATA):
            yield f"{path}/{entry.name}", entry
        elif entry.name not in _SKIPPED_FOLDERS and entry.is_dir():
            yield from _files(f"{path}/{entry.name}", entry)
