"""Theorems 1 and 2 of paper 1: the limiting laws for a general population spectrum."""

import numpy as np
import oracles
import pytest
from numpy.testing import assert_allclose
from scipy import integrate, optimize, stats

import rmtlib as rmt

THREE_ATOMS = rmt.Spectrum([1, 3, 10], weights=[0.2, 0.4, 0.4])
SPECTRA = {
    "one": rmt.Spectrum([1]),
    "three": THREE_ATOMS,
    "singular": rmt.Spectrum([0, 1, 5], weights=[0.5, 0.25, 0.25]),
    "eight decades": rmt.Spectrum([1e-4, 1, 1e4]),
    "thirty": rmt.Spectrum(np.geomspace(0.01, 100, 30), weights=np.arange(30, 0, -1) / 465),
}
parametrize_laws = pytest.mark.parametrize("Law", [rmt.MarchenkoPastur, rmt.ProductPCALaw])


def integrate_law(law, function, upper_limit=np.inf):
    """Integrate `function` by 200 Gauss–Legendre panels in a variable that smooths the edges."""
    nodes, weights = np.polynomial.legendre.leggauss(16)
    nodes = np.add.outer(np.arange(-199, 200, 2), nodes).ravel() / 200
    weights = np.tile(weights, 200) / 200
    angle = np.pi / 2 * (nodes + 1)
    total = law.mass_at_zero * function(0.0)
    for low, high in np.minimum(law.intervals, upper_limit):
        x = low + (high - low) * np.sin(angle / 2) ** 2
        total += np.pi / 4 * (high - low) * (weights * np.sin(angle)) @ (function(x) * law.pdf(x))
    return total


def assert_density_matches_mpmath(law, fractions):
    H = law.population
    product = isinstance(law, rmt.ProductPCALaw)
    intervals = law.intervals[np.unique([0, len(law.intervals) - 1])]
    x = (intervals[:, :1] + np.diff(intervals) * fractions).ravel()
    expected = [
        oracles.compute_density(point, law.p_over_n, H.atoms, H.weights, product) for point in x
    ]
    assert_allclose(law.pdf(x), expected, rtol=1e-9)


@parametrize_laws
@pytest.mark.parametrize("name", SPECTRA)
@pytest.mark.parametrize("c", [1e-3, 0.4, 0.5, 1, 2, 1e3])
def test_theorem_1a_density_matches_eq_5_in_mpmath(Law, name, c):
    assert_density_matches_mpmath(Law(p_over_n=c, population=SPECTRA[name]), [0.01, 0.5, 0.99])


@parametrize_laws
@pytest.mark.parametrize("c", [1e-3, 0.5, 1, 1e3])
def test_theorem_1a_density_with_1000_atoms(Law, c):
    H = rmt.Spectrum(np.linspace(1, 10, 1000))
    assert_density_matches_mpmath(Law(p_over_n=c, population=H), [0.3])


@parametrize_laws
@pytest.mark.parametrize("scale", [1e-305, 1e-12, 3.7, 1e12, 1e280])
@pytest.mark.parametrize("atoms", [[1], [1, 3, 10]])
def test_density_at_any_scale(Law, scale, atoms):
    law = Law(p_over_n=0.4, population=rmt.Spectrum(np.multiply(atoms, scale)))
    weights = np.full(len(atoms), 1 / len(atoms))
    expected = oracles.compute_density(1.0, 0.4, atoms, weights, Law is rmt.ProductPCALaw)
    assert law.pdf(scale) * scale == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize("c", [0.1, 2])
@pytest.mark.parametrize("z", [-1 + 0j, 3 + 2j, 100 + 0j])
def test_eq_5_holds_for_the_stieltjes_transform_of_the_law(c, z):
    m = integrate_law(
        rmt.MarchenkoPastur(p_over_n=c, population=THREE_ATOMS), lambda t: 1 / (t - z)
    )
    companion = c * m + (c - 1) / z
    t = THREE_ATOMS.atoms
    w = THREE_ATOMS.weights
    assert -1 / companion + c * np.sum(w * t / (1 + t * companion)) == pytest.approx(z, rel=1e-8)


@pytest.mark.parametrize("c", [0.1, 2])
def test_theorem_1a_g_is_the_twice_applied_law_at_t_squared(c):
    squared_population = rmt.Spectrum(THREE_ATOMS.atoms**2, THREE_ATOMS.weights)
    inner = rmt.MarchenkoPastur(p_over_n=2 * c, population=squared_population)
    quantiles = rmt.Spectrum(inner.ppf((np.arange(1000) + 0.5) / 1000))
    outer = rmt.MarchenkoPastur(p_over_n=2 * c, population=quantiles)
    t = np.linspace(0, 25, 30)
    # 1,000 quantiles approximate the inner law to within 1/2,000.
    G = rmt.ProductPCALaw(p_over_n=c, population=THREE_ATOMS).cdf(t)
    assert_allclose(G, outer.cdf(t**2), atol=5e-4)


