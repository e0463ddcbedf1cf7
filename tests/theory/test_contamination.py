"""Section 3 of paper 1, against matrices built as it describes and against simulation."""

import numpy as np
import oracles
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import rmtlib as rmt

P_OVER_N = 0.4
SPIKE = 4.0
EPSILON = 0.03
DIMENSION = 8
EFFECTS = np.array([5.0, 24.0, 60.0, 400.0])
parametrize_splits = pytest.mark.parametrize("K1", range(5))


def make_model(K1, **changes):
    settings = dict(
        p_over_n=P_OVER_N, spike=SPIKE, epsilon=EPSILON, effects=EFFECTS, in_first_half=K1
    )
    return rmt.Contamination(**settings | changes)


def build_matrices(K1, effects=EFFECTS):
    """Build Σ_ε of eqs. (9) and (10), and Σ₁^½Σ₂^½, in a random basis, and rotate them back."""
    basis = stats.ortho_group.rvs(DIMENSION, random_state=0)
    signal = np.outer(basis[0], basis[0])
    Sigma = SPIKE * signal + np.eye(DIMENSION) - signal
    terms = [eta * np.outer(nu, nu) for eta, nu in zip(effects, basis[1:])]

    def contaminate(fraction, terms):
        return (1 - len(terms) * fraction) * Sigma + fraction * sum(terms)

    first_root = oracles.compute_square_root(contaminate(2 * EPSILON, terms[:K1]))
    second_root = oracles.compute_square_root(contaminate(2 * EPSILON, terms[K1:]))
    matrices = {"pca": contaminate(EPSILON, terms), "product": first_root @ second_root}
    return {method: basis @ matrix @ basis.T for method, matrix in matrices.items()}


def compute_threshold(method):
    c = P_OVER_N
    return 1 + c**0.5 if method == "pca" else (1 + c + (c**2 + 4 * c) ** 0.5) ** 0.5


def test_eq_9_10_11_pca_covariance():
    assert_allclose(make_model(2).pca.matrix(DIMENSION), build_matrices(2)["pca"], atol=1e-12)


@parametrize_splits
def test_eq_15_product_covariance(K1):
    assert_allclose(
        make_model(K1).product.matrix(DIMENSION), build_matrices(K1)["product"], atol=1e-12
    )


@parametrize_splits
@pytest.mark.parametrize("method", ["pca", "product"])
def test_eq_12_and_16_thresholds_include_the_contaminated_variance(method, K1):
    values = build_matrices(K1, getattr(make_model(K1), method).spiked_above)[method].diagonal()
    assert_allclose(values[1:5], values[-1] * compute_threshold(method))
    assert (
        values[1:5] < 0.95 * compute_threshold(method)
    ).all()  # λ′ or λ* at σ² = 1 is another number


@parametrize_splits
@pytest.mark.parametrize("method", ["pca", "product"])
def test_eq_13_and_17_target_ranks(method, K1):
    values = build_matrices(K1)[method].diagonal()
    assert getattr(make_model(K1), method).target_rank == np.sum(
        values > values[-1] * compute_threshold(method)
    )


@parametrize_splits
@pytest.mark.parametrize("method", ["pca", "product"])
def test_eq_14_and_18_outlier_eigenvalue_equals_the_signal_at_the_threshold(method, K1):
    values = build_matrices(K1, getattr(make_model(K1), method).leading_above)[method].diagonal()
    assert_allclose(values[1:5], values[0])


def test_eq_19_and_20_compare_the_thresholds():
    outcomes = set()
    for K1 in range(5):
        for epsilon in 0.001, 0.05, 0.09, 0.12:
            model = make_model(K1, epsilon=epsilon)
            assert np.array_equal(
                model.harder_to_spike, model.product.spiked_above > model.pca.spiked_above
            )
            assert np.array_equal(
                model.harder_to_lead, model.product.leading_above > model.pca.leading_above
            )
            outcomes |= set(zip(model.harder_to_spike, model.harder_to_lead))
    assert {(True, True), (False, True), (False, False)} <= outcomes


