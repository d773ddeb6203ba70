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
_OF_A_DATA_SET = "a work file of a Hugging Face data set"
SOURCE_CODE = (
    "py|pyc|pyi|ipynb|r|sh|bat|java|scala|c|h|cpp|hpp|go|rs|rb|php|lua|jsx|tsx|css|sql|yaml|yml|toml"
    "|xsl|xslt|xsd|dtd|rng|rnc|odd"
)
"""The endings of programs, schemas and settings, which often lie beside a corpus."""
_NOT_CORPUS = {
    "hidden": r"\..*|__MACOSX|Thumbs\.db|desktop\.ini",
    "a backup or lock file": r".*~|~\$.*",
    _WORK: r"_(SUCCESS|temporary|logs|delta_log|(common_|spark_)?metadata)"
    r"|_(started|committed)_(vacuum)?\d+|.*\._COPYING_|.*_\$folder\$",
}
_NOT_CORPUS_FILES = {
    "a backup or lock file": r"#.*#|.*\.(bak|bkp?|backup|orig|old|save|sw[op]|te?mp)(\.?\d+)?",
    "a README or licence": rf"[0_]*read_?me([-_ ][^.]*|\.\w\w)?{_DOCUMENT}"
    rf"|[0_]*(licen[cs]es?|copying)([-_.](mit|apache|bsd|l?gpl|lesser|cc(-by[a-z-]*|0))[\d.-]*|\.\w\w)?"
    rf"{_DOCUMENT}|(sources|notice|copyright|changelog|citation|contributing){_DOCUMENT}",
    "a list of checksums": r"(md5|sha\d*|check)sums?(\.txt)?|.*\.(md5|sha\d+)",
    "source code": rf".+\.({SOURCE_CODE})|makefile",
    _OF_A_DATA_SET: r"dataset_(infos?|dict)\.json|cache-[\da-f_of]+\.arrow|.*\.lock",
}
_COMPANIONS = (
    # Spark ignores names that start with an underscore, but people also give such names to texts.
    (_WORK, r"part-(\w-)?\d{5}.*", r"_[^=]*"),
    (_OF_A_DATA_SET, r".*\.arrow", r"state\.json"),
    (_OF_A_DATA_SET, r"snapshots", r"blobs|refs"),
    (
        "a list that comes with a Leipzig corpus",
        r".*-sentences\.txt(\.\w+)?",
        r".*-(words|sources|meta|co_[ns]|inv_(w|so)|sentences_tagged|words_pos_base)\.txt(\.\w+)?",
    ),
)
"""Each reason, the name of a file that shows what a folder is, and the names to leave out."""


def _any_of(pairs: list[tuple[str, str]]) -> tuple[re.Pattern[str], list[str]]:
    """Return one pattern for all the rules, whose group `r3` is that of the reason at index 3."""
    groups = (f"(?P<r{index}>{pattern})" for index, (_, pattern) in enumerate(pairs))
    return re.compile("|".join(groups), re.IGNORECASE), [reason for reason, _ in pairs]


_FOLDER_RULES = _any_of(list(_NOT_CORPUS.items()))
_FILE_RULES = _any_of([*_NOT_CORPUS.items(), *_NOT_CORPUS_FILES.items()])

Companions = list[tuple[str, str]]
"""The further reasons to leave something out of one folder, each with its pattern for names."""


def companions_among(names: Iterable[str]) -> Companions:
    """Return the rules that apply in a folder with these names, such as that of a Spark job."""
    listed = "\n".join(names)
    return [
        (reason, left_out)
        for reason, sign, left_out in _COMPANIONS
        if re.search(f"(?m)^{sign}$", listed)
    ]


def why_not_corpus(name: str, is_folder: bool, companions: Sequence[tuple[str, str]]) -> str | None:
    """Return the reason to leave out a file or folder of this name, or None to keep it."""
    pattern, reasons = _FOLDER_RULES if is_folder else _FILE_RULES
    if match := pattern.fullmatch(name):
        return reasons[int(str(match.lastgroup)[1:])]
    return next((reason for reason, names in companions if re.fullmatch(names, name)), None)


class Exclusions:
    """The user's `--exclude` globs. Each is matched against the end of a path, name by name."""

    def __init__(self, globs: Sequence[str]) -> None:
        self._globs = [(glob, _parts(glob)) for glob in globs]
        self.unused = list(globs)

    def reason(self, path: str) -> str | None:
        """Return why the path is excluded, or None. Globs that match are removed from `unused`."""
        if not self._globs:
            return None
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


def identity(location: Location, real_folders: dict[str, str] | None = None) -> str:
    """Return a name that is the same for all the links to one file.

    A caller with many files passes `real_folders`, in which each folder is resolved only once.
    """
    if not location.is_local:
        return str(location)
    folder, _, name = location.path.rpartition("/")
    is_member = isinstance(location, archives.ArchiveMember)
    if real_folders is None or (not is_member and os.path.islink(location.path)):
        return os.path.realpath(location.path)
    if folder not in real_folders:
        real_folders[folder] = os.path.realpath(folder or "/").rstrip(os.sep) + os.sep
    return real_folders[folder] + name


@dataclass
class FileSearch:
    """The search for one corpus's files. `left_out` gathers the skipped paths, with the reasons."""

    corpus: Corpus
    exclusions: Exclusions
    left_out: dict[str, str] = field(default_factory=dict)
    seen: set[str] = field(default_factory=set)

    def reason(
        self, path: str, is_folder: bool, companions: Companions | None = None
    ) -> str | None:
        """Return why a path is to be left out, or None."""
        name = posixpath.basename(path)
        return self.exclusions.reason(path) or why_not_corpus(name, is_folder, companions or ())

    def visit(
        self,
        root: Location,
        info: FileInfo,
        named_by_user: bool = False,
        companions: Companions | None = None,
    ) -> Iterator[CorpusFile]:
        """Yield the corpus files that a file, folder or archive stands for.

        A path that is `named_by_user` is never left out for its name.
        """
        location = root.at(info.path)
        if not named_by_user and (
            reason := self.reason(info.path, info.type == FileType.Directory, companions)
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
            companions = companions_among(entry.base_name for entry in entries)
            for entry in entries:
                yield from self.visit(root, entry, companions=companions)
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
        names_in: dict[str, list[str]] = {}
        for entry, _ in members:
            folder, _, name = entry.path.rpartition("/")
            names_in.setdefault(folder, []).append(name)
        companions = {folder: companions_among(names) for folder, names in names_in.items()}
        reasons: dict[tuple[str, bool], str | None] = {}
        for member, reason in members:
            names, path = member.path[len(top) + 1 :].split("/"), top
            if wanted and not starts_with(names, wanted):
                continue
            for depth, name in enumerate(names, 1):
                key = (f"{path}/{name}", depth < len(names))
                if key not in reasons:
                    is_named = wanted[:depth] == names[:depth]
                    reasons[key] = None if is_named else self.reason(*key, companions.get(path))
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
    start = folder.path.rstrip("/")
    return folder.filesystem.get_file_info(
        [f"{start}/{n}" for n in sorted(os.listdir(folder.path))]
    )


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
