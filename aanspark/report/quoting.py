"""Shorten example sentences, and the metadata of their documents, for a page to quote."""

import re
from collections.abc import Iterable
from typing import Any

from aanspark.base.wording import Row, shortened

_CONTEXT_CHARACTERS = 70
"""A quotation keeps at most this much of its sentence on each side of the phrase."""
_ALIKE = 0.55
"""Two quotations say the same if the Dice coefficient of their other words is at least this."""
_WORD = re.compile(r"[^\W\d_]+")
_LONGEST_FIELD, _LONGEST_LINE = 50, 120
_LOCAL_FOLDERS = re.compile(r"^(?:file:|~|\.\.?|[A-Za-z]:)?[/\\].*[/\\]", re.S)
"""Matches the folders of a local path. They are private, and pages are passed on."""


def quotations(examples: Iterable[Row]) -> list[Row]:
    """Shorten the examples of one phrase, and leave out any that is like an earlier one.

    Distinct sentences often differ only in a date, a comma or a part that is cut off.

    Each example has a `text`, in which the phrase lies from `start` to `end`. The rows that are
    returned also have the phrase's `words`, and the context `before` and `after` them.
    """
    quoted: list[Row] = []
    earlier_contexts: list[set[str]] = []
    for row in examples:
        short = quotation(row)
        context = set(_WORD.findall(f"{short['before']} {short['after']}".lower()))
        if not any(_are_alike(context, earlier) for earlier in earlier_contexts):
            earlier_contexts.append(context)
            quoted.append(short)
    return quoted


def quotation(example: Row, characters: int = _CONTEXT_CHARACTERS) -> Row:
    """Return an example with its `words`, and up to so many characters `before` and `after`."""
    text, start, end = example["text"], example["start"], example["end"]
    before, after = text[:start], text[end:]
    # A context that is too long is cut at a space, so that no half word is shown.
    if len(before) > characters:
        before = "… " + before[-characters:].partition(" ")[2]
    if len(after) > characters:
        after = after[:characters].rpartition(" ")[0] + " …"
    return example | {"before": before, "words": text[start:end], "after": after}


def _are_alike(words: set[str], other_words: set[str]) -> bool:
    return 2 * len(words & other_words) >= _ALIKE * (len(words) + len(other_words))


def metadata_line(fields: dict[str, Any]) -> str:
    """Return as many of a document's fields as fit on one line.

    The shortest come first, so that a long title or address never hides the year or the genre.

    >>> metadata_line({"path": "/home/me/speech.txt", "year": 1990, "genre": None})
    'year: 1990; path: speech.txt'
    """
    texts = []
    for name, value in fields.items():
        if value in (None, ""):
            continue
        text = " ".join(f"{name}: {_LOCAL_FOLDERS.sub('', str(value))}".split())
        texts.append(shortened(text, _LONGEST_FIELD))
    shown: list[str] = []
    for text in sorted(texts, key=len):
        if len("; ".join([*shown, text])) > _LONGEST_LINE:
            return "; ".join([*shown, "…"])
        shown.append(text)
    return "; ".join(shown)
