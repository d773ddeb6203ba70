"""Read files with one token on each line: verticals and CoNLL-U.

A vertical has tab-separated columns such as word, tag and lemma, with optional XML-like markup
between the tokens. `with_layout` finds the columns, `read_verticals` reads a range of the file, and
`next_boundary` finds where a range can start.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np
import pyarrow as pa

from aanspark.base.arrays import Bytes, Positions
from aanspark.base.errors import InputError
from aanspark.base.kernels.intrinsics import PADDING
from aanspark.base.kernels.strings import StringTable
from aanspark.corpus import lines
from aanspark.corpus.file_starts import token_lines
from aanspark.corpus.formats import compounds, marks, scanning
from aanspark.corpus.formats.arcs import ID_COLUMN
from aanspark.corpus.formats.assembling import Assembler, Events
from aanspark.corpus.formats.columns import conllu_layout, global_columns, vertical_layout
from aanspark.corpus.formats.ids import IdReader
from aanspark.corpus.formats.lexicon import FINAL, BatchLexicon, is_header, lexicon_of_lines
from aanspark.corpus.formats.scanning import BREAK, CLOSE, FIRST_TOKEN, OPEN, TOKEN
from aanspark.corpus.source import ArcColumns, Batch, Layout, Source
from aanspark.language.sentences import MAX_SENTENCE_TOKENS

LOOK_BACK_BYTES = 1 << 20
_CONLLU_WORD = re.compile(r" *\d+(?:\t+[^\t]+){4}")
_CONLLU_PLUS_WORD = re.compile(r" *\d+\t")
_TITLE = re.compile(r"((?:[^<\t\n]*+[\t\r]*+\n){1,10})(.*)")
_DOCUMENT_LINE = re.compile(r"""(?im)^[ "]*+(?=<)(?=.*?</?(?:text|doc)[\s>]).*""")
_SENTENCE_MARKUP = re.compile(r"(?i)\s*<s(?: [^\t]*)?>\s*")


def _events(source: Source, blocks: Iterable[lines.LineBlock]) -> Iterator[Events]:
    """Scan each block, and yield its events."""
    layout = source.layout
    assert layout is not None
    encoding, lines_read, comment_lines = lines.block_encoding(source), 0, 0
    id_reader = layout.ids and IdReader(layout.ids, encoding)
    id_columns = layout.ids.columns if layout.ids else 0
    columns, width = id_columns + layout.columns_used, id_columns + layout.width
    has_compounds = source.language.raw_text.closed_compounds
    for block in compounds.with_glue_in_reach(blocks) if has_compounds else blocks:
        data = np.frombuffer(block.data + PADDING, np.uint8)
        kinds, positions, starts, ends, comment_lines = scanning.scan_lines(
            data, source.format == "conllu", columns, width, comment_lines
        )
        if has_compounds:
            compounds.keep_evidence(block.data, source.format == "conllu", kinds, positions, ends)
        if _keeps_ids(layout):
            starts = _with_ids(data, kinds, starts)
        if block.position < layout.title_bytes:
            kinds[positions + block.position < layout.title_bytes] = scanning.IGNORED
        if block.fault:
            kinds[:] = scanning.BAD_LINE
        lines_read += len(kinds)
        marked = scanning.marked_lines(data, source.format == "conllu", kinds, positions)
        texts = [
            (
                line,
                block.data[position : block.data.index(b"\n", position)].decode(
                    encoding, "replace"
                ),
            )
            for line, position in zip(marked.tolist(), positions[marked].tolist(), strict=True)
        ]
        spans = starts, ends, positions
        events = Events(data, kinds, *spans, block.position, lines_read, None, block.fault, texts)
        yield id_reader(events, block.data) if id_reader else events
    if comment_lines:
        zero = np.zeros(1, np.int64)
        bad = np.array([scanning.BAD_COMMENT], np.int8)
        yield Events(
            data, bad, zero, zero, zero, 0, lines_read, zero + lines_read if id_reader else None
        )


