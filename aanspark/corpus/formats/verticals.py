"""Files with a token on each line: verticals and CoNLL-U."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
import pyarrow as pa

from aanspark.corpus import lines
from aanspark.corpus.formats import scanning
from aanspark.corpus.formats.assembling import Assembler, Events
from aanspark.corpus.formats.fields import lexicon_of_lines
from aanspark.corpus.formats.lexicon import FINAL, Lexicon
from aanspark.corpus.formats.scanning import BREAK, CLOSE, FIRST_TOKEN, OPEN, TOKEN
from aanspark.corpus.source import Batch, Source
from aanspark.kernels.intrinsics import PADDING
from aanspark.kernels.strings import StringTable
from aanspark.language.sentences import MAX_SENTENCE_TOKENS

LOOK_BACK_BYTES = 1 << 20


def _events(source: Source, blocks: Iterable[lines.Block]) -> Iterator[Events]:
    layout = source.layout
    assert layout is not None
    lines_read = comment_lines = 0
    for block in blocks:
        data = np.frombuffer(block.data + PADDING, np.uint8)
        kinds, positions, starts, ends, comment_lines = scanning.scan_lines(
            data, source.format == "conllu", layout.columns_used, layout.width, comment_lines
        )
        if block.position < layout.title_bytes:
            kinds[positions + block.position < layout.title_bytes] = scanning.IGNORED
        if block.fault:
            kinds[:] = scanning.BAD_LINE
        lines_read += len(kinds)
        yield Events(
            data, kinds, starts, ends, positions, block.position, lines_read, None, block.fault
        )
    if comment_lines:
        zero = np.zeros(1, np.int64)
        bad = np.array([scanning.BAD_COMMENT], np.int8)
        yield Events(data, bad, zero, zero, zero, 0, lines_read)


def _lexicon(source: Source, keys: pa.Array) -> Lexicon:
    assert source.layout is not None
    return lexicon_of_lines(keys, source.layout, lines.block_encoding(source))


def read_verticals(source: Source, start: int, end: int | None) -> Iterator[Batch]:
    assert source.layout is not None
    reasons = {
        scanning.BAD_ID: "a CoNLL-U line must start with a token's number and a tab, or with #",
        scanning.BAD_WIDTH: f"the line needs {source.layout.width + 1} tab-separated fields",
        scanning.BAD_COMMENT: "an XML comment above must end at the end of a line, "
        f"within {scanning.MAX_COMMENT_LINES:,} lines",
    }
    columns = ", ".join(source.layout.column_names()[: source.layout.columns_used])
    bad_token = f"the line is neither markup nor a token with tab-separated columns ({columns})"
    assembler = Assembler(source, lambda keys: _lexicon(source, keys), reasons, bad_token)
    return assembler.batches(_events(source, lines.blocks(source, start, end)))


def next_boundary(source: Source, position: int) -> int:
    """The first line at or after a byte where reading can start afresh and get the same sentences.

    A full stop or a blank line is such a place only outside `<s>`, so the scan starts further back.
    """
    assert source.layout is not None
    start = max(position - LOOK_BACK_BYTES, 0)
    opened = source.format == "conllu" or (start > 0 and source.layout.has_sentence_markup)
    after_final, tokens = False, 0
    for events in _events(source, lines.blocks_after(source, start)):
        kinds, places = events.kinds, events.positions + events.block_position
        marks = np.isin(kinds, (FIRST_TOKEN, OPEN, CLOSE))
        last_mark = np.maximum.accumulate(np.where(marks, np.arange(len(kinds)), -1))
        inside = np.where(last_mark < 0, opened, kinds[last_mark] != CLOSE)
        final = np.zeros(len(kinds), bool)
        if not inside.all() and events.block_position + len(events.data) >= position:
            final = (kinds == TOKEN) & ~inside & _are_final(source, events)
        fresh = marks | (~inside & (kinds == BREAK)) | np.append(after_final, final[:-1])
        fresh &= (places >= position) & (kinds != scanning.BAD_COMMENT)
        if fresh.any():
            return int(places[fresh.argmax()])
        tokens += int(np.count_nonzero((kinds == TOKEN) & (places >= position)))
        if tokens > 2 * MAX_SENTENCE_TOKENS and not source.reading.skip_malformed:
            return int(places[-1])  # The part before holds too long a sentence, and will say so.
        opened, after_final = inside[-1], final[-1]
    return source.file.size


def _are_final(source: Source, events: Events) -> np.ndarray:
    table = StringTable()
    ids = table.add_spans(events.data, events.starts, events.ends)
    # These bytes are unchecked, and any are valid Latin-1.
    lenient = replace(source, reading=source.reading.model_copy(update={"encoding": "latin-1"}))
    return _lexicon(lenient, table.strings()).roles[ids] == FINAL
