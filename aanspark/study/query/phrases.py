"""Look up particular phrases in the table `occurrences`, whatever their pattern."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from aanspark.base.arrays import among, flags, numbers, taken
from aanspark.study.folder import StudyFolder
from aanspark.study.query.typed import Key
from aanspark.study.query.uses import NEIGHBOURS

_USES_OF_PHRASES = f"""
    select phrase, pattern, first, second, noun, first_kind, second_kind, strict, document,
        sentence, position, length, repeat
    from {NEIGHBOURS} where phrase in {{phrases}}
    order by sentence, position, length
"""


@dataclass(frozen=True)
class Recorded:
    """What `occurrences` holds of a phrase and of its reverse. Each use is one row."""

    pattern: str
    uses: pa.Table
    reverse: Key
    """The lemmas of the phrase with its two modifiers swapped."""
    reverse_uses: pa.Table

    @property
    def both(self) -> pa.Table:
        return pa.concat_tables([self.uses, self.reverse_uses])

    @property
    def noun(self) -> str | None:
        return self.both["noun"][0].as_py()

    @property
    def modifiers(self) -> Key:
        """The two modifiers, in the order that was asked for."""
        first, second = (self.both[slot][0].as_py() for slot in ("first", "second"))
        return (first, second) if len(self.uses) else (second, first)

    @property
    def kinds(self) -> list[str]:
        """The commonest kind of each of the two modifiers, over both orders."""
        commonest = []
        for column, in_reverse in (("first_kind", "second_kind"), ("second_kind", "first_kind")):
            kinds = Counter(
                self.uses[column].to_pylist() + self.reverse_uses[in_reverse].to_pylist()
            )
            commonest.append(max(sorted(kinds), key=kinds.__getitem__))
        return commonest


def count_distinct(uses: pa.Table, column: str) -> int:
    """Return how many distinct values a column of numbers, such as `document`, has."""
    return len(np.unique(numbers(uses[column])))


def recorded(study: StudyFolder, lemmas: Key, likeliest: str = "aan") -> Recorded | None:
    """Return the uses of a phrase and of its reverse, or None if neither is on record.

    `lemmas` are the phrase's words in written order. If they fit several patterns, the pattern
    `likeliest` is preferred.
    """
    return next(recorded_each(study, [lemmas], likeliest))[1]


def recorded_each(
    study: StudyFolder, phrases: list[Key], likeliest: str = "aan"
) -> Iterator[tuple[Key, Recorded | None]]:
    """Do what `recorded` does for several phrases of one length, with a single query."""
    if len(phrases[0]) < 2 or not study.has_table("occurrences"):
        return ((lemmas, None) for lemmas in phrases)
    wanted = {" ".join(words) for lemmas in phrases for words in (lemmas, *_swaps(lemmas))}
    rows = study.query(_USES_OF_PHRASES, phrases=wanted)
    return ((lemmas, _record(rows, lemmas, likeliest)) for lemmas in phrases)


def _swaps(lemmas: Key) -> dict[Key, tuple[int, int]]:
    """Return each possible reverse of a phrase, with the places of the two words that it swaps.

    Which words are the modifiers depends on the pattern, and so is known only once a row is found.
    In every pattern the first modifier is one of the first two words.
    """
    swaps = {}
    for later in reversed(range(len(lemmas))):
        for earlier in range(min(later, 2)):
            words = list(lemmas)
            words[earlier], words[later] = words[later], words[earlier]
            swaps[tuple(words)] = earlier, later
    return swaps


def _record(rows: pa.Table, lemmas: Key, likeliest: str) -> Recorded | None:
    """Return the first pattern and choice of modifiers for which `rows` has either order."""
    swaps = sorted(_swaps(lemmas).items(), key=lambda swap: swap[1])
    patterns = sorted(set(rows["pattern"].to_pylist()), key=lambda name: (name != likeliest, name))
    for pattern in patterns:
        for reverse, (earlier, later) in swaps:
            uses = _rows_of(rows, pattern, lemmas, lemmas[earlier], lemmas[later])
            reverse_uses = _rows_of(rows, pattern, reverse, lemmas[later], lemmas[earlier])
            if len(uses) or len(reverse_uses):
                return Recorded(pattern, uses, reverse, reverse_uses)
    return None


def _rows_of(rows: pa.Table, pattern: str, words: Key, first: str, second: str) -> pa.Table:
    return rows_where(rows, pattern=pattern, phrase=" ".join(words), first=first, second=second)


def rows_where(rows: pa.Table, **wanted: str) -> pa.Table:
    """Return the rows that have these strings in the columns of these names."""
    keep = np.all([flags(among(rows[name], [value])) for name, value in wanted.items()], axis=0)
    return taken(rows, np.flatnonzero(keep))
