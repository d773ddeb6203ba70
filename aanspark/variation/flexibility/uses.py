"""Uses of two modifiers as arrays of numbers, which the statistics of flexibility work on.

The two orders of a pair are told apart by the alphabet, which has no meaning of its own here.
Throughout the package, `ahead` counts alphabetical order (*big red*) and `behind` counts the
reverse (*red big*).
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from aanspark.base.arrays import Flags, Positions, grouped, looked_up, numbers, sorting, taken


class Cells(NamedTuple):
    """A sparse table of counts, with a cell for each item and each text that uses it.

    An item is a pair or a triple. Every array has one entry per cell, and the cells are sorted by
    item and then by text.
    """

    item: Positions
    text: Positions
    ahead: np.ndarray
    """The number of the cell's uses that are in alphabetical order."""
    behind: np.ndarray
    """The number that are in the reverse order."""
    opening: Positions
    """The cell's first use in its text, as an index into the uses that were given to `of`."""

    @classmethod
    def of(cls, item: np.ndarray, text: Positions, alphabetical: Flags) -> "Cells":
        """Count uses, given the item, text and order of each. They must be in corpus order.

        >>> cells = Cells.of(np.array([0, 0, 0]), np.array([0, 0, 1]), np.array([1, 0, 1], bool))
        >>> cells.text.tolist(), cells.ahead.tolist(), cells.behind.tolist()
        ([0, 1], [1.0, 1.0], [1.0, 0.0])
        """
        text_count = np.int64(text.max(initial=0) + 1)
        opening, cell_of_use = grouped(item * text_count + text)
        ahead = np.bincount(cell_of_use, alphabetical)
        behind = np.bincount(cell_of_use, ~alphabetical)
        return cls(item[opening], text[opening], ahead, behind, opening)

    def at(self, rows: Positions | Flags) -> "Cells":
        """Return the cells that these indices or this mask select."""
        return Cells(*(column[rows] for column in self))


@dataclass(frozen=True)
class Pairs:
    """The distinct pairs of words among some uses, and the pair and order of each use."""

    words: pa.Array
    """The distinct words. They are sorted, so that no number depends on the corpus's shards."""
    members: Positions
    """A row for each pair, with its two words in alphabetical order, as indices into `words`."""
    pair: Positions
    """For each use, its row of `members`."""
    alphabetical: Flags
    """For each use, whether its words were written in alphabetical order."""

    @classmethod
    def of(cls, uses: pa.Table, rows: Positions | slice = slice(None)) -> "Pairs":
        """Find the pairs in the columns `first` and `second`. `rows` selects and orders the uses.

        >>> pairs = Pairs.of(pa.table({"first": ["red", "big"], "second": ["big", "red"]}))
        >>> pairs.words.to_pylist(), pairs.pair.tolist(), pairs.alphabetical.tolist()
        (['big', 'red'], [0, 0], [False, True])
        """
        both = pa.chunked_array([*uses["first"].chunks, *uses["second"].chunks], pa.string())
        words, ids = ranked(both)
        first, second = (slot_ids[rows] for slot_ids in ids.reshape(2, -1))
        earlier, later = np.minimum(first, second), np.maximum(first, second)
        first_uses, pair = grouped(earlier * np.int64(len(words)) + later)
        members = np.column_stack([earlier[first_uses], later[first_uses]]).astype(np.int64)
        return cls(words, members, pair.astype(np.int64), first < second)


def ranked(column: pa.ChunkedArray) -> tuple[pa.Array, np.ndarray]:
    """Return the sorted distinct values of a column, and each row's index among them."""
    encoded = column.dictionary_encode().combine_chunks()
    order = numbers(pc.sort_indices(encoded.dictionary)).astype(np.int64)
    ranks = sorting(order).astype(np.int32)
    return taken(encoded.dictionary, order), looked_up(ranks, numbers(encoded.indices))
