"""Split CSV and TSV text into rows, and look for the separator and header of an unknown table.

Every table that a user supplies is read in the same three steps, whether it is a small sheet or a
corpus of any size:

1. `sample_rows` splits the first lines once for each possible separator.
2. `header_candidates` offers each of those rows as the header. The caller picks the one that names
   the columns it needs, and that choice also settles the separator.
3. `split_rows` reads the lines below the header.

`csv.Sniffer` is not used because it ignores the headings, and is misled by titles and decimal
commas. Arrow's reader is not used because it has one quoting rule for a whole file. TSV is written
both with and without quoting, and nothing shows which until a text begins with a quotation mark.
"""

import csv
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from enum import Enum, auto
from itertools import islice
from typing import NamedTuple

MAX_CELL = 64 << 20
BAD_QUOTES = "a quotation mark is left open or misplaced, or the row has too many cells"

NumberedRows = list[tuple[int, list[str]]]
"""Rows of a table, each as the number of its first line and its cells."""


class Quoting(Enum):
    """The ways in which quotation marks can be read."""

    NONE = auto()
    """Quotation marks are ordinary characters."""
    WITHIN_LINE = auto()
    """Each line is one row, so a quotation mark left open in a title cannot hide the header."""
    STRICT = auto()
    """Cells are quoted as spreadsheets quote them, and may span lines."""
    TOLERANT = auto()
    """As `STRICT`, but a row that makes no sense is tried again with the backslash escapes of
    Spark and R and, in TSV, with no quoting. Spaces at the end of a quoted line are dropped."""


class HeaderCandidate(NamedTuple):
    """A row near the top of a table that may be its header, as one separator splits it."""

    separator: str
    line: int
    cells: list[str]
    above: NumberedRows
    below: NumberedRows


def sample_rows(
    lines: Sequence[str], separators: Iterable[str], quoting: Quoting, count: int = 100
) -> dict[str, NumberedRows]:
    """Return the first `count` rows under each separator, with their cells stripped of spaces.

    Empty rows and rows that cannot be split are skipped.
    """

    def filled_rows(separator: str) -> Iterator[tuple[int, list[str]]]:
        for line, cells in split_rows(lines, separator, quoting):
            stripped = [cell.strip() for cell in cells or ()]
            if any(stripped):
                yield line, stripped

    return {separator: list(islice(filled_rows(separator), count)) for separator in separators}


def header_candidates(samples: dict[str, NumberedRows], within: int) -> Iterator[HeaderCandidate]:
    """Yield the first `within` rows of each result of `sample_rows`, one separator at a time."""
    for separator, rows in samples.items():
        for index, (line, cells) in enumerate(rows[:within]):
            yield HeaderCandidate(separator, line, cells, rows[:index], rows[index + 1 :])


def split_rows(
    lines: Iterable[str], separator: str, quoting: Quoting, width: int = 0
) -> Iterator[tuple[int, list[str] | None]]:
    r"""Yield the number of each row's first line, counted from 1, and the row's cells.

    The cells are None if the row's quoting makes no sense. Reading then goes on at the next line,
    so a stray quotation mark never swallows the rows after it.

    `lines` may keep their line ends. `width` is the usual number of cells, if it is known, and
    helps `Quoting.TOLERANT` to choose between the readings of a row.

    >>> list(split_rows(['1,"big', 'red"', '2,"old', "3,new"], ",", Quoting.STRICT))
    [(1, ['1', 'big\nred']), (3, None), (4, ['3', 'new'])]
    """
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL))
    unread, put_back = iter(lines), deque[str]()
    is_tolerant, spans_lines = quoting is Quoting.TOLERANT, quoting is not Quoting.WITHIN_LINE
    ignores_quotes = quoting is Quoting.NONE
    escape_characters = (None, "\\") if is_tolerant else (None,)

    def next_line() -> str | None:
        return put_back.popleft() if put_back else next(unread, None)

    def lines_of_row(line: str | None, extra_lines: list[str]) -> Iterator[str]:
        """Feed the csv module, and record in `extra_lines` what it takes after the first line."""
        while line is not None:
            text = line.rstrip(" ") if is_tolerant else line
            yield text if text.endswith(("\n", "\r")) else text + "\n"
            line = next_line() if spans_lines else None
            if line is not None:
                extra_lines.append(line)

    number = 0
    while (line := next_line()) is not None:
        number += 1
        # Several spaces count as one separator, which `str.split` would not know.
        if ignores_quotes or ('"' not in line and separator != " "):
            yield number, line.rstrip("\r\n").split(separator)
            continue
        for escape in escape_characters:
            extra_lines: list[str] = []
            reader = csv.reader(
                lines_of_row(line, extra_lines),
                delimiter=separator,
                escapechar=escape,
                skipinitialspace=True,
                strict=spans_lines,
            )
            try:
                cells = next(reader)
            except csv.Error:
                cells = None
            if cells is not None and (
                not is_tolerant or _is_plausible(cells, [line, *extra_lines[:1]], separator, width)
            ):
                yield number, cells
                number += len(extra_lines)
                break
            put_back.extendleft(reversed(extra_lines))
        else:
            yield number, line.split(separator) if is_tolerant and separator == "\t" else None


def _is_plausible(cells: list[str], lines: list[str], separator: str, width: int) -> bool:
    """Return whether `cells` is a likely reading of the row whose first one or two `lines` are
    given."""
    if separator != "\t":
        return not (width and any(map(str.strip, cells[width:])))
    # Two lines that each have all their tabs are two rows, whatever quotation marks they hold.
    is_full_row = [line.count("\t") + 1 >= max(width, 2) for line in lines]
    return not is_full_row[0] or (len(cells) >= width and is_full_row != [True, True])
