"""The gold standard that follows from a study's ratings, and its figures."""

from collections import defaultdict
from typing import Any

from aanspark.base.errors import InputError
from aanspark.replication.gold import files
from aanspark.replication.gold.agreement import interval_alpha, median_split, with_the_others
from aanspark.replication.gold.sample import current_pairs
from aanspark.study.folder import StudyFolder

PAPER_RATINGS = 10


def gold_standard(pairs: dict[str, dict], rows: list[dict]) -> tuple[list[dict], float]:
    """The rows of `standard.parquet` for those of `ratings.parquet`, and the median score."""
    names = ("first", "second", "noun")
    by_aan = defaultdict(list)
    for key, unit in _by_pair(rows).items():
        if key not in pairs:
            raise InputError(
                f"gold/pairs.parquet lacks the rated pair {key}. Restore it, or repeat the "
                "`aanspark gold export` that made it."
            )
        by_aan[tuple(pairs[key][name] for name in names)].append(list(unit.values()))
    means, median = median_split(by_aan)
    standard = [
        dict(zip(names, triple, strict=True))
        | {"mean_rating": float(mean), "ratings": sum(map(len, by_aan[triple]))}
        | {"gold": mean > median}
        for triple, mean in sorted(means.items())
    ]
    return standard, float(median)


def summary(study: StudyFolder) -> dict[str, Any] | None:
    """The figures of the gold standard, if the study has ratings."""
    rows = files.read(study.root, "ratings")
    if not rows or not files.place(study.root, "standard").exists():
        return None
    pairs = {pair["id"]: pair for pair in files.read(study.root, "pairs")}
    standard, median = gold_standard(pairs, rows)
    units, by_rater = _by_pair(rows), defaultdict(list)
    for row in rows:
        by_rater[row["rater"]].append(row["rating"])
    excluded = {row["rater"] for row in rows if row["excluded"]}
    correlations = with_the_others(units.values())
    current = {pair["id"] for own in current_pairs(study).values() for pair in own}
    return {
        "raters": len(by_rater) - len(excluded),
        "excluded": len(excluded),
        "ratings": sum(map(len, units.values())),
        "pairs": len(units),
        "thin_pairs": sum(len(unit) < PAPER_RATINGS for unit in units.values()),
        "outdated_pairs": len(units.keys() - current),
        "rated": len(standard),
        "gold": sum(row["gold"] for row in standard),
        "median": median,
        "alpha": interval_alpha([list(unit.values()) for unit in units.values()]),
        "by_rater": [
            {
                "rater": rater,
                "ratings": len(values),
                "mean": sum(values) / len(values),
                "correlation": correlations.get(rater),
                "remark": "excluded"
                if rater in excluded
                else _doubt(values, correlations.get(rater)),
            }
            for rater, values in by_rater.items()
        ],
    }


def _doubt(values: list[int], correlation: float | None) -> str | None:
    if len(values) > 1 and len(set(values)) == 1:
        return "gave every pair the same rating"
    if correlation is not None and correlation < 0:
        return "disagrees with the others: was the scale reversed?"
    return None


def _by_pair(rows: list[dict]) -> dict[str, dict[str, int]]:
    units: dict[str, dict[str, int]] = defaultdict(dict)
    for row in rows:
        if not row["excluded"]:
            units[row["id"]][row["rater"]] = row["rating"]
    return units
