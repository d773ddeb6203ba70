"""Describe each distinct form once, for the sentence splitter and the classifier.

A form's *traits* are a row of integers. Some come from its spelling, and the rest from its
`Profile` in the model's lexicon. Where a trait holds several tags, each takes six bits and the
commonest is lowest, so `& 0x3F` gives one tag and `& 0xFFF` two.
"""

import re
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aanspark.base.kernels.compiling import inlined, kernel
from aanspark.corpus.foreign import FormEvidence
from aanspark.corpus.tagger.characters import (
    ELLIPSIS,
    MARK,
    SYMBOL,
    Bytes,
    decode,
    is_alphanumeric,
    is_digit,
    is_letter,
    is_lower,
    is_upper,
    key_of,
)
from aanspark.corpus.tagger.forms import Forms, Ints, JoinedStrings, Longs, totals
from aanspark.corpus.tagger.hashing import find, hash_backwards, mix
from aanspark.corpus.tagger.model import TaggerModel, Tags

# The columns of the traits. Sixteen of four bytes fill one cache line.
# - WORD: the hash of a frequent word, or 1 for any other.
# - USUAL: its commonest tags when it is written in this case (see `Profile.usual_lower`).
# - LIKELY, BRIEF: the first one and the first two of those, or else a summary of its spelling.
# - OTHER_CASE: USUAL for the word with a capital if it is in lower case, and otherwise without.
# - DICTIONARY: what a word list or word vector says that it can be.
# - HEAD: the tags and DICTIONARY of the part after its last hyphen, or 0 if it has no hyphen.
# - SHAPE: its pattern of capitals, small letters, digits and marks, such as Aa-a for "Well-read".
# - SUFFIX1 to SUFFIX4, PREFIX: hashes of its last one to four bytes, and of its first three.
# - CERTAIN: the tag that it nearly always takes, or 0 if the classifier must decide.
# - CASE, ROLE: see below.
WORD, USUAL, LIKELY, OTHER_CASE, DICTIONARY, HEAD, SHAPE, CASE = range(8)
SUFFIX1, SUFFIX2, SUFFIX3, SUFFIX4, PREFIX, BRIEF, CERTAIN, ROLE = range(8, 16)

# Values of CASE. The first three also index the columns in a profile. A word is CASELESS in a
# sentence that is all in capitals, in title case or in lower case.
LOWER, CAPITALISED, CASELESS, NUMERIC, PUNCTUATION = range(5)

# The lowest two bits of SHAPE say whether a word has small letters and capitals. LETTERS is both.
SMALL, CAPITALS, LETTERS = 1, 2, 3

# Values of ROLE: the part that a form plays at a sentence boundary. A CLOSER is a quote or closing
# bracket. TITLE, OPENER, NUMBERED and the two kinds of MARK come from the language's lists.
PLAIN, PERIOD, EXCLAMATION, DOTS, CLOSER, COMMA, ABBREVIATION, TITLE, OPENER, NUMBERED = range(10)
OPENING_MARK, CLOSING_MARK = 10, 11
STRANGER = 12
"""The ROLE of a function word of another language. It matters only for telling the language."""


class Profile(NamedTuple):
    """What the lexicon knows of a word. Many words share one profile."""

    usual_lower: int = 0
    """Its three commonest tags in lower case, and above those bits how far the first one leads."""
    usual_capitalised: int = 0
    usual_caseless: int = 0
    certain_lower: int = 0
    """The only tag that it takes in lower case, or 0."""
    certain_capitalised: int = 0
    certain_caseless: int = 0
    dictionary: int = 0
    """One bit for each kind of word that a word list allows it to be, or a guess at its class."""
    frequent: int = 0
    """Whether it is common enough to have weights of its own."""
    role: int = PLAIN


# Columns of `TaggerModel.profiles`. Adding a CASE to one of the first two gives the column for it.
_USUAL, _CERTAIN, _DICTIONARY, _FREQUENT, _ROLE = 0, 3, 6, 7, 8
_HYPHEN, _PERIOD, _AT, _SLASH = b"-.@/"
_SYMBOLS = (SYMBOL, *b"#%@^|~")
_EXCLAMATIONS, _CLOSERS, _COMMAS = tuple(b"!?"), tuple(b"\"')]}"), tuple(b",;:")
_LONGEST_SHAPE = 5

_SHORTEST_TELLING_WORD = 3
"""Shorter words are much alike in all languages, so only function words count among them."""
# Three tables that hold 1 for some bytes: those that start a character; those that are no letter;
# and those that start a character of the Asian scripts that put no space between words.
_BYTE_KINDS = [
    np.array([bool(re.match(kind, bytes([byte]))) for byte in range(256)], np.int64)
    for kind in (rb"[^\n\x80-\xbf]", rb"[^\na-z'\x80-\xff]", rb"[\xe0\xe3-\xe9]")
]


