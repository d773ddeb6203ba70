"""Find the records of a JSON file, however they are arranged, without holding all of it.

They may be in an array, under a key of an object, or in any of the arrangements that pandas writes.
"""

import json
import re
from collections.abc import Generator, Iterator
from typing import Any, NamedTuple

from aanspark.base.errors import InputError
from aanspark.corpus import lines
from aanspark.corpus.fields import Real, Whole
from aanspark.corpus.formats.json_runs import LEAST_OBJECTS, Run, run_at_start
from aanspark.corpus.formats.records import has_field
from aanspark.corpus.source import Source

DECODER = json.JSONDecoder(strict=False, parse_int=Whole, parse_float=Real)
TOO_DEEP = "the JSON is nested too deeply"
ASSIGNMENT = re.compile(r"\s*window\.YTD\.[\w.]+\s*=\s*")
"""What Twitter's archive puts before its JSON."""
_SPACE = re.compile("[ \t\r\n\ufeff]*")
_COLUMN = re.compile(r'\{\s*"\d+"\s*:\s*[^\s{]')
_SMALL_CHARACTERS, _DEEPEST = 1 << 21, 5
_TOO_LONG = object()


class Found(NamedTuple):
    """A record, or a `Run` of records that have not been parsed."""

    line: int
    value: Any
    field: str
    """The path to the text within a record."""
    shared: dict[str, Any]
    """The fields of the objects around it."""


def _within(field: str, key: str) -> str:
    """Return a path as seen from inside a key. It may or may not start with that key."""
    return field.removeprefix(f"{key}.")


def _scalars(record: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in record.items() if not isinstance(value, dict | list)}


def _as_rows(value: dict[str, Any], field: str) -> list[Any] | None:
    """Return the rows of a table in pandas's arrangements `split`, `columns`, `index` or `list`."""
    if {"columns", "data"} <= value.keys() <= {"columns", "data", "index"}:
        names, rows = value["columns"], value["data"]
        if type(names) is type(rows) is list and all(type(row) is list for row in rows):
            return [dict(zip(map(str, names), row, strict=False)) for row in rows]
    parts = list(value.values())
    if len(parts) > 1 and all(type(part) is list and len(part) == len(parts[0]) for part in parts):
        if not any(type(cell) is dict for part in parts for cell in part[:1]):
            return [dict(zip(value, row, strict=True)) for row in zip(*parts, strict=True)]
        return None
    if not parts or not all(type(part) is dict and part for part in parts):
        return None
    if field not in value and (all(map(str.isdigit, value)) or all(field in p for p in parts)):
        return parts
    rows = parts[0].keys()
    if sum(map(str.isdigit, rows)) > len(rows) / 2:  # A column may lack its missing values.
        rows = dict.fromkeys(row for part in parts for row in part).keys()
    else:
        is_ragged = any(part.keys() != rows for part in parts)
        if is_ragged or len(parts) == 1 or (field not in value and has_field(value, field)):
            return None
        # The values of a column are of one type, and those of a row seldom are.
        kinds = ({*map(type, part.values())} - {type(None)} for part in parts)
        if field not in value and any(len(types) > 1 for types in kinds):
            return parts
    return [{name: column.get(row) for name, column in value.items()} for row in rows]


def _records_in(found: Found, depth: int = 0) -> list[Found]:
    """Return the records that an object holds, or none if it is itself a record, or holds none."""
    value, field = found.value, found.field
    rows = _as_rows(value, field)
    if rows is not None and (not depth or (rows and has_field(rows[0], field))):
        return [found._replace(value=row) for row in rows]
    if field in value or depth > _DEEPEST:
        return []
    records, shared = [], found.shared | _scalars(value)
    for key, inner in value.items():
        member = Found(found.line, inner, _within(field, key), shared)
        if type(inner) is dict:
            records += _records_in(member, depth + 1)
        elif type(inner) is list and any(has_field(item, member.field) for item in inner[:20]):
            records += [member._replace(value=item) for item in inner]
    return records


