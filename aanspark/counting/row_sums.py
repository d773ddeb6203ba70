"""The kernels that count co-occurrences.

Adding to a matrix token by token misses the cache on nearly every addition. Instead each item's
occurrences are listed together, and its row is summed on its own in an array that fits the cache.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aanspark.base.kernels.compiling import kernel
from aanspark.base.kernels.intrinsics import prefetch

Int32s = NDArray[np.int32]
Int64s = NDArray[np.int64]
Contexts = NDArray[np.unsignedinteger]

_BLOCK_CELLS = 4_000_000
_SMALL = 255
_AHEAD = 12


class Occurrences(NamedTuple):
    items: Int32s
    sentences: Int32s
    """Where each occurrence's sentence starts in `contexts`."""
    contexts: Contexts
    """For each sentence the number of its context tokens, and then their ids."""


class Block(NamedTuple):
    """Partial sums of some neighbouring rows, at three bytes a cell."""

    first_row: int
    ends: Int32s
    """Row `first_row + i` has the cells from `ends[i]` to `ends[i + 1]`."""
    columns: Contexts
    counts: NDArray[np.uint8]
    """`_SMALL` where the count is that or more."""
    large: Int64s
    """The counts of those cells, in order."""
    large_ends: Int32s


def list_occurrences(
    tokens: Int32s,
    offsets: Int64s,
    item_of_type: Int32s,
    context_of_type: Int32s,
    phrase_items: Int32s,
    phrase_sentences: Int64s,
    contexts: int,
) -> Occurrences:
    """The occurrences of words, which are found here, and of the phrases given."""
    # The sentence's length has to fit as well as the ids.
    kind: type[np.unsignedinteger] = np.uint16 if contexts < 1 << 16 else np.uint32
    stream = np.empty(len(tokens) + len(offsets), kind)
    items, sentences = (np.empty(len(tokens) + 1, np.int32) for _ in range(2))
    starts = np.empty(len(offsets) - 1, np.int32)
    of_type = np.stack([item_of_type, context_of_type], axis=1)
    found, size = _scan(tokens, offsets, of_type, items, sentences, stream, starts)
    return Occurrences(
        np.concatenate([items[:found], phrase_items]),
        np.concatenate([sentences[:found], starts[phrase_sentences]]),
        stream[:size].copy(),
    )


@kernel
def _scan(
    tokens: Int32s,
    offsets: Int64s,
    of_type: Int32s,
    items: Int32s,
    sentences: Int32s,
    stream: Contexts,
    starts: Int32s,
) -> tuple[int, int]:
    found = size = np.uint64(0)
    for sentence in range(len(starts)):
        start = size
        starts[sentence] = start
        size += np.uint64(1)
        for position in range(offsets[sentence], offsets[sentence + 1]):
            # Always write, and step on only if it counted: a branch here could not be predicted.
            token = np.uint32(tokens[np.uint64(position)])
            item, context = of_type[token, 0], of_type[token, 1]
            items[found], sentences[found], stream[size] = item, start, context
            found += np.uint64(item >= 0)
            size += np.uint64(context >= 0)
        stream[start] = size - start - np.uint64(1)
    return int(found), int(size)


class Index:
    """For each item, the sentences of its occurrences."""

    def __init__(self, parts: list[Occurrences], items: int) -> None:
        """Empties `parts` as it goes, to save memory."""
        self.counts = np.zeros(items, np.int64)
        for part in parts:
            _tally(part.items, self.counts)
        self._ends = np.concatenate([[0], np.cumsum(self.counts)])
        self._sentences = np.zeros(self._ends[-1] + _AHEAD, np.uint32)
        self._stream = np.concatenate([part.contexts for part in parts])
        self._scratch: list[np.ndarray] | None = None
        places, before = self._ends[:-1].copy(), 0
        while parts:
            part = parts.pop(0)
            _place(part.items, part.sentences, before, places, self._sentences)
            before += len(part.contexts)

    def blocks(self, start: int, stop: int, own: Int32s, contexts: int) -> Iterator[Block]:
        """The rows from `start` to `stop`. `own` has the context ids of each item's own words."""
        if self._scratch is None or len(self._scratch[0]) <= _BLOCK_CELLS + contexts:
            kinds = (self._stream.dtype, np.uint8, np.int64)
            self._scratch = [np.empty(_BLOCK_CELLS + contexts + 1, kind) for kind in kinds]
        columns, counts, large = self._scratch
        ends, large_ends = (np.zeros(stop - start + 1, np.int32) for _ in range(2))
        while start < stop:
            size = stop - start + 1
            block = Block(start, ends[:size], columns, counts, large, large_ends[:size])
            rows = _sum_rows(self._ends, self._sentences, self._stream, own, contexts, *block)
            cells, large_cells = ends[rows], large_ends[rows]
            # Spark holds every block of a task until the shuffle. A view would keep the whole of
            # its buffer reserved, so the buffers are reused and their filled parts are copied.
            yield Block(
                start,
                ends[: rows + 1].copy(),
                columns[:cells].copy(),
                counts[:cells].copy(),
                large[:large_cells].copy(),
                large_ends[: rows + 1].copy(),
            )
            start += rows


