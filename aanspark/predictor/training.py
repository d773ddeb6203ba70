"""Fitting the network: Adam for its matrices, and AdaGrad for the table rows that a batch uses."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from aanspark.base.kernels.compiling import kernel
from aanspark.predictor.features import FAMILIES, GROUPS
from aanspark.predictor.network import (
    TABLE_ROWS,
    Activations,
    NetworkInputs,
    Weights,
    forward,
    logistic,
)

_BATCH = 512
_RATE = 0.006
_DECAY = 0.1
_WITHHELD = dict.fromkeys(FAMILIES, 0.2) | {"pair": 0.3, "position": 0.4, "spelling": 0.3}
"""The probability that each family of features is hidden from a phrase during training."""
_FEWEST_STEPS = 200


class TrainingPlan(NamedTuple):
    """The sizes of the network's two layers, the number of epochs and the table's learning rate."""

    word_units: int = 48
    joint_units: int = 64
    epochs: int = 4
    table_rate: float = 0.04

    @classmethod
    def suiting(cls, lessons: int) -> "TrainingPlan":
        """Return a plan for this many training phrases.

        A large set needs fewer epochs. A small one would be memorised at the full learning rate.
        """
        return cls(epochs=3) if lessons > 300_000 else cls(table_rate=0.02)


def initial_weights(
    inputs: NetworkInputs, random: np.random.Generator, plan: TrainingPlan
) -> dict[str, np.ndarray]:
    """Return random starting weights, scaled by each layer's number of inputs."""
    words, units = plan.word_units, plan.joint_units
    sides, joint = inputs.sides.shape[2], 2 * words + inputs.pairs.shape[2]
    weights = {
        "sides": random.normal(0, sides**-0.5, (sides, words)),
        "side_bias": np.full(words, 0.1),
        "joint": random.normal(0, joint**-0.5, (joint, units)),
        "joint_bias": np.zeros(units),
        "out": random.normal(0, 0.3 * units**-0.5, units),
        "direct": np.zeros(joint),
        "table": np.zeros((TABLE_ROWS, words)),
    }
    return {name: values.astype(np.float32) for name, values in weights.items()}


def gradients(
    weights: Weights, inputs: NetworkInputs, layers: Activations, errors: np.ndarray
) -> tuple[dict[str, np.ndarray], np.ndarray]:
    """Backpropagate `errors`, the derivative of the loss with respect to each phrase's score.

    Return the gradient of each dense weight, and the gradient of each modifier's sum of table rows,
    with shape (2 * phrases, word units).
    """
    ratings, units = np.stack([errors, -errors], axis=1).ravel(), layers.words.shape[2]
    hidden = np.outer(ratings, weights["out"])
    hidden *= layers.hidden > 0
    both = hidden @ weights["joint"][: 2 * units].T
    both += np.outer(ratings, weights["direct"][: 2 * units])
    both = both.reshape(len(errors), 2, 2, units)
    # Each modifier is the first input in one order and the second input in the other.
    words = both[:, :, 0] + both[:, ::-1, 1]
    words *= layers.words > 0
    words = words.reshape(-1, units)
    return {
        "sides": inputs.sides.reshape(len(words), -1).T @ words,
        "side_bias": words.sum(axis=0),
        "joint": layers.joint.T @ hidden,
        "joint_bias": hidden.sum(axis=0),
        "out": ratings @ layers.hidden,
        "direct": ratings @ layers.joint,
    }, words


