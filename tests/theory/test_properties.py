"""Properties of the laws and the recovery that hold for every input, tested with Hypothesis."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import rmtlib as rmt

deterministic_settings = settings(max_examples=80, derandomize=True, deadline=None, database=None)


def make_log_uniform_strategy(min_exponent, max_exponent):
    return st.floats(min_exponent, max_exponent).map(lambda exponent: 10.0**exponent)


@st.composite
def draw_levels(draw):
    """Draw non-negative values, at most one of them zero, and their proportions."""
    values = draw(st.lists(make_log_uniform_strategy(-3, 3), min_size=1, max_size=6))
    if draw(st.booleans()):
        values.append(0)
    masses = np.array([draw(make_log_uniform_strategy(-3, 0)) for _ in values])
    return np.array(values), masses / masses.sum()


ratios = st.sampled_from([0.5, 1.0]) | make_log_uniform_strategy(-3, 3)
spectra = draw_levels().map(lambda levels: rmt.Spectrum(*levels))
laws = st.builds(
    lambda Law, c, H: Law(p_over_n=c, population=H),
    st.sampled_from([rmt.MarchenkoPastur, rmt.ProductPCALaw]),
    ratios,
    spectra,
)


@deterministic_settings
@given(laws)
def test_density_and_point_mass_sum_to_one(law):
    # Tanh-sinh quadrature handles the unbounded density at a hard edge.
    s, step = np.linspace(-3.5, 3.5, 1500, retstep=True)
    nodes = 1 / (1 + np.exp(-np.pi * np.sinh(s)))
    weights = step * np.pi * np.cosh(s) * nodes * nodes[::-1]
    masses = [(b - a) * weights @ law.pdf(a + (b - a) * nodes) for a, b in law.intervals]
    assert law.mass_at_zero + sum(masses) == pytest.approx(1, abs=1e-4)


@deterministic_settings
@given(laws)
def test_cdf_increases_from_zero_to_one(law):
    x = np.sort(np.r_[-1, np.linspace(*law.intervals.T, 40).ravel(), 2 * law.support()[1]])
    cdf = law.cdf(x)
    assert (cdf[0], cdf[-1]) == (0, 1)
    assert (np.diff(cdf) >= 0).all()
    assert (law.pdf(x) >= 0).all()


@deterministic_settings
@given(laws, st.lists(st.floats(0, 1), min_size=1, max_size=10))
def test_cdf_inverts_ppf(law, q):
    assert_allclose(law.cdf(law.ppf(q)), np.maximum(q, law.mass_at_zero), atol=1e-9)


@deterministic_settings
@given(laws, make_log_uniform_strategy(-100, 100))
def test_laws_scale_with_the_population(law, scale):
    scaled_population = rmt.Spectrum(law.population.atoms * scale, law.population.weights)
    scaled_law = type(law)(p_over_n=law.p_over_n, population=scaled_population)
    x = law.intervals.mean(axis=1)
    assert scaled_law.spike_threshold / scale == pytest.approx(law.spike_threshold, rel=1e-10)
    assert_allclose(scaled_law.pdf(x * scale) * scale, law.pdf(x), rtol=1e-8)
    assert_allclose(scaled_law.cdf(x * scale), law.cdf(x), atol=1e-10)


@deterministic_settings
@given(ratios, spectra, make_log_uniform_strategy(-3, 2))
def test_theorem_2_of_paper_1_for_any_spectrum(c, H, relative_excess):
    F = rmt.MarchenkoPastur(p_over_n=c, population=H)
    G = rmt.ProductPCALaw(p_over_n=c, population=H)
    lam = G.spike_threshold * (1 + relative_excess)
    assert F.spike_threshold < G.spike_threshold
    assert lam < G.spike_limit(lam) < F.spike_limit(lam)
    assert c * H.mean / 2 < F.spike_limit(lam) - G.spike_limit(lam) < c * H.mean


@deterministic_settings
@given(make_log_uniform_strategy(-2, 4), make_log_uniform_strategy(-2, 2), draw_levels())
def test_theorem_2_of_paper_2_for_any_noise(c, theta, levels):
    variances, proportions = levels
    model = dict(n_over_d=c, amplitude=theta, variances=variances, proportions=proportions)
    unweighted = rmt.predict_recovery(**model)
    assert 0 <= unweighted.component <= rmt.recovery_bound(**model) + 1e-12
    assert 0 <= unweighted.score <= 1
    assert unweighted.eigenvalue > theta**2
    weights = rmt.optimal_weights(amplitude=theta, variances=variances)
    weighted = rmt.predict_recovery(**model, weights=weights)
    assert weighted.component >= unweighted.component - 1e-12
