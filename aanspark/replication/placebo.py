"""The placebo: how often a study's own tests find something in labels drawn at random.

An AAN is an adjective-adjective-noun phrase. Its class is *flexible* if both orders are common, and
otherwise *rigid*.

The placebo estimates each table's family-wise error rate by randomisation. Tests between the
classes are repeated with random AANs called flexible, and tests of a mean with random AANs' signs
flipped. In the graded tests each triple gets another's flexibility. The labels go to whole pairs or
adjectives, because real labels cluster like that, and clustered labels are what misleads a test
that takes the AANs for independent.
"""

from collections.abc import Callable, Mapping

import numpy as np

from aanspark.replication.aans import AAN
from aanspark.replication.comparisons import Battery, Rows
from aanspark.replication.statistics import FEWEST_ITEMS

Relabelling = Callable[[list[AAN], int, np.random.Generator], np.ndarray]
"""Draws uniform numbers of shape (draws, AANs). AANs with the same number get the same label."""

_CELLS_AT_ONCE = 2_000_000
_FEWEST_DRAWS = 25


def by_pair(aans: list[AAN], draws: int, random: np.random.Generator) -> np.ndarray:
    """Draw a number for each pair of adjectives, and give it to all AANs with that pair."""
    pair_ids: dict[frozenset[str], int] = {}
    pair_of_aan = [pair_ids.setdefault(aan.pair, len(pair_ids)) for aan in aans]
    return random.random((draws, len(pair_ids)), np.float32).take(pair_of_aan, axis=1)


def by_adjective(aans: list[AAN], draws: int, random: np.random.Generator) -> np.ndarray:
    """Draw a number for each adjective.

    An AAN gets its first adjective's number in half of the draws, and its second's in the rest.
    """
    words, word_ids = np.unique([(aan.first, aan.second) for aan in aans], return_inverse=True)
    first, second = word_ids.reshape(-1, 2).T
    one_half, other_half = np.array_split(random.random((draws, len(words)), np.float32), 2)
    return np.vstack([one_half.take(first, axis=1), other_half.take(second, axis=1)])


RELABELLINGS: dict[str, Relabelling] = {"pair": by_pair, "adjective": by_adjective}


def placebo(batteries: Mapping[str, Battery], draws: int, seed: int) -> Rows:
    """Return the rows of `placebo`. Each table's `draws` are divided among the relabellings."""
    random = np.random.default_rng(seed)
    return [
        {"table": table, "relabelling": name}
        | false_findings(battery, relabelling, draws // len(RELABELLINGS), random)
        for table, battery in batteries.items()
        for name, relabelling in RELABELLINGS.items()
    ]


def false_findings(
    battery: Battery, relabelling: Relabelling, draws: int, random: np.random.Generator
) -> dict:
    """Return the share of draws in which any of the battery's tests is significant.

    `rate` is for the robust tests and `rate_plain` for the plain ones. A draw that leaves too few
    items to test is not counted at all.
    """
    size = len(battery.aans)
    if size < FEWEST_ITEMS:
        draws = 0
    tested, findings = 0, np.zeros(2)  # The findings of the robust and of the plain tests.
    batch_size = max(2, _CELLS_AT_ONCE // max(size, 1))
    for start in range(0, draws, batch_size):
        numbers = relabelling(battery.aans, min(batch_size, draws - start), random)
        if battery.grades is not None:  # Each AAN gets the real grade of that quantile.
            quantiles = np.minimum((numbers * size).astype(np.int64), size - 1)
            tests = battery.sample.slopes(np.sort(battery.grades)[quantiles])
        elif battery.flexible is None:  # The battery tests means, so flip half of the signs.
            tests = battery.sample.means(numbers < 0.5)
        else:
            # The AANs with the lowest numbers are called flexible: as many as the smaller real
            # class has, or more if so few could seldom be tested.
            smaller = min(battery.flexible.sum(), (~battery.flexible).sum())
            last = min(max(smaller, 2 * FEWEST_ITEMS), size // 2) - 1
            tests = battery.sample.differences(numbers <= np.partition(numbers, last)[:, [last]])
        usable = ~np.isnan(tests.p).all(axis=1)
        # Correct for the number of tests in the table, as the real analysis does.
        significant = battery.adjusted(np.array([tests.p, tests.p_plain])) < battery.significance
        findings += significant[:, usable].any(axis=2).sum(axis=1)
        tested += int(usable.sum())
    if tested < _FEWEST_DRAWS:
        return {"draws": tested, "note": "Too few relabellings could be tested."}
    return {"rate": findings[0] / tested, "rate_plain": findings[1] / tested, "draws": tested}
