"""The paper's figures for phrases of different frequencies.

A rare phrase has a noisy vector, so figures that pool rare phrases fall below the paper's. In a
smaller corpus most kept AANs are rarer than any that the paper used.
"""

from dataclasses import replace

import numpy as np

from aanspark.replication import paper
from aanspark.replication.aans import AAN
from aanspark.replication.comparisons import ResultTables, Rows
from aanspark.space.stored import StoredSpace

_BANDS = [(1, 4), (5, 10), (11, 20), (21, 50), (51, None)]
"""The least and the most uses of the AANs in each band."""


def is_frequent(space: StoredSpace, aans: list[AAN], evidence: str) -> np.ndarray:
    """Return whether each AAN is as frequent as the paper required of its class.

    `evidence` names the vocabulary's column of counts that decides on order.
    """
    uses = space.column(evidence)

    def least_uses(aan: AAN) -> int:
        reverse = space.phrase(aan.second, aan.first, aan.noun)
        if aan.order_class == "flexible" and reverse is not None:
            return min(uses[aan.id], uses[reverse])
        return uses[aan.id]

    return np.array([least_uses(aan) > paper.USES_ABOVE[aan.order_class] for aan in aans], bool)


def by_frequency(tables: ResultTables) -> Rows:
    """Return the rows of the table `by_frequency`: the main figures, for each band of counts."""
    counts = np.array([aan.count for aan in tables.measured.aans])
    rows = []
    for least, most in _BANDS:
        in_band = (counts >= least) & (counts <= (most or np.inf))
        band = replace(tables, measured=tables.measured.where(in_band))
        for row in band.approximation(None):
            labels = {"model": row["model"], "measure": "approximation", "items": in_band.sum()}
            rows.append({"least": least, "most": most} | labels | _estimate(row, "all"))
        for row in band.attested_vs_unattested():
            labels = {name: row.get(name) for name in ("model", "measure", "items")}
            rows.append({"least": least, "most": most} | labels | _estimate(row, "effect"))
    return [row for row in rows if row["low"] is not None]


def _estimate(row: dict, column: str) -> dict:
    ends = {"value": "", "low": "_low", "high": "_high"}
    return {name: row.get(column + end) for name, end in ends.items()}
