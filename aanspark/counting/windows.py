"""List the occurrences of items with the contexts inside a window, for `counting.window`.

`row_sums` adds up the contexts of the sentence around each occurrence. Here each occurrence's
window is written out as if it were a sentence of its own, so the same kernels can add them up.
"""

import numpy as np

from aanspark.base.kernels.compiling import kernel
from aanspark.counting.row_sums import ContextIds, Int32s, Int64s, ItemOccurrences, stream_type


def list_windows(
    tokens: Int32s,
    offsets: Int64s,
    item_of_type: Int32s,
    context_of_type: Int32s,
    phrase_items: Int64s,
    phrase_starts: Int64s,
    phrase_stops: Int64s,
    context_count: int,
    window: int,
) -> ItemOccurrences:
    """Return the occurrences of all items in a text, each with the contexts of its window.

    A window reaches `window` tokens beyond each end of the item, but never leaves the sentence.
    Every token takes up a place in it, punctuation too. The phrases are given by their item ids and
    their spans in `tokens`. The other arguments are those of `row_sums.list_occurrences`.
    """
    word_items, contexts = item_of_type[tokens], context_of_type[tokens]
    places = np.flatnonzero(word_items >= 0)
    items = np.concatenate([word_items[places], phrase_items]).astype(np.int32)
    starts, stops = np.append(places, phrase_starts), np.append(places + 1, phrase_stops)
    sentences = np.searchsorted(offsets, starts, side="right") - 1

    # Among the text's context tokens alone, each window is the range from `firsts` to `lasts`.
    is_context = contexts >= 0
    contexts_before = np.append(0, np.cumsum(is_context))
    firsts = contexts_before[np.maximum(starts - window, offsets[sentences])]
    lasts = contexts_before[np.minimum(stops + window, offsets[sentences + 1])]
    stream_starts = np.append(0, np.cumsum(lasts - firsts + 1))
    stream = np.empty(stream_starts[-1], stream_type(context_count))
    _write_windows(contexts[is_context], firsts, lasts, stream)
    return ItemOccurrences(items, stream_starts[:-1].astype(np.int32), stream)


@kernel
def _write_windows(contexts: Int32s, firsts: Int64s, lasts: Int64s, stream: ContextIds) -> None:
    """Write each window into `stream`: the number of its contexts, and then their ids."""
    size = 0
    for occurrence in range(len(firsts)):
        stream[size] = lasts[occurrence] - firsts[occurrence]
        size += 1
        for place in range(firsts[occurrence], lasts[occurrence]):
            stream[size] = contexts[place]
            size += 1
