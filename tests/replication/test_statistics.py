from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from aanspark.replication import paper
from aanspark.replication.aans import clusters_of
from aanspark.replication.comparisons import Battery, random_pair_percentile
from aanspark.replication.jackknife import Clusters, StandardErrors
from aanspark.replication.placebo import placebo
from aanspark.replication.statistics import ClusteredSample, share_interval, spearman
from benchmarks.significance import simulated_aans, simulated_values, simulation


def independent(values):
    pairs = [frozenset((f"a{row}", f"b{row}")) for row in range(len(values))]
    return ClusteredSample(np.array(values, float)[:, None], Clusters.of(pairs))


@given(st.integers(2, 30), st.integers(2, 30), st.integers(0, 99))
def test_the_plain_tests_agree_with_scipy(first, second, seed):
    random = np.random.default_rng(seed)
    a, b = random.normal(0.3, 1, first), random.normal(0, 3, second)
    classes = np.arange(first + second)[None] < first
    for tests, expected in (
        (independent([*a, *b]).differences(classes), stats.ttest_ind(a, b, equal_var=False)),
        (independent(a).means(), stats.ttest_1samp(a, 0)),
    ):
        (row,) = tests.rows()
        assert (row["t"], row["p_plain"], row["df"]) == pytest.approx((*expected, expected.df))


def naive_test(aans, values, classes):
    """t and df, by computing the estimate again without each group."""

    def estimate(rows):
        means = [values[rows & own].mean() for own in classes]
        return means[0] - sum(means[1:])

    def left_out(keys):
        groups = [np.array([key in own for own in keys]) for key in set().union(*keys)]
        shifts = [estimate(~group) - estimate(group | True) for group in groups]
        w = np.array([sum((sum(g & c) / sum(~g & c)) ** 2 for c in classes) for g in groups])
        return np.sum(np.square(shifts)), w.sum() ** 2 / (w**2).sum()

    pairs, words = left_out([{a.pair} for a in aans]), left_out([a.pair for a in aans])
    nouns, triples = (
        left_out([{a.noun} for a in aans]),
        left_out([{(a.pair, a.noun)} for a in aans]),
    )
    parts = np.maximum([pairs[0], words[0] - 2 * pairs[0], nouns[0] - triples[0]], 0)
    freedom = np.maximum(np.array([pairs[1], words[1], nouns[1]]) - 1, 1)
    df = min(parts.sum() ** 2 / (parts**2 / freedom).sum(), words[1])
    return estimate(np.ones(len(aans), bool)) / parts.sum() ** 0.5, df


@pytest.mark.parametrize("seed", range(8))
def test_the_kernel_agrees_with_leaving_groups_out_one_by_one(seed, monkeypatch):
    monkeypatch.setattr("aanspark.replication.jackknife._LABELLINGS_AT_ONCE", 2)
    random = np.random.default_rng(seed)
    aans = simulated_aans(40, 10, random)
    aans += [replace(aan, noun="other") for aan in aans[:8]]
    values, labels = simulated_values(aans, 2, random), random.random((3, len(aans))) < 0.4
    sample = ClusteredSample(values, clusters_of(aans))
    between, within = sample.differences(labels), sample.means(labels)
    for (draw, column), _ in np.ndenumerate(between.p):
        own, label = values[:, column], labels[draw]
        for tests, (t, df) in (
            (between, naive_test(aans, own, [label, ~label])),
            (within, naive_test(aans, np.where(label, own, -own), [label | True])),
        ):
            found = [figure[draw, column] for figure in (tests.t_robust, tests.df_robust, tests.p)]
            assert found == pytest.approx([t, df, 2 * stats.t.sf(abs(t), df)])


@pytest.mark.parametrize("sizes", [(270, 8), (170, 75), (1500, 60)])
def test_with_crossed_effects_it_seldom_errs_and_its_intervals_cover(sizes):
    for rates in simulation(*sizes, 0, 1000, np.random.default_rng(1)).values():
        assert rates["plain"] > 0.15
        assert 0.005 < rates["robust"] < 0.065
        assert rates["covered"] == pytest.approx(1 - rates["robust"])


def test_a_planted_effect_is_found_and_covered():
    for rates in simulation(1500, 60, 0.8, 1000, np.random.default_rng(2)).values():
        assert rates["robust"] > 0.8
        assert rates["covered"] > 0.93


