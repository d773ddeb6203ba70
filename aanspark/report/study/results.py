"""The rows of the result tables, on which the report's tables and its verdicts rest."""

from collections.abc import Mapping

from aanspark.base.wording import Row
from aanspark.replication import paper
from aanspark.study.folder import StudyFolder
from aanspark.study.migrations import UNCORRECTED

PAPER_SHARE = paper.KEPT_AANS["flexible"] / sum(paper.KEPT_AANS.values())
CONTROLLED = "flexible_vs_rigid_controlled"
TESTS = {
    "approximation": "Prediction of flexible and rigid AANs",
    "model_comparisons": "Differences between the models",
    "flexible_vs_rigid": "Flexible minus rigid AANs",
    CONTROLLED: "The same, each triple once and at equal frequency",
    "attested_vs_unattested": "The attested order minus its reverse",
}
_OVERSTATED = ("p", "p_adjusted", "significant", "effect_low", "effect_high", "all_low", "all_high")


def result_rows(study: StudyFolder) -> dict[str, list[Row]]:
    """By table. An old study lacks some."""
    names = ["growth", "similarity", "word_similarity", *TESTS, "flexible_share", "placebo"]
    later = (CONTROLLED, "flexible_share", "placebo")
    return {
        name: _sound_rows(study, name)
        for name in names
        if name not in later or study.has_table(name)
    }


def _sound_rows(study: StudyFolder, name: str) -> list[Row]:
    """A table's rows, without the tests of an old study that overstate their significance."""
    return [
        row | dict.fromkeys(_OVERSTATED) if row.get("note") == UNCORRECTED else row
        for row in study.table(name).to_pylist()
    ]


def flexible_share(counts: Mapping[str, int]) -> float | None:
    kept = counts["flexible"] + counts["rigid"]
    return counts["flexible"] / kept if kept else None
