"""Split what was typed for `order` into words, and group the words that must not be parted.

A unit is one word, or several that keep their typed order: "rock and roll", "grade A", "state of
the art". Only punctuation is ever dropped.
"""

import re
import unicodedata
from typing import NamedTuple

from aanspark.base.errors import InputError
from aanspark.language.normalising import normalise
from aanspark.language.schema.advice import COLOUR
from aanspark.predictor.advice.lexicon import Lexicon, Modifier, spaced

MAX_WORDS = 50

_PUNCTUATION = ',;:!?"“”„()«»¿¡'
_APOSTROPHES = "'‘’"
_JOINING_SIGNS = ("&", "+", "/")
_CHUNK = re.compile(r"(?:[^\s,]|(?<=\d),(?=\d))++|,")
_ELISION = re.compile(r"(\w+['’])(\w.*)")
_LABEL = re.compile(r"[^\W\d_]{1,3}[+-]?|\d+\w?")


class TypedWord(NamedTuple):
    text: str
    key: str
    has_comma: bool = False
    """Whether a comma was typed after it."""


Unit = list[TypedWord]


class UnitFinder:
    """Reads typed words with the conjunctions, prepositions and determiners of one language."""

    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon, self.data = lexicon, lexicon.data
        self.conjunctions = {*self._listed("link"), *self.data.conjunctions, *_JOINING_SIGNS}
        prepositions = self._listed("of", "preposition")
        self.joining = {*self.conjunctions, *prepositions, *self.data.prepositions}
        self.joining.update(self.data.passed_over)
        self.function_words = self.joining | set(self.data.determiners)

    def _listed(self, *kinds: str) -> list[str]:
        descriptions = [d for kind in kinds for d in self.lexicon.language.kinds.get(kind, ())]
        return [word for d in descriptions for word in (*d.forms, *d.lemmas)]

    def words(self, typed: str) -> list[TypedWord]:
        """Split a phrase into words, without the punctuation and quotation marks around them."""
        chunks: list[str] = _CHUNK.findall(typed)
        if (count := len(chunks) - chunks.count(",")) > MAX_WORDS:
            raise InputError(
                f"There are {count:,} words. Give one phrase of at most {MAX_WORDS} words, or use "
                "`aanspark check` for a whole text."
            )
        words: list[TypedWord] = []
        is_quoted = False
        for index, chunk in enumerate(chunks):
            if chunk == "," and words:
                words[-1] = words[-1]._replace(has_comma=True)
            text = chunk.strip(_PUNCTUATION)
            is_last = index == len(chunks) - 1
            # A full stop is dropped unless it may end an abbreviation: "U.S.", "St. Louis".
            if text.endswith("..") or (
                text.count(".") == 1 and (is_last or self.lexicon.class_of(normalise(text[:-1])))
            ):
                text = text.rstrip(".").strip(_PUNCTUATION)
            if normalise(text) not in self.function_words:
                if text[:1] in _APOSTROPHES and not text[1:2].isdigit():  # But not '90s.
                    text, is_quoted = text[1:], True
                if is_quoted and text[-1:] in _APOSTROPHES:
                    text, is_quoted = text[:-1].rstrip(".").strip(_PUNCTUATION), False
            elision = _ELISION.fullmatch(text)
            is_elided = elision and normalise(elision[1]) in self.function_words
            parts = elision.groups() if elision and is_elided else [text]
            words += [TypedWord(part, normalise(part)) for part in parts if _is_word(part)]
        return words

    def without(self, words: list[TypedWord], noun: list[TypedWord]) -> list[TypedWord]:
        """Remove the words of a named noun, in case the user typed them among the modifiers too."""
        keys, noun_keys = ([word.key for word in part] for part in (words, noun))
        for index in reversed(range(len(words))):
            if keys[index : index + len(noun)] == noun_keys:
                return words[:index] + words[index + len(noun) :]
        repeated = {keys.index(k) for k in noun_keys if k in keys and k not in self.function_words}
        return [word for index, word in enumerate(words) if index not in repeated]

    def is_determiner(self, word: TypedWord) -> bool:
        return word.key in self.data.determiners

    def units(self, words: list[TypedWord], *, has_noun: bool) -> tuple[list[str], list[Unit]]:
        """Return the words that stay in front of the phrase, and the units of all the others."""
        front: list[str] = []
        units: list[Unit] = []
        is_open = False  # Whether the last unit waits for a further word.
        has_determiner = False
        for index, word in enumerate(words):
            is_noun = has_noun and index == len(words) - 1
            previous = units[-1][-1] if units else None
            following = words[index + 1] if index + 1 < len(words) else None
            is_determiner = self.is_determiner(word) and not is_noun
            is_joining = word.key in self.joining and not (is_noun and len(units) < 2)
            if is_open and not (is_noun and self._stands_alone(units)):
                units[-1].append(word)
                is_open = self._needs_next(word, following)
            elif previous and not is_noun and self._labels(word, previous, has_determiner):
                units[-1].append(word)
            elif index and following and word.text.isupper() and self._is_label(word, following):
                units.append([word])  # "an A grade egg"
                is_open = True
            elif is_determiner and not (units and has_determiner):
                front.append(word.text)
                has_determiner = True
            elif is_joining and not units and not has_determiner:
                front.append(word.text)
            elif is_joining and units:
                units[-1].append(word)
                is_open = True
                if word.key in self.conjunctions and following:
                    self._gather_list(units)
            else:
                units.append([word])
                is_open = is_joining or is_determiner  # "an over the top hat"
        return front, units

    def _stands_alone(self, units: list[Unit]) -> bool:
        """Whether the last word is the noun by itself, although the unit before it is open."""
        if len(units) == 1:
            return True
        is_coordinated = units[-1][-1].key in self.conjunctions and not self.lexicon.is_sided
        return is_coordinated and self.lexicon.describes(units[-1][0].key)

    def _needs_next(self, word: TypedWord, following: TypedWord | None) -> bool:
        """Whether a word after a conjunction or preposition only leads up to the next one."""
        if word.key in self.function_words or word.key in self.data.comparing:
            return True
        if self.lexicon.is_adverb(word.key):
            return True
        return following is not None and self.lexicon.is_shade(word.key, following.key)

    def _is_label(self, word: TypedWord, noun: TypedWord) -> bool:
        """Whether the two are like "grade A" or "size 10"."""
        if noun.key.rstrip(".") not in self.data.labelled or not _LABEL.fullmatch(word.text):
            return False
        is_letter = len(word.text.rstrip("+-")) == 1
        is_code = word.text.isupper() and not noun.text.isupper()
        return is_letter or is_code or word.text[0].isdigit()

    def _labels(self, word: TypedWord, previous: TypedWord, has_determiner: bool) -> bool:
        """Whether a word is a label or a sign that belongs to the word before it."""
        if previous.has_comma:
            return False
        if self._is_label(word, previous):
            return True
        if word.key in self.joining:
            return False
        if not any(map(str.isalnum, word.text)):
            return True
        is_letter = len(word.text) == 1 and word.text.isalpha()
        is_article = self.is_determiner(word) and word.text.islower() and not has_determiner
        is_noun = self.lexicon.is_noun(previous.key) and not self.lexicon.describes(previous.key)
        return is_letter and is_noun and not is_article and not self.lexicon.is_sided

    def _gather_list(self, units: list[Unit]) -> None:
        """Add the earlier items of a list to its last unit: "red, white and blue"."""
        lexicon = self.lexicon
        while len(units) > 1:
            earlier, later = units[-2][-1], units[-1][0]
            name = lexicon.class_of(earlier.key)
            is_alike = name == lexicon.class_of(later.key)
            is_alike &= bool(name) or lexicon.is_noun(earlier.key) == lexicon.is_noun(later.key)
            if not (is_alike and (earlier.has_comma or name == COLOUR)):
                return
            units[-2:] = [units[-2] + units[-1]]

    def text(self, unit: Unit) -> str:
        """Spell a unit as it was typed, with the commas inside it."""
        return spaced(
            [
                *(f"{word.text}," if word.has_comma else word.text for word in unit[:-1]),
                unit[-1].text,
            ]
        )

    def modifier(self, unit: Unit) -> Modifier:
        """Make a unit's modifier. Its key is the hyphenated unit if known, or else the
        last word.
        """
        hyphenated = "-".join(word.key for word in unit)
        if len(unit) == 1 or not self.lexicon.predictor.unknown_adjectives([hyphenated]):
            return Modifier(self.text(unit), hyphenated)
        return Modifier(self.text(unit), _content_keys(unit, self.function_words)[-1])

    def noun_key(self, unit: Unit) -> str:
        """Return the head of a noun of several words: "fire truck", "macchina da corsa"."""
        joins = [index for index, word in enumerate(unit) if index and word.key in self.joining]
        keys = _content_keys(unit[: joins[0]] if joins else unit, self.function_words)
        return keys[0 if self.lexicon.is_sided else -1]


def _content_keys(unit: Unit, function_words: set[str]) -> list[str]:
    """Return the keys that are not function words, letters or signs, or all if there is none."""
    keys = [word.key for word in unit]
    return [k for k in keys if k not in function_words and len(k) > 1 and not k.isdigit()] or keys


def _is_word(text: str) -> bool:
    """Whether it has a letter, a digit or a symbol, and so is more than punctuation."""
    return any(c in "&/%#@" or unicodedata.category(c)[0] in "LNS" for c in text)
