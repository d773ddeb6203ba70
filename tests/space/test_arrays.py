import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy import sparse
from sklearn.decomposition import NMF

from aanspark.space import nmf as solver
from aanspark.space import products
from aanspark.space.nmf import nmf
from aanspark.space.products import Tiled
from aanspark.space.reduction import by_svd
from aanspark.space.similarity import MEASURES, nearest, similarity
from aanspark.space.svd import truncated_svd
from aanspark.space.weighting import normalise, weigh

COUNTS = arrays(
    np.int64, array_shapes(min_dims=2, max_dims=2, max_side=7), elements=st.integers(0, 9)
)


@given(COUNTS, st.sampled_from([1, 0.75]))
def test_weights_follow_their_formulas(counts, smoothing):
    totals = counts.sum(axis=0) ** smoothing
    for (row, column), count in np.ndenumerate(counts):
        ratio = count and count * totals.sum() / (counts[row].sum() * totals[column])
        ppmi = math.log(max(1, ratio))
        expected = {"epmi": ratio, "ppmi": ppmi, "plmi": count * ppmi, "none": count}
        for name, value in (expected | {"plog": math.log(max(1, count))}).items():
            assert weigh(counts, name, smoothing=smoothing)[row, column] == pytest.approx(value)


def test_float32_stays_and_survives_huge_counts():
    counts = np.array([[5e9, 1], [7, 3e10]])
    found = weigh(counts.astype(np.float32))
    assert found.dtype == np.float32
    np.testing.assert_allclose(found, weigh(counts), atol=1e-6)


def test_normalisation():
    rows = np.array([[3, -4], [0, 0]])
    np.testing.assert_allclose(normalise(rows, "length"), [[0.6, -0.8], [0, 0]])
    np.testing.assert_allclose(normalise(rows, "sum"), [[3 / 7, -4 / 7], [0, 0]])


def test_the_four_similarities():
    u, v = [3, 4, 0], [0, 4, 3]
    expected = {"cosine": 16 / 25, "dot": 16, "euclidean": 1 / (1 + 18**0.5), "lin": 8 / 14}
    assert {name: similarity(u, v, name) for name in MEASURES} == pytest.approx(expected)
    assert similarity([0, 0], [0, 0]) == similarity([0, 0], [0, 0], "lin") == 0


@given(COUNTS, st.sampled_from(MEASURES), st.integers(1, 9), st.sampled_from([np.float32, float]))
def test_nearest_is_a_stable_sort(counts, measure, k, dtype):
    vectors, rows = counts.astype(dtype), np.arange(len(counts))
    found = nearest(vectors, vectors, k, measure, allowed=rows != 2, own_rows=rows)
    for query, best in enumerate(found):
        scores = [(r, similarity(vectors[query], vectors[r], measure)) for r in rows]
        scores = [pair for pair in scores if pair[0] not in (2, query)]
        assert best == sorted(scores, key=lambda pair: -pair[1])[:k]


@given(COUNTS, st.integers(1, 8), st.integers(1, 140), st.integers(2, 4))
def test_a_tiled_product_is_the_dense_one(monkeypatch, counts, tile, width, rows):
    monkeypatch.setattr(products, "_TILE", tile)
    for name in ("_ROWS", "_BAND"):
        monkeypatch.setattr(products, name, rows)
    for matrix in (counts.astype(np.float32), counts.astype(np.float32).T):
        thin = np.random.default_rng(0).integers(-9, 9, (matrix.shape[1], width))
        np.testing.assert_array_equal(Tiled(matrix) @ thin, matrix @ thin)
        np.testing.assert_array_equal(products.times(matrix, thin), matrix @ thin)


def test_a_large_core_is_reduced_like_a_small_one(monkeypatch, weights):
    matrix = weights.astype(np.float32)
    dense = nmf(matrix, 10), by_svd(matrix, 10)
    monkeypatch.setattr(products, "_MIN_TILED_SIZE", 0)
    assert isinstance(products.operands(matrix, 1)[0], Tiled)
    np.testing.assert_allclose(nmf(matrix, 10).w, dense[0].w, atol=0.01)
    np.testing.assert_allclose(abs(by_svd(matrix, 10).core), abs(dense[1].core), atol=0.01)


@given(st.integers(1, 160), st.integers(0, 99))
def test_a_sweep_in_panels_is_a_row_by_row_one(rank, seed):
    random = np.random.default_rng(seed)
    width = random.integers(1, 150)
    w, h, matrix = (random.random(shape) for shape in ((rank, 60), (rank, width), (60, width)))
    gram, product, expected = w @ w.T, w @ matrix, h.copy()
    for row in range(rank):
        step = (product[row] - gram[row] @ expected) / gram[row, row]
        expected[row] = np.maximum(expected[row] + step, 0)
    found = solver._sweep(*(values.astype(np.float32) for values in (h, gram, product.T)))
    np.testing.assert_allclose(found, expected, atol=1e-4)


