"""From what a user types to words, before any study is asked."""

import difflib
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from aanspark.base.errors import InputError
from aanspark.language.normalising import normalise

Key = tuple[str, ...]
"""The lemmas that name a row of a table."""
Text = str | Sequence[str]
"""Lemmas separated by spaces, or a list of lemmas if one of them holds a space."""

CLASSES = {"noun": "a noun", "adj": "an adjective", "verb": "a verb", "adv": "an adverb"}
CLASSES |= {"propn": "a proper noun", "other": "another kind of word"}
KIND_OF_CLASS = {"adj": "adjective", "adv": "adverb", "propn": "name"}
"""Where `occurrences` spells a class otherwise. Every `--kind` takes both spellings."""


@dataclass(frozen=True)
class Word:
    lemma: str
    word_class: str | None
    """None for a single word whose class was not given."""


def typed_words(text: Text) -> list[Word]:
    """Each as `light`, or with its class as `light/adj`."""
    typed = text.split() if isinstance(text, str) else [part.strip() for part in text]
    if not typed or not all(typed):
        raise InputError("Give a word or a phrase, such as: old house")
    words = []
    for part in map(normalise, typed):
        lemma, _, given = part.rpartition("/")
        words.append(Word(lemma, given) if lemma and given in CLASSES else Word(part, None))
    return words


def parse(text: Text) -> list[Word]:
    """A word, or any number of adjectives and then a noun."""
    if len(words := typed_words(text)) == 1:
        return words
    places = list(zip(words, [*["adj"] * (len(words) - 1), "noun"], strict=True))
    for word, expected in places:
        if word.word_class not in (None, expected):
            raise InputError(
                f"{word.lemma}/{word.word_class}: a phrase is one or more adjectives and then a "
                "noun."
            )
    return [Word(word.lemma, expected) for word, expected in places]


def kind_of(words: list[Word]) -> str:
    """The order of a phrase's adjectives and noun, such as `naa`."""
    return "".join("n" if word.word_class == "noun" else "a" for word in words)


def as_tabled(words: list[Word]) -> Key:
    """A phrase's adjectives in written order, and then its noun."""
    return tuple(word.lemma for word in sorted(words, key=lambda word: word.word_class == "noun"))


def chosen(what: str, name: str, choices: Collection[str]) -> str:
    """The name, if it is one of the choices."""
    if name not in choices:
        near = "".join(f" Did you mean {n}?" for n in difflib.get_close_matches(name, choices, 1))
        raise InputError(f"No {what} is called {name!r}.{near} There are: {', '.join(choices)}.")
    return name
