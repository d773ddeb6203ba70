"""Write users' files safely.

Nothing is replaced without `force`, an input is never replaced, and a file appears whole or not at
all.
"""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from aanspark.base.errors import InputError
from aanspark.base.files.failures import raise_if_refused
from aanspark.base.files.storage import DRAFT, Location


@contextmanager
def drafting(
    folder: Location,
    names: Sequence[str],
    *,
    force: bool,
    inputs: Sequence[Location | str] = (),
    caution: str = "",
) -> Iterator[Location]:
    """Yield a hidden folder in which to write the files `names`.

    If the block succeeds, the files move to `folder` in order, and never stand beside older files
    of these names. Do the work inside the block, so that any refusal comes before it.

    `inputs` are the files and folders that the work reads. `caution` is a sentence to add to the
    error for a file that already exists.
    """
    if not folder.is_object and folder.info().is_file:
        raise InputError(f"{folder} is a file, so nothing can be written in it. Name a folder.")
    files, draft = [folder / name for name in names], folder.draft()
    is_new = not (folder.is_object or folder.exists())
    _check(files, force, inputs, caution)
    try:
        (draft / DRAFT).create_empty()
    except OSError as error:
        raise_if_refused(error, folder)
        raise InputError(f"{folder}: cannot write here. Choose another place. {error}") from None
    try:
        yield draft
        _check(files, force, inputs, caution)  # One may have appeared during the work.
        for file in reversed(files[1:]):
            file.delete()
        for file in files:
            (draft / file.name).move_to(file)
    finally:
        draft.delete()
        if is_new and not folder.children():
            folder.delete()


def _check(
    files: list[Location], force: bool, inputs: Sequence[Location | str], caution: str
) -> None:
    """Raise `InputError` if any of the files may not be written."""
    existing = [f for f in files if (os.path.lexists(f.path) if f.is_local else f.exists())]
    for file in existing:
        if file.is_folder():
            raise InputError(f"{file} is a folder. Name a file to write.")
        if not file.info().is_file:
            raise InputError(f"{file} is a broken link, a pipe or a device. Choose another name.")
        if any(_overlaps(str(file), str(given)) for given in inputs):
            raise InputError(f"{file} is an input, and is never replaced. Choose another name.")
    if existing and not force:
        which, them = f"{existing[0]} exists", "it"
        if len(existing) > 1:
            which, them = f"{which}, as do {len(existing) - 1:,} more of the files to write", "them"
        raise InputError(f"{which}. {caution}Choose another name, or replace {them} with --force.")


def _overlaps(file: str, given: str) -> bool:
    """Return whether the file is `given`, lies in that folder or is the archive that holds it.

    Links and other spellings of a local path make no difference.
    """
    if "://" in file or "://" in given:
        return f"{file}/".startswith(f"{given}/") or given.startswith(f"{file}/")
    real, path = Path(file).resolve(), Path(given)
    if not path.exists():
        path = next((archive for archive in path.parents if archive.is_file()), path)
    with suppress(OSError):
        return any(place.samefile(path) for place in (real, *real.parents))
    return False
