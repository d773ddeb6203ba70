"""Number the distinct forms (spellings) in a text, so that the work on each is done only once."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aanspark.base.arrays import spans
from aanspark.base.kernels.compiling import kernel
from aanspark.base.kernels.strings import StringTable
from aanspark.corpus.tagger.characters import LF, Bytes, key_of
from aanspark.corpus.tagger.tokens import TokenSpans

Ints = NDArray[np.int32]
Longs = NDArray[np.int64]


class JoinedStrings(NamedTuple):
    """A list of strings that kernels can read, as UTF-8 with a line feed after each.

    String i is `data[bounds[i] : bounds[i + 1] - 1]`.
    """

    data: Bytes
    bounds: Longs

    @classmethod
    def split(cls, joined: bytes) -> "JoinedStrings":
        """Return the strings in some bytes that already have a line feed after each."""
        data = np.frombuffer(joined, np.uint8)
        return cls(data, np.concatenate([[0], np.flatnonzero(data == LF) + 1]))

    @classmethod
    def of(cls, strings: Iterable[str]) -> "JoinedStrings":
        return cls.split("".join(f"{string}\n" for string in strings).encode())

    def take(self, rows: NDArray[np.integer]) -> "JoinedStrings":
        sizes = np.diff(self.bounds)[rows]
        bounds = np.append(0, np.cumsum(sizes))
        offsets = np.arange(bounds[-1]) + np.repeat(self.bounds[rows] - bounds[:-1], sizes)
        return self.split(self.data[offsets].tobytes())

    def strings(self) -> list[str]:
        return self.data.tobytes().decode().split("\n")[:-1]


class Forms(NamedTuple):
    """The distinct forms of a text, in the order in which they first appear."""

    ids: Ints
    """Each token's row in `written` and `keys`."""
    written: JoinedStrings
    keys: JoinedStrings
    """The forms as the model knows them (see `key_of`)."""


def distinct_forms(text: Bytes, tokens: TokenSpans) -> Forms:
    table = StringTable()
    ids = table.add_spans(text, tokens.starts, tokens.ends)
    data, _, ends = spans(table.strings())
    joined = np.insert(data, ends, LF).tobytes()
    return Forms(
        ids, JoinedStrings.split(joined), JoinedStrings.split(key_of(joined.decode()).encode())
    )


@kernel
def totals(values: Longs, ids: Ints, bounds: Longs) -> Longs:
    """Sum the `values` of the tokens' forms over each range from `bounds[i]` to `bounds[i + 1]`.

    `values` has an item for each form, and `ids` has the form of each token.
    """
    sums = np.empty(len(bounds) - 1, np.int64)
    for number in range(len(sums)):
        total = 0
        for form in ids[bounds[number] : bounds[number + 1]]:
            total += values[np.uint32(form)]
        sums[number] = total
    return sums
