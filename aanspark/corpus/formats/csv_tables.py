"""Read CSV and TSV files with a column of text.

Each row is a document, and its other cells are the document's metadata.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from aanspark.base.errors import InputError
from aanspark.base.files.delimited import (
    BAD_QUOTES,
    HeaderCandidate,
    NumberedRows,
    Quoting,
    header_candidates,
    sample_rows,
    split_rows,
)
from aanspark.corpus import lines
from aanspark.corpus.fields import Real, Whole
from aanspark.corpus.formats.raw import RawText, Record
from aanspark.corpus.formats.records import TEXT_NAME, no_text_field
from aanspark.corpus.source import Source, TableLayout

SEPARATORS = ("\t", ";", ",", "|")
TITLE_ROWS = 10
"""The header is looked for among this many rows."""
# A heading is empty, or is up to four words that do not start with a digit.
_HEADING = re.compile(r"([^\W\d]|#)[^\s!?]{0,40}( [^\s!?]{1,20}){0,3}|")
_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]*)(\.[0-9]+)?")
_FLAGS = {"true": True, "false": False}


def first_rows(
    head: str, head_is_all: bool, separators: Iterable[str], count: int = 100
) -> dict[str, NumberedRows]:
    """Return the first rows of a corpus file's head, as each of the separators splits them."""
    texts = head.split("\n")
    if not head_is_all and len(texts) > 1:
        texts.pop()  # The last line may be cut short.
    texts = [text.rstrip("\r").replace("\r", " ") for text in texts]
    return sample_rows(texts, separators, Quoting.TOLERANT, count)


def _usual_width(rows: NumberedRows) -> tuple[int, float]:
    """Return the commonest number of cells, and the share of rows that have it.

    Rows with one cell do not count as evidence, since any plain text has those.
    """
    widths = Counter(len(cells) for _, cells in rows if len(cells) > 1)
    width = max(widths, key=lambda width: (widths[width], width), default=1)
    return width, widths[width] / max(len(rows), 1)


def _is_header(row: HeaderCandidate) -> bool:
    """Return whether a row is clearly a header, in a file that is not declared to be a table.

    At most three titles may stand above it, and four in five rows below it must be as wide.
    """
    as_wide = sum(len(cells) == len(row.cells) for _, cells in row.below)
    only_titles_above = len(row.above) <= 3 and all(not any(cells[1:]) for _, cells in row.above)
    fits = len(row.cells) > 1 and as_wide >= 0.8 * len(row.below) > 0
    return only_titles_above and fits and all(map(_HEADING.fullmatch, row.cells))


def find_table(source: Source, head: str, head_is_all: bool, declared: bool) -> TableLayout | None:
    """Find the separator, header and text column of a file, or return None if it is no table.

    `declared` says that the file's name or the settings make it a table, so less evidence is
    needed. Raise `InputError` for a table that lacks the text column.
    """
    field = source.reading.text_field.strip().casefold()
    top = head[:2000].casefold()
    if not (declared or "\t" in top or field in top):
        return None
    samples = first_rows(head, head_is_all, [s for s in SEPARATORS if s == "\t" or s in head])
    if field.isascii() and field.isdigit():
        return _table_by_shape(source, samples, declared, int(field))
    tables = []
    for row in header_candidates(samples, TITLE_ROWS):
        names = [cell.casefold() for cell in row.cells]
        if field in names and (declared or _is_header(row)):
            columns = {"text": names.index(field)}
            tables.append(TableLayout(row.separator, tuple(row.cells), row.line, columns))
    if not tables:
        return _table_by_shape(source, samples, declared)
    table = max(tables, key=lambda table: sum(map(bool, table.names)))
    if [name.casefold() for name in table.names].count(field) > 1:
        raise InputError(f"{source.file.location}: two columns are named {field!r}. Rename one.")
    return table


