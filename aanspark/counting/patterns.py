"""The phrases whose frequencies are counted: one entry for each table."""

from collections.abc import Callable

from aanspark.counting.runs import Matches, lone_adjectives, modifiers, stacks
from aanspark.counting.text import Text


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
    "stacks": stacks,
    "modifiers": modifiers,
    "lone_adjectives": lone_adjectives,
}
