"""How well the predictor and some baselines order the held-out phrases."""

from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit

from aanspark.base import logistic
from aanspark.predictor.evidence import (
    MIRRORED,
    MIXED,
    PATTERN_OF,
    PLACEMENT,
    Evidence,
    PhraseIds,
    lean,
)
from aanspark.predictor.extraction import OrderExamples
from aanspark.predictor.features import FAMILIES
from aanspark.predictor.fitting import Fitted, pattern_cases
from aanspark.predictor.model import pattern_chances

Row = dict[str, Any]

BASELINES = {
    "direct counts": "The order in which the two adjectives were seen more often",
    "positional scores": "The adjective that is more often first goes first",
    "counts, then positions": "Direct counts, or positional scores where those tie",
    "delta_pmi": "The adjective with the lower PMI with the noun goes first, or last in an NAA",
    "length": "The shorter adjective goes first",
}
ARRANGEMENT = "arrangement"
_FURTHER = {
    MIXED: (
        "The order of two modifiers, of which one or both are no adjective",
        BASELINES["counts, then positions"],
    ),
    PLACEMENT: (
        "The side of the noun on which a lone modifier stands",
        "The side on which it was seen more often",
    ),
    ARRANGEMENT: (
        "Both the places and the order of two adjectives",
        "The commonest pattern, in a random order",
    ),
}
"""For each question of the table `order_further`, a description of it and of its baseline."""
_BANDS = (0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99, 1.0)


def accuracy(scores: np.ndarray, counts: np.ndarray) -> float | None:
    """Return the share of uses whose order the sign of the score gets right, or None if no uses.

    `counts` has one row for the given order and one for the reverse. A score of 0 is half right.
    """
    right = (np.sign(scores) + 1) / 2
    return (
        float((right @ counts[0] + (1 - right) @ counts[1]) / counts.sum())
        if counts.any()
        else None
    )


def by_phrase(examples: OrderExamples) -> np.ndarray:
    """Return the counts as shares of each phrase's uses, so that every phrase counts once."""
    return examples.counts / examples.counts.sum(axis=0)


def seen_pairs(evidence: Evidence, phrases: PhraseIds, layer: str) -> np.ndarray:
    """Return whether the layer has each phrase's two modifiers together, in either order."""
    pairs = evidence.layers[layer].pair_tokens
    return pairs.get(phrases.first, phrases.second) + pairs.get(phrases.second, phrases.first) > 0


def baselines(evidence: Evidence, phrases: PhraseIds, layer: str) -> dict[str, np.ndarray]:
    """Return the scores of each of `BASELINES`. A positive score favours the order given.

    The phrases must be in the order that the layer uses.
    """
    first, second, noun = phrases
    arrays, counts = evidence.arrays, evidence.layers[layer]
    direct = counts.pair_tokens.get(first, second) - counts.pair_tokens.get(second, first)
    position = lean(counts.ahead, counts.behind)
    lengths = np.array([len(word) for word in evidence.words])
    # PMI comes from adjectives that stand alone, so that a phrase's own pair does not give its
    # order away.
    outer, inner = (
        lean(evidence.tallies["lone"].get(lemmas, noun), arrays["attributive"][lemmas])
        for lemmas in (arrays["lemma"][first], arrays["lemma"][second])
    )
    gap = position[first] - position[second]
    shorter = (lengths[second] - lengths[first]) * (-1 if layer == MIRRORED else 1)
    scores = direct, gap, np.where(direct, direct, gap), inner - outer, shorter
    return dict(zip(BASELINES, scores, strict=True))


def accuracy_rows(fitted: Fitted, pattern: str) -> list[Row]:
    """Return a pattern's rows of `order_accuracy`: the predictor, baselines and ablations."""
    predictor, (phrases, counts) = fitted.blind, fitted.testing[pattern]
    seen = seen_pairs(predictor.evidence, phrases, pattern)

    def row(kind: str, method: str, description: str, scores: np.ndarray) -> Row:
        losses = np.logaddexp(0, np.stack([-scores, scores])) * counts
        return {
            "kind": kind,
            "method": method,
            "description": description,
            "all": accuracy(scores, counts),
            "seen": accuracy(scores, counts * seen),
            "unseen": accuracy(scores, counts * ~seen),
            "by_phrase": accuracy(scores, by_phrase(fitted.testing[pattern])),
            "log_loss": losses.sum() / counts.sum()
            if kind != "baseline" and counts.any()
            else None,
            "pattern": pattern,
            "tokens": counts.sum(),
        }

    predicted = predictor.scorer(phrases, pattern)
    rows = [row("predictor", "predictor", "All evidence", predicted([]))]
    for name, scores in baselines(predictor.evidence, phrases, pattern).items():
        rows.append(row("baseline", name, BASELINES[name], scores))
    for name, description in FAMILIES.items():
        rows.append(row("without", name, description, predicted([name])))
    return rows


