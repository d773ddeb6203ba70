"""Find where sentences start."""

import numpy as np

from aanspark.corpus.tagger.characters import Bytes
from aanspark.corpus.tagger.forms import Ints, Longs
from aanspark.corpus.tagger.tokens import BREAK, NOTHING
from aanspark.corpus.tagger.traits import (
    ABBREVIATION,
    CAPITALISED,
    CASE,
    CLOSER,
    COMMA,
    DOTS,
    EXCLAMATION,
    LOWER,
    NUMBERED,
    NUMERIC,
    OPENER,
    PERIOD,
    PUNCTUATION,
    ROLE,
    WORD,
)
from aanspark.kernels.compiling import inlined, kernel

_ENDERS = (PERIOD, EXCLAMATION, DOTS, ABBREVIATION)


@inlined
def _ends_sentence(traits: Ints, before: int, mark: int, after: int, quoted: bool) -> bool:
    """Whether a sentence ends at the form `mark`, between the forms `before` and `after`."""
    role, case = traits[mark, ROLE], traits[after, CASE]
    if traits[after, ROLE] in (COMMA, PERIOD, EXCLAMATION, DOTS):
        return False
    if role == ABBREVIATION:
        return case == CAPITALISED and traits[after, ROLE] == OPENER
    if role == DOTS:
        return case == CAPITALISED
    if case == LOWER:
        # Casual writers start sentences in lower case, but after a rare word a period is more
        # likely to mark an abbreviation.
        return not quoted and (role == EXCLAMATION or traits[before, WORD] != 1)
    return not (role == PERIOD and case == NUMERIC and traits[before, ROLE] == NUMBERED)


@kernel
def sentence_offsets(ids: Ints, gaps: Bytes, traits: Ints, at_punctuation: bool) -> Longs:
    """The first token of each sentence, and then the number of tokens."""
    offsets = np.empty(len(ids) + 1, np.int64)
    count = 0
    mark = -1  # The last possible sentence end, while only closing quotes have followed it.
    for token in range(len(ids)):
        form = ids[token]
        starts = gaps[token] == BREAK
        if mark >= 0 and not starts:
            if gaps[token] == NOTHING and traits[form, ROLE] == CLOSER:
                continue
            if mark > offsets[count - 1] and not (
                gaps[token] == NOTHING and traits[form, CASE] == PUNCTUATION
            ):
                starts = _ends_sentence(traits, ids[mark - 1], ids[mark], form, token > mark + 1)
        if starts:
            offsets[count] = token
            count += 1
        mark = token if at_punctuation and traits[form, ROLE] in _ENDERS else -1
    offsets[count] = len(ids)
    return offsets[: count + 1]
