"""The columns of a batch's distinct token lines."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from aanspark.base.arrays import Bytes, flags, replaced, rows_holding
from aanspark.base.kernels.compiling import kernel
from aanspark.base.kernels.intrinsics import copy_bytes, lowest_bit, places_of
from aanspark.base.kernels.strings import padded_spans
from aanspark.corpus.formats.arcs import written
from aanspark.corpus.formats.lexicon import MALFORMED, NO_TOKEN, Lexicon, decoded, make_lexicon
from aanspark.corpus.formats.marks import unescaped
from aanspark.corpus.source import Layout

Spans = NDArray[np.int32]

_TAB, _RETURN, _SPACE = b"\t\r "
_MAX_FIELDS = 1000
_EMPTY_SPACE = r"^(\d+\t)?[ \t]*\t(SPACE|_SP)(\s|$)"


@kernel
def _split(
    data: Bytes, bounds: Spans, columns: int, width: int, word: int, tag: int
) -> tuple[Spans, Spans, Spans]:
    """Where each line's first columns start and end, and how many it has.

    An empty field counts in a line of the usual width. Elsewhere it comes of a doubled tab.
    """
    starts = np.zeros((columns, len(bounds) - 1), np.int32)
    ends = np.zeros((columns, len(bounds) - 1), np.int32)
    counts = np.empty(len(bounds) - 1, np.int32)
    for line in range(len(bounds) - 1):
        end = bounds[line + 1]
        while end > bounds[line] and data[end - 1] == _RETURN:
            end -= 1
        keep_empty = True
        for _ in range(2):
            start, count, gaps = np.int64(bounds[line]), 0, False
            while start <= end and count < _MAX_FIELDS:
                stop = start
                while stop < end and data[stop] != _TAB:
                    stop += lowest_bit(places_of(data, stop, _TAB))
                stop = min(stop, end)
                gaps |= stop == start
                if keep_empty or stop > start:
                    if count < columns:
                        starts[count, line], ends[count, line] = start, stop
                    count += 1
                start = stop + 1
            for column in range(count, columns):
                starts[column, line] = ends[column, line] = 0
            filled = ends[word, line] > starts[word, line] and ends[tag, line] > starts[tag, line]
            if not gaps or (count == width and filled):
                break
            keep_empty = False
        counts[line] = count
    return starts, ends, counts


@kernel
def _gather(data: Bytes, starts: Spans, ends: Spans, keep_blank: bool) -> tuple[Spans, Bytes]:
    """The offsets and bytes of an Arrow array of the fields, without spaces around them."""
    offsets = np.zeros(len(starts) + 1, np.int32)
    values = np.empty(len(data), np.uint8)
    size = 0
    for i in range(len(starts)):
        start, end = np.int64(starts[i]), np.int64(ends[i])
        while start < end and data[start] == _SPACE:
            start += 1
        while start < end and data[end - 1] == _SPACE:
            end -= 1
        if start == end and keep_blank:  # Some taggers make a token of white space.
            start, end = np.int64(starts[i]), np.int64(ends[i])
        for done in range(0, end - start, 64):
            copy_bytes(data, start + done, values, size + done)
        size += int(end - start)
        offsets[i + 1] = size
    return offsets, values[:size]


def _unquoted(values: pa.Array) -> pa.Array:
    inner = pc.replace_substring(pc.utf8_slice_codeunits(values, 1, -1), '""', '"')
    return pc.if_else(pc.match_substring_regex(values, '^".*"$'), inner, values)


def _unescaped(values: pa.Array) -> pa.Array:
    rows = rows_holding(values, lambda data: data == ord("&"))
    plain = [unescaped(value) for value in values.take(rows).to_pylist()]
    return replaced(values, rows, pa.array(plain, pa.string()))


def lexicon_of_lines(keys: pa.Array, layout: Layout, encoding: str) -> Lexicon:
    data, firsts, lasts = padded_spans(decoded(keys, encoding))
    bounds = np.append(firsts, lasts[-1]).astype(np.int32)
    used = layout.columns_used
    starts, ends, counts = _split(data, bounds, used, layout.width, layout.word, layout.tag)

    def column(number: int) -> pa.Array:
        buffers = _gather(data, starts[number], ends[number], number == layout.word)
        values = pa.StringArray.from_buffers(len(keys), *map(pa.py_buffer, buffers))
        return _unquoted(values) if layout.quoted else values

    forms = column(layout.word)
    lemmas = forms if layout.lemma is None else column(layout.lemma)
    if layout.lempos:
        suffixed = pc.equal(pc.utf8_slice_codeunits(lemmas, -2, -1), "-")
        lemmas = pc.if_else(suffixed, pc.utf8_slice_codeunits(lemmas, 0, -2), lemmas)
    if layout.escaped:
        forms, lemmas = _unescaped(forms), _unescaped(lemmas)
    fine_tags = None if layout.fine_tag is None else column(layout.fine_tag)
    lexicon = make_lexicon(forms, lemmas, column(layout.tag), layout.tagset, fine_tags)
    if layout.tagset.inventory:
        # A field too many or too few, and no tag where it belongs: the columns have shifted.
        shifted = lexicon.foreign & (counts != layout.width) & (counts != used)
        lexicon.roles[shifted & (lexicon.roles != NO_TOKEN)] = MALFORMED
    # A token of white space that lost its form is still none.
    odd = np.flatnonzero(lexicon.roles == MALFORMED)
    lexicon.roles[odd[flags(pc.match_substring_regex(keys.take(odd), _EMPTY_SPACE))]] = NO_TOKEN
    if arcs := layout.arcs:
        return replace(lexicon, arcs=written(*map(column, (arcs.index, arcs.head, arcs.relation))))
    return lexicon
