"""One regression of order on all predictors, and what each is worth on unseen pairs."""

from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from aanspark.variation.regression import logistic
from aanspark.variation.regression.numbered import drawn
from aanspark.variation.regression.observations import Observations

Row = dict[str, Any]

FEWEST_PAIRS, FEWEST_WORDS = 300, 40
_FEWEST_EITHER_WAY, _FOLDS = 10, 5
_LARGEST_GROUP = 0.5
_LARGEST_WORD = 0.9
_ALIKE = 0.8
FAMILIES = ("semantic", "metrical", "lexical")
PREDICTORS = {
    "noun_cosine": ("semantic", "Closer to the noun (cosine)"),
    "log_gain": ("semantic", "Higher information gain (doubled)"),
    "base_pmi": ("semantic", "Goes with the other's base noun (bits)"),
    "syllables": ("metrical", "More syllables"),
    "letters": ("metrical", "More letters"),
    "lapse": ("metrical", "Leaves more weak syllables between"),
    "final_stress": ("metrical", "Ends in a stressed syllable"),
    "log_frequency": ("lexical", "More frequent (doubled)"),
    "pmi": ("lexical", "Goes with the noun (bits of PMI)"),
    "derived": ("lexical", "Derived from a noun"),
    "quantifier": ("lexical", "A quantifier"),
}
"""Any other is one of the user's norms."""


class Joint(NamedTuple):
    facts: Row
    coefficients: list[Row]
    accuracy: list[Row]


def joint_model(observations: Observations, table: pa.Table) -> Joint:
    """`table` has the columns of the sample."""
    rows, uses = observations.sample, observations.uses
    y, a, b = rows["alphabetical"], rows["a"], rows["b"]
    others = [table["passage_number"].to_numpy(), *[rows["noun"]] * observations.has_noun]
    facts = {
        "uses": int(uses.phrases["uses"].sum()),
        "phrases": len(uses.phrases["a"]),
        "rows": len(y),
        "pairs": len(set(zip(a.tolist(), b.tolist(), strict=True))),
        "words": len(np.union1d(a, b)),
        "documents": len(np.unique(rows["document"])),
        "left_out": {},
        "alike": [],
    }
    if reason := _obstacle(facts, [np.append(a, b), *others]):
        return Joint(facts | {"reason": reason}, [], [])
    names = [name.removeprefix("diff_") for name in table.column_names if name.startswith("diff_")]
    names.sort(key=lambda name: FAMILIES.index(_about(name)[0]))
    given = {name: table[f"diff_{name}"].to_numpy() for name in names}
    sharing = logistic.Sharing(a, b, others)
    columns, left_out = _usable(given, y, sharing)
    facts["left_out"] = left_out | observations.lacking
    x = np.column_stack(list(columns.values()))
    weights = logistic.fit(x, y) if len(columns) > 1 else None
    if weights is None:
        return Joint(facts | {"reason": _NO_FIT[len(columns) > 1]}, [], [])
    try:
        found = logistic.intervals(x, y, weights, sharing)
    except np.linalg.LinAlgError:
        return Joint(facts | {"reason": _ONE_GROUP}, [], [])
    alike = np.argwhere(np.triu(np.abs(np.atleast_2d(np.corrcoef(x[:, 1:].T))) > _ALIKE, 1)) + 1
    facts["alike"] = np.array(list(columns))[alike].tolist()
    coefficients = []
    for place, name in enumerate(columns):
        known = given[name][~np.isnan(given[name])] if place else x[:, 0]
        family, description = _about(name) if place else (None, "Earlier in the alphabet")
        coefficients.append(
            {"pattern": uses.name, "predictor": name, "family": family, "description": description}
            | {key: values[place] for key, values in found._asdict().items()}
            | {"scale": np.sqrt(np.mean(known**2)), "known": len(known) / len(y)}
        )
    folds = (drawn(uses.seed + 1, uses.hashes[a], uses.hashes[b]) * _FOLDS).astype(int)
    accuracy = [{"pattern": uses.name} | r for r in _accuracy(x, y, list(columns), weights, folds)]
    return Joint(facts | {"reason": None}, coefficients, accuracy)


