"""Fit the joint model: one logistic regression of order on all predictors together.

The predictors are correlated. Short words tend to be frequent, for example, so either property
alone would seem to decide order. Fitting them together shows what each does when the others are
held fixed.

The rows are one use of each phrase (see `numbered.py`). The outcome is whether `a`, the word that
is earlier in the alphabet, was written first, and each predictor is `a`'s value less `b`'s. So a
positive coefficient means that the word with more of a property tends to come first, and the
intercept is any preference for alphabetical order itself.

The intervals allow for rows that share a word, a noun or a text (see `logistic.py`). What each
predictor is worth is also measured by cross-validation, on pairs of words that are held out.
"""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from aanspark.base.kernels.tallies import drawn
from aanspark.base.wording import Row
from aanspark.variation.regression import logistic
from aanspark.variation.regression.observations import Observations

_FOLDS = 5
_FEWEST_PAIRS, _FEWEST_WORDS = 300, 40
_LARGEST_CLUSTER = 0.5
"""No model is fitted if one word, noun or text is in more than this share of the rows."""
_FEWEST_EITHER_WAY = 10
"""A predictor needs this many rows for it and as many against it, or its estimate may diverge."""
_LARGEST_WORD = 0.9
"""A predictor is left out if one word is in more than this share of the rows where it is not 0."""
_HIGH_CORRELATION = 0.8
"""Two predictors that correlate more strongly are reported as hard to tell apart."""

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
"""The family and the description of each predictor. Any other is one of the user's norms."""

_ONE_CLUSTER = "Too much rests on one word or passage for an interval to be given. Use more text."
_NO_PREDICTORS = "None of the predictors can be estimated."
_SEPARATED = "Together the predictors give some orders without exception, so no estimate is finite."


class JointModel(NamedTuple):
    """The results for one pattern. If no model could be fitted, both lists are empty."""

    facts: Row
    """The sizes of the data, and three more keys. `left_out` says why each unused predictor is not
    in the model, `alike` lists highly correlated predictors in pairs, and `reason` says why there
    is no model, or is None."""
    coefficients: list[Row]
    """Rows of the table `joint_coefficients`."""
    accuracy: list[Row]
    """Rows of the table `joint_accuracy`."""


def joint_model(observations: Observations, table: pa.Table) -> JointModel:
    """Fit the model to `table`, which must be `observations.table(observations.sample)`."""
    rows, uses = observations.sample, observations.uses
    y, a, b = rows["alphabetical"], rows["a"], rows["b"]
    other_clusters = [table["passage_number"].to_numpy()]
    if observations.has_noun:
        other_clusters.append(rows["noun"])
    sharing = logistic.Sharing(a, b, other_clusters)
    facts: Row = {
        "uses": uses.use_count,
        "phrases": uses.phrase_count,
        "rows": len(y),
        "pairs": len(set(zip(a.tolist(), b.tolist(), strict=True))),
        "words": len(np.union1d(a, b)),
        "documents": len(np.unique(rows["document"])),
        "left_out": {},
        "alike": [],
    }

    def no_model(reason: str) -> JointModel:
        return JointModel(facts | {"reason": reason}, [], [])

    if reason := _why_too_little_data(facts, sharing):
        return no_model(reason)
    predictors = _predictors_in(table)
    columns, left_out = _usable_columns(predictors, y, sharing)
    facts["left_out"] = left_out | observations.lacking
    names, x = list(columns), np.column_stack(list(columns.values()))
    if len(names) == 1:
        return no_model(_NO_PREDICTORS)
    weights = logistic.fit(x, y)
    if weights is None:
        return no_model(_SEPARATED)
    try:
        intervals = logistic.intervals(x, y, weights, sharing)
    except np.linalg.LinAlgError:  # Without some one cluster, the weights are not determined.
        return no_model(_ONE_CLUSTER)
    facts["alike"] = _correlated_pairs(x[:, 1:], names[1:])

    # All phrases of a pair go into one fold, so that the model is tested on pairs it has not seen.
    folds = (drawn(uses.seed + 1, uses.hashes[a], uses.hashes[b]) * _FOLDS).astype(int)
    pattern = {"pattern": uses.name}
    return JointModel(
        facts | {"reason": None},
        [pattern | row for row in _coefficient_rows(names, predictors, intervals)],
        [pattern | row for row in _accuracy_rows(x, y, names, weights, folds)],
    )


def _family_and_description(name: str) -> tuple[str, str]:
    return PREDICTORS.get(name, ("semantic", f"Higher {name}"))


def _family(name: str) -> str:
    return _family_and_description(name)[0]


def _why_too_little_data(facts: Row, sharing: logistic.Sharing) -> str | None:
    """Return why the rows are too few or too alike for a model, or None if they will do."""
    if facts["pairs"] < _FEWEST_PAIRS or facts["words"] < _FEWEST_WORDS:
        return (
            f"The model needs {_FEWEST_PAIRS} different pairs of {_FEWEST_WORDS} different words, "
            f"and the corpus has {facts['pairs']:,} of {facts['words']:,}. Use more text."
        )
    groupings = [np.append(sharing.a, sharing.b), *sharing.others]
    largest = max(np.bincount(clusters).max() for clusters in groupings)
    return _ONE_CLUSTER if largest > _LARGEST_CLUSTER * facts["rows"] else None


