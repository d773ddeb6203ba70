"""Users' small tables, read as people and spreadsheets save them, and written safely.

The separator is the one under which a line names the columns. `csv.Sniffer` knows no headings, and
is misled by titles and decimal commas.
"""

import csv
import io
import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice

from aanspark.base.errors import InputError
from aanspark.base.files.storage import Location, Where
from aanspark.base.files.text import as_text, read_small

_HEADER_WITHIN = 100
_SEPARATORS = ("\t", ",", ";", "|", " ")
_NUMBER = re.compile(r"[+-]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)([eE][+-]?[0-9]+)?")
# Apostrophes are part of the pattern so that the writer's guard can always be undone.
_FORMULA = re.compile(r"['\s]*[=+\-@＝＋－＠]|'*[\t\r\n]")

Columns = Sequence[str] | Mapping[str, Sequence[str]]
"""Names of columns, or each name with the other headings that it may have."""


@dataclass(frozen=True)
class Sheet:
    file: Location
    separator: str
    header: list[str]
    """The headings as written, those that nobody asked for included."""
    positions: dict[str, int]
    """Where each column that was asked for and found stands in `header`."""
    rows: list["Row"] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Row:
    sheet: Sheet = field(repr=False, compare=False)
    line: int
    cells: list[str]
    """One for each heading, without the space around it."""

    def error(self, problem: str) -> InputError:
        return InputError(f"{self.sheet.file}, line {self.line}: {problem}")

    def get(self, column: str) -> str:
        """The cell, which is empty if the file lacks this optional column."""
        position = self.sheet.positions.get(column)
        return "" if position is None else self.cells[position]

    def text(self, column: str) -> str:
        """A cell that must be filled."""
        if cell := self.get(column):
            return cell
        raise self.error(f"`{column}` is empty. Fill it in, or remove the line.")

    def number(self, column: str) -> float:
        """A rating or score. These never reach thousands, so a comma is a decimal mark."""
        cell = self.text(column)
        value = as_number(cell)
        if value is None:
            raise self.error(f"`{column}` is {cell!r}, which is not a number. Correct it.")
        return value


def read_sheet(
    where: Where, columns: Columns, *, optional: Columns = (), headerless: bool = False
) -> Sheet:
    """The rows under the first line that names all `columns`, whatever its separator and case.

    Titles above that line, empty rows and repeats of the header are skipped. With `headerless`, a
    file that has no such line may hold just these columns, in order, the last being a number.
    """
    file = Location.of(where)
    text = as_text(read_small(file), file, "“CSV UTF-8”")
    required = _headings(columns)
    found = _find_header(file, text, required, _headings(optional))
    if found is None and headerless:
        found = _find_first_row(file, text, list(required))
    if found is None:
        raise _no_header(file, text, required, headerless)
    sheet, lines_above = found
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
    """CSV or TSV text. Text that a spreadsheet would run as a formula gets a leading apostrophe,
    which `read_sheet` takes off again. None is an empty cell."""
    lines = []
    for cells in (header, *rows):
        line = io.StringIO()
        # The default line end makes the writer quote both kinds of line break inside a cell.
        csv.writer(line, delimiter=separator).writerow(map(_written, cells))
        lines.append(line.getvalue().removesuffix("\r\n") + "\n")
    return "".join(lines)


def _written(cell: object) -> object:
    """R reads `TRUE` as a truth value, and `True` as text."""
    return str(cell).upper() if isinstance(cell, bool) else guarded(cell)


def separator_for(file: Location) -> str:
    """`.csv` gets commas and any other name tabs."""
    return "," if file.name.lower().endswith(".csv") else "\t"


