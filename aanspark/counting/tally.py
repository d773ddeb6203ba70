"""Counting the rows of a frequency table: their uses, and the distinct sentences that hold them."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from aanspark.io.arrays import Positions
from aanspark.kernels.compiling import kernel
from aanspark.kernels.intrinsics import PADDING
from aanspark.kernels.strings import StringTable
from aanspark.language.sentences import Sentences
from aanspark.phrases.matcher import Matcher
from aanspark.study.text import ShardText

SUMS = ("count", "sentences")
_COUNT, _SENTENCES, _LAST_SENTENCE = range(3)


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
        sizes = np.bincount(text.sentence_of(positions[order]), minlength=len(text))
        return cls(columns, order.astype(np.int32), np.append(0, np.cumsum(sizes)))


def lemmas_at(matcher: Matcher, positions: Positions) -> Column:
    """Null where a position is -1."""
    return Column(matcher.kinds.lemmas, np.where(positions < 0, -1, matcher.text.tokens[positions]))


class Tally:
    """The sums of one table over some texts. A key is the numbers of its columns' strings."""

    def __init__(self) -> None:
        self._keys = StringTable()
        self._sums = np.zeros((0, 3), np.int32)
        self._sentences = 0

    def add(self, keys: NDArray[np.int32], uses: Uses, text: ShardText) -> None:
        """`keys` has a row for each row of the columns."""
        data = np.frombuffer(b"".join([keys.tobytes(), PADDING]), np.uint8)
        bounds = np.arange(len(keys) + 1) * (4 * keys.shape[1])
        ids = self._keys.add_spans(data, bounds[:-1], bounds[1:])
        self._sums = np.pad(self._sums, ((0, len(self._keys) - len(self._sums)), (0, 0)))
        _add(ids, uses.rows, uses.offsets, text.repeats, self._sentences, self._sums)
        self._sentences += len(text.rows)

    def rows(self, width: int) -> tuple[NDArray[np.int32], dict[str, NDArray[np.int64]]]:
        """The keys that were used, and their sums."""
        keys = np.frombuffer(self._keys.strings().buffers()[2], np.int32, len(self._keys) * width)
        used = self._sums[:, _COUNT] > 0
        sums = {name: self._sums[used, place].astype(np.int64) for place, name in enumerate(SUMS)}
        return keys.reshape(-1, width)[used], sums


@kernel
def _add(
    ids: NDArray[np.int32],
    rows: NDArray[np.int32],
    offsets: Positions,
    repeats: NDArray[np.bool_],
    before: int,
    sums: NDArray[np.int32],
) -> None:
    """A task's tokens are far fewer than 2^31, so its sums fit."""
    for sentence in range(len(repeats)):
        number, is_new = before + sentence + 1, not repeats[sentence]
        for use in range(offsets[sentence], offsets[sentence + 1]):
            key = np.uint32(ids[np.uint32(rows[np.uint64(use)])])
            sums[key, _COUNT] += 1
            sums[key, _SENTENCES] += is_new & (sums[key, _LAST_SENTENCE] != number)
            sums[key, _LAST_SENTENCE] = number
