"""How coordinated pairs (*new and creative idea*) differ from stacked ones."""

import numpy as np

from aanspark.base.kernels.tallies import Tally, key, scrambled, split
from aanspark.predictor.evaluation import Row, accuracy, baselines, by_phrase
from aanspark.predictor.evidence import MIRRORED, UNKNOWN, outer_first
from aanspark.predictor.extraction import OrderExamples, pair_tally, pairs_of, tally
from aanspark.predictor.fitting import Fitted
from aanspark.predictor.frequencies import Frequencies
from aanspark.predictor.model import Predictor
from aanspark.predictor.profiles import NOUN_DIMENSIONS

_SAMPLE = 12_000
_MEASURES = {
    "consistency": ("Two phrases with the same adjectives have the same order", 0.5),
    "predictor": ("The order is the one predicted for a stack", 0.5),
    "position": ("The adjective that is more often first in stacks is first", 0.5),
    "shorter": ("The shorter adjective is first", 0.5),
    "commoner": ("The commoner adjective is first", 0.5),
    "similarity": ("Mean cosine of the two adjectives, by the nouns that they modify", None),
}
"""The description of each measure, and the value that a random order would give."""


def coordination_rows(counted: Frequencies, fitted: Fitted, stack: str) -> list[Row]:
    """Return the rows of the table `coordination`. `stack` names the layer to compare with."""
    table = counted.tables["coordinated"]
    usable = table["complete"] & (table["first"] != table["second"])
    triples = tally(table, "first", "second", "noun", keep=usable)
    every = OrderExamples.of(triples)
    sample = every.at(scrambled(key(*every.phrases)) * len(every.phrases.noun) < _SAMPLE)
    stacks = pair_tally(counted, stack, pairs_of(counted, stack)[0]["complete"])
    stacked = _measures(fitted.blind, fitted.testing[stack], stack, stacks)
    sample = sample._replace(phrases=outer_first(sample.phrases, stack))
    coordinated = _measures(fitted.blind, sample, stack, triples)
    return [
        {
            "measure": name,
            "description": description,
            "stacked": stacked[name],
            "coordinated": coordinated[name],
            "baseline": baseline,
        }
        for name, (description, baseline) in _MEASURES.items()
    ]


def _measures(
    predictor: Predictor, examples: OrderExamples, stack: str, triples: Tally
) -> dict[str, float | None]:
    """Compute each of `_MEASURES`. The examples must be in the order of the layer `stack`."""
    evidence, phrases, shares = predictor.evidence, examples.phrases, by_phrase(examples)
    simple = baselines(evidence, phrases, stack)
    lemmas = evidence.arrays["lemma"][np.stack(phrases[:2])]
    frequency = evidence.arrays["attributive"][lemmas] * (-1 if stack == MIRRORED else 1)
    vectors = evidence.arrays["vectors"][lemmas, :NOUN_DIMENSIONS].astype(np.float64)
    lengths = np.linalg.norm(vectors, axis=2).prod(axis=0)
    cosines = np.vecdot(*vectors)[lengths > 0] / lengths[lengths > 0]
    # These two families hold counts that a coordinated phrase has itself added to.
    predicted = predictor.listed_log_odds(phrases, stack, ["modifiers", "noun"])
    return {
        "consistency": consistency(triples),
        "predictor": accuracy(predicted, shares),
        "position": accuracy(simple["positional scores"], shares),
        "shorter": accuracy(simple["length"], shares),
        "commoner": accuracy(frequency[0] - frequency[1], shares),
        "similarity": cosines.mean() if len(cosines) else None,
    }


def consistency(triples: Tally) -> float | None:
    """Return the chance that two distinct phrases of a pair agree in order, averaged over pairs."""
    first, second, noun = split(triples.keys, 3)
    named = noun != UNKNOWN
    pairs = OrderExamples.of(Tally.of(key(first, second, noun * 0)[named])).counts
    pairs = pairs[:, pairs.sum(axis=0) > 1]
    total = pairs.sum(axis=0)
    agreeing = (pairs * (pairs - 1)).sum(axis=0) / (total * (total - 1))
    return float(agreeing.mean()) if len(total) else None
