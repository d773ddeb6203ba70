"""Participles that modify a noun, as in *total estimated population*."""

import numpy as np
from numpy.typing import NDArray

from aanspark.base.arrays import Positions
from aanspark.base.kernels.compiling import kernel
from aanspark.language.sentences import Sentences
from aanspark.phrases.kinds import Kinds

_NONE, _NOUN, _ADJECTIVE, _ADVERB, _DETERMINER, _PREPOSITION, _LINK, _PAST, _PRESENT = range(9)
_KINDS = {
    _NOUN: "noun",
    _ADJECTIVE: "adj",
    _PAST: "past_participle",
    _PRESENT: "present_participle",
    _ADVERB: "adv",
    _DETERMINER: "opens_phrase",
    _PREPOSITION: "governs_phrase",
    _LINK: "joins_modifiers",
}


def prenominal(text: Sentences, kinds: Kinds) -> Positions:
    """The verbs that lead up to a noun, after a word that shows a noun phrase has begun."""
    roles = np.select([kinds[name] for name in _KINDS.values()], list(_KINDS), _NONE)
    return _prenominal(text.tokens, text.offsets, roles.astype(np.int8))


@kernel
def _prenominal(
    tokens: NDArray[np.int32], offsets: Positions, role_of_type: NDArray[np.int8]
) -> Positions:
    found, count = np.empty(len(tokens), np.int64), 0
    roles = np.empty(len(tokens), np.int8)
    for sentence in range(len(offsets) - 1):
        start, size = offsets[sentence], offsets[sentence + 1] - offsets[sentence]
        possible, previous = False, np.int8(_NONE)
        for i in range(size):
            role = roles[i] = role_of_type[np.uint32(tokens[np.uint64(start + i)])]
            possible |= (previous >= _PAST) & ((role >= _LINK) | (_NONE < role <= _ADJECTIVE))
            previous = role
        if possible:
            _drop_those_with_no_noun(roles, size)
            count = _keep_those_in_a_phrase(roles, size, start, found, count)
    return found[:count].copy()


@kernel
def _drop_those_with_no_noun(roles: NDArray[np.int8], size: int) -> None:
    """Only modifiers, and links that a modifier follows, may stand between the two."""
    reaches_noun, following = False, _NOUN
    for i in range(size - 1, -1, -1):
        role = int(roles[i])
        modifies = role == _ADJECTIVE or role >= _PAST or (role == _LINK and following != _NOUN)
        if role >= _PAST and not reaches_noun:
            roles[i] = _NONE
        reaches_noun, following = role == _NOUN or (reaches_noun and modifies), role


@kernel
def _keep_those_in_a_phrase(
    roles: NDArray[np.int8], size: int, start: int, found: Positions, count: int
) -> int:
    before, determined = _PREPOSITION, True
    for i in range(size):
        role = int(roles[i])
        if role >= _PAST:
            if role == _PAST:
                modifies = determined or before == _ADJECTIVE
            else:  # Not "by raising taxes" or "is busy making plans".
                modifies = determined and before != _PREPOSITION
            found[count] = start + i
            count += modifies
            role = _ADJECTIVE if modifies else _NONE
        if role == _ADVERB or (role == _LINK and determined and before == _ADJECTIVE):
            continue
        determined = role in (_DETERMINER, _PREPOSITION) or (determined and role == _ADJECTIVE)
        before = role
    return count
