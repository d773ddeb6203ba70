"""Match the names in a table's column to the paths of the corpus's files."""

import posixpath
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from aanspark.base.files.compression import bare_name

_ENDING = re.compile(r"(?<=[^/])\.(?!\d+$)\w+$")


def tidy(name: str) -> str:
    r"""Return a name or a path with forward slashes, and without a leading `./` or `../`.

    >>> tidy(r"..\novels\Emma.txt")
    'novels/Emma.txt'
    """
    parts = unicodedata.normalize("NFC", name).replace("\\", "/").split("/")
    return "/".join(part for part in parts if part not in ("", ".", ".."))


def _spellings(path: str) -> list[str]:
    """Return a path as it is, without the ending of its compression, and without its own."""
    spellings = [path, bare_name(path)]
    while (shorter := _ENDING.sub("", spellings[-1])) != spellings[-1]:
        spellings.append(shorter)
        if not re.search(r"\.(?:ana|tei|warc|txt|xml|conllu)$", shorter):  # As in `a.ana.xml`.
            break
    return spellings


def _tails(path: str) -> Iterator[str]:
    """Yield a path, and then what is left of it as each of its folders is dropped in turn."""
    parts = path.split("/")
    return ("/".join(parts[start:]) for start in range(len(parts)))


def _loose(name: str) -> str:
    """Return a name without its case, or a number without the leading zeros that Excel drops."""
    return name.lstrip("0") if name.isdecimal() else name.casefold()


def names_of_files(files: Sequence[str], names: Sequence[str]) -> list[int]:
    """Return, for each file, the index of the name that stands for it, or -1 if none does.

    `names` must be `tidy` and distinct. A name is a file's path, or any end of it from a folder on,
    with or without its ending. The one with the most folders wins.

    >>> names_of_files(["/c/a/1.txt", "/c/b/1.txt.gz", "/c/2.txt"], ["b/1", "a/1.txt"])
    [1, 0, -1]
    """
    paths = list(map(tidy, files))
    matches = _by_tails(paths, names, str)
    # A name that no file has exactly may differ in its letter case.
    claimed = set(matches)
    spare = ["" if index in claimed else name for index, name in enumerate(names)]
    unmatched = [row for row, index in enumerate(matches) if index < 0]
    loose = _by_tails([paths[row] for row in unmatched], spare, _loose)
    for row, index in zip(unmatched, loose, strict=True):
        matches[row] = index
    return matches if max(matches, default=0) >= 0 else _after_a_move(paths, names)


def _by_tails(paths: list[str], names: Sequence[str], spelt: Callable[[str], str]) -> list[int]:
    """Look each path's ends up among the names, as `spelt` gives both."""
    index_of: dict[str, int] = {}
    for index, name in enumerate(names):
        if name:
            index_of[spelt(name)] = -1 if spelt(name) in index_of else index

    def match(path: str) -> int:
        tails = zip(*map(_tails, _spellings(path)), strict=True)
        return next((index_of[s] for same in tails for s in map(spelt, same) if s in index_of), -1)

    return list(map(match, paths))


def _after_a_move(paths: list[str], names: Sequence[str]) -> list[int]:
    """Match paths that were written when the corpus lay elsewhere, by their part within it."""
    shared = len(posixpath.commonprefix([path.split("/")[:-1] for path in paths]))
    ending_in: dict[str, list[int]] = defaultdict(list)
    for index, name in enumerate(names):
        for tail in _tails(name):
            ending_in[tail].append(index)

    def match(path: str) -> int:
        inner = _spellings("/".join(path.split("/")[shared:]))
        indices = next((ending_in[tail] for tail in inner if tail in ending_in), [])
        return indices[0] if len(indices) == 1 else -1

    return list(map(match, paths))
