"""A writer's text: its files, what in them is prose, and where a character stands."""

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
from aanspark.predictor.advice.columns import cell_edges
from aanspark.predictor.advice.markdown_spans import BREAK, without_markup

MAX_BYTES = 50_000_000
STANDARD_INPUT = "-"
_MARKDOWN = (".md", ".markdown", ".mdx", ".qmd", ".rmd")
_IN_FOLDERS = (*_MARKDOWN, ".txt")

_LINE_END = re.compile(r"\r\n?|\n")
_FRONT_MATTER = re.compile(
    r"(---|\+\+\+)[ \t]*[\r\n]+(?=[^\r\n]*[:=]).*?[\r\n](\1|\.\.\.)[ \t]*(?![^\r\n])", re.DOTALL
)


@dataclass(frozen=True)
class Prose:
    text: str
    """Without a byte order mark, which editors give no column."""
    name: str | None = None
    markdown: bool | None = None
    """None where nobody has said. It is then Markdown, except that indenting makes no code."""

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
        """The line and column of a character, from 1."""
        line = int(np.searchsorted(self._line_starts, offset, "right"))
        return line, offset - int(self._line_starts[line - 1]) + 1

    def _without_markdown(self) -> str:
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
    """Of files, folders and standard input. Every name is looked up before any is read."""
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
    """Each under the name that an editor, started in the same folder, can open."""
    if name == STANDARD_INPUT:
        return [(name, None)]
    place = Location.of(name)
    shown = name if place.is_local else str(place)
    if not place.is_folder():
        place.file_size()
        return [(shown, place)]
    found = [(shown.rstrip("/") + f.path.removeprefix(place.path), f) for f in _texts_in(place)]
    if not found:
        raise InputError(
            f"{place} is not a study, and holds no file ending in {', '.join(_IN_FOLDERS)}. "
            "Check its path, or name the files."
        )
    return [*found]


def _texts_in(folder: Location) -> Iterator[Location]:
    for info in folder.entries():
        inner = folder.at(info.path)
        if inner.name.startswith(".") or inner.name == "node_modules":
            continue
        if info.is_file and inner.name.lower().endswith(_IN_FOLDERS):
            yield inner
        elif inner.is_folder() and not (inner.is_local and os.path.islink(inner.path)):
            yield from _texts_in(inner)