def _table_by_shape(
    source: Source, samples: dict[str, NumberedRows], declared: bool, text_column: int = 0
) -> TableLayout | None:
    """Find a table by the widths of its rows, when no header names the text column.

    `text_column` is the column's number, from 1, if the user gave one. Without a usable number the
    table cannot be read, and the error lists the columns to choose from.
    """
    shares = {separator: _usual_width(rows)[1] for separator, rows in samples.items()}
    if declared:
        # Shares from 0.8 up tie, and so do those below 0.5. The earliest separator wins a tie.
        separator = max(shares, key=lambda s: min(shares[s], 0.8) if shares[s] >= 0.5 else 0)
    elif shares["\t"] >= 0.5:
        separator = "\t"
    else:
        return None
    rows = samples[separator]
    width = _usual_width(rows)[0] if shares[separator] >= 0.5 else 1
    candidates = list(header_candidates({separator: rows}, len(rows)))
    first = HeaderCandidate(separator, 0, [], [], [])
    if candidates:
        first = next((row for row in candidates if len(row.cells) == width), candidates[0])
    names = first.cells
    has_header = all(map(_HEADING.fullmatch, names))
    if 0 < text_column <= width:
        column = text_column - 1
        if has_header and names and TEXT_NAME.fullmatch(names[column]):
            return TableLayout(separator, tuple(names), first.line, {"text": column})
        return TableLayout(separator, ("",) * width, 0, {"text": column})
    if not (declared or (_is_header(first) and any(map(TEXT_NAME.fullmatch, names)))):
        return None
    word_counts = [
        sum(len(cells[column].split()) for _, cells in rows if len(cells) > column)
        for column in range(width)
    ]
    if not has_header:
        names = [str(number + 1) for number in range(width)]
    sizes = dict(zip(names, word_counts, strict=False))
    cause = no_text_field("column", source.reading.text_field, sizes)
    note = "" if has_header else "the table has no header, so its columns go by number, and "
    raise InputError(f"{source.file.location}: {note}{cause}.")


def _width(table: TableLayout) -> int:
    """Return the number of columns up to the last one with a heading, or all if none has one."""
    named = (column + 1 for column, name in enumerate(table.names) if name)
    return max(named, default=len(table.names))


def table_rows(source: Source, malformed: list[tuple[int, str]]) -> Iterator[tuple[int, list[str]]]:
    """Yield the line number and cells of each row below the header, skipping repeats of the header.

    Rows that cannot be split are appended to `malformed`. A last, empty row gives the number of
    lines.
    """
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
    quoting = Quoting.TOLERANT if table.quoted else Quoting.NONE
    rows = split_rows(islice(texts(), above, None), table.separator, quoting, _width(table))
    for line, cells in rows:
        if cells is None:
            malformed.append((above + line, BAD_QUOTES))
        elif not (above and cells[0].strip() == names[0] and [c.strip() for c in cells] == names):
            yield above + line, cells
    yield count, []


def _value(cell: str) -> Any:
    """Convert a cell to a metadata value. A number with a leading zero is a code, and stays
    text."""
    if number := _NUMBER.fullmatch(cell):
        return Real(cell) if number[1] else Whole(cell)
    return _FLAGS.get(cell.lower(), cell) if len(cell) < 6 else cell


def table_texts(source: Source, _start: int, _end: int | None) -> Iterator[RawText]:
    """Yield the rows of a table as documents, in batches."""
    table = source.table
    assert table is not None
    column = table.columns["text"]
    width = _width(table)
    names: list[str] = []
    for index, name in enumerate(table.names):
        names.append(name if name and name not in names else f"column_{index + 1}")
    records: list[Record] = []
    malformed: list[tuple[int, str]] = []
    position = yielded_up_to = line = 0
    for line, cells in table_rows(source, malformed):
        if not any(cells := [cell.strip() for cell in cells]):
            continue
        if table.separator == "\t" and column == width - 1 < len(cells):
            # The text is the last column, so any further tabs are part of it.
            cells[column:] = ["\t".join(cells[column:]).rstrip()]
        if len(cells) <= column or any(cells[width:]):
            malformed.append((line, f"the row has {len(cells)} cells for {width} columns"))
        else:
            text, cells[column] = cells[column].encode(), ""
            fields = {name: _value(cell) for name, cell in zip(names, cells, strict=False) if cell}
            records.append(Record(text, fields, line, position))
            position += len(text) + 1
        if position - yielded_up_to > (source.batch_bytes or lines.BLOCK_BYTES) or (
            len(records) + len(malformed) >= 1000
        ):
            yield RawText.of(records, line, sorted(malformed))
            records, yielded_up_to, malformed[:] = [], position, []
    yield RawText.of(records, line, sorted(malformed))