class JsonRecords:
    """A streaming parser that yields the records of a file.

    `_text` is the part of the file that is in memory, and `_at` is the position reached in it.
    `characters` counts all that has been passed.
    """

    def __init__(self, source: Source) -> None:
        self._source, self._chunks = source, lines.decoded(source)
        self._text, self._at, self._line, self.characters = "", 0, 1, 0
        self._count = 0

    def __iter__(self) -> Iterator[Found]:
        field = self._source.reading.text_field
        self._next_mark()
        if assignment := ASSIGNMENT.match(self._text, self._at):
            self._move(assignment.end())
        while mark := self._next_mark():
            line, count = self._line, self._count
            if mark == "[":
                yield from self._items(field, {})
                continue
            value = self._value(_SMALL_CHARACTERS if mark == "{" else None)
            if value is _TOO_LONG:
                value = yield from self._members(field, {}, 0)
            whole = Found(line, value, field, {})
            records = _records_in(whole) if type(value) is dict else []
            yield from records or ([whole] if count == self._count else [])

    def _items(self, field: str, shared: dict[str, Any]) -> Iterator[Found]:
        """Yield the items of the array that starts here, many at once where they are short."""
        self._move(self._at + 1)
        self._count += 1
        next_try = 0
        while (mark := self._next_mark()) != "]":
            line, run = self._line, None
            # A caller that wants a first batch soon is not kept waiting for a kernel to load.
            if mark == "{" and self.characters >= next_try and not self._source.batch_bytes:
                run, next_try = self._run()
            yield Found(line, run or self._value(), field, shared)
            if (mark := self._next_mark()) not in (",", "]"):
                raise self._invalid("Expecting ',' or ']'", self._at)
            self._move(self._at + (mark == ","))
        self._move(self._at + 1)

    def _run(self) -> tuple[Run | None, int]:
        """Pass the objects that are held, if there are many. Also say where to try that again."""
        if len(self._text) - self._at < lines.BLOCK_BYTES // 2:
            self._read_more()
        text = self._text[self._at : self._at + 2 * lines.BLOCK_BYTES]
        run = run_at_start(text.encode(), in_array=True)
        if len(run.starts) < LEAST_OBJECTS:
            return None, self.characters + len(text) // 2
        end = int(run.ends[-1])
        self._move(self._at + (end if text.isascii() else len(run.data[:end].decode())))
        return run, 0

    def _members(
        self, field: str, shared: dict[str, Any], depth: int
    ) -> Generator[Found, None, dict[str, Any]]:
        """Go through a large object. Yield the records of its large members. Return the rest."""
        held: dict[str, Any] = {}
        start, is_keyed = self.characters, False
        self._move(self._at + 1)
        while self._next_mark() != "}":
            key = self._value()
            if type(key) is not str or self._next_mark() != ":":
                raise self._invalid("Expecting a name and ':'", self._at)
            self._move(self._at + 1)
            mark, line, before = self._next_mark(), self._line, self.characters
            inner, is_record = _within(field, key), field in held or key == field
            value = self._value(None if is_record or mark not in "[{" else _SMALL_CHARACTERS)
            if value is _TOO_LONG:
                around = shared | _scalars(held)
                if mark == "{" and depth < _DEEPEST and not _COLUMN.match(self._text, self._at):
                    held[key] = yield from self._members(inner, around, depth + 1)
                elif mark == "[" and self._starts_with_record(inner):
                    yield from self._items(inner, around)
                else:
                    held[key], before = self._value(), self.characters
                start += self.characters - before
            elif type(value) is dict and field in value and (is_keyed or not held):
                is_keyed, start = True, self.characters  # Each record has a key of its own.
                self._count += 1
                yield Found(line, value, field, shared)
            else:
                held[key] = value
            if self.characters - start > lines.MAX_LINE_BYTES:
                raise self._too_long()
            if (mark := self._next_mark()) not in (",", "}"):
                raise self._invalid("Expecting ',' or '}'", self._at)
            self._move(self._at + (mark == ","))
        self._move(self._at + 1)
        return held

    def _starts_with_record(self, field: str) -> bool:
        """Return whether the array that starts here has a first item with the text field.

        An item that is too long to be seen is taken to have it.
        """
        first = _SPACE.match(self._text, self._at + 1).end()  # type: ignore[union-attr]
        try:
            return has_field(DECODER.raw_decode(self._text, first)[0], field)
        except (ValueError, RecursionError):
            return self._text.startswith("{", first)

    def _move(self, to: int) -> None:
        self._line += self._text.count("\n", self._at, to)
        self.characters += to - self._at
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

    def _value(self, limit: int | None = None) -> Any:
        """Parse the next value, reading more whenever it may be cut off by the end of `_text`.

        Return `_TOO_LONG`, and stay at its start, if it does not end within the `limit`.
        """
        while True:
            try:
                value, end = DECODER.raw_decode(self._text, self._at)
                may_go_on = type(value) in (Whole, Real) and end + 2 >= len(self._text)
                if may_go_on and self._read_more():
                    continue
                self._move(end)
                return value
            except RecursionError:
                raise self._invalid(TOO_DEEP, self._at) from None
            except json.JSONDecodeError as error:
                is_cut = error.msg.startswith("Unterminated") or error.pos + 12 > len(self._text)
                if is_cut and limit and len(self._text) - self._at >= limit // 2:
                    return _TOO_LONG
                if is_cut and len(self._text) - self._at > lines.MAX_LINE_BYTES:
                    raise self._too_long() from None
                if not (is_cut and self._read_more()):
                    raise self._invalid(error.msg.removesuffix(" at"), error.pos) from None

    def _too_long(self) -> InputError:
        return InputError(
            f"{self._source.file.location}, line {self._line}: this record is longer than 256 MB. "
            "If it holds the documents, check reading.text_field, or save them as JSON Lines (in "
            'pandas, with orient="records", lines=True).'
        )

    def _invalid(self, cause: str, position: int) -> InputError:
        self._move(position)
        return invalid(self._source, self._line, cause)


def invalid(source: Source, line: int, cause: str) -> InputError:
    return InputError(
        f"{source.file.location}, line {line}: the JSON is not valid ({cause}). "
        "Mend it or, if the file is truncated, copy or download it again."
    )