@parametrize_laws
@pytest.mark.parametrize("n, p", [(2000, 100), (500, 250), (300, 600)])
def test_theorem_1a_is_the_limit_of_a_simulated_spectrum(Law, n, p):
    population = np.repeat(THREE_ATOMS.atoms, np.round(THREE_ATOMS.weights * p).astype(int))
    X = oracles.sample_spiked(np.random.default_rng(0), n, p, population)
    values = oracles.compute_spectrum(X, Law is rmt.ProductPCALaw)
    law = Law(p_over_n=p / n, population=THREE_ATOMS)
    x = np.linspace(1e-9, values[0], 200)
    # The number of eigenvalues below a point has a standard deviation under 1.
    assert_allclose(np.sum(values[:, None] <= x, axis=0), p * law.cdf(x), atol=4)


@parametrize_laws
@pytest.mark.parametrize("name", ["one", "three", "singular"])
@pytest.mark.parametrize("c", [0.01, 0.3, 3])
def test_cdf_is_the_integral_of_the_density(Law, name, c):
    law = Law(p_over_n=c, population=SPECTRA[name])
    for x in np.linspace(0, law.support()[1], 6):
        assert law.cdf(x) == pytest.approx(
            integrate_law(law, np.ones_like, upper_limit=x), abs=1e-8
        )


@pytest.mark.parametrize("c", [0.3, 3])
def test_pca_preserves_the_mean_and_product_pca_the_mean_square(c):
    F = rmt.MarchenkoPastur(p_over_n=c, population=THREE_ATOMS)
    G = rmt.ProductPCALaw(p_over_n=c, population=THREE_ATOMS)
    assert integrate_law(F, lambda t: t) == pytest.approx(THREE_ATOMS.mean)
    assert integrate_law(G, np.square) == pytest.approx(THREE_ATOMS.weights @ THREE_ATOMS.atoms**2)


@pytest.mark.parametrize("c", [0.05, 0.4, 2])
def test_eq_6_gives_the_spike_limits_of_theorem_1c(c):
    t = THREE_ATOMS.atoms
    w = THREE_ATOMS.weights
    limits = {
        rmt.MarchenkoPastur: lambda lam: oracles.psi(lam, c, t, w),
        rmt.ProductPCALaw: lambda lam: oracles.psi(lam**2, 2 * c, t**2, w) / lam,
    }
    for Law, limit in limits.items():
        law = Law(p_over_n=c, population=THREE_ATOMS)
        threshold = law.spike_threshold
        distant_spikes = threshold * np.array([1.001, 2, 100])
        assert_allclose(
            law.spike_limit(distant_spikes), [limit(lam) for lam in distant_spikes], rtol=1e-12
        )
        assert_allclose(law.spike_limit([0, 10, threshold]), limit(threshold), rtol=1e-12)
        assert law.support()[1] == pytest.approx(limit(threshold), rel=1e-12)