class Outcomes(NamedTuple):
    """What the predictor expected and what was observed, for each held-out phrase."""

    predicted: np.ndarray
    """The probability of the answer that the predictor prefers."""
    observed: np.ndarray
    """The share of the phrase's uses that agree with that answer."""
    weights: np.ndarray


def outcomes(fitted: Fitted, layer: str) -> Outcomes:
    """Return the outcomes of a layer's test phrases."""
    examples = fitted.testing[layer]
    scores = fitted.blind.listed_log_odds(examples.phrases, PATTERN_OF[layer])
    observed = np.where(scores > 0, *by_phrase(examples))
    return Outcomes(expit(np.abs(scores)), observed, np.ones(len(scores)))


def arrangement_outcomes(fitted: Fitted) -> tuple[Outcomes, float | None]:
    """Return the outcomes of predicting pattern and order together, and a baseline accuracy.

    The baseline always takes the commonest pattern, and tosses a coin for the order.
    """
    predictor, names = fitted.blind, fitted.blind.patterns
    cases = pattern_cases(predictor, fitted.testing)
    scores = np.column_stack([predictor.listed_log_odds(cases.phrases, name) for name in names])
    chances = pattern_chances(cases.cues, predictor.choice) * expit(np.abs(scores))
    best, rows = chances.argmax(axis=1), np.arange(len(scores))
    observed = np.where(scores[rows, best] > 0, *cases.shares) * (best == cases.used)
    commonest = np.average(cases.used == 0, weights=cases.weights) / 2 if len(rows) else None
    return Outcomes(chances[rows, best], observed, cases.weights), commonest


def calibration_rows(results: Outcomes, pattern: str) -> list[Row]:
    """Return rows of `order_calibration`: predicted and observed shares in bands of confidence."""
    rows = []
    for low, high in pairwise((0, *_BANDS) if pattern == ARRANGEMENT else _BANDS):
        band = (low <= results.predicted) & (results.predicted < high)
        rows.append({"low": low, "high": high, "phrases": band.sum(), "pattern": pattern})
        if band.any():
            means = np.average(
                np.stack(results[:2])[:, band], axis=1, weights=results.weights[band]
            )
            rows[-1] |= {"predicted": means[0], "observed": means[1]}
    return rows


def further_rows(fitted: Fitted) -> tuple[list[Row], list[Row]]:
    """Return the rows of `order_further`, and further rows of `order_calibration`.

    The latter are for placement and arrangement, which only some languages need.
    """
    questions: dict[str, tuple[Outcomes, float | None]] = {}
    for name in (MIXED, PLACEMENT):
        if name in fitted.testing:
            examples = fitted.testing[name]
            simple = baselines(fitted.blind.evidence, examples.phrases, name)
            # For placement, a word's direct counts are those of its uses on each side of the noun.
            scores = simple["counts, then positions"]
            questions[name] = outcomes(fitted, name), accuracy(scores, by_phrase(examples))
    if len(fitted.blind.patterns) > 1:
        questions[ARRANGEMENT] = arrangement_outcomes(fitted)
    rows, bands = [], []
    for name, (results, baseline) in questions.items():
        if len(results.weights):
            confidence, right = np.average(np.stack(results[:2]), axis=1, weights=results.weights)
            rows.append({
                "question": name, "description": _FURTHER[name][0], "phrases": len(results.weights),
                "accuracy": right, "confidence": confidence, "baseline": baseline,
                "baseline_description": _FURTHER[name][1],
            })  # fmt: skip
            if name != MIXED:
                bands += calibration_rows(results, name)
    return rows, bands


def added_value(fitted: Fitted, examples: OrderExamples, pattern: str, extra: np.ndarray) -> Row:
    """Return the accuracy of some extra features alone, of the predictor, and of both together.

    `extra` has a row for each example, and its features must change sign when the order is
    reversed. They are combined by logistic regression, with five-fold cross-validation.
    """
    scores, shares = fitted.blind.listed_log_odds(examples.phrases, pattern), by_phrase(examples)
    extra = extra / (np.sqrt((extra**2).sum(axis=0) / max(len(extra), 1)) + 1e-6)
    folds = np.arange(len(scores)) % 5

    def crossed(rows: np.ndarray) -> float | None:
        predicted = np.zeros(len(rows))
        for fold in range(5):
            in_training = folds != fold
            both = np.vstack([rows[in_training], -rows[in_training]])
            prior = np.zeros(rows.shape[1])
            weights = logistic.fit(both, 1, prior=prior, importance=shares[:, in_training].ravel())
            predicted[~in_training] = rows[~in_training] @ weights
        return accuracy(predicted, shares)

    return {
        "phrases": len(scores),
        "alone": crossed(extra),
        "predictor": accuracy(scores, shares),
        "both": crossed(np.column_stack([scores, extra])),
    }