def train(
    inputs: NetworkInputs,
    shares: np.ndarray,
    importance: np.ndarray,
    seed: int,
    advance: Callable[[float], None],
    plan: TrainingPlan,
) -> dict[str, np.ndarray]:
    """Return weights under which each phrase's score predicts the share of its uses in that order.

    The loss is the cross-entropy with `shares`, weighted by `importance`. Dense weights are fitted
    by Adam with decoupled weight decay, and the embedding table by AdaGrad. The learning rate warms
    up over 20 steps and then falls linearly. Whole families of features are dropped at random, so
    that the network can do without any of them.
    """
    random = np.random.default_rng(seed)
    weights = initial_weights(inputs, random, plan)
    # Adam keeps moving averages of each gradient and of its square.
    means = {name: np.zeros_like(values) for name, values in weights.items() if name != "table"}
    squares = {name: np.zeros_like(values) for name, values in means.items()}
    table_squares = np.full(TABLE_ROWS, 0.01, np.float32)
    batches = math.ceil(len(shares) / _BATCH)
    epochs = max(plan.epochs, math.ceil(_FEWEST_STEPS / batches))
    withheld = np.array([_WITHHELD.get(name, -1) for name in GROUPS])
    shares, importance = shares.astype(np.float32), importance.astype(np.float32)
    for epoch in range(epochs):
        order = np.array_split(random.permutation(len(shares)), batches)
        for step, rows in enumerate(order, epoch * batches + 1):
            batch = _batch(inputs, rows, random.random((len(rows), len(withheld))) > withheld)
            table_rows = batch.rows.reshape(2 * len(rows), -1)
            layers = forward(weights, batch, _sum_rows(weights["table"], table_rows))
            errors = (logistic(layers.scores) - shares[rows]) * importance[rows]
            slopes, by_word = gradients(weights, batch, layers, errors)
            pace = min(step / 20, 1 - (step - 1) / (epochs * batches))
            _update_rows(
                weights["table"], table_squares, table_rows, by_word, plan.table_rate * pace
            )
            for name, slope in slopes.items():
                means[name] += 0.1 * (slope - means[name])
                squares[name] += 0.01 * (slope**2 - squares[name])
                spread = np.sqrt(squares[name] / (1 - 0.99**step)) + 1e-4
                weights[name] -= _RATE * pace * (means[name] / spread + _DECAY * weights[name])
        advance((epoch + 1) / epochs)
    return weights


def _batch(inputs: NetworkInputs, rows: np.ndarray, kept: np.ndarray) -> NetworkInputs:
    """Return `inputs.at(rows).keeping(kept)`, computed faster by a kernel."""
    return inputs._replace(
        sides=_gather(inputs.sides, rows, kept, inputs.side_families),
        pairs=_gather(inputs.pairs, rows, kept, inputs.pair_families),
        rows=inputs.rows[rows] * kept[:, None, inputs.row_families],
    )


@kernel
def _gather(
    matrix: np.ndarray, rows: np.ndarray, kept: np.ndarray, families: np.ndarray
) -> np.ndarray:
    """Copy these `rows` of a (phrases, 2, features) matrix, with zeros for withheld features.

    `families[column]` is a feature's family, and `kept[i, family]` says whether the batch's phrase
    i keeps that family.
    """
    batch = np.empty((len(rows), 2, len(families)), np.float32)
    mask = np.empty(len(families), np.float32)
    for phrase in range(len(rows)):
        for column in range(len(families)):
            mask[column] = kept[phrase, families[column]]
        for side in range(2):
            source, target = matrix[rows[phrase], side], batch[phrase, side]
            for column in range(len(families)):
                target[column] = source[column] * mask[column]
    return batch


@kernel
def _sum_rows(table: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Return `table[rows].sum(axis=1)`, each modifier's embedding, with no temporary array."""
    sums = np.zeros((len(rows), table.shape[1]), np.float32)
    for word in range(len(rows)):
        for row in rows[word]:
            for unit in range(table.shape[1]):
                sums[word, unit] += table[row, unit]
    return sums


@kernel
def _update_rows(
    table: np.ndarray, squares: np.ndarray, rows: np.ndarray, slopes: np.ndarray, rate: float
) -> None:
    """Take an AdaGrad step, in place, on the table rows that each modifier used.

    `rows[word]` lists a modifier's table rows, and `slopes[word]` is their common gradient.
    `squares` accumulates one mean squared gradient per table row. Row 0 stays zero.
    """
    for word in range(len(rows)):
        square = np.float32(0)
        for unit in range(table.shape[1]):
            square += slopes[word, unit] * slopes[word, unit]
        for row in rows[word]:
            if row:
                squares[row] += square / table.shape[1]
                step = np.float32(rate / np.sqrt(squares[row]))
                for unit in range(table.shape[1]):
                    table[row, unit] -= step * slopes[word, unit]
