"""The laws at point masses, hard edges and narrow gaps, and on unusual arguments."""

import numpy as np
import oracles
import pytest
from numpy.testing import assert_allclose
from scipy import integrate

import rmtlib as rmt
from rmtlib import MarchenkoPastur, ProductPCALaw

parametrize_laws = pytest.mark.parametrize("Law", [MarchenkoPastur, ProductPCALaw])
parametrize_populations = pytest.mark.parametrize("population", [1, rmt.Spectrum([1, 2])])


def test_ratio_is_columns_over_rows():
    assert_allclose(MarchenkoPastur(p_over_n=0.25).intervals, [[0.25, 2.25]])
    assert_allclose(MarchenkoPastur(p_over_n=4).intervals, [[1, 9]])
    assert MarchenkoPastur(p_over_n=4).mass_at_zero == 0.75
    assert ProductPCALaw(p_over_n=4).mass_at_zero == 0.875
    for c in 0.25, 4:
        assert_allclose(ProductPCALaw(p_over_n=c).intervals, [oracles.compute_product_edges(c)])


@pytest.mark.parametrize("Law, mass, power", [(MarchenkoPastur, 0.5, 1), (ProductPCALaw, 0.75, 2)])
def test_point_mass_at_zero(Law, mass, power):
    law = Law(p_over_n=2)
    assert law.cdf([-1e-300, 0]).tolist() == [0, mass]
    assert law.ppf([0.25, mass]).tolist() == [0, 0]
    has_gap_above_zero = law.cdf(0.1) == mass
    assert has_gap_above_zero == (Law is MarchenkoPastur)
    assert (law.ppf(0), law.ppf(1)) == law.support() == (0, law.intervals[0, 1])
    draws = law.rvs(20_000, rng=0)
    oracles.assert_mean_near(np.c_[draws == 0, draws**power], [mass, 1])


def test_cdf_with_a_hard_edge():
    assert MarchenkoPastur(p_over_n=1).cdf(1) == pytest.approx(0.6089977810, abs=1e-10)
    expected, _ = integrate.quad(lambda s: 3 * s**2 * oracles.g(s**3, 0.5), 0, 1)  # t = s³
    assert ProductPCALaw(p_over_n=0.5).cdf(1) == pytest.approx(expected, abs=1e-9)


@parametrize_populations
@pytest.mark.parametrize("Law, c", [(MarchenkoPastur, 1), (ProductPCALaw, 0.5)])
def test_a_hard_edge_has_no_mass(Law, c, population):
    law = Law(p_over_n=c, population=population)
    assert law.pdf(0) == law.cdf(0) == law.ppf(0) == law.mass_at_zero == 0
    assert (law.rvs(1000, rng=0) > 0).all()


def test_population_is_a_variance():
    F = MarchenkoPastur(p_over_n=0.25, population=4)
    assert F.spike_limit(12) == pytest.approx(13.5)
    assert F.ppf(0.5) == pytest.approx(3.664016)
    G = ProductPCALaw(p_over_n=0.25, population=4)
    assert G.spike_limit(12) == pytest.approx(12.75)
    assert G.ppf(0.5) == pytest.approx(4 * ProductPCALaw(p_over_n=0.25).ppf(0.5))


@parametrize_laws
@parametrize_populations
@pytest.mark.parametrize("method_name", ["pdf", "cdf", "ppf", "spike_limit"])
def test_methods_accept_scalars_integers_and_any_shape(Law, population, method_name):
    method = getattr(Law(p_over_n=0.4, population=population), method_name)
    points = np.array([0, 1, 1 if method_name == "ppf" else 2])
    expected = method(points.astype(float))
    assert isinstance(method(1), float)
    assert method(1) == pytest.approx(expected[1])
    assert_allclose(method(points), expected, strict=True)
    assert_allclose(method([points, points]), np.array([expected, expected]), strict=True)
    assert method(np.empty((0, 2))).shape == (0, 2)


@parametrize_laws
@parametrize_populations
def test_methods_accept_infinity_and_rounded_probabilities(Law, population):
    law = Law(p_over_n=0.4, population=population)
    assert law.ppf([-1e-17, 1 + 2.3e-16]).tolist() == list(law.support())
    assert law.cdf([-np.inf, np.inf]).tolist() == [0, 1]
    assert law.pdf([-np.inf, np.inf]).tolist() == [0, 0]


def test_narrow_gap_of_pca():
    law = MarchenkoPastur(p_over_n=0.4, population=rmt.Spectrum([1, 3, 10], [0.2, 0.4, 0.4]))
    assert_allclose(law.intervals, [[0.25869013, 4.69986694], [4.70044163, 20.29690955]], atol=1e-8)
    assert law.pdf(4.7) == 0
    assert law.cdf(4.7) == pytest.approx(0.6)


def test_narrow_gap_of_product_pca():
    H = rmt.Spectrum([1, 3, 10], [0.2, 0.4, 0.4])
    t = H.atoms[:, None]
    lam = np.linspace(3.5, 9.5, 100_001)
    integrals = H.weights @ (t**2 * (lam**2 + t**2) / (lam**2 - t**2) ** 2)
    critical_c = 1 / (2 * integrals.min())  # at which ψ′ stops being positive between 3 and 10
    narrow_intervals = ProductPCALaw(p_over_n=0.999 * critical_c, population=H).intervals
    merged_intervals = ProductPCALaw(p_over_n=1.001 * critical_c, population=H).intervals
    assert len(narrow_intervals) == len(merged_intervals) + 1
    assert 0 < narrow_intervals[-1, 0] - narrow_intervals[-2, 1] < 1e-3


@pytest.mark.parametrize(
    "Law, c, expected_mass",
    [
        (MarchenkoPastur, 0.4, 1),
        (MarchenkoPastur, 2, 0.5),
        (ProductPCALaw, 0.4, 1),
        (ProductPCALaw, 2, 0.25),
    ],
)
def test_continuous_mass_with_100_atoms(Law, c, expected_mass):
    law = Law(p_over_n=c, population=rmt.Spectrum(np.linspace(1, 10, 100)))
    x = np.linspace(*law.intervals[0], 4000)
    assert np.trapezoid(law.pdf(x), x) == pytest.approx(expected_mass, abs=2e-4)


@parametrize_laws
@pytest.mark.parametrize("spike, index", [(4, 100), (0.2, 200), (8.9, 100), (1.1, 100), (11, 0)])
def test_spike_limit_matches_simulation_in_gaps_and_below_the_bulk(Law, spike, index):
    rng = np.random.default_rng(0)
    population = np.r_[spike, np.repeat([1, 10], 100)]
    eigenvalues = []
    for _ in range(4):
        X = oracles.sample_spiked(rng, 2010, 201, population)
        spectrum, _ = (
            oracles.pca(X) if Law is MarchenkoPastur else oracles.product_pca(*np.split(X, 2))
        )
        eigenvalues.append(spectrum[index])
    law = Law(p_over_n=0.1, population=rmt.Spectrum([1, 10]))
    assert law.spike_limit(spike) == pytest.approx(np.mean(eigenvalues), rel=0.07)  # 4 × √(2/4n)


def test_a_spike_in_a_gap_follows_psi():
    parameters = dict(p_over_n=0.1, population=rmt.Spectrum([1, 10]))
    assert MarchenkoPastur(**parameters).spike_limit(4) == pytest.approx(4 + 0.2 * (1 / 3 - 10 / 6))
    assert ProductPCALaw(**parameters).spike_limit(4) == pytest.approx(
        4 + 0.4 * (1 / 15 - 100 / 84)
    )
