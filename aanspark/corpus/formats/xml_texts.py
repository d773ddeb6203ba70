"""Read the text of TEI, of HTML pages, and of XML that has an element for each document.

A parser calls `_Reader` for each element. The text is gathered as it comes, with a control
character for each place where markup ends a block, a line or a page. XML cannot hold those
characters itself. `_finished` then decides what each means, by the text on either side.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any
from xml.etree.ElementTree import TreeBuilder

import numpy as np

from aanspark.base.errors import InputError
from aanspark.corpus.formats import xml_elements as roles
from aanspark.corpus.formats.raw import PIECE_BYTES, RawText, Record, tagger_of
from aanspark.corpus.formats.records import place_of, typed
from aanspark.corpus.formats.xml_headers import Fields, attribute_fields, header_fields
from aanspark.corpus.formats.xml_parsing import MAX_DEPTH, XmlParser, local, parse_html
from aanspark.corpus.source import Source, XmlLayout
from aanspark.study.metadata import MAX_CHARACTERS, MAX_FIELDS

_BLOCK, _LINE, _BREAK, _PAGE, _NO_BREAK = "\x01\x02\x03\x04\x05"
_MARKS = re.compile("[\x01-\x05]")
_BREAKS = re.compile(rb"[\x03-\x05][\x03-\x05 ]*+")
_PLAIN_BREAK = re.compile(rb"\x03(?: (?<![-\xac\x90\x97\xad]\x03 )(?<! \x03 ))(?![\x03-\x05])")
_WORD_END, _WORD_START = re.compile(r"[^\W\d_]*\Z"), re.compile(r"[^\W\d_]*")
_HYPHENS = tuple(hyphen.encode() for hyphen in "-¬‐⸗\u00ad")
_NOTE_NUMBER = re.compile(r"\s*[\[(]?(?:\d{1,3}|[*†‡]+|[a-z](?=[\])]))[\])]*\s*")
_BLANK_LINE = re.compile(r"\n\s*\n")
_MOST_HEADER_ELEMENTS = 20_000
_AS_SPACES = bytes.maketrans(b"\t\n\r\f\v", b" " * 5)
_NO_ACTION = None, None
_PAGE_LAYOUT = XmlLayout("html")

# What is being done with the content of the current element.
_OUTSIDE, _FIELDS, _TEXT, _SKIPPING, _HEADER = range(5)


def xml_texts(source: Source, _start: int, _end: int | None) -> Iterator[RawText]:
    """Yield the documents of an XML file in batches. A very long one comes in several."""
    assert source.xml is not None
    parser = XmlParser(source)
    table, usual = (roles.TEI, roles.INLINE) if source.xml.is_tei else (roles.OTHER, roles.UNKNOWN)
    reader = _Reader(source, source.xml, table, usual, lambda: parser.line)
    yield from reader.texts(parser.parse(reader))
    if not reader.line and source.reading.document_element:
        raise InputError(
            f"{source.file.location}: there is no element <{source.xml.record}>. "
            "Correct reading.document_element."
        )


def html_texts(source: Source, _start: int, _end: int | None) -> Iterator[RawText]:
    """Yield an HTML page as one document."""
    reader = _PageReader(source, _PAGE_LAYOUT, roles.HTML, roles.INLINE, lambda: 1)
    return reader.texts(parse_html(source, reader))


def _with_single_spaces(data: bytes) -> bytes:
    """Replace each run of white space by one space, and strip it from both ends."""
    codes = np.frombuffer(data.translate(_AS_SPACES).strip(b" "), np.uint8)
    is_kept = codes != ord(" ")
    is_kept[1:] |= codes[:-1] != ord(" ")
    return codes[is_kept].tobytes()


class _Reader:
    """Gathers documents from the calls of a parser.

    `_parts` gets all the text that the parser finds, at the speed of a list's `append`. What is not
    wanted is deleted from it when its element ends.
    """

    def __init__(
        self,
        source: Source,
        layout: XmlLayout,
        table: dict[str, int],
        usual_role: int,
        current_line: Callable[[], int],
    ) -> None:
        self._source, self._layout, self._current_line = source, layout, current_line
        self._table, self._usual_role = table, usual_role
        self._known: dict[str, tuple[str, int]] = {}
        self._parts: list[str] = []
        self.data: Callable[[str], Any] = self._parts.append
        self._state = _OUTSIDE
        self._open: list[tuple[Callable[[Any], None] | None, Any]] = []
        """For each open element, what to do at its end, and with which value."""
        self._inherited: list[Fields] = [{}]
        self._fields: Fields = {}
        self._path: list[str] = []
        self._text: list[str] = []
        """The finished text fields of the open document."""
        self._records: list[Record] = []
        self._choices: list[tuple[int, bool]] = []
        """The depth of each open `<choice>`, and whether one of its children has been read."""
        self._unknown_ended_at, self._header_elements = -9, 0
        self._header = TreeBuilder()
        self._start = 0
        """Where the text that is being read starts in `_parts`."""
        self._kept = 0
        """While an element is skipped, how much of `_parts` came before it."""
        self._depth = 0
        """The number of elements around the open document."""
        self._bytes_sent = self.line = 0

    def texts(self, chunks: Iterator[Any]) -> Iterator[RawText]:
        """Yield what has been gathered after each chunk that the parser takes."""
        for _ in chunks:
            yield from self._finished_records()
            if len(self._open) > MAX_DEPTH and self._layout is not _PAGE_LAYOUT:
                raise InputError(
                    f"{self._source.file.location}, line {self._current_line()}: elements are "
                    f"nested over {MAX_DEPTH:,} deep. Mend the file, or leave it out."
                )
            yield from self._make_room()
        yield from self._finished_records()
        yield RawText.of([], self.line, [])

    def _finished_records(self) -> Iterator[RawText]:
        if self._records:
            text = RawText.of(self._records, self._records[-1].line, [])
            yield self._continued(text) if self._bytes_sent else text
            self._records, self._bytes_sent = [], 0

    def _continued(self, text: RawText) -> RawText:
        """Mark the first document as one that began in an earlier text."""
        text.starts[0] = -self._bytes_sent
        return text

    def _make_room(self) -> Iterator[RawText]:
        """Drop or pass on the text that is held, so that memory does not grow with an element."""
        parts, limit = self._parts, self._source.batch_bytes or PIECE_BYTES // 4
        if self._state != _TEXT:
            first = self._open[-1][1][1] if self._state == _FIELDS else self._kept
            parts[first:] = ["".join(parts[first:])[: 20 * MAX_CHARACTERS]] * (len(parts) > first)
            return
        if sum(map(len, parts)) + sum(map(len, self._text)) < limit:
            return
        held = "".join([*self._text, *parts[self._start :]])
        cut = held.rfind(_BLOCK) + 1
        if len(held) - cut > limit:  # One block is that long. Cut it between two words.
            cut = max(held.rfind(" "), held.rfind("\n"), len(held) - 1000) + 1
        parts[self._start :], self._text = [held[cut:]], []
        record = Record(self._finished(held[:cut]), self._fields, self.line, place_of(self.line))
        text = replace(RawText.of([record], self.line, []), data=record.text + b" ", is_cut=True)
        yield self._continued(text) if self._bytes_sent else text
        self._bytes_sent += len(text.data)

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if (known := self._known.get(tag)) is None:
            name = local(tag).lower()
            known = name, self._table.get(name, self._usual_role)
            if len(self._known) < 1000:
                self._known[tag] = known
        name, role = known
        state = self._state
        if state == _TEXT and not self._choices:
            if role == roles.INLINE and "hidden" not in attributes:
                self._open.append(_NO_ACTION)
            elif role == roles.BREAK and "break" not in attributes:  # A text may have millions.
                self._parts.append(_BREAK)
                self._open.append(_NO_ACTION)
            elif name in self._layout.fields and len(self._open) == self._depth + 1:
                self._start_field(name, attributes)
            else:
                self._start_in_text(tag, name, role, attributes)
        elif state == _SKIPPING:
            self._open.append(_NO_ACTION)
        elif state == _HEADER or role == roles.HEADER:
            self._start_in_header(tag, attributes)
        elif state == _TEXT:
            self._start_in_choice(tag, name, role, attributes)
        elif state == _FIELDS:
            self._start_field(name, attributes)
        elif name == self._layout.record:
            self._start_record(attributes)
        elif self._layout.is_tei and role == roles.LEFT_OUT:
            self._skip()
        else:
            self._inherited.append(self._inherited[-1] | attribute_fields(attributes))
            self._open.append((self._leave, None))

    def end(self, _tag: str) -> None:
        action, value = self._open.pop()
        if action:
            action(value)

    def _leave(self, _: None) -> None:
        self._inherited.pop()

    # Documents and their fields

    def _start_record(self, attributes: dict[str, str]) -> None:
        self.line = max(self._current_line(), self.line + 1)
        self._parts.clear()
        self._unknown_ended_at = -9
        self._depth, self._state, self._fields = len(self._open), _FIELDS, {}
        self._start_field("", attributes)
        self._fields = self._inherited[-1] | self._fields

    def _start_field(self, name: str, attributes: dict[str, str]) -> None:
        """Start an element within a document's own, or with no `name` that element itself."""
        layout, path, parts = self._layout, self._path, self._parts
        path += [name] if name else []
        self._open.append((self._end_field, (self._state, len(parts), name)))
        holds_text = self._state == _FIELDS and tuple(path) == layout.text_path
        if holds_text and layout.text_attribute:
            self._text += [attributes.pop(layout.text_attribute, ""), "\n\n"]
            holds_text = False
        if attributes and len(self._fields) < 2 * MAX_FIELDS:
            prefix = "" if holds_text else "".join(f"{step}." for step in path)
            for key, value in attribute_fields(attributes).items():
                self._fields.setdefault(prefix + key, value)
        self._state = _TEXT if holds_text else _FIELDS
        if holds_text:
            self._start = len(parts)

    def _end_field(self, opened: tuple[int, int, str]) -> None:
        state, first, name = opened
        content = "".join(self._parts[first:])
        del self._parts[first:]
        if self._state == _TEXT:
            self._text += [content, _BLOCK if _MARKS.search(content) else "\n\n"]
        elif name and (value := " ".join(content.split())) and len(self._fields) < 2 * MAX_FIELDS:
            self._fields.setdefault(".".join(self._path), typed(value))
        self._state = state
        if name:
            self._path.pop()
            return
        text = self._finished("".join(self._text))
        self._records.append(Record(text, self._fields, self.line, place_of(self.line)))
        self._text, self._state, self._kept = [], _OUTSIDE, 0

    # Headers

    def _start_in_header(self, tag: str, attributes: dict[str, str]) -> None:
        if self._state != _HEADER:
            self._header, self._header_elements = TreeBuilder(), 0
            self._open.append((self._end_header, (tag, self._state)))
            self._state, self._kept = _HEADER, len(self._parts)
        elif self._header_elements > _MOST_HEADER_ELEMENTS:
            self._skip()
            return
        else:
            self._open.append((self._end_in_header, tag))
            self._text_to_header()
        self._header_elements += 1
        self._header.start(tag, dict(attributes))

    def _text_to_header(self) -> None:
        self._header.data("".join(self._parts[self._kept :])[: 20 * MAX_CHARACTERS])
        del self._parts[self._kept :]

    def _end_in_header(self, tag: str) -> None:
        self._text_to_header()
        self._header.end(tag)

    def _end_header(self, opened: tuple[str, int]) -> None:
        tag, self._state = opened
        self._end_in_header(tag)
        fields = self._inherited[-1] if self._state == _OUTSIDE else self._fields
        fields.update(header_fields(self._header.close()))

    # The elements within a text

    def _start_in_text(self, tag: str, name: str, role: int, attributes: dict[str, str]) -> None:
        parts = self._parts
        action: Callable[[Any], None] | None = None
        value: Any = None
        if role == roles.BLOCK:
            parts.append(_BLOCK)
            action, value = parts.append, _BLOCK
        elif role in (roles.BREAK, roles.PAGE):
            mark = _BREAK if role == roles.BREAK else _PAGE
            if "break" in attributes:
                mark = {"no": _NO_BREAK, "yes": f"{mark} "}.get(attributes["break"], mark)
            parts.append(mark)
        elif role == roles.LINE:
            action, value = parts.append, _LINE
        elif role == roles.WORD:
            is_continued = attributes.get("part") in ("M", "F")
            parts.append(_NO_BREAK if is_continued else " ")
        elif role == roles.UNKNOWN:
            ended_at = self._unknown_ended_at
            if 0 <= len(parts) - ended_at < 3 and not "".join(parts[ended_at:]).strip():
                parts.append(_BLOCK)
            action, self._unknown_ended_at = self._end_unknown, -9
        elif role == roles.NOTE_MARK:
            action, value = self._end_note_mark, len(parts)
        elif role == roles.CHOICE:
            self._choices.append((len(self._open), False))
            action = self._end_choice
        elif role == roles.HEADER:
            return self._start_in_header(tag, attributes)
        elif role in (roles.LEFT_OUT, roles.GAP):
            parts += [_BLOCK] * (role == roles.GAP)
            return self._skip()
        self._open.append((action, value))

    def _start_in_choice(self, tag: str, name: str, role: int, attributes: dict[str, str]) -> None:
        depth, is_chosen = self._choices[-1]
        if len(self._open) == depth + 1:
            if self._parts and self._parts[-1].isspace():
                self._parts[-1] = ""
            if is_chosen or name in roles.AS_WRITTEN:
                return self._skip()
            self._choices[-1], role = (depth, True), roles.INLINE
        self._start_in_text(tag, name, role, attributes)

    def _end_choice(self, _: None) -> None:
        self._choices.pop()

    def _end_unknown(self, _: None) -> None:
        self._unknown_ended_at = len(self._parts)

    def _end_note_mark(self, first: int) -> None:
        if len(self._parts) - first < 6 and _NOTE_NUMBER.fullmatch("".join(self._parts[first:])):
            del self._parts[first:]

    def _skip(self) -> None:
        self._open.append((self._end_skipping, (self._state, self._kept)))
        self._state, self._kept = _SKIPPING, len(self._parts)

    def _end_skipping(self, before: tuple[int, int]) -> None:
        del self._parts[self._kept :]
        self._state, self._kept = before

    def _finished(self, text: str) -> bytes:
        """Return the text for the tagger, with its marks replaced."""
        data = text.encode()
        if not (self._layout.is_tei or self._layout is _PAGE_LAYOUT or _MARKS.search(text)):
            # A field of plain text keeps its lines, but not their indentation.
            return re.sub(rb"\n[ \t]+", b"\n", data).strip()
        data = _with_single_spaces(data)
        if b"\x03" in data or b"\x04" in data or b"\x05" in data:
            data = self._without_breaks(data)
        if b"\x02" in data:  # Looking for one byte is far quicker than looking for two.
            data = data.replace(b" \x02", b"\x02").replace(b"\x02 ", b"\x02")
            data = data.replace(b"\x02", b"\n")
        return data.replace(b"\x01 \x01", b"\x01").replace(b"\x01", b"\n\n")

    def _without_breaks(self, data: bytes) -> bytes:
        """Replace each break of a line or page by a space, or by nothing if it divides a word."""
        data = _PLAIN_BREAK.sub(b" ", data)
        parts, done = [], 0
        for match in _BREAKS.finditer(data):
            before, marks = data[done : match.start()], match[0]
            left = before.rstrip(b" ")
            if left.endswith(_HYPHENS) and left[-2:-1] != b" ":  # The tagger decides on the hyphen.
                left, joint = left.replace("⸗".encode(), b"-"), b"\n"
            elif b"\x05" in marks:
                joint = b""
            elif b" " in marks or left != before:
                joint = b" "
            else:
                joint = self._joint(left[-60:], data[match.end() : match.end() + 60], marks)
            parts += [left, joint]
            done = match.end()
        return b"".join([*parts, data[done:]])

    def _joint(self, before: bytes, after: bytes, marks: bytes) -> bytes:
        """Decide by the lexicon on a break with no space beside it, as in `in<pb/>dulged`."""
        left = _WORD_END.search(before.decode(errors="ignore"))[0]  # type: ignore[index]
        right = _WORD_START.match(after.decode(errors="ignore"))[0]  # type: ignore[index]
        is_page = b"\x03" not in marks
        if not (left and right):
            return b" " if right and (not is_page or before[-1:] in b".,;:!?") else b""
        is_known = tagger_of(self._source).words.familiarity
        is_one, are_two = bool(is_known(left + right)), bool(is_known(left) and is_known(right))
        return b"" if (is_page if is_one == are_two else is_one) else b" "


class _PageReader(_Reader):
    """Reads HTML, in which attributes may hide an element and `<pre>` keeps its blank lines."""

    def _start_in_text(self, tag: str, name: str, role: int, attributes: dict[str, str]) -> None:
        is_hidden = attributes and (
            "hidden" in attributes or attributes.get("role") == "navigation"
        )
        super()._start_in_text(tag, name, roles.LEFT_OUT if is_hidden else role, attributes)
        if name == "pre" and not is_hidden:
            self._open[-1] = self._end_preformatted, len(self._parts)

    def _end_preformatted(self, first: int) -> None:
        self._parts[first:] = [_BLANK_LINE.sub(_BLOCK, "".join(self._parts[first:])), _BLOCK]

    def close(self) -> None:
        while self._open:
            self.end("")
