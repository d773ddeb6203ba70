import subprocess
import sys
from itertools import combinations

import numpy as np
import pytest
from scipy import stats

from aanspark.study.query.texts import Texts
from aanspark.variation.flexibility.contrasts import (
    Split,
    fisher_exact,
    on_shared_pairs,
    q_values,
    shifts,
)
from aanspark.variation.flexibility.estimates import Estimate, difference
from aanspark.variation.flexibility.reversals import FlexibilitySums
from aanspark.variation.flexibility.shares import Beta, Votes, fit_prior, verdict
from aanspark.variation.flexibility.uses import Cells
from benchmarks import flexibility as planted


def random_uses(seed, size=90):
    rng = np.random.default_rng(seed)
    return rng.integers(5, size=size), rng.integers(12, size=size), rng.random(size) < 0.3


def naive(uses):
    couples = [(a, b) for a, b in combinations(uses, 2) if a[0] == b[0] and a[1] != b[1]]
    return np.mean([a[2] != b[2] for a, b in couples])


def naive_flexibility(uses):
    chances = []
    for pair, text, order in uses:
        others = {t for p, t, _ in uses if p == pair and t != text}
        shares = [np.mean([o != order for p, t, o in uses if (p, t) == (pair, u)]) for u in others]
        chances += [np.mean(shares)] if shares else []
    return np.mean(chances)


@pytest.mark.parametrize("seed", range(4))
def test_flexibility_and_its_variance_are_those_of_listing_every_use(seed):
    uses = list(zip(*random_uses(seed), strict=True))
    cells = Cells.of(*random_uses(seed))
    sums = FlexibilitySums.of(cells.at(cells.item < 2)) + FlexibilitySums.of(
        cells.at(cells.item > 1)
    )
    assert sums.estimate().value == pytest.approx(naive_flexibility(uses))
    without = [naive_flexibility([use for use in uses if use[1] != text]) for text in range(12)]
    assert sums.estimate().variance == pytest.approx(11 * np.var(without))


@pytest.mark.parametrize("seed", range(3))
def test_shared_pairs_have_the_same_weights_on_both_sides(seed):
    columns, group = random_uses(seed, 60), np.arange(12) % 3
    uses = list(zip(*columns, strict=True))
    found = next(on_shared_pairs(Split.of(Cells.of(*columns), group), 1))
    rows = []
    for pair in range(5):
        own = [[u for u in uses if u[0] == pair and group[u[1]] == g] for g in range(3)]
        texts = [n * (n >= 3) for n in (len({u[1] for u in some}) for some in own)]
        if texts[0] and (rest := sum(texts[1:])):
            outside = sum(texts[g] * naive(own[g]) for g in (1, 2) if texts[g]) / rest
            rows.append((texts[0] * rest / sum(texts), naive(own[0]), outside))
    weights, *sides = np.transpose(rows)
    assert found["shared_pairs"] == len(rows)
    assert [found["shared_flexibility"], found["others_flexibility"]] == pytest.approx(
        np.average(sides, axis=1, weights=weights)
    )


def test_the_tests_of_pairs_are_fishers_and_benjamini_and_hochbergs():
    order = np.repeat([True, False, True, False], [9, 3, 2, 11])
    cells = Cells.of(np.zeros(25, int), np.arange(25), order)
    [p] = shifts(Split.of(cells, np.repeat([0, 1], [12, 13])), order).p
    assert p == pytest.approx(2 * stats.fisher_exact([[9, 3], [2, 11]], "greater").pvalue)
    some = np.array([0.04, np.nan, 0.001, 0.5, 0.039])
    assert np.delete(q_values(some), 1) == pytest.approx(
        stats.false_discovery_control(np.delete(some, 1))
    )


def test_fishers_test_and_the_q_values_are_scipys_on_small_and_large_tables():
    rng = np.random.default_rng(0)
    total = np.geomspace(2, 20_000, 300).astype(np.int64)
    texts, total_ahead = rng.integers(1, total), rng.integers(0, total + 1)
    by_chance = rng.hypergeometric(total_ahead, total - total_ahead, texts)
    for ahead in (by_chance, np.minimum(texts, total_ahead)):
        null = stats.hypergeom(total, total_ahead, texts)
        expected = np.minimum(2 * np.minimum(null.cdf(ahead), null.sf(ahead - 1)), 1)
        p = fisher_exact(ahead, texts, total_ahead, total)
        np.testing.assert_allclose(p, expected, rtol=1e-9, atol=1e-300)
        np.testing.assert_allclose(q_values(p), stats.false_discovery_control(p), rtol=1e-9)


