"""Uses of two modifiers as arrays of numbers, which the statistics of flexibility work on."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from aanspark.base.arrays import Flags, Positions, grouped, looked_up, numbers, sorting, taken


class Cells(NamedTuple):
    """The uses of an item (a pair or a triple) in a text, in order of item."""

    item: Positions
    text: Positions
    ahead: np.ndarray
    """The uses in alphabetical order."""
    behind: np.ndarray
    opening: Positions
    """The first of them, as a row of the uses."""

    @classmethod
    def of(cls, item: np.ndarray, text: Positions, alphabetical: Flags) -> "Cells":
        """From uses in corpus order."""
        opening, cell = grouped(item * np.int64(text.max(initial=0) + 1) + text)
        ahead, behind = (np.bincount(cell, w) for w in (alphabetical, ~alphabetical))
        return cls(item[opening], text[opening], ahead, behind, opening)

    def at(self, rows: Positions | Flags) -> "Cells":
        return Cells(*(column[rows] for column in self))


@dataclass(frozen=True)
class Pairs:
    """Uses, numbered by their two words in either order."""

    words: pa.Array
    """Sorted, so that nothing depends on how the corpus was cut into shards."""
    members: Positions
    """For each pair, its two words in alphabetical order."""
    pair: Positions
    alphabetical: Flags
    """Of each use."""

    @classmethod
    def of(cls, uses: pa.Table, rows: Positions | slice = slice(None)) -> "Pairs":
        both = pa.chunked_array([*uses["first"].chunks, *uses["second"].chunks], pa.string())
        words, ids = ranked(both)
        first, second = (own[rows] for own in ids.reshape(2, -1))
        low, high = np.minimum(first, second), np.maximum(first, second)
        firsts, pair = grouped(low * np.int64(len(words)) + high)
        members = np.column_stack([low[firsts], high[firsts]]).astype(np.int64)
        return cls(words, members, pair.astype(np.int64), first < second)


def ranked(column: pa.ChunkedArray) -> tuple[pa.Array, np.ndarray]:
    """The distinct values in order, and the place of each row's."""
    coded = column.dictionary_encode().combine_chunks()
    order = numbers(pc.sort_indices(coded.dictionary)).astype(np.int64)
    ranks = sorting(order).astype(np.int32)
    return taken(coded.dictionary, order), looked_up(ranks, numbers(coded.indices))
