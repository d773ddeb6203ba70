"""Counting the rows of a frequency table: their uses, and the sentences and documents of those."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from aanspark.io.arrays import Positions
from aanspark.kernels.compiling import kernel
from aanspark.kernels.intrinsics import PADDING
from aanspark.kernels.strings import StringTable
from aanspark.language.sentences import Sentences
from aanspark.phrases.matcher import Matcher
from aanspark.study.schemas.table import SUMS
from aanspark.study.text import ShardText

_COUNT, _SENTENCES, _DOCUMENTS, _LAST_SENTENCE = range(4)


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
        order = np.argsort(positions, kind="stable")
        return cls(columns, order.astype(np.int32), _counts_before(positions[order], text.offsets))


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
    return Column(matcher.kinds.lemmas, np.where(positions < 0, -1, matcher.text.tokens[positions]))


class Sums:
    """The sums of one table over some texts. A key is the numbers of its columns' strings."""

    def __init__(self) -> None:
        self._keys = StringTable()
        self._sums = np.zeros((0, 4), np.int32)
        self._sentences = 0
        self._shared: list[tuple[NDArray[np.int32], Positions]] = []

    def add(self, keys: NDArray[np.int32], uses: Uses, text: ShardText) -> None:
        """`keys` has a row for each row of the columns."""
        data = np.frombuffer(b"".join([keys.tobytes(), PADDING]), np.uint8)
        bounds = np.arange(len(keys) + 1) * (4 * keys.shape[1])
        ids = self._keys.add_spans(data, bounds[:-1], bounds[1:])
        self._sums = np.pad(self._sums, ((0, len(self._keys) - len(self._sums)), (0, 0)))
        sentences = text.repeats, text.documents, text.whole
        self._shared.append(
            _add(ids, uses.rows, uses.offsets, *sentences, self._sentences, self._sums)
        )
        self._sentences += len(text)

    def rows(self, width: int) -> tuple[NDArray[np.int32], dict[str, pa.Array]]:
        """Keys and their sums. A document that other tasks may have too is not counted: it gets a
        row of its own, in which its number is under `document`."""
        data = self._keys.strings().buffers()[2]
        keys = np.frombuffer(data, np.int32, len(self._keys) * width).reshape(-1, width)
        used = np.flatnonzero(self._sums[:, _COUNT])
        shared, documents = map(np.concatenate, zip(*self._shared, strict=True))
        sums = {
            name: pa.array(np.pad(self._sums[used, place].astype(np.int64), (0, len(shared))))
            for place, name in enumerate(SUMS)
        }
        documents = np.append(np.full(len(used), -1), documents)
        sums["document"] = pa.array(documents, mask=documents < 0)
        return keys[np.append(used, shared)], sums


def summed(rows: pa.Table) -> pa.Table:
    """The rows of several tasks, with one for each key."""
    keys = [name for name in rows.column_names if name not in (*SUMS, "document")]
    is_shared = rows["document"].is_valid()
    shared = rows.filter(is_shared).group_by(rows.column_names, use_threads=False).aggregate([])
    ones = pa.array(np.ones(len(shared), np.int64))
    shared = shared.set_column(shared.column_names.index("documents"), "documents", ones)
    rows = pa.concat_tables([rows.filter(pc.invert(is_shared)), shared])
    sums = rows.group_by(keys, use_threads=False).aggregate([(name, "sum") for name in SUMS])
    return sums.rename_columns({f"{name}_sum": name for name in SUMS})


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
    count = opening = 0
    for sentence in range(len(repeats)):
        number, is_new, is_whole = before + sentence + 1, not repeats[sentence], whole[sentence]
        if sentence == 0 or documents[sentence] != documents[sentence - 1]:
            opening = number
        for use in range(offsets[sentence], offsets[sentence + 1]):
            key = np.uint32(ids[np.uint32(rows[np.uint64(use)])])
            last, sums[key, _LAST_SENTENCE] = sums[key, _LAST_SENTENCE], number
            sums[key, _COUNT] += 1
            sums[key, _SENTENCES] += is_new & (last != number)
            sums[key, _DOCUMENTS] += is_whole & (last < opening)
            if not is_whole and last < opening:
                shared[count], owners[count] = key, documents[sentence]
                count += 1
    return shared[:count].copy(), owners[:count].copy()
