"""Standard errors for items that share words, by a multiway cluster jackknife.

The items are usually AANs. Two AANs with an adjective or a noun in common have similar measures,
so a test that takes them for independent finds far too much. A cluster is a set of items that have
something in common. The jackknife leaves out one cluster at a time and adds up the squares of the
changes in the estimate, which gives a variance V for that way of clustering.

The clusters overlap, since an item has two adjectives and a noun. So the variance of the estimate
is the sum of three components, in which inclusion and exclusion count each overlap once:

    pair component = V(pair of adjectives)
    word component = V(adjective) - 2 * V(pair of adjectives)
    noun component = V(noun) - V(noun and pair together)

The first two add up to the dyadic cluster-robust variance. Unlike the usual sandwich formula, the
jackknife allows for a cluster that holds many of the items, as a common adjective does.

A labelling assigns a class or a sign to every item. The real tests have one labelling, but the
placebo has hundreds, so everything here works on many labellings at once.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from aanspark.base.kernels.compiling import kernel

_PAIR_COMPONENT, _WORD_COMPONENT = 0, 1
_LABELLINGS_AT_ONCE = 256


class StandardErrors(NamedTuple):
    """The result of the jackknife. Each array has a row for each labelling."""

    error: np.ndarray
    """The standard error for each column of values. It is NaN if a cluster holds a whole class."""
    df: np.ndarray
    """The degrees of freedom of each standard error."""
    pairs: np.ndarray
    """The number of different pairs in each of the two classes."""
    words: np.ndarray
    """The number of different words in each of the two classes."""


@dataclass(frozen=True)
class Clusters:
    """The sets of items that share a word, a pair of words or a noun.

    A level is one way of clustering the items, such as by noun.
    """

    members: np.ndarray
    """The items' row numbers. Cluster c consists of `members[starts[c] : starts[c + 1]]`."""
    starts: np.ndarray
    levels: np.ndarray
    """The level of each cluster."""
    terms: np.ndarray
    """For each level, the coefficient of its variance in the pair, word and noun components."""

    @classmethod
    def of(cls, pairs: Sequence[frozenset], nouns: Sequence[Hashable] = ()) -> "Clusters":
        """Find the clusters of items that have these pairs and, optionally, these nouns.

        A pair is given as the set of its words. It need not have two: a rated pair of phrases has
        up to four.
        """
        by_word = [(row, word) for row, pair in enumerate(pairs) for word in sorted(pair)]
        # Each level has its coefficients, and the (row, key) of every member of its clusters.
        levels: list[tuple[tuple[int, int, int], Iterable[tuple[int, Hashable]]]] = [
            ((0, 1, 0), by_word),
            ((0, 0, 1), enumerate(nouns)),
            ((0, 0, -1), enumerate(zip(nouns, pairs, strict=False))),
        ]
        # A pair's variance is counted again with each of its words, so the word component
        # subtracts it that many times. Pairs of different sizes thus need different levels.
        for size in sorted({len(pair) for pair in pairs}):
            by_pair = [(row, pair) for row, pair in enumerate(pairs) if len(pair) == size]
            levels.append(((1, -size, 0), by_pair))
        clusters: dict[tuple[int, Hashable], list[int]] = defaultdict(list)
        for level, (_, keyed_rows) in enumerate(levels):
            for row, key in keyed_rows:
                clusters[level, key].append(row)
        return cls(
            members=np.array([row for rows in clusters.values() for row in rows], np.int64),
            starts=np.cumsum([0, *map(len, clusters.values())]),
            levels=np.array([level for level, _ in clusters], np.int64),
            terms=np.array([coefficients for coefficients, _ in levels], np.float64),
        )

    def errors(
        self, values: np.ndarray, signs: np.ndarray, classes: np.ndarray, means: np.ndarray
    ) -> StandardErrors:
        """Return the standard errors of a mean, or of a difference between two classes' means.

        The estimate is the mean of `signs * values` in class 0 plus that in class 1, if there is a
        class 1. With the sign -1 in class 1, that is the difference between the classes.

        Args:
            values: Shape (items, columns). Each column gets its own standard error.
            signs: Shape (labellings, items). Each is 1 or -1, possibly times a weight.
            classes: Shape (labellings, items). Each is 0 or 1.
            means: Shape (labellings, 2, columns). The mean of `signs * values` in each class.
        """
        sums = self._sums_by_level(values, signs, classes, means)
        weights, counts, variances = np.split(sums, [2, 4], axis=2)
        # In the subscripts, d is a labelling, l a level, c a column, and p a component.
        # Sharing a word never makes an estimate surer, so a negative component counts as zero.
        components = np.maximum(np.einsum("dlc,lp->dpc", variances, self.terms), 0)
        is_main_level = self.terms > 0
        total_weight, total_squared_weight = np.einsum("dlk,lp->kdp", weights, is_main_level)
        with np.errstate(invalid="ignore", divide="ignore"):
            # Kish's effective sample size says how many equal clusters the unequal ones are worth.
            effective_clusters = (total_weight**2 / total_squared_weight)[:, :, None]
            variance = components.sum(axis=1)
            # Satterthwaite's approximation combines the components' degrees of freedom.
            df = variance**2 / (components**2 / np.fmax(effective_clusters - 1, 1)).sum(axis=1)
        # With a few dominant words, the word component may come out small by chance, and the
        # approximation is then too confident. So the effective number of words is an upper limit.
        df = np.fmin(df, effective_clusters[:, _WORD_COMPONENT])
        cluster_counts = np.einsum("dlk,lp->pdk", counts, is_main_level)
        return StandardErrors(
            np.sqrt(variance), df, cluster_counts[_PAIR_COMPONENT], cluster_counts[_WORD_COMPONENT]
        )

    def _sums_by_level(
        self, values: np.ndarray, signs: np.ndarray, classes: np.ndarray, means: np.ndarray
    ) -> np.ndarray:
        """Return the sums of `_leave_out`, with the shape (labellings, levels, 4 + columns)."""
        largest_cluster = np.diff(self.starts).max(initial=0)
        batches = []
        for start in range(0, len(signs), _LABELLINGS_AT_ONCE):
            # The arrays always have one type and layout, so that the kernel is compiled only once.
            batch_signs, batch_classes, batch_means = (
                np.moveaxis(array[start : start + _LABELLINGS_AT_ONCE], 0, -1).astype(float, "C")
                for array in (signs, classes, means)
            )
            labellings = batch_classes.shape[1]
            sums = np.zeros((len(self.terms), 4 + values.shape[1], labellings))
            scratch = np.zeros((6 + largest_cluster, labellings))
            _leave_out(
                values.astype(float, "C"), batch_signs, batch_means, batch_classes,
                batch_classes.sum(axis=0), self.members, self.starts, self.levels, scratch, sums,
            )  # fmt: skip
            batches.append(np.moveaxis(sums, -1, 0))
        return np.vstack(batches)


