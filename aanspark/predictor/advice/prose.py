"""Read a writer's files, and find the prose in them.

Markup is blanked out, never removed, so that a finding can be placed in the file. The cells of
tables that are laid out with spaces, such as Pandoc's, are kept apart.
"""

import os
import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from aanspark.base.errors import InputError
from aanspark.base.files.storage import Location
from aanspark.base.files.text import as_text, read_small
from aanspark.predictor.advice.markdown_spans import BREAK, without_markup

MAX_BYTES = 50_000_000
STANDARD_INPUT = "-"
_MARKDOWN = (".md", ".markdown", ".mdx", ".qmd", ".rmd")
_IN_FOLDERS = (*_MARKDOWN, ".txt")

_LINE_END = re.compile(r"\r\n?|\n")
_FRONT_MATTER = re.compile(
    r"(---|\+\+\+)[ \t]*[\r\n]+(?=[^\r\n]*[:=]).*?[\r\n](\1|\.\.\.)[ \t]*(?![^\r\n])", re.DOTALL
)


_WIDE = 4
"""A gap of this many spaces parts two cells even if no other line has one at the same place."""
_GAP = re.compile(r"(?<=\S) {2,}+(?=\S)")
_RULER = re.compile(r" *+[-=]{2,}+(?: ++[-=]{2,}+)++\s*+")
_RULER_GAP = re.compile(r"(?<=\S) ++(?=\S)")
_LETTER = re.compile(r"[^\W_]")


@dataclass(frozen=True)
class Prose:
    """One text to be checked, with the name of its file if it has one."""

    text: str
    """The text without any byte order mark, to which editors give no column."""
    name: str | None = None
    markdown: bool | None = None
    """Whether the text is Markdown. None means Markdown in which indenting makes no code."""

    @cached_property
    def visible(self) -> str:
        """The text, with all that is not prose blanked. Each character keeps its place."""
        text = self.text if self.markdown is False else self._without_markdown()
        edges = sorted(set(cell_edges(self.text, self._line_starts.tolist())))
        return BREAK.join(text[a + 1 : b] for a, b in pairwise([-1, *edges, len(text)]))

    @cached_property
    def _line_starts(self) -> np.ndarray:
        return np.array([0, *(end.end() for end in _LINE_END.finditer(self.text))])

    def place(self, offset: int) -> tuple[int, int]:
        """Return the line and column of a character, counting from 1."""
        line = int(np.searchsorted(self._line_starts, offset, "right"))
        return line, offset - int(self._line_starts[line - 1]) + 1

    def _without_markdown(self) -> str:
        """Blank out the front matter, the blocks that are not prose, and inline markup."""
        from aanspark.predictor.advice.markdown_blocks import prose_lines

        is_mdx = (self.name or "").lower().endswith(".mdx")
        front = _FRONT_MATTER.match(self.text)
        skipped = self.place(front.end())[0] if front else 0
        starts = [*self._line_starts.tolist(), len(self.text)][skipped:]
        has_indented_code = bool(self.markdown) and not is_mdx
        body = self.text[starts[0] :]
        parts, done = [], 0
        for lines in prose_lines(body, is_mdx=is_mdx, has_indented_code=has_indented_code):
            start, stop = (max(starts[line], done) for line in lines)
            block = self.text[start:stop]
            ending = BREAK if block.endswith(("\r", "\n")) else block[-1:]
            parts += [" " * (start - done), block[:-1], ending]
            done = stop
        return without_markup("".join(parts).ljust(len(self.text)), self.text, is_mdx=is_mdx)


def read_prose(names: Sequence[str], markdown: bool | None = None) -> Iterator[Prose]:
    """Yield the texts of files, folders and standard input (`-`).

    Every name is looked up before any is read, so a wrong name fails at once.
    """
    files = dict(pair for name in names for pair in _files(name))
    for name, file in files.items():
        if file is None:
            data = sys.stdin.buffer.read(MAX_BYTES + 1)
            if len(data) > MAX_BYTES:
                raise InputError(f"Standard input is over {MAX_BYTES // 10**6} MB. Split it.")
            yield Prose(as_text(data, "Standard input"), name, markdown)
        else:
            is_markdown = name.lower().endswith(_MARKDOWN) if markdown is None else markdown
            yield Prose(as_text(read_small(file, MAX_BYTES), file), name, is_markdown)


def _files(name: str) -> list[tuple[str, Location | None]]:
    """Return the files that a name stands for, each with a path that an editor can open from here.

    Standard input has no location.
    """
    if name == STANDARD_INPUT:
        return [(name, None)]
    place = Location.of(name)
    shown = name if place.is_local else str(place)
    if not place.is_folder():
        place.file_size()  # This raises an error if the file is missing.
        return [(shown, place)]
    files = [(shown.rstrip("/") + f.path.removeprefix(place.path), f) for f in _texts_in(place)]
    if not files:
        raise InputError(
            f"{place} is not a study, and holds no file ending in {', '.join(_IN_FOLDERS)}. "
            "Check its path, or name the files."
        )
    return [*files]


def _texts_in(folder: Location) -> Iterator[Location]:
    for info in folder.entries():
        inner = folder.at(info.path)
        if inner.name.startswith(".") or inner.name == "node_modules":
            continue
        if info.is_file and inner.name.lower().endswith(_IN_FOLDERS):
            yield inner
        elif inner.is_folder() and not (inner.is_local and os.path.islink(inner.path)):
            yield from _texts_in(inner)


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
            yield from (offset for offset in line_ends if offset >= 0 and text[offset].isspace())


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
