"""Read a table of metadata as people and spreadsheets save it."""

import codecs
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np
import pyarrow as pa

from aanspark.base.arrays import Positions
from aanspark.base.errors import InputError
from aanspark.base.files.delimited import (
    BAD_QUOTES,
    HeaderCandidate,
    Quoting,
    header_candidates,
    sample_rows,
    split_rows,
)
from aanspark.base.files.storage import Location
from aanspark.base.files.text import read_small
from aanspark.base.wording import shortened
from aanspark.study.metadata import MAX_FIELDS, MAX_NAME_CHARACTERS

_SEPARATORS = ("\t", ";", ",", "|")
_HEADER_WITHIN = 100
_ROWS_AT_ONCE = 50_000
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


@dataclass(frozen=True)
class MetadataTable:
    """The rows of a user's table, as text. An empty cell is null."""

    file: Location
    separator: str
    columns: dict[str, pa.Array]
    lines: Positions
    """The line of the file on which each row starts."""


def plain(heading: str) -> str:
    """Return a heading or a field's name without its case, spaces and punctuation, to compare."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFC", heading).casefold())


def read_text(file: Location, encoding: str) -> str:
    """Return the table's text, or raise an `InputError` if it is no text or is empty."""
    if not file.info().is_file:
        raise InputError(f"{file}: there is no such file. Give --metadata a CSV or TSV file.")
    data = read_small(file)
    if data.startswith(_WORKBOOKS):
        raise InputError(f"{file} is a workbook or an archive. Save the table as “CSV UTF-8”.")
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):  # Excel's "Unicode Text".
        encoding = "utf-16"
    elif data.startswith(codecs.BOM_UTF8):
        encoding = "utf-8"
    try:
        text = data.decode(encoding).removeprefix("\ufeff")
        fault = text.find("\0")
    except UnicodeDecodeError as error:
        text = data[: error.start].decode(encoding, "replace")
        fault = len(text)
    if fault >= 0:
        line = text.count("\n", 0, fault) + 1
        raise InputError(
            f"{file}, line {line}: this is not {encoding.upper()} text. Save the table as “CSV "
            "UTF-8”, or give its encoding, as in --set metadata.encoding=cp1252 for Excel's plain "
            "CSV."
        )
    if not text.strip():
        raise InputError(f"{file} is empty. It needs a header line, and a row for each text.")
    return unicodedata.normalize("NFC", text)


def read_table(file: Location, text: str, may_be_key: Callable[[str], bool]) -> MetadataTable:
    """Split a table into columns. Titles, empty rows and repeats of the header are skipped.

    `may_be_key` says whether a heading could be that of the column to join on, which helps to tell
    the header from a title.
    """
    header = _find_header(file, text, may_be_key)
    headings = _headings(header)
    width = len(headings)
    if width > MAX_FIELDS:
        raise InputError(
            f"{file}, line {header.line}: the table has {width:,} columns, and at most "
            f"{MAX_FIELDS} can be joined. Delete those that you do not need."
        )
    chunks: list[list[pa.Array]] = [[] for _ in headings]
    lines: list[int] = []
    rows = _rows(file, text, header, width)
    while batch := list(islice(rows, _ROWS_AT_ONCE)):
        lines += (line for line, _ in batch)
        for place, of_column in enumerate(chunks):
            of_column.append(pa.array([cells[place] or None for _, cells in batch], pa.string()))
    if not lines:
        raise InputError(f"{file}: no row follows the header in line {header.line}. Add the rows.")
    columns: dict[str, pa.Array] = {}
    for place, heading in enumerate(headings):
        column = pa.concat_arrays(chunks[place])
        # A first column with no heading holds the row names of R or pandas.
        if not heading and (place == 0 or column.null_count == len(column)):
            continue
        name = shortened(heading, MAX_NAME_CHARACTERS) or f"column_{place + 1}"
        if name.lower() in map(str.lower, columns):
            raise InputError(
                f"{file}, line {header.line}: two columns are named {name!r}. Rename one."
            )
        columns[name] = column
    return MetadataTable(file, header.separator, columns, np.array(lines))


def _find_header(file: Location, text: str, may_be_key: Callable[[str], bool]) -> HeaderCandidate:
    """Return the row near the top that is most like a header, under the separator that fits it."""
    lines = list(islice(io.StringIO(text, newline=""), 2 * _HEADER_WITHIN))
    samples = sample_rows(lines, _SEPARATORS, Quoting.WITHIN_LINE, 2 * _HEADER_WITHIN)

    def likeness(row: HeaderCandidate) -> tuple[bool, bool, int, int]:
        names = list(filter(None, row.cells))
        # A title has fewer cells than the rows below it. R writes a header with one fewer.
        fits = _usual_width(row) <= len(row.cells) + all(c[0].isdigit() for _, c in row.below)
        return any(map(may_be_key, names)), fits and _usual_width(row) > 1, -row.line, len(names)

    candidates = header_candidates(samples, _HEADER_WITHIN)
    rows = [row for row in candidates if len(row.cells) - row.cells.count("") > 1]
    if not rows:
        raise InputError(
            f"{file}: found no header. The table needs a line that names its columns, such as "
            "`file,genre`, separated by commas, semicolons or tabs."
        )
    return max(rows, key=likeness)


def _usual_width(header: HeaderCandidate) -> int:
    """Return the commonest number of cells in the rows below, without empty ones at the end."""
    widths = Counter(len(_trimmed(cells)) for _, cells in header.below)
    return max(widths, key=widths.__getitem__, default=len(header.cells))


def _trimmed(cells: list[str]) -> list[str]:
    end = len(cells)
    while end and not cells[end - 1]:
        end -= 1
    return cells[:end]


def _headings(header: HeaderCandidate) -> list[str]:
    """Return a heading for each column. R's `write.table` writes none for its row numbers."""
    has_row_numbers = bool(header.below) and all(
        cells[0].isdigit() and len(cells) == len(header.cells) + 1 for _, cells in header.below
    )
    is_shifted = has_row_numbers and any(cells[-1] for _, cells in header.below)
    return [""] * is_shifted + [" ".join(cell.split()) for cell in header.cells]


def _rows(
    file: Location, text: str, header: HeaderCandidate, width: int
) -> Iterator[tuple[int, list[str]]]:
    """Yield the line and the `width` cells of each row below the header."""
    lines = islice(io.StringIO(text, newline=""), header.line, None)
    # TSV is often written without quoting, even where a title begins with a quotation mark.
    quoting = Quoting.TOLERANT if header.separator == "\t" else Quoting.STRICT
    repeat = [cell.casefold() for cell in _trimmed(header.cells)]
    for number, record in split_rows(lines, header.separator, quoting, width):
        line = header.line + number
        cells = _trimmed([cell.strip() for cell in record or ()])
        if record is None or len(cells) > width:
            raise InputError(
                f"{file}, line {line}: {BAD_QUOTES}. Name every column, and put quotation marks "
                f"around any cell that holds {header.separator!r}."
            )
        if cells and (cells[0].casefold() != repeat[0] or [*map(str.casefold, cells)] != repeat):
            yield line, cells + [""] * (width - len(cells))
