"""Example sentences, as pages quote them."""

import re
from collections.abc import Iterable

from aanspark.base.wording import Row

_CONTEXT = 70
"""Characters of a sentence on each side of its phrase."""
_ALIKE = 0.55
"""With this share of their other words in common, two quotations say the same."""
_WORD = re.compile(r"[^\W\d_]+")


def quotations(examples: Iterable[Row]) -> list[Row]:
    """Examples of one phrase, cut to `before`, `words` and `after`, less any like an earlier one.

    Distinct sentences often differ only in a date, a comma or a part that is cut off.
    """
    found: list[Row] = []
    seen: list[set[str]] = []
    for row in examples:
        text, start, end = row["text"], row["start"], row["end"]
        before, after = text[:start], text[end:]
        if len(before) > _CONTEXT:
            before = "… " + before[-_CONTEXT:].partition(" ")[2]
        if len(after) > _CONTEXT:
            after = after[:_CONTEXT].rpartition(" ")[0] + " …"
        words = set(_WORD.findall(f"{before} {after}".lower()))
        if all(2 * len(words & own) < _ALIKE * (len(words) + len(own)) for own in seen):
            seen.append(words)
            found.append(row | {"before": before, "words": text[start:end], "after": after})
    return found
