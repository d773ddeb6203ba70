"""Compute the gold standard from a study's ratings, and measure how far the raters agree."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from statistics import mean, median
from typing import Any

import numpy as np

from aanspark.base.errors import InputError
from aanspark.replication.gold import files
from aanspark.replication.gold.sample import current_pairs
from aanspark.study.folder import StudyFolder

PAPER_RATINGS = 10
"""The number of ratings that the paper collected for each pair."""
FEWEST_SHARED = 10
"""The number of pairs that a rater must share with others to be compared with them."""


def gold_standard(pairs: dict[str, dict], rows: list[dict]) -> tuple[list[dict], float]:
    """Return the rows of `standard.parquet`, and the median of the AANs' scores.

    `pairs` are the exported pairs by id, and `rows` are those of `ratings.parquet`.
    """
    columns = ("first", "second", "noun")
    by_aan = defaultdict(list)
    for pair_id, ratings in _ratings_by_pair(rows).items():
        if pair_id not in pairs:
            raise InputError(
                f"gold/pairs.parquet lacks the rated pair {pair_id}. Restore it, or repeat the "
                "`aanspark gold export` that made it."
            )
        by_aan[tuple(pairs[pair_id][column] for column in columns)].append(list(ratings.values()))
    scores, median_score = median_split(by_aan)
    standard = [
        dict(zip(columns, triple, strict=True))
        | {"mean_rating": float(score), "ratings": sum(map(len, by_aan[triple]))}
        | {"gold": score > median_score}
        for triple, score in sorted(scores.items())
    ]
    return standard, float(median_score)


def median_split(
    ratings: Mapping[Any, Iterable[Sequence[int]]],
) -> tuple[dict[Any, Fraction], Fraction]:
    """Return each AAN's score, and the median of the scores.

    `ratings` has, for each AAN, a list of ratings for each of its neighbours. The score is the
    mean of the neighbours' mean ratings. Scores are exact fractions, so that rounding never lifts
    an AAN that is at the median above it.
    """
    scores = {
        aan: mean(Fraction(sum(values), len(values)) for values in neighbours)
        for aan, neighbours in ratings.items()
    }
    return scores, median(scores.values())


def summary(study: StudyFolder) -> dict[str, Any] | None:
    """Return the figures that `gold import` and the report show, or None if no rating counts.

    `thin_pairs` have fewer ratings than the paper's. `outdated_pairs` were rated, but are no longer
    an AAN and one of its nearest neighbours, as may happen when the study is run again.
    """
    rows = files.read(study.root, "ratings")
    if not rows or not files.place(study.root, "standard").exists():
        return None
    pairs = {pair["id"]: pair for pair in files.read(study.root, "pairs")}
    standard, median_score = gold_standard(pairs, rows)
    by_pair, by_rater = _ratings_by_pair(rows), defaultdict(list)
    for row in rows:
        by_rater[row["rater"]].append(row["rating"])
    excluded = {row["rater"] for row in rows if row["excluded"]}
    correlations = rater_correlations(by_pair.values())
    current_ids = {pair["id"] for aan_pairs in current_pairs(study).values() for pair in aan_pairs}
    rater_rows = []
    for rater, values in by_rater.items():
        correlation = correlations.get(rater)
        rater_rows.append({
            "rater": rater,
            "ratings": len(values),
            "mean": sum(values) / len(values),
            "correlation": correlation,
            "remark": "excluded" if rater in excluded else _doubt_about(values, correlation),
        })  # fmt: skip
    return {
        "raters": len(by_rater) - len(excluded),
        "excluded": len(excluded),
        "ratings": sum(map(len, by_pair.values())),
        "pairs": len(by_pair),
        "thin_pairs": sum(len(ratings) < PAPER_RATINGS for ratings in by_pair.values()),
        "outdated_pairs": len(by_pair.keys() - current_ids),
        "rated": len(standard),
        "gold": sum(row["gold"] for row in standard),
        "median": median_score,
        "alpha": interval_alpha([list(ratings.values()) for ratings in by_pair.values()]),
        "by_rater": rater_rows,
    }


def interval_alpha(units: Iterable[Sequence[int]]) -> float | None:
    """Return Krippendorff's alpha for interval data. A unit is all the ratings of one pair.

    Alpha is 1 minus the ratio of the observed to the expected disagreement. With squared
    differences, the first is the variance within units and the second is the variance of all their
    ratings together. So 1 is perfect agreement and 0 is chance. Units with one rating are ignored,
    and the result is None if fewer than two units remain or all ratings are equal.
    """
    shared = [np.array(unit, float) for unit in units if len(unit) > 1]
    if len(shared) < 2:
        return None
    expected = np.concatenate(shared).var(ddof=1)
    if expected == 0:
        return None
    variances, sizes = [unit.var(ddof=1) for unit in shared], [len(unit) for unit in shared]
    observed = np.average(variances, weights=sizes)
    return float(1 - observed / expected)


def rater_correlations(units: Iterable[Mapping[str, int]]) -> dict[str, float]:
    """Return Pearson's correlation of each rater's ratings with the mean of the other raters'.

    A unit maps raters to their ratings of one pair. A rater is left out who shares too few pairs,
    or for whom the correlation is undefined because either side never varies.
    """
    points = defaultdict(list)
    for unit in units:
        if len(unit) < 2:
            continue
        total = sum(unit.values())
        for rater, rating in unit.items():
            mean_of_others = (total - rating) / (len(unit) - 1)
            points[rater].append((rating, mean_of_others))
    return {
        rater: float(np.corrcoef(np.transpose(values))[0, 1])
        for rater, values in points.items()
        if len(values) >= FEWEST_SHARED and np.ptp(values, axis=0).all()
    }


def _doubt_about(ratings: list[int], correlation: float | None) -> str | None:
    if len(ratings) > 1 and len(set(ratings)) == 1:
        return "gave every pair the same rating"
    if correlation is not None and correlation < 0:
        return "disagrees with the others: was the scale reversed?"
    return None


def _ratings_by_pair(rows: list[dict]) -> dict[str, dict[str, int]]:
    """Return the ratings by pair id and then by rater, without those of excluded raters."""
    ratings: dict[str, dict[str, int]] = defaultdict(dict)
    for row in rows:
        if not row["excluded"]:
            ratings[row["id"]][row["rater"]] = row["rating"]
    return ratings
