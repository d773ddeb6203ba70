"""Looking a phrase up in `occurrences`, whatever its pattern."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from aanspark.api.lookup import Key, indexed_rows
from aanspark.io.arrays import among, flags, numbers, taken
from aanspark.study.folder import StudyFolder

_COLUMNS = [
    "phrase", "pattern", "first", "second", "noun", "first_kind", "second_kind", "between",
    "strict", "document", "sentence", "position", "length", "repeat",
]  # fmt: skip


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
    if len(lemmas) < 2 or not study.has_table("occurrences"):
        return None
    # Which two words are the modifiers depends on the pattern, and so is known only from a row.
    swaps = {
        (*lemmas[:i], lemmas[j], *lemmas[i + 1 : j], lemmas[i], *lemmas[j + 1 :]): (i, j)
        for j in reversed(range(len(lemmas)))
        for i in range(min(j, 2))
    }
    texts = {" ".join(words) for words in (lemmas, *swaps)}
    rows = indexed_rows(study, "occurrences", "phrase", texts, _COLUMNS)
    rows = taken(rows, np.flatnonzero(numbers(rows["between"]) == 0)) if len(rows) else rows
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
