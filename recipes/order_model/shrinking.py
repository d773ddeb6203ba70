"""Making a trained predictor small. It stays a `Predictor`, whose code knows nothing of this."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from aanspark.base.kernels.tallies import Tally, split
from aanspark.predictor.evidence import MIXED, UNKNOWN, Evidence, Layer, PhraseIds
from aanspark.predictor.features import GROUPS, features
from aanspark.predictor.model import Predictor
from aanspark.predictor.network import OWN_ROWS, NetworkInputs

_BY_WORD = {"vectors": "outside", "usage": "usage", "modifiers": "modifier"}
"""The groups of inputs that are just a word's row of an array, in the network's order."""
_CLOSE = 10
"""Two words that meet so often keep all their counts, by which fixed terms are told."""


class Least(NamedTuple):
    """The fewest uses for which a count is kept."""

    triples: int
    pairs: int
    with_noun: int
    alone: int


def folded(predictor: Predictor, listed: int, spelling_rows: int) -> Predictor:
    """Return a smaller predictor that gives the same answers for the first `listed` words.

    The network's first layer is linear, so everything that it computes from a word alone is summed
    in advance, into one vector in the array `outside`. The embedding table then serves only
    unlisted words, and keeps the `spelling_rows` that matter most to them. The array `vectors` must
    be empty.
    """
    evidence, weights = predictor.evidence, predictor.weights
    table = weights["table"].astype(np.float32)
    pieces = evidence.spelled(np.arange(len(evidence.words)))[1] + OWN_ROWS
    uses = np.bincount(pieces[listed:].ravel(), minlength=len(table))
    chosen = np.argsort(-uses * np.square(table).sum(axis=1), kind="stable")[:spelling_rows]
    kept = np.zeros_like(table)
    kept[chosen] = table[chosen] * (uses[chosen, None] > 0)

    one = PhraseIds(*np.zeros((3, 1), np.int64))
    groups = NetworkInputs.of(features(evidence, one, predictor.patterns[0], {})).side_families
    rows = np.flatnonzero(np.isin(groups, [GROUPS.index(name) for name in _BY_WORD]))
    arrays = {name: values[:listed] for name, values in evidence.arrays.items()}
    sums = np.hstack([arrays[name] for name in _BY_WORD.values()]) @ weights["sides"][rows]
    sums[:OWN_ROWS] += table[: min(OWN_ROWS, listed)]
    table -= kept
    for column in pieces[:listed].T:
        sums += table[column] * (np.arange(listed) != UNKNOWN)[:, None]
    parts = weights["sides"][: rows[0]], np.eye(sums.shape[1]), weights["sides"][rows[-1] + 1 :]

    arrays |= dict.fromkeys(_BY_WORD.values(), np.zeros((listed, 0), np.float16))
    layers = {
        name: layer._replace(ahead=layer.ahead[:listed], behind=layer.behind[:listed])
        for name, layer in evidence.layers.items()
    }
    evidence = replace(
        evidence, words=evidence.words[:listed], arrays=arrays | {"outside": sums}, layers=layers
    )
    changed = {"sides": np.vstack(parts, dtype=np.float32), "table": kept}
    return replace(predictor, evidence=evidence, weights={**weights, **changed})


def pruned(predictor: Predictor, adjectives: Least, mixed: Least) -> Predictor:
    """Drop rare counts, with one set of limits for adjectives and another for other modifiers."""
    evidence = predictor.evidence
    layers = {
        name: _pruned_layer(evidence, layer, mixed if name == MIXED else adjectives)
        for name, layer in evidence.layers.items()
    }
    tallies = {}
    for name, tally in evidence.tallies.items():
        least = (mixed if name == "modifiers" else adjectives).alone
        tallies[name] = tally.where(tally.counts >= least)
    return replace(predictor, evidence=replace(evidence, tallies=tallies, layers=layers))


def _pruned_layer(evidence: Evidence, layer: Layer, least: Least) -> Layer:
    """Drop a layer's rare counts. Both orders go or stay together, so none is shown one-sided."""
    first, second, noun = split(layer.triples.keys, 3)
    triples = layer.triples.counts + layer.triples.get(second, first, noun)
    tokens = layer.pair_tokens
    pairs = tokens.counts + tokens.get(*split(tokens.keys, 2)[::-1]) >= least.pairs
    meetings = [evidence.tallies["lone"], evidence.tallies["modifiers"]]
    meetings += [
        meeting
        for other_layer in evidence.layers.values()
        for meeting in (other_layer.inner, other_layer.pair_tokens)
    ]

    def with_noun(counts: Tally, other: Tally, close: float) -> Tally:
        ids = split(counts.keys, 2)
        is_close = sum(tally.get(*ids) for tally in meetings) >= close
        return counts.where((counts.counts + other.get(*ids) >= least.with_noun) | is_close)

    return layer._replace(
        triples=layer.triples.where(triples >= least.triples),
        pair_tokens=tokens.where(pairs),
        pair_nouns=layer.pair_nouns.where(pairs),
        outer=with_noun(layer.outer, layer.inner, _CLOSE),
        inner=with_noun(layer.inner, layer.outer, _CLOSE),
    )
