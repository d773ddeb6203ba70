"""Multinomial logistic regression on hashed features."""

from dataclasses import dataclass

import numpy as np

from aanspark.base.kernels.compiling import inlined, kernel

_RATE = 0.15
_RANGE = 14.0
_NEGLIGIBLE = 0.02
"""Smaller errors change no weight. Most weights then stay zero, and training is quick."""


@dataclass(frozen=True)
class Classifier:
    """A feature is a place in one array, where its weights for all classes start.

    Features overlap, which costs little because each has weights for only a few classes.
    """

    weights: np.ndarray
    classes: int

    def probabilities(self, features: np.ndarray) -> np.ndarray:
        return _predict(self.weights, features, self.classes)


def fit(
    features: np.ndarray, answers: np.ndarray, classes: int, epochs: int
) -> tuple[Classifier, np.ndarray]:
    """Train by AdaGrad. Also returns the guess made for each example before learning from it,
    which errs much as guesses on new text do, and so can train a later classifier."""
    size = 1 << min(max(features.size.bit_length(), 16), 22)
    weights = np.zeros(size + classes, np.float32)
    squares = np.full_like(weights, 0.1)
    generator = np.random.default_rng(0)
    answers = answers.astype(np.int64)
    # A small treebank needs more passes, and can afford them.
    epochs = max(epochs, min(50_000 // len(answers), 10))
    guesses = [
        _epoch(weights, squares, features, answers, generator.permutation(len(answers)), classes)
        for _ in range(epochs)
    ]
    return Classifier(weights, classes), guesses[0]


@inlined
def _softmax(weights: np.ndarray, features: np.ndarray, out: np.ndarray) -> int:
    """Fill `out` with the probability of each class, and return the likeliest."""
    classes = len(out)
    mask = len(weights) - classes - 1
    for each in range(classes):
        out[each] = 0
    for feature in features:
        start = np.uint64(feature & mask)  # Unsigned indices let the loop be vectorised.
        for each in range(classes):
            out[each] += weights[start + np.uint64(each)]
    best = 0
    for each in range(classes):
        if out[each] > out[best]:
            best = each
    top, total = out[best], np.float32(0)
    for each in range(classes):
        # Most classes are out of the running, and the exponential is the dearest step.
        out[each] = np.exp(out[each] - top) if out[each] > top - _RANGE else 0
        total += out[each]
    for each in range(classes):
        out[each] /= total
    return best


@kernel
def _predict(weights: np.ndarray, features: np.ndarray, classes: int) -> np.ndarray:
    out = np.empty((len(features), classes), np.float32)
    for row in range(len(features)):
        _softmax(weights, features[row], out[row])
    return out


@kernel
def _epoch(
    weights: np.ndarray,
    squares: np.ndarray,
    features: np.ndarray,
    answers: np.ndarray,
    order: np.ndarray,
    classes: int,
) -> np.ndarray:
    guesses = np.empty(len(answers), np.int64)
    errors = np.empty(classes, np.float32)
    mask = len(weights) - classes - 1
    for row in order:
        guesses[row] = _softmax(weights, features[row], errors)
        errors[answers[row]] -= 1
        for each in range(classes):
            error = errors[each]
            if abs(error) > _NEGLIGIBLE:
                for feature in features[row]:
                    at = (feature & mask) + each
                    squares[at] += error * error
                    weights[at] -= np.float32(_RATE) * error / np.sqrt(squares[at])
    return guesses
