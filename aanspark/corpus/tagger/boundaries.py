"""Find where sentences start."""

import numpy as np

from aanspark.base.kernels.compiling import inlined, kernel
from aanspark.corpus.tagger.characters import Bytes
from aanspark.corpus.tagger.forms import Forms, Ints, Longs
from aanspark.corpus.tagger.tokens import BREAK, LINE, NOTHING
from aanspark.corpus.tagger.traits import (
    ABBREVIATION,
    CAPITALISED,
    CASE,
    CLOSER,
    CLOSING_MARK,
    COMMA,
    DOTS,
    EXCLAMATION,
    LOWER,
    NUMBERED,
    NUMERIC,
    OPENER,
    OPENING_MARK,
    PERIOD,
    PUNCTUATION,
    ROLE,
    WORD,
)
from aanspark.language.schema.raw_text import RawTextData

_ENDERS = (PERIOD, EXCLAMATION, DOTS, ABBREVIATION)


def note_marks(forms: Forms, traits: Ints, listed: RawTextData) -> None:
    """Give their roles to the marks that, in this language, only open or only close."""
    roles = dict.fromkeys(listed.opening_marks, OPENING_MARK)
    roles |= dict.fromkeys(listed.closing_marks, CLOSING_MARK)
    if roles:
        marks = np.flatnonzero(traits[:, CASE] == PUNCTUATION)
        for form, written in zip(marks, forms.written.take(marks).strings(), strict=True):
            traits[form, ROLE] = roles.get(written, traits[form, ROLE])


@inlined
def _after_marks(ids: Ints, gaps: Bytes, traits: Ints, token: int) -> int:
    """The form that follows a few opening marks, as in a dash, an inverted mark and a word."""
    last = min(token + 3, len(ids) - 1)
    while token < last and traits[ids[token], ROLE] == OPENING_MARK and gaps[token + 1] < LINE:
        token += 1
    return ids[token]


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
            role = traits[form, ROLE]
            if role == CLOSING_MARK or (gaps[token] == NOTHING and role == CLOSER):
                continue
            if mark > offsets[count - 1] and role == OPENING_MARK:
                after = _after_marks(ids, gaps, traits, token)
                starts = _ends_sentence(traits, ids[mark - 1], ids[mark], after, True)
            elif mark > offsets[count - 1] and not (
                gaps[token] == NOTHING and traits[form, CASE] == PUNCTUATION
            ):
                starts = _ends_sentence(traits, ids[mark - 1], ids[mark], form, token > mark + 1)
        if starts:
            offsets[count] = token
            count += 1
        mark = token if at_punctuation and traits[form, ROLE] in _ENDERS else -1
    offsets[count] = len(ids)
    return offsets[: count + 1].copy()
