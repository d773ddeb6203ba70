"""Which adjectives go outside: one scale, its bands, and how it agrees with people's norms."""

from collections.abc import Mapping
from statistics import fmean

import numpy as np

from aanspark.predictor.evaluation import Row, accuracy, by_phrase
from aanspark.predictor.evidence import MIRRORED, Evidence
from aanspark.predictor.extraction import OrderExamples
from aanspark.predictor.model import Predictor
from aanspark.predictor.norms import Norms

_LISTED, _REFERENCES, _FEWEST_STACKS = 1000, 48, 3
_OF_THE_PHRASE = ("own_uses", "pair", "noun")
"""The evidence that is about one phrase, which is withheld when a word is rated by itself."""


def as_listed(norms: Norms, evidence: Evidence) -> Norms:
    """Return the norms keyed by the words as the predictor lists them, which may be lemmas."""
    classes: dict[str, set[str]] = {}
    ratings: dict[str, list[float]] = {}
    for word, names in norms.classes.items():
        classes.setdefault(evidence.modifier(word), set()).update(names)
    for word, value in norms.subjectivity.items():
        ratings.setdefault(evidence.modifier(word), []).append(value)
    return Norms(
        {word: sorted(names) for word, names in classes.items()},
        {word: fmean(values) for word, values in ratings.items()},
    )


def learned_scale(predictor: Predictor, norms: Norms, stack: str = "aan") -> dict[str, float]:
    """Return the position of the common adjectives and of those in the norms, outermost first.

    A position is the mean log odds of standing further from the noun than each of the commonest
    adjectives, in the pattern `stack`.
    """
    evidence = predictor.evidence
    stacks = evidence.layers[stack].ahead + evidence.layers[stack].behind
    ranked = np.argsort(-stacks, kind="stable")[:_LISTED]
    references = [evidence.words[word_id] for word_id in ranked[:_REFERENCES] if stacks[word_id]]
    words = {evidence.words[word_id] for word_id in ranked if stacks[word_id] >= _FEWEST_STACKS}
    listed = sorted(words.union(norms.classes, norms.subjectivity))
    firsts = [word for word in listed for _ in references]
    log_odds = predictor.log_odds(
        firsts, references * len(listed), [""] * len(firsts), stack, without=_OF_THE_PHRASE
    ) * (-1 if stack == MIRRORED else 1)
    positions = log_odds.reshape(-1, len(references)).mean(axis=1).tolist()
    return dict(sorted(zip(listed, positions, strict=True), key=lambda pair: -pair[1]))


def bands(positions: np.ndarray, count: int) -> np.ndarray:
    """Cluster the positions by k-means, started from quantiles. Band 1 has the highest
    positions.
    """
    labels = np.zeros(len(positions), np.int64)
    centres = np.quantile(positions, (np.arange(count) + 0.5) / count) if len(positions) else labels
    for _ in range(200):
        nearest = np.searchsorted((centres[1:] + centres[:-1]) / 2, positions)
        labels = np.unique(nearest, return_inverse=True)[1]
        centres = np.bincount(labels, positions) / np.bincount(labels)
    return len(centres) - labels


def scale_rows(
    predictor: Predictor, scale: dict[str, float], norms: Norms, clusters: int, stack: str
) -> list[Row]:
    """Return the rows of the table `adjective_scale`."""
    layer, ids = predictor.evidence.layers[stack], predictor.evidence.adjective_ids(list(scale))
    first, second = layer.ahead, layer.behind
    if stack == MIRRORED:  # The table gives the written order.
        first, second = second, first
    numbers = bands(np.array(list(scale.values())), clusters)
    return [
        {
            "adjective": word,
            "position": scale[word],
            "cluster": number,
            "first": first[word_id],
            "second": second[word_id],
            "classes": ", ".join(norms.classes.get(word, ())) or None,
            "subjectivity": norms.subjectivity.get(word),
        }
        for word, word_id, number in zip(scale, ids, numbers, strict=True)
    ]


def class_rows(scale: dict[str, float], norms: Norms) -> list[Row]:
    """Return the rows of `scale_classes`: the mean and spread of each class's positions."""
    members: dict[str, list[float]] = {}
    for word, names in sorted(norms.classes.items()):
        for name in names:
            members.setdefault(name, []).append(scale[word])
    rows: list[Row] = [
        {
            "name": name,
            "adjectives": len(positions),
            "position": np.mean(positions),
            "deviation": np.std(positions, ddof=1) if len(positions) > 1 else None,
        }
        for name, positions in members.items()
    ]
    return sorted(rows, key=lambda row: (-row["position"], row["name"]))


def norm_rows(
    predictor: Predictor, scale: dict[str, float], norms: Norms, testing: OrderExamples
) -> list[Row]:
    """Return the rows of `scale_norms`: how well each norm explains the scale and held-out orders.

    To order by class, an adjective is given the mean position of its classes on the scale.
    """
    means = {row["name"]: row["position"] for row in class_rows(scale, norms)}
    by_class = {word: np.mean([means[n] for n in names]) for word, names in norms.classes.items()}

    def gaps(values: Mapping[str, float]) -> np.ndarray:
        """Return the first word's value minus the second's, or NaN where either has none."""
        first, second = (
            np.array([values.get(predictor.evidence.words[word_id], np.nan) for word_id in ids])
            for ids in testing.phrases[:2]
        )
        return first - second

    rows = []
    for norm, values, freedom in (
        ("classes", by_class, len(means) - 1),
        ("subjectivity", norms.subjectivity, 1),
    ):
        if values:
            words, covered = sorted(values), ~np.isnan(gaps(values))
            shares = by_phrase(testing.at(covered))
            rows.append({
                "norm": norm,
                "adjectives": len(words),
                "r2": r_squared(np.array([(values[word], scale[word]) for word in words])),
                "chance": min(freedom / (len(words) - 1), 1) if len(words) > 2 else None,
                "phrases": covered.sum(),
                "accuracy": accuracy(gaps(values)[covered], shares),
                "scale_accuracy": accuracy(gaps(scale)[covered], shares),
            })  # fmt: skip
    return rows


def r_squared(pairs: np.ndarray) -> float | None:
    """Return the squared correlation of two columns, or None if it would be meaningless."""
    if len(pairs) < 3 or not np.ptp(pairs, axis=0).all():
        return None
    return float(np.corrcoef(pairs.T)[0, 1] ** 2)
