"""How well the predictor and some baselines order the held-out phrases."""

from itertools import pairwise
from typing import Any

import numpy as np

from aanspark.ordering.evidence import FAMILIES, Evidence, Phrases, lean
from aanspark.ordering.extraction import Examples
from aanspark.ordering.fitting import Fitted, antisymmetric_regression
from aanspark.ordering.network import logistic

Row = dict[str, Any]

BASELINES = {
    "direct counts": "The order in which the two adjectives were seen more often",
    "positional scores": "The adjective that is more often first goes first",
    "counts, then positions": "Direct counts, or positional scores where those tie",
    "delta_pmi": "The adjective with the lower PMI with the noun goes first",
    "length": "The shorter adjective goes first",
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


def seen_pairs(evidence: Evidence, phrases: Phrases) -> np.ndarray:
    pairs = evidence.tallies["pair_tokens"]
    return pairs.get(phrases.first, phrases.second) + pairs.get(phrases.second, phrases.first) > 0


def baselines(evidence: Evidence, phrases: Phrases) -> dict[str, np.ndarray]:
    """Scores that are positive for the order given."""
    first, second, noun = phrases
    arrays, tallies = evidence.arrays, evidence.tallies
    direct = tallies["pair_tokens"].get(first, second) - tallies["pair_tokens"].get(second, first)
    position = lean(arrays["ahead"], arrays["behind"])
    lengths = np.array([len(word) for word in evidence.words])
    # From ANs outside any stack, so that a phrase's own inner AN does not give its order away.
    outer, inner = (
        lean(tallies["lone"].get(lemmas, noun), arrays["attributive"][lemmas])
        for lemmas in (arrays["lemma"][first], arrays["lemma"][second])
    )
    gap = position[first] - position[second]
    scores = (
        direct,
        gap,
        np.where(direct, direct, gap),
        inner - outer,
        lengths[second] - lengths[first],
    )
    return dict(zip(BASELINES, scores, strict=True))


def accuracy_rows(fitted: Fitted) -> list[Row]:
    predictor, (phrases, counts) = fitted.blind, fitted.testing
    seen = seen_pairs(predictor.evidence, phrases)

    def row(kind: str, method: str, description: str, scores: np.ndarray) -> Row:
        losses = np.logaddexp(0, np.stack([-scores, scores])) * counts
        return {
            "kind": kind,
            "method": method,
            "description": description,
            "all": accuracy(scores, counts),
            "seen": accuracy(scores, counts * seen),
            "unseen": accuracy(scores, counts * ~seen),
            "by_phrase": accuracy(scores, by_phrase(fitted.testing)),
            "log_loss": losses.sum() / counts.sum()
            if kind != "baseline" and counts.any()
            else None,
        }

    rows = [row("predictor", "predictor", "All evidence", predictor.listed_log_odds(phrases))]
    for name, scores in baselines(predictor.evidence, phrases).items():
        rows.append(row("baseline", name, BASELINES[name], scores))
    for name, description in FAMILIES.items():
        rows.append(row("without", name, description, predictor.listed_log_odds(phrases, [name])))
    return rows


def calibration_rows(fitted: Fitted) -> list[Row]:
    scores = fitted.blind.listed_log_odds(fitted.testing.phrases)
    predicted, observed = logistic(np.abs(scores)), np.where(scores > 0, *by_phrase(fitted.testing))
    rows = []
    for low, high in pairwise(_BANDS):
        band = (low <= predicted) & (predicted < high)
        rows.append({"low": low, "high": high, "phrases": band.sum()})
        if band.any():
            rows[-1] |= {"predicted": predicted[band].mean(), "observed": observed[band].mean()}
    return rows


def added_value(fitted: Fitted, examples: Examples, extra: np.ndarray) -> Row:
    """What more features would add. They change sign with the order, and are cross-validated."""
    scores, shares = fitted.blind.listed_log_odds(examples.phrases), by_phrase(examples)
    extra = extra / (np.sqrt((extra**2).sum(axis=0) / max(len(extra), 1)) + 1e-6)
    folds = np.arange(len(scores)) % 5

    def crossed(rows: np.ndarray) -> float | None:
        found = np.zeros(len(rows))
        for fold in range(5):
            rest = folds != fold
            both = np.vstack([rows[rest], -rows[rest]])
            prior = np.zeros(rows.shape[1])
            found[~rest] = rows[~rest] @ antisymmetric_regression(
                both, shares[:, rest].ravel(), prior
            )
        return accuracy(found, shares)

    return {
        "phrases": len(scores),
        "alone": crossed(extra),
        "predictor": accuracy(scores, shares),
        "both": crossed(np.column_stack([scores, extra])),
    }
