import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from aanspark.analysis import paper
from aanspark.analysis.statistics import Bootstrap, paired, spearman, welch
from aanspark.analysis.tables import random_pair_percentile


@given(st.integers(2, 30), st.integers(2, 30), st.integers(0, 99))
def test_the_tests_agree_with_scipy(first, second, seed):
    random = np.random.default_rng(seed)
    a, b = random.normal(0.3, 1, first), random.normal(0, 3, second)
    for found, expected in (
        (welch(a, b), stats.ttest_ind(a, b, equal_var=False)),
        (paired(a), stats.ttest_1samp(a, 0)),
    ):
        assert (found.t, found.p, found.df) == pytest.approx((*expected, expected.df))


def test_rounding_noise_is_no_difference():
    result = paired(np.array([1e-16, 2e-16, 1e-16, 1e-16]))
    assert (result.t, result.p, result.effect) == (0, 1, 0)


def test_what_cannot_be_tested_has_a_reason():
    ones = np.ones(3)
    for result in (paired(ones), paired(ones[:1]), welch(ones, ones * 2), welch(ones, ones[:0])):
        assert result.note
        assert result.corrected(26, 0.05)["significant"] is None
    assert spearman(ones, np.arange(3))["rho"] is None


def test_the_bootstrap_agrees_with_resampling_clusters_one_by_one():
    random = np.random.default_rng(0)
    clusters, first = random.integers(25, size=90), random.random(90) < 0.4
    values = random.normal(size=90) + first
    labels = np.unique(clusters)
    estimates = []
    for draw in np.random.default_rng(7).integers(len(labels), size=(300, len(labels))):
        rows = np.concatenate([np.flatnonzero(clusters == labels[place]) for place in draw])
        x = values[rows]
        effect = welch(x[first[rows]], x[~first[rows]]).effect
        estimates.append((x.mean(), x.mean() / x.std(ddof=1), effect))
    bootstrap = Bootstrap(clusters, 300, 7)
    found = bootstrap.means([values]) + bootstrap.paired_effects([values])
    found += bootstrap.two_sample_effects([values], first)
    np.testing.assert_allclose(found, np.percentile(estimates, [2.5, 97.5], axis=0).T)


def test_copies_within_a_cluster_do_not_narrow_an_interval():
    values = np.random.default_rng(0).normal(size=40)
    once = Bootstrap(np.arange(40), 200, 0).means([values])
    copied = Bootstrap(np.tile(np.arange(40), 5), 200, 0).means([np.tile(values, 5)])
    np.testing.assert_allclose(once, copied)


def test_one_cluster_gives_no_interval():
    assert Bootstrap(np.zeros(5), 200, 0).means([np.arange(5.0)]) == [(None, None)]


def test_random_pairs_never_pair_an_item_with_itself():
    assert random_pair_percentile(np.eye(3), 1000, 0) == 0


def test_the_papers_families():
    assert (len(paper.FLEXIBLE_VS_RIGID), len(paper.ATTESTED_VS_UNATTESTED)) == (26, 21)
