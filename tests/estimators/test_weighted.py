"""`weighted_pca` with no weights given, against the truth behind the data."""

import tracemalloc

import matrices
import numpy as np
import oracles
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import rmtlib as rmt
from rmtlib.estimators import weights as weights_module


def compute_recovery(fit, U):
    return np.sum(fit.components[: len(U)] * U, axis=1) ** 2


def sample_two_levels(seed=0, n=1000, d=100, amplitudes=(1, 0.8)):
    rng = np.random.default_rng(seed)
    v = matrices.ROW_VARIANCES["two levels"](rng, n)
    return *matrices.sample_heteroscedastic(rng, v, d, amplitudes), v


@pytest.mark.parametrize("n, d", [(3000, 20), (800, 100), (200, 500)])
@pytest.mark.parametrize("kind", matrices.ROW_VARIANCES)
def test_learnt_weights_match_the_true_ones_and_forecast_their_recovery(kind, n, d):
    rng = np.random.default_rng(0)
    rows = []
    for _ in range(20):
        v = matrices.ROW_VARIANCES[kind](rng, n)
        theta = matrices.compute_clear_amplitudes(v, d)
        X, U = matrices.sample_heteroscedastic(rng, v, d, theta)
        known = rmt.weighted_pca(X, 1 / (v * (v + theta[1] ** 2)), 2)
        if (fit := rmt.weighted_pca(X, n_components=2)).rank == 2:
            achieved = compute_recovery(fit, U)
            rows.append(
                [
                    compute_recovery(known, U) - achieved,
                    fit.recovery - achieved,
                    fit.amplitudes / theta - 1,
                ]
            )
    assert len(rows) >= 16  # a true share of 95% fails this in one run of 400
    allowed = [[0.01 if kind == "equal" else 0.02], [0.05], [0.08]]
    oracles.assert_mean_near(rows, 0, bias=np.array(allowed))


def test_weights_reveal_a_spike_that_pca_misses():
    rng = np.random.default_rng(0)
    v = np.repeat([1.0, 20], [600, 2400])
    X, U = matrices.sample_heteroscedastic(rng, v, 200, [1.2])
    fit = rmt.weighted_pca(X)
    plain = rmt.pca(X)
    assert (fit.rank, plain.rank) == (1, 0) and "try weighted_pca" in repr(plain)
    assert fit.unweighted_recovery == 0 and compute_recovery(plain, U) < 0.1
    assert fit.recovery == pytest.approx(compute_recovery(fit, U), abs=0.15)  # one sample
    assert_allclose(fit.noise_variances, v, rtol=0.3)


def test_pure_heteroscedastic_noise_has_no_components():
    rng = np.random.default_rng(0)
    samples = (rng.standard_normal((300, 40)) * rng.lognormal(0, 0.5, (300, 1)) for _ in range(100))
    assert sum(rmt.weighted_pca(X).rank > 0 for X in samples) <= 7  # 2% exceeds this once in 1,000


def test_the_reported_weights_are_those_of_the_decomposition():
    X, _, _ = sample_two_levels()
    fit = rmt.weighted_pca(X, n_components=2)
    again = rmt.weighted_pca(X, fit.weights, 2)
    assert_allclose(again.eigenvalues, fit.eigenvalues)
    assert_allclose(again.components, fit.components, atol=1e-10)


def test_given_weights_get_their_own_forecast():
    X, _, _ = sample_two_levels()
    fit = rmt.weighted_pca(X, np.ones(len(X)))
    assert_allclose(fit.recovery, fit.unweighted_recovery)
    assert fit.recovery[0] < 0.5 < 0.9 < rmt.weighted_pca(X).recovery[0]


@pytest.mark.parametrize(
    "append_rows",
    [
        pytest.param(lambda X: np.r_[X, 0 * X[:1]], id="a row of zeros"),
        pytest.param(lambda X: np.r_[X, 0 * X[:100]], id="many rows of zeros"),
        pytest.param(lambda X: np.r_[X, X[:1].repeat(30, axis=0)], id="a repeated row"),
        pytest.param(lambda X: np.r_[X, X.mean(axis=0, keepdims=True)], id="a row at the mean"),
    ],
)
@pytest.mark.parametrize("d", [3, 5, 40])
def test_no_few_rows_take_all_the_weight(append_rows, d):
    rng = np.random.default_rng(0)
    gains = []
    for _ in range(10):
        X, U = matrices.sample_heteroscedastic(rng, np.ones(300), d, [2])
        fit = rmt.weighted_pca(append_rows(X - 5))
        plain = rmt.pca(append_rows(X - 5))
        assert fit.weights.sum() ** 2 / (fit.weights @ fit.weights) > 100
        gains.append(compute_recovery(fit, U) - compute_recovery(plain, U))
    assert np.mean(gains) > -0.01


