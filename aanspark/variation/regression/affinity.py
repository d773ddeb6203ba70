"""Is it *strong alcoholic drink* because *strong* speaks of the alcohol?

How well two adjectives go together is the same from either side, so it cannot favour an order. How
well one goes with the noun that the other is derived from is not.
"""

import numpy as np

from aanspark.settings.shapes import STACKS, written
from aanspark.variation.regression.joint import Row
from aanspark.variation.regression.observations import Observations

_EXAMPLES, _SURE_COUNT = 6, 5


def affinity_rows(observations: Observations) -> list[Row]:
    """Of all phrases, each in its commoner order. One that is as common either way is left out."""
    association, bases = observations.association, observations.bases
    phrases = observations.uses.phrases
    if association is None or bases is None:
        return []
    lead = 2 * phrases["alphabetical_uses"] - phrases["uses"]
    first, second = np.where(lead > 0, [phrases["a"], phrases["b"]], [phrases["b"], phrases["a"]])
    outer, inner = STACKS[observations.uses.name].turned(first, second)
    rows = []
    for place, words, others in (("outer", outer, inner), ("inner", inner, outer)):
        at = np.flatnonzero((lead != 0) & (bases[others] > 0) & (bases[others] != phrases["noun"]))
        base, noun = bases[others[at]], phrases["noun"][at]
        with_base, with_noun = (association.count(words[at], nouns) for nouns in (base, noun))
        met = with_base + with_noun > 0
        if not met.any():
            continue
        at, none = at[met], np.zeros(met.sum())
        to_base, to_noun = (association.pmi(words[at], n[met], none) for n in (base, noun))
        clear = at[(with_base[met] >= _SURE_COUNT) & (to_base > np.maximum(to_noun, 0) + 2)]
        rows.append({
            "adjective": place,
            "phrases": len(at),
            "with_other": float(np.mean(to_base > to_noun)),
            "base_pmi": to_base.mean(),
            "noun_pmi": to_noun.mean(),
            "examples": _examples(observations, clear, first, second, others),
        })  # fmt: skip
    return rows


def _examples(
    observations: Observations,
    at: np.ndarray,
    first: np.ndarray,
    second: np.ndarray,
    others: np.ndarray,
) -> str:
    """The commonest, with no derived adjective twice."""
    phrases, ranks = observations.uses.phrases, observations.uses.ranks
    slots = written(observations.uses.name, first, second, phrases["noun"])
    at = at[np.lexsort((*(ranks[slot[at]] for slot in slots), -phrases["uses"][at]))]
    at = at[np.sort(np.unique(others[at], return_index=True)[1])[:_EXAMPLES]]
    words = (observations.words.take(slot[at]).to_pylist() for slot in slots)
    return ", ".join(map(" ".join, zip(*words, strict=True)))