def test_copies_of_an_item_add_no_certainty():
    random = np.random.default_rng(0)
    aans = simulated_aans(60, 0, random)
    values = simulated_values(aans, 3, random)
    twins = aans + [replace(aan, first=aan.second, second=aan.first) for aan in aans]
    twice = ClusteredSample(np.vstack([values, values]), clusters_of(twins)).means()
    np.testing.assert_allclose(twice.p, ClusteredSample(values, clusters_of(aans)).means().p)


def test_the_placebo_passes_the_test_and_fails_one_that_ignores_adjectives(monkeypatch):
    random = np.random.default_rng(3)
    aans = simulated_aans(600, 30, random)
    columns = dict(enumerate(simulated_values(aans, 10, random).T + 0.5))
    flexible = np.arange(len(aans)) >= 600

    def rows():
        within = Battery(aans, columns, dict.fromkeys(columns, 10), 0.05)
        return placebo({"within": within, "between": replace(within, flexible=flexible)}, 1000, 0)

    assert [row["relabelling"] for row in rows()] == ["pair", "adjective"] * 2
    for row in rows():
        assert row["rate"] <= 0.075 < row["rate_plain"]
        assert row["draws"] > 490
    errors = Clusters.errors

    def of_pairs_alone(self, *arguments):
        sound = errors(self, *arguments)
        error = errors(replace(self, terms=self.terms * [1, 0, 0]), *arguments).error
        return StandardErrors(error, sound.df + 100, sound.pairs, sound.words)

    monkeypatch.setattr(Clusters, "errors", of_pairs_alone)
    assert all(row["rate"] > 0.2 for row in rows() if row["relabelling"] == "adjective")


def test_many_ratings_of_few_pairs_seldom_correlate_by_chance():
    random = np.random.default_rng(0)
    pairs = np.repeat([random.choice(60, 4, replace=False) for _ in range(40)], 6, axis=0)
    words, found = [frozenset(pair) for pair in pairs.tolist()], []
    for _ in range(600):
        similarities, ratings = random.normal(size=(2, 60))[:, pairs].sum(axis=2)
        row = spearman(similarities, ratings + random.normal(size=len(pairs)), words)
        found.append((row["p"] < 0.05, row["p_plain"] < 0.05))
    robust, plain = np.mean(found, axis=0)
    assert robust < 0.08 < 0.3 < plain
    assert spearman(similarities, similarities + ratings / 4, words)["p"] < 0.05


def test_the_interval_of_a_share_covers_when_adjectives_decide_the_class():
    random = np.random.default_rng(0)
    aans = simulated_aans(300, 0, random)
    shared, flags = (
        clusters_of(aans),
        1.0 * (simulated_values(aans, 300, random) > stats.norm.isf(0.2)),
    )
    found = [share_interval(column, shared) for column in flags.T]
    assert 0.92 < np.mean([row["share_low"] < 0.2 < row["share_high"] for row in found]) < 1
    none, everything = (share_interval(np.full(300, flag), shared) for flag in (0.0, 1.0))
    assert none["share_low"] == pytest.approx(0)
    assert 0.01 < none["share_high"] == pytest.approx(1 - everything["share_low"])


def test_rounding_noise_is_no_difference():
    (row,) = independent([1e-16, 2e-16] * 5).means().rows()
    assert (row["t"], row["p"], row["p_plain"], row["effect"], row["effect_low"]) == (0, 1, 1, 0, 0)


@pytest.mark.parametrize(
    ("pairs", "values", "reason"),
    [
        ("", [], "Too few"),
        ("ab cd ef gh ij kl mn op qr", range(9), "are 9, with 9 and 18"),
        ("ab cd ef gh " * 3, range(12), "are 12, with 4 and 8"),
        ("ab ac ad bc bd cd " * 2, range(12), "are 12, with 6 and 4"),
        ("ab ac ad ae af " * 2, range(10), "all share a word"),
        ("ab cd ef gh ij " * 2, [0.1] * 10, "do not vary"),
    ],
)
def test_what_cannot_be_tested_has_a_reason(pairs, values, reason):
    shared = Clusters.of(list(map(frozenset, pairs.split())))
    (row,) = ClusteredSample(np.array(values, float)[:, None], shared).means().rows()
    assert (row["p"], row["effect_low"], row["low"]) == (None, None, None)
    assert reason in row["note"]


def test_random_pairs_never_pair_an_item_with_itself():
    assert random_pair_percentile(np.eye(3), 1000, 0) == 0


def test_the_papers_families():
    assert (len(paper.FLEXIBLE_VS_RIGID), len(paper.ATTESTED_VS_UNATTESTED)) == (26, 21)
