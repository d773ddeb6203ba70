"""A small network whose score for one order is minus its score for the other, by construction.

Each adjective is turned into a vector by one layer. A second layer rates the two in one order and
then in the other, with the same weights; the score is the difference.
"""

from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np

from aanspark.predictor.features import GROUPS, Blocks, Features
from aanspark.predictor.spelling import PIECE_BUCKETS

Weights = Mapping[str, np.ndarray]

OWN_ROWS = 12_000
"""This many of the commonest modifiers have a row of their own in the embedding table."""
TABLE_ROWS = OWN_ROWS + PIECE_BUCKETS
"""The table's remaining rows are for hashed pieces of spelling."""


class NetworkInputs(NamedTuple):
    """Features as matrices of shape (phrases, 2, columns).

    The three `*_families` arrays give the index in `GROUPS` of each column of their matrix.
    """

    sides: np.ndarray
    """The features of each modifier by itself."""
    pairs: np.ndarray
    """For each order: the pair features of its first adjective, of its second, and the noun's."""
    rows: np.ndarray
    """The rows of the embedding table that are summed for each modifier. Row 0 stays zero."""
    side_families: np.ndarray
    pair_families: np.ndarray
    row_families: np.ndarray

    @classmethod
    def of(cls, features: Features, dtype: type = np.float32) -> "NetworkInputs":
        """Join the blocks of `features`, whose axes are (2, phrases, columns), into matrices."""

        def joined(blocks: Blocks) -> np.ndarray:
            return np.concatenate(list(blocks.values()), axis=-1, dtype=dtype)

        def families(*groups: Blocks) -> np.ndarray:
            places = [GROUPS.index(name) for blocks in groups for name in blocks]
            return np.repeat(places, [b.shape[-1] for blocks in groups for b in blocks.values()])

        pairs, nouns = joined(features.pairs), joined(features.nouns)
        pairs = np.dstack([pairs, pairs[::-1], np.stack([nouns, nouns])])
        word_rows = np.where(features.ids < OWN_ROWS, features.ids, 0)[..., None].astype(np.int32)
        # A word's own row learns where it stands, and so belongs to the family `position`.
        rows = {"position": word_rows, "spelling": features.pieces + OWN_ROWS}
        matrices = joined(features.sides), pairs, np.dstack(list(rows.values()))
        sides, pairs, table_rows = (np.ascontiguousarray(m.swapaxes(0, 1)) for m in matrices)
        return cls(
            sides,
            pairs,
            table_rows,
            families(features.sides),
            families(features.pairs, features.pairs, features.nouns),
            families(rows),
        )

    def at(self, rows: np.ndarray | slice) -> "NetworkInputs":
        return self._replace(sides=self.sides[rows], pairs=self.pairs[rows], rows=self.rows[rows])

    def keeping(self, kept: np.ndarray) -> "NetworkInputs":
        """Zero the families that `kept`, of shape (phrases or 1, groups), does not mark."""
        return self._replace(
            sides=self.sides * kept[:, None, self.side_families],
            pairs=self.pairs * kept[:, None, self.pair_families],
            rows=self.rows * kept[:, None, self.row_families],
        )

    def without(self, families: Collection[str]) -> "NetworkInputs":
        return self.keeping(np.array([[name not in families for name in GROUPS]]))


class Activations(NamedTuple):
    """The values of a forward pass, which backpropagation needs."""

    words: np.ndarray
    joint: np.ndarray
    hidden: np.ndarray
    scores: np.ndarray


def forward(weights: Weights, inputs: NetworkInputs, looked_up: np.ndarray) -> Activations:
    """Run the network. `looked_up` is the sum of each modifier's rows of the embedding table."""
    count = len(inputs.sides)
    words = inputs.sides.reshape(2 * count, -1) @ weights["sides"]
    words += looked_up.reshape(words.shape)
    words += weights["side_bias"]
    words = np.maximum(words, 0, out=words).reshape(count, 2, -1)
    # From here on, each phrase has two rows: the given order, and then the reverse.
    joint = np.dstack([words, words[:, ::-1], inputs.pairs]).reshape(2 * count, -1)
    hidden = joint @ weights["joint"]
    hidden += weights["joint_bias"]
    np.maximum(hidden, 0, out=hidden)
    ratings = hidden @ weights["out"] + joint @ weights["direct"]
    return Activations(words, joint, hidden, ratings[0::2] - ratings[1::2])


def scores(weights: Weights, inputs: NetworkInputs) -> np.ndarray:
    """Return the log odds of each phrase's order, before calibration."""
    log_odds = np.empty(len(inputs.sides))
    for start in range(0, len(log_odds), 2048):
        batch = inputs.at(slice(start, start + 2048))
        looked_up = weights["table"][batch.rows].sum(axis=2, dtype=np.float32)
        log_odds[start : start + 2048] = forward(weights, batch, looked_up).scores
    return log_odds


def logistic(log_odds: np.ndarray) -> np.ndarray:
    """Return the probability for these log odds.

    It stands in for `scipy.special.expit`, since scipy would slow the start of `order` and `check`.
    Training uses it too, because different rounding in single precision would change the weights.
    """
    return 0.5 + 0.5 * np.tanh(log_odds / 2)
