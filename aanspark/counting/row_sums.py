"""The kernels that count co-occurrences.

The result is a sparse matrix with a row for each item and a column for each context word. A cell
counts how often that context shares a sentence with an occurrence of that item. Adding to the
matrix token by token would miss the processor's cache on nearly every addition, so it is built one
row at a time:

1. `list_occurrences` reduces a text to a *stream*, which has only the context ids of each
   sentence, and lists each occurrence of an item with its sentence.
2. `OccurrenceIndex` groups those occurrences by item. It is an inverted index.
3. `OccurrenceIndex.blocks` sums each item's sentences in one dense array that fits the cache, and
   stores the non-zero cells compactly for the shuffle. This is the row-by-row method of sparse
   matrix multiplication (Gustavson's algorithm).
4. After the shuffle, `merge_blocks` adds up the blocks of all tasks.

Two idioms recur. Indices are cast to unsigned types, which spares numba its test for negative ones.
And to filter without a branch, a loop always writes to the next free place and then advances by 0
or 1, which is why buffers have one spare place.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aanspark.base.kernels.compiling import kernel
from aanspark.base.kernels.intrinsics import prefetch

Int32s = NDArray[np.int32]
Int64s = NDArray[np.int64]
ContextIds = NDArray[np.unsignedinteger]

_BLOCK_CELLS = 4_000_000
"""The approximate number of cells in a full block."""
_BYTE_MAX = 255
"""The largest count in a byte. It means that the true count is stored separately."""
_PREFETCH_AHEAD = 12
"""How many occurrences ahead a sentence is fetched into the cache."""


class ItemOccurrences(NamedTuple):
    """The occurrences of items in one text, and the contexts of that text's sentences."""

    items: Int32s
    """The item id of each occurrence."""
    sentences: Int32s
    """For each occurrence, where its sentence starts in `stream`."""
    stream: ContextIds
    """For each sentence in turn, the number of its context tokens and then their ids."""


class RowBlock(NamedTuple):
    """One task's sums for consecutive rows, in compressed sparse row (CSR) form.

    A cell usually takes three bytes: two for its column and one for its count. The columns of a row
    are not sorted.
    """

    first_row: int
    ends: Int32s
    """Row `first_row + i` has the cells from `ends[i]` to `ends[i + 1]`."""
    columns: ContextIds
    counts: NDArray[np.uint8]
    """The count of each cell, or `_BYTE_MAX` if the count is at least that."""
    large_counts: Int64s
    """The true counts of the cells that have `_BYTE_MAX`, in order."""
    large_ends: Int32s
    """The bounds of each row in `large_counts`, as `ends` has them for `counts`."""


def stream_type(context_count: int) -> type[np.unsignedinteger]:
    """Return the smallest type for a stream of contexts.

    The stream also holds the lengths of sentences, so one byte would never be enough. Two are,
    since the readers allow no sentence of more than 10,000 tokens.
    """
    return np.uint16 if context_count < 1 << 16 else np.uint32


def list_occurrences(
    tokens: Int32s,
    offsets: Int64s,
    item_of_type: Int32s,
    context_of_type: Int32s,
    phrase_items: Int32s,
    phrase_sentences: Int64s,
    context_count: int,
) -> ItemOccurrences:
    """Return the occurrences of all items in a text, and the text's stream of contexts.

    Args:
        tokens: The type of each token.
        offsets: Where each sentence starts in `tokens`, and then where the last one ends.
        item_of_type: The item id of each type, or -1. Items that are words are found by this.
        context_of_type: The context id of each type, or -1.
        phrase_items: The item id of each occurrence of a phrase, which the caller has found.
        phrase_sentences: The index of the sentence of each of those occurrences.
        context_count: The number of context words.
    """
    stream = np.empty(len(tokens) + len(offsets), stream_type(context_count))
    items, sentences = (np.empty(len(tokens) + 1, np.int32) for _ in range(2))
    starts = np.empty(len(offsets) - 1, np.int32)
    ids_of_type = np.stack([item_of_type, context_of_type], axis=1)
    item_count, size = _scan(tokens, offsets, ids_of_type, items, sentences, stream, starts)
    return ItemOccurrences(
        np.concatenate([items[:item_count], phrase_items]),
        np.concatenate([sentences[:item_count], starts[phrase_sentences]]),
        stream[:size].copy(),
    )


