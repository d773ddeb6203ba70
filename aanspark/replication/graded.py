"""The graded tests: does a measure go with how often a triple is reversed?

The paper sorts phrases into two classes, and drops all that lie between. Here every common triple
counts, with its *flexibility*: the chance that two of its texts have it in opposite orders. That is
0 for a fixed order and one half for a free one. docs/method.md sets out the tests.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from aanspark.composition import Model
from aanspark.replication import paper
from aanspark.replication.aans import AAN, DistinctTriples, frequencies_of, measure, obstacle
from aanspark.replication.comparisons import Battery, Rows, family_sizes, with_families
from aanspark.space.stored import StoredSpace
from aanspark.study.graded_limits import (
    FEWEST_REVERSED,
    FEWEST_TEXTS,
    FEWEST_TRIPLES,
    can_be_tested,
)

FREE_ORDER = 0.5
"""The flexibility of a triple whose two orders are equally likely."""
_LEAST_RELIABILITY = 0.1


class Flexibilities(NamedTuple):
    """The flexibility of some triples, as estimated from their texts."""

    values: np.ndarray
    noise: np.ndarray
    """An estimate of each value's sampling variance."""

    @classmethod
    def of(cls, texts: np.ndarray, reverse_texts: np.ndarray) -> "Flexibilities":
        """Estimate them from the texts that have each order, of which there must be four in all.

        >>> Flexibilities.of(np.array([5, 5]), np.array([0, 1])).values.round(2).tolist()
        [0.0, 0.33]
        """
        usual, reverse = texts.astype(float), reverse_texts.astype(float)
        total = usual + reverse
        values = 2 * usual * reverse / (total * (total - 1))
        # Two further texts give a second, independent estimate. The product of the two is unbiased
        # for the square of the true value.
        squares = values * 2 * (usual - 1) * (reverse - 1) / ((total - 2) * (total - 3))
        return cls(values, values**2 - squares)

    def span(self, covariates: np.ndarray) -> float:
        """Return what turns a slope on these values into the gap from a fixed to a free order.

        Noise in a predictor flattens its slope, which could make a real effect seem too small. So
        the slope is divided by the reliability: the share of the values' variance that is no noise.
        The result is NaN if they are nearly all noise.
        """
        design = np.column_stack([np.ones(len(self.values)), covariates])
        residuals = self.values - design @ np.linalg.lstsq(design, self.values)[0]
        reliability = 1 - self.noise.sum() / max(residuals @ residuals, 1e-12)
        return FREE_ORDER / reliability if reliability >= _LEAST_RELIABILITY else np.nan


def graded_covariates(frequencies: np.ndarray, texts: np.ndarray) -> np.ndarray:
    """Add the texts of each triple's commoner order to its `aans.frequency_covariates`."""
    return np.column_stack([frequencies, np.log(texts), np.log(texts) ** 2])


def graded_tests(
    space: StoredSpace,
    models: Mapping[str, Model],
    model_names: Sequence[str],
    triples: Rows,
    significance: float,
    leeway: float,
) -> tuple[Rows, Battery | None]:
    """Return the rows of the table `graded_tests`, and its tests for the placebo if there are any.

    `triples` are rows of the table `graded_triples`. `model_names` are the models that were asked
    for, of which `models` has those that could be fitted.
    """
    rows = [row for row in triples if row["texts"] >= max(FEWEST_TEXTS, row["reverse_texts"])]
    aans = []
    if can_be_tested(np.array([row["reverse_texts"] for row in rows])):
        candidates = [(row, _as_aan(space, row)) for row in rows]
        usable = [(row, aan) for row, aan in candidates if aan and not obstacle(space, models, aan)]
        rows, aans = [row for row, _ in usable], [aan for _, aan in usable]
    texts, reverse_texts = (np.array([r[n] for r in rows], int) for n in ("texts", "reverse_texts"))
    counts = {"items": len(rows), "reversed_items": np.count_nonzero(reverse_texts)}
    other_keys = [("corp", "delta_pmi_free"), ("corp", "pmi_gap")]
    other_keys += [(model, "approximation") for model in model_names]
    sizes = family_sizes(["corp", *model_names], other_keys, paper.GRADED)

    def untested(note: str) -> tuple[Rows, None]:
        return with_families({key: counts | {"note": note} for key in sizes}, paper.GRADED), None

    if not can_be_tested(reverse_texts):
        return untested(
            f"Too few to test. It takes {FEWEST_TRIPLES} triples that are each in {FEWEST_TEXTS} "
            f"texts, with {FEWEST_REVERSED} of them reversed at least once; there are "
            f"{counts['items']:,}, with {counts['reversed_items']:,}."
        )
    covariates = graded_covariates(frequencies_of(space, aans), texts)
    flexibilities = Flexibilities.of(texts, reverse_texts)
    if np.isnan(span := flexibilities.span(covariates)):
        return untested("The triples differ in how often they are reversed only as chance would.")
    columns = DistinctTriples(measure(space, models, aans), covariates).columns
    battery = Battery(
        aans,
        columns,
        sizes,
        significance,
        covariates=covariates,
        leeway=leeway,
        grades=flexibilities.values / span,
    )
    tests, unfitted = battery.rows(), {"note": "The model could not be fitted."}
    results = {key: counts | tests.get(key, unfitted) for key in sizes}
    return with_families(results, paper.GRADED), battery


def _as_aan(space: StoredSpace, row: dict) -> AAN | None:
    """Return a triple's commoner order, which has no class here, or None if it has no vector."""
    words = row["first"], row["second"], row["noun"]
    item = space.phrase(*words)
    return None if item is None else AAN(item, *words, "", row["count"], row["reverse_count"])
