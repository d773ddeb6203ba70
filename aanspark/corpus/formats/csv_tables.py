"""CSV and TSV with a column of text. Each row is a document, and its other cells its metadata."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import Any

from aanspark.base.errors import InputError
from aanspark.base.files import delimited
from aanspark.corpus import lines
from aanspark.corpus.formats.raw import RawText, Record
from aanspark.corpus.formats.records import TEXT_NAME, no_text_field
from aanspark.corpus.source import Source, Table
from aanspark.study.metadata import Real, Whole

Rows = list[tuple[int, list[str]]]

SEPARATORS = ("\t", ";", ",", "|")
TITLE_ROWS = 10
_HEADING = re.compile(r"([^\W\d]|#)[^\s!?]{0,40}( [^\s!?]{1,20}){0,3}|")
_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]*)(\.[0-9]+)?")
_FLAGS = {"true": True, "false": False}


def first_rows(head: str, whole: bool, separator: str, count: int = 100) -> Rows:
    """Those that are not empty, with their lines."""
    texts = head.split("\n")
    texts = texts if whole or len(texts) == 1 else texts[:-1]
    found = delimited.rows((t.rstrip("\r").replace("\r", " ") for t in texts), separator)
    filled = ((n, [c.strip() for c in cells]) for n, cells in found if cells)
    return list(islice((row for row in filled if any(row[1])), count))


def _usual_width(rows: Rows) -> tuple[int, float]:
    """And the share of rows that have it. One column is what any text has, and counts for none."""
    widths = Counter(len(cells) for _, cells in rows if len(cells) > 1)
    width = max(widths, key=lambda width: (widths[width], width), default=1)
    return width, widths[width] / max(len(rows), 1)


def _is_header(rows: Rows, at: int) -> bool:
    """In a file that only its content shows to be a table."""
    names, below = rows[at][1], rows[at + 1 :]
    alike = sum(len(cells) == len(names) for _, cells in below)
    titles = at <= 3 and all(not any(cells[1:]) for _, cells in rows[:at])
    fits = len(names) > 1 and alike >= 0.8 * len(below) > 0
    return titles and fits and all(map(_HEADING.fullmatch, names))


def find_table(source: Source, head: str, whole: bool, declared: bool) -> Table | None:
    """`declared` says that its name or the settings make the file a table."""
    field = source.reading.text_field.strip().casefold()
    top = head[:2000].casefold()
    if not (declared or "\t" in top or field in top):
        return None
    parsed = {s: first_rows(head, whole, s) for s in SEPARATORS if s == "\t" or s in head}
    is_number = field.isascii() and field.isdigit()
    headers = [
        Table(separator, tuple(cells), line, {"text": names.index(field)})
        for separator, rows in parsed.items()
        for at, (line, cells) in enumerate(rows[:TITLE_ROWS])
        if field in (names := [cell.casefold() for cell in cells])
        and not is_number
        and (declared or _is_header(rows, at))
    ]
    if headers:
        table = max(headers, key=lambda table: sum(map(bool, table.names)))
        if [name.casefold() for name in table.names].count(field) > 1:
            raise InputError(
                f"{source.file.location}: two columns are named {field!r}. Rename one."
            )
        return table
    shares = {separator: _usual_width(rows)[1] for separator, rows in parsed.items()}
    separator = max(shares, key=lambda s: (shares[s] >= 0.5) * min(shares[s], 0.8))
    if not declared and shares[separator := "\t"] < 0.5:
        return None
    rows = parsed[separator]
    width = _usual_width(rows)[0] if shares[separator] >= 0.5 else 1
    at = next((at for at, (_, cells) in enumerate(rows) if len(cells) == width), 0)
    line, names = rows[at] if rows else (0, [])
    is_header = all(map(_HEADING.fullmatch, names))
    if is_number and 0 < int(field) <= width:
        column = int(field) - 1
        if is_header and names and TEXT_NAME.fullmatch(names[column]):
            return Table(separator, tuple(names), line, {"text": column})
        return Table(separator, ("",) * width, 0, {"text": column})
    if not (declared or (_is_header(rows, at) and any(map(TEXT_NAME.fullmatch, names)))):
        return None
    words = [sum(len(c[i].split()) for _, c in rows if len(c) > i) for i in range(width)]
    if not is_header:
        names = [str(number + 1) for number in range(width)]
    cause = no_text_field(
        "column", source.reading.text_field, dict(zip(names, words, strict=False))
    )
    note = "" if is_header else "the table has no header, so its columns go by number, and "
    raise InputError(f"{source.file.location}: {note}{cause}.")


def table_rows(source: Source, malformed: list[tuple[int, str]]) -> Iterator[tuple[int, list[str]]]:
    """The rows under the header, and at the end an empty one. Bad ones go to `malformed`."""
    table, encoding, count = source.table, lines.block_encoding(source), 0
    assert table is not None

    def texts() -> Iterator[str]:
        nonlocal count
        for block in lines.blocks(source):
            if block.fault:
                malformed.append((count + 1, block.fault))
            for line in block.data.decode(encoding).split("\n")[:-1]:
                count += 1
                yield line.lstrip("\ufeff").rstrip("\r").replace("\r", " ")

    above, names = table.header_line, list(table.names)
    width = max((at + 1 for at, name in enumerate(names) if name), default=len(names))
    found = delimited.rows(islice(texts(), above, None), table.separator, width, table.quoted)
    for line, cells in found:
        if cells is None:
            malformed.append((above + line, delimited.BAD_QUOTES))
        elif not (above and cells[0].strip() == names[0] and [c.strip() for c in cells] == names):
            yield above + line, cells
    yield count, []


def _value(cell: str) -> Any:
    """A number with a leading zero is a code, and stays text."""
    if number := _NUMBER.fullmatch(cell):
        return Real(cell) if number[1] else Whole(cell)
    return _FLAGS.get(cell.lower(), cell) if len(cell) < 6 else cell


def table_texts(source: Source, _start: int, _end: int | None) -> Iterator[RawText]:
    table = source.table
    assert table is not None
    column = table.columns["text"]
    width = max((at + 1 for at, name in enumerate(table.names) if name), default=len(table.names))
    names: list[str] = []
    for at, name in enumerate(table.names):
        names.append(name if name and name not in names else f"column_{at + 1}")
    records: list[Record] = []
    malformed: list[tuple[int, str]] = []
    position = done = line = 0
    for line, cells in table_rows(source, malformed):
        if not any(cells := [cell.strip() for cell in cells]):
            continue
        if table.separator == "\t" and column == width - 1 < len(cells):  # Its tabs are its own.
            cells[column:] = ["\t".join(cells[column:]).rstrip()]
        if len(cells) <= column or any(cells[width:]):
            malformed.append((line, f"the row has {len(cells)} cells for {width} columns"))
        else:
            text, cells[column] = cells[column].encode(), ""
            fields = {name: _value(cell) for name, cell in zip(names, cells, strict=False) if cell}
            records.append(Record(text, fields, line, position))
            position += len(text) + 1
        if position - done > (source.batch_bytes or lines.BLOCK_BYTES) or (
            len(records) + len(malformed) >= 1000
        ):
            yield RawText.of(records, line, sorted(malformed))
            records, done, malformed[:] = [], position, []
    yield RawText.of(records, line, sorted(malformed))
