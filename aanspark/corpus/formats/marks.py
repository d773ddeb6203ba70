"""Read the markup by which tagged files start a document and give its metadata."""

import html
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from typing import Any, NamedTuple


class Opening(NamedTuple):
    """The start of a document: its first line, and its metadata as the format gives it."""

    line: int
    fields: dict[str, Any]


class DocumentMark(NamedTuple):
    """A line or element that may start a document or give its metadata."""

    sentence: int
    """The number of the batch's sentences that come before the mark."""
    line: int
    text: str


Fields = dict[str, Any]
Openings = Iterator[tuple[int, Opening]]
ReadMarks = Callable[[list[DocumentMark], bool], Openings]
"""A function that yields each document's first sentence and its `Opening`.

It is given a batch's marks, and whether the batch's first sentence is the file's first. Marks with
no sentence between them always arrive in the same batch.
"""

DOCUMENT_ELEMENTS = ("text", "doc")
# A value may hold `>`, and even its own kind of quotation mark, as in title='Ann's > Bob's'. So it
# ends at the first such mark that is followed by another attribute or by the end of the tag.
_AFTER_VALUE = r"/?>|[\w:.-]++=|(?:\s++[\w:.-]++){0,3}+\s*+(?:=|/?>?\s*+$|/?>\s*+<)"
_QUOTED = "|".join(
    f"{mark}(?:[^{mark}]++|{mark}(?!{_AFTER_VALUE})){{0,100}}+{mark}|{mark}[^{mark}]*+{mark}"
    for mark in "\"'"
)
_ELEMENT = re.compile(rf"<!--.*?(?:-->|$)|<(/?[\w:.-]++)((?:=\s*+(?:{_QUOTED})|[^<>])*+)>")
_ATTRIBUTE = re.compile(rf"""(?<![^\s"'])([^\s="']++)\s*+=\s*+(?:({_QUOTED})|([^\s"']++))""")
_ENTITY = re.compile(r"&(?:amp|lt|gt|quot|apos|#\d{1,7}|#x[\da-fA-F]{1,6});")
_COMMENT = re.compile(r"#\s*(?:(newdoc)(?:[\s_]+id\s*=|\s*$)|meta::([^=]+)=)(.*)", re.IGNORECASE)
_BNC_MODES = {"wtext": "written", "stext": "spoken"}


def unescaped(text: str) -> str:
    """Replace XML's own character references only, so that `&copy=1` in a web address is kept."""
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]) or entity[0], text)


def _unquoted(line: str) -> str:
    """Return the line as it was before a spreadsheet put quotes around it."""
    line = line.strip("\ufeff \t\r\n")
    return line[1:-1].replace('""', '"') if line.startswith('"') else line


def elements(line: str) -> Iterator[tuple[str, Fields]]:
    """Yield each tag's lower-cased name, with a slash if it is a closing tag, and its
    attributes."""
    for name, inside in _ELEMENT.findall(_unquoted(line)):
        pairs = _ATTRIBUTE.findall(inside)
        yield name.lower(), {key: unescaped(quoted[1:-1] or bare) for key, quoted, bare in pairs}


def outer_element(lines: Iterable[str]) -> str | None:
    """Return whichever of `text` and `doc` encloses the other in these lines, or None."""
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
    """Reads each `<text>` or `<doc>` as a document, which inherits the attributes of an outer
    one."""

    def __init__(self, outer: str | None) -> None:
        self._outer, self._inherited = outer, Fields()

    def __call__(self, marks: list[DocumentMark], _at_start: bool) -> Openings:
        for mark in marks:
            for name, fields in elements(mark.text):
                if name == self._outer:
                    self._inherited = fields
                if name in DOCUMENT_ELEMENTS:
                    yield mark.sentence, Opening(mark.line, self._inherited | fields)


def _grouped(
    marks: list[DocumentMark], at_start: bool, parse: Callable[[str], tuple[bool, Fields]]
) -> Openings:
    """Yield the openings of a format in which metadata has marks of its own.

    Such marks count if no sentence stands between them and the mark that opens the document, or if
    they come before the file's first sentence. `parse` returns whether a mark opens a document, and
    its fields.
    """
    for sentence, group in groupby(marks, lambda mark: mark.sentence):
        line, fields, opened = 1, Fields(), False
        for mark in group:
            opens, new_fields = parse(mark.text)
            if opens:  # A document that was already opened here has no text, so drop its fields.
                line, fields, opened = mark.line, {} if opened else fields, True
            fields = new_fields | fields
        if opened or (at_start and not sentence):
            yield sentence, Opening(line, fields)


def _conllu_comment(text: str) -> tuple[bool, Fields]:
    """Return whether a comment is `# newdoc`, and the id or `meta::` field that it gives."""
    match = _COMMENT.match(_unquoted(text))
    if not match:
        return False, {}
    value = match[3].strip()
    return bool(match[1]), {(match[2] or "id").strip(): value} if value else {}


def _bnc_element(text: str) -> tuple[bool, Fields]:
    """Return whether a tag is `<bncDoc>`, and its fields. `text` is the tag and what follows it."""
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


def conllu_marks(marks: list[DocumentMark], at_start: bool) -> Openings:
    """Yield the documents that `# newdoc` comments start. This is a `ReadMarks`."""
    return _grouped(marks, at_start, _conllu_comment)


def bnc_marks(marks: list[DocumentMark], at_start: bool) -> Openings:
    """Yield the documents that `<bncDoc>` elements start. This is a `ReadMarks`."""
    return _grouped(marks, at_start, _bnc_element)