@kernel
def _scan(
    tokens: Int32s,
    offsets: Int64s,
    ids_of_type: Int32s,
    items: Int32s,
    sentences: Int32s,
    stream: ContextIds,
    starts: Int32s,
) -> tuple[int, int]:
    """Fill `items`, `sentences` and `stream` as in `ItemOccurrences`, in one pass over a text.

    `ids_of_type` has each type's item id and context id side by side. `starts` receives each
    sentence's start in the stream. Return the number of occurrences and the length of the stream.
    """
    item_count = size = np.uint64(0)
    for sentence in range(len(starts)):
        start = size
        starts[sentence] = start
        size += np.uint64(1)
        for position in range(offsets[sentence], offsets[sentence + 1]):
            # Write always, and advance only for a real id. A branch here would be mispredicted.
            token = np.uint32(tokens[np.uint64(position)])
            item, context = ids_of_type[token, 0], ids_of_type[token, 1]
            items[item_count], sentences[item_count], stream[size] = item, start, context
            item_count += np.uint64(item >= 0)
            size += np.uint64(context >= 0)
        stream[start] = size - start - np.uint64(1)
    return int(item_count), int(size)


class OccurrenceIndex:
    """An inverted index from each item to the sentences of its occurrences, in one task's texts.

    `counts` has the number of occurrences of each item.
    """

    def __init__(self, parts: list[ItemOccurrences], item_count: int) -> None:
        """Group the occurrences by a counting sort. `parts` is emptied, to free its memory."""
        self.counts = np.zeros(item_count, np.int64)
        for part in parts:
            _tally(part.items, self.counts)
        self._item_ends = np.concatenate([[0], np.cumsum(self.counts)])
        # The padding lets `_sum_rows` prefetch beyond the last occurrence.
        self._sentences = np.zeros(self._item_ends[-1] + _PREFETCH_AHEAD, np.uint32)
        self._stream = np.concatenate([part.stream for part in parts])
        self._scratch: list[np.ndarray] | None = None
        next_free, stream_offset = self._item_ends[:-1].copy(), 0
        while parts:
            part = parts.pop(0)
            _place(part.items, part.sentences, stream_offset, next_free, self._sentences)
            stream_offset += len(part.stream)

    def blocks(
        self, start: int, stop: int, own_contexts: Int32s, context_count: int
    ) -> Iterator[RowBlock]:
        """Yield the sums of the rows from `start` to `stop`, in blocks of limited size.

        `own_contexts` has a row for each item, with the context ids of the item's own words or -1.
        """
        if self._scratch is None or len(self._scratch[0]) <= _BLOCK_CELLS + context_count:
            dtypes = (self._stream.dtype, np.uint8, np.int64)
            self._scratch = [np.empty(_BLOCK_CELLS + context_count + 1, dtype) for dtype in dtypes]
        columns, counts, large_counts = self._scratch
        ends, large_ends = (np.zeros(stop - start + 1, np.int32) for _ in range(2))
        while start < stop:
            size = stop - start + 1
            block = RowBlock(start, ends[:size], columns, counts, large_counts, large_ends[:size])
            rows = _sum_rows(
                self._item_ends, self._sentences, self._stream, own_contexts, context_count, *block
            )
            cells, large_cells = ends[rows], large_ends[rows]
            # Spark holds every block of a task until the shuffle. A view would keep the whole of
            # its buffer reserved, so the buffers are reused and their filled parts are copied.
            yield RowBlock(
                start,
                ends[: rows + 1].copy(),
                columns[:cells].copy(),
                counts[:cells].copy(),
                large_counts[:large_cells].copy(),
                large_ends[: rows + 1].copy(),
            )
            start += rows


@kernel
def _tally(items: Int32s, counts: Int64s) -> None:
    """Count each item's occurrences: the first pass of the counting sort."""
    for item in items:
        counts[np.uint32(item)] += 1


@kernel
def _place(
    items: Int32s,
    sentences: Int32s,
    stream_offset: int,
    next_free: Int64s,
    sorted_sentences: NDArray[np.uint32],
) -> None:
    """Put each occurrence's sentence in its item's next free place: the sort's second pass.

    `stream_offset` is where this text's stream starts in the joined stream of all texts.
    """
    for i in range(len(items)):
        item = np.uint32(items[i])
        sorted_sentences[np.uint64(next_free[item])] = stream_offset + sentences[i]
        next_free[item] += 1


