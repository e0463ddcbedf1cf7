"""Each rank test alone, on spectra from plain NumPy."""

import everyday
import numpy as np
import oracles
import pytest
from scipy import stats

from rmtlib.estimators import rank_tests
from rmtlib.estimators.rank_tests import SampleSpectrum


def compute_spectrum(X):
    n, p = X.shape
    return SampleSpectrum(np.linalg.svd(X, compute_uv=False) ** 2 / n, n, p)


def assert_rate_at_most(outcomes, rate):
    """Fails in one run of 1,000 if the true rate is as stated."""
    assert np.sum(outcomes) <= stats.binom.ppf(0.999, len(outcomes), rate)


@pytest.mark.parametrize("n, p", [(120, 30), (30, 120)])
def test_the_edge_and_scale_match_the_largest_noise_value(n, p):
    rng = np.random.default_rng(0)
    spectra = [compute_spectrum(rng.standard_normal((n, p))) for _ in range(400)]
    edge, scale = rank_tests.compute_tracy_widom_edge(spectra[0])
    standardized = (np.array([spectrum.values[0] for spectrum in spectra]) - edge[0]) / scale[0]
    # Tracy–Widom has mean −1.2065 and variance 1.6078. The error of the limit is 30^(−1/3).
    oracles.assert_mean_near(standardized, -1.2065, bias=30 ** (-1 / 3))
    oracles.assert_mean_near((standardized - standardized.mean()) ** 2, 1.6078, bias=0.32)


def test_tracy_widom_has_its_level_and_finds_masked_spikes():
    rng = np.random.default_rng(0)
    noise = [compute_spectrum(rng.standard_normal((80, 20))) for _ in range(500)]
    assert_rate_at_most([rank_tests.count_spikes_tracy_widom(x).rank > 0 for x in noise], 0.01)
    masked = SampleSpectrum(np.r_[[50] * 8, noise[0].values[8:]], 80, 20)
    assert rank_tests.count_spikes_tracy_widom(masked).rank == 8


def test_johns_test_accepts_white_noise_only():
    rng = np.random.default_rng(0)
    samples = rng.standard_normal((100, 200, 30))
    unequal = samples * np.linspace(0.6, 1.4, 30)
    assert_rate_at_most(
        [not rank_tests.is_white_noise(compute_spectrum(X), 0) for X in samples], 1e-3
    )
    assert not any(rank_tests.is_white_noise(compute_spectrum(X), 0) for X in unequal)


def test_the_white_tail_of_a_fading_spectrum_is_not_accepted():
    values = np.r_[np.geomspace(9, 1.3, 10), np.linspace(1.1, 0.9, 10)]
    assert not rank_tests.is_white_noise(SampleSpectrum(values, 1000, 20), 10)
    values[:10] *= 3
    assert rank_tests.is_white_noise(SampleSpectrum(values, 1000, 20), 10)


def test_the_eigengap_test_has_its_level_and_finds_spikes_in_correlated_noise():
    rng = np.random.default_rng(0)
    noise = [compute_spectrum(everyday.draw_ar1(rng, 60, 150, 0.4).T).values for _ in range(200)]
    assert_rate_at_most([rank_tests.count_spikes_eigengap(x).rank > 0 for x in noise], 0.01)
    spiked = [np.r_[5 * values[0], 2 * values[0], values] for values in noise]
    assert_rate_at_most([rank_tests.count_spikes_eigengap(x).rank != 2 for x in spiked], 0.01)


def test_a_power_law_has_no_edge():
    noise = compute_spectrum(np.random.default_rng(0).standard_normal((100, 100))).values
    assert rank_tests.has_square_root_edge(noise)
    assert not rank_tests.has_square_root_edge(1 / np.arange(1, 100) ** 0.5)


@pytest.mark.parametrize("index", [0, 2, 5])
def test_parallel_analysis_compares_with_the_same_value_of_simulated_noise(index):
    rng = np.random.default_rng(0)
    null = np.array([compute_spectrum(rng.standard_normal((300, 20))).values for _ in range(200)])
    for quantile_gap, expected in (1, index), (5, index + 1):  # in standard deviations
        values = null.mean(axis=0)
        values[:index] = 10
        values[index] += quantile_gap * null[:, index].std()
        count = rank_tests.count_spikes_parallel_analysis(SampleSpectrum(values, 300, 20), 1)
        assert count.rank == expected


def test_the_known_variance_count_does_not_estimate_the_noise():
    spectrum = SampleSpectrum(np.array([3, 0.9, 0.1, 0.1, 0.1]), 1000, 5)
    assert rank_tests.count_spikes_known_variance(spectrum, 1).rank == 1
    assert rank_tests.count_spikes_known_variance(spectrum, 0.1).rank == 2


def test_the_ratio_test_allows_for_a_tiny_last_value_of_square_noise():
    values = np.array([9, 5, 2, 0.02])
    assert rank_tests.count_spikes_eigenvalue_ratio(SampleSpectrum(values, 100, 4)).rank == 3
    assert rank_tests.count_spikes_eigenvalue_ratio(SampleSpectrum(values, 4, 4)).rank == 0
