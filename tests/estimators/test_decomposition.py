"""The decompositions against the printed recipes, eq. (3) of paper 1 among them."""

import tracemalloc

import matrices
import numpy as np
import oracles
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import rmtlib as rmt

both_methods = pytest.mark.parametrize("method", [rmt.pca, rmt.product_pca])

SHAPES = [(4, 1), (4, 7), (5, 2), (40, 5), (41, 5), (20, 9), (20, 10), (21, 10), (21, 11)]

SHAPES += [(20, 19), (20, 20), (20, 21), (12, 60), (13, 60)]

every_shape = pytest.mark.parametrize("n, p", SHAPES)

both_centrings = pytest.mark.parametrize("center", [False, True])


def assert_same_decomposition(fit, values, vectors):
    """Equal eigenvalues, and equal components once the largest entry of each is positive."""
    vectors = vectors[: len(fit.components)]
    pivots = vectors[np.arange(len(vectors)), abs(vectors).argmax(axis=1)]
    assert_allclose(fit.eigenvalues, values, atol=1e-11 * values[0])
    assert_allclose(fit.components, vectors * np.sign(pivots)[:, None], atol=1e-8)


@every_shape
@both_centrings
def test_pca_equals_the_printed_recipe(n, p, center):
    fit = rmt.pca(matrices.make_graded_matrix(n, p), center=center)
    assert len(fit.components) == np.count_nonzero(fit.eigenvalues) == min(n - center, p)
    assert_same_decomposition(fit, *oracles.pca(matrices.make_graded_matrix(n, p), center))


