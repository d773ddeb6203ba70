"""Make the table `adjective_affinity`: does one adjective describe the noun inside the other?

We may say *strong alcoholic drink* because it is the alcohol that is strong. How well two
adjectives go together is the same from either side, so it cannot favour an order. But how well one
goes with the other's *base noun*, the noun that it is derived from, is not symmetric, and can.
"""

import numpy as np

from aanspark.base.wording import Row
from aanspark.settings.shapes import STACKS, written
from aanspark.variation.regression.observations import Observations

_MOST_EXAMPLES = 6
# In an example, the adjective has this many uses with the base noun, and its PMI with that noun is
# this many bits above both 0 and its PMI with the phrase's noun.
_FEWEST_EXAMPLE_USES = 5
_EXAMPLE_MARGIN = 2


def affinity_rows(observations: Observations) -> list[Row]:
    """Return a row for the outer adjectives of a stack, and one for the inner adjectives.

    A row sets the adjective's PMI with the other one's base noun against its PMI with the phrase's
    noun. `with_other` is the share of phrases in which the former is higher.

    Each distinct phrase counts once, in its commoner order, and is left out if it has none. The
    other adjective must have a base noun that is not the phrase's noun, and this adjective must
    occur alone with at least one of the two nouns.
    """
    association, bases = observations.association, observations.bases
    phrases = observations.uses.phrases
    if association is None or bases is None:
        return []
    lead = 2 * phrases["alphabetical_uses"] - phrases["uses"]  # Alphabetical less reversed uses.
    first, second = np.where(lead > 0, [phrases["a"], phrases["b"]], [phrases["b"], phrases["a"]])
    outer, inner = STACKS[observations.uses.name].turned(first, second)
    rows = []
    for place, words, others in (("outer", outer, inner), ("inner", inner, outer)):
        base, noun = bases[others], phrases["noun"]
        usable = np.flatnonzero((lead != 0) & (base > 0) & (base != noun))
        with_base = association.count(words[usable], base[usable])
        with_noun = association.count(words[usable], noun[usable])
        is_attested = with_base + with_noun > 0
        if not is_attested.any():
            continue
        usable, with_base = usable[is_attested], with_base[is_attested]
        base_pmi = association.pmi(words[usable], base[usable])
        noun_pmi = association.pmi(words[usable], noun[usable])
        is_clear = base_pmi > np.maximum(noun_pmi, 0) + _EXAMPLE_MARGIN
        candidates = usable[is_clear & (with_base >= _FEWEST_EXAMPLE_USES)]
        rows.append({
            "adjective": place,
            "phrases": len(usable),
            "with_other": float(np.mean(base_pmi > noun_pmi)),
            "base_pmi": base_pmi.mean(),
            "noun_pmi": noun_pmi.mean(),
            "examples": _examples(observations, candidates, first, second, others),
        })  # fmt: skip
    return rows


def _examples(
    observations: Observations,
    candidates: np.ndarray,
    first: np.ndarray,
    second: np.ndarray,
    derived: np.ndarray,
) -> str:
    """Return the commonest of these phrases, joined by commas, with no derived adjective twice.

    `candidates` are indices of phrases, and the other arrays have a word's id for every phrase.
    """
    phrases, ranks = observations.uses.phrases, observations.uses.ranks
    slots = written(observations.uses.name, first, second, phrases["noun"])
    tie_breakers = [ranks[slot[candidates]] for slot in slots]
    candidates = candidates[np.lexsort((*tie_breakers, -phrases["uses"][candidates]))]
    _, first_of_each = np.unique(derived[candidates], return_index=True)
    chosen = candidates[np.sort(first_of_each)[:_MOST_EXAMPLES]]
    columns = [observations.words.take(slot[chosen]).to_pylist() for slot in slots]
    return ", ".join(" ".join(words) for words in zip(*columns, strict=True))
