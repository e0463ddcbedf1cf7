"""`compute_noise_edge` and `estimate_amplitudes`, against simulation and closed forms."""

import numpy as np
import oracles
import pytest
from numpy.testing import assert_allclose

from rmtlib.theory.amplitudes import estimate_amplitudes
from rmtlib.theory.noise_edge import compute_noise_edge

TRACY_WIDOM_MEAN = -1.2065  # for real data
TRACY_WIDOM_STD = 1.2680


def simulate_eigenvalues(trial_count, d, counts, amplitude, variances, weights):
    """Return the largest eigenvalue of each of `trial_count` dense draws of model (1)."""
    rng = np.random.default_rng(0)
    trials = oracles.simulate_recovery(
        rng, trial_count, d, counts, [amplitude], variances, weights=weights
    )
    return trials[:, 2, 0]


@pytest.mark.parametrize("n, d", [(400, 100), (50, 2000)])
@pytest.mark.parametrize("variance", [1e-100, 3, 1e100])
def test_white_noise_has_johnstones_center_and_scale(n, d, variance):
    edge, scale = compute_noise_edge(n / d, np.array([variance]), np.ones(1), np.ones(1), d)
    root_sum = n**0.5 + d**0.5
    assert_allclose(edge, variance * root_sum**2 / n)
    assert_allclose(scale, variance * root_sum * np.cbrt(n**-0.5 + d**-0.5) / n)


@pytest.mark.parametrize(
    "d, counts, variances, weights",
    [
        (60, [120, 120], [0.5, 3.0], [1, 1]),
        (60, [180, 60], [0.5, 3.0], [4, 0.4]),
        (90, [30, 30], [2.0, 1.0], [1, 1]),
    ],
)
def test_largest_noise_eigenvalue_has_the_tracy_widom_mean_and_variance(
    d, counts, variances, weights
):
    n = sum(counts)
    eigenvalues = simulate_eigenvalues(400, d, counts, 0, variances, weights)
    edge, scale = compute_noise_edge(
        n / d, np.array(variances), np.divide(counts, n), np.array(weights), d
    )
    standardized = (eigenvalues - edge) / scale
    finite_size_bias = min(d, *counts) ** (-1 / 3)  # the rate of convergence to the limit
    oracles.assert_mean_near(standardized, TRACY_WIDOM_MEAN, bias=finite_size_bias)
    squared_deviations = (standardized - standardized.mean()) ** 2
    oracles.assert_mean_near(squared_deviations, TRACY_WIDOM_STD**2, bias=finite_size_bias)


@pytest.mark.parametrize(
    "c, variances, proportions, amplitudes",
    [
        (10, [0.1, 3.25], [0.9, 0.1], [100, 1, 0.8]),
        (0.25, [0, 1, 7], [0.25, 0.25, 0.5], [30, 4]),
        (4, [1.0], [1.0], [0.7072]),  # just above the transition at 4^(−1/4)
    ],
)
def test_amplitudes_are_recovered_from_their_limiting_eigenvalues(
    c, variances, proportions, amplitudes
):
    v = np.array(variances)
    p = np.array(proportions)
    eigenvalues = []
    for theta in amplitudes:
        beta, recovery = oracles.compute_recovery(c, theta, variances, proportions)
        assert recovery > 0
        eigenvalues.append(oracles.psi(beta, c, v, p) / c)
    actual = estimate_amplitudes(np.array(eigenvalues), c, v, p, np.ones(v.size))
    assert_allclose(actual, amplitudes, rtol=1e-9)


def test_amplitude_is_recovered_from_simulated_weighted_eigenvalues():
    d = 60
    theta = 1.5
    v = np.array([0.5, 3.0])
    w = np.array([4, 0.4])
    eigenvalues = simulate_eigenvalues(200, d, [30, 90], theta, v, w)
    estimates = estimate_amplitudes(eigenvalues, 2, v, np.array([0.25, 0.75]), w)
    oracles.assert_mean_near(estimates, theta, bias=theta / d)  # the bias is of order 1/d


def test_an_eigenvalue_below_the_noise_edge_gives_the_transition_amplitude():
    v = np.array([0.1, 3.25])
    p = np.array([0.5, 0.5])
    for theta in estimate_amplitudes(np.array([0, 1, 3.4]), 10, v, p, np.ones(2)):
        _, recovery = oracles.compute_recovery(10, theta, v, p)
        assert recovery == pytest.approx(0, abs=1e-9)