def test_weighted_pca_equals_pca_without_noise():
    X, _ = matrices.sample_heteroscedastic(np.random.default_rng(0), np.zeros(200), 30, [3, 1])
    fit = rmt.weighted_pca(X, n_components=2)
    assert_allclose(fit.components, rmt.pca(X, 2).components, atol=1e-10)
    assert fit.recovery.tolist() == [1, 1] and not fit.noise_variances.any()


@pytest.mark.parametrize("axis, cause", [(1, "not white"), (0, "stronger signal")])
def test_no_forecast_is_made_far_from_the_model(axis, cause):
    rng = np.random.default_rng(0)
    X, _ = matrices.sample_heteroscedastic(rng, np.ones(1000), 100, [4, 3])
    scales = np.expand_dims(rng.choice([1, 3], X.shape[axis]), 1 - axis)
    fit = rmt.weighted_pca((X - 5) * scales)
    assert fit.rank and np.isnan([fit.recovery, fit.unweighted_recovery]).all()
    assert "No forecast" in repr(fit) and cause in repr(fit)


def test_a_series_of_weights_goes_by_its_labels():
    X, _, v = sample_two_levels(n=100, d=10)
    frame = pd.DataFrame(X, index=[f"s{i}" for i in range(100)])
    weights = pd.Series(1 / v, frame.index)
    expected = rmt.weighted_pca(X, 1 / v).components
    for given in weights[::-1], weights.reset_index(drop=True):
        assert_allclose(rmt.weighted_pca(frame, given).components, expected, atol=1e-12)
    with pytest.raises(ValueError, match="labels of weights do not match"):
        rmt.weighted_pca(frame, weights.add_prefix("other "))


def test_plot_fit_shows_the_rows_variances():
    fit = rmt.weighted_pca(sample_two_levels()[0])
    assert_allclose(rmt.plot_fit(fit).axes[1].lines[0].get_ydata(), np.sort(fit.noise_variances))


def test_memory_is_linear_in_the_rows():
    X = sample_two_levels(n=100_000, d=20)[0]
    tracemalloc.start()
    repr(rmt.weighted_pca(X))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * X.nbytes


def fill_with_column_means(rng, X, row_share, missing_share):
    is_missing = rng.random(X.shape) < missing_share
    is_missing[int(row_share * len(X)) :] = False
    return np.where(is_missing, np.mean(X, axis=0, where=~is_missing), X)


@pytest.mark.parametrize("n, d, amplitudes", [(150, 300, [2.6, 2]), (500, 20, [1.5, 1])])
@pytest.mark.parametrize("row_share, missing_share", [(0.2, 0.9), (0.6, 0.9), (0.3, 0.5)])
def test_mean_filled_rows_do_not_attract_the_weight(n, d, amplitudes, row_share, missing_share):
    rng = np.random.default_rng(0)
    losses = []
    for _ in range(8):
        X, U = matrices.sample_heteroscedastic(rng, np.ones(n), d, amplitudes)
        X = fill_with_column_means(rng, X, row_share, missing_share)
        plain, weighted = (
            np.sum((method(X, n_components=2).components @ U.T) ** 2) / 2
            for method in (rmt.pca, rmt.weighted_pca)
        )
        losses.append(plain - weighted)
    assert np.mean(losses) < 0.02


def test_gross_errors_get_little_weight():
    rng = np.random.default_rng(0)
    X, U = matrices.sample_heteroscedastic(rng, np.ones(500), 100, [3, 2])
    X[:50] += 30 * rng.standard_normal((50, 100)) * (rng.random((50, 100)) < 0.05)
    assert compute_recovery(rmt.pca(X), U).mean() < 0.5
    assert compute_recovery(rmt.weighted_pca(X), U).mean() > 0.85


def test_a_false_alarm_of_the_model_check_keeps_the_weights(monkeypatch):
    """Near the transition, the check rejects model (1) in a few percent of samples."""
    X, U, _ = sample_two_levels()
    monkeypatch.setattr(weights_module, "has_stronger_signal_in_noisy_rows", lambda noise: True)
    fit = rmt.weighted_pca(X)
    assert np.isnan(fit.recovery).all()
    assert compute_recovery(fit, U).min() > 0.8  # PCA's limits are 0.24 and 0


def test_rows_of_zero_counts_do_not_attract_the_weight():
    rng = np.random.default_rng(0)
    direction = np.ones((1, 6)) / np.sqrt(6)
    losses = []
    for _ in range(15):
        X = rng.poisson(0.1 * rng.lognormal(size=(600, 1)), (600, 6))
        plain = compute_recovery(rmt.pca(X), direction)
        losses.append(plain - compute_recovery(rmt.weighted_pca(X), direction))
    assert np.mean(losses) < 0.1  # half of the rows are zero; trusting them loses about 0.2