@kernel
def _tally(items: Int32s, counts: Int64s) -> None:
    for item in items:
        counts[np.uint32(item)] += 1


@kernel
def _place(
    items: Int32s, sentences: Int32s, before: int, places: Int64s, into: NDArray[np.uint32]
) -> None:
    for i in range(len(items)):
        item = np.uint32(items[i])
        into[np.uint64(places[item])] = before + sentences[i]
        places[item] += 1


@kernel
def _sum_rows(
    item_ends: Int64s,
    sentences: NDArray[np.uint32],
    stream: Contexts,
    own: Int32s,
    contexts: int,
    first_row: int,
    ends: Int32s,
    columns: Contexts,
    counts: NDArray[np.uint8],
    large: Int64s,
    large_ends: Int32s,
) -> int:
    """Fill a block until its rows are done or it has no room for another. Returns how many."""
    sums = np.zeros(contexts, np.int64)
    touched = np.empty(contexts + 1, np.uint32)
    rows = cells = large_cells = 0
    while rows + 1 < len(ends) and cells + contexts < len(columns):
        item = first_row + rows
        distinct = np.uint64(0)
        for occurrence in range(item_ends[item], item_ends[item + 1]):
            prefetch(stream, sentences[occurrence + _AHEAD])
            start = np.uint64(sentences[occurrence]) + np.uint64(1)
            for position in range(start, start + np.uint64(stream[start - np.uint64(1)])):
                context = stream[position]
                touched[distinct] = context
                distinct += np.uint64(sums[context] == 0)
                sums[context] += 1
        for context_of_word in own[item]:
            if context_of_word >= 0:
                sums[context_of_word] -= item_ends[item + 1] - item_ends[item]
        for column in touched[:distinct]:
            count = sums[column]
            sums[column] = 0
            columns[np.uint64(cells)], counts[np.uint64(cells)] = column, min(count, _SMALL)
            cells += count > 0
            if count >= _SMALL:
                large[large_cells] = count
                large_cells += 1
        rows += 1
        ends[rows], large_ends[rows] = cells, large_cells
    return rows


def merge_blocks(
    blocks: list[Block], start: int, stop: int, contexts: int
) -> Iterator[tuple[Int32s, Int32s, Int64s]]:
    """The non-zero cells of the rows from `start` to `stop`, in order, a few rows at a time."""
    step = max(1, 500_000 // max(contexts, 1))
    sums = np.zeros((step, contexts), np.int64)
    rows, columns = np.empty((2, sums.size + 1), np.int32)
    counts = np.empty(sums.size + 1, np.int64)
    for top in range(start, stop, step):
        window = sums[: stop - top]
        for block in blocks:
            if block.first_row < top + step and top < block.first_row + len(block.ends) - 1:
                _add_block(window, top, *block)
        size = _take_cells(window, top, rows, columns, counts)
        yield rows[:size].copy(), columns[:size].copy(), counts[:size].copy()


@kernel
def _add_block(
    sums: Int64s,
    top: int,
    first_row: int,
    ends: Int32s,
    columns: Contexts,
    counts: NDArray[np.uint8],
    large: Int64s,
    large_ends: Int32s,
) -> None:
    for row in range(max(top, first_row), min(top + len(sums), first_row + len(ends) - 1)):
        into = sums[row - top]
        next_large = large_ends[row - first_row]
        for cell in range(np.uint32(ends[row - first_row]), np.uint32(ends[row - first_row + 1])):
            count = np.int64(counts[cell])
            if count == _SMALL:
                count = large[next_large]
                next_large += 1
            into[columns[cell]] += count


@kernel
def _take_cells(sums: Int64s, top: int, rows: Int32s, columns: Int32s, counts: Int64s) -> int:
    """Move the non-zero cells out, and leave zeros."""
    size = np.uint64(0)
    for row in range(len(sums)):
        values, first = sums[row], size
        for column in range(len(values)):
            columns[size] = column
            size += np.uint64(values[column] != 0)
        for cell in range(first, size):
            context = np.uint32(columns[cell])
            rows[cell], counts[cell] = top + row, values[context]
            values[context] = 0
    return int(size)
