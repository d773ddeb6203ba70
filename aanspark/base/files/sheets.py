"""Read users' small tables as people and spreadsheets save them, and write tables safely.

The rows are split by `delimited`. The separator is the one under which a line names the columns.
"""

import csv
import io
import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice

from aanspark.base.errors import InputError
from aanspark.base.files.delimited import (
    HeaderCandidate,
    Quoting,
    header_candidates,
    sample_rows,
    split_rows,
)
from aanspark.base.files.storage import Location, Where
from aanspark.base.files.text import as_text, read_small

_HEADER_WITHIN = 100
_SEPARATORS = ("\t", ",", ";", "|", " ")
_NUMBER = re.compile(r"[+-]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)([eE][+-]?[0-9]+)?")
# Apostrophes are part of the pattern so that the writer's guard can always be undone.
_FORMULA = re.compile(r"['\s]*[=+\-@＝＋－＠]|'*[\t\r\n]")

Columns = Sequence[str] | Mapping[str, Sequence[str]]
"""The names of the columns to read, or a map from each name to its other accepted headings."""


@dataclass(frozen=True)
class Sheet:
    """A small table that a user supplied, held in memory."""

    file: Location
    separator: str
    header: list[str]
    """The headings as written, those that nobody asked for included."""
    positions: dict[str, int]
    """The position in `header` of each requested column that the file has."""
    rows: list["Row"] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Row:
    """One row of a `Sheet`. Its errors name the file and the line."""

    sheet: Sheet = field(repr=False, compare=False)
    line: int
    cells: list[str]
    """One cell for each heading, stripped of the space around it."""

    def error(self, problem: str) -> InputError:
        return InputError(f"{self.sheet.file}, line {self.line}: {problem}")

    def get(self, column: str) -> str:
        """Return the cell, or an empty string if the file lacks this optional column."""
        position = self.sheet.positions.get(column)
        return "" if position is None else self.cells[position]

    def text(self, column: str) -> str:
        """Return the cell. Raise `InputError` if it is empty."""
        if cell := self.get(column):
            return cell
        raise self.error(f"`{column}` is empty. Fill it in, or remove the line.")

    def number(self, column: str) -> float:
        """Return a rating or score. These never reach thousands, so a comma is a decimal mark."""
        cell = self.text(column)
        value = as_number(cell)
        if value is None:
            raise self.error(f"`{column}` is {cell!r}, which is not a number. Correct it.")
        return value


def read_sheet(
    where: Where, columns: Columns, *, optional: Columns = (), headerless: bool = False
) -> Sheet:
    """Read the rows below the first line that names all `columns`, with any separator and case.

    Titles above that line, empty rows and repeats of the header are skipped. The `optional` columns
    are read if they are there. With `headerless`, a file that has no header may hold exactly the
    `columns`, in order, as long as the last one holds numbers.
    """
    file = Location.of(where)
    text = as_text(read_small(file), file, "“CSV UTF-8”")
    required = _headings(columns)
    candidates = _candidates(text)
    start = _find_header(file, candidates, required, _headings(optional))
    if start is None and headerless:
        start = _find_first_row(file, candidates, list(required))
    if start is None:
        if not text.strip():
            raise InputError(f"{file} is empty. It needs the columns {', '.join(required)}.")
        raise _no_header(file, candidates, required, headerless)
    sheet, lines_above = start
    width, header = len(sheet.header), [heading.casefold() for heading in sheet.header]
    for line, cells in _records(file, text, sheet.separator, lines_above):
        row = Row(sheet, line, [_unguarded(cell) for cell in (cells + [""] * width)[:width]])
        if len(cells) > width:
            raise row.error(
                f"there are {len(cells)} cells for {width} columns. Name every column, and put "
                f"quotes around any cell that holds {sheet.separator!r}."
            )
        if [cell.casefold() for cell in row.cells] != header:
            sheet.rows.append(row)
    return sheet


def format_sheet(
    header: Sequence[str], rows: Iterable[Sequence[object]], separator: str = ","
) -> str:
    """Return a table as CSV or TSV text. None becomes an empty cell.

    Text that a spreadsheet would run as a formula gets a leading apostrophe, which `read_sheet`
    removes again.

    >>> print(format_sheet(["word", "count"], [["=big", 3]]), end="")
    word,count
    '=big,3
    """
    lines = []
    for cells in (header, *rows):
        line = io.StringIO()
        # The default line end makes the writer quote both kinds of line break inside a cell.
        csv.writer(line, delimiter=separator).writerow(map(_written, cells))
        lines.append(line.getvalue().removesuffix("\r\n") + "\n")
    return "".join(lines)


def _written(cell: object) -> object:
    """Prepare a cell for writing. R reads `TRUE` as a truth value, but `True` as text."""
    return str(cell).upper() if isinstance(cell, bool) else guarded(cell)


def separator_for(file: Location) -> str:
    """Return a comma for a file named `.csv`, and a tab for any other."""
    return "," if file.name.lower().endswith(".csv") else "\t"


