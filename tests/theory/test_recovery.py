"""Paper 2's theorems, and the limits for scores, eigenvalues and weighted PCA."""

import numpy as np
import oracles
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import linalg, optimize

import rmtlib as rmt

FIGURE_1 = dict(n_over_d=10, amplitude=1.0, variances=[0.1, 3.25], proportions=[0.5, 0.5])
CASES = [
    (10, 1, [0.1, 3.25], [0.9, 0.1]),
    (10, 0.8, [0.1, 3.25], [0.5, 0.5]),
    (1, 1, [2, 0.75], [0.7, 0.3]),
    (0.01, 30, [0, 1, 1, 7], [0.25, 0.25, 0.25, 0.25]),
    (1e4, 0.2, [1e-6, 20], [1 - 2**-20, 2**-20]),
    (1e6, 0.1, [1, 2], [0.5, 0.5]),
    (50, 2, np.linspace(0.1, 5, 64), np.full(64, 1 / 64)),
]


def make_arguments(c, theta, variances, proportions):
    return dict(n_over_d=c, amplitude=theta, variances=variances, proportions=proportions)


def compute_leading_eigenpairs(Y, k):
    values, vectors = linalg.eigh(Y @ Y.T / Y.shape[1], subset_by_index=(len(Y) - k, len(Y) - 1))
    return values[::-1], vectors[:, ::-1]


@pytest.mark.parametrize("case", CASES)
def test_theorem_1_eq_2_matches_mpmath(case):
    beta, ratio = oracles.compute_recovery(*case)
    prediction = rmt.predict_recovery(**make_arguments(*case))
    assert prediction.beta == pytest.approx(beta, rel=1e-12)
    assert prediction.component == pytest.approx(max(ratio, 0), rel=1e-10)


@pytest.mark.parametrize("case", CASES)
def test_eq_3_functions_a_and_b(case):
    c, theta, v, p = case
    x = np.array([-1, 0.43, 2.21, 50])
    A, B = rmt.recovery_functions(x, **make_arguments(*case))
    assert_allclose([A, B], [oracles.A(x, c, v, p), oracles.B(x, c, theta, v, p)], rtol=1e-12)
    assert rmt.recovery_functions(v[-1], **make_arguments(*case)) == (-np.inf, -np.inf)


@pytest.mark.parametrize(
    "counts, weights", [((1400, 100), None), ((750, 750), (1, 0.1)), ((750, 750), (3, 0))]
)
def test_theorem_1_component_score_and_eigenvalue_in_simulation(counts, weights):
    d = 150
    theta = 1.2
    variances = [0.5, 3.25]
    rng = np.random.default_rng(0)
    row_scales = np.sqrt(np.repeat(weights or (1, 1), counts))
    draws = []
    for _ in range(50):
        Y, Z = oracles.sample_heteroscedastic(rng, d, counts, [theta], variances)
        values, vectors = compute_leading_eigenpairs(Y * row_scales, 1)
        score = vectors[:, 0] @ (Y * row_scales)
        true_score = row_scales * Z[:, 0]
        cosine = score @ true_score / np.linalg.norm(score) / np.linalg.norm(true_score)
        draws.append([vectors[0, 0] ** 2, cosine**2, values[0]])
    limit = rmt.predict_recovery(
        **make_arguments(10, theta, variances, np.divide(counts, 1500)), weights=weights
    )
    expected = np.array([limit.component, limit.score, limit.eigenvalue])
    oracles.assert_mean_near(draws, expected, bias=expected / d)  # the bias is of order 1/d


def test_theorem_1_equal_amplitudes_are_recovered_as_a_span_without_crosstalk():
    d = 150
    amplitudes = [2, 1.2, 1.2]
    rng = np.random.default_rng(0)
    draws = []
    for _ in range(40):
        Y, _ = oracles.sample_heteroscedastic(rng, d, [1200, 300], amplitudes, [0.5, 2])
        overlap = compute_leading_eigenpairs(Y, 3)[1][:3] ** 2
        draws.append([overlap[0], overlap[1] + overlap[2]])
    a, b, _ = rmt.predict_recovery(**make_arguments(10, amplitudes, [0.5, 2], [0.8, 0.2])).component
    oracles.assert_mean_near(draws, [[a, 0, 0], [0, b, b]], bias=1 / d)  # of order 1/d


def test_past_the_transition_recovery_vanishes_and_the_eigenvalue_is_the_noise_edge():
    d = 150
    rng = np.random.default_rng(0)
    limit = rmt.predict_recovery(**FIGURE_1 | {"amplitude": 0.4})
    assert limit.component == limit.score == 0
    alpha = optimize.brentq(oracles.A, 3.3, 100, args=(10, [0.1, 3.25], [0.5, 0.5]))
    assert limit.eigenvalue == pytest.approx(oracles.psi(alpha, 10, np.r_[0.1, 3.25], 0.5) / 10)
    draws = []
    for _ in range(30):
        Y, _ = oracles.sample_heteroscedastic(rng, d, [750, 750], [0.4], [0.1, 3.25])
        values, vectors = compute_leading_eigenpairs(Y, 1)
        draws.append([vectors[0, 0] ** 2, values[0]])
    # The overlap falls like 1/d, and the edge is approached like d^(−2/3).
    bias = [3 / d, limit.eigenvalue * d ** (-2 / 3)]
    oracles.assert_mean_near(draws, [0, limit.eigenvalue], bias=np.array(bias))


