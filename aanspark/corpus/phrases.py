"""What counts as an AN, an AAN and a coordinated triple."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from aanspark.kernels.compiling import kernel
from aanspark.language.sentences import ADJ, NOUN, PROPN

Positions = NDArray[np.int64]

_COMMA, _AND, _OR = range(3)


class Phrases(NamedTuple):
    """Positions among the tokens, in rising order."""

    an: Positions
    """The noun of each AN."""
    aan: Positions
    """The noun of each AAN."""
    coordinated: Positions
    """The noun of each coordinated triple."""
    coordinated_first: Positions
    """Its first adjective."""


def find_phrases(
    tokens: NDArray[np.int32],
    offsets: Positions,
    class_of_type: NDArray[np.int8],
    lemma_of_type: pa.ChunkedArray,
) -> Phrases:
    links = pc.index_in(lemma_of_type, pa.array([",", "and", "or"])).fill_null(-1)
    nouns, room = _find_ans(tokens, offsets, class_of_type)
    link_of_type = links.to_numpy().astype(np.int8)

    def before(steps: int) -> tuple[NDArray[np.bool_], NDArray[np.int8]]:
        """Whether the token so many steps before the noun is an adjective, and which link it is."""
        inside = room >= steps
        types = tokens.take(nouns - steps, mode="clip")
        return inside & (class_of_type[types] == ADJ), np.where(inside, link_of_type[types], -1)

    (adjective_2, link_2), (adjective_3, link_3), (adjective_4, _) = map(before, (2, 3, 4))
    one_link = (link_2 >= _COMMA) & adjective_3
    two_links = (link_2 >= _AND) & (link_3 == _COMMA) & adjective_4 & ~one_link
    linked = one_link | two_links
    return Phrases(nouns, nouns[adjective_2], nouns[linked], nouns[linked] - 3 - two_links[linked])


@kernel
def _find_ans(
    tokens: NDArray[np.int32], offsets: Positions, class_of_type: NDArray[np.int8]
) -> tuple[Positions, Positions]:
    """Each AN's noun, and how many tokens of its sentence come before it."""
    nouns = np.empty(len(tokens) // 2 + 1, np.int64)
    room = np.empty(len(nouns), np.int64)
    found = 0
    for sentence in range(len(offsets) - 1):
        start, end = offsets[sentence], offsets[sentence + 1]
        previous = class_of_type[tokens[start]]
        for position in range(start + 1, end):
            current = class_of_type[tokens[position]]
            if (previous == ADJ) & (current == NOUN):
                following = class_of_type[tokens[position + 1]] if position + 1 < end else -1
                nouns[found], room[found] = position, position - start
                found += following != NOUN and following != PROPN
            previous = current
    return nouns[:found], room[:found]
