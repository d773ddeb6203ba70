"""Apply a review to the phrases of the paper's tests, which were chosen before it."""

import pyarrow as pa

from aanspark.base.wording import Row
from aanspark.replication.aans import AAN, Triple
from aanspark.study.folder import StudyFolder
from aanspark.study.query.stacks import stack_counts

_REJECTED = """
    select distinct first, second, noun from {occurrences}
    where pattern = {pattern} and strict and rejected
"""


def overturned(study: StudyFolder, aans: list[AAN]) -> set[AAN]:
    """Return the AANs that have too few uses for their class without those that were rejected."""
    counts = _recounted(study, study.settings.counting.evidence)
    limits = study.facts("cooccurrence")["thresholds"]

    def holds(aan: AAN) -> bool:
        count, reverse = counts[aan.triple], counts[aan.second, aan.first, aan.noun]
        if aan.order_class == "flexible":
            return min(count, reverse) > limits["flexible_above"]
        return count > limits["rigid_above"]

    return {aan for aan in aans if aan.triple in counts and not holds(aan)}


def reviewed_triples(study: StudyFolder) -> list[Row]:
    """Return the rows of `graded_triples`, without the texts whose uses were all rejected."""
    if not study.has_table("graded_triples"):
        return []
    counts = _recounted(study, study.facts("cooccurrence")["graded_unit"])
    rows = study.table("graded_triples").to_pylist()
    for row in rows:
        first, second, noun = triple = row["first"], row["second"], row["noun"]
        if triple in counts:
            row |= {"texts": counts[triple], "reverse_texts": counts[second, first, noun]}
    return rows


def _recounted(study: StudyFolder, column: str) -> dict[Triple, int]:
    """Count both orders of each triple that has a rejected use, by a column such as `sentences`.

    Classes that do not go by true stacks, as the paper's do not, are left as they are.
    """
    has_review = study.has("frequencies") and study.facts("frequencies").get("review")
    if not has_review or not study.settings.vocabulary.true_stacks:
        return {}
    pattern = study.settings.stack.name
    rejected = set(zip(*study.query(_REJECTED, pattern=pattern).to_pydict().values(), strict=True))
    rejected |= {(second, first, noun) for first, second, noun in rejected}
    adjectives = pa.array({triple[0] for triple in rejected}, pa.string())
    nouns = pa.array({triple[2] for triple in rejected}, pa.string())
    rows = stack_counts(study, pattern, adjectives, nouns).to_pylist()
    counts = {(row["first"], row["second"], row["noun"]): row[column] for row in rows}
    return {triple: counts.get(triple, 0) for triple in rejected}