@kernel
def _sum_rows(
    item_ends: Int64s,
    sentences: NDArray[np.uint32],
    stream: ContextIds,
    own_contexts: Int32s,
    context_count: int,
    first_row: int,
    ends: Int32s,
    columns: ContextIds,
    counts: NDArray[np.uint8],
    large_counts: Int64s,
    large_ends: Int32s,
) -> int:
    """Sum rows into a block until all are done or another might not fit. Return how many are done.

    The sentences of item i are `sentences[item_ends[i] : item_ends[i + 1]]`, as starts in `stream`.
    The arguments from `first_row` on are the fields of the `RowBlock` to fill.
    """
    sums = np.zeros(context_count, np.int64)
    touched = np.empty(context_count + 1, np.uint32)
    all_contexts = np.empty(context_count, np.uint32)
    for context_id in range(context_count):
        all_contexts[context_id] = context_id
    rows = cells = large_cells = 0
    while rows + 1 < len(ends) and cells + context_count < len(columns):
        item = first_row + rows
        # Count the contexts of each sentence that has the item. For a rare item, each is listed
        # when it is new. For a common one it is faster to look through all of them afterwards.
        is_common, distinct = (
            item_ends[item + 1] - item_ends[item] > context_count // 8,
            np.uint64(0),
        )
        for occurrence in range(item_ends[item], item_ends[item + 1]):
            prefetch(stream, sentences[occurrence + _PREFETCH_AHEAD])
            start = np.uint64(sentences[occurrence]) + np.uint64(1)
            stop = start + np.uint64(stream[start - np.uint64(1)])
            if is_common:
                for position in range(start, stop):
                    sums[stream[position]] += 1
                continue
            for position in range(start, stop):
                context = stream[position]
                touched[distinct] = context
                distinct += np.uint64(sums[context] == 0)
                sums[context] += 1
        # An occurrence is not its own context, so take its words out again.
        for context_of_word in own_contexts[item]:
            if context_of_word >= 0:
                sums[context_of_word] -= item_ends[item + 1] - item_ends[item]
        # Move the non-zero sums into the block, and leave `sums` clear for the next row.
        for column in all_contexts if is_common else touched[:distinct]:
            count = sums[column]
            sums[column] = 0
            columns[np.uint64(cells)], counts[np.uint64(cells)] = column, min(count, _BYTE_MAX)
            cells += count > 0
            if count >= _BYTE_MAX:
                large_counts[large_cells] = count
                large_cells += 1
        rows += 1
        ends[rows], large_ends[rows] = cells, large_cells
    return rows


def merge_blocks(
    blocks: list[RowBlock], start: int, stop: int, context_count: int
) -> Iterator[tuple[Int32s, Int32s, Int64s]]:
    """Add up the blocks of all tasks for the rows from `start` to `stop`.

    Yield the rows, columns and counts of the non-zero cells, sorted by row and column. They come
    from a dense window of a few rows, which is small enough for the cache and slides down the
    matrix.
    """
    window_rows = max(1, 500_000 // max(context_count, 1))
    sums = np.zeros((window_rows, context_count), np.int64)
    rows, columns = np.empty((2, sums.size + 1), np.int32)
    counts = np.empty(sums.size + 1, np.int64)
    for window_start in range(start, stop, window_rows):
        window = sums[: stop - window_start]
        for block in blocks:
            if (
                block.first_row < window_start + window_rows
                and window_start < block.first_row + len(block.ends) - 1
            ):
                _add_block(window, window_start, *block)
        size = _take_cells(window, window_start, rows, columns, counts)
        yield rows[:size].copy(), columns[:size].copy(), counts[:size].copy()


@kernel
def _add_block(
    sums: Int64s,
    window_start: int,
    first_row: int,
    ends: Int32s,
    columns: ContextIds,
    counts: NDArray[np.uint8],
    large_counts: Int64s,
    large_ends: Int32s,
) -> None:
    """Add the rows of a block that lie in the window `sums`, whose first row is `window_start`.

    The remaining arguments are the fields of the `RowBlock`.
    """
    for row in range(
        max(window_start, first_row), min(window_start + len(sums), first_row + len(ends) - 1)
    ):
        row_sums = sums[row - window_start]
        next_large = large_ends[row - first_row]
        for cell in range(np.uint32(ends[row - first_row]), np.uint32(ends[row - first_row + 1])):
            count = np.int64(counts[cell])
            if count == _BYTE_MAX:
                count = large_counts[next_large]
                next_large += 1
            row_sums[columns[cell]] += count


@kernel
def _take_cells(
    sums: Int64s, window_start: int, rows: Int32s, columns: Int32s, counts: Int64s
) -> int:
    """Move the window's non-zero cells into `rows`, `columns` and `counts`. Return their number.

    The window is left full of zeros, ready for the next rows.
    """
    size = np.uint64(0)
    for row in range(len(sums)):
        values, first = sums[row], size
        for column in range(len(values)):
            columns[size] = column
            size += np.uint64(values[column] != 0)
        for cell in range(first, size):
            context = np.uint32(columns[cell])
            rows[cell], counts[cell] = window_start + row, values[context]
            values[context] = 0
    return int(size)
