"""Find participles that modify a following noun, as in *total estimated population*.

Taggers mark these as verbs, like the participle in *has estimated costs*. We take one for a
modifier if it passes two tests: a noun follows it, with only other modifiers between; and the words
before it show that a noun phrase has begun.
"""

import numpy as np
from numpy.typing import NDArray

from aanspark.base.arrays import Positions
from aanspark.base.kernels.compiling import kernel
from aanspark.language.sentences import Sentences
from aanspark.phrases.kinds import Kinds

_NONE, _NOUN, _ADJECTIVE, _ADVERB, _DETERMINER, _PREPOSITION, _LINK, _PAST, _PRESENT = range(9)
"""The roles that a word can have here. The kernels compare them, so their order matters."""
_KIND_OF_ROLE = {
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
    """Return the positions of the participles that modify a following noun."""
    roles = np.select([kinds[name] for name in _KIND_OF_ROLE.values()], list(_KIND_OF_ROLE), _NONE)
    return _prenominal(text.tokens, text.offsets, roles.astype(np.int8))


@kernel
def _prenominal(
    tokens: NDArray[np.int32], offsets: Positions, role_of_type: NDArray[np.int8]
) -> Positions:
    """Apply both tests to each sentence. `role_of_type` has one of the roles above for each
    type."""
    positions, count = np.empty(len(tokens), np.int64), 0
    roles = np.empty(len(tokens), np.int8)
    for sentence in range(len(offsets) - 1):
        start, size = offsets[sentence], offsets[sentence + 1] - offsets[sentence]
        has_candidate, previous = False, np.int8(_NONE)
        for i in range(size):
            role = roles[i] = role_of_type[np.uint32(tokens[np.uint64(start + i)])]
            # Most sentences have no participle before a noun, adjective, link or participle.
            has_candidate |= (previous >= _PAST) & ((role >= _LINK) | (_NONE < role <= _ADJECTIVE))
            previous = role
        if has_candidate:
            _drop_those_with_no_noun(roles, size)
            count = _keep_those_in_a_phrase(roles, size, start, positions, count)
    return positions[:count].copy()


@kernel
def _drop_those_with_no_noun(roles: NDArray[np.int8], size: int) -> None:
    """Set the role of each participle that does not lead up to a noun to `_NONE`.

    The sentence is read backwards. Between a participle and its noun there may only be modifiers,
    and links (such as commas) that another modifier follows.
    """
    reaches_noun, following = False, _NOUN
    for i in range(size - 1, -1, -1):
        role = int(roles[i])
        modifies = role == _ADJECTIVE or role >= _PAST or (role == _LINK and following != _NOUN)
        if role >= _PAST and not reaches_noun:
            roles[i] = _NONE
        reaches_noun, following = role == _NOUN or (reaches_noun and modifies), role


@kernel
def _keep_those_in_a_phrase(
    roles: NDArray[np.int8], size: int, start: int, positions: Positions, count: int
) -> int:
    """Append the participles that stand inside a noun phrase to `positions[:count]`.

    `roles[:size]` is the sentence, and `start` is the position of its first token. A noun phrase
    opens after a determiner or a preposition, and stays open over adjectives. The start of the
    sentence counts as a preposition. Return the new count.
    """
    previous, in_phrase = _PREPOSITION, True
    for i in range(size):
        role = int(roles[i])
        if role >= _PAST:
            if role == _PAST:
                modifies = in_phrase or previous == _ADJECTIVE
            else:  # This rules out "by raising taxes" and "is busy making plans".
                modifies = in_phrase and previous != _PREPOSITION
            positions[count] = start + i  # This is overwritten unless `count` advances.
            count += modifies
            role = _ADJECTIVE if modifies else _NONE
        if role == _ADVERB or (role == _LINK and in_phrase and previous == _ADJECTIVE):
            continue  # These words neither open nor close a noun phrase.
        in_phrase = role in (_DETERMINER, _PREPOSITION) or (in_phrase and role == _ADJECTIVE)
        previous = role
    return count