def _records(
    file: Location, text: str, separator: str, lines_above: int
) -> Iterator[tuple[int, list[str]]]:
    """The first line and the cells of each record that is not empty."""
    lines = islice(io.StringIO(text, newline=""), lines_above, None)
    # Unless strict, a stray quotation mark would silently swallow the rows after it.
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    line = lines_above + 1
    try:
        for record in reader:
            if cells := _trimmed(record):
                yield line, cells
            line = lines_above + reader.line_num + 1
    except csv.Error:
        raise InputError(
            f"{file}, line {line}: a cell opens with a quotation mark but does not end with one. "
            "Remove the mark, or quote the whole cell."
        ) from None


def _trimmed(record: list[str]) -> list[str]:
    cells = [cell.strip() for cell in record]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _first_lines(text: str) -> Iterator[tuple[int, str, list[str]]]:
    """Each line near the top, split by each separator. A title's quotes reach no further."""
    for above, line in enumerate(islice(io.StringIO(text, newline=""), _HEADER_WITHIN)):
        for separator in _SEPARATORS:
            with suppress(csv.Error):
                record = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
                yield above, separator, _trimmed(record)


def _key(heading: str) -> str:
    return re.sub(r"[\W_]+", "", heading.casefold())


def _headings(columns: Columns) -> dict[str, list[str]]:
    others = columns if isinstance(columns, Mapping) else {}
    return {name: [_key(h) for h in (name, *others.get(name, ()))] for name in columns}


def _positions(cells: list[str], columns: dict[str, list[str]]) -> dict[str, int]:
    keys = [_key(cell) for cell in cells]
    found = {name: [keys.index(h) for h in columns[name] if h in keys] for name in columns}
    return {name: places[0] for name, places in found.items() if places}


def _find_header(
    file: Location, text: str, required: dict[str, list[str]], optional: dict[str, list[str]]
) -> tuple[Sheet, int] | None:
    found = []
    for above, separator, cells in _first_lines(text):
        positions = _positions(cells, required | optional)
        if required.keys() <= positions.keys():
            found.append((Sheet(file, separator, cells, positions), above + 1))
    if not found:
        return None
    # A title such as "First, second and noun" names the columns too, but only if split at spaces.
    sheet, line = min(found, key=lambda pair: pair[0].separator == " ")
    keys = [_key(heading) for heading in sheet.header]
    for position in sheet.positions.values():
        if keys.count(keys[position]) > 1:
            heading = sheet.header[position]
            raise InputError(f"{file}, line {line}: two columns are named {heading!r}. Rename one.")
    return sheet, line


def _find_first_row(file: Location, text: str, names: list[str]) -> tuple[Sheet, int] | None:
    fitting: dict[str, list[int]] = {}
    for above, separator, cells in _first_lines(text):
        if len(cells) == len(names) and as_number(cells[-1]) is not None:
            fitting.setdefault(separator, []).append(above)
    if not fitting:
        return None
    separator = max(fitting, key=lambda separator: len(fitting[separator]))
    positions = {name: position for position, name in enumerate(names)}
    return Sheet(file, separator, names, positions), fitting[separator][0]


def _no_header(
    file: Location, text: str, required: dict[str, list[str]], headerless: bool
) -> InputError:
    names = ", ".join(required)
    if not text.strip():
        return InputError(f"{file} is empty. It needs the columns {names}.")
    found = max(
        (_positions(cells, required) for *_, cells in _first_lines(text)), key=len, default={}
    )
    missing = [name for name in required if name not in found]
    return InputError(
        f"{file}: found no header with the column{'s' * (len(missing) > 1)} {', '.join(missing)}. "
        f"The file must be UTF-8 text that begins with a line naming the columns {names}"
        + (", or that has just those columns, in that order." if headerless else ".")
    )


def as_number(cell: str) -> float | None:
    cell = cell.replace("−", "-")
    if not _NUMBER.fullmatch(cell):
        return None
    value = float(cell.replace(",", "."))
    return value if math.isfinite(value) else None


def guarded(cell: object) -> object:
    if isinstance(cell, str) and _FORMULA.match(cell) and not _NUMBER.fullmatch(cell):
        return "'" + cell
    return cell


def _unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell, 1) else cell
