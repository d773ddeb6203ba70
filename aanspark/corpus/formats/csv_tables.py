"""Read CSV and TSV files with a column of text.

Each row is a document, and its other cells are the document's metadata.
"""

from collections.abc import Iterator
from itertools import chain, islice

from aanspark.base.arrays import Positions
from aanspark.base.files.delimited import BAD_QUOTES, Quoting, split_rows
from aanspark.corpus import lines
from aanspark.corpus.formats import csv_runs
from aanspark.corpus.formats.arrow_records import documents
from aanspark.corpus.formats.raw import RawText, Record
from aanspark.corpus.formats.records import place_of, typed
from aanspark.corpus.source import Source, TableLayout

Faults = list[tuple[int, str]]


def _width(table: TableLayout) -> int:
    """Return the number of columns up to the last one with a heading, or all if none has one."""
    named = (column + 1 for column, name in enumerate(table.names) if name)
    return max(named, default=len(table.names))


def table_rows(source: Source, malformed: Faults) -> Iterator[tuple[int, list[str]]]:
    """Yield the line number and cells of each row below the header, skipping repeats of the header.

    Rows that cannot be split are appended to `malformed`. A last, empty row gives the number of
    lines.
    """
    unread = _Unread(source)
    while unread.fill():
        yield from unread.rows(malformed)
    yield unread.lines_before, []


class _Unread:
    """The lines of a table that have been loaded but not yet split, as UTF-8."""

    def __init__(self, source: Source) -> None:
        assert source.table is not None
        self._source, self._table, self._blocks = source, source.table, lines.blocks(source)
        self._faults: dict[int, str] = {}
        self._lines_loaded = self.lines_before = self.position = 0
        self.data = b""

    def _load(self) -> bytes:
        """Return the next lines below the header, or nothing at the end of the file."""
        for block in self._blocks:
            data, before = lines.as_utf8(block.data, self._source), self._lines_loaded
            self._lines_loaded += data.count(b"\n")
            self.position = block.position
            if block.fault:
                self._faults[self._lines_loaded] = block.fault
            if (above := self._table.header_line - before) > 0:
                self.lines_before = min(self._lines_loaded, self._table.header_line)
                data = data.split(b"\n", above)[-1]
            if data:
                return data.replace(b"\r\n", b"\n") if b"\r" in data else data
        return b""

    def fill(self) -> bool:
        """Load another block, unless one is left over. Return whether any line is held."""
        if len(self.data) < lines.BLOCK_BYTES // 2:
            self.data += self._load()
        return bool(self.data)

    def regular_rows(self) -> tuple[Positions, int, int] | None:
        is_plain = not self._faults and _width(self._table) == len(self._table.names)
        is_a_glance = self._source.batch_bytes  # That is not worth loading a kernel for.
        return (
            csv_runs.regular_rows(self.data, self._table) if is_plain and not is_a_glance else None
        )

    def drop(self, size: int, line_count: int) -> None:
        self.data, self.lines_before = self.data[size:], self.lines_before + line_count

    def rows(self, malformed: Faults) -> Iterator[tuple[int, list[str]]]:
        """Split the rows that start in the loaded lines. The last of them may load more."""
        table, above, names = self._table, self.lines_before, list(self._table.names)
        loaded, count = [self.data], self.data.count(b"\n")

        def texts() -> Iterator[str]:
            for number, data in enumerate(chain([self.data], iter(self._load, b""))):
                loaded.extend([data] * bool(number))
                for line in islice(data.decode().split("\n"), data.count(b"\n")):
                    yield line.lstrip("\ufeff").rstrip("\r").replace("\r", " ")

        quoting = Quoting.TOLERANT if table.quoted else Quoting.NONE
        rest, done = b"", None
        for line, cells in split_rows(texts(), table.separator, quoting, _width(table)):
            if line > count:  # This row is split again, with the next lines.
                rest, done = b"".join(loaded).split(b"\n", line - 1)[-1], above + line - 1
                break
            if self._faults and above + line in self._faults:
                malformed.append((above + line, self._faults.pop(above + line)))
            elif cells is None:
                malformed.append((above + line, BAD_QUOTES))
            elif not (table.header_line and _is_header(cells, names)):
                yield above + line, cells
        self.data, self.lines_before = rest, done or self._lines_loaded
        for line in [line for line in self._faults if line <= self.lines_before]:
            malformed.append((line, self._faults.pop(line)))


def _is_header(cells: list[str], names: list[str]) -> bool:
    names = names[1:] if len(cells) < len(names) and not names[0] else names
    return cells[0].strip() == names[0] and [cell.strip() for cell in cells] == names


def table_texts(source: Source, start: int, end: int | None) -> Iterator[RawText]:
    """Yield the rows of a table as documents, for the blocks that start in a byte range.

    Where a row starts is known only by reading all before it, so earlier blocks are split too.
    """
    table = source.table
    assert table is not None
    names: list[str] = []
    for index, name in enumerate(table.names):
        names.append(name if name and name not in names else f"column_{index + 1}")
    unread, field = _Unread(source), names[table.columns["text"]]
    while unread.fill() and (end is None or unread.position < end):
        is_wanted = unread.position >= start
        if not (regular := unread.regular_rows()):
            malformed: Faults = []
            rows = unread.rows(malformed)
            while True:
                batch = list(islice(rows, 100 if source.batch_bytes else None))
                if is_wanted:
                    records = list(_records(table, names, batch, malformed))
                    yield RawText.of(records, unread.lines_before, sorted(malformed))
                    malformed.clear()
                if not (batch and source.batch_bytes):
                    break
            continue
        row_lines, size, line_count = regular
        data, numbers = unread.data[:size], unread.lines_before + 1 + row_lines
        unread.drop(size, line_count)
        if is_wanted and (columns := csv_runs.parsed(data, table, names)):
            yield documents(columns, field, numbers, place_of(numbers))
        elif is_wanted:
            yield _one_by_one(table, names, data, unread.lines_before - line_count)
    yield RawText.of([], unread.lines_before, [])


def _one_by_one(table: TableLayout, names: list[str], data: bytes, above: int) -> RawText:
    """Return the documents of regular rows whose cells Arrow would not convert exactly."""
    quoting, headings = Quoting.TOLERANT if table.quoted else Quoting.NONE, list(table.names)
    texts = data.decode().split("\n")[:-1]
    rows = [
        (above + line, cells)
        for line, cells in split_rows(texts, table.separator, quoting, len(names))
        if cells and not (table.header_line and _is_header(cells, headings))
    ]
    malformed: Faults = []
    return RawText.of(list(_records(table, names, rows, malformed)), above + len(texts), malformed)


def _records(
    table: TableLayout, names: list[str], rows: list[tuple[int, list[str]]], malformed: Faults
) -> Iterator[Record]:
    column, width = table.columns["text"], _width(table)
    for line, cells in rows:
        if not any(cells := [cell.strip() for cell in cells]):
            continue
        if table.of_r:
            cells = ["" if cell == "NA" else cell for cell in cells]
        if table.separator == "\t" and column == width - 1 < len(cells):
            # The text is the last column, so any further tabs are part of it.
            cells[column:] = ["\t".join(cells[column:]).rstrip()]
        if len(cells) <= column or any(cells[width:]):
            malformed.append((line, f"the row has {len(cells)} cells for {width} columns"))
        else:
            text, cells[column] = cells[column].encode(), ""
            fields = {name: typed(cell) for name, cell in zip(names, cells, strict=False) if cell}
            yield Record(text, fields, line, place_of(line))
