"""A language's abbreviations and clitics, packed into integers for the tokenizer's kernels."""

import re
import unicodedata
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aanspark.base.errors import InputError
from aanspark.corpus.tagger.characters import Bytes
from aanspark.language.schema import Language

LONGEST = 7
"""The most characters in a packed word. The eighth byte tells a whole word from an ending."""

# What each list may hold: a regular expression, and the same in words for the error.
_WORD = (rf"[A-Za-z0-9.'-]{{1,{LONGEST}}}", f"up to {LONGEST} Latin letters, digits and . ' -")
_ABBREVIATION = (rf"{_WORD[0]}(?<!\.)", f"{_WORD[1]}, with no period at the end")
_ELIDED = (
    rf"[A-Za-z]{{1,{LONGEST}}}'|\*",
    f"up to {LONGEST} Latin letters and an apostrophe, or *",
)
_WHOLE = (r"[A-Za-z'-]+", "Latin letters and ' -")
_FUSED = (
    rf"(?=.{{,{LONGEST + 1}}}$)[A-Za-z']+\|[A-Za-z']+",
    f"up to {LONGEST} Latin letters, with | where the word is cut",
)


class TokenizerRules(NamedTuple):
    """A language's word lists, in the order in which the tokenizer's kernel takes them.

    A short word is packed into one integer, so that comparing two words is one instruction.
    """

    stand_ins: Bytes
    with_period: NDArray[np.int64]
    """The abbreviations and titles, which keep their period, packed and sorted."""
    not_initials: int
    """A bit for each capital from A on, which is set if that letter does not keep a period."""
    ordinal_digits: int
    """A number of up to this many digits keeps its period."""
    elided: NDArray[np.int64]
    """The words that end at their apostrophe, in lower case and without it, packed and sorted."""
    any_elided: bool
    """Whether every word ends at an apostrophe that a letter follows."""
    endings: NDArray[np.uint64]
    """A row for each clitic, fused word and exception, the longest first. The columns are a word's
    last eight bytes in lower case, a mask of the bits that must match, and the number of characters
    that are then cut off."""
    cut_lengths: int
    """Bit n is set if a word of n letters, with no other characters, may have one of the `endings`.
    """


def pack(word: str) -> int:
    """Pack a word of up to `LONGEST` ASCII characters into one integer."""
    return int.from_bytes(word.encode(), "big")


def rules_of(language: Language, stand_ins: Bytes) -> TokenizerRules:
    """Pack a language's word lists. Raise `InputError` for a word that cannot be packed."""

    def listed(key: str, shape: str, advice: str) -> list[str]:
        """Return one of the lists without accents, which is how the tokenizer sees words."""
        words = []
        for word in getattr(language.raw_text, key):
            bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", word))
            words.append(bare.replace("’", "'"))
            if not re.fullmatch(shape, words[-1]):
                raise InputError(
                    f"{language.code}: raw_text.{key}: the tokenizer cannot "
                    f"use {word!r}. Give {advice}."
                )
        return words

    with_period = listed("titles", *_ABBREVIATION) + listed("abbreviations", *_ABBREVIATION)
    capitals = set(listed("not_initials", "[A-Z]", "single capitals"))
    elided = [word.lower().rstrip("'") for word in listed("elided", *_ELIDED)]
    # Each ending has its text, the number of bytes to compare, and the number to cut off. Comparing
    # all eight bytes of a shorter word matches only that whole word.
    endings = [(word[-8:], 8, 0) for word in listed("whole", *_WHOLE)]
    endings += [(word, len(word), len(word)) for word in listed("clitics", *_WORD)]
    endings += [(w.replace("|", ""), 8, len(w.split("|")[1])) for w in listed("fused", *_FUSED)]
    rows, cut_lengths = [], 0
    for word, compared, cut in sorted(endings, key=lambda ending: -ending[1]):
        last = int.from_bytes(word.lower().encode().rjust(8, b"\0"), "little")
        rows.append((last, 2**64 - 2 ** (64 - 8 * compared), cut))
        if word.isalpha() and compared == 8:
            cut_lengths |= 1 << len(word)  # Words of just this length.
        elif word.isalpha():
            cut_lengths |= -1 << len(word)  # Words of this length or more.
    # The 0 in each sorted list keeps it from being empty.
    return TokenizerRules(
        stand_ins,
        np.array(sorted([0, *map(pack, with_period)]), np.int64),
        sum(1 << ord(capital) - ord("A") for capital in capitals),
        language.raw_text.ordinal_digits,
        np.array(sorted([0, *map(pack, elided)]), np.int64),
        "*" in elided,
        np.array(rows, np.uint64).reshape(-1, 3),
        cut_lengths,
    )