@pytest.mark.parametrize("c", [1e-4, 0.4, 5])
@pytest.mark.parametrize("epsilon", [1e-4, 0.24])
def test_eq_19_and_20_always_hold_for_an_even_split(c, epsilon):
    model = make_model(2, p_over_n=c, epsilon=epsilon)
    assert model.harder_to_spike.all()
    assert model.harder_to_lead.all()


@pytest.mark.parametrize("epsilon", [0.01, 0.07, 0.12])
def test_eq_22_worst_case_is_all_outliers_in_either_half(epsilon):
    fraction = 4 * epsilon
    expected_eq_19 = (1 - 2 * fraction) / (1 - fraction) * (
        P_OVER_N**0.5 + (P_OVER_N + 4) ** 0.5
    ) / 2 > 1
    for K1 in 0, 4:
        model = make_model(K1, epsilon=epsilon)
        assert (model.harder_to_spike == expected_eq_19).all()
        assert (model.harder_to_lead == (1 / (1 - 2 * fraction) < SPIKE)).all()
    min_thresholds = [make_model(K1, epsilon=epsilon).product.spiked_above.min() for K1 in range(5)]
    assert min_thresholds[0] == min_thresholds[4] < min(min_thresholds[1:4])


def test_outliers_in_a_half_are_hypergeometric_not_binomial():
    n = 8
    K = 4
    rng = np.random.default_rng(0)
    X = rng.standard_normal((n, 1))
    K1 = [np.sum(rmt.product_pca(X, 0, rng=rng).halves[0] < K) for _ in range(1500)]
    counts = np.bincount(K1)
    k = np.arange(K + 1)
    assert stats.chisquare(counts, 1500 * stats.hypergeom.pmf(k, n, K, n // 2)).pvalue > 1e-4
    assert stats.chisquare(counts, 1500 * stats.binom.pmf(k, K, 0.5)).pvalue < 1e-10
    worst_case = stats.hypergeom.pmf([0, K], 10_000, K, 5_000).sum()
    assert worst_case == pytest.approx(2 ** (1 - K), rel=0.01)


def test_eq_21_tradeoff_ratio():
    c = np.array([0, 0.4, 2, 10, 1e4])
    root = np.sqrt(c**2 + 4 * c)
    expected = (1 + np.sqrt(c)) / np.sqrt(2) * np.sqrt((2 + c + root) / (1 + c + root))
    assert_allclose(rmt.tradeoff_ratio(p_over_n=c), expected, rtol=1e-13)
    assert_allclose(rmt.outlier_factors(p_over_n=c), [(c + root) / 2, np.sqrt(c)])


def test_proposition_1_ratio_increases_from_one():
    rho = rmt.tradeoff_ratio(p_over_n=np.r_[0, np.geomspace(1e-10, 1e10, 2000)])
    assert rho[0] == 1
    assert (np.diff(rho) > 0).all()


@pytest.mark.parametrize(
    "method, Law", [("pca", rmt.MarchenkoPastur), ("product", rmt.ProductPCALaw)]
)
def test_eq_12_and_16_describe_an_added_outlier_not_a_replaced_sample(method, Law):
    n = 100
    p = 1600
    rng = np.random.default_rng(0)
    settings = dict(p_over_n=p / n, spike=50, epsilon=1 / n, in_first_half=1)
    # A row that is replaced loses its noise, of squared length p, so its threshold is p higher.
    eta = getattr(rmt.Contamination(effects=[1], **settings), method).spiked_above[0] + 0.8 * p
    contaminated = getattr(rmt.Contamination(effects=[eta], **settings), method)
    law = Law(p_over_n=p / n)
    _, edge = law.support()
    leading_eigenvalues = []
    for _ in range(100):
        added = oracles.sample_spiked(rng, n, p)
        replaced = added.copy()
        added[0, 0] += eta**0.5
        replaced[0] = eta**0.5 * np.eye(1, p)
        leading_eigenvalues.append(
            [oracles.compute_spectrum(X, method == "product")[0] for X in (added, replaced)]
        )
    added, replaced = np.transpose(leading_eigenvalues)
    limit = law.spike_limit(contaminated.outliers[0] / contaminated.bulk)
    oracles.assert_mean_near(added, limit, bias=2 * limit / n)  # the bias is of order 1/n
    assert replaced.mean() < edge < added.mean()
