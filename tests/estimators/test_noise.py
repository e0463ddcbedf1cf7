"""The noise stage: variances of rows and columns, design effects, and linear dependencies."""

import everyday
import matrices
import numpy as np
import oracles
import pytest
from scipy import stats

from rmtlib.estimators import dependencies, design_effect, faint_spikes, noise
from rmtlib.estimators.covariance import Covariance
from rmtlib.estimators.rank_choice import choose_test
from rmtlib.theory.recovery import optimal_weights, predict_recovery


def build_covariance(X):
    return Covariance(X - X.mean(axis=0), X.mean(axis=0), np.ones(len(X)), center=True)


def test_variances_allow_for_the_leverage_of_many_spikes():
    rng = np.random.default_rng(0)
    means = []
    for _ in range(30):
        X = matrices.sample_rotated_spikes(rng, 40, 30, [1000] * 10)
        decision = choose_test(build_covariance(X))
        estimators = noise.estimate_row_variances, noise.estimate_column_variances
        means.append([estimate(decision, 10).variances.mean() for estimate in estimators])
    oracles.assert_mean_near(means, 1)


def test_correlated_columns_are_worth_fewer_degrees_of_freedom():
    X = everyday.draw_ar1(np.random.default_rng(0), 100, 2000, 0.6).T
    estimates = noise.estimate_row_variances(choose_test(build_covariance(X)), 0)
    expected = 100 * (1 - 0.6**2) / (1 + 0.6**2)  # p / Σ ρₖ²
    assert estimates.degrees_of_freedom == pytest.approx(expected, rel=0.05)


def test_homoscedasticity_is_rejected_for_a_spread_or_for_one_value():
    estimates = np.random.default_rng(0).chisquare(50, (200, 300)) / 50
    assert sum(not noise.is_homoscedastic(row, 50) for row in estimates) <= 2
    assert not noise.is_homoscedastic(estimates[0] * np.linspace(0.7, 1.3, 300), 50)
    assert not noise.is_homoscedastic(np.r_[2.7, estimates[0]], 50)


def test_smoothing_brings_estimates_nearer_to_two_true_levels():
    truth = np.repeat([1.0, 10], 500)
    raw = truth * np.random.default_rng(0).chisquare(20, 1000) / 20
    smoothed = noise.smooth_row_variances(noise.VarianceEstimates(raw, 20), 0, np.zeros(1000, bool))
    assert np.std(np.log(smoothed / truth)) < 0.4 * np.std(np.log(raw / truth))
    assert smoothed.mean() == pytest.approx(raw.mean())


def test_the_autocorrelation_time_of_ar1_rows_and_of_sorted_groups():
    rng = np.random.default_rng(0)
    decision = choose_test(build_covariance(everyday.draw_ar1(rng, 4000, 20, 0.7)), 5.7)
    expected = 1 + 2 * np.sum(0.7 ** np.arange(1, 7))  # the lags whose correlation exceeds 0.1
    assert design_effect.estimate_autocorrelation_time(decision) == pytest.approx(expected, rel=0.1)
    groups = rng.standard_normal((4, 20)).repeat(100, axis=0) + rng.standard_normal((400, 20))
    undercounted = choose_test(build_covariance(groups))._replace(rank=1)
    assert design_effect.estimate_autocorrelation_time(undercounted) == 1


def test_duplicates_count_once_unless_rows_coincide_by_chance():
    rng = np.random.default_rng(0)
    rows = [0, 1, 2, 1, 3, 4, 4]
    unique = dependencies.find_unique_rows(rng.standard_normal((5, 6))[rows])
    assert unique.indices.tolist() == [0, 1, 2, 4, 5]
    assert unique.inverse.tolist() == rows
    discrete = dependencies.find_unique_rows(rng.integers(2, size=(300, 9)).astype(float))
    assert discrete.indices.size == 300
    assert discrete.is_coincident.any()


def test_sum_constraints_are_told_from_an_exact_rank_in_any_units():
    rng = np.random.default_rng(0)
    X = rng.standard_normal((200, 12))
    totals = np.c_[X, X.reshape(200, 3, 4).sum(axis=2)]
    mixtures = X @ rng.standard_normal((12, 15))
    for data, expected in (totals, True), (stats.zscore(totals), True), (mixtures, False):
        spectrum, has_noise = dependencies.extract_spectrum(build_covariance(data), 1)
        assert (spectrum.values.size, has_noise) == (12, expected)


def test_the_min_detectable_amplitude_is_the_transition_under_the_best_weights():
    levels = dict(variances=[0.2, 3], proportions=[0.25, 0.75])
    amplitude = faint_spikes.compute_min_detectable_amplitude(np.array([0.2, 3, 3, 3]), 50)
    weights = optimal_weights(amplitude=amplitude, variances=levels["variances"])
    nearby = amplitude * np.array([0.999, 1.001])
    below, above = predict_recovery(
        n_over_d=50, amplitude=nearby, weights=weights, **levels
    ).component
    assert below == 0 < above


def test_the_kurtosis_factor_discounts_the_sampling_error():
    chi_square = np.random.default_rng(0).chisquare(50, 20_000) / 50
    assert design_effect.estimate_kurtosis_factor(chi_square, 50) == pytest.approx(1, abs=0.01)
    two_levels = np.repeat([1, 3], 10_000) * chi_square
    assert design_effect.estimate_kurtosis_factor(two_levels, 50) == pytest.approx(5 / 4, rel=0.03)
