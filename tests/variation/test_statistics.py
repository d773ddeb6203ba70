import subprocess
import sys

import numpy as np
import pytest
from scipy import stats

from aanspark.study.query.texts import Texts
from aanspark.variation.flexibility.contrasts import (
    Split,
    fisher_exact,
    q_values,
    shifts,
)
from aanspark.variation.flexibility.shares import Beta, Votes, fit_prior, verdict, vote_histogram
from aanspark.variation.flexibility.uses import Cells
from benchmarks import flexibility as planted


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


def test_the_intervals_of_rates_and_shares_cover_the_truth():
    rng = np.random.default_rng(0)
    found = [*planted.rate_coverage(rng, 30, 400).values()]
    found += planted.share_coverage(rng, 3000).values()
    assert all(0.91 < share < 0.985 for share in found), found


def test_random_groups_seldom_have_a_pair_listed_and_planted_pairs_are_found():
    rng = np.random.default_rng(0)
    assert planted.false_pairs(rng, [30, 100], 100)["any pair listed"] <= 0.05
    found = planted.planted_reversals(rng, 400, 10)
    assert found["listed"] > 0.7
    assert max(found["falsely listed"], found["falsely reversed"]) < 0.05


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
    assert fit_prior(vote_histogram(once)) == pytest.approx(0.2, rel=0.15)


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
