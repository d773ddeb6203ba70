"""Count the true stacks among the phrases of a pattern's own table, such as `aan`."""

from typing import Any

import pyarrow as pa

from aanspark.study.folder import StudyFolder
from aanspark.study.schemas import TABLES

# "Largest single grant" is no reversal of "single large grant", though their lemmas are. A row of
# the table goes by lemmas, so it stands for the degrees in which its three words are commonest.
_STACK_COUNTS = """
    with by_degree as (
        select first, second, noun,
            case when first < second then first_graded else second_graded end as one,
            case when first < second then second_graded else first_graded end as other,
            count(*) as count,
            count(distinct sentence) filter (not repeat) as sentences,
            count(distinct document) as documents
        from {occurrences}
        where pattern = {pattern} and strict and (stack or (rejected and {before_review})) CONDITION
        group by all
    ),
    in_both_orders as (
        select *, least(first, second) as earlier, greatest(first, second) as later,
            sum(count) over (partition by earlier, later, noun, one, other) as uses
        from by_degree
    )
    select first, second, noun, count, sentences, documents from in_both_orders
    qualify rank() over (
        partition by earlier, later, noun order by uses desc, one nulls first, other nulls first
    ) = 1
"""
_OF_WORDS = "and first in {adjectives} and second in {adjectives} and noun in {nouns}"


def stack_counts(
    study: StudyFolder,
    pattern: str,
    adjectives: pa.Array | None = None,
    nouns: pa.Array = None,
    *,
    before_review: bool = False,
) -> pa.Table:
    """Return a pattern's table with only true stacks counted, in no particular order.

    A phrase that is never a true stack has no row. If `adjectives` and `nouns` are given, rows of
    other words may be left out. Where the study has no record of the pattern's uses, this is the
    pattern's own table. With `before_review`, the uses that a review has rejected still count.
    """
    if not study.has_table("occurrences") or pattern not in study.settings.recorded_patterns:
        return study.table(pattern)
    values: dict[str, Any] = {"pattern": pattern, "before_review": before_review}
    if adjectives is not None:
        values |= {"adjectives": adjectives.to_pylist(), "nouns": nouns.to_pylist()}
    condition = "" if adjectives is None else _OF_WORDS
    counts = study.query(_STACK_COUNTS.replace("CONDITION", condition), **values)
    return counts.cast(TABLES[pattern].schema)
