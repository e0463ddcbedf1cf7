"""Theorem 4 of paper 1: the closed forms for white noise, and the general solver against them."""

import math

import numpy as np
import oracles
import pytest
from numpy.testing import assert_allclose

import rmtlib as rmt

parametrize_ratios = pytest.mark.parametrize(
    "c", [1e-3, 0.1, 0.4, 0.49999, 0.5, 0.50001, 1, 2, 1e3]
)
SUPPORT_FRACTIONS = np.array([0.001, 0.1, 0.5, 0.9, 0.999])


@parametrize_ratios
@pytest.mark.parametrize("variance", [1, 0.3, 1e-8, 1e8])
def test_theorem_4_product_density_and_support(c, variance):
    model = rmt.SimpleSpikedModel(p_over_n=c, variance=variance)
    law = rmt.ProductPCALaw(p_over_n=c, population=variance)
    a, b = oracles.compute_product_edges(c, variance)
    t = a + (b - a) * SUPPORT_FRACTIONS
    for density in model.product_density, law.pdf:
        assert_allclose(density(t), [oracles.g(point, c, variance) for point in t], rtol=1e-9)
        assert not density([-b / 2, a - 1e-6 * b, 1.000001 * b]).any()
    assert_allclose([model.product_edges, law.support()], [(a, b)] * 2, rtol=1e-9)
    assert law.mass_at_zero == pytest.approx(max(0, 1 - 1 / (2 * c)))


@parametrize_ratios
@pytest.mark.parametrize("variance", [1, 0.3, 1e-8, 1e8])
def test_theorem_4_pca_density_and_support(c, variance):
    model = rmt.SimpleSpikedModel(p_over_n=c, variance=variance)
    law = rmt.MarchenkoPastur(p_over_n=c, population=variance)
    a = variance * (1 - c**0.5) ** 2
    b = variance * (1 + c**0.5) ** 2
    t = a + (b - a) * SUPPORT_FRACTIONS
    for density in model.pca_density, law.pdf:
        assert_allclose(density(t), [oracles.f(point, c, variance) for point in t], rtol=1e-9)
        assert not density([-b, 0, 0.999 * a, 1.000001 * b]).any()
    assert_allclose([model.pca_edges, *law.intervals], [(a, b)] * 2, rtol=1e-12)
    assert law.mass_at_zero == pytest.approx(max(0, 1 - 1 / c))


@parametrize_ratios
def test_theorem_4_thresholds_and_spike_limits(c):
    s2 = 0.3
    model = rmt.SimpleSpikedModel(p_over_n=c, variance=s2)
    F = rmt.MarchenkoPastur(p_over_n=c, population=s2)
    G = rmt.ProductPCALaw(p_over_n=c, population=s2)
    lambda_star = s2 * (1 + c + (c**2 + 4 * c) ** 0.5) ** 0.5
    lambda_prime = s2 * (1 + c**0.5)
    assert_allclose([model.product_threshold, G.spike_threshold], lambda_star, rtol=1e-12)
    assert_allclose([model.pca_threshold, F.spike_threshold], lambda_prime, rtol=1e-12)
    assert model.product_threshold > model.pca_threshold

    lam = lambda_star * np.array([1.01, 3, 100])
    for limit in model.product_limit, G.spike_limit:
        assert_allclose(limit(lam), lam * (1 + 2 * c * s2**2 / (lam**2 - s2**2)), rtol=1e-12)
        assert_allclose(
            limit([0, s2, lambda_star]), oracles.compute_product_edges(c, s2)[1], rtol=1e-12
        )
    for limit in model.pca_limit, F.spike_limit:
        assert_allclose(limit(lam), lam * (1 + c * s2 / (lam - s2)), rtol=1e-12)
        assert_allclose(limit([0, s2, lambda_prime]), s2 * (1 + c**0.5) ** 2, rtol=1e-12)
    ratio = (model.product_limit(lam) - lam) / (model.pca_limit(lam) - lam)
    assert_allclose(ratio, 2 * s2 / (lam + s2), rtol=1e-7)


