"""Split tokens into sentences by rule, at punctuation and at each `BREAK`.

`breaks` adds the sentence ends that no mark shows. In both modules, `ids` has each token's row of
`traits`, and `gaps` has the kind of gap before each token.
"""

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


def note_marks(forms: Forms, traits: Ints, word_lists: RawTextData) -> None:
    """Set the ROLE in `traits` of the marks that only open or only close in this language."""
    roles = dict.fromkeys(word_lists.opening_marks, OPENING_MARK)
    roles |= dict.fromkeys(word_lists.closing_marks, CLOSING_MARK)
    if roles:
        marks = np.flatnonzero(traits[:, CASE] == PUNCTUATION)
        for form, written in zip(marks, forms.written.take(marks).strings(), strict=True):
            traits[form, ROLE] = roles.get(written, traits[form, ROLE])


@inlined
def _after_marks(ids: Ints, gaps: Bytes, traits: Ints, token: int) -> int:
    """Return the first form after up to three opening marks, such as the "Qué" of "— ¿Qué"."""
    last = min(token + 3, len(ids) - 1)
    while token < last and traits[ids[token], ROLE] == OPENING_MARK and gaps[token + 1] < LINE:
        token += 1
    return ids[token]


@inlined
def _ends_sentence(traits: Ints, before: int, mark: int, after: int, quoted: bool) -> bool:
    """Return whether a sentence ends at the form `mark`, between the forms `before` and `after`.

    `quoted` says that a quote, bracket or opening mark stands between `mark` and `after`.
    """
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
    # Any other mark ends a sentence, except the period in "no. 5".
    return not (role == PERIOD and case == NUMERIC and traits[before, ROLE] == NUMBERED)


@kernel
def sentence_offsets(ids: Ints, gaps: Bytes, traits: Ints, at_punctuation: bool) -> Longs:
    """Return the first token of each sentence, and then the number of tokens.

    A sentence always starts after a `BREAK`. If `at_punctuation` is true, it may also start after a
    mark such as a period. That is decided at the next token that is no closing quote or bracket,
    because those still belong to the sentence before.
    """
    offsets = np.empty(len(ids) + 1, np.int64)
    count = 0
    mark = -1  # The last possible sentence end, while only closing quotes have followed it.
    for token in range(len(ids)):
        form = ids[token]
        starts_sentence = gaps[token] == BREAK
        if mark >= 0 and not starts_sentence:
            role = traits[form, ROLE]
            if role == CLOSING_MARK or (gaps[token] == NOTHING and role == CLOSER):
                continue
            # A mark that is the first token of its sentence never ends it.
            if mark > offsets[count - 1] and role == OPENING_MARK:
                after = _after_marks(ids, gaps, traits, token)
                starts_sentence = _ends_sentence(traits, ids[mark - 1], ids[mark], after, True)
            elif mark > offsets[count - 1] and not (
                gaps[token] == NOTHING and traits[form, CASE] == PUNCTUATION
            ):
                starts_sentence = _ends_sentence(
                    traits, ids[mark - 1], ids[mark], form, token > mark + 1
                )
        if starts_sentence:
            offsets[count] = token
            count += 1
        mark = token if at_punctuation and traits[form, ROLE] in _ENDERS else -1
    offsets[count] = len(ids)
    return offsets[: count + 1].copy()
