"""The result tables, which compare the models, the two classes of AANs and the two orders.

`ResultTables` has a method for each table. A table's tests form a `Battery`, and their p-values are
adjusted by Bonferroni's correction within families. The tests that the paper made are one family
and those that we added are another, so adding a model or a measure does not weaken the replication.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from math import comb
from typing import Any

import numpy as np

from aanspark.replication import paper
from aanspark.replication.aans import AAN, DistinctTriples, Key, Measured, clusters_of
from aanspark.replication.measures import VECTOR_MEASURES
from aanspark.replication.statistics import ClusteredSample, share_interval
from aanspark.space.similarity import similarity

Rows = list[dict[str, Any]]

NMF_LEEWAY = 0.5
"""How far another, equally good NMF moves a borderline robust t: see `benchmarks/stability.py`."""

_PMI_KEYS = [("corp", "delta_pmi"), ("corp", "delta_pmi_free")]
_CONTROLLED_PMI_KEYS = [("corp", "delta_pmi_free"), ("corp", "pmi_gap")]
_CONTROLLED_PAPER_KEYS = {
    *(key for key in paper.FLEXIBLE_VS_RIGID if key not in _PMI_KEYS),
    *_CONTROLLED_PMI_KEYS,
    *((model, "approximation") for model in paper.MODELS),
}
"""The rows of the controlled table that bear on the paper's claims."""
_CELLS_AT_ONCE = 3_000_000


@dataclass(frozen=True)
class Battery:
    """The tests of one table, which the placebo repeats under random labels."""

    aans: list[AAN]
    columns: Mapping[Any, np.ndarray]
    """For each test, a value for each AAN."""
    family_sizes: Mapping[Any, int]
    """For each test, the number of tests in its family."""
    significance: float
    flexible: np.ndarray | None = None
    """Which AANs are flexible. Without it, each column's mean is tested against zero instead."""
    covariates: np.ndarray | None = None
    """A row for each AAN, with what the tests between the classes hold fixed."""
    leeway: float = 0.0
    """How far a robust t might move if the vector space were another, equally good one."""
    grades: np.ndarray | None = None
    """A number for each AAN, in place of `flexible`. Each column's slope on it is then tested."""

    @cached_property
    def sample(self) -> ClusteredSample:
        values = np.array(list(self.columns.values()), float)
        shape = len(self.columns), len(self.aans)
        by_aan = np.ascontiguousarray(values.reshape(shape).T)
        return ClusteredSample(by_aan, clusters_of(self.aans), self.covariates)

    def adjusted(self, p: np.ndarray) -> np.ndarray:
        """Apply Bonferroni's correction. The last axis of `p` has a value for each test."""
        return np.minimum(1, p * [self.family_sizes[key] for key in self.columns])

    def rows(self) -> dict[Any, dict[str, Any]]:
        """Return each test's row. A test is `firm` if it stays significant despite the leeway."""
        sample, flexible = self.sample, self.flexible
        if self.grades is not None:
            tests = sample.slopes(self.grades[None])
        else:
            tests = sample.means() if flexible is None else sample.differences(flexible[None])
        rows = tests.rows()
        # The measures of association come from counts, so they do not depend on the space.
        from_counts = _PMI_KEYS + _CONTROLLED_PMI_KEYS
        leeway = np.array([0.0 if key in from_counts else self.leeway for key in self.columns])
        adjusted = self.adjusted(np.vstack([tests.p, tests.p_at_worst(leeway)]))
        for row, (p, worst_p) in zip(rows, adjusted.T, strict=True):
            if row["p"] is not None:
                level = self.significance
                row |= {"p_adjusted": p, "significant": p < level, "firm": worst_p < level}
        return dict(zip(self.columns, rows, strict=True))


