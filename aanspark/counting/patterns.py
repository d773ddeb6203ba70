"""The phrases whose frequencies are counted: one entry for each table."""

from collections.abc import Callable

import numpy as np

from aanspark.counting.order_evidence import lemmas_at, lone_adjectives, modifiers, stacks
from aanspark.counting.tally import Column, Uses
from aanspark.counting.text import Text
from aanspark.kernels.strings import Positions


def _words(text: Text) -> Uses:
    types, classes = np.arange(len(text.types)), text.types["pos"].combine_chunks()
    columns = {"lemma": Column(text.lemmas, types), "pos": Column(classes, types)}
    return Uses(columns, text.tokens, text.offsets)


def _phrases(text: Text, **slots: Positions) -> Uses:
    return Uses.at(text, slots["noun"], {name: lemmas_at(text, at) for name, at in slots.items()})


def _an(text: Text) -> Uses:
    nouns = text.phrases.an
    return _phrases(text, adjective=nouns - 1, noun=nouns)


def _aan(text: Text) -> Uses:
    nouns = text.phrases.aan
    return _phrases(text, first=nouns - 2, second=nouns - 1, noun=nouns)


def _coordinated(text: Text) -> Uses:
    nouns = text.phrases.coordinated
    return _phrases(text, first=text.phrases.coordinated_first, second=nouns - 1, noun=nouns)


PATTERNS: dict[str, Callable[[Text], Uses]] = {
    "words": _words,
    "an": _an,
    "aan": _aan,
    "coordinated": _coordinated,
    "stacks": stacks,
    "modifiers": modifiers,
    "lone_adjectives": lone_adjectives,
}
