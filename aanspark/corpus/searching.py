"""Walk the folders, globs and archives that a corpus names, leaving out what is not corpus."""

import fnmatch
import json
import os
import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from pyarrow.fs import FileInfo, FileType

from aanspark.base.errors import InputError
from aanspark.base.files import archives
from aanspark.base.files.addresses import local_path, with_slashes
from aanspark.base.files.storage import Location
from aanspark.settings.corpus import Corpus

_WILDCARD = re.compile(r"[*?[]")

_DOCUMENT = r"(\.(md|txt|rst|html?|pdf|cff|markdown))?"
_WORK = "a work file of Spark or Hadoop"
_NOT_CORPUS = {
    "hidden": r"\..*|__MACOSX|Thumbs\.db|desktop\.ini",
    "a backup or lock file": r".*~|~\$.*",
    _WORK: r"_(SUCCESS|temporary|logs|delta_log|(common_|spark_)?metadata)"
    r"|_(started|committed)_(vacuum)?\d+|.*\._COPYING_|.*_\$folder\$",
}
_NOT_CORPUS_FILES = {
    "a backup or lock file": r"#.*#|.*\.(bak|bkp?|backup|orig|old|save|sw[op]|te?mp)(\.?\d+)?",
    "a README or licence": rf"[0_]*(read_?me|licen[cs]e|copying)([-_ ][^.]*|\.\w\w)?{_DOCUMENT}"
    rf"|(sources|notice|copyright|changelog|citation|contributing){_DOCUMENT}",
    "a list of checksums": r"(md5|sha\d*|check)sums?(\.txt)?|.*\.(md5|sha\d+)",
}
_OF_A_JOB = re.compile(r"part-(\w-)?\d{5}")


def is_output_of_a_job(names: Iterable[str]) -> bool:
    """Return whether any of these file names is a Spark or Hadoop part, such as `part-00000`."""
    return any(map(_OF_A_JOB.match, names))


def why_not_corpus(name: str, is_folder: bool, in_job_output: bool = False) -> str | None:
    """Return the reason to leave out a file or folder of this name, or None to keep it.

    Spark ignores names that start with an underscore. That rule is applied only in a job's output
    folder, because people also give such names to texts.
    """
    rules = list(_NOT_CORPUS.items())
    if not is_folder:
        rules += _NOT_CORPUS_FILES.items()
    for reason, pattern in rules:
        if re.fullmatch(pattern, name, re.IGNORECASE):
            return reason
    return _WORK if in_job_output and name.startswith("_") and "=" not in name else None


class Exclusions:
    """The user's `--exclude` globs. Each is matched against the end of a path, name by name."""

    def __init__(self, globs: Sequence[str]) -> None:
        self._globs = [(glob, _parts(glob)) for glob in globs]
        self.unused = list(globs)

    def reason(self, path: str) -> str | None:
        """Return why the path is excluded, or None. Globs that match are removed from `unused`."""
        matching = [glob for glob, parts in self._globs if _ends_in(path.split("/"), parts)]
        self.unused = [glob for glob in self.unused if glob not in matching]
        return f"excluded by {matching[0]}" if matching else None


def _parts(glob: str) -> list[str]:
    """Split a glob into its names, without any scheme."""
    if (glob := with_slashes(glob)).startswith(("~/", "../")):
        glob = local_path(glob)
    return [part for part in glob.split("://")[-1].split("/") if part not in ("", ".")] or [""]


def _ends_in(names: list[str], parts: list[str]) -> bool:
    """Return whether a path's last `names` match a glob's `parts`. `**` matches any number."""
    if not (parts and names):
        return not parts
    if parts[-1] == "**":
        return any(_ends_in(names[:end], parts[:-1]) for end in range(len(names), -1, -1))
    fits = names[-1] == parts[-1] or fnmatch.fnmatchcase(names[-1], parts[-1])
    return fits and _ends_in(names[:-1], parts[:-1])


def starts_with(names: list[str], parts: list[str]) -> bool:
    """Return whether a glob's parts match a whole path, or a folder above it."""
    return any(_ends_in(["/", *names[:end]], ["/", *parts]) for end in range(len(names) + 1))


