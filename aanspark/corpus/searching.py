"""Walking the folders, globs and archives that one corpus names."""

import fnmatch
import json
import os
import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from pyarrow.fs import FileInfo, FileType

from aanspark.base.errors import InputError
from aanspark.base.files import archives
from aanspark.base.files.storage import Location
from aanspark.corpus.exclusions import Exclusions, is_output_of_a_job, starts_with, why_not_corpus
from aanspark.settings.corpus import Corpus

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
    fault: str | None = None
    """Why an archive's members cannot be listed."""

    @property
    def version(self) -> tuple[int, int, int]:
        """Differs after any edit."""
        return self.size, self.modified, self.changed


def change_time(location: Location) -> int:
    return os.stat(location.path).st_ctime_ns if location.is_local else 0


def identity(location: Location) -> str:
    return os.path.realpath(location.path) if location.is_local else str(location)


@dataclass
class Search:
    corpus: Corpus
    exclusions: Exclusions
    left_out: dict[str, str] = field(default_factory=dict)
    seen: set[str] = field(default_factory=set)

    def reason(self, path: str, is_folder: bool, of_a_job: bool = False) -> str | None:
        name = posixpath.basename(path)
        return self.exclusions.reason(path) or why_not_corpus(name, is_folder, of_a_job)

    def visit(
        self, root: Location, info: FileInfo, meant: bool = False, of_a_job: bool = False
    ) -> Iterator[CorpusFile]:
        location = root.at(info.path)
        if not meant and (
            reason := self.reason(info.path, info.type == FileType.Directory, of_a_job)
        ):
            self.left_out[str(location)] = reason
        elif info.type == FileType.Directory:
            if identity(location) in self.seen:  # Links can lead in a circle.
                return
            self.seen.add(identity(location))
            if _is_study(location):
                self.left_out[str(location)] = "an aanspark study"
                return
            entries = _entries(location)
            of_a_job = is_output_of_a_job(entry.base_name for entry in entries)
            for entry in entries:
                yield from self.visit(root, entry, of_a_job=of_a_job)
        elif info.type == FileType.File:
            file = self._file(location, info)
            members = (
                self._members(file, []) if meant or archives.may_be_archive(location.name) else None
            )
            yield from [file] if members is None else members
        else:
            raise InputError(
                f"{location}: this is a broken link, a pipe or a device. "
                "A corpus must be in ordinary files."
            )

    def _file(self, location: Location, info: FileInfo) -> CorpusFile:
        modified, changed = info.mtime_ns or 0, change_time(location)
        return CorpusFile(location, info.size, modified, self.corpus, changed=changed)

    def inside_an_archive(self, path: Location) -> Iterator[CorpusFile]:
        """What a path or glob such as `texts.zip/news/*.txt` names."""
        parts: list[str] = []
        while path.name and not path.exists():
            path, parts = path.parent, [path.name, *parts]
        if (info := path.info()).is_file:
            yield from self._members(self._file(path, info), parts) or []

    def _members(self, file: CorpusFile, wanted: list[str]) -> list[CorpusFile] | None:
        """None if the file is no archive."""
        try:
            archive = archives.archive_at(file.location, file.version)
            if archive is None:
                return None
            members = list(archives.members(archive))
        except InputError as error:
            return [replace(file, fault=str(error))]
        top, files = file.location.path, []
        jobs = {posixpath.dirname(m.path) for m, _ in members if is_output_of_a_job([m.name])}
        reasons: dict[tuple[str, bool], str | None] = {}
        for member, reason in members:
            names, path = member.path[len(top) + 1 :].split("/"), top
            if wanted and not starts_with(names, wanted):
                continue
            for depth, name in enumerate(names, 1):
                key = (f"{path}/{name}", depth < len(names))
                if key not in reasons:
                    is_meant = wanted[:depth] == names[:depth]
                    reasons[key] = None if is_meant else self.reason(*key, path in jobs)
                path, reason = key[0], reasons[key] or reason
                if reasons[key]:
                    break
            if reason:
                self.left_out[str(member.at(path))] = reason
            else:
                files.append(replace(file, location=member, size=member.size))
        return files


def _entries(folder: Location) -> list[FileInfo]:
    if not folder.is_local:
        return folder.entries()
    # Arrow passes over broken links, and a corpus would lose those files unnoticed.
    return [(folder / name).info() for name in sorted(os.listdir(folder.path))]


def _is_study(folder: Location) -> bool:
    manifest = folder / "manifest.json"
    if manifest.info().type != FileType.File:
        return False
    try:
        content = json.loads(manifest.read_bytes())
    except ValueError:
        return False
    return isinstance(content, dict) and content.get("product") == "aanspark"


def matches(glob: Location, search: Search) -> list[FileInfo]:
    """What a glob matches. A folder or file that has just the pattern's name is taken as it is."""
    folder = glob
    parts: list[str] = []
    while _WILDCARD.search(folder.path) and not folder.is_folder() and folder.name:
        folder, parts = folder.parent, [folder.name, *parts]
    if not parts or not folder.is_folder():
        return []
    found = {info.path: info for info in _descend(folder, parts, set(), search)}
    return [found[path] for path in sorted(found)]


def _descend(
    folder: Location, parts: list[str], seen: set[tuple[str, int]], search: Search
) -> Iterator[FileInfo]:
    if (identity(folder), len(parts)) in seen:
        return
    seen.add((identity(folder), len(parts)))
    part, rest = parts[0], parts[1:]
    if part == "**" and rest:
        yield from _descend(folder, rest, seen, search)
    for info in _entries(folder):
        if info.base_name != part and not fnmatch.fnmatchcase(info.base_name, part):
            continue
        entry = folder.at(info.path)
        if not rest:
            yield info
        elif info.type == FileType.Directory:
            if (info.base_name != part and search.reason(info.path, True)) or _is_study(entry):
                yield info  # To be left out, and said so.
            else:
                yield from _descend(entry, parts if part == "**" else rest, seen, search)
