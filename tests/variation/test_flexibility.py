"""Flexibility at equal size, its interval, and the pairs that influence it."""

from functools import reduce
from itertools import product
from operator import add

import numpy as np
import pytest

from aanspark.variation.flexibility.influences import Influences
from aanspark.variation.flexibility.reversals import FlexibilitySums
from aanspark.variation.flexibility.uses import Cells
from benchmarks import flexibility as planted
from benchmarks.planted_orders import Language, Register


def random_uses(seed, size=90, pairs=5, texts=12):
    rng = np.random.default_rng(seed)
    return rng.integers(pairs, size=size), rng.integers(texts, size=size), rng.random(size) < 0.3


def chances_of_reversal(uses):
    """List, for each use whose pair is in another text, the chance that it is reversed there."""
    chances = []
    for pair, text, order in uses:
        others = {t for p, t, _ in uses if p == pair and t != text}
        shares = [np.mean([o != order for p, t, o in uses if (p, t) == (pair, u)]) for u in others]
        chances += [np.mean(shares)] if shares else []
    return chances


@pytest.mark.parametrize("seed", range(3))
def test_the_sums_of_any_division_are_those_of_listing_every_use(seed):
    uses = list(zip(*random_uses(seed), strict=True))
    cells = Cells.of(*random_uses(seed))
    whole = FlexibilitySums.of(cells)
    sums = reduce(add, (FlexibilitySums.of(cells.at(cells.item % 7 == n)) for n in range(7)))
    assert sums.estimate().value == pytest.approx(np.mean(chances_of_reversal(uses)))
    assert sums.estimate().bounds() == pytest.approx(whole.estimate().bounds())
    for text in range(12):
        without = chances_of_reversal([use for use in uses if use[1] != text])
        assert sums.reversals - sums.text_reversals[text] == pytest.approx(sum(without))
        assert sums.uses - sums.text_uses[text] == pytest.approx(len(without))


def test_rarefaction_gives_the_mean_over_all_samples_of_texts():
    columns, share = random_uses(0, size=20, pairs=6, texts=6), 0.3
    reversals = counted = 0
    for is_kept in product([False, True], repeat=6):
        chances = chances_of_reversal([u for u in zip(*columns, strict=True) if is_kept[u[1]]])
        probability = np.prod(np.where(is_kept, share, 1 - share))
        reversals += probability * sum(chances)
        counted += probability * len(chances)
    estimate = FlexibilitySums.of(Cells.of(*columns), share).estimate()
    assert estimate.value == pytest.approx(reversals / counted)


def test_no_reversal_does_not_prove_that_there_are_none():
    cells = Cells.of(np.zeros(20, int), np.arange(20), np.ones(20, bool))
    low, high = FlexibilitySums.of(cells).estimate().bounds()
    assert low == 0
    assert 0.1 < high < 0.3


def test_intervals_cover_the_truth():
    rng = np.random.default_rng(0)
    cases = ["500 uses", "documents repeat themselves", "very free order"]
    covered = [planted.coverage(rng, planted.INTERVALS[name], 250)["covered"] for name in cases]
    assert 0.93 <= np.mean(covered) <= 0.975, covered


def test_an_influence_is_the_change_from_leaving_the_pair_out_however_pairs_are_divided():
    corpus = Language(np.random.default_rng(0), 60).write(Register(1500, zipf=1, repeats=1))
    cells, words = corpus.cells, corpus.pairs.words.to_pylist()
    sums, influences = FlexibilitySums.of(cells), Influences.of(corpus.pairs, cells)
    recurring = np.flatnonzero(np.bincount(cells.item) > 1)
    assert len(influences.candidates) < len(recurring)
    changes = {}
    for pair in recurring:
        own = FlexibilitySums.of(cells.at(cells.item == pair))
        without = (sums.reversals - own.reversals) / (sums.uses - own.uses)
        changes[frozenset(words[w] for w in corpus.pairs.members[pair])] = (
            sums.estimate().value - without
        )
    expected = sorted(changes.items(), key=lambda entry: -abs(entry[1]))[:5]
    largest = influences.largest(sums)
    assert {frozenset(pair[:2]): change for pair, change in largest} == pytest.approx(
        dict(expected)
    )
    parts = [Influences.of(corpus.pairs, cells.at(cells.item % 3 == n)) for n in range(3)]
    assert reduce(add, parts) == influences
