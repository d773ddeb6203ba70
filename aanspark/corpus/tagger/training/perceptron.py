"""Fit the classifier's weights: an averaged perceptron with a margin and dropout."""

import numpy as np
from numpy.typing import NDArray

from aanspark.base.kernels.compiling import kernel
from aanspark.base.kernels.intrinsics import WIDTH
from aanspark.corpus.tagger.characters import Bytes
from aanspark.corpus.tagger.classifier import tag_features, text_features
from aanspark.corpus.tagger.forms import Ints, Longs
from aanspark.corpus.tagger.model import ROW_BITS, Model
from aanspark.corpus.tagger.training.examples import Examples
from aanspark.corpus.tagger.traits import CERTAIN, caseless_sentences, describe, without_case


@kernel
def _learn(
    ids: Ints,
    gaps: Bytes,
    offsets: Longs,
    gold: Bytes,
    traits: Ints,
    order: Longs,
    weights: NDArray[np.int16],
    timed: NDArray[np.float32],
    progress: float,
    margin: int,
    dropout: int,
    tag_count: int,
) -> None:
    """One pass over some sentences. `timed` sums each update times the share of training done."""
    tags = np.zeros(len(ids), np.uint8)
    scores = np.zeros(weights.shape[1], np.int16)
    kept = np.zeros(64, np.int64)
    noise = np.uint64(order[0])
    for sentence in order:
        start, end = offsets[sentence], offsets[sentence + 1]
        for token in range(start, end):
            tags[token] = traits[ids[token], CERTAIN]
            if tags[token]:
                continue
            scores[:] = 0
            count = 0
            rows = text_features(ids, gaps, traits, token, start, end)
            for row in rows + tag_features(ids, traits, tags, token, start, end):
                noise = noise * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
                kept[count] = row
                count += int(np.int64(noise >> np.uint64(56)) >= dropout)
            for row in kept[:count]:
                for tag in range(len(scores)):
                    scores[tag] += weights[row, tag]
            right, rival = gold[token], 1 + (gold[token] == 1)
            for tag in range(1, tag_count):
                if tag != right and scores[tag] > scores[rival]:
                    rival = tag
            tags[token] = right if right and scores[right] > scores[rival] else rival
            if right and scores[right] <= scores[rival] + margin:
                for row in kept[:count]:
                    weights[row, right] += 1
                    weights[row, rival] -= 1
                    timed[row, right] += progress
                    timed[row, rival] -= progress


def fit(
    sources: list[tuple[Examples, int, bool]],
    model: Model,
    seed: int,
    epochs: int = 7,
    margin: int = 100,
    dropout: float = 0.2,
    turns: int = 100,
) -> NDArray[np.int8]:
    """Weights for sources that are each seen a given number of times in an epoch, in turns.

    A source's flag says whether it is seen without its case.
    """
    random, tag_count = np.random.default_rng(seed), len(model.card.tags.names)
    weights = np.zeros((1 << ROW_BITS, WIDTH), np.int16)
    timed = np.zeros(weights.shape, np.float32)
    plans = []
    for source, repeats, caseless in sources:
        passes = [random.permutation(len(source.offsets) - 1) for _ in range(epochs * repeats)]
        traits = describe(source.forms, model)
        chosen = caseless | caseless_sentences(source.forms.ids, source.offsets, traits)
        ids, traits = without_case(source.forms, source.offsets, chosen, traits, model)
        arrays = (ids, source.gaps, source.offsets, source.tags)
        plans.append((arrays, traits, np.array_split(np.concatenate(passes), epochs * turns)))
    for turn in range(epochs * turns):
        progress = turn / (epochs * turns)
        for arrays, traits, orders in plans:
            if len(orders[turn]):
                steps = progress, margin, int(256 * dropout), tag_count
                _learn(*arrays, traits, orders[turn], weights, timed, *steps)
    averaged = weights - timed
    scale = 127 / max(np.quantile(np.abs(averaged[:, :tag_count]), 0.99999), 1)
    rounded = np.clip(np.rint(averaged * scale), -127, 127).astype(np.int8)
    # Columns that are not tags must never win.
    rounded[:, 0] = rounded[:, tag_count:] = -128
    return rounded