def test_reference_values_on_a_broadcast_grid():
    grid = rmt.predict_recovery(
        **make_arguments(10, [[1], [0.8]], [0.1, 3.25], [[0.9, 0.1], [0.5, 0.5]])
    )
    assert_allclose(grid.beta, [[10.53254, 11.91720], [7.032921, 8.441599]], rtol=1e-6)
    assert_allclose(grid.component, [[0.7479916, 0.2431370], [0.2246831, 0]], rtol=1e-6)
    assert_allclose(grid.score, [[0.5140646, 0.0993252], [0.1241380, 0]], rtol=1e-6)
    assert_allclose(grid.eigenvalue, [[1.614155, 3.476481], [1.398806, 3.453924]], rtol=1e-6)


def test_a_grid_of_several_blocks_matches_mpmath():
    c = np.linspace(0.1, 20, 150)[:, None]
    theta = np.linspace(0, 3, 150)
    grid = rmt.predict_recovery(**make_arguments(c, theta, [0.8, 1.8], [0.8, 0.2])).component
    for i, j in np.random.default_rng(0).integers(1, 150, (8, 2)):
        ratio = oracles.compute_recovery(c[i, 0], theta[j], [0.8, 1.8], [0.8, 0.2])[1]
        assert grid[i, j] == pytest.approx(max(ratio, 0), rel=1e-9)


@pytest.mark.parametrize("case", CASES)
def test_theorem_2_eq_4_bounds_the_recovery(case):
    c, theta, v, p = case
    average = np.dot(p, v)
    expected_bound = max(0, (c - average**2 / theta**4) / (c + average / theta**2))
    assert rmt.recovery_bound(**make_arguments(*case)) == pytest.approx(expected_bound, rel=1e-12)
    assert oracles.compute_recovery(*case)[1] < expected_bound
    homoscedastic = rmt.predict_recovery(**make_arguments(c, theta, np.full(len(p), average), p))
    assert homoscedastic.component == pytest.approx(expected_bound, rel=1e-12)


def test_remark_1_homoscedastic_noise_is_best_for_a_given_average():
    shift = np.linspace(-1, 1, 41)[:, None]
    variances = 1.74 + shift * [0.3, -0.7]
    recovery = rmt.predict_recovery(**make_arguments(10, 1, variances, [0.7, 0.3])).component
    assert (np.diff(recovery[:21]) > 0).all()
    assert (np.diff(recovery[20:]) < 0).all()


def test_more_noise_can_raise_the_recovery():
    recovery = rmt.predict_recovery(**make_arguments(10, 1, [[0, 4], [1, 4]], [0.7, 0.3])).component
    assert_allclose(recovery, [0.1366, 0.1723], atol=5e-5)


@pytest.mark.parametrize("theta", [0.5, 1, 3])
def test_optimal_weights_match_a_numerical_search(theta):
    model = make_arguments(10, theta, np.array([0.2, 1, 3.25]), [0.2, 0.3, 0.5])

    def compute_loss(log_weights):
        return -rmt.predict_recovery(**model, weights=np.exp(np.r_[0, log_weights])).component

    inverse_variance = np.log(0.2 / model["variances"][1:])
    optimum = optimize.minimize(compute_loss, inverse_variance, method="Nelder-Mead", tol=1e-6)
    weights = rmt.optimal_weights(amplitude=theta, variances=model["variances"])
    assert_allclose(weights, np.exp(np.r_[0, optimum.x]), rtol=1e-4)
    assert compute_loss(np.log(weights[1:])) < compute_loss(inverse_variance) < compute_loss([0, 0])


def test_zero_amplitude_gives_zero_recovery():
    arguments = FIGURE_1 | {"amplitude": 0}
    limit = rmt.predict_recovery(**arguments)
    assert limit.component == limit.score == rmt.recovery_bound(**arguments) == 0


def test_zero_noise_gives_full_recovery_and_gets_all_the_weight():
    limit = rmt.predict_recovery(**FIGURE_1 | {"amplitude": 2, "variances": [0, 0]})
    assert_allclose([limit.component, limit.score, limit.eigenvalue], [1, 1, 4])
    assert_allclose(rmt.optimal_weights(amplitude=1, variances=[0, 2]), [1, 0], atol=1e-100)


def test_a_level_with_zero_proportion_has_no_effect():
    actual = rmt.predict_recovery(**make_arguments(10, 1, [0.1, 20], [1, 0]))
    expected = rmt.predict_recovery(**make_arguments(10, 1, 0.1, 1))
    assert actual.component == pytest.approx(0.9891089)
    assert vars(actual) == pytest.approx(vars(expected))


@pytest.mark.parametrize("proportions", [[0.7, 0.3, 1 - 0.7 - 0.3], [0.9, 0.1, 1 - 0.9 - 0.1]])
def test_a_proportion_at_rounding_level_counts_as_zero(proportions):
    variances = [0.1, 0.2, 30]
    actual = rmt.predict_recovery(**make_arguments(10, 1, variances, proportions))
    expected = rmt.predict_recovery(**make_arguments(10, 1, variances, [*proportions[:2], 0]))
    assert actual == expected
    assert actual.component > 0.98


def test_proportions_are_aligned_with_variances_by_label():
    variances = pd.Series({"low": 0.1, "high": 3.25})
    proportions = pd.Series({"high": 0.1, "low": 0.9})
    limit = rmt.predict_recovery(**make_arguments(10, 1, variances, proportions))
    assert limit.component == pytest.approx(0.7479916)
