import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from aanspark.composition import regression
from aanspark.composition.regression import Regression


@st.composite
def problems(draw):
    random = np.random.default_rng(draw(st.integers(0, 999)))
    rows, width = draw(st.integers(2, 20)), draw(st.integers(1, 12))
    inputs = random.normal(1, 1, (rows, width))
    if draw(st.booleans()):
        inputs[:, -1] = inputs[:, 0]
    return inputs, inputs @ random.normal(size=(width, 9)) + random.normal(size=(rows, 9))


def designed(inputs, intercept):
    return np.hstack([inputs, np.ones((len(inputs), int(intercept)))])


@given(problems(), st.booleans())
def test_ridge_is_the_textbook_one_at_the_best_score(monkeypatch, problem, intercept):
    monkeypatch.setattr(regression, "_ROWS_AT_ONCE", 4)
    inputs, targets = problem
    x, rows, grid = designed(inputs, intercept), len(inputs), [0.1, 1.0, 10.0]
    penalised = np.diag(np.arange(x.shape[1]) < inputs.shape[1])
    solvers = {penalty: np.linalg.solve(x.T @ x + penalty * penalised, x.T) for penalty in grid}

    def score(penalty):
        hat = x @ solvers[penalty]
        return np.sum((targets - hat @ targets) ** 2) / (rows * (1 - np.trace(hat) / rows) ** 2)

    found = Regression(grid, intercept).fit(inputs, targets)
    assert score(found.penalty) == pytest.approx(min(map(score, grid)))
    expected = designed(inputs + 1, intercept) @ solvers[found.penalty] @ targets
    np.testing.assert_allclose(found(inputs + 1), expected, atol=1e-8)


@given(problems(), st.booleans())
def test_least_squares_is_the_minimum_norm_solution(problem, intercept):
    inputs, targets = problem
    found, new = Regression([0], intercept).fit(inputs, targets), np.eye(inputs.shape[1])
    expected = np.linalg.pinv(designed(inputs, intercept), rtol=1e-10) @ targets
    np.testing.assert_allclose(
        found(new), designed(new, intercept) @ expected, rtol=1e-5, atol=1e-7
    )


def test_the_default_choice_does_not_depend_on_scale():
    random = np.random.default_rng(0)
    inputs = random.normal(size=(30, 8))
    targets = inputs + random.normal(size=(30, 8))
    small, large = (Regression().fit(inputs * scale, targets * scale) for scale in (1e-4, 1e4))
    np.testing.assert_allclose(small.matrix, large.matrix)


@pytest.mark.parametrize("rows", [1, 3, 9])
def test_equal_inputs_give_the_mean_target(rows):
    targets = np.arange(rows * 4.0).reshape(rows, 4)
    found = Regression().fit(np.full((rows, 4), 0.1), targets)
    np.testing.assert_allclose(found(np.ones((1, 4)))[0], targets.mean(axis=0))
