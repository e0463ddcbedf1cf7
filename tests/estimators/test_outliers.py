"""The outlier stage: a component that a few rows make is no signal."""

import matrices
import numpy as np
import pandas as pd
import pytest

import rmtlib as rmt
from rmtlib.sklearn import ProductPCA

both_methods = pytest.mark.parametrize("method", [rmt.pca, rmt.product_pca])


@both_methods
@pytest.mark.parametrize("direction", ["scattered", "clustered"])
def test_a_component_that_a_few_rows_make_is_named_and_is_no_signal(method, direction):
    rng = np.random.default_rng(0)
    X = matrices.sample_rotated_spikes(rng, 300, 80)
    truth = rmt.pca(X, 2).components
    X[[3, 8, 20]] += 1000 * rng.standard_normal((3 if direction == "scattered" else 1, 80))
    fit = method(pd.DataFrame(X, index=[f"s{i}" for i in range(300)]))
    assert fit.rank == 2 and fit.signal[0] > 0
    assert rmt.subspace_similarity(fit.components[fit.signal], truth) > 0.8
    assert "rows 's3', 's8', 's20'" in repr(fit)


@pytest.mark.parametrize(
    "count, direction_count, size",
    [(1, 1, 1e6), (3, 3, 1000), (3, 1, 1000), (8, 1, 3)],
    ids=["one huge row", "scattered", "clustered", "a cluster as strong as the signal"],
)
def test_outlier_rows_are_listed_and_leave_the_rank(count, direction_count, size):
    rng = np.random.default_rng(0)
    is_right = []
    for _ in range(10):
        X = matrices.sample_rotated_spikes(rng, 300, 80)
        X[:count] += size * rng.standard_normal((direction_count, 80))
        estimate = rmt.pca(X).rank_estimate
        is_right.append(estimate.spike_count == 2 and set(estimate.outlier_rows) >= {*range(count)})
        assert estimate.outlier_rows.size <= 0.05 * 300
    assert sum(is_right) >= 8  # a true share of 97% fails this once in 360 runs


@pytest.mark.parametrize("count, size", [(25, 3), (15, 1.2)])
def test_a_larger_cluster_is_a_signal(count, size):
    rng = np.random.default_rng(0)
    X = rng.standard_normal((500, 40))
    X[:count] += size * rng.standard_normal(40)
    fit = rmt.pca(X)
    assert fit.rank == 1
    assert fit.rank_estimate.outlier_rows.size == 0


def test_a_rare_cluster_is_named_by_weighted_pca_and_by_the_transformer():
    rng = np.random.default_rng(0)
    X = rng.standard_normal((500, 40))
    X[:10] += 3 * rng.standard_normal(40)
    assert "rows 0, 1, 2, 3, 4, 5, 6, 7, 8, 9" in repr(rmt.weighted_pca(X))
    with pytest.raises(ValueError, match="(?s)found no signal.*rows 0, 1, 2"):
        ProductPCA("auto").set_output(transform="pandas").fit_transform(pd.DataFrame(X))
