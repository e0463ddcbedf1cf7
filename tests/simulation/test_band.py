"""The band sampler has the dense model's distribution, and truncation barely changes it."""

import numpy as np
import oracles
import pytest
from numpy.testing import assert_allclose, assert_array_less
from scipy import stats

import rmtlib as rmt
from rmtlib.simulation.band import BandSampler
from rmtlib.simulation.band_eigenpairs import find_leading_eigenpairs, solve_band_block
from rmtlib.simulation.heteroscedastic_model import check_model
from rmtlib.simulation.recovery_trials import (
    is_float32_sufficient,
    run_band_trials,
    run_dense_trials,
)

FIGURE_1 = dict(amplitudes=[1, 0.8], variances=[0.1, 3.25])
MODELS = {
    "untruncated band": dict(d=6, counts=[30, 30], **FIGURE_1),
    "truncated band": dict(d=40, counts=[45, 15], **FIGURE_1),
    "complex": dict(d=12, counts=[24, 16], field="complex", **FIGURE_1),
    "complex, n < d": dict(d=12, counts=[4, 3], field="complex", **FIGURE_1),
    "n < d": dict(d=30, counts=[7, 4], **FIGURE_1),
    "empty level": dict(d=15, counts=[0, 50], **FIGURE_1),
    "weights": dict(d=20, counts=[30, 30], weights=[1, 0.1], **FIGURE_1),
    "one component": dict(d=24, counts=[20, 40], amplitudes=[1.2], variances=[0.5, 2]),
    "equal amplitudes, noise-free level": dict(
        d=19, counts=[3, 30, 20], amplitudes=[2, 1, 1], variances=[0, 1, 3]
    ),
}
MIN_P_VALUE = 1e-5  # of about 100 comparisons, so a correct sampler fails with probability 1e-3


def make_sampler(trial_count, d, counts, amplitudes, variances, dtype=float):
    noise_variances = np.array(variances)
    signal_variances = np.square(amplitudes)[:, None] + noise_variances
    rng = np.random.default_rng(0)
    return BandSampler(
        rng, trial_count, d, np.array(counts), signal_variances, noise_variances, dtype
    )


class ReplaySampler:
    """Stands in for a `BandSampler`, with a band that was drawn beforehand."""

    def __init__(self, sampler):
        self.d = sampler.d
        self.k = sampler.k
        self.band = sampler.band

    def extend_band(self, min_row_count):
        assert min_row_count <= self.band.shape[1]

    def select_trials(self, mask):
        self.band = self.band[mask]


@pytest.mark.parametrize("parameters", MODELS.values(), ids=MODELS)
def test_band_and_dense_trials_have_the_distribution_of_model_1(parameters):
    expected = oracles.simulate_recovery(np.random.default_rng(1), 4000, **parameters)
    for run_batch, trial_count in (run_band_trials, 4000), (run_dense_trials, 1000):
        actual = run_batch(check_model(**parameters), np.random.default_rng(0), trial_count)
        assert stats.ks_2samp(actual, expected, method="asymp").pvalue.min() > MIN_P_VALUE


@pytest.mark.parametrize(
    "d, counts, amplitudes, dtype, trial_count",
    [
        (100, [900, 100], [1, 0.8], float, 200),  # the second component is near its transition
        (100, [0, 1000], [1, 0.8], float, 200),  # both are past it, so every overlap is small
        (100, [500, 500], [1, 0.8], complex, 60),
        (100, [100, 900], [1], float, 300),
        (100, [300, 700], [1, 1, 0.5], float, 100),
        (60, [300, 300], [1e4, 0.8], float, 100),
        (10**6, [9_600_000, 400_000], [1, 0.8], float, 20),
    ],
)
def test_truncation_error_is_below_one_percent_of_the_standard_deviation(
    d, counts, amplitudes, dtype, trial_count
):
    k = len(amplitudes)
    row_count = min(d, 150)  # at d = 10⁶ both components are detectable, and decay well before
    sampler = make_sampler(trial_count, d, counts, amplitudes, [0.1, 3.25], dtype)
    sampler.extend_band(row_count)
    matrices = np.zeros((trial_count, row_count, row_count), dtype)
    for diagonal in range(k + 1):
        columns = np.arange(row_count - diagonal)
        matrices[:, columns + diagonal, columns] = sampler.band[:, columns, diagonal]
    all_eigenvalues, all_eigenvectors = np.linalg.eigh(matrices)
    expected_eigenvalues = all_eigenvalues[:, ::-1][:, :k]
    expected_overlaps = all_eigenvectors.mT[:, ::-1][:, :k, :k]

    eigenvalues, overlaps = find_leading_eigenpairs(ReplaySampler(sampler))
    for actual, expected in [
        (eigenvalues, expected_eigenvalues),
        (abs(overlaps) ** 2, abs(expected_overlaps) ** 2),  # off the diagonal: the crosstalk
    ]:
        assert_array_less(abs(actual - expected).mean(axis=0), 0.01 * expected.std(axis=0))


