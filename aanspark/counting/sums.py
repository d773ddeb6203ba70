"""Counting the rows of a frequency table: their uses, and the sentences and documents of those."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from aanspark.base.arrays import Positions
from aanspark.base.kernels.compiling import kernel
from aanspark.base.kernels.intrinsics import prefetch
from aanspark.base.kernels.strings import StringTable
from aanspark.language.sentences import Sentences
from aanspark.phrases.matcher import Matcher
from aanspark.study.schemas.table import SUMS
from aanspark.study.text import ShardText

Ids = NDArray[np.int32]

_COUNT, _SENTENCES, _DOCUMENTS, _LAST_SENTENCE = range(4)
_AHEAD = 16


class Column(NamedTuple):
    values: pa.Array
    """Strings."""
    rows: NDArray[np.integer]
    """Places in `values`, or -1 for null."""


class Uses(NamedTuple):
    """What a text holds of one table."""

    columns: dict[str, Column]
    rows: NDArray[np.int32]
    """Each use's row of the columns, in the order of the text."""
    offsets: Positions
    """Where each sentence's uses start in `rows`."""

    @classmethod
    def at(cls, text: Sentences, positions: Positions, columns: dict[str, Column]) -> "Uses":
        """Where each row is one use, at that position."""
        order = np.argsort(positions, kind="stable").astype(np.int32)
        order.flags.writeable = False  # As a text's tokens are, so that one kernel serves both.
        return cls(columns, order, _counts_before(positions.take(order), text.offsets))


@kernel
def _counts_before(positions: Positions, bounds: Positions) -> Positions:
    """`np.searchsorted`, in one walk along two rising arrays."""
    found, count = np.empty(len(bounds), np.int64), 0
    for at in range(len(bounds)):
        while count < len(positions) and positions[count] < bounds[at]:
            count += 1
        found[at] = count
    return found


def lemmas_at(matcher: Matcher, positions: Positions) -> Column:
    """Null where a position is -1."""
    types = matcher.text.tokens.take(positions)
    types[positions < 0] = -1
    return Column(matcher.kinds.lemmas, types)


class Rows(NamedTuple):
    """Of one table, in one task. A key is the numbers of its columns' strings."""

    keys: Ids
    sums: NDArray[np.int32]
    """A column for each of `SUMS`."""
    shared: Ids
    documents: Positions
    """A document that other tasks may have too is not in the sums. It stands here, once for each
    of its rows, which are in `shared`."""


class Sums:
    """The sums of one table over some texts."""

    def __init__(self) -> None:
        self._keys = StringTable()
        self._sums = np.zeros((0, 4), np.int32)
        self._sentences = self._width = 0
        self._shared: list[tuple[Ids, Positions]] = []

    def add(self, keys: list[Ids], uses: Uses, text: ShardText) -> None:
        """`keys` stand for the columns of `uses`."""
        ids, self._width = self._keys.add_rows(keys), len(keys)
        if len(self._keys) > len(self._sums):
            self._sums, before = np.zeros((2 * len(self._keys), 4), np.int32), self._sums
            self._sums[: len(before)] = before
        sentences = text.repeats, text.documents, text.whole
        self._shared.append(
            _add(ids, uses.rows, uses.offsets, *sentences, self._sentences, self._sums)
        )
        self._sentences += len(text)

    def rows(self) -> Rows:
        keys, sums = self._keys.rows(self._width), self._sums[: len(self._keys), : len(SUMS)]
        shared, documents = map(np.concatenate, zip(*self._shared, strict=True))
        if not (used := sums[:, _COUNT] > 0).all():  # The types of sentences that are left out.
            keys, sums, shared = keys[used], sums[used], (used.cumsum(dtype=np.int32) - 1)[shared]
        return Rows(keys, sums, shared, documents)


@kernel
def _add(
    ids: NDArray[np.int32],
    rows: NDArray[np.int32],
    offsets: Positions,
    repeats: NDArray[np.bool_],
    documents: Positions,
    whole: NDArray[np.bool_],
    before: int,
    sums: NDArray[np.int32],
) -> tuple[NDArray[np.int32], Positions]:
    """Returns each key of a document that is not whole, with that document. A task's tokens are
    far fewer than 2^31, so its sums fit."""
    shared, owners = np.empty(len(rows), np.int32), np.empty(len(rows), np.int64)
    count, opening, final = 0, 0, len(rows) - 1
    for sentence in range(len(repeats)):
        number, is_new, is_whole = before + sentence + 1, not repeats[sentence], whole[sentence]
        if sentence == 0 or documents[sentence] != documents[sentence - 1]:
            opening = number
        for use in range(offsets[sentence], offsets[sentence + 1]):
            prefetch(ids, rows[np.uint64(min(use + 2 * _AHEAD, final))])
            prefetch(sums, ids[np.uint32(rows[np.uint64(min(use + _AHEAD, final))])])
            key = np.uint32(ids[np.uint32(rows[np.uint64(use)])])
            last, sums[key, _LAST_SENTENCE] = sums[key, _LAST_SENTENCE], number
            sums[key, _COUNT] += 1
            sums[key, _SENTENCES] += is_new & (last != number)
            sums[key, _DOCUMENTS] += is_whole & (last < opening)
            if not is_whole and last < opening:
                shared[count], owners[count] = key, documents[sentence]
                count += 1
    return shared[:count].copy(), owners[:count].copy()