@kernel
def _leave_out(
    values: np.ndarray,
    signs: np.ndarray,
    means: np.ndarray,
    classes: np.ndarray,
    class1_sizes: np.ndarray,
    members: np.ndarray,
    starts: np.ndarray,
    levels: np.ndarray,
    scratch: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Leave out each cluster in turn, and add its effect to `sums[level]`.

    No mean has to be computed again. If a cluster has n of a class's N items, and their values add
    up to S, leaving it out lowers the class's mean by (S - n * mean) / (N - n). The ratio
    n / (N - n) is called the cluster's leverage here, and the cluster's weight is the sum of its
    squared leverages in the two classes. A cluster that holds a whole class divides by zero. In a
    kernel that raises no error, and makes the standard error NaN.

    The arguments are those of `Clusters.errors`, but the labellings are the last axis, so that the
    processor can take several in one instruction. `scratch` must start as zeros. The rows of
    `sums[level]` add up, over the level's clusters:

        0      the weights
        1      the squared weights
        2, 3   the clusters that have an item of class 0, and of class 1
        4 + c  the squared changes in the estimate for column c
    """
    labellings = signs.shape[1]
    inside1, inverse0, inverse1 = scratch[0], scratch[1], scratch[2]
    leverage0, leverage1, partial_sum, scales = scratch[3], scratch[4], scratch[5], scratch[6:]
    for cluster in range(len(levels)):
        rows, level_sums = members[starts[cluster] : starts[cluster + 1]], sums[levels[cluster]]
        # Count each class's items inside the cluster (n), and find 1 / (N - n) and the leverages.
        for row in rows:
            for d in range(labellings):
                inside1[d] += classes[row, d]
        for d in range(labellings):
            inside0, outside1 = len(rows) - inside1[d], class1_sizes[d] - inside1[d]
            inverse0[d] = 1 / (len(values) - len(rows) - outside1) if inside0 else 0.0
            inverse1[d] = 1 / outside1 if inside1[d] else 0.0
            leverage0[d], leverage1[d] = inside0 * inverse0[d], inside1[d] * inverse1[d]
            inside1[d] = 0.0
        for d in range(labellings):
            weight = leverage0[d] * leverage0[d] + leverage1[d] * leverage1[d]
            level_sums[0, d] += weight
            level_sums[1, d] += weight * weight
            level_sums[2, d] += leverage0[d] > 0
            level_sums[3, d] += leverage1[d] > 0
        # An item's scale is its sign over N - n, for every column.
        for place, row in enumerate(rows):
            for d in range(labellings):
                scales[place, d] = signs[row, d] * (inverse1[d] if classes[row, d] else inverse0[d])
        for column in range(values.shape[1]):
            for place in range(len(rows) - 1):
                value = values[rows[place], column]
                for d in range(labellings):
                    partial_sum[d] += value * scales[place, d]
            # The last item is added in the finishing loop, so a cluster of one takes a single pass.
            last, value = len(rows) - 1, values[rows[-1], column]
            for d in range(labellings):
                expected = leverage0[d] * means[0, column, d] + leverage1[d] * means[1, column, d]
                change = partial_sum[d] + value * scales[last, d] - expected
                level_sums[4 + column, d] += change * change
                partial_sum[d] = 0
