"""Two-sided t tests, effect sizes and intervals for items that share words.

Every test is made twice. The plain test takes the items for independent: it is Welch's t test
between two classes, or the one-sample t test of a mean. The robust test divides the same estimate
by the standard error of the multiway cluster jackknife (see `jackknife`), and it is the one that
decides. A figure that the data cannot support is NaN in an array and None in a row.

Start at `ClusteredSample`. A labelling assigns a class or a sign to each of its items. Many
labellings are tested at once for the sake of the placebo.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from scipy.special import stdtr, stdtrit  # Student's t distribution function, and its inverse.

from aanspark.replication.jackknife import Clusters

ROUNDING = 1e-12
"""Differences of measures below this are rounding noise."""
FEWEST_ITEMS, FEWEST_PAIRS, FEWEST_WORDS = 10, 5, 5
"""The items, different pairs and different words that a robust test needs in each class."""
_COLLINEAR = 1e-9
"""The tolerance within which the covariates are taken to determine another column."""


class _Moments(NamedTuple):
    """The values in one class, summarised. Each array has a row for each labelling."""

    mean: np.ndarray
    variance: np.ndarray
    size: np.ndarray
    """The number of items, in a single column."""


@dataclass(frozen=True)
class TTests:
    """The results of many tests. The arrays' shape is (labellings, columns of values)."""

    estimate: np.ndarray
    """The mean, or the difference between the two classes' means."""
    spread: np.ndarray
    """The pooled standard deviation within the classes. `estimate / spread` is Cohen's d."""
    t: np.ndarray
    """This and the next two are the plain test."""
    df: np.ndarray
    p_plain: np.ndarray
    error: np.ndarray
    """The jackknife's standard error. The next three are the robust test, which uses it."""
    t_robust: np.ndarray
    df_robust: np.ndarray
    p: np.ndarray
    sizes: np.ndarray
    """Shape (labellings, classes, 3): the numbers of items, different pairs and different words."""
    confounded: bool = False
    """Whether the covariates alone determine the classes of the first labelling."""

    def rows(self) -> list[dict[str, Any]]:
        """Return a table row for each column's test under the first labelling.

        `low` and `high` bound the estimate's robust 95% interval, and the `effect` columns give the
        same in standard deviations. `note` says why there is no robust test, if there is none.
        """
        estimate, spread = self.estimate[0], self.spread[0]
        margin = self.error[0] * stdtrit(self.df_robust[0], 0.975)
        names = ("t", "df", "p_plain", "t_robust", "df_robust", "p")
        figures = {name: getattr(self, name)[0] for name in names}
        figures |= {
            "estimate": estimate,
            "deviation": spread,
            "effect": _ratio(estimate, spread),
            "low": estimate - margin,
            "effect_low": _ratio(estimate - margin, spread),
            "high": estimate + margin,
            "effect_high": _ratio(estimate + margin, spread),
        }
        rows = []
        for column in range(len(estimate)):
            row: dict[str, Any] = {
                name: None if np.isnan(values[column]) else float(values[column])
                for name, values in figures.items()
            }
            row["note"] = self._why_untested(column) if row["p"] is None else None
            rows.append(row)
        return rows

    def p_at_worst(self, leeway: np.ndarray) -> np.ndarray:
        """Return what `p` would be if each column's robust t were nearer to zero by its leeway."""
        return 2 * stdtr(self.df_robust, np.minimum(leeway - np.abs(self.t_robust), 0))

    def _why_untested(self, column: int) -> str:
        names = ["flexible AANs", "rigid AANs"] if self.sizes.shape[1] == 2 else ["items"]
        for name, (items, pairs, words) in zip(names, self.sizes[0], strict=True):
            if items < FEWEST_ITEMS or pairs < FEWEST_PAIRS or words < FEWEST_WORDS:
                return (
                    f"Too few to test. It takes {FEWEST_ITEMS} {name}, with {FEWEST_PAIRS} "
                    f"different pairs of {FEWEST_WORDS} different words; there are "
                    f"{items:.0f}, with {pairs:.0f} and {words:.0f}."
                )
        if self.confounded:
            return "Frequency alone tells the classes apart, so it cannot be held fixed."
        if np.isnan(self.t[0, column]):
            return "The values do not vary, so t is undefined."
        return f"The {' or the '.join(names)} all share a word, or vary only within pairs."


