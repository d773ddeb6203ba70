"""Find the edges of cells in tables that are laid out with spaces, such as Pandoc's."""

import re
from collections.abc import Iterator, Sequence

_WIDE = 4
"""A gap of this many spaces parts two cells even if no other line has one at the same place."""
_GAP = re.compile(r"(?<=\S) {2,}+(?=\S)")
_RULER = re.compile(r" *+[-=]{2,}+(?: ++[-=]{2,}+)++\s*+")
_RULER_GAP = re.compile(r"(?<=\S) ++(?=\S)")
_LETTER = re.compile(r"[^\W_]")


def cell_edges(text: str, line_starts: Sequence[int]) -> Iterator[int]:
    """Yield the offset of a white-space character between each two cells, and around each row."""
    lines = [text[a:b] for a, b in zip(line_starts, [*line_starts[1:], len(text)], strict=True)]
    gaps = {number: _gaps(line) for number, line in enumerate(lines) if "  " in line}
    edges: dict[int, list[int]] = {}
    for number, line_gaps in gaps.items():
        if not line_gaps:
            continue
        nearby = [gap for step in (-2, -1, 1, 2) for gap in gaps.get(number + step, ())]
        starts, stops = {start for start, _ in nearby}, {stop for _, stop in nearby}
        edges[number] = [
            start
            for start, stop in line_gaps
            if stop - start >= _WIDE or start in starts or stop in stops
        ]
    for number, columns in _ruled_rows(lines):
        edges.setdefault(number, []).extend(c for c in columns if lines[number][c : c + 1] == " ")
    for number, columns in edges.items():
        if columns:
            start = line_starts[number]
            yield from (start + column for column in columns)
            line_ends = (start - 1, start + len(lines[number]) - 1)
            yield from (at for at in line_ends if at >= 0 and text[at].isspace())


def _gaps(line: str) -> list[tuple[int, int]]:
    """Return the runs of spaces in a line, except those after a list marker or a sentence."""
    if not (letter := _LETTER.search(line)):
        return []
    gaps = _GAP.finditer(line, letter.start())
    return [gap.span() for gap in gaps if line[gap.start() - 1] not in ".!?:"]


def _ruled_rows(lines: list[str]) -> Iterator[tuple[int, list[int]]]:
    """Yield each row of a table that has a ruler of dashes, with the column before each cell."""
    columns: list[int] = []
    for number, line in enumerate(lines):
        if _RULER.fullmatch(line):
            columns = [gap.end() - 1 for gap in _RULER_GAP.finditer(line)]
            if number:
                yield number - 1, columns
        elif line.isspace():
            columns = []
        elif columns:
            yield number, columns
