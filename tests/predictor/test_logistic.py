"""The shared logistic regression, against the conditions that its optimum must meet."""

import numpy as np
import pytest
from scipy import sparse
from scipy.special import softmax

from aanspark.base.logistic import fit


def test_a_conditional_logit_has_no_slope_at_its_estimate():
    random = np.random.default_rng(0)
    x, chosen = random.normal(0, 5, (300, 3, 4)), random.integers(0, 3, 300)
    importance, prior = random.random(300), np.array([3.0, 0, -2, 0])
    weights = fit(x, chosen, prior=prior, importance=importance)
    expected = np.einsum("ca,caf->cf", softmax(x @ weights, axis=1), x)
    slope = importance @ (x[np.arange(300), chosen] - expected)
    assert weights - prior == pytest.approx(slope, abs=1e-8)


def test_sparse_and_dense_features_give_the_same_estimate():
    random = np.random.default_rng(0)
    x, y, prior = random.normal(size=(200, 3)), random.random(200), np.ones(3)
    assert fit(sparse.csr_array(x), y, prior=prior) == pytest.approx(
        fit(x, y, prior=prior), abs=1e-5
    )


def test_without_cases_the_estimate_is_the_prior():
    prior = np.array([0.5, 2])
    assert fit(np.empty((0, 2)), 1, prior=prior).tolist() == [0.5, 2]
    assert fit(np.empty((0, 3, 2)), np.empty(0, int), prior=prior).tolist() == [0.5, 2]