@parametrize_laws
def test_theorem_1c_spike_limits_in_simulation(Law):
    n = 200
    p = 300
    rng = np.random.default_rng(0)
    law = Law(p_over_n=p / n, population=rmt.Spectrum([1, 2]))
    spikes = law.spike_threshold * np.array([2, 0.7])
    population = np.r_[spikes, np.repeat([1, 2], p // 2 - 1)]
    samples = (oracles.sample_spiked(rng, n, p, population) for _ in range(100))
    leading_eigenvalues = [
        oracles.compute_spectrum(X, Law is rmt.ProductPCALaw)[:2] for X in samples
    ]
    # A distant spike has a bias of order 1/n; the edge is approached like n^(−2/3).
    limits = law.spike_limit(spikes)
    oracles.assert_mean_near(
        leading_eigenvalues, limits, bias=limits * [1 / n, 1.5 * n ** (-2 / 3)]
    )


@pytest.mark.parametrize("c", [0.05, 0.4, 2])
def test_theorem_1b_pca_threshold(c):
    lam = rmt.MarchenkoPastur(p_over_n=c, population=THREE_ATOMS).spike_threshold
    assert lam > THREE_ATOMS.atoms[-1]
    assert c * THREE_ATOMS.weights @ (
        THREE_ATOMS.atoms / (THREE_ATOMS.atoms - lam)
    ) ** 2 == pytest.approx(1, 1e-12)


@pytest.mark.parametrize("c", [0.05, 0.4, 2])
def test_eq_7_holds_at_the_product_threshold(c):
    lam = rmt.ProductPCALaw(p_over_n=c, population=THREE_ATOMS).spike_threshold
    t = THREE_ATOMS.atoms
    w = THREE_ATOMS.weights
    inner = rmt.MarchenkoPastur(p_over_n=2 * c, population=rmt.Spectrum(t**2, w))
    y = oracles.psi(lam**2, 2 * c, t**2, w)
    assert y >= inner.support()[1]
    assert 2 * c * integrate_law(inner, lambda s: (s / (s - y)) ** 2) == pytest.approx(1, 1e-8)
    assert lam > t[-1]
    assert 2 * c * w @ (t**2 * (lam**2 + t**2) / (lam**2 - t**2) ** 2) == pytest.approx(1, 1e-12)


def test_eq_7_has_a_second_solution_that_is_not_the_threshold():
    c = 0.4
    low = (1 - np.sqrt(2 * c)) ** 2
    high = (1 + np.sqrt(2 * c)) ** 2

    def evaluate_second_condition(lam):
        y = oracles.psi(lam**2, 2 * c, 1, 1)
        assert y >= high  # the first condition
        integral, _ = integrate.quad(
            lambda t: t / (t - y) ** 2 / (2 * np.pi), low, high, weight="alg", wvar=(0.5, 0.5)
        )
        return integral - 1

    roots = [
        optimize.brentq(evaluate_second_condition, *bracket) for bracket in [(1.05, 1.3), (1.5, 3)]
    ]
    assert_allclose(roots, [1.2097, 1.6513], atol=5e-5)
    assert rmt.ProductPCALaw(p_over_n=c).spike_threshold == pytest.approx(roots[1])


@pytest.mark.parametrize("c", [0.05, 0.4, 2, 50])
def test_theorem_2_product_pca_has_the_smaller_bias(c):
    F = rmt.MarchenkoPastur(p_over_n=c, population=THREE_ATOMS)
    G = rmt.ProductPCALaw(p_over_n=c, population=THREE_ATOMS)
    t = THREE_ATOMS.atoms
    w = THREE_ATOMS.weights
    lam = G.spike_threshold * np.geomspace(1.001, 1e3, 20)
    difference = F.spike_limit(lam) - G.spike_limit(lam)
    assert (G.spike_limit(lam) > lam).all()
    assert ((c * THREE_ATOMS.mean / 2 < difference) & (difference < c * THREE_ATOMS.mean)).all()
    assert_allclose(difference, c * lam * (w @ (t[:, None] / (lam + t[:, None]))), rtol=1e-9)


def test_theorem_2_iii_orders_of_the_two_biases():
    c = 2
    lam = np.array([1e3, 1e4, 1e5])
    F = rmt.MarchenkoPastur(p_over_n=c, population=THREE_ATOMS)
    G = rmt.ProductPCALaw(p_over_n=c, population=THREE_ATOMS)
    assert_allclose(
        (G.spike_limit(lam) - lam) * lam, 2 * c * THREE_ATOMS.weights @ THREE_ATOMS.atoms**2, 1e-3
    )
    assert_allclose(F.spike_limit(lam) - lam, c * THREE_ATOMS.mean, rtol=1e-2)


def test_theorem_2_needs_a_spike_above_the_product_threshold():
    c = 1e-4
    F = rmt.MarchenkoPastur(p_over_n=c)
    G = rmt.ProductPCALaw(p_over_n=c)
    lam = (1 + G.spike_threshold) / 2
    psi_value = oracles.psi(lam**2, 2 * c, 1, 1) / lam
    assert psi_value > G.spike_limit(lam) == G.support()[1]  # ψ is no longer the limit
    # Part (iii) fails, since both biases are of order √c. The edges still obey (i) and (ii).
    assert min(F.spike_limit(lam), G.spike_limit(lam)) - lam > c**0.5
    assert c / 2 < F.spike_limit(lam) - G.spike_limit(lam) < c


@parametrize_laws
def test_rvs_follows_the_cdf_and_repeats_with_its_seed(Law):
    law = Law(p_over_n=0.1, population=THREE_ATOMS)
    draws = law.rvs((40, 50), rng=0)
    assert draws.shape == (40, 50)
    assert stats.kstest(draws.ravel(), law.cdf).pvalue > 1e-4
    assert np.array_equal(draws, law.rvs((40, 50), rng=0))


@parametrize_laws
def test_a_gap_has_no_density_and_a_flat_cdf(Law):
    law = Law(p_over_n=0.01, population=THREE_ATOMS)
    gaps = law.intervals.ravel()[1:-1].reshape(2, 2).mean(axis=1)
    assert not law.pdf(gaps).any()
    assert_allclose(law.cdf(gaps), [0.2, 0.6])
    assert_allclose(law.ppf(law.cdf(gaps)), law.intervals[:2, 1])
