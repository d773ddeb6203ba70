"""Format numbers, lists, names and paths for reports and messages. None is shown as a dash."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import PureWindowsPath
from typing import Any

Row = dict[str, Any]
MISSING = "–"

MEASURES = {
    "cos_ax": "Closeness to the outer adjective",
    "cos_ay": "Closeness to the inner adjective",
    "cos_n": "Closeness to the noun",
    "cos_axn": "Closeness to outer adjective + noun",
    "cos_ayn": "Closeness to inner adjective + noun",
    "delta_pmi": "Outer minus inner adjective's association with the noun",
    "delta_pmi_free": "Outer minus inner association, without the phrase's own uses",
    "pmi_gap": "The size of that difference, whichever adjective has more",
    "approximation": "Closeness of the composed to the corpus vector",
}
BENCHMARKS = {"men": "MEN", "simlex": "SimLex-999", "wordsim": "WordSim-353"}


def fixed(value: float | None, places: int = 2) -> str:
    """Format a number with this many decimal places, thousands separators and a true minus sign.

    >>> fixed(1234.5)
    '1,234.50'
    """
    return MISSING if value is None else f"{value:z,.{places}f}".replace("-", "−")


def whole(value: float | None) -> str:
    """Format a number rounded to an integer, with thousands separators."""
    return fixed(value, 0)


def percent(share: float | None) -> str:
    """Format a share from 0 to 1 as a percentage with one decimal place."""
    return MISSING if share is None else f"{share:.1%}"


def p_value(p: float | None) -> str:
    """Format a p-value with three decimal places, or as `<0.001`."""
    return "<0.001" if p is not None and p < 0.001 else fixed(p, 3)


def interval(low: float | None, high: float | None, places: int = 2) -> str:
    """Format an interval, as in `0.10 to 0.25`."""
    return MISSING if low is None else f"{fixed(low, places)} to {fixed(high, places)}"


def large(count: int) -> str:
    """Format a count in millions or billions if it is that large, as in `2.8 billion`."""
    for size, name in ((10**9, "billion"), (10**6, "million")):
        if count >= size:
            return f"{count / size:.1f} {name}"
    return whole(count)


def counted(count: int, noun: str) -> str:
    """Return a count followed by a regular noun, in the plural unless the count is 1.

    >>> counted(1200, "file")
    '1,200 files'
    """
    ending = "" if count == 1 else "s"
    return f"{count:,} {noun}{ending}"


def listed(words: Iterable[str]) -> str:
    """Join one or more words as an English list.

    >>> listed(["big", "old", "red"])
    'big, old and red'
    """
    *others, last = words
    return f"{', '.join(others)} and {last}" if others else last


def shortened(text: str, limit: int) -> str:
    """Cut text to at most `limit` characters, of which the last is then an ellipsis.

    >>> shortened("adjective", 5), shortened("noun", 5)
    ('adje…', 'noun')
    """
    return text if len(text) <= limit else text[: limit - 1] + "…"


def with_class(item: str, kind: str) -> str:
    """Label a vocabulary item with its kind, as in `epic (noun)`.

    This tells apart items that are spelt alike, such as the adjective and the noun *epic*.
    """
    name = {"adj": "adjective", "noun": "noun"}.get(kind) or kind.upper()
    return f"{item} ({name})"


def duration(seconds: float) -> str:
    """Format a time in seconds, minutes or hours, whichever suits its length."""
    if seconds < 120:
        return f"{seconds:.1f} s"
    return f"{seconds / 60:.1f} min" if seconds < 7200 else f"{seconds / 3600:.1f} h"


def last_part(path: str) -> str:
    """Return a file's or folder's name, without the folders above it, which are private."""
    return PureWindowsPath(path).name  # This kind of path knows both kinds of slash.


def short_paths(paths: Sequence[str]) -> dict[str, str]:
    """Map each path to its shortest ending that tells it from the others.

    Reports are passed on to other people, and the names of a user's folders are private.

    >>> list(short_paths(["/me/a/x.txt", "/me/b/x.txt", "/me/b/y.txt"]).values())
    ['a/x.txt', 'b/x.txt', 'y.txt']
    """
    names: dict[str, str] = {}
    ambiguous, parts = set(paths), 1
    while ambiguous:
        endings = {path: "/".join(path.split("/")[-parts:]) for path in ambiguous}
        counts = Counter(endings.values())
        names |= {path: ending for path, ending in endings.items() if counts[ending] == 1}
        ambiguous, parts = ambiguous - names.keys(), parts + 1
    return {path: names[path] for path in paths}
