"""Looking up the share of one order of two adjectives."""

from dataclasses import dataclass

import numpy as np

from aanspark.api.lookup import indexed_rows
from aanspark.base.arrays import among, flags, taken
from aanspark.study.folder import StudyFolder
from aanspark.variation.flexibility.shares import verdict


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
    rows = indexed_rows(study, table, "first", {first, second})
    rows = taken(rows, np.flatnonzero(flags(among(rows["second"], {first, second}))))
    for row in rows.to_pylist():
        if row.get("noun") == noun and row.get("pattern", "aan") == pattern:
            share, low, high = row["share"], row["low"], row["high"]
            if row["first"] != first:
                share, low, high = 1 - share, 1 - high, 1 - low
            return Share(share, low, high, row["texts"], verdict(low, high))
    return None
