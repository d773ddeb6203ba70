"""From words as they are typed, in any order, to a noun and its modifiers."""

from collections.abc import Sequence
from itertools import permutations
from typing import NamedTuple

from aanspark.base.errors import InputError
from aanspark.language.normalising import normalise
from aanspark.language.schema.advice import COLOUR
from aanspark.predictor.advice.lexicon import Lexicon, Modifier
from aanspark.predictor.advice.units import Unit, UnitFinder

# An adjective of at most this many letters is compared by an ending, and not with *more*.
_SHORT = 5


class Typed(NamedTuple):
    """A typed phrase in its parts. Each word that was typed is in exactly one of them."""

    determiners: list[str]
    """The words that stay in front."""
    modifiers: list[Modifier]
    noun: str
    """The noun as typed, which may have several words."""
    noun_key: str
    """The word that stands for the noun in the predictor."""


def read_typed(lexicon: Lexicon, typed: Sequence[str] | str, noun: str | None = None) -> Typed:
    """Split a phrase into determiners, modifiers and noun, joining the words that move as one."""
    finder = UnitFinder(lexicon)
    words = finder.words(typed if isinstance(typed, str) else " ".join(typed))
    if noun is None:
        determiners, units = finder.units(words, has_noun=True)
        noun_words = units.pop(_noun_among(finder, units)) if units else []
    else:
        noun_words = finder.words(noun)
        determiners, units = finder.units(finder.without(words, noun_words), has_noun=False)
        if len(noun_words) > 1 and not determiners and finder.is_determiner(noun_words[0]):
            determiners = [noun_words.pop(0).text]
    if not (units and noun_words):
        raise InputError("Give adjectives and then a noun, as in: red big old car")
    noun_key = finder.noun_key(noun_words)
    # The modifiers stand next to the first word of a compound, so that is what they may bind to.
    nearest = noun_words[0].key
    modifiers = _shaded(lexicon, _graded(lexicon, [*map(finder.modifier, units)]), nearest)
    if lexicon.language.predictor.compounds:
        modifiers = _with_terms(lexicon, _unhyphenated(lexicon, modifiers), nearest)
    return Typed(determiners, modifiers, finder.text(noun_words), noun_key)


def _noun_among(finder: UnitFinder, units: list[Unit]) -> int:
    """Return the index of the noun.

    It is the last unit, unless adjectives may follow the noun and another unit is more often one.
    """
    lexicon, keys = finder.lexicon, [finder.noun_key(unit) for unit in units]
    if not lexicon.is_sided or lexicon.is_noun(keys[-1]):
        return len(keys) - 1
    records = [lexicon.record(key) for key in keys]
    shares = [(r.noun + 0.5) / (r.noun + r.adjective + r.other + 1) for r in records]
    return max(reversed(range(len(keys))), key=shares.__getitem__)


def _graded(lexicon: Lexicon, words: list[Modifier]) -> list[Modifier]:
    """Join each adverb to the next word, or to the previous one if the adverb comes last."""
    joined: list[Modifier] = []
    for word in reversed(words):
        compares = word.key in lexicon.data.comparing and joined and len(joined[0].key) > _SHORT
        if joined and (compares or lexicon.is_adverb(word.key)):
            joined[0] = joined[0].after(word.text)
        else:
            joined.insert(0, word)
    if len(joined) > 1 and lexicon.is_adverb(joined[-1].key):
        adverb = joined.pop()
        joined[-1] = joined[-1].after(adverb.text)
    return joined


def _shaded(lexicon: Lexicon, words: list[Modifier], noun: str) -> list[Modifier]:
    """Join each shade (*dark*) to the colour that was typed next, or else to the nearest one."""
    for i, j in _nearest_first(len(words)):
        shade, colour = words[i].key, words[j].key
        anywhere = shade in lexicon.data.shades and lexicon.class_of(colour) == COLOUR
        fits = lexicon.is_shade(shade, colour) if j == i + 1 else anywhere
        # A shade that makes a term with the noun, as in *light bulb*, is left alone.
        if fits and not (lexicon.is_noun(shade) and lexicon.is_term(shade, noun)):
            return _shaded(lexicon, _joined(words, i, j), noun)
    return words


def _unhyphenated(lexicon: Lexicon, words: list[Modifier]) -> list[Modifier]:
    """Join two words that were typed in a row, if writers often hyphenate them."""
    joined = words[:1]
    for word in words[1:]:
        is_free = " " not in joined[-1].text + word.text and not lexicon.is_term(
            joined[-1].key, word.key
        )
        if is_free and (key := lexicon.hyphenated(joined[-1].key, word.key)):
            joined[-1] = Modifier(f"{joined[-1].text} {word.text}", key)
        else:
            joined.append(word)
    return joined


def _with_terms(lexicon: Lexicon, words: list[Modifier], noun: str) -> list[Modifier]:
    """Join the modifiers that are a term or a name, the commonest term first."""
    terms = []
    for i, j in _nearest_first(len(words)):
        left, right = words[i], words[j]
        first = normalise(right.text.split()[0])
        if left.key == first or not lexicon.is_noun(first) or lexicon.describes(first):
            continue
        is_name = j == i + 1 and all(
            word.text.istitle() and not lexicon.class_of(word.key) for word in (left, right)
        )
        if is_name or lexicon.is_term(left.key, first):
            uses, rival = (lexicon.link(left.key, w) for w in (first, noun))
            if is_name or not (lexicon.is_term(left.key, noun) and rival.adjacent > uses.adjacent):
                terms.append((uses.adjacent, i, j))
    if not terms:
        return words
    _, i, j = max(terms, key=lambda term: term[0])
    return _with_terms(lexicon, _joined(words, i, j), noun)


def _nearest_first(size: int) -> list[tuple[int, ...]]:
    """Return all pairs (i, j), nearest first. At one distance, j after i precedes j before i."""
    return sorted(permutations(range(size), 2), key=lambda pair: abs(pair[1] - pair[0] - 0.6))


def _joined(words: list[Modifier], i: int, j: int) -> list[Modifier]:
    """Return the modifiers with number `i` moved into the front of number `j`."""
    joined = words[j].after(words[i].text)
    return [joined if index == j else word for index, word in enumerate(words) if index != i]
