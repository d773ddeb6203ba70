"""Looking up the share of one order of two adjectives."""

from dataclasses import dataclass

from aanspark.study.folder import StudyFolder
from aanspark.variation.flexibility.verdicts import verdict


@dataclass(frozen=True)
class Share:
    share: float
    """The chance that a text uses this order, pooled towards the pair and the corpus."""
    low: float
    high: float
    texts: int
    """Those that hold either order."""
    verdict: str


def stored_share(
    study: StudyFolder, pattern: str, first: str, second: str, noun: str | None = None
) -> Share | None:
    """None if neither order is on record, or the study has no such table."""
    table = "triple_shares" if noun else "pair_shares"
    if not study.has_table(table):
        return None
    same_noun = "and noun = {noun}" if noun else ""
    sql = f"""
        select * from {{{table}}}
        where first in {{words}} and second in {{words}} and pattern = {{pattern}} {same_noun}
    """
    for row in study.query(sql, words=[first, second], pattern=pattern, noun=noun).to_pylist():
        share, low, high = row["share"], row["low"], row["high"]
        if row["first"] != first:
            share, low, high = 1 - share, 1 - high, 1 - low
        return Share(share, low, high, row["texts"], verdict(low, high))
    return None
