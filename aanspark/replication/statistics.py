"""Two-sided tests, effect sizes and intervals. What the data cannot support is NaN in an array
and None in a row."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.special import stdtr, stdtrit

from aanspark.replication.jackknife import Sharing

ROUNDING = 1e-12
"""Differences of measures below this are rounding noise."""
FEWEST_ITEMS, FEWEST_PAIRS, FEWEST_WORDS = 10, 5, 5
"""What a test needs, in each class."""
_COLLINEAR = 1e-9

Classes = Sequence[tuple[np.ndarray, np.ndarray, np.ndarray]]
"""The mean, variance and size of each of two classes."""


@dataclass(frozen=True)
class Tests:
    """Each array has a row for each labelling, and a column for each column of values."""

    estimate: np.ndarray
    spread: np.ndarray
    """The standard deviation of the items, within their classes."""
    t: np.ndarray
    df: np.ndarray
    p_plain: np.ndarray
    error: np.ndarray
    t_robust: np.ndarray
    df_robust: np.ndarray
    p: np.ndarray
    sizes: np.ndarray
    """By labelling and class: the items, pairs and words."""
    confounded: bool = False
    """Whether the covariates give away the first labelling."""

    def rows(self) -> list[dict[str, Any]]:
        """The tests under the first labelling, with 95% intervals."""
        estimate, margin = self.estimate[0], self.error[0] * stdtrit(self.df_robust[0], 0.975)
        names = ("t", "df", "p_plain", "t_robust", "df_robust", "p")
        columns = {name: getattr(self, name)[0] for name in names}
        for name, effect, values in (
            ("estimate", "effect", estimate),
            ("low", "effect_low", estimate - margin),
            ("high", "effect_high", estimate + margin),
        ):
            columns |= {name: values, effect: _ratio(values, self.spread[0])}
        return [
            {name: None if np.isnan(v[place]) else float(v[place]) for name, v in columns.items()}
            | {"note": self._obstacle(place) if np.isnan(self.p[0, place]) else None}
            for place in range(len(estimate))
        ]

    def p_at_worst(self, leeway: np.ndarray) -> np.ndarray:
        """If each column's robust t were nearer to zero by so much."""
        return 2 * stdtr(self.df_robust, np.minimum(leeway - np.abs(self.t_robust), 0))

    def _obstacle(self, column: int) -> str:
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
class Sample:
    values: np.ndarray
    """A row for each item, and a column for each test."""
    sharing: Sharing
    covariates: np.ndarray | None = None
    """A row for each item. `differences` holds their columns fixed."""

    def means(self, kept: np.ndarray | None = None) -> Tests:
        """Each mean against zero. A row of `kept` is false where a value's sign is to be turned."""
        kept = np.ones((1, len(self.values)), bool) if kept is None else kept
        signs, size = _signs(kept), np.full((len(kept), 1), len(self.values))
        mean, variance = _moments(size, signs @ self.values, (self.values**2).sum(axis=0))
        # Against a constant, Welch's test is the one-sample test.
        classes = (mean, variance, size), (mean * 0, variance * 0, np.full_like(size, 2))
        return self._tests(signs, np.zeros_like(signs), classes, np.sqrt(variance), 1)

    def differences(self, flexible: np.ndarray) -> Tests:
        """The mean where a row of `flexible` is true, minus the mean where it is false.

        With covariates it is the class's coefficient in a least-squares fit with them, which is
        the same difference of their residuals' means, once each item has its weight.
        """
        signs, labels = _signs(flexible), (~flexible).view(np.int8)
        if self.covariates is None:
            classes = _classes(self.values, flexible)
            return self._tests(signs, labels, classes, _spread(classes), 2)
        design = np.column_stack([np.ones(len(self.values)), self.covariates])
        solver = np.linalg.pinv(design, rtol=_COLLINEAR)
        residuals = self.values - design @ (solver @ self.values)
        surprise = flexible - (flexible @ solver.T) @ design.T
        left = np.vecdot(surprise, surprise)[:, None]
        n1 = flexible.sum(axis=1, keepdims=True)
        sizes = np.where(flexible, n1, len(residuals) - n1)
        signs = surprise * (sizes / np.where(left > _COLLINEAR, left, np.nan))
        classes = _classes(residuals, flexible, np.where(flexible, signs, -signs))
        spread = _spread(_classes(residuals, flexible))
        tests = Sample(residuals, self.sharing)._tests(signs, labels, classes, spread, 2)
        return replace(tests, confounded=left[0, 0] <= _COLLINEAR)

    @np.errstate(invalid="ignore", divide="ignore")
    def _tests(
        self,
        signs: np.ndarray,
        labels: np.ndarray,
        classes: Classes,
        spread: np.ndarray,
        count: int,
    ) -> Tests:
        """The first `count` of `classes` are of items. The plain test is Welch's."""
        (mean1, variance1, n1), (mean2, variance2, n2) = classes
        estimate = np.where(np.abs(mean1 - mean2) < ROUNDING, 0, mean1 - mean2)
        variance = variance1 / n1 + variance2 / n2
        t, share = estimate / np.sqrt(variance), np.nan_to_num(variance1 / n1 / variance, nan=1)
        df = 1 / (share**2 / (n1 - 1) + (1 - share) ** 2 / (n2 - 1))
        flat = spread == 0
        t = np.where(flat, _ratio(estimate, spread), t)
        p_plain = np.where(flat, t + 1, 2 * stdtr(df, -np.abs(t)))
        df = np.where(np.isnan(t), np.nan, df)

        errors = self.sharing.errors(self.values, signs, labels, np.stack([mean1, -mean2], axis=1))
        sizes = np.stack([np.hstack([n1, n2]), errors.pairs, errors.words], axis=2)[:, :count]
        enough = (sizes >= (FEWEST_ITEMS, FEWEST_PAIRS, FEWEST_WORDS)).min(axis=(1, 2))
        error = np.where(errors.error < ROUNDING, 0, errors.error)
        t_robust = np.where(enough[:, None] & ~np.isnan(t), _ratio(estimate, error), np.nan)
        error, df_robust = np.where(np.isnan(t_robust), np.nan, [error, errors.df])
        p = 2 * stdtr(df_robust, -np.abs(t_robust))
        return Tests(estimate, spread, t, df, p_plain, error, t_robust, df_robust, p, sizes)