def _keeps_ids(layout: Layout) -> bool:
    """Return whether CoNLL-U's id column must be kept, because the arcs refer to it."""
    return layout.arcs is not None and layout.arcs.index == ID_COLUMN


def _with_ids(data: Bytes, kinds: np.ndarray, starts: Positions) -> Positions:
    """Move the start of each token back over the tab and the digits of its id."""
    rows = np.flatnonzero(kinds <= FIRST_TOKEN)
    starts[rows] -= 1
    # The subtraction wraps, so only digits are below 10. At the start, index -1 reads padding.
    while len(rows := rows[data[starts[rows] - 1] - ord("0") < 10]):
        starts[rows] -= 1
    return starts


def _lexicon(source: Source, keys: pa.Array) -> BatchLexicon:
    """Parse the distinct token lines. If they include their id, every column is one further on."""
    layout = source.layout
    assert layout is not None
    if layout.arcs and _keeps_ids(layout):
        names = ("width", "word", "tag", "lemma", "fine_tag")
        moved = {
            name: column + 1 for name in names if (column := getattr(layout, name)) is not None
        }
        arcs = ArcColumns(0, layout.arcs.head + 1, layout.arcs.relation + 1)
        layout = replace(layout, arcs=arcs, **moved)
    if source.language.raw_text.closed_compounds:
        keys = compounds.without_glue(keys)
    return lexicon_of_lines(keys, layout, lines.block_encoding(source))


def read_verticals(source: Source, start: int, end: int | None) -> Iterator[Batch]:
    """Yield the sentences between two byte positions, which must come from `next_boundary`."""
    assert source.layout is not None
    reasons = {
        scanning.BAD_ID: "a CoNLL-U line must start with a token's number and a tab, or with #",
        scanning.BAD_WIDTH: f"the line needs {source.layout.width + 1} tab-separated fields",
        scanning.BAD_COMMENT: "an XML comment above must end at the end of a line, "
        f"within {scanning.MAX_COMMENT_LINES:,} lines",
    }
    columns = ", ".join(source.layout.column_names()).rstrip(", -")
    bad_token = f"the line is neither markup nor a token with tab-separated columns ({columns})"
    read_marks: marks.ReadMarks = marks.VerticalMarks(source.layout.outer_element)
    if source.format == "conllu":
        read_marks = marks.conllu_marks
    lexicon_of = partial(_lexicon, source)
    assembler = Assembler(source, lexicon_of, reasons, bad_token, read_marks, not start)
    return assembler.batches(_events(source, lines.blocks(source, start, end)))


def next_boundary(source: Source, position: int) -> int:
    """Return the start of the first line at or after `position` where reading can begin.

    Reading from there gives the same sentences as reading the whole file. A full stop or a blank
    line is such a place only outside `<s>`, so the scan starts further back to learn whether one is
    open.
    """
    assert source.layout is not None
    if source.layout.outer_element:
        return _next_outer_element(source, position)
    if source.layout.ids and source.layout.ids.keys:
        return _next_id(source, position)
    start = max(position - LOOK_BACK_BYTES, 0)
    in_sentence_markup = source.format == "conllu" or (
        start > 0 and source.layout.has_sentence_markup
    )
    after_final, tokens, among_marks = False, 0, False
    for events in _events(source, lines.blocks_after(source, start)):
        kinds, places = events.kinds, events.positions + events.block_position
        is_sentence_mark = np.isin(kinds, (FIRST_TOKEN, OPEN, CLOSE))
        last_mark = np.maximum.accumulate(np.where(is_sentence_mark, np.arange(len(kinds)), -1))
        inside = np.where(last_mark < 0, in_sentence_markup, kinds[last_mark] != CLOSE)
        final = np.zeros(len(kinds), bool)
        if not inside.all() and events.block_position + len(events.data) >= position:
            final = (kinds == TOKEN) & ~inside & _are_final(source, events)
        can_start = (
            is_sentence_mark | (~inside & (kinds == BREAK)) | np.append(after_final, final[:-1])
        )
        can_start &= (places >= position) & (kinds != scanning.BAD_COMMENT)
        if source.format == "conllu":  # A document's comments stay together.
            is_mark = np.isin(np.arange(len(kinds)), [line for line, _ in events.marks])
            latest = np.where(is_mark | (kinds <= FIRST_TOKEN), np.arange(len(kinds)), -1)
            latest = np.maximum.accumulate(latest)
            waiting = np.where(latest < 0, among_marks, is_mark[latest])
            can_start, among_marks = can_start & ~waiting, waiting[-1]
        if can_start.any():
            return int(places[can_start.argmax()])
        tokens += int(np.count_nonzero((kinds == TOKEN) & (places >= position)))
        if tokens > 2 * MAX_SENTENCE_TOKENS and not source.reading.skip_malformed:
            return int(places[-1])  # The part before holds too long a sentence, and will say so.
        in_sentence_markup, after_final = inside[-1], final[-1]
    return lines.END


