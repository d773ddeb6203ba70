"""Find the kept AANs whose order class no longer holds after a review."""

import pyarrow as pa

from aanspark.replication.aans import AAN
from aanspark.study.folder import StudyFolder
from aanspark.study.query.stacks import stack_counts

_REJECTED = """
    select distinct first, second, noun from {occurrences}
    where pattern = {pattern} and strict and rejected
"""


def overturned(study: StudyFolder, aans: list[AAN]) -> set[AAN]:
    """Return the AANs that have too few uses for their class without those that were rejected.

    Classes that do not go by true stacks, as the paper's do not, are left as they are.
    """
    settings, review = (
        study.settings,
        study.has("frequencies") and study.facts("frequencies").get("review"),
    )
    if not review or not settings.vocabulary.true_stacks:
        return set()
    rejected = study.query(_REJECTED, pattern=settings.stack.name)
    triples = set(zip(*rejected.to_pydict().values(), strict=True))
    affected = [aan for aan in aans if triples & {aan.triple, (aan.second, aan.first, aan.noun)}]
    adjectives = pa.array({word for aan in affected for word in aan.pair}, pa.string())
    nouns = pa.array({aan.noun for aan in affected}, pa.string())
    rows = stack_counts(study, settings.stack.name, adjectives, nouns).to_pylist()
    counts = {(r["first"], r["second"], r["noun"]): r[settings.counting.evidence] for r in rows}
    limits = study.facts("cooccurrence")["thresholds"]

    def holds(aan: AAN) -> bool:
        count, reverse = counts.get(aan.triple, 0), counts.get((aan.second, aan.first, aan.noun), 0)
        if aan.order_class == "flexible":
            return min(count, reverse) > limits["flexible_above"]
        return count > limits["rigid_above"]

    return {aan for aan in affected if not holds(aan)}
