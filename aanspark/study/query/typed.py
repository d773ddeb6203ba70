"""Split what a user types into words. This needs no study; `readings` then finds the lemmas."""

import difflib
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from aanspark.base.errors import InputError
from aanspark.language.normalising import normalise

Key = tuple[str, ...]
"""The lemmas that name a row of a table."""
Text = str | Sequence[str]
"""Words separated by spaces, or a list of words if one of them holds a space."""

CLASSES = {"noun": "a noun", "adj": "an adjective", "verb": "a verb", "adv": "an adverb"}
"""The word classes that a user may give, each with its name in messages."""
CLASSES |= {"propn": "a proper noun", "other": "another kind of word"}
KIND_OF_CLASS = {"adj": "adjective", "adv": "adverb", "propn": "name"}
"""The classes that `occurrences` spells otherwise. Every `--kind` takes both spellings."""


@dataclass(frozen=True)
class QueryWord:
    """A word that a user asks about."""

    lemma: str
    """The lemma. Until `readings.read` has looked the word up, this may be an inflected form."""
    word_class: str | None
    """One of `CLASSES`, or None if the class is left open."""


def typed_words(text: Text) -> list[QueryWord]:
    """Return the normalised words of a text. Each may be typed with its class, as `light/adj`."""
    typed = text.split() if isinstance(text, str) else [part.strip() for part in text]
    if not typed or not all(typed):
        raise InputError("Give a word or a phrase, such as: old house")
    words = []
    for part in map(normalise, typed):
        lemma, _, word_class = part.rpartition("/")
        words.append(
            QueryWord(lemma, word_class)
            if lemma and word_class in CLASSES
            else QueryWord(part, None)
        )
    return words


def parse(text: Text) -> list[QueryWord]:
    """Return one word, or the words of a phrase taken as adjectives and then a noun."""
    if len(words := typed_words(text)) == 1:
        return words
    expected_classes = ["adj"] * (len(words) - 1) + ["noun"]
    places = list(zip(words, expected_classes, strict=True))
    for word, expected in places:
        if word.word_class not in (None, expected):
            raise InputError(
                f"{word.lemma}/{word.word_class}: a phrase is one or more adjectives and then a "
                "noun."
            )
    return [QueryWord(word.lemma, expected) for word, expected in places]


def kind_of(words: list[QueryWord]) -> str:
    """Return the order of a phrase's adjectives and noun, such as `naa`."""
    return "".join("n" if word.word_class == "noun" else "a" for word in words)


def as_tabled(words: list[QueryWord]) -> Key:
    """Return a phrase's lemmas as tables have them: adjectives in written order, then the noun."""
    return tuple(word.lemma for word in sorted(words, key=lambda word: word.word_class == "noun"))


def chosen(what: str, name: str, choices: Collection[str]) -> str:
    """Return the name if it is one of the choices, or else raise an `InputError` that lists them.

    `what` says what is being chosen, such as "table".
    """
    if name not in choices:
        near = difflib.get_close_matches(name, choices, 1)
        hint = f" Did you mean {near[0]}?" if near else ""
        raise InputError(f"No {what} is called {name!r}.{hint} There are: {', '.join(choices)}.")
    return name