def _records(
    file: Location, text: str, separator: str, lines_above: int
) -> Iterator[tuple[int, list[str]]]:
    """Yield the first line and the cells of each row that is not empty, after `lines_above`."""
    lines = islice(io.StringIO(text, newline=""), lines_above, None)
    for number, record in split_rows(lines, separator, Quoting.STRICT):
        line = lines_above + number
        if record is None:
            raise InputError(
                f"{file}, line {line}: a cell opens with a quotation mark but does not end with "
                "one. Remove the mark, or quote the whole cell."
            )
        if cells := _trimmed(record):
            yield line, cells


def _trimmed(record: list[str]) -> list[str]:
    """Strip each cell, and drop the empty cells at the end of the row."""
    cells = [cell.strip() for cell in record]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _candidates(text: str) -> list[HeaderCandidate]:
    """Return each line near the top as each separator splits it, in the order of the lines."""
    lines = list(islice(io.StringIO(text, newline=""), _HEADER_WITHIN))
    samples = sample_rows(lines, _SEPARATORS, Quoting.WITHIN_LINE, _HEADER_WITHIN)
    candidates = [
        candidate._replace(cells=_trimmed(candidate.cells))
        for candidate in header_candidates(samples, _HEADER_WITHIN)
    ]
    return sorted(candidates, key=lambda candidate: candidate.line)


def _key(heading: str) -> str:
    """Return a heading without its case, spaces and punctuation, for comparing."""
    return re.sub(r"[\W_]+", "", heading.casefold())


def _headings(columns: Columns) -> dict[str, list[str]]:
    """Map each column's name to the keys of all the headings that it may have."""
    others = columns if isinstance(columns, Mapping) else {}
    return {name: [_key(h) for h in (name, *others.get(name, ()))] for name in columns}


def _positions(cells: list[str], columns: dict[str, list[str]]) -> dict[str, int]:
    """Return the position in `cells` of each column that they name. Its first heading wins."""
    keys = [_key(cell) for cell in cells]
    positions = {}
    for name, headings in columns.items():
        if present := [heading for heading in headings if heading in keys]:
            positions[name] = keys.index(present[0])
    return positions


def _find_header(
    file: Location,
    candidates: list[HeaderCandidate],
    required: dict[str, list[str]],
    optional: dict[str, list[str]],
) -> tuple[Sheet, int] | None:
    """Return a sheet with no rows yet and its header's line, or None if no line names the
    columns."""
    headers = []
    for row in candidates:
        positions = _positions(row.cells, required | optional)
        if required.keys() <= positions.keys():
            headers.append((Sheet(file, row.separator, row.cells, positions), row.line))
    if not headers:
        return None
    # A title such as "First, second and noun" names the columns too, but only if split at spaces.
    sheet, line = min(headers, key=lambda pair: pair[0].separator == " ")
    keys = [_key(heading) for heading in sheet.header]
    for position in sheet.positions.values():
        if keys.count(keys[position]) > 1:
            heading = sheet.header[position]
            raise InputError(f"{file}, line {line}: two columns are named {heading!r}. Rename one.")
    return sheet, line


def _find_first_row(
    file: Location, candidates: list[HeaderCandidate], names: list[str]
) -> tuple[Sheet, int] | None:
    """Return a sheet with no rows yet for a file with no header, and the number of title lines.

    The separator is the one under which most lines have one cell for each name and end in a number.
    """
    fitting: dict[str, list[int]] = {}
    for row in candidates:
        if len(row.cells) == len(names) and as_number(row.cells[-1]) is not None:
            fitting.setdefault(row.separator, []).append(row.line - 1)
    if not fitting:
        return None
    separator = max(fitting, key=lambda separator: len(fitting[separator]))
    positions = {name: position for position, name in enumerate(names)}
    return Sheet(file, separator, names, positions), fitting[separator][0]


def _no_header(
    file: Location,
    candidates: list[HeaderCandidate],
    required: dict[str, list[str]],
    headerless: bool,
) -> InputError:
    """Return the error that names the columns missing from the line most like a header."""
    nearest = max((_positions(row.cells, required) for row in candidates), key=len, default={})
    missing = [name for name in required if name not in nearest]
    noun = "columns" if len(missing) > 1 else "column"
    return InputError(
        f"{file}: found no header with the {noun} {', '.join(missing)}. The file must be UTF-8 "
        f"text that begins with a line naming the columns {', '.join(required)}"
        + (", or that has just those columns, in that order." if headerless else ".")
    )


def as_number(cell: str) -> float | None:
    """Return the finite number in a cell, or None. A decimal comma is accepted."""
    cell = cell.replace("−", "-")
    if not _NUMBER.fullmatch(cell):
        return None
    value = float(cell.replace(",", "."))
    return value if math.isfinite(value) else None


def guarded(cell: object) -> object:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    if isinstance(cell, str) and _FORMULA.match(cell) and not _NUMBER.fullmatch(cell):
        return "'" + cell
    return cell


def _unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell, 1) else cell
