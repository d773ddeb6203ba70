"""What the formats with records share: finding the text among the fields, and a first check."""

import re
import shlex
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from aanspark.base.errors import InputError
from aanspark.corpus.formats.raw import Texts
from aanspark.corpus.source import Source

TEXT_NAME = re.compile(
    r"(?i)(\w+[ ._-]?)?(text|review|content|body|comment|sentence|tweet|message|article)s?"
)
"""Matches the names that people usually give to a field of text."""
_HALF_A_PAIR = re.compile("[\ud800-\udfff]")
_ABSENT = object()
_NAMES_SHOWN = 40


def no_text_field(noun: str, field: str, sizes: Mapping[str, int]) -> str:
    """Return a message that lists the fields there are. `sizes` says how much text each one
    holds."""
    names = sorted(sizes, key=lambda name: -sizes[name])
    listed = ", ".join(repr(name[:60]) for name in names[:_NAMES_SHOWN]) or "none"
    advice = "Choose one with reading.text_field"
    if names and sizes[names[0]] and names[0].isprintable():
        advice = f"For the longest, give --set reading.text_field={shlex.quote(names[0][:200])}"
    return f"there is no {noun} {field!r} (it has {listed}). {advice}"


def text_of(record: dict[str, Any], field: str) -> bytes:
    """Remove the text field from the record and return it. Raise `ValueError` if there is none."""
    text = _taken(record, field)
    if text is _ABSENT:
        sizes: dict[str, int] = {}
        for name, size in _leaves(record, "", 5):
            sizes[name] = sizes.get(name, 0) + size
        raise ValueError(no_text_field("field", field, sizes))
    if type(text) is not str:
        text = "\n\n".join(_paragraphs(text, field))
    try:
        return text.encode()
    except UnicodeEncodeError:  # As where a tweet was cut inside an emoji.
        return _HALF_A_PAIR.sub("\ufffd", text).encode()


def _taken(value: Any, path: str) -> Any:
    """Remove and return the value at a dotted path, or return `_ABSENT`.

    A name may itself hold dots. A path through a list leads into each of its items.
    """
    if isinstance(value, list):
        texts = [text for item in value if (text := _taken(item, path)) is not _ABSENT]
        return texts if texts or not value else _ABSENT
    if not isinstance(value, dict):
        return None if value is None else _ABSENT
    if path in value:
        return value.pop(path)
    for dot in re.finditer(r"\.", path):
        if path[: dot.start()] in value:
            return _taken(value[path[: dot.start()]], path[dot.end() :])
    return _ABSENT


def _paragraphs(value: Any, field: str) -> Iterator[str]:
    """Yield the strings of a text field that may be a nested list or a missing value."""
    if type(value) is str:
        yield value
    elif isinstance(value, list):
        for item in value:
            yield from _paragraphs(item, field)
    elif isinstance(value, dict):
        raise ValueError(no_text_field("text in", field, dict(_leaves(value, f"{field}.", 5))))
    elif value is not None and value == value:  # NaN is how some tools write a missing value.
        raise ValueError(f"the field {field!r} is not a string")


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
