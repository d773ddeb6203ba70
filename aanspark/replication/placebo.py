"""How often a study's own tests find something in labels that are drawn at random."""

from collections.abc import Callable, Mapping

import numpy as np

from aanspark.replication.aans import AAN
from aanspark.replication.comparisons import Battery, Rows
from aanspark.replication.statistics import FEWEST_ITEMS

Keys = Callable[[list[AAN], int, np.random.Generator], np.ndarray]
"""For each draw, a uniform number for each AAN. AANs with the same number get the same label."""

_CELLS_AT_ONCE = 2_000_000
_FEWEST_DRAWS = 25


def by_pair(aans: list[AAN], draws: int, random: np.random.Generator) -> np.ndarray:
    places: dict[frozenset[str], int] = {}
    pairs = [places.setdefault(aan.pair, len(places)) for aan in aans]
    return random.random((draws, len(places)), np.float32).take(pairs, axis=1)


def by_adjective(aans: list[AAN], draws: int, random: np.random.Generator) -> np.ndarray:
    """By one of the two adjectives in half of the draws, and by the other in the rest."""
    words, places = np.unique([(aan.first, aan.second) for aan in aans], return_inverse=True)
    halves = np.array_split(random.random((draws, len(words)), np.float32), 2)
    slots = places.reshape(-1, 2).T
    return np.vstack([half.take(slot, axis=1) for half, slot in zip(halves, slots, strict=True)])


RELABELLINGS: dict[str, Keys] = {"pair": by_pair, "adjective": by_adjective}


def placebo(batteries: Mapping[str, Battery], draws: int, seed: int) -> Rows:
    """Each table's `draws` are shared out among the relabellings."""
    random = np.random.default_rng(seed)
    return [
        {"table": table, "relabelling": name}
        | false_findings(battery, keys, draws // len(RELABELLINGS), random)
        for table, battery in batteries.items()
        for name, keys in RELABELLINGS.items()
    ]


def false_findings(battery: Battery, keys: Keys, draws: int, random: np.random.Generator) -> dict:
    """A draw that leaves too few items to test counts neither way."""
    size, tested, found = len(battery.aans), 0, np.zeros(2)
    step = max(2, _CELLS_AT_ONCE // max(size, 1))
    for start in range(0, draws if size >= FEWEST_ITEMS else 0, step):
        numbers = keys(battery.aans, min(step, draws - start), random)
        if battery.flexible is None:
            tests = battery.sample.means(numbers < 0.5)
        else:
            # As many as the smaller class has, or more if those could seldom be tested.
            smaller = min(battery.flexible.sum(), (~battery.flexible).sum())
            last = min(max(smaller, 2 * FEWEST_ITEMS), size // 2) - 1
            tests = battery.sample.differences(numbers <= np.partition(numbers, last)[:, [last]])
        usable = ~np.isnan(tests.p).all(axis=1)
        significant = battery.adjusted(np.array([tests.p, tests.p_plain])) < battery.significance
        found += significant[:, usable].any(axis=2).sum(axis=1)
        tested += int(usable.sum())
    if tested < _FEWEST_DRAWS:
        return {"draws": tested, "note": "Too few relabellings could be tested."}
    return {"rate": found[0] / tested, "rate_plain": found[1] / tested, "draws": tested}