@dataclass(frozen=True)
class ResultTables:
    """Makes the rows of the result tables. Each public method is named after its table."""

    measured: Measured
    """The AANs to compare."""
    triples: DistinctTriples
    """One order of each of their triples, for the controlled table."""
    models: Sequence[str]
    """The models that were asked for. One that could not be fitted gets rows of nulls."""
    skipped: Mapping[str, str]
    """For each model that could not be fitted, the reason."""
    significance: float
    leeway: float = 0.0
    """See `Battery.leeway`."""

    @cached_property
    def batteries(self) -> dict[str, Battery]:
        """The tests of each table, by the table's name."""
        batteries = {
            "approximation": self._approximation_tests(),
            "model_comparisons": self._model_tests(),
            "flexible_vs_rigid": self._class_tests(),
            "flexible_vs_rigid_controlled": self._controlled_class_tests(),
            "attested_vs_unattested": self._order_tests(),
        }
        return {name: replace(battery, leeway=self.leeway) for name, battery in batteries.items()}

    @cached_property
    def _rigid(self) -> Measured:
        return self.measured.where(~self.measured.flexible)

    def _approximation_tests(self) -> Battery:
        measured, sizes = self.measured, dict.fromkeys(self.models, len(self.models))
        cosines = measured.approximation
        return Battery(measured.aans, cosines, sizes, self.significance, measured.flexible)

    def _model_tests(self) -> Battery:
        cosines = self.measured.approximation
        leads = {(b, a): cosines[b] - cosines[a] for a, b in combinations(cosines, 2)}
        added = [pair for pair in leads if not set(pair) <= set(paper.MODELS)]
        published = comb(len(paper.MODELS), 2)
        sizes = {pair: len(added) if pair in added else published for pair in leads}
        return Battery(self.measured.aans, leads, sizes, self.significance)

    def _class_tests(self) -> Battery:
        measured = self.measured
        sizes = family_sizes(["corp", *self.models], _PMI_KEYS, paper.FLEXIBLE_VS_RIGID)
        columns = measured.attested
        return Battery(measured.aans, columns, sizes, self.significance, measured.flexible)

    def _controlled_class_tests(self) -> Battery:
        triples = self.triples
        other_keys = _CONTROLLED_PMI_KEYS + [(model, "approximation") for model in self.models]
        return Battery(
            triples.measured.aans,
            triples.columns,
            family_sizes(["corp", *self.models], other_keys, _CONTROLLED_PAPER_KEYS),
            self.significance,
            triples.measured.flexible,
            triples.covariates,
        )

    def _order_tests(self) -> Battery:
        rigid = self._rigid
        gaps = {key: rigid.attested[key] - values for key, values in rigid.reversed.items()}
        sizes = family_sizes(self.models, _PMI_KEYS, paper.ATTESTED_VS_UNATTESTED)
        return Battery(rigid.aans, gaps, sizes, self.significance)

    def approximation(self, random_99th: float | None) -> Rows:
        """Return how close each model's AAN vectors are to the corpus's, overall and by class.

        `random_99th` is the baseline from `random_pair_percentile`, which every row repeats.
        """
        battery, flexible = self.batteries["approximation"], self.measured.flexible
        tests = battery.rows()
        means = dict(zip(tests, battery.sample.means().rows(), strict=True))
        rows: Rows = []
        for model in self.models:
            row: dict[str, Any] = {"model": model, "random_99th": random_99th}
            if model in self.skipped:
                rows.append(row | {"note": self.skipped[model]})
                continue
            values, mean = battery.columns[model], means[model]
            row |= {"all": _mean(values), "all_low": mean["low"], "all_high": mean["high"]}
            row |= {"flexible": _mean(values[flexible]), "rigid": _mean(values[~flexible])}
            row |= {"flexible_items": flexible.sum(), "rigid_items": (~flexible).sum()}
            rows.append(row | tests[model] | {"note": mean["note"] or tests[model]["note"]})
        return rows

    def model_comparisons(self) -> Rows:
        """Return a paired test for every two models of which comes closer to the corpus."""
        battery, rows = self.batteries["model_comparisons"], []
        for (model, other), row in battery.rows().items():
            family = "paper" if {model, other} <= set(paper.MODELS) else "added"
            leads = battery.columns[model, other]
            row |= {"model": model, "other": other, "family": family}
            rows.append(row | {"difference": _mean(leads), "items": len(leads)})
        return rows

    def flexible_vs_rigid(self) -> Rows:
        """Return a test between the two classes for each model and measure."""
        return self._class_rows("flexible_vs_rigid", paper.FLEXIBLE_VS_RIGID, self.measured)

    def flexible_vs_rigid_controlled(self) -> Rows:
        """Return the tests between the classes, with each triple once and frequency held fixed."""
        measured = self.triples.measured
        return self._class_rows("flexible_vs_rigid_controlled", _CONTROLLED_PAPER_KEYS, measured)

    def _class_rows(self, table: str, published: Collection[Key], measured: Measured) -> Rows:
        flexible = measured.flexible
        summaries = {
            key: {
                "flexible_mean": _mean(column[flexible]),
                "rigid_mean": _mean(column[~flexible]),
                "flexible_items": flexible.sum(),
                "rigid_items": (~flexible).sum(),
            }
            for key, column in self.batteries[table].columns.items()
        }
        return self._test_rows(table, published, summaries)

    def attested_vs_unattested(self) -> Rows:
        """Return a paired test of the rigid AANs against their reverses for each measure."""
        summaries = {
            key: {
                "attested_mean": _mean(self._rigid.attested[key]),
                "unattested_mean": _mean(column),
                "items": len(column),
            }
            for key, column in self._rigid.reversed.items()
        }
        return self._test_rows("attested_vs_unattested", paper.ATTESTED_VS_UNATTESTED, summaries)

    def _test_rows(
        self, table: str, published: Collection[Key], summaries: Mapping[Key, dict[str, Any]]
    ) -> Rows:
        """Join each test with its summary."""
        battery = self.batteries[table]
        tests = battery.rows()
        rows = {
            key: tests[key] | summaries[key] if key in tests else {"note": self.skipped[key[0]]}
            for key in battery.family_sizes
        }
        return with_families(rows, published)


