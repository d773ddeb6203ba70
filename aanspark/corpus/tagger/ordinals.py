"""Keep a sentence whole across the period of an ordinal number, as in "Ludwig II. baute".

The tokenizer keeps the period of a short number such as "3.". After a Roman numeral, a date or a
longer number, only the words around the period can tell whether the sentence goes on.
"""

import re

import numpy as np

from aanspark.corpus.tagger.characters import Bytes
from aanspark.corpus.tagger.forms import Forms, Ints, Longs
from aanspark.corpus.tagger.tokens import BREAK, NOTHING
from aanspark.corpus.tagger.traits import CASE, LOWER, OPENER, OTHER_CASE, PERIOD, PUNCTUATION, ROLE
from aanspark.language.schema.raw_text import RawTextData

_DAY, _MONTH = r"(?:[0-2]?\d|3[01])", r"(?:0?\d|1[0-2])"
_ROMAN = r"(?=[IVXL])(?:XL|L?X{0,3})(?:I[XV]|V?I{0,3})"
_USUALLY_ORDINAL = re.compile(rf"{_ROMAN}|(?:{_DAY}\.(?:{_MONTH}\.)?-)?{_DAY}\.{_MONTH}|\d+\.-\d+")
_SHORT_NUMBER = re.compile(r"\d{1,3}(?:[-.]\d{1,2})*")
_NUMBER = re.compile(r"\d[\d.-]*")


def across_ordinals(
    forms: Forms, gaps: Bytes, traits: Ints, offsets: Longs, word_lists: RawTextData
) -> Longs:
    """Return the sentences' `offsets` without those that follow the period of an ordinal."""
    if not word_lists.ordinal_digits:
        return offsets
    ids, starts = forms.ids, offsets[1:-1]
    starts = starts[(starts > 1) & (gaps[starts] != BREAK) & (gaps[starts - 1] == NOTHING)]
    after = traits[ids[starts]]
    starts = starts[
        (traits[ids[starts - 1], ROLE] == PERIOD)
        & (after[:, CASE] != PUNCTUATION)
        & ((after[:, ROLE] != OPENER) | (after[:, CASE] == LOWER))
    ]
    # Few sentences end in a word that starts like a number, and only those are looked at.
    first_bytes = forms.written.data[forms.written.bounds[ids[starts - 2]]]
    starts = starts[np.isin(first_bytes, list(b"0123456789IVXL"))]
    numbers = forms.written.take(ids[starts - 2]).strings()
    words_before = forms.keys.take(ids[np.maximum(starts - 3, 0)]).strings()
    going_on = []
    for start, number, before in zip(starts.tolist(), numbers, words_before, strict=True):
        is_lower = traits[ids[start], CASE] == LOWER
        follows_article = before in word_lists.before_ordinals and gaps[start - 2] != BREAK
        if _USUALLY_ORDINAL.fullmatch(number):
            # A capital starts a sentence if its word is also known in lower case.
            is_ordinal = is_lower or follows_article or not traits[ids[start], OTHER_CASE]
        elif follows_article:
            is_ordinal = bool(_NUMBER.fullmatch(number))
        else:
            is_ordinal = is_lower and bool(_SHORT_NUMBER.fullmatch(number))
        if is_ordinal:
            going_on.append(start)
    return offsets[~np.isin(offsets, going_on)]
