"""Training a predictor, with some phrases held out to calibrate it and others to test it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import optimize

from aanspark.kernels.tallies import Tally, key, scrambled
from aanspark.ordering.evidence import Evidence
from aanspark.ordering.extraction import Examples, with_stacks
from aanspark.ordering.network import Inputs, logistic
from aanspark.ordering.predictor import Calibration, Predictor, own_lean
from aanspark.ordering.training import train

FEWEST_TO_TEST = 500
_HELD_OUT, _HELD_OUT_SHARE = 24_000, 0.2
_PRIOR = Calibration(0.5, 2.0)
_AT_ONCE = 16_384


@dataclass(frozen=True)
class Fitted:
    predictor: Predictor
    """Consults the counts of the whole corpus."""
    blind: Predictor
    """The same network, with counts from which the held-out phrases were taken."""
    trained: int
    calibrating: Examples
    testing: Examples


def fit(
    words: Evidence,
    triples: Tally,
    examples: Examples,
    most: int,
    seed: int,
    advance: Callable[[float], None],
) -> Fitted:
    size = len(examples.phrases.noun)
    lots = scrambled(key(*examples.phrases) ^ seed)
    held = min(_HELD_OUT_SHARE, _HELD_OUT / size) if size >= FEWEST_TO_TEST else 0
    training = examples.at((lots >= held) & (lots < held + most / size))
    hidden = examples.at(lots < held).tally()
    blind = with_stacks(words, triples.where(~np.isin(triples.keys, hidden.keys)))
    shares = training.counts[0] / training.counts.sum(axis=0)
    weights = train(_inputs(blind, training), shares, seed, advance)
    weights["table"] = weights["table"].astype(np.float16)

    whole, calibrating = with_stacks(words, triples), examples.at(lots < held / 3)
    raw = Predictor(blind, weights, Calibration(1, 0)).listed_log_odds(calibrating.phrases)
    calibration = calibrate(raw, calibrating.counts)
    return Fitted(
        Predictor(whole, weights, calibration),
        Predictor(blind, weights, calibration),
        len(shares),
        calibrating,
        examples.at((lots >= held / 3) & (lots < held)),
    )


def _inputs(evidence: Evidence, examples: Examples) -> Inputs:
    """Made piece by piece, so that only the result is large."""
    size, whole = len(examples.phrases.noun), None
    for start in range(0, size, _AT_ONCE):
        rows = slice(start, start + _AT_ONCE)
        phrases = examples.phrases.at(rows)
        part = Inputs.of(evidence.features(phrases, evidence.uses(phrases)))
        if whole is None:
            room = [np.empty((size, *matrix.shape[1:]), matrix.dtype) for matrix in part[:3]]
            whole = Inputs._make([*room, *part[3:]])
        for matrix, values in zip(whole[:3], part[:3], strict=True):
            matrix[rows] = values
    assert whole is not None
    return whole


def calibrate(scores: np.ndarray, counts: np.ndarray) -> Calibration:
    """Each use of a phrase is predicted from the score and from the phrase's other uses."""
    columns = []
    for sign, uses in ((1, counts), (-1, counts[::-1])):
        others = np.stack([np.maximum(uses[0] - 1, 0), uses[1]])
        columns.append(np.column_stack([sign * scores, own_lean(others)]))
    importance = (counts / counts.sum(axis=0)).ravel()
    fitted = antisymmetric_regression(np.vstack(columns), importance, np.array(_PRIOR))
    return Calibration(*fitted.clip(min=0).tolist())


def antisymmetric_regression(
    rows: np.ndarray, importance: np.ndarray, prior: np.ndarray
) -> np.ndarray:
    """Logistic regression with no intercept, where each row is written in the order that was used.

    A unit Gaussian about `prior` keeps the weights finite when there are few rows. scikit-learn's
    penalty can only be centred on zero.
    """

    def slope(weights: np.ndarray) -> np.ndarray:
        return weights - prior - rows.T @ (importance * logistic(-rows @ weights))

    # The loss is convex, so its minimum is the one root of its slope.
    return optimize.root(slope, prior, method="lm", tol=1e-14).x
