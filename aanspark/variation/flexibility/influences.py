"""Find the pairs whose absence would change a flexibility most."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from aanspark.base.arrays import taken
from aanspark.variation.flexibility.reversals import FlexibilitySums, pair_totals
from aanspark.variation.flexibility.uses import Cells, Pairs

NAMED_PAIRS = 5
_CANDIDATES = 100


class Candidate(NamedTuple):
    """A pair in the order of most of its uses, and its part of the two `FlexibilitySums`."""

    first: str
    second: str
    reversals: float
    uses: float
    pair: int
    """Its row among the `Pairs` that it came from."""


@dataclass(frozen=True)
class Influences:
    """The pairs with the most reversals and those with the most uses.

    The first raise flexibility most and the second lower it most, but by how much depends on all
    other pairs. So a short list of either is kept. Lists of different pairs can be added with `+`,
    and the result does not depend on how the pairs were divided.
    """

    candidates: list[Candidate]

    @classmethod
    def of(cls, pairs: Pairs, cells: Cells, share: float = 1) -> "Influences":
        """List the candidates among cells whose items are `pairs`. See `FlexibilitySums.of`."""
        reversals, uses = pair_totals(cells, share)
        counting = np.flatnonzero(uses)
        # Pairs are numbered alphabetically, so a stable sort breaks ties as `__add__` does.
        orders = [np.argsort(-values[counting], kind="stable") for values in (reversals, uses)]
        chosen = counting[np.union1d(*(order[:_CANDIDATES] for order in orders))]
        is_reversed = np.bincount(cells.item, cells.behind - cells.ahead)[chosen] > 0
        members = pairs.members[chosen].T
        words = np.where(is_reversed, members[::-1], members)
        columns = [taken(pairs.words, slot).to_pylist() for slot in words]
        columns += [column.tolist() for column in (reversals[chosen], uses[chosen], chosen)]
        return cls([Candidate(*row) for row in zip(*columns, strict=True)])

    def __add__(self, other: "Influences") -> "Influences":
        both = sorted(self.candidates + other.candidates, key=lambda pair: sorted(pair[:2]))
        kept = {*sorted(both, key=lambda pair: -pair.reversals)[:_CANDIDATES]}
        kept |= {*sorted(both, key=lambda pair: -pair.uses)[:_CANDIDATES]}
        return Influences([pair for pair in both if pair in kept])

    def largest(self, sums: FlexibilitySums) -> list[tuple[Candidate, float]]:
        """Return the most influential pairs, each with flexibility minus flexibility without it."""
        effects = [
            (pair, (pair.reversals - sums.reversals / sums.uses * pair.uses) / remaining_uses)
            for pair in self.candidates
            if (remaining_uses := float(sums.uses - pair.uses)) > 1e-9 * sums.uses
        ]
        effects = [(pair, float(effect)) for pair, effect in effects if abs(effect) > 1e-12]
        return sorted(effects, key=lambda entry: -round(abs(entry[1]), 12))[:NAMED_PAIRS]

    def columns(self, sums: FlexibilitySums) -> dict[str, str | float | None]:
        """Return the columns of a study's table `flexibility` that name those pairs."""
        largest = self.largest(sums)
        names = ", ".join(f"{pair.first} {pair.second}" for pair, _ in largest)
        return {
            "influential_pairs": names or None,
            "largest_influence": largest[0][1] if largest else None,
        }
