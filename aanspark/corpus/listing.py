"""From the paths that users give to the files of the corpus."""

import fnmatch
import json
import os
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import pyarrow as pa
from pyarrow.fs import FileInfo, FileType

from aanspark.errors import InputError
from aanspark.io.storage import Location, shown
from aanspark.settings.corpus import Corpus

_DOCUMENT = r"(\.(md|txt|rst|html?|pdf|cff|markdown))?"
_NOT_CORPUS = {
    "hidden": r"\..*|__MACOSX|Thumbs\.db|desktop\.ini",
    "a backup or lock file": r".*~|~\$.*",
}
_NOT_CORPUS_FILES = {
    "a README or licence": rf"[0_]*(read_?me|licen[cs]e|copying)([-_ ][^.]*|\.\w\w)?{_DOCUMENT}"
    rf"|(sources|notice|copyright|changelog|citation|contributing){_DOCUMENT}",
    "a list of checksums": r"(md5|sha\d*|check)sums?(\.txt)?|.*\.(md5|sha\d+)",
    "Spark's record of a job": r"_SUCCESS|_(common_)?metadata",
}
_WILDCARD = re.compile(r"[*?[]")


@dataclass(frozen=True)
class CorpusFile:
    location: Location
    size: int
    modified: int
    """In nanoseconds."""
    corpus: Corpus = field(repr=False)  # Its path may hold a credential.
    namesakes: int = 0
    """How many files before it in the listing have its name."""
    changed: int = 0
    """A local file's change time, which unlike `modified` no program can set back."""

    @property
    def version(self) -> tuple[int, int, int]:
        """Differs after any edit."""
        return self.size, self.modified, self.changed


@dataclass(frozen=True)
class Listing:
    files: list[CorpusFile]
    left_out: list[tuple[str, str]]
    """Each path that is not corpus, and why."""


def list_files(corpora: list[Corpus]) -> Listing:
    """The files of each corpus in turn, in order of path. A file named twice counts once."""
    files: dict[str, CorpusFile] = {}
    left_out: dict[str, str] = {}
    names: Counter[str] = Counter()
    for corpus in corpora:
        for location, info in _files_of(corpus, left_out, alone=len(corpora) == 1):
            modified, changed = info.mtime_ns or 0, _change_time(location)
            file = CorpusFile(location, info.size, modified, corpus, names[location.name], changed)
            first = files.setdefault(_identity(location), file)
            if first is file:
                names[location.name] += 1
            elif _names(corpus, location) != _names(first.corpus, location):
                # An entry for one file says how to read it, whatever its folder's entry says.
                own = corpus if _names(corpus, location) else first.corpus
                files[_identity(location)] = replace(first, corpus=own)
            elif _settings(first.corpus) != _settings(corpus):
                raise InputError(
                    f"{location} belongs to two corpora with different settings, "
                    f"{shown(first.corpus.path)} and {shown(corpus.path)}. Name it in one only."
                )
            elif str(first.location) != str(location):
                left_out[str(location)] = f"the same file as {first.location}"
    if corpora and not files:
        raise _nothing_in(corpora[0], left_out)
    return Listing(list(files.values()), list(left_out.items()))


def _names(corpus: Corpus, file: Location) -> bool:
    return any(_settings(corpus).values()) and str(Location.of(corpus.path)) == str(file)


def check_unchanged(files: list[CorpusFile], corpora: list[Corpus]) -> None:
    """By a second listing, since an object store may round a single file's time otherwise."""
    now = {str(file.location): file.version for file in list_files(corpora).files}
    for file in files:
        if now.get(str(file.location)) != file.version:
            raise InputError(
                f"{file.location} changed while it was being read. "
                "Run again when it has been fully written."
            )


def _change_time(location: Location) -> int:
    return os.stat(location.path).st_ctime_ns if location.is_local else 0


def _settings(corpus: Corpus) -> dict:
    return corpus.model_dump(exclude={"path"})


def _identity(location: Location) -> str:
    return os.path.realpath(location.path) if location.is_local else str(location)


