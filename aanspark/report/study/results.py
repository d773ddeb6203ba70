"""The rows of the result tables, on which the report's tables and its verdicts rest."""

from collections.abc import Mapping

from aanspark.base.wording import Row
from aanspark.replication import paper
from aanspark.study.folder import StudyFolder
from aanspark.study.migrations import without_overstated_tests

PAPER_SHARE = paper.KEPT_AANS["flexible"] / sum(paper.KEPT_AANS.values())
CONTROLLED = "flexible_vs_rigid_controlled"
TESTS = {
    "approximation": "Prediction of flexible and rigid AANs",
    "model_comparisons": "Differences between the models",
    "flexible_vs_rigid": "Flexible minus rigid AANs",
    CONTROLLED: "The same, each triple once and at equal frequency",
    "attested_vs_unattested": "The attested order minus its reverse",
}


def result_rows(study: StudyFolder) -> dict[str, list[Row]]:
    """Return the rows of each result table that the study has."""
    names = ["growth", "similarity", "word_similarity", *TESTS, "flexible_share", "placebo"]
    return {
        name: without_overstated_tests(study.table(name).to_pylist())
        for name in names
        if study.has_table(name)
    }


def flexible_share(counts: Mapping[str, int]) -> float | None:
    kept = counts["flexible"] + counts["rigid"]
    return counts["flexible"] / kept if kept else None
