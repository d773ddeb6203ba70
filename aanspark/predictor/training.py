"""Fitting the network: Adam for its matrices, and AdaGrad for the table rows that a batch uses."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from aanspark.base.kernels.compiling import kernel
from aanspark.predictor.features import FAMILIES, GROUPS
from aanspark.predictor.network import TABLE_ROWS, Inputs, Layers, Weights, forward, logistic

_BATCH = 512
_RATE = 0.006
_DECAY = 0.1
_WITHHELD = dict.fromkeys(FAMILIES, 0.2) | {"pair": 0.3, "position": 0.4, "spelling": 0.3}
_FEWEST_STEPS = 200


class Plan(NamedTuple):
    word_units: int = 48
    joint_units: int = 64
    epochs: int = 4
    table_rate: float = 0.04

    @classmethod
    def suiting(cls, lessons: int) -> "Plan":
        """Many lessons need fewer passes, and few would be learned by heart at the full rate."""
        return cls(epochs=3) if lessons > 300_000 else cls(table_rate=0.02)


def initial_weights(
    inputs: Inputs, random: np.random.Generator, plan: Plan
) -> dict[str, np.ndarray]:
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
    weights: Weights, inputs: Inputs, layers: Layers, errors: np.ndarray
) -> tuple[dict[str, np.ndarray], np.ndarray]:
    """Of the scores weighted by `errors`: by each matrix, and by each adjective's table rows."""
    ratings, units = np.stack([errors, -errors], axis=1).ravel(), layers.words.shape[2]
    hidden = np.outer(ratings, weights["out"])
    hidden *= layers.hidden > 0
    both = hidden @ weights["joint"][: 2 * units].T
    both += np.outer(ratings, weights["direct"][: 2 * units])
    both = both.reshape(len(errors), 2, 2, units)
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
    inputs: Inputs,
    shares: np.ndarray,
    importance: np.ndarray,
    seed: int,
    advance: Callable[[float], None],
    plan: Plan,
) -> dict[str, np.ndarray]:
    """Weights under which each phrase's score predicts the share of its uses in this order.

    Families of features are withheld at random, so that the network can do without any of them.
    """
    random = np.random.default_rng(seed)
    weights = initial_weights(inputs, random, plan)
    means, squares = (
        {k: np.zeros_like(v) for k, v in weights.items() if k != "table"} for _ in "ab"
    )
    table_squares = np.full(TABLE_ROWS, 0.01, np.float32)
    batches = -(-len(shares) // _BATCH)
    epochs = max(plan.epochs, -(-_FEWEST_STEPS // batches))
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


def _batch(inputs: Inputs, rows: np.ndarray, kept: np.ndarray) -> Inputs:
    return inputs._replace(
        sides=_gather(inputs.sides, rows, kept, inputs.side_families),
        pairs=_gather(inputs.pairs, rows, kept, inputs.pair_families),
        rows=inputs.rows[rows] * kept[:, None, inputs.row_families],
    )


@kernel
def _gather(
    matrix: np.ndarray, rows: np.ndarray, kept: np.ndarray, families: np.ndarray
) -> np.ndarray:
    batch = np.empty((len(rows), 2, len(families)), np.float32)
    mask = np.empty(len(families), np.float32)
    for at in range(len(rows)):
        for column in range(len(families)):
            mask[column] = kept[at, families[column]]
        for side in range(2):
            source, target = matrix[rows[at], side], batch[at, side]
            for column in range(len(families)):
                target[column] = source[column] * mask[column]
    return batch


@kernel
def _sum_rows(table: np.ndarray, rows: np.ndarray) -> np.ndarray:
    sums = np.zeros((len(rows), table.shape[1]), np.float32)
    for at in range(len(rows)):
        for row in rows[at]:
            for unit in range(table.shape[1]):
                sums[at, unit] += table[row, unit]
    return sums


@kernel
def _update_rows(
    table: np.ndarray, squares: np.ndarray, rows: np.ndarray, slopes: np.ndarray, rate: float
) -> None:
    for at in range(len(rows)):
        square = np.float32(0)
        for unit in range(table.shape[1]):
            square += slopes[at, unit] * slopes[at, unit]
        for row in rows[at]:
            if row:
                squares[row] += square / table.shape[1]
                step = np.float32(rate / np.sqrt(squares[row]))
                for unit in range(table.shape[1]):
                    table[row, unit] -= step * slopes[at, unit]
