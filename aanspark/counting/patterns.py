"""The phrases whose frequencies are counted: one entry for each table."""

from collections.abc import Callable

import pyarrow as pa

from aanspark.counting.phrases import Positions
from aanspark.counting.text import Text

Matches = dict[str, Positions | pa.Array]
"""A table's columns but `count`, with a row for each occurrence. Positions stand for the lemmas of
their tokens (-1 for null); Arrow arrays stand for themselves."""


def _an(text: Text) -> Matches:
    nouns = text.phrases.an
    return {"adjective": nouns - 1, "noun": nouns}


def _aan(text: Text) -> Matches:
    nouns = text.phrases.aan
    return {"first": nouns - 2, "second": nouns - 1, "noun": nouns}


def _coordinated(text: Text) -> Matches:
    nouns = text.phrases.coordinated
    return {"first": text.phrases.coordinated_first, "second": nouns - 1, "noun": nouns}


PATTERNS: dict[str, Callable[[Text], Matches]] = {
    "an": _an,
    "aan": _aan,
    "coordinated": _coordinated,
}
