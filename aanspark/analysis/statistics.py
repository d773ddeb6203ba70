"""Two-sided tests, effect sizes and intervals. What the data cannot support is None."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import stdtr

ROUNDING = 1e-12
"""Differences of measures below this are rounding noise."""
_WEIGHTS_AT_ONCE = 4_000_000

Interval = tuple[float, float] | tuple[None, None]


@dataclass(frozen=True)
class Result:
    t: float | None = None
    p: float | None = None
    df: float | None = None
    effect: float | None = None
    note: str | None = None

    def corrected(self, family_size: int, level: float) -> dict[str, Any]:
        """The columns of a table of tests, with Bonferroni's correction."""
        adjusted = None if self.p is None else min(1.0, self.p * family_size)
        significant = None if adjusted is None else adjusted < level
        return vars(self) | {"p_adjusted": adjusted, "significant": significant}


def welch(flexible: np.ndarray, rigid: np.ndarray) -> Result:
    """Welch's t and Cohen's d, positive when the first mean is the larger."""
    sizes = np.array([len(flexible), len(rigid)])
    if sizes.min() < 2:
        return Result(
            note=f"The test needs 2 AANs of each class; there are {sizes[0]} flexible "
            f"and {sizes[1]} rigid."
        )
    gap = flexible.mean() - rigid.mean()
    variances = np.array([flexible.var(ddof=1), rigid.var(ddof=1)])
    if variances.max() < ROUNDING**2:
        return _without_variance(gap, sizes.sum() - 2)
    errors = variances / sizes
    df = errors.sum() ** 2 / (errors**2 / (sizes - 1)).sum()
    spread = np.sqrt(variances @ (sizes - 1) / (sizes.sum() - 2))
    return _tested(gap / np.sqrt(errors.sum()), df, gap / spread)


def paired(differences: np.ndarray) -> Result:
    """The paired t, and the mean difference over its standard deviation."""
    size = len(differences)
    if size < 2:
        return Result(note=f"The test needs 2 AANs; it has {size}.")
    gap, spread = differences.mean(), differences.std(ddof=1)
    if spread < ROUNDING:
        return _without_variance(gap, size - 1)
    return _tested(gap / spread * np.sqrt(size), size - 1, gap / spread)


def spearman(similarities: np.ndarray, ratings: np.ndarray) -> dict[str, Any]:
    """The columns `rho`, `p` and `note`."""
    # Imported late: a run with nothing left to do should not wait for it.
    from scipy.stats import spearmanr

    if len(ratings) < 3:
        return {"rho": None, "p": None, "note": "Fewer than 3 ratings have vectors."}
    # A word's cosine with itself is 1 but for rounding, which must not break ties.
    scale = np.abs(similarities).max()
    similarities = np.round(similarities / scale, 12) if scale else similarities
    if np.ptp(similarities) == 0 or np.ptp(ratings) == 0:
        return {"rho": None, "p": None, "note": "The similarities or the ratings are all equal."}
    result = spearmanr(similarities, ratings)
    return {"rho": float(result.statistic), "p": float(result.pvalue), "note": None}


@dataclass(frozen=True)
class Bootstrap:
    """95% percentile intervals from resampling whole clusters of rows. Each method takes a list
    of columns, with a value for each row, and gives an interval for each."""

    clusters: np.ndarray
    """A label for each row."""
    resamples: int
    seed: int

    def means(self, columns: Sequence[np.ndarray]) -> list[Interval]:
        everything = np.ones(len(self.clusters), bool)
        if not self._possible(columns, everything):
            return [(None, None)] * len(columns)
        ((_, mean, _),) = self._moments(columns, everything)
        return _intervals(mean)

    def paired_effects(self, columns: Sequence[np.ndarray]) -> list[Interval]:
        everything = np.ones(len(self.clusters), bool)
        if not self._possible(columns, everything):
            return [(None, None)] * len(columns)
        ((size, mean, squares),) = self._moments(columns, everything)
        return _intervals(_standardised(mean, squares, size - 1))

    def two_sample_effects(
        self, columns: Sequence[np.ndarray], first: np.ndarray
    ) -> list[Interval]:
        """For Cohen's d of the rows where `first` is true against the others."""
        if not self._possible(columns, first, ~first):
            return [(None, None)] * len(columns)
        (n1, mean1, squares1), (n2, mean2, squares2) = self._moments(columns, first, ~first)
        return _intervals(_standardised(mean1 - mean2, squares1 + squares2, n1 + n2 - 2))

    def _possible(self, columns: Sequence[np.ndarray], *samples: np.ndarray) -> bool:
        return bool(columns) and all(len(np.unique(self.clusters[s])) > 1 for s in samples)

    def _moments(
        self, columns: Sequence[np.ndarray], *samples: np.ndarray
    ) -> list[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """Each sample's size, means and sums of squared deviations, a row for each resample."""
        values = np.column_stack(columns)
        centres = [values[sample].mean(axis=0) for sample in samples]
        powers = np.hstack([
            (values - centre) ** power * sample[:, None]
            for sample, centre in zip(samples, centres, strict=True)
            for power in range(3)
        ])  # fmt: skip
        sums = np.split(self._resampled_sums(powers), 3 * len(samples), axis=1)
        moments = []
        for size, linear, square, centre in zip(
            sums[::3], sums[1::3], sums[2::3], centres, strict=True
        ):
            shift = np.divide(linear, size, out=np.full_like(size, np.nan), where=size > 0)
            squares = square - linear * shift
            moments.append((size, centre + shift, np.where(squares > square * 1e-10, squares, 0)))
        return moments

    def _resampled_sums(self, values: np.ndarray) -> np.ndarray:
        """A resample's sums follow from the clusters' sums and how often it draws each."""
        labels, places = np.unique(self.clusters, return_inverse=True)
        count = len(labels)
        totals = np.zeros((count, values.shape[1]))
        np.add.at(totals, places, values)
        random, step, sums = np.random.default_rng(self.seed), _WEIGHTS_AT_ONCE // count + 1, []
        for start in range(0, self.resamples, step):
            draws = random.integers(count, size=(min(step, self.resamples - start), count))
            sums.append(np.array([np.bincount(d, minlength=count) for d in draws], float) @ totals)
        return np.vstack(sums)


def _standardised(gap: np.ndarray, squares: np.ndarray, freedom: np.ndarray) -> np.ndarray:
    spread = np.sqrt(squares / np.maximum(freedom, 1))
    without_spread = np.where(np.abs(gap) < ROUNDING, 0.0, np.nan)
    return np.divide(gap, spread, out=without_spread, where=spread >= ROUNDING)


def _intervals(estimates: np.ndarray) -> list[Interval]:
    """There is none where more resamples have no estimate than would lie in one tail."""
    intervals: list[Interval] = []
    for column in estimates.T:
        if np.isnan(column).mean() > 0.025:
            intervals.append((None, None))
        else:
            low, high = np.nanpercentile(column, [2.5, 97.5])
            intervals.append((float(low), float(high)))
    return intervals


def _tested(t: float, df: float, effect: float) -> Result:
    return Result(float(t), float(2 * stdtr(df, -abs(t))), float(df), float(effect))


def _without_variance(gap: float, df: int) -> Result:
    if abs(gap) < ROUNDING:
        return Result(0.0, 1.0, float(df), 0.0)
    return Result(note="The values do not vary, so t is undefined.")
