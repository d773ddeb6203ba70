"""Read tables with a token in each row and named columns, as spaCy, spacyr and UDPipe write them.

Their cells may be quoted and hold line ends, so the scanner of verticals cannot read them.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import islice

import numpy as np

from aanspark.base.errors import InputError
from aanspark.base.files.delimited import BAD_QUOTES, header_candidates
from aanspark.base.kernels.intrinsics import PADDING
from aanspark.corpus.formats import arcs, columns, marks
from aanspark.corpus.formats.assembling import Assembler, Events
from aanspark.corpus.formats.csv_layouts import SEPARATORS, TITLE_ROWS, first_rows
from aanspark.corpus.formats.csv_tables import table_rows
from aanspark.corpus.formats.lexicon import (
    LEMMA_HEADINGS,
    SPACE_TAGS,
    TAG_HEADINGS,
    WORD_HEADINGS,
    lexicon_of_lines,
)
from aanspark.corpus.formats.scanning import BAD_LINE, BAD_WIDTH, BREAK, CLOSE, IGNORED, OPEN, TOKEN
from aanspark.corpus.formats.tags import checked_tags
from aanspark.corpus.source import ArcColumns, Batch, Layout, Source, TableLayout

_HEADINGS = {
    "word": re.compile("|".join(WORD_HEADINGS)),
    "lemma": re.compile("|".join(LEMMA_HEADINGS)),
    "document": re.compile(r"doc(ument)?(_?(id|no|num))?|text_?id"),
    "sentence": re.compile(r"(sent(ence)?|s)_?(id|no|num|number|idx|index|i)|sentence_#"),
    "sentence text": re.compile(r"sent(ence)?"),
    "paragraph": re.compile(r"par(agraph)?_?id"),
    "id": re.compile(r"(token_)?id"),
}
_ARC_HEADINGS = {
    "index": re.compile(r"((tok(en)?|word)_?)?(id|i|idx|index)"),
    "head": re.compile(r"(head|parent|governor)(_token)?(_?(id|i|idx|index))?"),
    "relation": re.compile(r"dep(_?rel)?|relation"),
}
# These are the ids of CoNLL-U's multiword ranges and empty nodes.
_NO_WORD = re.compile(r"\d+(-\d+|\.[1-9]\d*)")
# One search for each is several times as fast as a search for any of them.
_TAG_ENDINGS = [
    re.compile(rf'{ending}_?[ "]*(?:[\t,;|\r\n]|$)') for ending in ("pos", "tag", "c5", "wclass")
]
_EVENTS = 20_000


def _plain(cell: str) -> str:
    return re.sub("[ .-]", "_", cell.lower()).rstrip("_")


def _named(cells: list[str]) -> dict[str, int]:
    """Return the first column for each role that the headings name, such as `word` or `tag`."""
    names = list(map(_plain, cells))
    roles = {}
    for role, heading in _HEADINGS.items():
        if matching := [column for column, name in enumerate(names) if heading.fullmatch(name)]:
            roles[role] = matching[0]
    if "sentence text" in roles:
        roles.setdefault("sentence", roles.pop("sentence text"))
    tags = [column for column, name in enumerate(names) if name in TAG_HEADINGS]
    roles.update(zip(("tag", "other tag"), tags, strict=False))
    # A column called `text` holds the words only if no other column does.
    if words := [column for column, name in enumerate(names) if name in WORD_HEADINGS - {"text"}]:
        roles["word"] = words[0]
    return roles


def find_table(head: str, head_is_all: bool, wanted: bool) -> TableLayout | None:
    """Find the separator and header of a token table, or return None if the file is not one.

    Unless this format is `wanted`, a table that is just a vertical with a header is left to the
    faster reader of verticals.
    """
    if "#" in head and (names := columns.global_columns(head)):
        table = TableLayout("\t", tuple(names), 0, _named(names), quoted=False)
        return table if wanted or names[0] != "ID" else None
    top = head[:2000].lower()
    if not any(ending.search(top) for ending in _TAG_ENDINGS):
        return None
    for separator in SEPARATORS:
        for header in header_candidates(first_rows(head, head_is_all, [separator]), TITLE_ROWS):
            cells, roles = header.cells, _named(header.cells)
            if not {"word", "tag"} <= roles.keys():
                continue
            below = [row for _, row in header.below]
            # R numbers the rows, and gives that column no heading.
            if below and all(len(row) == len(cells) + 1 and row[0].isdigit() for row in below):
                cells = ["", *cells]
                roles = _named(cells)
            words = [row[roles["word"]] for row in below if len(row) > roles["word"]]
            has_ids = bool({"document", "sentence"} & roles.keys())
            is_vertical = separator == "\t" and not has_ids and cells[0] and cells[0][-1] != "_"
            is_prose = 2 * sum(" " in word for word in words) > len(words)
            if (wanted or not is_vertical) and not is_prose:
                return TableLayout(separator, tuple(cells), header.line, roles)
    return None


def with_layout(source: Source, head: str, head_is_all: bool) -> Source:
    """Add the tagset and the layout, or refuse a table that has no words or no tags.

    The layout describes the lines that `_token` makes, not the table's own columns.
    """
    table = source.table
    if table is None or not {"word", "tag"} <= table.columns.keys():
        raise InputError(
            f"{source.file.location}: no header names a column of words (such as `token` or FORM) "
            "and one of tags (`pos`, `tag`, UPOS or XPOS)."
        )
    if source.reading.arcs:
        source = replace(source, table=(table := _with_arcs(source, table)))
    texts = [line.rstrip("\r") for line in head.split("\n")[: None if head_is_all else -1]][:400]
    sample = first_rows(head, head_is_all, [table.separator], 250)[table.separator]
    if not table.quoted:
        sample = [(1, line.split("\t")) for line in texts]
    rows = [
        token
        for line, cells in sample
        if line > table.header_line and len(cells) >= len(table.names) > 1
        if (token := _token(table, cells))[0]
    ]
    tag, tagset = checked_tags(source, rows, [2, 3], source.reading)
    fine = 3 if tag == 2 and tagset.name == "universal" else None
    layout = Layout(tagset, 4, 0, tag, 1, fine)
    if source.reading.arcs:
        arc_columns = ArcColumns(4, 5, 6)
        arc_columns = (
            arc_columns if "sentence" in table.columns else arcs.restarting(arc_columns, rows)
        )
        layout = arcs.checked(source, replace(layout, width=7), arc_columns, rows)
    return replace(source, layout=layout)


def _with_arcs(source: Source, table: TableLayout) -> TableLayout:
    """Add the columns of arcs to the table's roles.

    Of two headings that fit, the longer wins: `head_i` is a number, and `head` beside it is a word.
    """
    roles, names = dict(table.columns), list(map(_plain, table.names))
    for role, heading in _ARC_HEADINGS.items():
        if not (fitting := list(filter(heading.fullmatch, names))):
            raise arcs.no_arcs(source, "it lacks one of the columns token_id, head and dep")
        roles[role] = names.index(max(fitting, key=len))
    return replace(table, columns=roles)


def _token(table: TableLayout, cells: list[str]) -> list[str]:
    """Return a row's word, lemma, tag and other tag, and then any arc. A missing column gives
    `_`."""
    roles = ["word", "lemma", "tag", "other tag"]
    if "head" in table.columns:
        roles += _ARC_HEADINGS
    places = map(table.columns.get, roles)
    return [
        "_" if column is None else cells[column].replace("\t", " ").replace("\n", " ").strip(" ")
        for column in places
    ]


def _steps(source: Source) -> Iterator[tuple[int, int, str]]:
    """Yield the line, kind and text of each event. For an event that is no token, the text is a
    mark."""
    table = source.table
    assert table is not None
    assert source.layout is not None
    places, width = table.columns, max(table.columns.values()) + 1
    keys = [places[role] for role in ("document", "paragraph", "sentence") if role in places]
    opening = OPEN if "sentence" in places or not table.quoted else CLOSE
    previous_ids: list[str] = []
    malformed: list[tuple[int, str]] = []
    yield 1, opening, ""
    for line, cells in table_rows(source, malformed):
        yield from ((number, BAD_LINE, "") for number, _ in malformed)
        malformed.clear()
        first = cells[0].strip() if cells else ""
        if not any(cells[1:]) and first[:1] in ("", "#", "<"):
            is_comment = first.startswith("#")
            ends = not (is_comment or "sentence" in places or first.startswith("<g"))
            yield line, opening if ends else IGNORED, first if is_comment else ""
            continue
        if len(cells) < width or any(map(str.strip, cells[len(table.names) :])):
            yield line, BAD_WIDTH, ""
            continue
        # An id may be given on its first token only.
        ids = [cells[column].strip() for column in keys]
        ids = [new or old for new, old in zip(ids, previous_ids or ids, strict=True)]
        if ids != previous_ids:
            opens = "document" in places and ids[:1] != previous_ids[:1]
            yield line, opening, f"# newdoc id = {ids[0]}" if opens else ""
            previous_ids = ids
        token, word = _token(table, cells), cells[places["word"]]
        if word.isspace() or token[2] in SPACE_TAGS:
            yield line, BREAK if word.count("\n") > 1 else IGNORED, ""
        elif not ("id" in places and _NO_WORD.fullmatch(cells[places["id"]])):
            # A token with no word or tag is emptied, or its gap would pass for a doubled tab.
            yield line, TOKEN, "\t".join(token) if token[0] and token[source.layout.tag] else ""


def _events(steps: list[tuple[int, int, str]], position: int) -> Events:
    """Pack some results of `_steps` into arrays. `position` is the number of events before them."""
    texts = [text.encode() if kind == TOKEN else b"" for _, kind, text in steps]
    sizes = np.array(list(map(len, texts)), np.int64)
    lines = np.array([line for line, _, _ in steps], np.int64)
    kinds = np.array([kind for _, kind, _ in steps], np.int8)
    mark_texts = [
        (index, text) for index, (_, kind, text) in enumerate(steps) if text and kind != TOKEN
    ]
    data, ends = np.frombuffer(b"".join([*texts, PADDING]), np.uint8), np.cumsum(sizes)
    places = np.arange(len(steps))
    return Events(
        data, kinds, ends - sizes, ends, places, position, int(lines[-1]), lines, None, mark_texts
    )


def read_tokens(source: Source, _start: int, _end: int | None) -> Iterator[Batch]:
    """Yield the sentences of a token table, which is always read whole."""
    assert source.layout is not None

    def stream() -> Iterator[Events]:
        steps, position = _steps(source), 0
        while block := list(islice(steps, _EVENTS)):
            yield _events(block, position)
            position += len(block)

    reasons = {
        BAD_LINE: f"{BAD_QUOTES}, or the line holds a zero byte or is over 256 MB long",
        BAD_WIDTH: "the row does not have the cells that the header names",
    }
    lexicon_of = partial(lexicon_of_lines, layout=source.layout, encoding="utf-8")
    bad_token = "the row has no word or no tag"
    assembler = Assembler(source, lexicon_of, reasons, bad_token, marks.conllu_marks, True)
    return assembler.batches(stream())
