"""Read JSON Lines and JSON. Each record is a document, and its other fields are its metadata."""

import codecs
import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from aanspark.base.errors import InputError
from aanspark.corpus import lines
from aanspark.corpus.fields import Real, Whole
from aanspark.corpus.formats.raw import RawText, Record
from aanspark.corpus.formats.records import text_of
from aanspark.corpus.source import Source

_DECODER = json.JSONDecoder(strict=False, parse_int=Whole, parse_float=Real)
_SPACE = re.compile("[ \t\r\n\ufeff]*")
_TOO_DEEP = "the JSON is nested too deeply"


def parse_record(line: str, field: str) -> tuple[bytes, dict[str, Any]]:
    """Return a line's text and its other fields. Raise `ValueError` if the record is malformed."""
    try:
        record = _DECODER.decode(line)
    except json.JSONDecodeError as error:
        cause = f"{error.msg.removesuffix(' at')} at column {error.colno}"
        raise ValueError(f"the line is not one whole JSON object ({cause})") from None
    except RecursionError:
        raise ValueError(_TOO_DEEP) from None
    if not isinstance(record, dict):
        raise ValueError("the line is JSON but not an object; JSON Lines has one on each line")
    return _parts(record, field)


def _parts(record: Any, field: str) -> tuple[bytes, dict[str, Any]]:
    """Split a parsed record into its text and its other fields. A bare string is all text."""
    if type(record) is str or record is None:
        record = {field: record}
    if not isinstance(record, dict):
        raise ValueError("the record is neither an object nor a string")
    try:
        return text_of(record, field), record
    except RecursionError:
        raise ValueError(_TOO_DEEP) from None


def jsonl_texts(source: Source, start: int, end: int | None) -> Iterator[RawText]:
    """Yield the documents in a byte range of a JSON Lines file, block by block."""
    encoding, field, number = lines.block_encoding(source), source.reading.text_field, 0
    for block in lines.blocks(source, start, end):
        records, position = [], block.position
        malformed = [(number + 1, block.fault)] if block.fault else []
        for line in block.data.split(b"\n")[:-1]:
            number += 1
            data = line.removeprefix(codecs.BOM_UTF8)
            if data and not data.isspace():
                try:
                    text, fields = parse_record(data.decode(encoding), field)
                    records.append(Record(text, fields, number, position))
                except ValueError as error:
                    malformed.append((number, str(error)))
            position += len(line) + 1
        yield RawText.of(records, number, malformed)


def json_texts(source: Source, _start: int, _end: int | None) -> Iterator[RawText]:
    """Yield the documents of a JSON file, in batches.

    Documents are told apart by their line numbers, so records that share a line get the next
    numbers.
    """
    records, malformed, number, position, yielded_up_to = [], [], 0, 0, 0
    for line, value in _Values(source):
        number = max(line, number + 1)
        try:
            text, fields = _parts(value, source.reading.text_field)
            records.append(Record(text, fields, number, position))
            position += len(text) + 1
        except ValueError as error:
            malformed.append((number, str(error)))
        if position - yielded_up_to > (source.batch_bytes or lines.BLOCK_BYTES) or (
            len(records) + len(malformed) == 1000
        ):
            yield RawText.of(records, number, malformed)
            records, malformed, yielded_up_to = [], [], position
    yield RawText.of(records, number, malformed)


class _Values:
    """A streaming parser that yields each top-level value with its line, or each item of an array.

    `_text` is the part of the file that is in memory, and `_at` is the position reached in it.
    """

    def __init__(self, source: Source) -> None:
        self._source, self._chunks = source, lines.decoded(source)
        self._text, self._at, self._line = "", 0, 1

    def __iter__(self) -> Iterator[tuple[int, Any]]:
        while mark := self._next_mark():
            if mark != "[":
                yield self._line, self._value()
                continue
            self._at += 1
            while (mark := self._next_mark()) != "]":
                yield self._line, self._value()
                if (mark := self._next_mark()) not in (",", "]"):
                    raise self._invalid("Expecting ',' or ']'", self._at)
                self._at += mark == ","
            self._at += 1

    def _move(self, to: int) -> None:
        self._line += self._text.count("\n", self._at, to)
        self._at = to

    def _read_more(self) -> bool:
        """Read at least as much again as is held, so that a long record is not parsed many times.

        Return False at the end of the file.
        """
        parts, size = [self._text[self._at :]], 0
        for chunk in self._chunks:
            parts.append(chunk)
            if (size := size + len(chunk)) > len(parts[0]):
                break
        if size:
            self._text, self._at = "".join(parts), 0
        return size > 0

    def _next_mark(self) -> str:
        """Skip white space and return the next character, or an empty string at the end."""
        while True:
            self._move(_SPACE.match(self._text, self._at).end())  # type: ignore[union-attr]
            if self._at < len(self._text) or not self._read_more():
                return self._text[self._at : self._at + 1]

    def _value(self) -> Any:
        """Parse the next value, reading more whenever it may be cut off by the end of `_text`."""
        while True:
            try:
                value, end = _DECODER.raw_decode(self._text, self._at)
                if (
                    type(value) in (Whole, Real)
                    and end + 2 >= len(self._text)
                    and self._read_more()
                ):
                    continue
                self._move(end)
                return value
            except RecursionError:
                raise self._invalid(_TOO_DEEP, self._at) from None
            except json.JSONDecodeError as error:
                is_cut = error.msg.startswith("Unterminated") or error.pos + 12 > len(self._text)
                if is_cut and len(self._text) - self._at > lines.MAX_LINE_BYTES:
                    raise InputError(
                        f"{self._source.file.location}, line {self._line}: this record is longer "
                        "than 256 MB. If it holds the documents, save them as an array of their "
                        "own or as JSON Lines."
                    ) from None
                if not (is_cut and self._read_more()):
                    raise self._invalid(error.msg.removesuffix(" at"), error.pos) from None

    def _invalid(self, cause: str, position: int) -> InputError:
        self._move(position)
        return InputError(
            f"{self._source.file.location}, line {self._line}: the JSON is not valid ({cause}). "
            "Mend it or, if the file is truncated, copy or download it again."
        )


def checked(source: Source, head: str, head_is_all: bool) -> Source:
    """Refuse a JSON Lines file whose first record is malformed.

    If malformed records are being skipped, refuse it only if over ten are seen and none is good.
    """
    errors = []
    if not head_is_all and "\n" not in head.lstrip():  # The first record is longer than the head.
        data = b"".join(block.data for block in islice(lines.blocks(source), 2))
        head = data.decode(lines.block_encoding(source)).removeprefix("\ufeff")
    for number, line in enumerate(head.split("\n")[: None if head_is_all else -1], 1):
        if line.strip():
            try:
                parse_record(line, source.reading.text_field)
                return source
            except ValueError as error:
                errors.append(f"line {number}: {error}")
                if not source.reading.skip_malformed:
                    raise source.malformed(number, str(error)) from None
    if len(errors) > 10:
        raise InputError(f"{source.file.location}: no record can be read; {errors[0]}.")
    return source