_ONE_GROUP = "Too much rests on one word or passage for an interval to be given. Use more text."
_NO_FIT = (
    "None of the predictors can be estimated.",
    "Together the predictors give some orders without exception, so no estimate is finite.",
)


def _about(name: str) -> tuple[str, str]:
    return PREDICTORS.get(name, ("semantic", f"Higher {name}"))


def _obstacle(facts: Row, groupings: list[np.ndarray]) -> str | None:
    if facts["pairs"] < FEWEST_PAIRS or facts["words"] < FEWEST_WORDS:
        return (
            f"The model needs {FEWEST_PAIRS} different pairs of {FEWEST_WORDS} different words, "
            f"and the corpus has {facts['pairs']:,} of {facts['words']:,}. Use more text."
        )
    largest = max(np.bincount(groups).max() for groups in groupings)
    return _ONE_GROUP if largest > _LARGEST_GROUP * facts["rows"] else None


def _usable(
    given: dict[str, np.ndarray], y: np.ndarray, sharing: logistic.Sharing
) -> tuple[dict[str, np.ndarray], dict[str, str]]:
    """The model's columns, in which an unknown difference is none, and why others are not in it."""
    columns, left_out = {"intercept": np.ones(len(y))}, {}
    for name, values in given.items():
        values = np.nan_to_num(values)
        differs = values != 0
        first = int(np.sum((values > 0)[differs] == y[differs]))
        second = int(differs.sum()) - first
        words = np.append(sharing.a[differs], sharing.b[differs])
        if not differs.any():
            left_out[name] = "it tells no two words apart"
        elif min(first, second) < _FEWEST_EITHER_WAY:
            left_out[name] = (
                f"the word with more of it is first in {first:,} and second in {second:,} phrases, "
                f"and an estimate needs {_FEWEST_EITHER_WAY} of each"
            )
        elif np.bincount(words).max() > _LARGEST_WORD * differs.sum():
            left_out[name] = "it rests on one word"
        elif _repeats(values, list(columns.values())):
            left_out[name] = "it follows from the other predictors"
        else:
            columns[name] = values
    return columns, left_out


def _repeats(values: np.ndarray, columns: list[np.ndarray]) -> bool:
    x = np.array(columns)
    rest = values - np.linalg.solve(x @ x.T, x @ values) @ x
    return bool(rest @ rest < 1e-4 * (values @ values))


def _accuracy(
    x: np.ndarray, y: np.ndarray, names: list[str], weights: np.ndarray, folds: np.ndarray
) -> list[Row]:
    def scores(places: list[int]) -> tuple[float | None, float | None, float | None]:
        """Accuracy, the same where these predictors tell the two words apart, and log loss."""
        own = x[:, places]
        odds = logistic.held_out(own, y, folds, weights[places])
        if odds is None:
            return None, None, None
        signed, differs = np.where(y, odds, -odds), own[:, 1:].any(axis=1)
        right = (np.sign(signed) + 1) / 2
        there = right[differs].mean() if differs.any() else None
        return right.mean(), there, np.logaddexp(0, -signed).mean()

    places = range(1, len(names))
    sets = [("model", "all", list(places))]
    for family in FAMILIES:
        if own := [place for place in places if _about(names[place])[0] == family]:
            sets += [("family", family, own), *(("predictor", names[p], [p]) for p in own)]
    rows = []
    for kind, name, own in sets:
        alone, there, loss = scores([0, *own])
        withheld, _, loss_withheld = scores([p for p in range(len(names)) if p not in own])
        rows.append({
            "kind": kind, "name": name, "alone": alone, "alone_differing": there,
            "withheld": withheld, "log_loss_alone": loss, "log_loss_withheld": loss_withheld,
        })  # fmt: skip
    return rows
