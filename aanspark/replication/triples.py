"""Each triple once, in its commoner order, and the frequencies that its tests hold fixed."""

import hashlib
from dataclasses import dataclass

import numpy as np

from aanspark.replication.aans import AAN, Key, Measured
from aanspark.replication.measures import part_ids
from aanspark.space.stored import StoredSpace


@dataclass(frozen=True)
class Triples:
    measured: Measured
    covariates: np.ndarray
    """A row for each triple."""

    @property
    def columns(self) -> dict[Key, np.ndarray]:
        """Not `delta_pmi`, which an order's own uses lower, and so do those that make it commoner.

        An order that is commoner by luck hides which adjective is the more tightly bound, and so
        draws the flexible triples' `delta_pmi_free` towards 0. `pmi_gap` needs no order.
        """
        columns = {k: v for k, v in self.measured.attested.items() if k[1] != "delta_pmi"}
        columns["corp", "pmi_gap"] = np.abs(columns["corp", "delta_pmi_free"])
        return columns | {(m, "approximation"): v for m, v in self.measured.approximation.items()}


def triples(space: StoredSpace, measured: Measured, evidence: str, part_min: float) -> Triples:
    """`evidence` is the column that decides on order, and `part_min` what it asked of AxN."""
    seen, at_hand = space.column(evidence), {aan.id for aan in measured.aans}

    def stands_for_its_triple(aan: AAN) -> bool:
        reverse = space.phrase(aan.second, aan.first, aan.noun)
        adjectives = space.stack.turned(aan.first, aan.second)
        outer = space.phrase(adjectives[0], aan.noun)
        if reverse is None or outer is None:
            return True
        # A rigid AAN's AxN passed the filter on other uses alone. So must a flexible one's.
        if seen[outer] - seen[reverse] < part_min:
            return False
        if seen[aan.id] != seen[reverse]:
            return seen[aan.id] > seen[reverse]
        return reverse not in at_hand or wins_the_toss(*adjectives, aan.noun)

    chosen = measured.where(np.array([stands_for_its_triple(a) for a in measured.aans], bool))
    ids = [[aan.id, *part_ids(space, *aan.triple)[:3]] for aan in chosen.aans]
    counts = np.array(space.column("count"))[np.array(ids, np.int64).reshape(-1, 4)]
    return Triples(chosen, frequencies(*counts.T))


def wins_the_toss(first: str, second: str, noun: str) -> bool:
    """True for one order of a triple, whatever the words' spelling, frequency or meaning."""
    this, other = (
        hashlib.sha256(f"{outer}\n{inner}\n{noun}".encode()).digest()
        for outer, inner in ((first, second), (second, first))
    )
    return this < other


def frequencies(aan: np.ndarray, ax: np.ndarray, ay: np.ndarray, n: np.ndarray) -> np.ndarray:
    """From counts. A vector gains less from each further use, hence the square. The adjectives
    count together, since which of them is the commoner is part of what is measured."""
    return np.column_stack([np.log(aan), np.log(aan) ** 2, np.log(ax) + np.log(ay), np.log(n)])
