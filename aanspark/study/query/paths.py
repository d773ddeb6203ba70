"""Names for a corpus's files that can be published, and the years that their paths hold."""

import posixpath
import re
from collections.abc import Iterable, Sequence
from itertools import count

_WILDCARD_ONWARDS = re.compile(r"[^/]*[*?[].*", re.S)
_YEAR = re.compile(r"(?<!\d)(1\d{3}|20\d\d)(?:[01]\d(?:[0-3]\d)?)?(?!\d)", re.ASCII)

Parts = tuple[str, ...]


def year_in(text: str) -> str | None:
    """Return the first year in a name or a free-form date."""
    match = _YEAR.search(text)
    return match and match[1]


class CorpusPaths:
    """The files of one study, named without the user's folders above the corpus.

    `files` are full paths, and `corpora` are the paths or globs as they were given to `run`.
    """

    def __init__(self, files: Iterable[str], corpora: Sequence[str] = ()) -> None:
        folders = {name: tuple(name.split("/")) for name in set(map(posixpath.dirname, files))}
        given = set(map(_given_parts, corpora))
        shared = tuple(posixpath.commonprefix(list(folders.values())))
        roots = {name: _corpus_root(parts, given) for name, parts in folders.items()}
        tops = _outermost({name: roots[name] or parts for name, parts in folders.items()})
        distinct = set(tops.values())
        # Corpora in different places are told apart by as few of their last folders as possible.
        depth = next(n for n in count(1) if len({top[-n:] for top in distinct}) == len(distinct))
        # For each folder, the parts that are shown, and the parts in which a year is sought.
        self._shown: dict[str, Parts] = {}
        self._inner: dict[str, Parts] = {}
        for name, parts in folders.items():
            hidden = len(tops[name]) - depth if len(corpora) > 1 else 0
            self._shown[name] = tuple(filter(None, parts[max(len(shared), hidden) :]))
            self._inner[name] = parts[min(len(shared), len(roots[name] or shared)) :]
        is_corpus = any(root and len(root) <= len(shared) for root in roots.values())
        self._shared_name = shared[-1] if is_corpus else "."

    def file(self, path: str) -> str:
        """Return the name under which a file is published."""
        folder, name = posixpath.split(path)
        return "/".join([*self._shown[folder], name])

    def folder(self, path: str) -> str:
        """Return the name under which a file's folder is published.

        The folder that all files share is called `.`, unless it is itself part of the corpus.
        """
        return "/".join(self._shown[posixpath.dirname(path)]) or self._shared_name

    def folder_year(self, path: str) -> str | None:
        """Return the year of the nearest folder that has one, ignoring those above the corpus."""
        years = map(year_in, reversed(self._inner[posixpath.dirname(path)]))
        return next(filter(None, years), None)


def _given_parts(corpus: str) -> Parts:
    """Return the names that the full path of a corpus ends in. It may be relative, or a glob."""
    path = _WILDCARD_ONWARDS.sub("", corpus.split("://")[-1].replace("\\", "/"))
    parts = posixpath.normpath(path).split("/")
    return tuple(part for part in parts if part not in ("", ".", "..", "~"))


def _corpus_root(folder: Parts, given: set[Parts]) -> Parts | None:
    """Return the nearest folder, at or above this one, that was given as a corpus."""
    for stop in range(len(folder), 0, -1):
        if any(folder[start:stop] in given for start in range(stop)):
            return folder[:stop]
    return None


def _outermost(roots: dict[str, Parts]) -> dict[str, Parts]:
    """Replace each root that lies within another root by the outermost one."""
    distinct_roots = set(roots.values())
    return {
        name: next(root[:stop] for stop in range(1, len(root) + 1) if root[:stop] in distinct_roots)
        for name, root in roots.items()
    }
