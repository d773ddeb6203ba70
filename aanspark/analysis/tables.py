"""The rows of the tables that compare models, classes and orders."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from math import comb
from typing import Any

import numpy as np

from aanspark.analysis import paper
from aanspark.analysis.aans import Key, Measured
from aanspark.analysis.measures import VECTOR_MEASURES
from aanspark.analysis.statistics import Bootstrap, Interval, Result, paired, welch
from aanspark.space.similarity import similarity

Rows = list[dict[str, Any]]

_PMI_KEYS = [("corp", "delta_pmi"), ("corp", "delta_pmi_free")]
_NO_INTERVAL = "There are too few pairs of adjectives for an interval."
_CELLS_AT_ONCE = 3_000_000


@dataclass(frozen=True)
class Comparison:
    measured: Measured
    """The AANs to compare."""
    models: Sequence[str]
    """Those that were asked for. One that could not be fitted gets rows of nulls."""
    skipped: Mapping[str, str]
    """Why it could not."""
    significance: float
    resamples: int
    seed: int

    def approximation(self, random_99th: float | None) -> Rows:
        cosines, flexible = self.measured.approximation, self.measured.flexible
        found = self._bootstrap(self.measured).means(list(cosines.values()))
        intervals = dict(zip(cosines, found, strict=True))
        rows: Rows = []
        for model in self.models:
            row: dict[str, Any] = {"model": model, "random_99th": random_99th}
            if model in self.skipped:
                rows.append(row | {"note": self.skipped[model]})
                continue
            values, (low, high) = cosines[model], intervals[model]
            result = _noting(welch(values[flexible], values[~flexible]), intervals[model])
            row |= {"all": _mean(values), "all_low": low, "all_high": high}
            row |= {"flexible": _mean(values[flexible]), "rigid": _mean(values[~flexible])}
            row |= {"flexible_items": flexible.sum(), "rigid_items": (~flexible).sum()}
            rows.append(row | result.corrected(len(self.models), self.significance))
        return rows

    def model_comparisons(self) -> Rows:
        cosines = self.measured.approximation
        pairs = list(combinations(cosines, 2))
        added = [pair for pair in pairs if not set(pair) <= set(paper.MODELS)]
        sizes = {"paper": comb(len(paper.MODELS), 2), "added": len(added)}
        rows = []
        for other, model in pairs:
            family = "added" if (other, model) in added else "paper"
            gaps = cosines[model] - cosines[other]
            row = {"model": model, "other": other, "family": family}
            row |= paired(gaps).corrected(sizes[family], self.significance)
            rows.append(row | {"difference": _mean(gaps), "items": len(gaps)})
        return rows

    def flexible_vs_rigid(self) -> Rows:
        values, flexible = self.measured.attested, self.measured.flexible
        bootstrap = self._bootstrap(self.measured)
        intervals = bootstrap.two_sample_effects(list(values.values()), flexible)
        found = {}
        for (key, column), interval in zip(values.items(), intervals, strict=True):
            summary = {
                "flexible_mean": _mean(column[flexible]),
                "rigid_mean": _mean(column[~flexible]),
                "flexible_items": flexible.sum(),
                "rigid_items": (~flexible).sum(),
            }
            found[key] = (welch(column[flexible], column[~flexible]), interval, summary)
        return self._test_rows(["corp", *self.models], paper.FLEXIBLE_VS_RIGID, found)

    def attested_vs_unattested(self) -> Rows:
        rigid = self.measured.where(~self.measured.flexible)
        gaps = {key: rigid.attested[key] - values for key, values in rigid.reversed.items()}
        intervals = self._bootstrap(rigid).paired_effects(list(gaps.values()))
        found = {}
        for (key, column), interval in zip(gaps.items(), intervals, strict=True):
            summary = {
                "attested_mean": _mean(rigid.attested[key]),
                "unattested_mean": _mean(rigid.reversed[key]),
                "items": len(column),
            }
            found[key] = (paired(column), interval, summary)
        return self._test_rows(self.models, paper.ATTESTED_VS_UNATTESTED, found)

    def _test_rows(
        self,
        models: Sequence[str],
        published: Mapping[Key, float],
        found: Mapping[Key, tuple[Result, Interval, dict[str, Any]]],
    ) -> Rows:
        """The paper's rows, then ours. Its family keeps its size whichever models are fitted."""
        keys = [(model, measure) for model in models for measure in VECTOR_MEASURES] + _PMI_KEYS
        sizes = {"paper": len(published), "added": sum(key not in published for key in keys)}
        rows = []
        for key in sorted(keys, key=lambda key: key not in published):
            family = "paper" if key in published else "added"
            row: dict[str, Any] = {"model": key[0], "measure": key[1], "family": family}
            if key not in found:
                rows.append(row | {"note": self.skipped[key[0]]})
                continue
            result, interval, summary = found[key]
            row |= _noting(result, interval).corrected(sizes[family], self.significance)
            rows.append(row | summary | {"effect_low": interval[0], "effect_high": interval[1]})
        return rows

    def _bootstrap(self, measured: Measured) -> Bootstrap:
        """AANs that share their two adjectives, in either order, are drawn together."""
        pairs: dict[frozenset[str], int] = {}
        clusters = [
            pairs.setdefault(frozenset((aan.first, aan.second)), len(pairs))
            for aan in measured.aans
        ]
        return Bootstrap(np.array(clusters, np.int64), self.resamples, self.seed)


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


def _noting(result: Result, interval: Interval) -> Result:
    return replace(result, note=_NO_INTERVAL) if not result.note and None in interval else result


def _mean(values: np.ndarray) -> float | None:
    return float(values.mean()) if len(values) else None