def _files_of(
    corpus: Corpus, left_out: dict[str, str], alone: bool
) -> list[tuple[Location, FileInfo]]:
    if not corpus.path.strip():
        raise InputError("A corpus has an empty path. Name a file, a folder or a glob.")
    root, search = Location.of(corpus.path), _Search()
    try:
        info = root.info()
        if info.type == FileType.NotFound:
            found = [file for match in _matches(root) for file in search.visit(root, match)]
        else:
            # A shell that expands `corpus/*` names the README too, so only a lone path is meant.
            found = list(search.visit(root, info, meant=alone or info.type == FileType.Directory))
    except (OSError, pa.ArrowException, UnicodeError) as error:
        raise InputError(f"{root}: cannot list these files. {error}") from None
    left_out |= search.left_out
    if not found and (alone or str(root) not in left_out):
        raise _nothing_in(corpus, search.left_out)
    return found


def _nothing_in(corpus: Corpus, left_out: dict[str, str]) -> InputError:
    examples = "".join(f" Left out: {path} ({why})." for path, why in list(left_out.items())[:3])
    return InputError(f"{shown(corpus.path)}: no file matches. Check the path.{examples}")


@dataclass
class _Search:
    left_out: dict[str, str] = field(default_factory=dict)
    seen: set[str] = field(default_factory=set)

    def visit(
        self, root: Location, info: FileInfo, meant: bool = False
    ) -> Iterator[tuple[Location, FileInfo]]:
        location = root.at(info.path)
        if not meant and (reason := _why_not_corpus(info)):
            self.left_out[str(location)] = reason
        elif info.type == FileType.Directory:
            if _identity(location) in self.seen:  # Links can lead in a circle.
                return
            self.seen.add(_identity(location))
            if _is_study(location):
                self.left_out[str(location)] = "an aanspark study"
                return
            for entry in _entries(location):
                yield from self.visit(root, entry)
        elif info.type == FileType.File:
            yield location, info
        else:
            raise InputError(
                f"{location}: this is a broken link, a pipe or a device. "
                "A corpus must be in ordinary files."
            )


def _entries(folder: Location) -> list[FileInfo]:
    if not folder.is_local:
        return folder.entries()
    # Arrow passes over broken links, and a corpus would lose those files unnoticed.
    return [(folder / name).info() for name in sorted(os.listdir(folder.path))]


def _why_not_corpus(info: FileInfo) -> str | None:
    patterns = _NOT_CORPUS if info.type == FileType.Directory else _NOT_CORPUS | _NOT_CORPUS_FILES
    for reason, pattern in patterns.items():
        if re.fullmatch(pattern, info.base_name, re.IGNORECASE):
            return reason
    return None


def _is_study(folder: Location) -> bool:
    manifest = folder / "manifest.json"
    if manifest.info().type != FileType.File:
        return False
    try:
        content = json.loads(manifest.read_bytes())
    except ValueError:
        return False
    return isinstance(content, dict) and content.get("product") == "aanspark"


def _matches(glob: Location) -> list[FileInfo]:
    """What a glob matches. A folder or file that has just the pattern's name is taken as it is."""
    folder = glob
    parts: list[str] = []
    while _WILDCARD.search(folder.path) and not folder.is_folder() and folder.name:
        folder, parts = folder.parent, [folder.name, *parts]
    if not parts or not folder.is_folder():
        return []
    found = {info.path: info for info in _descend(folder, parts, set())}
    return [found[path] for path in sorted(found)]


def _descend(folder: Location, parts: list[str], seen: set[tuple[str, int]]) -> Iterator[FileInfo]:
    if (_identity(folder), len(parts)) in seen:
        return
    seen.add((_identity(folder), len(parts)))
    part, rest = parts[0], parts[1:]
    if part == "**" and rest:
        yield from _descend(folder, rest, seen)
    for info in _entries(folder):
        if info.base_name != part and not fnmatch.fnmatchcase(info.base_name, part):
            continue
        entry = folder.at(info.path)
        if not rest:
            yield info
        elif info.type == FileType.Directory:
            if (info.base_name != part and _why_not_corpus(info)) or _is_study(entry):
                yield info  # To be left out, and said so.
            else:
                yield from _descend(entry, parts if part == "**" else rest, seen)
