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
    Phrases,
    lean,
)
from aanspark.predictor.extraction import Examples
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
_BANDS = (0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99, 1.0)


def accuracy(scores: np.ndarray, counts: np.ndarray) -> float | None:
    """The share of the uses in two rows of `counts` that the scores' signs get right."""
    right = (np.sign(scores) + 1) / 2
    return (
        float((right @ counts[0] + (1 - right) @ counts[1]) / counts.sum())
        if counts.any()
        else None
    )


def by_phrase(examples: Examples) -> np.ndarray:
    return examples.counts / examples.counts.sum(axis=0)


def seen_pairs(evidence: Evidence, phrases: Phrases, layer: str) -> np.ndarray:
    pairs = evidence.layers[layer].pair_tokens
    return pairs.get(phrases.first, phrases.second) + pairs.get(phrases.second, phrases.first) > 0


def baselines(evidence: Evidence, phrases: Phrases, layer: str) -> dict[str, np.ndarray]:
    """Scores that are positive for the order given, which is that of the layer."""
    first, second, noun = phrases
    arrays, own = evidence.arrays, evidence.layers[layer]
    direct = own.pair_tokens.get(first, second) - own.pair_tokens.get(second, first)
    position = lean(own.ahead, own.behind)
    lengths = np.array([len(word) for word in evidence.words])
    # From adjectives that stand alone, so that a phrase's own pair does not give its order away.
    outer, inner = (
        lean(evidence.tallies["lone"].get(lemmas, noun), arrays["attributive"][lemmas])
        for lemmas in (arrays["lemma"][first], arrays["lemma"][second])
    )
    gap = position[first] - position[second]
    shorter = (lengths[second] - lengths[first]) * (-1 if layer == MIRRORED else 1)
    scores = direct, gap, np.where(direct, direct, gap), inner - outer, shorter
    return dict(zip(BASELINES, scores, strict=True))


def accuracy_rows(fitted: Fitted, pattern: str) -> list[Row]:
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
    """For each held-out phrase."""

    predicted: np.ndarray
    """The probability of the answer that the predictor prefers."""
    observed: np.ndarray
    """The share of the phrase's uses that agree with that answer."""
    weights: np.ndarray


def outcomes(fitted: Fitted, layer: str) -> Outcomes:
    examples = fitted.testing[layer]
    scores = fitted.blind.listed_log_odds(examples.phrases, PATTERN_OF[layer])
    observed = np.where(scores > 0, *by_phrase(examples))
    return Outcomes(expit(np.abs(scores)), observed, np.ones(len(scores)))


def arrangement_outcomes(fitted: Fitted) -> tuple[Outcomes, float | None]:
    """Of pattern and order together, and what the commonest pattern with a coin would score."""
    predictor, names = fitted.blind, fitted.blind.patterns
    cases = pattern_cases(predictor, fitted.testing)
    scores = np.column_stack([predictor.listed_log_odds(cases.phrases, name) for name in names])
    chances = pattern_chances(cases.cues, predictor.choice) * expit(np.abs(scores))
    best, rows = chances.argmax(axis=1), np.arange(len(scores))
    observed = np.where(scores[rows, best] > 0, *cases.shares) * (best == cases.used)
    commonest = np.average(cases.used == 0, weights=cases.weights) / 2 if len(rows) else None
    return Outcomes(chances[rows, best], observed, cases.weights), commonest


def calibration_rows(found: Outcomes, pattern: str) -> list[Row]:
    rows = []
    for low, high in pairwise((0, *_BANDS) if pattern == ARRANGEMENT else _BANDS):
        band = (low <= found.predicted) & (found.predicted < high)
        rows.append({"low": low, "high": high, "phrases": band.sum(), "pattern": pattern})
        if band.any():
            means = np.average(np.stack(found[:2])[:, band], axis=1, weights=found.weights[band])
            rows[-1] |= {"predicted": means[0], "observed": means[1]}
    return rows


def further_rows(fitted: Fitted) -> tuple[list[Row], list[Row]]:
    """Of `order_further`, and the calibration of those answers that only some languages need."""
    found: dict[str, tuple[Outcomes, float | None]] = {}
    for name in (MIXED, PLACEMENT):
        if name in fitted.testing:
            examples = fitted.testing[name]
            simple = baselines(fitted.blind.evidence, examples.phrases, name)
            # Against the noun, a word's direct counts are those of its two sides.
            scores = simple["counts, then positions"]
            found[name] = outcomes(fitted, name), accuracy(scores, by_phrase(examples))
    if len(fitted.blind.patterns) > 1:
        found[ARRANGEMENT] = arrangement_outcomes(fitted)
    rows, bands = [], []
    for name, (own, baseline) in found.items():
        if len(own.weights):
            confidence, right = np.average(np.stack(own[:2]), axis=1, weights=own.weights)
            rows.append({
                "question": name, "description": _FURTHER[name][0], "phrases": len(own.weights),
                "accuracy": right, "confidence": confidence, "baseline": baseline,
                "baseline_description": _FURTHER[name][1],
            })  # fmt: skip
            bands += calibration_rows(own, name) * (name != MIXED)
    return rows, bands


def added_value(fitted: Fitted, examples: Examples, pattern: str, extra: np.ndarray) -> Row:
    """What more features would add. They change sign with the order, and are cross-validated."""
    scores, shares = fitted.blind.listed_log_odds(examples.phrases, pattern), by_phrase(examples)
    extra = extra / (np.sqrt((extra**2).sum(axis=0) / max(len(extra), 1)) + 1e-6)
    folds = np.arange(len(scores)) % 5

    def crossed(rows: np.ndarray) -> float | None:
        found = np.zeros(len(rows))
        for fold in range(5):
            rest = folds != fold
            both = np.vstack([rows[rest], -rows[rest]])
            prior = np.zeros(rows.shape[1])
            weights = logistic.fit(both, 1, prior=prior, importance=shares[:, rest].ravel())
            found[~rest] = rows[~rest] @ weights
        return accuracy(found, shares)

    return {
        "phrases": len(scores),
        "alone": crossed(extra),
        "predictor": accuracy(scores, shares),
        "both": crossed(np.column_stack([scores, extra])),
    }