def describe(forms: Forms, model: TaggerModel) -> NDArray[np.int32]:
    """Return a row of traits for each form, and a last row of zeros for a sentence's edge."""
    return _described(forms.written, forms.keys, LOWER, model)


def _described(written: JoinedStrings, keys: JoinedStrings, lower: int, model: TaggerModel) -> Ints:
    """Return the traits of forms. Those that start with a small letter get the CASE `lower`."""
    traits = np.zeros((len(keys.bounds), 16), np.int32)
    last_nominal, symbol = model.card.tags.marks
    _spelling(*written, model.stand_ins, lower, symbol, traits)
    _knowledge(*keys, model.lexicon, model.profiles, model.finals, last_nominal, symbol, traits)
    return traits


def caseless_sentences(ids: Ints, offsets: Longs, traits: Ints) -> NDArray[np.bool_]:
    """Return which sentences have capitals that say nothing about their words.

    These have no capital at all, or a capital in every word, or are nearly all in capitals.
    """
    letters = traits[:, SHAPE] & LETTERS
    # Count the words in lower case, in capitals and in mixed case in one pass, with 16 bits of the
    # sum for each. A sentence has fewer tokens than that can hold.
    counts = np.array([0, 1, 1 << 16, 1 << 32])[letters]
    sums = totals(counts, ids, offsets)
    small, capitals, mixed = sums & 0xFFFF, sums >> 16 & 0xFFFF, sums >> 32
    return (capitals + mixed == 0) | (small == 0) | (5 * (small + mixed) <= capitals)


def without_case(
    forms: Forms, offsets: Longs, chosen: NDArray[np.bool_], traits: Ints, model: TaggerModel
) -> tuple[Ints, Ints]:
    """Return new form ids and traits, in which the `chosen` sentences have lost their case.

    Each form in those sentences gets a second, `CASELESS` row of traits, which their tokens point
    to.
    """
    if not chosen.any():
        return forms.ids, traits
    is_chosen_token, ids = np.repeat(chosen, np.diff(offsets)), forms.ids.copy()
    used = np.zeros(len(traits), bool)
    used[ids[is_chosen_token]] = True
    ids[is_chosen_token] = (len(traits) - 2 + np.cumsum(used))[ids[is_chosen_token]]
    keys = forms.keys.take(np.flatnonzero(used))
    return ids, np.concatenate([traits[:-1], _described(keys, keys, CASELESS, model)])