@dataclass(frozen=True)
class ClusteredSample:
    """Measurements of some items, together with the words that the items share."""

    values: np.ndarray
    """Shape (items, columns). Each column is tested separately."""
    clusters: Clusters
    covariates: np.ndarray | None = None
    """Shape (items, covariates). `differences` and `slopes` hold these fixed."""

    def means(self, keeps_sign: np.ndarray | None = None) -> TTests:
        """Test the mean of each column against zero.

        `keeps_sign`, of shape (labellings, items), is false where an item's values are to be
        negated. By default there is one labelling, which negates nothing.
        """
        if keeps_sign is None:
            keeps_sign = np.ones((1, len(self.values)), bool)
        signs, size = _signs(keeps_sign), np.full((len(keeps_sign), 1), len(self.values))
        items = _moments(size, signs @ self.values, (self.values**2).sum(axis=0))
        return self._against_zero(signs, items, np.sqrt(items.variance))

    def differences(self, flexible: np.ndarray) -> TTests:
        """Test each column's mean over the flexible items minus its mean over the others.

        `flexible` has the shape (labellings, items). With covariates, the estimate is instead the
        coefficient of `flexible` in a least-squares regression on it and on them (an analysis of
        covariance).
        """
        signs, classes = _signs(flexible), (~flexible).view(np.int8)
        if self.covariates is None:
            moments = _class_moments(self.values, flexible)
            return self._tests(signs, classes, moments, _pooled_deviation(moments), real_classes=2)

        # By the Frisch-Waugh-Lovell theorem, the coefficient stays the same if the covariates are
        # first regressed out of both the values and the labels. It is then a weighted sum of the
        # residuals, which is written here as a difference of two means, as the jackknife needs it.
        residuals, label_residuals = self._residuals(flexible)
        unexplained = np.vecdot(label_residuals, label_residuals)[:, None]
        flexible_count = flexible.sum(axis=1, keepdims=True)
        class_size = np.where(flexible, flexible_count, len(residuals) - flexible_count)
        divisor = np.where(unexplained > _COLLINEAR, unexplained, np.nan)
        signs = label_residuals * (class_size / divisor)
        moments = _class_moments(residuals, flexible, np.where(flexible, signs, -signs))
        spread = _pooled_deviation(_class_moments(residuals, flexible))
        controlled = ClusteredSample(residuals, self.clusters)
        tests = controlled._tests(signs, classes, moments, spread, real_classes=2)
        return replace(tests, confounded=unexplained[0, 0] <= _COLLINEAR)

    def slopes(self, grades: np.ndarray) -> TTests:
        """Test the coefficient of `grades` in a regression of each column on it and the covariates.

        `grades` has the shape (labellings, items). As in `differences`, the coefficient is a
        weighted mean of the residuals, and is tested as one.
        """
        residuals, grade_residuals = self._residuals(grades)
        unexplained = np.mean(grade_residuals**2, axis=1, keepdims=True)
        weights = grade_residuals / np.where(unexplained > ROUNDING, unexplained, np.nan)
        size = np.full((len(grades), 1), len(residuals))
        items = _moments(size, weights @ residuals, weights**2 @ residuals**2)
        spread = np.broadcast_to(residuals.std(axis=0), items.mean.shape)
        controlled = ClusteredSample(residuals, self.clusters)
        return controlled._against_zero(weights, items, np.where(spread < ROUNDING, 0, spread))

    def _residuals(self, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Regress the covariates out of the values, and out of each labelling."""
        assert self.covariates is not None
        design = np.column_stack([np.ones(len(self.values)), self.covariates])
        solver = np.linalg.pinv(design, rtol=_COLLINEAR)
        residuals = self.values - design @ (solver @ self.values)
        return residuals, labels - (labels @ solver.T) @ design.T

    def _against_zero(self, signs: np.ndarray, items: _Moments, spread: np.ndarray) -> TTests:
        # Welch's test against a class of constant zeros is the one-sample test.
        zeros = _Moments(items.mean * 0, items.variance * 0, np.full_like(items.size, 2))
        classes = np.zeros(signs.shape, np.int8)
        return self._tests(signs, classes, (items, zeros), spread, real_classes=1)

    @np.errstate(invalid="ignore", divide="ignore")
    def _tests(
        self,
        signs: np.ndarray,
        classes: np.ndarray,
        moments: tuple[_Moments, _Moments],
        spread: np.ndarray,
        real_classes: int,
    ) -> TTests:
        """Make the plain and the robust test of the first class's mean minus the second's.

        `signs` and `classes` are as in `Clusters.errors`. `real_classes` is 1 if the second class
        has no items and only stands for zero.
        """
        (mean1, variance1, n1), (mean2, variance2, n2) = moments
        estimate = np.where(np.abs(mean1 - mean2) < ROUNDING, 0, mean1 - mean2)

        # Welch's test, with the Welch-Satterthwaite degrees of freedom.
        variance = variance1 / n1 + variance2 / n2
        t = estimate / np.sqrt(variance)
        first_share = np.nan_to_num(variance1 / n1 / variance, nan=1)
        df = 1 / (first_share**2 / (n1 - 1) + (1 - first_share) ** 2 / (n2 - 1))
        # Values that do not vary give t = 0 and p = 1 if the estimate is zero, and NaN otherwise.
        is_constant = spread == 0
        t = np.where(is_constant, _ratio(estimate, spread), t)
        p_plain = np.where(is_constant, t + 1, 2 * stdtr(df, -np.abs(t)))
        df = np.where(np.isnan(t), np.nan, df)

        # The robust test.
        signed_means = np.stack([mean1, -mean2], axis=1)
        errors = self.clusters.errors(self.values, signs, classes, signed_means)
        sizes = np.stack([np.hstack([n1, n2]), errors.pairs, errors.words], axis=2)
        sizes = sizes[:, :real_classes]
        fewest = (FEWEST_ITEMS, FEWEST_PAIRS, FEWEST_WORDS)
        has_enough = np.asarray((sizes >= fewest).all(axis=(1, 2)))
        error = np.where(errors.error < ROUNDING, 0, errors.error)
        t_robust = np.where(has_enough[:, None] & ~np.isnan(t), _ratio(estimate, error), np.nan)
        error, df_robust = np.where(np.isnan(t_robust), np.nan, [error, errors.df])
        p = 2 * stdtr(df_robust, -np.abs(t_robust))
        return TTests(estimate, spread, t, df, p_plain, error, t_robust, df_robust, p, sizes)


def spearman(
    similarities: np.ndarray, ratings: np.ndarray, words: Sequence[frozenset]
) -> dict[str, Any]:
    """Return Spearman's rank correlation, as `rho` with its interval, `p`, `p_plain` and `note`.

    `words` holds the words of each rated pair. `p` allows for pairs that share a word or were
    rated several times, whereas `p_plain` takes the ratings for independent.
    """
    from scipy.stats import rankdata, spearmanr, zscore  # This import is slow.

    if len(ratings) < 3:
        return {"rho": None, "p": None, "note": "Fewer than 3 ratings have vectors."}
    # A word's cosine with itself is 1 except for rounding errors, which must not break ties.
    scale = np.abs(similarities).max()
    similarities = np.round(similarities / scale, 12) if scale else similarities
    if np.ptp(similarities) == 0 or np.ptp(ratings) == 0:
        return {"rho": None, "p": None, "note": "The similarities or the ratings are all equal."}
    rho, p_plain = map(float, spearmanr(similarities, ratings))
    # Rho is the mean product of the standardised ranks, so it can be tested like any other mean.
    products = zscore(rankdata(similarities)) * zscore(rankdata(ratings))
    (row,) = ClusteredSample(products[:, None], Clusters.of(words)).means().rows()
    bounds = {f"rho_{end}": row[end] and np.clip(row[end], -1, 1) for end in ("low", "high")}
    return {"rho": rho, "p": row["p"], "p_plain": p_plain, "note": row["note"]} | bounds


def share_interval(flags: np.ndarray, clusters: Clusters) -> dict[str, Any]:
    """Return a 95% interval for the share of ones among `flags`, which are each 0 or 1.

    It is Wilson's score interval with the effective sample size: the number of independent items
    that would give the jackknife's standard error. The result has the columns `share_low` and
    `share_high`, or else a `note` that says why there is no interval.
    """
    all_equal = len(flags) > 0 and np.ptp(flags) == 0
    # A constant column can be tested only if it is zero, and its degrees of freedom are needed.
    values = np.zeros_like(flags) if all_equal else flags
    tests = ClusteredSample(values[:, None], clusters).means()
    (row,) = tests.rows()
    if row["note"]:
        return {"note": row["note"]}
    share, df = flags.mean(), row["df_robust"]
    # Equal flags show no variance, so they count only as the effective number of their words.
    size = df if all_equal else min(share * (1 - share) / tests.error.item() ** 2, len(flags))
    pull = stdtrit(df, 0.975) ** 2 / size  # How strongly the centre is drawn towards one half.
    margin = np.sqrt(pull * share * (1 - share) + pull**2 / 4)
    low, high = np.clip((share + pull / 2 + np.array([-margin, margin])) / (1 + pull), 0, 1)
    return {"share_low": low, "share_high": high}


def _class_moments(
    values: np.ndarray, in_first: np.ndarray, weights: np.ndarray | None = None
) -> tuple[_Moments, _Moments]:
    """Return the moments of `weights * values` in the first class and in the second.

    `in_first` and `weights` have the shape (labellings, items).
    """
    # Each array of sums has the sums of the values, followed by the sums of their squares.
    if weights is None:
        powers = np.hstack([values, values**2])
        first_sums, all_sums = in_first @ powers, powers.sum(axis=0)
    else:
        first_weights = weights * in_first
        first_sums = np.hstack([first_weights @ values, first_weights**2 @ values**2])
        all_sums = np.hstack([weights @ values, weights**2 @ values**2])
    first_size = in_first.sum(axis=1, keepdims=True)
    return (
        _moments(first_size, *np.hsplit(first_sums, 2)),
        _moments(len(values) - first_size, *np.hsplit(all_sums - first_sums, 2)),
    )


def _pooled_deviation(moments: tuple[_Moments, _Moments]) -> np.ndarray:
    (_, variance1, n1), (_, variance2, n2) = moments
    return np.sqrt((variance1 * (n1 - 1) + variance2 * (n2 - 1)) / np.maximum(n1 + n2 - 2, 1))


def _signs(positive: np.ndarray) -> np.ndarray:
    """Map true to 1 and false to -1."""
    return positive.view(np.int8) * np.int8(2) - np.int8(1)


@np.errstate(invalid="ignore", divide="ignore")
def _moments(size: np.ndarray, sums: np.ndarray, sums_of_squares: np.ndarray) -> _Moments:
    """Return the mean and sample variance. A variance that is only rounding noise becomes 0."""
    mean = sums / np.where(size > 0, size, np.nan)
    deviations = sums_of_squares - sums * mean
    is_noise = deviations < np.maximum(sums_of_squares * ROUNDING, size * ROUNDING**2)
    variance = np.where(is_noise, 0, deviations) / np.where(size > 1, size - 1, np.nan)
    return _Moments(mean, variance, size)


@np.errstate(invalid="ignore", divide="ignore")
def _ratio(values: np.ndarray, scale: np.ndarray) -> np.ndarray:
    """Return `values / scale`, where 0 / 0 is 0 and anything else over 0 is NaN."""
    return np.where(scale == 0, np.where(values == 0, 0, np.nan), values / scale)
