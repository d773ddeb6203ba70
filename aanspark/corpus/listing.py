"""From the paths that users give to the files of the corpus."""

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
from aanspark.corpus.exclusions import Exclusions
from aanspark.corpus.searching import CorpusFile, Search, change_time, identity, matches
from aanspark.settings.corpus import Corpus


@dataclass(frozen=True)
class Listing:
    files: list[CorpusFile]
    left_out: list[tuple[str, str]]
    """Each path that is not corpus, and why."""
    unused: list[str]
    """The globs to exclude that match nothing."""


def list_files(corpora: list[Corpus], exclude: Sequence[str] = ()) -> Listing:
    """The files of each corpus in turn, in order of path. A file named twice counts once.

    An archive stands for its members. Those of a tar keep their order.
    """
    files: dict[str, CorpusFile] = {}
    left_out: dict[str, str] = {}
    names: Counter[str] = Counter()
    exclusions = Exclusions(exclude)
    for corpus in corpora:
        for file in _files_of(corpus, exclusions, left_out, alone=len(corpora) == 1):
            location = file.location
            file = replace(file, namesakes=names[location.name])
            first = files.setdefault(identity(location), file)
            if first is file:
                names[location.name] += 1
            elif _names(corpus, location) != _names(first.corpus, location):
                # An entry for one file says how to read it, whatever its folder's entry says.
                own = corpus if _names(corpus, location) else first.corpus
                files[identity(location)] = replace(first, corpus=own)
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


def _names(corpus: Corpus, file: Location) -> bool:
    return any(_settings(corpus).values()) and str(Location.of(corpus.path)) == str(file)


def check_unchanged(files: list[CorpusFile]) -> None:
    """By listing their folders again: an object store may round a single file's time otherwise."""
    listed: dict[str, FileInfo] = {}
    for file in files:
        location: Location = file.location
        version: tuple[int, ...] = file.version
        if isinstance(location, archives.Member):
            archive = location.archive
            location, version = archive.location, archive.version
        info = location.info() if location.is_local else listed.get(str(location))
        if info is None or not _is(version, location, info):
            with suppress(OSError):  # One may be allowed to read a file, and not to list it.
                listed |= {str(location.at(e.path)): e for e in location.parent.entries()}
            info = listed.get(str(location))
        if not (_is(version, location, info) or _is(version, location, location.info())):
            raise changed(location)


def changed(location: Location) -> InputError:
    return InputError(
        f"{location} changed while it was being read. Run again when it has been fully written."
    )


def _is(version: tuple[int, ...], location: Location, info: FileInfo | None) -> bool:
    if info is None or not info.is_file:
        return False
    return version == (info.size, info.mtime_ns or 0, change_time(location))


def _settings(corpus: Corpus) -> dict:
    return corpus.model_dump(exclude={"path"})


def _files_of(
    corpus: Corpus, exclusions: Exclusions, left_out: dict[str, str], alone: bool
) -> list[CorpusFile]:
    if not corpus.path.strip():
        raise InputError("A corpus has an empty path. Name a file, a folder or a glob.")
    root, search = Location.of(corpus.path), Search(corpus, exclusions)
    try:
        info = root.info()
        if info.type == FileType.NotFound:
            found = [file for match in matches(root, search) for file in search.visit(root, match)]
            found = found or list(search.inside_an_archive(root))
        else:
            # A shell that expands `corpus/*` names the README too, so only a lone path is meant.
            is_folder = info.type == FileType.Directory
            meant = alone or (is_folder and not exclusions.reason(info.path))
            found = list(search.visit(root, info, meant))
    except (OSError, pa.ArrowException, UnicodeError) as error:
        raise_if_refused(error, root)
        raise InputError(f"{root}: cannot list these files. {error}") from None
    left_out |= search.left_out
    if not found and (alone or str(root) not in left_out):
        raise _nothing_in(corpus, search.left_out)
    return found


def _nothing_in(corpus: Corpus, left_out: dict[str, str]) -> InputError:
    examples = "".join(f" Left out: {path} ({why})." for path, why in list(left_out.items())[:3])
    return InputError(f"{shown(corpus.path)}: no file matches. Check the path.{examples}")