def _predictors_in(table: pa.Table) -> dict[str, np.ndarray]:
    """Return the `diff_` columns by the predictor's name, family by family, with NaN if unknown."""
    names = [name.removeprefix("diff_") for name in table.column_names if name.startswith("diff_")]
    names.sort(key=lambda name: FAMILIES.index(_family(name)))
    return {name: table[f"diff_{name}"].to_numpy() for name in names}


def _usable_columns(
    predictors: dict[str, np.ndarray], y: np.ndarray, sharing: logistic.Sharing
) -> tuple[dict[str, np.ndarray], dict[str, str]]:
    """Return the model's columns, the intercept first, and why each other predictor is left out.

    An unknown difference is taken as 0, which favours neither order and lets the row stay in.
    """
    columns, left_out = {"intercept": np.ones(len(y))}, {}
    for name, values in predictors.items():
        values = np.nan_to_num(values)
        differs = values != 0
        higher_first = int(np.sum((values > 0)[differs] == y[differs]))
        higher_second = int(differs.sum()) - higher_first
        words = np.append(sharing.a[differs], sharing.b[differs])
        if not differs.any():
            left_out[name] = "it tells no two words apart"
        elif min(higher_first, higher_second) < _FEWEST_EITHER_WAY:
            left_out[name] = (
                f"the word with more of it is first in {higher_first:,} and second in "
                f"{higher_second:,} phrases, and an estimate needs {_FEWEST_EITHER_WAY} of each"
            )
        elif np.bincount(words).max() > _LARGEST_WORD * differs.sum():
            left_out[name] = "it rests on one word"
        elif _is_collinear(values, list(columns.values())):
            left_out[name] = "it follows from the other predictors"
        else:
            columns[name] = values
    return columns, left_out


def _is_collinear(values: np.ndarray, columns: list[np.ndarray]) -> bool:
    """Return whether least squares on these columns reproduces the values almost exactly."""
    x = np.array(columns)
    residuals = values - np.linalg.solve(x @ x.T, x @ values) @ x
    return bool(residuals @ residuals < 1e-4 * (values @ values))


def _correlated_pairs(x: np.ndarray, names: list[str]) -> list[list[str]]:
    """Return the names of each two columns of `x` that are highly correlated, either way."""
    is_high = np.abs(np.atleast_2d(np.corrcoef(x.T))) > _HIGH_CORRELATION
    return [[names[one], names[other]] for one, other in np.argwhere(np.triu(is_high, 1))]


def _coefficient_rows(
    names: list[str], predictors: dict[str, np.ndarray], intervals: logistic.Intervals
) -> list[Row]:
    """Return a row for each column of the model, the first of which is the intercept.

    `known` is the share of rows in which the difference is known. `scale` is its root mean square
    there: a typical difference, by which estimates in different units can be compared.
    """
    rows = []
    for index, name in enumerate(names):
        row: Row = {"predictor": name, "family": None, "description": "Earlier in the alphabet"}
        row |= {key: values[index] for key, values in intervals._asdict().items()}
        if index == 0:
            row |= {"scale": 1.0, "known": 1.0}
        else:
            row["family"], row["description"] = _family_and_description(name)
            is_known = ~np.isnan(predictors[name])
            row["scale"] = np.sqrt(np.mean(predictors[name][is_known] ** 2))
            row["known"] = float(is_known.mean())
        rows.append(row)
    return rows


def _accuracy_rows(
    x: np.ndarray, y: np.ndarray, names: list[str], weights: np.ndarray, folds: np.ndarray
) -> list[Row]:
    """Return held-out scores for the whole model, each family and each predictor (an ablation).

    Each of these sets of predictors is scored `alone`, and `withheld` from the whole model. One
    that does well alone, but is not missed when withheld, tells only what the others tell too. The
    intercept, which is column 0, is in every fit.
    """

    def scores(columns: list[int]) -> tuple[float | None, float | None, float | None]:
        """Return the accuracy, that on rows where some predictor is not 0, and the log loss."""
        chosen = x[:, columns]
        log_odds = logistic.held_out(chosen, y, folds, weights[columns])
        if log_odds is None:
            return None, None, None
        for_written_order = np.where(y, log_odds, -log_odds)
        is_right = (np.sign(for_written_order) + 1) / 2  # A tie counts as half right.
        differs = chosen[:, 1:].any(axis=1)
        where_differing = is_right[differs].mean() if differs.any() else None
        return is_right.mean(), where_differing, np.logaddexp(0, -for_written_order).mean()

    predictor_columns = list(range(1, len(names)))
    sets = [("model", "all", predictor_columns)]
    for family in FAMILIES:
        if members := [column for column in predictor_columns if _family(names[column]) == family]:
            sets.append(("family", family, members))
            sets += [("predictor", names[column], [column]) for column in members]
    rows = []
    for kind, name, members in sets:
        others = [column for column in predictor_columns if column not in members]
        alone, alone_differing, loss_alone = scores([0, *members])
        withheld, _, loss_withheld = scores([0, *others])
        rows.append({
            "kind": kind, "name": name, "alone": alone, "alone_differing": alone_differing,
            "withheld": withheld, "log_loss_alone": loss_alone, "log_loss_withheld": loss_withheld,
        })  # fmt: skip
    return rows