@pytest.mark.parametrize(
    ("module", "slow_import"),
    [("aanspark.api.comparing", "scipy.stats"), ("aanspark.variation.flexibility.shares", "scipy")],
)
def test_compare_and_verdicts_do_not_wait_for_slow_imports(module, slow_import):
    code = f"import sys, {module}; assert {slow_import!r} not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_difference_is_significant_just_where_its_interval_leaves_out_zero():
    for value in np.linspace(0.01, 0.2, 25):
        found = difference(Estimate(value, 2e-4, 1e-3, 30), Estimate(0.1, 1e-4, 1e-3, 30))
        assert (found["p"] < 0.05) == (found["difference_low"] * found["difference_high"] > 0)


def test_no_reversal_does_not_prove_that_there_are_none():
    found = flexibility(Cells.of(np.zeros(20, int), np.arange(20), np.ones(20, bool))).columns("f")
    assert found["f"] == found["f_low"] == 0
    assert 0.1 < found["f_high"] < 0.3


def test_intervals_cover_the_truth():
    rng = np.random.default_rng(0)
    found = [*planted.coverage(rng, 30, 0.3, 400).values()]
    found += planted.coverage(rng, 300, 0.3, 300).values()
    found += planted.coverage_with_habits(rng, 30, 400).values()
    found += planted.share_coverage(rng, 3000).values()
    assert all(0.91 < share < 0.985 for share in found), found


def test_random_groups_seldom_differ_and_planted_pairs_are_found():
    rng = np.random.default_rng(0)
    found = planted.random_groups(rng, [30, 100], 0.15, 100)
    assert found["groups differ"] <= 0.07
    assert found["any pair listed"] <= 0.05
    found = planted.planted_reversals(rng, 400, 10)
    assert found["listed"] > 0.7
    assert max(found["falsely listed"], found["falsely reversed"]) < 0.05


def test_flexibility_does_not_drift_with_size():
    language = planted.Language(np.random.default_rng(0), 0.3)
    for documents, corpora in ((20, 300), (2000, 5)):
        found = [flexibility(Cells.of(*language.write(documents)[:3])) for _ in range(corpora)]
        assert np.mean([f.value for f in found]) == pytest.approx(language.flexibility, rel=0.08)


def test_the_prior_is_recovered_and_a_text_has_one_vote():
    rng = np.random.default_rng(0)
    pair = np.repeat(np.arange(3000), 6)
    order = rng.random(len(pair)) < rng.beta(0.2, 0.2, 3000)[pair]
    once, thrice = (
        Votes.of(
            Cells.of(pair.repeat(n), np.arange(len(pair)).repeat(n), order.repeat(n)),
            order.repeat(n),
        )
        for n in (1, 3)
    )
    assert np.array_equal(once, thrice)
    assert fit_prior(once) == pytest.approx(0.2, rel=0.15)


@pytest.mark.parametrize(
    ("ahead", "behind", "said"),
    [(2, 0, "cannot tell"), (66, 2, "this order is preferred"), (0, 90, "reverse is all but fixed"),
     (50, 45, "both orders")],
)  # fmt: skip
def test_verdicts(ahead, behind, said):
    found = Beta(np.array([ahead + 0.2]), np.array([behind + 0.2])).columns()
    assert said in verdict(found["low"][0], found["high"][0])


def test_only_a_long_file_that_is_much_of_its_group_is_cut():
    sentences = np.array([3000, 3000, 500, 60_000, *[3000] * 30])
    groups = np.minimum(np.arange(34), 3)
    texts = Texts.in_groups(sentences, np.delete(np.arange(34), [1, 2]), groups)
    assert texts.passages.tolist() == [15, 1, 1, 300, *[1] * 30]
    own = texts.of(np.full(60_000, 3), np.arange(777, 60_777))
    assert np.bincount(own).tolist() == [0] * 17 + [200] * 300