def _next_outer_element(source: Source, position: int) -> int:
    """Return the start of the next outer element. Its documents inherit from it, so it is not
    cut."""
    assert source.layout is not None
    for events in _events(source, lines.blocks_after(source, max(position - LOOK_BACK_BYTES, 0))):
        for line, text in events.marks:
            place = int(events.positions[line]) + events.block_position
            if place >= position and source.layout.outer_element in dict(marks.elements(text)):
                return place
    return lines.END


def _next_id(source: Source, position: int) -> int:
    """Return the next position where the ids change. A text is not cut, as its first line opens
    it."""
    assert source.layout is not None
    assert source.layout.ids is not None
    of_texts, first = source.layout.ids.of_texts, True
    for events in _events(source, lines.blocks_after(source, position)):
        changes = np.flatnonzero((events.kinds[:-1] == CLOSE) & (np.diff(events.positions) == 0))
        if of_texts:
            changes = np.intersect1d(changes, [event for event, _ in events.marks]).astype(int)
        if len(changes) > first:  # The first line read seems to change, whatever stood before.
            return int(events.positions[changes[int(first)]]) + events.block_position
        first &= not len(changes)
    return lines.END


def _are_final(source: Source, events: Events) -> np.ndarray:
    """Return, for each event, whether it is a token that ends a sentence."""
    table = StringTable()
    ids = table.add_spans(events.data, events.starts, events.ends)
    # These bytes are unchecked, and any are valid Latin-1.
    lenient = replace(source, reading=source.reading.model_copy(update={"encoding": "latin-1"}))
    return _lexicon(lenient, table.strings()).roles[ids] == FINAL


def with_layout(source: Source, head: str, head_is_all: bool) -> Source:
    """Add the `Layout` that the file's first lines show, or refuse a file that has no columns."""
    is_conllu, tokens = source.format == "conllu", token_lines(head, head_is_all)
    word = _CONLLU_PLUS_WORD if global_columns(head) else _CONLLU_WORD
    rows = [line for line in tokens if (word.match(line) if is_conllu else "\t" in line.strip())]
    if tokens and not rows:
        raise InputError(
            f"{source.file.location}: this is not a {source.format} file: no line has its "
            f"tab-separated columns, and the first is {tokens[0][:60]!r}. If it is raw text, "
            f"{source.remedy('format', 'text')}."
        )
    layout = (conllu_layout if is_conllu else vertical_layout)(source, rows, head)
    marked = any(map(_SENTENCE_MARKUP.fullmatch, head[:4096].split("\n")))
    title = _title(head).encode(lines.block_encoding(source))
    layout = replace(layout, has_sentence_markup=marked, title_bytes=len(title))
    if layout.arcs and not (is_conllu or marked):  # A full stop may lie inside a parse.
        source = replace(source, splittable=False)
    outer = None if is_conllu else marks.outer_element(_DOCUMENT_LINE.findall(head))
    return replace(source, layout=replace(layout, outer_element=outer))


def _title(head: str) -> str:
    """Return the lines with no columns that stand above a header line.

    Without a header there is no title, since such lines may be damaged tokens.
    """
    title = _TITLE.match(head)
    return title[1] if title and is_header(title[2].replace('"', "").split("\t")) else ""
