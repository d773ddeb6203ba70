"""Looking a phrase up in `occurrences`, whatever its pattern."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from aanspark.base.arrays import among, flags, numbers, taken
from aanspark.study.folder import StudyFolder
from aanspark.study.query.typed import Key

_USES_OF_PHRASES = """
    select phrase, pattern, first, second, noun, first_kind, second_kind, strict, document,
        sentence, position, length, repeat
    from {occurrences} where phrase in {texts} and "between" = 0
    order by sentence, position, length
"""


@dataclass(frozen=True)
class Recorded:
    """The uses of a phrase and of its reverse, a row for each."""

    pattern: str
    uses: pa.Table
    reverse: Key
    reverse_uses: pa.Table

    @property
    def both(self) -> pa.Table:
        return pa.concat_tables([self.uses, self.reverse_uses])

    @property
    def noun(self) -> str | None:
        return self.both["noun"][0].as_py()

    @property
    def modifiers(self) -> Key:
        """In the order that was asked for."""
        first, second = (self.both[slot][0].as_py() for slot in ("first", "second"))
        return (first, second) if len(self.uses) else (second, first)

    @property
    def kinds(self) -> list[str]:
        """The commonest of each of its two modifiers, in either order."""
        found = []
        for own, other in (("first_kind", "second_kind"), ("second_kind", "first_kind")):
            kinds = self.uses[own].to_pylist() + self.reverse_uses[other].to_pylist()
            found.append(max(sorted(set(kinds)), key=kinds.count))
        return found


def distinct(uses: pa.Table, column: str) -> int:
    return len(np.unique(numbers(uses[column])))


def recorded(study: StudyFolder, lemmas: Key, likeliest: str = "aan") -> Recorded | None:
    """None if neither order is on record, or the study has no such record. Words that fit
    several patterns are taken as the `likeliest`."""
    return next(recorded_each(study, [lemmas], likeliest))[1]


def recorded_each(
    study: StudyFolder, phrases: list[Key], likeliest: str = "aan"
) -> Iterator[tuple[Key, Recorded | None]]:
    """As `recorded`, for several phrases of one length, with one query."""
    if len(phrases[0]) < 2 or not study.has_table("occurrences"):
        return ((lemmas, None) for lemmas in phrases)
    texts = {" ".join(words) for lemmas in phrases for words in (lemmas, *_swaps(lemmas))}
    rows = study.query(_USES_OF_PHRASES, texts=texts)
    return ((lemmas, _record(rows, lemmas, likeliest)) for lemmas in phrases)


def _swaps(lemmas: Key) -> dict[Key, tuple[int, int]]:
    """Which two words are the modifiers depends on the pattern, and so is known only from a row."""
    return {
        (*lemmas[:i], lemmas[j], *lemmas[i + 1 : j], lemmas[i], *lemmas[j + 1 :]): (i, j)
        for j in reversed(range(len(lemmas)))
        for i in range(min(j, 2))
    }


def _record(rows: pa.Table, lemmas: Key, likeliest: str) -> Recorded | None:
    swaps = _swaps(lemmas)
    patterns = sorted(set(rows["pattern"].to_pylist()), key=lambda name: (name != likeliest, name))
    for pattern in patterns:
        for reverse, (i, j) in sorted(swaps.items(), key=lambda swap: swap[1]):
            own = _uses(rows, pattern, lemmas, lemmas[i], lemmas[j])
            other = _uses(rows, pattern, reverse, lemmas[j], lemmas[i])
            if len(own) or len(other):
                return Recorded(pattern, own, reverse, other)
    return None


def _uses(rows: pa.Table, pattern: str, words: Key, first: str, second: str) -> pa.Table:
    wanted = {"pattern": pattern, "phrase": " ".join(words), "first": first, "second": second}
    keep = np.all([flags(among(rows[name], [value])) for name, value in wanted.items()], axis=0)
    return taken(rows, np.flatnonzero(keep))