def with_families(rows: Mapping[Key, dict[str, Any]], published: Collection[Key]) -> Rows:
    """Label each row with its model, measure and family. The paper's rows come first."""
    return [
        {"model": key[0], "measure": key[1], "family": "paper" if key in published else "added"}
        | rows[key]
        for key in sorted(rows, key=lambda key: key not in published)
    ]


def flexible_share(aans: list[AAN]) -> Rows:
    """Return the one row of `flexible_share`: the share of flexible AANs, with its interval."""
    flexible = np.array([aan.order_class == "flexible" for aan in aans], float)
    row = {"share": _mean(flexible), "items": len(aans)}
    return [row | share_interval(flexible, clusters_of(aans))]


def random_pair_percentile(vectors: np.ndarray, pairs: int, seed: int) -> float | None:
    """Return the 99th percentile of the cosines of `pairs` random pairs of different vectors."""
    count = len(vectors)
    if count < 2:
        return None
    random = np.random.default_rng(seed)
    left = random.integers(count, size=pairs)
    right = (left + random.integers(1, count, size=pairs)) % count
    step = max(1, _CELLS_AT_ONCE // vectors.shape[1])
    cosines = [
        similarity(vectors[left[start : start + step]], vectors[right[start : start + step]])
        for start in range(0, pairs, step)
    ]
    return float(np.percentile(np.concatenate(cosines), 99))


def family_sizes(
    models: Sequence[str], other_keys: list[Key], published: Collection[Key]
) -> dict[Key, int]:
    """Return the size of each test's family, for the models' vector measures and `other_keys`.

    The family of the `published` tests keeps its full size, whichever models are fitted.
    """
    keys = [(model, measure) for model in models for measure in VECTOR_MEASURES] + other_keys
    added = sum(key not in published for key in keys)
    return {key: len(published) if key in published else added for key in keys}


def _mean(values: np.ndarray) -> float | None:
    return float(values.mean()) if len(values) else None