@pytest.mark.parametrize("coupling, expected", [(0.01, True), (1.0, False)])
def test_a_block_has_not_converged_while_a_larger_eigenvalue_can_emerge(coupling, expected):
    # The leading eigenpair of the 2 × 2 block has a tiny residual; the second one may not.
    matrix = np.array([[2, 1e-9, 0], [1e-9, 1.9, coupling], [0, coupling, 1.9]])
    assert (np.linalg.eigvalsh(matrix)[-1] < 2.001) == expected
    band = np.column_stack([matrix.diagonal(), np.append(matrix.diagonal(-1), 0)])
    _, _, converged = solve_band_block(band[None], row_count=2, d=3)
    assert converged.tolist() == [expected]


def test_a_million_dimensions_reach_theorem_1():
    d = 10**6
    variances = [0.1, 3.25]
    recovery = rmt.simulate_recovery(
        d=d, counts=[9 * d, d], amplitudes=[1], variances=variances, trials=5, rng=0
    )
    limit = rmt.predict_recovery(
        n_over_d=10, amplitude=1, variances=variances, proportions=[0.9, 0.1]
    )
    # One trial's standard deviation is below 1/√d.
    assert_allclose(recovery.component, limit.component, atol=5 / d**0.5)
    assert_allclose(recovery.eigenvalue, limit.eigenvalue, atol=5 / d**0.5)


def test_without_noise_the_span_is_recovered_exactly():
    recovery = rmt.simulate_recovery(
        d=50, counts=[20], amplitudes=[2, 2], variances=[0], trials=20, rng=0
    )
    assert_allclose(recovery.component, 1)


@pytest.mark.parametrize(
    "parameters",
    [
        dict(d=100, counts=[500, 500], **FIGURE_1),
        dict(d=1000, counts=[9800, 200], **FIGURE_1),
        # The extremes of the parameters for which float32 is used:
        dict(d=2000, counts=[100_000, 100_000], amplitudes=[0.1], variances=[1, 2]),
        dict(d=300, counts=[200, 100], amplitudes=[5, 0.1], variances=[0.5, 2]),
    ],
)
def test_float32_error_is_below_the_standard_error_of_a_million_trials(parameters):
    assert is_float32_sufficient(check_model(**parameters))
    recoveries = {}
    for dtype in np.float32, np.float64:  # from the same random numbers
        sampler = make_sampler(50, **parameters, dtype=dtype)
        sampler.extend_band(100)
        _, overlaps, _ = solve_band_block(sampler.band, 96, parameters["d"])
        recoveries[dtype] = overlaps.diagonal(axis1=1, axis2=2) ** 2
    error = abs(recoveries[np.float32] - recoveries[np.float64]).mean(axis=0)
    assert_array_less(error, recoveries[np.float64].std(axis=0) / 1000)


@pytest.mark.parametrize(
    "changes",
    [
        dict(field="complex"),
        dict(d=2001, counts=[5000, 5000]),
        dict(counts=[50, 49]),
        dict(counts=[5000, 5001]),
        dict(amplitudes=[10, 0.8]),
        dict(variances=[1e-4, 1e-4]),
    ],
)
def test_float32_is_not_used_outside_its_tested_range(changes):
    parameters = dict(d=100, counts=[500, 500], **FIGURE_1) | changes
    assert not is_float32_sufficient(check_model(**parameters))


def test_the_basis_stays_orthonormal_with_few_samples():
    sampler = make_sampler(3, d=1000, counts=[200], amplitudes=[1, 0.8], variances=[0.1])
    sampler.extend_band(100)
    padded_panels = [
        np.pad(panel, [(0, 0), (0, 0), (0, 200 - panel.shape[2])]) for panel in sampler.panels
    ]
    W = np.concatenate(padded_panels, axis=1)[:, :96]
    assert abs(W @ W.mT - np.eye(96)).max() < 1e-12