def language_evidence(forms: Forms, traits: Ints, tags: Tags) -> FormEvidence:
    """Report which forms the model knows, from which `corpus.foreign` tells the language."""
    traits = traits[:-1]
    letters = traits[:, SHAPE] & LETTERS
    lengths, non_letters, unspaced = (
        np.add.reduceat(kind.take(forms.keys.data), forms.keys.bounds[:-1]) for kind in _BYTE_KINDS
    )
    is_word = (letters != 0) & (non_letters == 0) & (lengths > 1)
    is_telling = is_word & (lengths >= _SHORTEST_TELLING_WORD)
    is_capitalised = traits[:, CASE] == CAPITALISED
    lower_case_tag = np.where(is_capitalised, traits[:, OTHER_CASE], traits[:, USUAL]) & 0x3F
    is_known = (traits[:, DICTIONARY] != 0) | ~tags.among(["_", *tags.borrowed])[lower_case_tag]
    has_closed_tag = tags.among(tags.grammatical)[lower_case_tag] & (traits[:, CERTAIN] != 0)
    return FormEvidence(
        # In a script without spaces, every two characters are taken for a word.
        unknown_words=np.where(is_known, 0, np.maximum(unspaced // 2, is_telling)),
        is_known=is_telling & is_known,
        is_function_word=is_word & has_closed_tag,
        is_stranger=traits[:, ROLE] == STRANGER,
        has_lower_case=letters & SMALL != 0,
        has_capitals=letters & CAPITALS != 0,
    )


def familiarity(word: str, model: TaggerModel) -> int:
    """Return 2 for a frequent word, 1 for any other that the lexicon has, and 0 for the rest."""
    data = np.frombuffer(key_of(word).encode(), np.uint8)
    profile = Profile._make(model.profiles[_entry(data, model.lexicon)].tolist())
    return 2 if profile.frequent else int(bool(profile.usual_caseless or profile.dictionary))


@kernel
def _entry(data: Bytes, lexicon: Longs) -> int:
    """Return a word's row of `profiles`."""
    return find(lexicon, hash_backwards(0, data, 0, len(data)))


@inlined
def _punctuation_role(code: int, length: int) -> int:
    """Return the ROLE of a punctuation token of this length that starts with `code`."""
    if code in (_PERIOD, ELLIPSIS):
        return PERIOD if code == _PERIOD and length == 1 else DOTS
    if code in _EXCLAMATIONS:
        return EXCLAMATION
    if code in _CLOSERS:
        return CLOSER
    return COMMA if code in _COMMAS else PLAIN


@kernel
def _spelling(
    data: Bytes, bounds: Longs, stand_ins: Bytes, lower: int, symbol: int, traits: Ints
) -> None:
    """Fill in the traits that the written forms show: SHAPE, CASE and ROLE.

    Addresses and symbols also get the CERTAIN tag `symbol`. `data` and `bounds` are a
    `JoinedStrings`.
    """
    for form in range(len(bounds) - 1):
        offset, end = bounds[form], bounds[form + 1] - 1
        first = stand_ins[decode(data, offset)[0]]
        shape = previous = before_previous = shape_length = length = letters = 0
        is_address = False
        while offset < end:
            point, offset = decode(data, offset)
            code = stand_ins[point]
            if code != MARK:
                length += 1
                # Reduce each character to its kind: a, A, 0, or the mark itself. The shape records
                # the first few kinds, with repeats merged.
                code = 97 if is_lower(code) else 65 if is_upper(code) else code
                code = 48 if is_digit(code) else _PERIOD if code == ELLIPSIS else code
                if code != previous and shape_length < _LONGEST_SHAPE:
                    shape = shape * 67 + code
                    shape_length += 1
                letters |= SMALL * (code == 97) | CAPITALS * (code == 65)
                # An address has "@", or "//", or a period before two letters of one case.
                is_address |= code == _AT or (code == _SLASH and previous == _SLASH)
                is_address |= (
                    before_previous == _PERIOD and is_letter(previous) and code == previous
                )
                before_previous, previous = previous, code
        if is_alphanumeric(first):
            case = lower if is_lower(first) else CAPITALISED if is_upper(first) else NUMERIC
            role = ABBREVIATION if previous == _PERIOD else PLAIN
            # Length tells a year from a count, and an initial from an acronym.
            shape = shape * 8 + (min(length, 5) if shape_length == 1 and case != lower else 0)
        else:
            case = PUNCTUATION
            role = PLAIN if is_alphanumeric(previous) else _punctuation_role(first, length)
        if is_address or first in _SYMBOLS:
            traits[form, CERTAIN], letters = symbol, 0
        traits[form, SHAPE] = shape * 4 + letters * (case < NUMERIC)
        traits[form, CASE], traits[form, ROLE] = case, role


@kernel
def _knowledge(
    data: Bytes,
    bounds: Longs,
    lexicon: Longs,
    profiles: Ints,
    finals: Bytes,
    last_nominal: int,
    symbol: int,
    traits: Ints,
) -> None:
    """Fill in the traits that come from the lexicon and from affixes, after `_spelling` has run.

    `data` and `bounds` are the normalised forms, as a `JoinedStrings`. `last_nominal` and `symbol`
    are `Tags.marks`.
    """
    for form in range(len(bounds) - 1):
        start, end = bounds[form], bounds[form + 1] - 1
        # Hashing from the end gives the suffixes, then the part after the last hyphen, and then the
        # whole word.
        key = head = 0
        for offset in range(end - 1, start - 1, -1):
            if data[offset] == _HYPHEN and head == 0:
                head_entry = find(lexicon, key)
                head = (
                    1
                    + (profiles[head_entry, _USUAL] & 0xFFF)
                    + (profiles[head_entry, _DICTIONARY] << 12)
                )
            key = mix(key, data[offset])
            if end - offset <= 4:
                traits[form, SUFFIX1 + end - offset - 1] = key
        entry = find(lexicon, key)
        case = traits[form, CASE] if traits[form, CASE] < NUMERIC else LOWER
        usual = profiles[entry, _USUAL + case]
        traits[form, WORD] = key if profiles[entry, _FREQUENT] else 1
        traits[form, USUAL] = usual
        traits[form, OTHER_CASE] = profiles[entry, _USUAL + (case == LOWER)]
        traits[form, DICTIONARY] = profiles[entry, _DICTIONARY]
        traits[form, HEAD] = head
        traits[form, PREFIX] = hash_backwards(0, data, start, min(end, start + 3))
        certain = traits[form, CERTAIN] or profiles[entry, _CERTAIN + case]
        # Punctuation must never be a noun or an adjective, whatever the training labels said.
        is_mark = traits[form, CASE] == PUNCTUATION and 0 < certain <= last_nominal
        traits[form, CERTAIN] = symbol if is_mark else certain
        # A word with no known tags is summed up by its spelling, in numbers too high to be tags.
        guess = 64 + 2 * traits[form, CASE] + (head != 0) + 16 * finals[data[end - 1]]
        hint = head & 0x3F if head else profiles[entry, _DICTIONARY]
        traits[form, LIKELY] = usual & 0x3F if usual else guess
        traits[form, BRIEF] = usual & 0xFFF if usual else guess << 12 | hint
        if profiles[entry, _ROLE]:
            traits[form, ROLE] = profiles[entry, _ROLE]
