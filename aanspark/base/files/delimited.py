"""The rows of a CSV or TSV file of any size.

Arrow's reader has one rule of quoting for a whole file. But TSV is written both with quoting and
without, and nothing need show which before some text begins with a quotation mark.
"""

import csv
from collections import deque
from collections.abc import Iterable, Iterator
from typing import Any

MAX_CELL = 64 << 20
BAD_QUOTES = "a quotation mark is left open or misplaced, or the row has too many cells"
# Spreadsheets double a quotation mark in a cell. Spark and R put a backslash before it.
_DIALECTS: tuple[dict[str, Any], ...] = ({}, {"escapechar": "\\"})


def rows(
    lines: Iterable[str], separator: str, width: int = 0, quoted: bool = True
) -> Iterator[tuple[int, list[str] | None]]:
    """Each row's first line and its cells, or None if its quoting makes no sense.

    `lines` have no line ends. `width` is the usual number of cells, if that is known.
    """
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL))
    source, unread, number = iter(lines), deque[str](), 0

    def take() -> str | None:
        return unread.popleft() if unread else next(source, None)

    def onwards(first: str, taken: list[str]) -> Iterator[str]:
        yield first.rstrip(" ") + "\n"
        while (line := take()) is not None:
            taken.append(line)
            yield line.rstrip(" ") + "\n"

    while (line := take()) is not None:
        number += 1
        if not quoted or '"' not in line:
            yield number, line.split(separator)
            continue
        for dialect in _DIALECTS:
            taken: list[str] = []
            options = {"delimiter": separator, "strict": True, "skipinitialspace": True, **dialect}
            try:
                cells = next(csv.reader(onwards(line, taken), **options))
            except csv.Error:
                cells = None
            if cells and _fits(cells, [line, *taken[:1]], separator, width):
                yield number, cells
                number += len(taken)
                break
            unread.extendleft(reversed(taken))
        else:
            yield number, line.split(separator) if separator == "\t" else None


def _fits(cells: list[str], lines: list[str], separator: str, width: int) -> bool:
    if separator != "\t":
        return not (width and any(map(str.strip, cells[width:])))
    # Two lines that are whole rows as they stand are not one cell, whatever marks they hold.
    whole = [line.count("\t") + 1 >= max(width, 2) for line in lines]
    return not whole[0] or (len(cells) >= width and whole != [True, True])