def spearman(
    similarities: np.ndarray, ratings: np.ndarray, words: Sequence[frozenset]
) -> dict[str, Any]:
    """The columns `rho`, `p`, `p_plain` and `note`. `words` has those of each rated pair."""
    from scipy.stats import rankdata, spearmanr, zscore

    if len(ratings) < 3:
        return {"rho": None, "p": None, "note": "Fewer than 3 ratings have vectors."}
    # A word's cosine with itself is 1 but for rounding, which must not break ties.
    scale = np.abs(similarities).max()
    similarities = np.round(similarities / scale, 12) if scale else similarities
    if np.ptp(similarities) == 0 or np.ptp(ratings) == 0:
        return {"rho": None, "p": None, "note": "The similarities or the ratings are all equal."}
    rho, p_plain = map(float, spearmanr(similarities, ratings))
    products = zscore(rankdata(similarities)) * zscore(rankdata(ratings))  # Their mean is rho.
    (row,) = Sample(products[:, None], Sharing.of(words)).means().rows()
    return {"rho": rho, "p": row["p"], "p_plain": p_plain, "note": row["note"]}


def share_interval(flags: np.ndarray, sharing: Sharing) -> dict[str, Any]:
    """Wilson's 95% interval, for as many independent items as these are worth."""
    alike = len(flags) > 0 and np.ptp(flags) == 0
    tests = Sample((flags * (not alike))[:, None], sharing).means()
    (row,) = tests.rows()
    if row["note"]:
        return {"note": row["note"]}
    share, df = flags.mean(), row["df_robust"]
    # Items that are all alike show no variance: they are worth only their effective words.
    size = df if alike else min(share * (1 - share) / tests.error.item() ** 2, len(flags))
    pull = stdtrit(df, 0.975) ** 2 / size
    margin = np.sqrt(pull * share * (1 - share) + pull**2 / 4)
    low, high = np.clip((share + pull / 2 + np.array([-margin, margin])) / (1 + pull), 0, 1)
    return {"share_low": low, "share_high": high}


def _classes(values: np.ndarray, first: np.ndarray, weights: np.ndarray | None = None) -> Classes:
    """Those of the values, times any weights, where a row of `first` is true and where not."""
    n1 = first.sum(axis=1, keepdims=True)
    if weights is None:
        powers = np.hstack([values, values**2])
        own, both = first @ powers, powers.sum(axis=0)
    else:
        own, both = (np.hstack([w @ values, w**2 @ values**2]) for w in (weights * first, weights))
    return [
        (*_moments(size, *np.hsplit(sums, 2)), size)
        for size, sums in ((n1, own), (len(values) - n1, both - own))
    ]


def _spread(classes: Classes) -> np.ndarray:
    (_, variance1, n1), (_, variance2, n2) = classes
    return np.sqrt((variance1 * (n1 - 1) + variance2 * (n2 - 1)) / np.maximum(n1 + n2 - 2, 1))


def _signs(positive: np.ndarray) -> np.ndarray:
    return positive.view(np.int8) * np.int8(2) - np.int8(1)


@np.errstate(invalid="ignore", divide="ignore")
def _moments(
    size: np.ndarray, sums: np.ndarray, squares: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The mean and the variance, which is exactly 0 where it is only rounding noise."""
    mean = sums / np.where(size > 0, size, np.nan)
    deviations = squares - sums * mean
    noise = deviations < np.maximum(squares * ROUNDING, size * ROUNDING**2)
    return mean, np.where(noise, 0, deviations) / np.where(size > 1, size - 1, np.nan)


@np.errstate(invalid="ignore", divide="ignore")
def _ratio(values: np.ndarray, scale: np.ndarray) -> np.ndarray:
    """With a scale of 0, zero stays zero and anything else has no ratio."""
    return np.where(scale == 0, np.where(values == 0, 0, np.nan), values / scale)
