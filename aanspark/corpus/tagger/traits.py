"""What the sentence splitter and the classifier know about each distinct form."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aanspark.corpus.tagger.characters import (
    ELLIPSIS,
    MARK,
    Bytes,
    decode,
    is_alphanumeric,
    is_digit,
    is_lower,
    is_upper,
)
from aanspark.corpus.tagger.forms import Forms, Ints, Longs
from aanspark.corpus.tagger.hashing import find, hash_backwards, mix
from aanspark.corpus.tagger.model import Model
from aanspark.kernels.compiling import inlined, kernel

# The columns of a form's traits: 16 of 4 bytes, or one cache line.
WORD, USUAL, LIKELY, OTHER_CASE, DICTIONARY, HEAD, SHAPE, CASE = range(8)
SUFFIX1, SUFFIX2, SUFFIX3, SUFFIX4, PREFIX, BRIEF, CERTAIN, ROLE = range(8, 16)

# Values of CASE. The first two also index the pairs of columns in a profile.
LOWER, CAPITALISED, NUMERIC, PUNCTUATION = range(4)

# Values of ROLE: the part that a form plays at a sentence boundary.
PLAIN, PERIOD, EXCLAMATION, DOTS, CLOSER, COMMA, ABBREVIATION, TITLE, OPENER, NUMBERED = range(10)


class Profile(NamedTuple):
    """A lexicon entry. Many words share one."""

    usual_lower: int = 0
    """The word's commonest tags in lower case, 6 bits each, and how far the first leads."""
    usual_capitalised: int = 0
    certain_lower: int = 0
    """The only tag that it takes in lower case, or 0."""
    certain_capitalised: int = 0
    dictionary: int = 0
    """One bit for each kind of word that WordNet allows it to be."""
    frequent: int = 0
    """Whether it is common enough to have weights of its own."""
    role: int = PLAIN


_USUAL, _CERTAIN, _DICTIONARY, _FREQUENT, _ROLE = 0, 2, 4, 5, 6
_HYPHEN, _PERIOD, _S = b"-.s"
_EXCLAMATIONS, _CLOSERS, _COMMAS = tuple(b"!?"), tuple(b"\"')]}"), tuple(b",;:")
_LONGEST_SHAPE = 5


def describe(forms: Forms, model: Model) -> NDArray[np.int32]:
    """A row of traits for each form, and a last row of zeros for the edge of a sentence."""
    traits = np.zeros((len(forms.keys.bounds), 16), np.int32)
    _spelling(*forms.written, model.stand_ins, traits)
    _knowledge(*forms.keys, model.lexicon, model.profiles, traits)
    return traits


@inlined
def _punctuation_role(code: int, length: int) -> int:
    if code in (_PERIOD, ELLIPSIS):
        return PERIOD if code == _PERIOD and length == 1 else DOTS
    if code in _EXCLAMATIONS:
        return EXCLAMATION
    if code in _CLOSERS:
        return CLOSER
    return COMMA if code in _COMMAS else PLAIN


@kernel
def _spelling(data: Bytes, bounds: Longs, stand_ins: Bytes, traits: Ints) -> None:
    for form in range(len(bounds) - 1):
        at, end = bounds[form], bounds[form + 1] - 1
        first = stand_ins[decode(data, at)[0]]
        shape = previous = runs = length = 0
        while at < end:
            point, at = decode(data, at)
            code = stand_ins[point]
            if code != MARK:
                length += 1
                code = 97 if is_lower(code) else 65 if is_upper(code) else code
                code = 48 if is_digit(code) else _PERIOD if code == ELLIPSIS else code
                if code != previous and runs < _LONGEST_SHAPE:
                    shape = shape * 67 + code
                    runs += 1
                previous = code
        if is_alphanumeric(first):
            case = LOWER if is_lower(first) else CAPITALISED if is_upper(first) else NUMERIC
            role = ABBREVIATION if previous == _PERIOD else PLAIN
            # Length tells a year from a count, and an initial from an acronym.
            shape = shape * 8 + (min(length, 5) if runs == 1 and case != LOWER else 0)
        else:
            case = PUNCTUATION
            role = PLAIN if is_alphanumeric(previous) else _punctuation_role(first, length)
        traits[form, SHAPE], traits[form, CASE], traits[form, ROLE] = shape, case, role


@kernel
def _knowledge(data: Bytes, bounds: Longs, lexicon: Longs, profiles: Ints, traits: Ints) -> None:
    for form in range(len(bounds) - 1):
        start, end = bounds[form], bounds[form + 1] - 1
        key = head = 0
        for at in range(end - 1, start - 1, -1):
            if data[at] == _HYPHEN and head == 0:
                last = find(lexicon, key)
                head = 1 + (profiles[last, _USUAL] & 0xFFF) + (profiles[last, _DICTIONARY] << 12)
            key = mix(key, data[at])
            if end - at <= 4:
                traits[form, SUFFIX1 + end - at - 1] = key
        entry = find(lexicon, key)
        case = 1 if traits[form, CASE] == CAPITALISED else 0
        usual = profiles[entry, _USUAL + case]
        traits[form, WORD] = key if profiles[entry, _FREQUENT] else 1
        traits[form, USUAL] = usual
        traits[form, OTHER_CASE] = profiles[entry, _USUAL + 1 - case]
        traits[form, DICTIONARY] = profiles[entry, _DICTIONARY]
        traits[form, HEAD] = head
        traits[form, PREFIX] = hash_backwards(0, data, start, min(end, start + 3))
        traits[form, CERTAIN] = profiles[entry, _CERTAIN + case]
        # A word of unknown tags is summed up by its spelling, in numbers that no tags can make.
        guess = 64 + 2 * traits[form, CASE] + (head != 0) + 8 * (data[end - 1] == _S)
        parts = head & 0x3F if head else profiles[entry, _DICTIONARY]
        traits[form, LIKELY] = usual & 0x3F if usual else guess
        traits[form, BRIEF] = usual & 0xFFF if usual else guess << 12 | parts
        if profiles[entry, _ROLE]:
            traits[form, ROLE] = profiles[entry, _ROLE]
