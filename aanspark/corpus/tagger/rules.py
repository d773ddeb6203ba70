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
"""Characters in a packed word. The eighth byte tells a whole word from an ending."""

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


class Rules(NamedTuple):
    stand_ins: Bytes
    with_period: NDArray[np.int64]
    """Words that keep a period, sorted."""
    not_initials: int
    """A bit for each capital from A, set if it does not keep one."""
    ordinal_digits: int
    """A number of up to so many digits keeps a period."""
    elided: NDArray[np.int64]
    """Words in lower case that end at their apostrophe, sorted."""
    any_elided: bool
    """Whether any word does, if a letter follows."""
    endings: NDArray[np.uint64]
    """Rows of a word's last eight bytes in lower case, which of their bits count, and how many
    characters are then cut off. The longest come first."""
    cut_lengths: int
    """A bit for each length of a word of letters alone that may have one of the endings."""


def pack(word: str) -> int:
    return int.from_bytes(word.encode(), "big")


def rules_of(language: Language, stand_ins: Bytes) -> Rules:
    def listed(key: str, shape: str, advice: str) -> list[str]:
        """Without accents, as the tokenizer sees words."""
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
    endings = [(word[-8:], 8, 0) for word in listed("whole", *_WHOLE)]
    endings += [(word, len(word), len(word)) for word in listed("clitics", *_WORD)]
    endings += [(w.replace("|", ""), 8, len(w.split("|")[1])) for w in listed("fused", *_FUSED)]
    rows, cut_lengths = [], 0
    for word, compared, cut in sorted(endings, key=lambda ending: -ending[1]):
        last = int.from_bytes(word.lower().encode().rjust(8, b"\0"), "little")
        rows.append((last, 2**64 - 2 ** (64 - 8 * compared), cut))
        cut_lengths |= word.isalpha() * (1 if compared == 8 else -1) << len(word)
    return Rules(
        stand_ins,
        np.array(sorted([0, *map(pack, with_period)]), np.int64),
        sum(1 << ord(capital) - ord("A") for capital in capitals),
        language.raw_text.ordinal_digits,
        np.array(sorted([0, *map(pack, elided)]), np.int64),
        "*" in elided,
        np.array(rows, np.uint64).reshape(-1, 3),
        cut_lengths,
    )
