"""The rows of the tables that compare models, classes and orders."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from math import comb
from typing import Any

import numpy as np

from aanspark.replication import paper
from aanspark.replication.aans import AAN, Key, Measured, sharing
from aanspark.replication.measures import VECTOR_MEASURES
from aanspark.replication.statistics import Sample, share_interval
from aanspark.replication.triples import Triples
from aanspark.space.similarity import similarity

Rows = list[dict[str, Any]]

NMF_LEEWAY = 0.5
"""How far another, equally good NMF moves a borderline robust t: see `benchmarks/stability.py`."""

_PMI_KEYS = [("corp", "delta_pmi"), ("corp", "delta_pmi_free")]
_FREE_KEYS = [("corp", "delta_pmi_free"), ("corp", "pmi_gap")]
_JUDGING = {
    *(key for key in paper.FLEXIBLE_VS_RIGID if key not in _PMI_KEYS),
    *_FREE_KEYS,
    *((model, "approximation") for model in paper.MODELS),
}
"""The rows of the controlled table that bear on the paper's claims."""
_CELLS_AT_ONCE = 3_000_000


@dataclass(frozen=True)
class Battery:
    """The tests of one table, which the placebo repeats under other labels."""

    aans: list[AAN]
    columns: Mapping[Any, np.ndarray]
    """Each test's values, one for each AAN."""
    family_sizes: Mapping[Any, int]
    significance: float
    flexible: np.ndarray | None = None
    """If it is given the tests are between the classes, and otherwise of a mean against zero."""
    covariates: np.ndarray | None = None
    """What tests between the classes hold fixed."""
    leeway: float = 0.0
    """How far an equally good space may move a robust t."""

    @cached_property
    def sample(self) -> Sample:
        values = np.array(list(self.columns.values()), float)
        shape = len(self.columns), len(self.aans)
        by_aan = np.ascontiguousarray(values.reshape(shape).T)
        return Sample(by_aan, sharing(self.aans), self.covariates)

    def adjusted(self, p: np.ndarray) -> np.ndarray:
        """Bonferroni's correction."""
        return np.minimum(1, p * [self.family_sizes[key] for key in self.columns])

    def rows(self) -> dict[Any, dict[str, Any]]:
        sample, flexible = self.sample, self.flexible
        tests = sample.means() if flexible is None else sample.differences(flexible[None])
        rows = tests.rows()
        # The measures of association come from counts, whatever the space.
        leeway = [self.leeway * (key not in _PMI_KEYS + _FREE_KEYS) for key in self.columns]
        adjusted = self.adjusted(np.vstack([tests.p, tests.p_at_worst(np.array(leeway))]))
        for row, (p, worst) in zip(rows, adjusted.T, strict=True):
            if row["p"] is not None:
                level = self.significance
                row |= {"p_adjusted": p, "significant": p < level, "firm": worst < level}
        return dict(zip(self.columns, rows, strict=True))


@dataclass(frozen=True)
class Comparison:
    measured: Measured
    """The AANs to compare."""
    triples: Triples
    """Those of them that stand for their triples."""
    models: Sequence[str]
    """Those that were asked for. One that could not be fitted gets rows of nulls."""
    skipped: Mapping[str, str]
    """Why it could not."""
    significance: float
    leeway: float = 0.0

    @cached_property
    def batteries(self) -> dict[str, Battery]:
        """By the name of their table."""
        measured, rigid, level = self.measured, self._rigid, self.significance
        aans, flexible, cosines = measured.aans, measured.flexible, measured.approximation
        leads = {(b, a): cosines[b] - cosines[a] for a, b in combinations(cosines, 2)}
        added = [pair for pair in leads if not set(pair) <= set(paper.MODELS)]
        pairs = {p: len(added) if p in added else comb(len(paper.MODELS), 2) for p in leads}
        gaps = {key: rigid.attested[key] - values for key, values in rigid.reversed.items()}
        models = dict.fromkeys(self.models, len(self.models))
        classes = _family_sizes(["corp", *self.models], paper.FLEXIBLE_VS_RIGID)
        orders = _family_sizes(self.models, paper.ATTESTED_VS_UNATTESTED)
        others = _FREE_KEYS + [(model, "approximation") for model in self.models]
        once, controlled = self.triples, _family_sizes(["corp", *self.models], _JUDGING, others)
        batteries = {
            "approximation": Battery(aans, cosines, models, level, flexible),
            "model_comparisons": Battery(aans, leads, pairs, level),
            "flexible_vs_rigid": Battery(aans, measured.attested, classes, level, flexible),
            "flexible_vs_rigid_controlled": Battery(
                once.measured.aans,
                once.columns,
                controlled,
                level,
                once.measured.flexible,
                once.covariates,
            ),
            "attested_vs_unattested": Battery(rigid.aans, gaps, orders, level),
        }
        return {name: replace(one, leeway=self.leeway) for name, one in batteries.items()}

    @cached_property
    def _rigid(self) -> Measured:
        return self.measured.where(~self.measured.flexible)

    def approximation(self, random_99th: float | None) -> Rows:
        battery, flexible = self.batteries["approximation"], self.measured.flexible
        found = battery.rows()
        means = dict(zip(found, battery.sample.means().rows(), strict=True))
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
            rows.append(row | found[model] | {"note": mean["note"] or found[model]["note"]})
        return rows

    def model_comparisons(self) -> Rows:
        battery, rows = self.batteries["model_comparisons"], []
        for (model, other), row in battery.rows().items():
            family = "paper" if {model, other} <= set(paper.MODELS) else "added"
            gaps = battery.columns[model, other]
            row |= {"model": model, "other": other, "family": family}
            rows.append(row | {"difference": _mean(gaps), "items": len(gaps)})
        return rows

    def flexible_vs_rigid(self) -> Rows:
        return self._class_rows("flexible_vs_rigid", paper.FLEXIBLE_VS_RIGID, self.measured)

    def flexible_vs_rigid_controlled(self) -> Rows:
        return self._class_rows("flexible_vs_rigid_controlled", _JUDGING, self.triples.measured)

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
        """The paper's rows, then ours."""
        battery = self.batteries[table]
        found, rows = battery.rows(), []
        for key in sorted(battery.family_sizes, key=lambda key: key not in published):
            family = "paper" if key in published else "added"
            row = found[key] | summaries[key] if key in found else {"note": self.skipped[key[0]]}
            rows.append({"model": key[0], "measure": key[1], "family": family} | row)
        return rows


def flexible_share(aans: list[AAN]) -> Rows:
    flexible = np.array([aan.order_class == "flexible" for aan in aans], float)
    row = {"share": _mean(flexible), "items": len(aans)}
    return [row | share_interval(flexible, sharing(aans))]


def random_pair_percentile(vectors: np.ndarray, pairs: int, seed: int) -> float | None:
    """The 99th percentile of the cosines of random pairs of different rows."""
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


def _family_sizes(
    models: Sequence[str], published: Collection[Key], others: list[Key] = _PMI_KEYS
) -> dict[Key, int]:
    """The paper's family keeps its size whichever models are fitted."""
    keys = [(model, measure) for model in models for measure in VECTOR_MEASURES] + others
    added = sum(key not in published for key in keys)
    return {key: len(published) if key in published else added for key in keys}


def _mean(values: np.ndarray) -> float | None:
    return float(values.mean()) if len(values) else None
