"""Which of the names in a folder or an archive are not corpus."""

import fnmatch
import re
from collections.abc import Iterable, Sequence

from aanspark.base.files.addresses import local_path, with_slashes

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
    return any(map(_OF_A_JOB.match, names))


def why_not_corpus(name: str, is_folder: bool, of_a_job: bool = False) -> str | None:
    """Spark's own rule for underscores holds in its folders only: people name texts so too."""
    for reason, pattern in (
        *_NOT_CORPUS.items(),
        *(() if is_folder else _NOT_CORPUS_FILES.items()),
    ):
        if re.fullmatch(pattern, name, re.IGNORECASE):
            return reason
    return _WORK if of_a_job and name.startswith("_") and "=" not in name else None


class Exclusions:
    """The user's globs. Each is matched against the end of a path, a name at a time."""

    def __init__(self, globs: Sequence[str]) -> None:
        self._globs = [(glob, _parts(glob)) for glob in globs]
        self.unused = list(globs)

    def reason(self, path: str) -> str | None:
        found = [glob for glob, parts in self._globs if _ends_in(path.split("/"), parts)]
        self.unused = [glob for glob in self.unused if glob not in found]
        return f"excluded by {found[0]}" if found else None


def _parts(glob: str) -> list[str]:
    if (glob := with_slashes(glob)).startswith(("~/", "../")):
        glob = local_path(glob)
    return [part for part in glob.split("://")[-1].split("/") if part not in ("", ".")] or [""]


def _ends_in(names: list[str], parts: list[str]) -> bool:
    if not (parts and names):
        return not parts
    if parts[-1] == "**":
        return any(_ends_in(names[:end], parts[:-1]) for end in range(len(names), -1, -1))
    fits = names[-1] == parts[-1] or fnmatch.fnmatchcase(names[-1], parts[-1])
    return fits and _ends_in(names[:-1], parts[:-1])


def starts_with(names: list[str], parts: list[str]) -> bool:
    """Whether a glob's parts match a path's names, or those of a folder above it."""
    return any(_ends_in(["/", *names[:end]], ["/", *parts]) for end in range(len(names) + 1))
