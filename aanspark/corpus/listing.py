"""Turn the paths that users give into the list of corpus files, and notice when one changes."""

import os
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import pyarrow as pa
from pyarrow.fs import FileInfo, FileType

from aanspark.base.errors import InputError
from aanspark.base.files import archives
from aanspark.base.files.addresses import shown
from aanspark.base.files.failures import raise_if_refused
from aanspark.base.files.storage import Location
from aanspark.corpus.searching import (
    CorpusFile,
    Exclusions,
    FileSearch,
    change_time,
    identity,
    matches,
)
from aanspark.corpus.source import Source
from aanspark.settings.corpus import Corpus


@dataclass(frozen=True)
class Listing:
    """The files of the corpus, and what was left out."""

    files: list[CorpusFile]
    left_out: list[tuple[str, str]]
    """Each path that is not corpus, with the reason."""
    unused: list[str]
    """The `--exclude` globs that match nothing."""


def list_files(corpora: list[Corpus], exclude: Sequence[str] = ()) -> Listing:
    """List the files of each corpus in turn, in order of path. A file named twice counts once.

    An archive stands for its members. The members of a tar keep their stored order.
    """
    files: dict[str, CorpusFile] = {}
    left_out: dict[str, str] = {}
    names: Counter[str] = Counter()
    exclusions, real_folders = Exclusions(exclude), dict[str, str]()
    for corpus in corpora:
        for file in _files_of(corpus, exclusions, left_out, alone=len(corpora) == 1):
            location = file.location
            if namesakes := names.get(location.name):
                file = replace(file, namesakes=namesakes)
            first = files.setdefault(identity(location, real_folders), file)
            if first is file:
                names[location.name] += 1
            elif _is_entry_for(corpus, location) != _is_entry_for(first.corpus, location):
                # An entry for one file says how to read it, whatever its folder's entry says.
                specific = corpus if _is_entry_for(corpus, location) else first.corpus
                files[identity(location)] = replace(first, corpus=specific)
            elif _settings(first.corpus) != _settings(corpus):
                raise InputError(
                    f"{location} belongs to two corpora with different settings, "
                    f"{shown(first.corpus.path)} and {shown(corpus.path)}. Name it in one only."
                )
            elif str(first.location) != str(location):
                left_out[str(location)] = f"the same file as {first.location}"
    if corpora and not files:
        raise _nothing_in(corpora[0], left_out)
    return Listing(list(files.values()), list(left_out.items()), exclusions.unused)


def _is_entry_for(corpus: Corpus, file: Location) -> bool:
    """Return whether the corpus entry names just this file, and gives it settings."""
    return any(_settings(corpus).values()) and str(Location.of(corpus.path)) == str(file)


def check_unchanged(files: list[CorpusFile]) -> None:
    """Raise `InputError` if any of the files has changed since it was listed.

    Remote folders are listed again, because an object store may round a file's time differently
    when it is asked about that file alone.
    """
    listed: dict[str, FileInfo] = {}
    checked: set[archives.Archive] = set()
    for file in files:
        location: Location = file.location
        version: tuple[int, ...] = file.version
        if isinstance(location, archives.ArchiveMember):
            archive = location.archive
            location, version = archive.location, archive.version
            if archive in checked:
                continue
            checked.add(archive)
        if location.is_local and _local_version(location) == version:
            continue
        info = listed.get(str(location))
        if info is None or not _has_version(version, location, info):
            with suppress(OSError):  # One may be allowed to read a file, and not to list it.
                listed |= {
                    str(location.at(entry.path)): entry for entry in location.parent.entries()
                }
            info = listed.get(str(location))
        if not (
            _has_version(version, location, info)
            or _has_version(version, location, location.info())
        ):
            raise changed(location)


def check_size(source: Source) -> None:
    """Refuse a file whose size has changed since it was listed."""
    if source.file.location.info().size != source.file.size:
        raise changed(source.file.location)


def changed(location: Location) -> InputError:
    """Return the error for a file that changed during reading."""
    return InputError(
        f"{location} changed while it was being read. Run again when it has been fully written."
    )


def _local_version(location: Location) -> tuple[int, int, int] | None:
    """Return a local file's version by one call of the system, or None if that fails."""
    try:
        status = os.stat(location.path)
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _has_version(version: tuple[int, ...], location: Location, info: FileInfo | None) -> bool:
    if info is None or not info.is_file:
        return False
    return version == (info.size, info.mtime_ns or 0, change_time(location))


def _settings(corpus: Corpus) -> dict:
    return corpus.model_dump(exclude={"path"})


def _files_of(
    corpus: Corpus, exclusions: Exclusions, left_out: dict[str, str], alone: bool
) -> list[CorpusFile]:
    """Return the files of one corpus entry, and add what it skips to `left_out`.

    `alone` says that the user gave no other entry.
    """
    if not corpus.path.strip():
        raise InputError("A corpus has an empty path. Name a file, a folder or a glob.")
    root, search = Location.of(corpus.path), FileSearch(corpus, exclusions)
    try:
        info = root.info()
        if info.type == FileType.NotFound:
            files = [file for match in matches(root, search) for file in search.visit(root, match)]
            files = files or list(search.inside_an_archive(root))
        else:
            # A shell that expands `corpus/*` names the README too, so only a lone path is meant.
            is_folder = info.type == FileType.Directory
            named_by_user = alone or (is_folder and not exclusions.reason(info.path))
            files = list(search.visit(root, info, named_by_user))
    except (OSError, pa.ArrowException, UnicodeError) as error:
        raise_if_refused(error, root)
        raise InputError(f"{root}: cannot list these files. {error}") from None
    left_out |= search.left_out
    if not files and (alone or str(root) not in left_out):
        raise _nothing_in(corpus, search.left_out)
    return files


def _nothing_in(corpus: Corpus, left_out: dict[str, str]) -> InputError:
    examples = "".join(f" Left out: {path} ({why})." for path, why in list(left_out.items())[:3])
    return InputError(f"{shown(corpus.path)}: no file matches. Check the path.{examples}")
