"""What the formats with records share: finding the text among the fields, and a first check."""

import re
import shlex
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from aanspark.base.errors import InputError
from aanspark.corpus import lines
from aanspark.corpus.fields import Real, Whole
from aanspark.corpus.formats.raw import RawText, Record, Texts
from aanspark.corpus.source import Source

TEXT_NAME = re.compile(
    r"(?i)(\w+[ ._-]?)?(text|review|content|body|comment|sentence|tweet|message|article)s?"
)
"""Matches the names that people usually give to a field of text."""
_HALF_A_PAIR = re.compile("[\ud800-\udfff]")
_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]*)(\.[0-9]+)?")
_FLAGS = {"true": True, "false": False}
_OF_TOKENS = re.compile("(?i)tok|word|form")
_ABSENT = object()
_NAMES_SHOWN = 40


def place_of(number: Any) -> Any:
    """Return the position from which to draw a sample, for one record's number or an array."""
    return number * lines.MAX_LINE_BYTES


def typed(cell: str) -> Any:
    """Convert text to a metadata value. A number with a leading zero is a code, and stays text."""
    if number := _NUMBER.fullmatch(cell):
        return Real(cell) if number[1] else Whole(cell)
    return _FLAGS.get(cell.lower(), cell) if len(cell) < 6 else cell


def in_batches(source: Source, records: Iterable[Record]) -> Iterator[RawText]:
    """Join documents into texts of about a block's size."""
    held, size, line = [], 0, 0
    for record in records:
        held.append(record)
        size, line = size + len(record.text) + 100, record.line
        if size > (source.batch_bytes or lines.BLOCK_BYTES):
            yield RawText.of(held, line, [])
            held, size = [], 0
    yield RawText.of(held, line, [])


def may_be_tokens(field: str, has_fields: bool) -> bool:
    """Return whether a list may hold tokens. One of objects needs a name like `tokens.text`."""
    return not has_fields or bool(_OF_TOKENS.search(field))


def are_tokens(items: Any, with_spaces: Any) -> Any:
    """Return whether a list is of tokens and not of paragraphs, given counts of its items."""
    return 4 * with_spaces < items


def no_text_field(noun: str, field: str, sizes: Mapping[str, int]) -> str:
    """Return a message that lists the fields there are. `sizes` says how much text each one
    holds."""
    names = sorted(sizes, key=lambda name: -sizes[name])
    listed = ", ".join(repr(name[:60]) for name in names[:_NAMES_SHOWN]) or "none"
    advice = "Choose one with reading.text_field"
    if names and sizes[names[0]] and names[0].isprintable():
        advice = f"For the longest, give --set reading.text_field={shlex.quote(names[0][:200])}"
    return f"there is no {noun} {field!r} (it has {listed}). {advice}"


def text_sizes(records: Iterable[Any]) -> dict[str, int]:
    """Return the number of words that the records hold under each dotted path."""
    sizes: dict[str, int] = {}
    for record in records:
        for name, size in _leaves(record, "", 6):
            sizes[name] = sizes.get(name, 0) + size
    return sizes


def has_field(record: Any, field: str) -> bool:
    """Return whether a parsed value is an object that has the text field."""
    try:
        return type(record) is dict and _text_at(record, field, field, False) is not _ABSENT
    except ValueError:
        return True


def text_of(record: dict[str, Any], field: str) -> bytes:
    """Remove the text field from the record and return it. Raise `ValueError` if there is none."""
    if type(text := record.get(field)) is str:
        del record[field]
    elif (text := _text_at(record, field, field, True)) is _ABSENT:
        raise ValueError(no_text_field("field", field, text_sizes([record])))
    try:
        return (text or "").encode()
    except UnicodeEncodeError:  # As where a tweet was cut inside an emoji.
        return _HALF_A_PAIR.sub("\ufffd", text).encode()


def _text_at(value: Any, path: str, field: str, removes: bool) -> Any:
    """Return the text at a dotted path, None for a missing value, or `_ABSENT`.

    A name may itself hold dots. A path through a list leads into each of its items, which are
    joined as paragraphs or as tokens.
    """
    if isinstance(value, list):
        texts = value
        if path or {*map(type, value)} != {str}:
            texts = [_text_at(item, path, field, removes) for item in value]
            if texts and all(text is _ABSENT for text in texts):
                return _ABSENT
            texts = [text for text in texts if type(text) is str]
        if not (value and type(value[0]) is list) and may_be_tokens(field, bool(path)):
            joined = " ".join(texts)
            if joined.count(" ") < len(texts) or are_tokens(
                len(texts), sum(" " in t for t in texts)
            ):
                return joined
        return "\n\n".join(texts)
    if isinstance(value, dict):
        if not path:
            raise ValueError(no_text_field("text in", field, text_sizes([{field: value}])))
        if path in value:
            return _text_at(value.pop(path) if removes else value[path], "", field, removes)
        for dot in re.finditer(r"\.", path):
            if path[: dot.start()] in value:
                return _text_at(value[path[: dot.start()]], path[dot.end() :], field, removes)
        return _ABSENT
    if value is None or value != value:  # NaN is how some tools write a missing value.
        return None
    if not path and type(value) is not str:
        raise ValueError(f"the field {field!r} is not a string")
    return _ABSENT if path else value


def _leaves(value: Any, path: str, depth: int) -> Iterator[tuple[str, int]]:
    """Yield the dotted path and the word count of each value, down to `depth` levels."""
    if isinstance(value, dict) and depth:
        for name, inner in value.items():
            yield from _leaves(inner, f"{path}{name}.", depth - 1)
    elif isinstance(value, list) and value and depth:
        for item in value[:20]:
            yield from _leaves(item, path, depth - 1)
    elif path:
        yield path[:-1], len(value.split()) if type(value) is str else 0


def first_checked(texts: Texts, source: Source, head: str, head_is_all: bool) -> Source:
    """Return the source, or refuse a file whose first records cannot be read."""
    first = next(texts(replace(source, batch_bytes=1 << 14), 0, None))
    if first.malformed and not source.reading.skip_malformed:
        raise source.malformed(*first.malformed[0])
    if len(first.malformed) > 10 and not first.holds_documents:
        line, reason = first.malformed[0]
        raise InputError(f"{source.file.location}: no record can be read; line {line}: {reason}.")
    return source
