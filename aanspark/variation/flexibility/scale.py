"""Predict the order of a pair from a scale of words that is fitted on other texts.

A pair that occurs once has no other uses to be compared with. But its two words occur in other
pairs, and a word that tends to go first there is expected to go first here. The scale gives each
word a position, by ridge regression of order (+1 or -1) on the difference between two positions.
"""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg

from aanspark.base.arrays import Flags, Positions

_FOLDS = 10
_RIDGE = 1.0
"""Each word is drawn towards the middle of the scale, as if by this many pairs."""


def held_out_margins(
    members: Positions, pair: Positions, text: Positions, is_ahead: Flags
) -> np.ndarray:
    """Return how far each vote's alphabetically earlier word is above its other word on the scale.

    A vote is one text's order for one pair. The texts are dealt at random into folds, and the votes
    of each fold are judged by a scale that is fitted on the other folds (cross-fitting).

    Args:
        members: A row for each pair, with its two words in alphabetical order.
        pair: For each vote, its row of `members`.
        text: For each vote, its text.
        is_ahead: For each vote, whether it is for alphabetical order.
    """
    fold = np.random.default_rng(0).permutation(text.max(initial=0) + 1)[text] % _FOLDS
    pairs, words = len(members), members.max(initial=0) + 1
    differences = sparse.csr_array(
        (np.tile([1.0, -1.0], pairs), members.ravel(), np.arange(0, 2 * pairs + 1, 2)),
        shape=(pairs, words),
    )
    signs = np.where(is_ahead, 1.0, -1.0)
    all_votes, all_leads = np.bincount(pair, minlength=pairs), np.bincount(pair, signs, pairs)
    margins = np.zeros(len(pair))
    for number in range(_FOLDS):
        rows = np.flatnonzero(fold == number)
        votes = all_votes - np.bincount(pair[rows], minlength=pairs)
        leads = all_leads - np.bincount(pair[rows], signs[rows], pairs)
        # A pair may have an order of its own, so even a very common one counts only as two.
        vote_weight = 2 / (1 + votes)
        positions = _positions(differences, votes * vote_weight, leads * vote_weight)
        margins[rows] = (differences @ positions)[pair[rows]]
    return margins


def _positions(differences: sparse.csr_array, votes: np.ndarray, leads: np.ndarray) -> np.ndarray:
    """Solve the ridge regression by conjugate gradients, and return each word's position.

    `leads` has each pair's votes for alphabetical order, minus those for the reverse.
    """
    words = differences.shape[1]
    diagonal = np.bincount(differences.indices, votes.repeat(2), words) + _RIDGE
    normal_matrix = LinearOperator(
        (words, words), lambda x: differences.T @ (votes * (differences @ x)) + _RIDGE * x
    )
    preconditioner = sparse.diags_array(1 / diagonal)
    return cg(normal_matrix, differences.T @ leads, rtol=0.003, maxiter=100, M=preconditioner)[0]
