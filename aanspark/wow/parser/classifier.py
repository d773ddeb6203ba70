"""Multinomial logistic regression on hashed features, trained by AdaGrad.

A `features` array has a row for each example, which holds the hashes of that example's features.
"""

from dataclasses import dataclass

import numpy as np

from aanspark.base.kernels.compiling import inlined, kernel

_LEARNING_RATE = 0.15
_SCORE_RANGE = 14.0
"""A class whose score is this far below the best gets the probability 0."""
_NEGLIGIBLE = 0.02
"""Smaller errors change no weight. Most weights then stay zero, and training is quick."""


@dataclass(frozen=True)
class Classifier:
    """A trained classifier, with all its weights in one array.

    A feature's hash is an index into `weights`, where its weights for all classes start. Those of
    different features may overlap. That does little harm, because a feature has non-zero weights
    for only a few classes. The array's length is a power of two, plus `classes` to spare at the
    end.
    """

    weights: np.ndarray
    classes: int

    def probabilities(self, features: np.ndarray) -> np.ndarray:
        """Return the probability of each class, with a row for each example."""
        return _predict(self.weights, features, self.classes)


def fit(
    features: np.ndarray, answers: np.ndarray, classes: int, epochs: int
) -> tuple[Classifier, np.ndarray]:
    """Train a classifier for at least `epochs` passes. `answers` holds each example's class.

    Also return the guess that was made for each example in the first pass, before learning from it.
    These guesses err much as those on new text do, so a later classifier can be trained on them.
    """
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
    for label in range(classes):
        out[label] = 0
    for feature in features:
        start = np.uint64(feature & mask)  # Unsigned indices let the loop be vectorised.
        for label in range(classes):
            out[label] += weights[start + np.uint64(label)]
    best = 0
    for label in range(classes):
        if out[label] > out[best]:
            best = label
    top, total = out[best], np.float32(0)
    for label in range(classes):
        # Most classes are out of the running, and the exponential is the dearest step.
        out[label] = np.exp(out[label] - top) if out[label] > top - _SCORE_RANGE else 0
        total += out[label]
    for label in range(classes):
        out[label] /= total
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
    """Make one pass of AdaGrad over the examples in `order`, and return the guess for each.

    `squares` holds the sum of each weight's squared gradients so far. A step is divided by its
    square root, so the weights of rare features learn faster.
    """
    guesses = np.empty(len(answers), np.int64)
    errors = np.empty(classes, np.float32)
    mask = len(weights) - classes - 1
    for row in order:
        guesses[row] = _softmax(weights, features[row], errors)
        errors[answers[row]] -= 1  # Probability minus truth is the gradient of the log loss.
        for label in range(classes):
            error = errors[label]
            if abs(error) > _NEGLIGIBLE:
                for feature in features[row]:
                    index = (feature & mask) + label
                    squares[index] += error * error
                    weights[index] -= np.float32(_LEARNING_RATE) * error / np.sqrt(squares[index])
    return guesses
