"""Fit the classifier's weights with an averaged perceptron (Freund and Schapire; Collins).

The perceptron tags the training text as the classifier would. After a mistake, it adds 1 to the
right tag's weight for each of the token's features, and takes 1 from the best wrong tag's. Three
things make it generalise better:

- A margin: the weights are also updated when the right tag wins by too little.
- Dropout: a random share of each token's features is hidden, so that none is relied on alone.
- Averaging: the result is the mean of the weights over all of training, not their last value. An
  update that is made when the share p of training is done counts for the remaining 1 - p. So the
  mean is the last weights minus the sum of each update times its p.
"""

import numpy as np
from numpy.typing import NDArray

from aanspark.base.kernels.compiling import kernel
from aanspark.base.kernels.intrinsics import WIDTH
from aanspark.corpus.tagger.characters import Bytes
from aanspark.corpus.tagger.classifier import tag_features, text_features
from aanspark.corpus.tagger.forms import Ints, Longs
from aanspark.corpus.tagger.model import ROW_BITS, TaggerModel
from aanspark.corpus.tagger.training.examples import TrainingExamples
from aanspark.corpus.tagger.traits import CERTAIN, caseless_sentences, describe, without_case

_MULTIPLIER, _INCREMENT = np.uint64(6364136223846793005), np.uint64(1442695040888963407)
"""The constants of Knuth's linear congruential generator, which decides the dropout."""


@kernel
def _learn(
    ids: Ints,
    gaps: Bytes,
    offsets: Longs,
    gold: Bytes,
    traits: Ints,
    order: Longs,
    weights: NDArray[np.int16],
    timed_updates: NDArray[np.float32],
    progress: float,
    margin: int,
    dropout: int,
    tag_count: int,
) -> None:
    """Tag the sentences listed in `order`, and update `weights` and `timed_updates` in place.

    `gold` has each token's right tag, or 0 where it is unknown. The other arrays before `order` are
    as in `classifier`. `timed_updates` sums each update times `progress`, the share of training
    that is done. A feature is dropped with a probability of `dropout` / 256.
    """
    tags = np.zeros(len(ids), np.uint8)
    scores = np.zeros(weights.shape[1], np.int16)
    kept_rows = np.zeros(64, np.int64)
    random_state = np.uint64(order[0])
    for sentence in order:
        start, end = offsets[sentence], offsets[sentence + 1]
        for token in range(start, end):
            tags[token] = traits[ids[token], CERTAIN]
            if tags[token]:
                continue
            scores[:] = 0
            kept_count = 0
            rows = text_features(ids, gaps, traits, token, start, end)
            for row in rows + tag_features(ids, traits, tags, token, start, end):
                # The state's highest byte is the random draw. Each row is written, but only one
                # that is kept advances the count.
                random_state = random_state * _MULTIPLIER + _INCREMENT
                kept_rows[kept_count] = row
                kept_count += int(np.int64(random_state >> np.uint64(56)) >= dropout)
            for row in kept_rows[:kept_count]:
                for tag in range(len(scores)):
                    scores[tag] += weights[row, tag]
            # The rival is the wrong tag with the highest score.
            right_tag, rival = gold[token], 1 + (gold[token] == 1)
            for tag in range(1, tag_count):
                if tag != right_tag and scores[tag] > scores[rival]:
                    rival = tag
            # Later tokens see the predicted tag, not the right one, as they will in real use.
            tags[token] = right_tag if right_tag and scores[right_tag] > scores[rival] else rival
            if right_tag and scores[right_tag] <= scores[rival] + margin:
                for row in kept_rows[:kept_count]:
                    weights[row, right_tag] += 1
                    weights[row, rival] -= 1
                    timed_updates[row, right_tag] += progress
                    timed_updates[row, rival] -= progress


def fit(
    sources: list[tuple[TrainingExamples, int, bool]],
    model: TaggerModel,
    seed: int,
    epochs: int = 7,
    margin: int = 100,
    dropout: float = 0.2,
    turns: int = 100,
) -> NDArray[np.int8]:
    """Return the classifier's weights, scaled and rounded to eight bits.

    Each source comes with the number of times that it is seen in an epoch, and whether it is seen
    without its case. An epoch is divided into `turns`, and each turn takes a slice of every source,
    so that the sources are evenly mixed. `margin` is in units of one update, and `dropout` is the
    share of features that are hidden.
    """
    random, tag_count = np.random.default_rng(seed), len(model.card.tags.names)
    weights = np.zeros((1 << ROW_BITS, WIDTH), np.int16)
    timed_updates = np.zeros(weights.shape, np.float32)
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
                parameters = progress, margin, int(256 * dropout), tag_count
                _learn(*arrays, traits, orders[turn], weights, timed_updates, *parameters)
    averaged = weights - timed_updates
    # The very largest weights are clipped, so that they do not cost all the others their precision.
    scale = 127 / max(np.quantile(np.abs(averaged[:, :tag_count]), 0.99999), 1)
    rounded = np.clip(np.rint(averaged * scale), -127, 127).astype(np.int8)
    # Columns that are not tags must never win.
    rounded[:, 0] = rounded[:, tag_count:] = -128
    return rounded
