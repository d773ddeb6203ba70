"""Made-up phrases in the textbook's order, for words that corpora seldom put together."""

from collections.abc import Mapping
from itertools import combinations

import numpy as np

from aanspark.base.kernels.tallies import Tally, key, split
from aanspark.language.schema.advice import ORIGIN, PURPOSE
from aanspark.predictor.evidence import Evidence, PhraseIds
from aanspark.predictor.extraction import LayerData
from aanspark.predictor.fitting import Lessons
from recipes.order_model.vectors import classes


def textbook_lessons(
    evidence: Evidence, sources: Mapping[str, LayerData], most: int, seed: int
) -> Lessons:
    """Make up to `most` phrases, about equally many for each two classes of undisputed order.

    The noun is one that either word modifies in the corpus. A phrase is left out where the corpus
    gives reason to doubt the textbook: it has that phrase, or it often reverses the pair.
    """
    random, advice = np.random.default_rng(seed), evidence.language.advice
    members = dict(zip(advice.textbook, classes(advice, evidence.words).T, strict=True))
    alone = _joined(evidence.tallies["lone"], evidence.tallies["modifiers"])
    words, nouns = split(alone.keys, 2)
    # Damp the counts, so that neither the commonest words nor the many rare ones dominate.
    chances = np.sqrt(alone.counts) / np.bincount(words, np.sqrt(alone.counts))[words] ** 0.4
    agreed = [pair for pair in combinations(advice.textbook, 2) if not advice.is_disputed(*pair)]
    per_pair, drawn = most // len(agreed), [np.empty((3, 0), np.int64)]
    for outer, inner in agreed:
        odds = [chances * members[name][words] for name in (outer, inner)]
        if all(weights.any() for weights in odds):
            first, second = (
                random.choice(len(weights), per_pair, p=weights / weights.sum()) for weights in odds
            )
            # With the outer word's noun, the textbook would ask for *red Italian wine*.
            of_inner = (random.random(per_pair) < 0.5) | (inner in (ORIGIN, PURPOSE))
            noun = np.where(of_inner, nouns[second], nouns[first])
            drawn.append(np.stack([words[first], words[second], noun]))
    first, second, noun = split(np.unique(key(*np.hstack(drawn))), 3)
    triples = _joined(*(source.triples for source in sources.values()))
    pairs = Tally.of(key(*split(triples.keys, 3)[:2]))
    attested = triples.get(first, second, noun) + triples.get(second, first, noun) > 0
    doubted = pairs.get(second, first) > 2 + pairs.get(first, second)
    phrases = PhraseIds(first, second, noun).at(~attested & ~doubted)
    return Lessons(phrases, np.ones(len(phrases.noun)), np.ones(len(phrases.noun)))


def _joined(*tallies: Tally) -> Tally:
    return Tally.of(*map(np.concatenate, zip(*tallies, strict=True)))