@every_shape
@both_centrings
def test_eq_3_product_pca_equals_the_printed_recipe(n, p, center):
    X = matrices.make_graded_matrix(n, p)
    fit = rmt.product_pca(X, center=center)
    first, second = fit.halves
    assert sorted([*first, *second]) == list(range(n)) and len(first) == n // 2
    assert len(fit.components) == np.count_nonzero(fit.eigenvalues) == min(n // 2 - center, p)
    assert_same_decomposition(fit, *oracles.product_pca(X[first], X[second], center))


@both_centrings
def test_eq_3_on_tall_data_sorted_by_a_column(center):
    X = matrices.make_graded_matrix(40_001, 30)
    X = X[X[:, 0].argsort()]
    fit = rmt.product_pca(X, center=center)
    assert_same_decomposition(fit, *oracles.product_pca(*(X[half] for half in fit.halves), center))
    assert_same_decomposition(rmt.pca(X, center=center), *oracles.pca(X, center))


@pytest.mark.parametrize("n, p", [(40, 8), (12, 30)])
def test_eq_3_on_data_of_low_rank(n, p):
    X = matrices.make_graded_matrix(n, 3) @ matrices.make_graded_matrix(3, p)
    fit = rmt.product_pca(X, 3)
    assert_same_decomposition(
        fit, *oracles.product_pca(*(X[half] for half in fit.halves), center=True)
    )
    assert_same_decomposition(rmt.pca(X, 3), *oracles.pca(X, center=True))
    assert np.count_nonzero(fit.eigenvalues) == 3


def test_eq_3_is_zero_where_the_halves_are_orthogonal():
    X = np.linalg.qr(matrices.make_graded_matrix(12, 12))[0]
    fit = rmt.product_pca(X, center=False)
    assert not fit.eigenvalues.any()
    assert fit.rank == 0


@every_shape
@both_centrings
def test_weighted_pca_equals_its_definition(n, p, center):
    X = matrices.make_graded_matrix(n, p)
    w = np.arange(n) % 4 / 2
    Z = X - center * np.average(X, axis=0, weights=w)
    values, vectors = np.linalg.eigh(Z.T * w @ Z / (n - center))
    fit = rmt.weighted_pca(X, w, min(2, p), center=center)
    assert_same_decomposition(fit, values[::-1], vectors.T[::-1])
    assert_same_decomposition(
        rmt.weighted_pca(X, np.ones(n), center=center), *oracles.pca(X, center)
    )


@pytest.mark.parametrize("method", [rmt.pca, rmt.product_pca])
@pytest.mark.parametrize("n, p", [(40, 10), (10, 40)])
@pytest.mark.parametrize("k", [0, 2, 10])
def test_n_components_changes_only_how_many_are_returned(method, n, p, k):
    full = method(matrices.make_graded_matrix(n, p))
    fit = method(matrices.make_graded_matrix(n, p), k)
    shared = min(k, len(full.components))
    assert fit.components.shape == (k, p)
    assert_allclose(fit.eigenvalues, full.eigenvalues)
    assert_allclose(fit.components[:shared], full.components[:shared], atol=1e-12)
    assert_allclose(fit.components[shared:] @ fit.components.T, np.eye(k)[shared:], atol=1e-12)


def test_small_eigenvalues_keep_their_digits():
    rng = np.random.default_rng(0)
    singular = np.geomspace(1, 1e-9, 6)
    left, right = (np.linalg.qr(rng.standard_normal((size, 6)))[0] for size in (50, 20))
    X = left * singular @ right.T
    for Z in X, X.T:
        assert_allclose(rmt.pca(Z, center=False).eigenvalues[:6], singular**2 / len(Z), rtol=1e-5)


def test_product_pca_keeps_columns_in_very_different_units():
    X = matrices.make_graded_matrix(400, 2) * [1, 1e-8]
    ratios = rmt.product_pca(X).eigenvalues / X.var(axis=0)
    assert_allclose(ratios, 1, rtol=0.05)  # the two estimates differ by a share of order 1/n


def test_the_split_follows_the_seed():
    first = [
        rmt.product_pca(matrices.make_graded_matrix(30, 3), rng=seed).halves[0].tolist()
        for seed in (1, 1, 2)
    ]
    assert first[0] == first[1] != first[2]


@pytest.mark.parametrize(
    "method", [rmt.pca, rmt.product_pca, lambda X, k: rmt.weighted_pca(X, np.arange(len(X)), k)]
)
@pytest.mark.parametrize("k", [None, 20])
@pytest.mark.parametrize("distinct_rows", [20, 5])
def test_wide_data_needs_no_p_by_p_matrix(method, k, distinct_rows):
    X = np.resize(matrices.make_graded_matrix(distinct_rows, 4000), (20, 4000))
    tracemalloc.start()
    try:
        repr(method(X, k))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 10 * X.nbytes  # a p × p matrix is 200 times the size of X


@both_methods
@pytest.mark.parametrize("day", [864e5, 864e11], ids=["milliseconds", "nanoseconds"])
@pytest.mark.parametrize("n, p", [(500, 30), (40, 60)])
@pytest.mark.parametrize("k", [0, None])
def test_a_column_of_times_leaves_the_other_values_their_digits(method, day, n, p, k):
    X = matrices.sample_rotated_spikes(np.random.default_rng(0), n, p)
    days = 20_000 + np.arange(n)
    # The other values converge once the column dwarfs them, so a smaller one gives the reference.
    reference = method(np.c_[X, 30 * days]).eigenvalues[1:4]
    assert_allclose(method(np.c_[X, day * days], k).eigenvalues[1:4], reference, rtol=2e-3)


@both_methods
@pytest.mark.parametrize("n, p", [(1300, 1100), (700, 900)])
@pytest.mark.parametrize("spikes", [[90, 60, 60, 30], [50]], ids=["clear", "into the noise"])
def test_a_few_components_of_a_large_matrix_are_those_of_the_full_decomposition(
    method, n, p, spikes
):
    X = oracles.sample_spiked(np.random.default_rng(0), n, p, spikes)
    assert_allclose(method(X, 4).components, method(X).components[:4], atol=1e-9)


@pytest.mark.parametrize("method", [rmt.pca, rmt.product_pca, rmt.weighted_pca])
def test_scores_and_reconstruction(method):
    frame = pd.DataFrame(
        5 + matrices.sample_rotated_spikes(np.random.default_rng(0), 90, 6), columns=list("abcdef")
    )
    fit = method(frame, n_components=2)
    X = frame.to_numpy()
    Q = np.linalg.qr(fit.components.T)[0]
    assert_allclose(fit.mean, np.average(X, axis=0, weights=getattr(fit, "weights", None)))
    assert_allclose(fit.inverse_transform(fit.transform(X)), fit.mean + (X - fit.mean) @ Q @ Q.T)
    assert_allclose(fit.transform(frame.iloc[:, ::-1]), fit.transform(X))
    assert not method(X, center=False).mean.any()
    with pytest.raises(ValueError, match="lacks the column 'f'"):
        fit.transform(frame.iloc[:, :5])
    with pytest.raises(ValueError, match="X must have 6 columns"):
        fit.transform(X[:, :5])


def test_a_common_mean_would_plant_a_false_spike():
    X = np.random.default_rng(0).standard_normal((100, 5000))
    fit = rmt.product_pca(X, 0)
    coupled = rmt.product_pca(X - X.mean(axis=0), 0, center=False)
    assert fit.rank == 0
    assert coupled.eigenvalues[0] > 2 * fit.eigenvalues[0]
