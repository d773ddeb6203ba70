"""The markup by which tagged files open a document and give its metadata."""

import html
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from typing import Any, NamedTuple

from aanspark.corpus.documents import Opening


class Mark(NamedTuple):
    """A line or element that may say something of a document."""

    sentence: int
    """How many of the batch's sentences come before it."""
    line: int
    text: str


Fields = dict[str, Any]
Openings = Iterator[tuple[int, Opening]]
ReadMarks = Callable[[list[Mark], bool], Openings]
"""Given a batch's marks, and whether its first sentence is the file's. Marks with no sentence
between them are always in one batch."""

DOCUMENT_ELEMENTS = ("text", "doc")
_ELEMENT = re.compile(r'<!--.*?(?:-->|$)|<(/?[\w:.-]+)((?:"[^"]*+"|[^">])*+)>')
_ATTRIBUTE = re.compile(
    r"""(?<![^\s"'])([^\s="']++)\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|([^\s"']++))"""
)
_ENTITY = re.compile(r"&(?:amp|lt|gt|quot|apos|#\d{1,7}|#x[\da-fA-F]{1,6});")
_COMMENT = re.compile(r"#\s*(?:(newdoc)(?:[\s_]+id\s*=|\s*$)|meta::([^=]+)=)(.*)", re.IGNORECASE)
_BNC_MODES = {"wtext": "written", "stext": "spoken"}


def unescaped(text: str) -> str:
    """XML's own references only: in a web address, `&copy=1` is none."""
    return _ENTITY.sub(lambda found: html.unescape(found[0]) or found[0], text)


def _unquoted(line: str) -> str:
    """As it was before a spreadsheet put quotes around it."""
    line = line.strip("\ufeff \t\r\n")
    return line[1:-1].replace('""', '"') if line.startswith('"') else line


def elements(line: str) -> Iterator[tuple[str, Fields]]:
    """The lower-cased name of each tag, with a slash if it closes, and its attributes."""
    for name, inside in _ELEMENT.findall(_unquoted(line)):
        pairs = _ATTRIBUTE.findall(inside)
        yield name.lower(), {key: unescaped("".join(values)) for key, *values in pairs}


def outer_element(lines: Iterable[str]) -> str | None:
    """Of `<text>` and `<doc>`, the one that these lines show around the other."""
    unclosed = None
    for name, _ in (element for line in lines for element in elements(line)):
        if name in DOCUMENT_ELEMENTS:
            if unclosed not in (None, name):
                return unclosed
            unclosed = name
        elif name == f"/{unclosed}":
            unclosed = None
    return None


class VerticalMarks:
    """Each `<text>` or `<doc>` is a document, which also has the attributes of one around it."""

    def __init__(self, outer: str | None) -> None:
        self._outer, self._inherited = outer, Fields()

    def __call__(self, marks: list[Mark], _at_start: bool) -> Openings:
        for mark in marks:
            for name, fields in elements(mark.text):
                if name == self._outer:
                    self._inherited = fields
                if name in DOCUMENT_ELEMENTS:
                    yield mark.sentence, Opening(mark.line, self._inherited | fields)


def _grouped(
    marks: list[Mark], at_start: bool, parse: Callable[[str], tuple[bool, Fields]]
) -> Openings:
    """For formats whose fields stand apart from the mark that opens the document. They count if
    no sentence stands between, or before them in the file."""
    for sentence, group in groupby(marks, lambda mark: mark.sentence):
        line, fields, opened = 1, Fields(), False
        for mark in group:
            opens, more = parse(mark.text)
            if opens:  # One that was opened already has no text.
                line, fields, opened = mark.line, {} if opened else fields, True
            fields = more | fields
        if opened or (at_start and not sentence):
            yield sentence, Opening(line, fields)


def _conllu_comment(text: str) -> tuple[bool, Fields]:
    found = _COMMENT.match(_unquoted(text))
    if not found:
        return False, {}
    value = found[3].strip()
    return bool(found[1]), {(found[2] or "id").strip(): value} if value else {}


def _bnc_element(text: str) -> tuple[bool, Fields]:
    """`text` is a tag and the characters after it."""
    name, attributes = next(elements(" ".join(text.split())), ("", {}))
    content = " ".join(unescaped(text.rpartition(">")[2]).split())
    by_name: dict[str, Fields] = {
        "bncdoc": {"id": attributes.get("xml:id") or attributes.get("id")},
        "title": {"title": content},
        "creation": {"date": attributes.get("date")},
        "classcode": {"genre": content},
    }
    fields = by_name.get(name, {"mode": _BNC_MODES.get(name), "type": attributes.get("type")})
    return name == "bncdoc", {key: value for key, value in fields.items() if value}


def conllu_marks(marks: list[Mark], at_start: bool) -> Openings:
    return _grouped(marks, at_start, _conllu_comment)


def bnc_marks(marks: list[Mark], at_start: bool) -> Openings:
    return _grouped(marks, at_start, _bnc_element)
