"""Parse a run of regular CSV or TSV rows at once with Arrow.

A row is *regular* if it has the table's number of cells, and its quotes are as spreadsheets write
them. Arrow then reads it as `delimited.split_rows` does, which is left to deal with all the others.
"""

import codecs

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from aanspark.base.arrays import Bytes, Positions
from aanspark.base.kernels.compiling import kernel
from aanspark.base.kernels.intrinsics import PADDING, lowest_bit, places_of
from aanspark.corpus.source import TableLayout

LEAST_BYTES = 1 << 15
"""Less than this is not worth loading a kernel for."""
_TAB, _NEWLINE, _SPACE, _QUOTE = b'\t\n "'
_WHOLE, _NUMBER = r"^(0|-?[1-9][0-9]{0,17})$", r"^-?(0|[1-9][0-9]*)(\.[0-9]+)?$"


@kernel
def _rows(data: Bytes, separator: int, width: int, is_quoted: bool) -> tuple[Positions, int, int]:
    """Find the regular rows of some whole lines. The last row may be unfinished.

    Return the line ends before each finished row, and the bytes and the lines that those rows
    fill. The bytes are -1 if some row is not regular.
    """
    size = len(data) - len(PADDING)
    lines = np.empty(size + 1, np.int64)
    count = at = line = done = done_lines = cells = 0
    while at < size:
        if data[at] == _NEWLINE and not cells:  # An empty line.
            at, line = at + 1, line + 1
            done, done_lines = at, line
            continue
        start = at
        while data[at] == _SPACE:
            at += 1
        if is_quoted and data[at] == _QUOTE:
            if at > start:
                return lines[:0], -1, 0
            while at < size and data[at] == _QUOTE:  # A doubled quote starts another turn.
                at += 1
                while at < size and data[at] != _QUOTE:
                    if data[at] == _NEWLINE and separator == _TAB:
                        return lines[:0], -1, 0
                    line += data[at] == _NEWLINE
                    at += 1
                    at += lowest_bit(places_of(data, at, _QUOTE) | places_of(data, at, _NEWLINE))
                at += 1
            if at >= size:
                break
            if data[at] != separator and data[at] != _NEWLINE:
                return lines[:0], -1, 0
        while data[at] != separator and data[at] != _NEWLINE:
            at += lowest_bit(places_of(data, at, separator) | places_of(data, at, _NEWLINE))
        cells += 1
        if data[at] == _NEWLINE:
            if cells != width:
                return lines[:0], -1, 0
            lines[count] = done_lines
            count, line, cells = count + 1, line + 1, 0
            done, done_lines = at + 1, line
        at += 1
    return lines[:count].copy(), done, done_lines


def regular_rows(data: bytes, table: TableLayout) -> tuple[Positions, int, int] | None:
    """Return what `_rows` does, or None unless the lines are a run of regular rows."""
    if len(data) < LEAST_BYTES or table.separator == " " or b"\r" in data:
        return None
    if not data.isascii() and codecs.BOM_UTF8 in data:
        return None
    padded = np.frombuffer(data + PADDING, np.uint8)
    lines, size, line_count = _rows(padded, ord(table.separator), len(table.names), table.quoted)
    return (lines, size, line_count) if len(lines) else None


def parsed(data: bytes, table: TableLayout, names: list[str]) -> pa.Table | None:
    """Return regular rows as columns of these `names`, or None if some cell needs more care."""
    rows = arrow_csv.read_csv(
        pa.BufferReader(data),
        arrow_csv.ReadOptions(use_threads=False, block_size=len(data) + 1, column_names=names),
        arrow_csv.ParseOptions(delimiter=table.separator, quote_char=table.quoted and '"'),
        arrow_csv.ConvertOptions(check_utf8=False, column_types=dict.fromkeys(names, pa.string())),
    )
    columns = {}
    for index, name in enumerate(names):
        cells = pc.utf8_trim_whitespace(rows[name].combine_chunks())
        if index == table.columns["text"]:
            if table.header_line and pc.any(pc.equal(cells, table.names[index])).as_py():
                return None  # This may be a repeat of the header.
            columns[name] = pc.if_else(pc.equal(cells, "NA"), "", cells) if table.of_r else cells
        elif (values := _typed(cells, table.of_r)) is None:
            return None
        else:
            columns[name] = values
    return pa.table(columns)


def _typed(cells: pa.Array, of_r: bool) -> pa.Array | None:
    """Return a column as numbers or truth values if all its cells are, and otherwise as text.

    Return None for numbers that would not be written again as they stand, such as 1.50.
    """
    is_missing = pc.is_in(cells, pa.array(["", "NA"])) if of_r else pc.equal(cells, "")
    if pc.any(is_missing).as_py():
        cells = pc.if_else(is_missing, None, cells)

    def all_match(pattern: str) -> bool:
        parts = (cells.slice(0, 8), cells)  # Most columns of text are known by their first cells.
        return all(pc.all(pc.match_substring_regex(p, pattern), min_count=0).as_py() for p in parts)

    if all_match(_WHOLE):
        return cells.cast(pa.int64())
    if all_match(_NUMBER):
        values = cells.cast(pa.float64())
        written = pc.replace_substring_regex(cells, r"\.0$", "")
        return values if pc.all(pc.equal(values.cast(pa.string()), written)).as_py() else None
    return cells.cast(pa.bool_()) if all_match("^(?i:true|false)$") else cells