@dataclass(frozen=True)
class CorpusFile:
    """A file of the corpus, or a member of an archive, as it was when it was listed."""

    location: Location
    size: int
    modified: int
    """The modification time, in nanoseconds."""
    corpus: Corpus = field(repr=False)  # Its path may hold a credential.
    namesakes: int = 0
    """The number of files before it in the listing that have the same name."""
    changed: int = 0
    """A local file's change time. Unlike `modified`, no program can set it back."""
    fault: str | None = None
    """The reason why the file's members cannot be listed, if it is a damaged archive."""

    @property
    def version(self) -> tuple[int, int, int]:
        """A value that differs after any edit of the file."""
        return self.size, self.modified, self.changed


def change_time(location: Location) -> int:
    """Return a local file's change time (ctime) in nanoseconds, or 0 for a remote file."""
    return os.stat(location.path).st_ctime_ns if location.is_local else 0


def identity(location: Location) -> str:
    """Return a name that is the same for all the links to one file."""
    return os.path.realpath(location.path) if location.is_local else str(location)


@dataclass
class FileSearch:
    """The search for one corpus's files. `left_out` gathers the skipped paths, with the reasons."""

    corpus: Corpus
    exclusions: Exclusions
    left_out: dict[str, str] = field(default_factory=dict)
    seen: set[str] = field(default_factory=set)

    def reason(self, path: str, is_folder: bool, in_job_output: bool = False) -> str | None:
        """Return why a path is to be left out, or None."""
        name = posixpath.basename(path)
        return self.exclusions.reason(path) or why_not_corpus(name, is_folder, in_job_output)

    def visit(
        self,
        root: Location,
        info: FileInfo,
        named_by_user: bool = False,
        in_job_output: bool = False,
    ) -> Iterator[CorpusFile]:
        """Yield the corpus files that a file, folder or archive stands for.

        A path that is `named_by_user` is never left out for its name.
        """
        location = root.at(info.path)
        if not named_by_user and (
            reason := self.reason(info.path, info.type == FileType.Directory, in_job_output)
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
            in_job_output = is_output_of_a_job(entry.base_name for entry in entries)
            for entry in entries:
                yield from self.visit(root, entry, in_job_output=in_job_output)
        elif info.type == FileType.File:
            file = self._file(location, info)
            members = None
            if named_by_user or archives.may_be_archive(location.name):
                members = self._members(file, [])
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
        """Yield the members that a path or glob such as `texts.zip/news/*.txt` names."""
        parts: list[str] = []
        while path.name and not path.exists():
            path, parts = path.parent, [path.name, *parts]
        if (info := path.info()).is_file:
            yield from self._members(self._file(path, info), parts) or []

    def _members(self, file: CorpusFile, wanted: list[str]) -> list[CorpusFile] | None:
        """Return the archive's members that are corpus, or None if the file is no archive.

        `wanted` holds the parts of a glob within the archive. If it is empty, all members are
        wanted.
        """
        try:
            archive = archives.archive_at(file.location, file.version)
            if archive is None:
                return None
            members = list(archives.members(archive))
        except InputError as error:
            return [replace(file, fault=str(error))]
        top, files = file.location.path, []
        job_folders = {
            posixpath.dirname(entry.path)
            for entry, _ in members
            if is_output_of_a_job([entry.name])
        }
        reasons: dict[tuple[str, bool], str | None] = {}
        for member, reason in members:
            names, path = member.path[len(top) + 1 :].split("/"), top
            if wanted and not starts_with(names, wanted):
                continue
            for depth, name in enumerate(names, 1):
                key = (f"{path}/{name}", depth < len(names))
                if key not in reasons:
                    is_named = wanted[:depth] == names[:depth]
                    reasons[key] = None if is_named else self.reason(*key, path in job_folders)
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


def matches(glob: Location, search: FileSearch) -> list[FileInfo]:
    """Return what a glob matches. A name that exists is taken literally, even if it has
    wildcards."""
    folder = glob
    parts: list[str] = []
    while _WILDCARD.search(folder.path) and not folder.is_folder() and folder.name:
        folder, parts = folder.parent, [folder.name, *parts]
    if not parts or not folder.is_folder():
        return []
    by_path = {info.path: info for info in _descend(folder, parts, set(), search)}
    return [by_path[path] for path in sorted(by_path)]


def _descend(
    folder: Location, parts: list[str], seen: set[tuple[str, int]], search: FileSearch
) -> Iterator[FileInfo]:
    """Yield the entries below `folder` that match the remaining `parts` of a glob."""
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
                yield info  # `visit` will leave it out, and record why.
            else:
                yield from _descend(entry, parts if part == "**" else rest, seen, search)