@pytest.mark.parametrize("c", [0, 1e-40])
def test_theorem_4_has_no_bias_as_c_goes_to_zero(c):
    model = rmt.SimpleSpikedModel(p_over_n=c)
    assert_allclose([model.pca_limit([0, 1, 2]), model.product_limit([0, 1, 2])], [[1, 1, 2]] * 2)


def test_theorem_4_reference_values_broadcast():
    model = rmt.SimpleSpikedModel(p_over_n=[0.4, 2])
    assert_allclose(model.product_edges, [[0.037016, 0], [2.416326, 4.403669]], atol=5e-7)
    assert_allclose(model.product_threshold, [1.651257, 2.542460], atol=5e-7)
    assert_allclose(model.product_density(1), [0.42070075, 0.08098628], atol=5e-9)


@pytest.mark.parametrize("c", [0.1, 0.4, 2])
def test_theorem_4_kappa_needs_the_real_cube_root(c):
    t = np.linspace(*oracles.compute_product_edges(c), 12)[1:-1]
    bases = np.array([oracles.compute_kappa_bases(point, c) for point in t], dtype=float)
    with np.errstate(invalid="ignore"):
        assert np.isnan(np.sum(bases ** (2 / 3), axis=1)).all()
    from_eq_5 = [oracles.compute_density(point, c, [1], [1], product=True) for point in t]
    assert_allclose(rmt.SimpleSpikedModel(p_over_n=c).product_density(t), from_eq_5, rtol=1e-12)


def test_theorem_4_alpha_cancels_near_one_half():
    c = 0.49999
    exact_alpha = float(oracles.compute_alpha_beta(oracles.mp.mpf(c))[0])
    float_alpha, beta = oracles.compute_alpha_beta(c, sqrt=math.sqrt)
    assert abs(float_alpha / exact_alpha - 1) > 0.01
    assert (1 - 2 * c) ** 3 / beta == pytest.approx(exact_alpha, rel=1e-12, abs=0)
    t = 2 * exact_alpha**0.5
    density = rmt.SimpleSpikedModel(p_over_n=c).product_density(t)
    assert density == pytest.approx(oracles.g(t, c), rel=1e-9)


@pytest.mark.parametrize("c", [0.6, 2, 50])
def test_theorem_4_alpha_stays_negative_above_one_half(c):
    model = rmt.SimpleSpikedModel(p_over_n=c, variance=3)
    assert oracles.compute_alpha_beta(c)[0] < 0 == model.product_edges[0]
    expected_density = 1 / (np.pi * c * 3 * np.sqrt(2 * c - 1))  # clipping α to 0 would give 0
    assert model.product_density(0) == pytest.approx(expected_density)
    assert rmt.ProductPCALaw(p_over_n=c, population=3).pdf(0) == pytest.approx(expected_density)


def test_theorem_4_density_is_unbounded_at_one_half():
    t = np.array([1e-9, 1e-12, 1e-15])
    model = rmt.SimpleSpikedModel(p_over_n=0.5)
    law = rmt.ProductPCALaw(p_over_n=0.5)
    for density in model.product_density, law.pdf:
        assert_allclose(density(t) * np.cbrt(t), np.sqrt(3) / np.pi, rtol=1e-5)


@pytest.mark.parametrize("c", [0.4, 2])
def test_figure_1_histograms_have_the_area_of_the_non_zero_values(c):
    n = 100
    p = round(n * c)
    X = oracles.sample_spiked(np.random.default_rng(0), n, p)
    model = rmt.SimpleSpikedModel(p_over_n=c)
    t = np.linspace(0, 6, 60_001)
    for method, density, area in [
        (rmt.product_pca, model.product_density, min(1, 1 / (2 * c))),
        (rmt.pca, model.pca_density, min(1, 1 / c)),
    ]:
        assert np.count_nonzero(method(X, center=False).eigenvalues) / p == area
        assert np.trapezoid(density(t), t) == pytest.approx(area, abs=1e-5)