@given(COUNTS, st.integers(1, 7), st.sampled_from([np.float32, np.float64]))
def test_nmf_of_any_small_matrix(counts, rank, dtype):
    found = nmf(counts.astype(dtype), min(rank, *counts.shape))
    assert found.w.dtype == found.h.dtype == np.float32
    assert min(found.w.min(), found.h.min()) >= 0
    assert set(np.linalg.norm(found.h, axis=1).round(4)) <= {0, 1}
    assert not found.w[~counts.any(axis=1)].any()
    residual = np.linalg.norm(counts - found.w @ found.h)
    assert found.error == pytest.approx(residual / (np.linalg.norm(counts) or 1), abs=2e-3)


@pytest.fixture(scope="module")
def weights():
    random = np.random.default_rng(0)
    rates = random.gamma(0.1, 1, (300, 60)) @ random.gamma(0.1, 1, (60, 250))
    return weigh(random.poisson(rates))


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_nmf_improves_to_the_error_of_scikit_learn(weights):
    errors = [nmf(weights, 25, iterations=rounds).error for rounds in (1, 3, 10, 40)]
    assert errors == sorted(errors, reverse=True)
    theirs = NMF(25, random_state=0).fit(weights).reconstruction_err_ / np.linalg.norm(weights)
    assert errors[-1] < theirs * 1.005


@pytest.fixture(scope="module")
def wide():
    """Too wide for its SVD to be taken whole."""
    random = np.random.default_rng(0)
    rates = random.gamma(0.1, 1, (700, 60)) @ random.gamma(0.1, 1, (60, 600))
    return weigh(random.poisson(rates)).astype(np.float32)


def test_the_rough_rounds_cost_little_accuracy(wide, monkeypatch):
    error = nmf(wide, 25).error
    monkeypatch.setattr(solver, "_ROUGH_SHARE", 0)
    assert error < 1.002 * nmf(wide, 25).error


def test_the_seed_does_not_matter_to_svd(wide):
    np.testing.assert_allclose(*(by_svd(wide, 25, seed=seed).core for seed in (1, 2)), atol=0.01)


@pytest.mark.parametrize("rows", [3, 50, 700])
@pytest.mark.parametrize("true_rank", [0, 1, 40, None])
@pytest.mark.parametrize("seed", [None, 0])
def test_lanczos_gives_lapacks_svd(wide, rows, true_rank, seed):
    matrix = wide[:rows]
    if true_rank is not None:
        matrix = matrix[:, :true_rank] @ wide[:true_rank]
    u, expected, v = np.linalg.svd(matrix.astype(float), full_matrices=False)
    left, values, right = truncated_svd(matrix, matrix.T, 45, seed=seed)
    noise = 1e-5 * expected[0]
    np.testing.assert_allclose(values, expected[:45], atol=noise)
    np.testing.assert_allclose(right @ right.T, np.eye(len(right)), atol=1e-4)
    best = (u * expected)[:, :45] @ v[:45]
    np.testing.assert_allclose(left.T * values @ right, best, atol=noise)


@pytest.mark.parametrize("power", [0, 0.5, 1])
def test_svd_is_the_exact_one_but_for_signs(weights, power):
    u, values, _ = np.linalg.svd(weights[:50])
    found = by_svd(weights[:50], 8, power=power)
    np.testing.assert_allclose(abs(found.core), abs(u[:, :8]) * values[:8] ** power, atol=1e-9)
    np.testing.assert_allclose(found.project(weights[:50]), found.core)


def test_svd_does_not_blow_up_dimensions_beyond_the_rank():
    assert not by_svd(np.ones((5, 4), np.float32), 3, power=0).core[:, 1:].any()


@pytest.mark.parametrize(("matrix", "rank"), [([[1.0, -1]], 1), ([[1, np.nan]], 1), ([[1, 1]], 2)])
def test_nmf_refuses_what_it_cannot_factorise(matrix, rank):
    with pytest.raises(ValueError, match="expected"):
        nmf(np.array(matrix), rank)


def test_nmf_loses_no_component_on_a_sparse_matrix():
    random = np.random.default_rng(0)
    rates = 30 * np.outer(1 / np.arange(3, 303), 1 / np.arange(3, 303)) ** 0.7
    counts = random.poisson(rates).astype(np.float32)
    found = nmf(weigh(counts, "ppmi"), 100)
    assert found.w.any(axis=0).all()
    assert found.h.any(axis=1).all()


def test_the_svd_of_a_narrow_sparse_matrix_has_all_its_values():
    dense = np.random.default_rng(0).random((9, 3), np.float32)
    matrix = sparse.csr_array(dense)
    left, values, right = truncated_svd(matrix, matrix.T, 33)
    np.testing.assert_allclose(values, np.linalg.svd(dense, compute_uv=False), rtol=1e-5)
    np.testing.assert_allclose(left.T * values @ right, dense, atol=1e-5)
