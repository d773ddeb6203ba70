"""From words as they are typed, in any order, to a noun and its modifiers."""

from collections.abc import Sequence
from itertools import permutations
from typing import NamedTuple

from aanspark.advice.lexicon import Lexicon, Modifier
from aanspark.errors import InputError
from aanspark.language.normalising import normalise
from aanspark.language.schema.advice import COLOUR
from aanspark.ordering.records import link_record
from aanspark.ordering.sequences import MAX_ADJECTIVES

_PUNCTUATION = ",;:!?\"'“”‘’()«»¿¡"
_SHORT = 5  # Letters. An adjective of no more is compared by its ending, and not by a word.


class Typed(NamedTuple):
    determiner: str
    modifiers: list[Modifier]
    noun: str
    """Perhaps of several words, if the user named it."""


def read_typed(lexicon: Lexicon, typed: Sequence[str] | str, noun: str | None = None) -> Typed:
    words = _words(lexicon, typed)
    determiners = [
        word
        for at, word in enumerate(words[:-1])
        if normalise(word) in lexicon.data.determiners and not (at and word.isupper())  # Grade A
    ]
    words = [word for word in words if word not in determiners]
    if noun is not None:
        named = _words(lexicon, noun)
        for part in map(normalise, named):
            keys = [normalise(word) for word in words]
            if part in keys:
                del words[keys.index(part)]
        noun = " ".join(named)
    elif words:
        noun = words.pop(_noun_among(lexicon, words))
    if not (words and noun):
        raise InputError("Give adjectives and then a noun, as in: red big old car")
    if len(set(words)) > MAX_ADJECTIVES:
        raise InputError(
            f"There are {len(set(words))} different adjectives. Give at most {MAX_ADJECTIVES}."
        )
    head = normalise(noun.split()[0])
    modifiers = _graded(lexicon, [Modifier.of(word) for word in words])
    modifiers = _shaded(lexicon, modifiers, head)
    if lexicon.language.predictor.compounds:
        modifiers = _with_terms(lexicon, _unhyphenated(lexicon, modifiers), head)
    return Typed(" ".join(determiners), modifiers, noun)


def _words(lexicon: Lexicon, typed: Sequence[str] | str) -> list[str]:
    passed_over, words = lexicon.data.passed_over, []
    for chunk in (typed if isinstance(typed, str) else " ".join(typed)).split():
        is_number = chunk[0].isdigit()
        for word in [chunk] if is_number else chunk.split(","):
            elided = [w for w in passed_over if w[-1] == "'" and normalise(word).startswith(w)]
            word = word[len(elided[0]) if elided else 0 :].strip(_PUNCTUATION)
            if word.count(".") == 1 or word.endswith(".."):  # But not "U.S."
                word = word.rstrip(".").strip(_PUNCTUATION)
            if any(map(str.isalnum, word)) and normalise(word) not in passed_over:
                words.append(word)
    return words


def _noun_among(lexicon: Lexicon, words: list[str]) -> int:
    """The last, unless adjectives may follow the noun and another word is more of a noun."""
    if not lexicon.is_sided or lexicon.is_noun(normalise(words[-1])):
        return len(words) - 1
    uses = [lexicon.record(normalise(word)) for word in words]
    shares = [(own.noun + 0.5) / (own.noun + own.adjective + own.other + 1) for own in uses]
    return max(reversed(range(len(words))), key=shares.__getitem__)


def _graded(lexicon: Lexicon, words: list[Modifier]) -> list[Modifier]:
    """An adverb goes with the next word, or if there is none with the one before."""
    found: list[Modifier] = []
    for word in reversed(words):
        compares = word.key in lexicon.data.comparing and found and len(found[0].key) > _SHORT
        if found and (compares or lexicon.is_adverb(word.key)):
            found[0] = found[0].after(word.text)
        else:
            found.insert(0, word)
    if len(found) > 1 and lexicon.is_adverb(found[-1].key):
        adverb = found.pop()
        found[-1] = found[-1].after(adverb.text)
    return found


def _shaded(lexicon: Lexicon, words: list[Modifier], noun: str) -> list[Modifier]:
    """A shade goes with the colour typed next, or else with the nearest."""
    for i, j in _nearest_first(len(words)):
        shade, colour = words[i].key, words[j].key
        anywhere = shade in lexicon.data.shades and lexicon.class_of(colour) == COLOUR
        fits = lexicon.is_shade(shade, colour) if j == i + 1 else anywhere
        if fits and not (lexicon.is_noun(shade) and lexicon.is_term(shade, noun)):  # Light bulb.
            return _shaded(lexicon, _joined(words, i, j), noun)
    return words


def _unhyphenated(lexicon: Lexicon, words: list[Modifier]) -> list[Modifier]:
    """Two words typed in a row are one, if writers often put a hyphen between them."""
    found = words[:1]
    for word in words[1:]:
        is_free = " " not in found[-1].text + word.text and not lexicon.is_term(
            found[-1].key, word.key
        )
        if is_free and (key := lexicon.hyphenated(found[-1].key, word.key)):
            found[-1] = Modifier(f"{found[-1].text} {word.text}", key)
        else:
            found.append(word)
    return found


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
            uses, rival = (link_record(lexicon.evidence, left.key, w) for w in (first, noun))
            if is_name or not (lexicon.is_term(left.key, noun) and rival.adjacent > uses.adjacent):
                terms.append((uses.adjacent, i, j))
    if not terms:
        return words
    _, i, j = max(terms, key=lambda term: term[0])
    return _with_terms(lexicon, _joined(words, i, j), noun)


def _nearest_first(size: int) -> list[tuple[int, ...]]:
    return sorted(permutations(range(size), 2), key=lambda at: abs(at[1] - at[0] - 0.6))


def _joined(words: list[Modifier], i: int, j: int) -> list[Modifier]:
    joined = words[j].after(words[i].text)
    return [joined if at == j else word for at, word in enumerate(words) if at != i]
