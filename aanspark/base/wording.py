"""How the report writes numbers, lists, names and paths."""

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
    return MISSING if value is None else f"{value:z,.{places}f}".replace("-", "−")


def whole(value: float | None) -> str:
    return fixed(value, 0)


def percent(share: float | None) -> str:
    return MISSING if share is None else f"{share:.1%}"


def p_value(p: float | None) -> str:
    return "<0.001" if p is not None and p < 0.001 else fixed(p, 3)


def interval(low: float | None, high: float | None, places: int = 2) -> str:
    return MISSING if low is None else f"{fixed(low, places)} to {fixed(high, places)}"


def large(count: int) -> str:
    for size, name in ((10**9, "billion"), (10**6, "million")):
        if count >= size:
            return f"{count / size:.1f} {name}"
    return whole(count)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def listed(words: Iterable[str]) -> str:
    *others, last = words
    return f"{', '.join(others)} and {last}" if others else last


def with_class(item: str, kind: str) -> str:
    """An item of the vocabulary that stands there twice, such as the adjective and noun *epic*."""
    name = {"adj": "adjective", "noun": "noun"}.get(kind) or kind.upper()
    return f"{item} ({name})"


def duration(seconds: float) -> str:
    if seconds < 120:
        return f"{seconds:.1f} s"
    return f"{seconds / 60:.1f} min" if seconds < 7200 else f"{seconds / 3600:.1f} h"


def last_part(path: str) -> str:
    """Return a file's or folder's name, without the folders above it, which are private."""
    return PureWindowsPath(path).name  # This kind of path knows both kinds of slash.


def short_paths(paths: Sequence[str]) -> dict[str, str]:
    """The fewest last parts that tell paths apart: reports travel, and folders are private."""
    names: dict[str, str] = {}
    waiting, parts = set(paths), 1
    while waiting:
        endings = {path: "/".join(path.split("/")[-parts:]) for path in waiting}
        uses = Counter(endings.values())
        names |= {path: ending for path, ending in endings.items() if uses[ending] == 1}
        waiting, parts = waiting - names.keys(), parts + 1
    return {path: names[path] for path in paths}
