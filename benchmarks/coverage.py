"""How often the joint model's 95% intervals hold the truth, on simulated phrases.

python -m benchmarks.coverage [--runs N]
"""

import argparse
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from aanspark.variation.regression import logistic

EFFECTS = np.array([0.0, 0.6, -0.3, 0.0, 0.4])
"""Of the intercept, of three traits of a word, and of one of a word with its noun."""
_WORLDS = 1000


class Size(NamedTuple):
    rows: int
    words: int
    documents: int


SIZES = {
    "smallest": Size(450, 60, 30),
    "small": Size(1500, 400, 100),
    "large": Size(30_000, 8000, 5000),
}


def phrases(random, size, spread):
    """Words, nouns and documents follow Zipf's law. Each word has a leaning that no predictor
    shows, and each noun and document weighs a predictor in its own way, all by `spread`."""

    def some(count, *shape):
        weights = 1 / (np.arange(count) + 3)
        return random.choice(count, (*shape, size.rows), p=weights / weights.sum())

    words = some(size.words, 2)
    keep = words[0] != words[1]
    a, b = np.sort(random.permutation(size.words)[words], axis=0)[:, keep]
    nouns, documents = some(size.words)[keep], some(size.documents)[keep]
    traits = random.normal(size=(size.words, 3))
    traits[:, 1] = random.random(size.words) < 0.3
    x = np.column_stack([np.ones(len(a)), traits[a] - traits[b], random.normal(size=len(a))])
    leanings = random.normal(0, spread, size.words)
    odds = x @ EFFECTS + leanings[a] - leanings[b]
    odds += random.normal(0, spread / 2, size.documents)[documents] * x[:, 1]
    odds += random.normal(0, spread / 2, size.words)[nouns] * x[:, 4]
    return x, expit(odds), logistic.Sharing(a, b, [documents, nouns])


def coverage(size, spread, runs, seed=0):
    """For each coefficient, the share of runs that cover it; and the same for textbook intervals.

    The truth is the fit to the chances of many corpora at once. Unmodelled leanings make it
    smaller than `EFFECTS`.
    """
    random = np.random.default_rng(seed)
    truth = EFFECTS
    if spread:
        many = [phrases(random, size._replace(rows=400), spread)[:2] for _ in range(_WORLDS)]
        truth = logistic.fit(*map(np.concatenate, zip(*many, strict=True)))
    ours, textbook = [], []
    for _ in range(runs):
        x, chances, sharing = phrases(random, size, spread)
        y = random.random(len(x)) < chances
        weights = logistic.fit(x, y)
        found, p = logistic.intervals(x, y, weights, sharing), expit(x @ weights)
        ours.append((found.low < truth) & (truth < found.high))
        errors = np.sqrt(np.diag(np.linalg.inv((x.T * (p * (1 - p))) @ x)))
        textbook.append(np.abs(weights - truth) < 1.96 * errors)
    return np.mean(ours, axis=0), np.mean(textbook, axis=0)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1200)
    runs = parser.parse_args().runs
    print("| Size | Spread | Covered | By coefficient | Textbook intervals |")
    for name, size in SIZES.items():
        for spread in (0, 0.5, 1):
            ours, textbook = coverage(size, spread, runs // (3 if name == "large" else 1))
            each = f"{ours.min():.1%} to {ours.max():.1%}"
            print(
                f"| {name} | {spread} | {ours.mean():.1%} | {each} | {textbook.mean():.1%} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
