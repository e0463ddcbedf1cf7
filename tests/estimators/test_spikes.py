"""Eqs. (8) and (25) of paper 1, Theorem 3, and the de-biased spikes of a fit."""

import matrices
import numpy as np
import oracles
import pytest
from numpy.testing import assert_allclose
from sklearn import datasets

import rmtlib as rmt

both_methods = pytest.mark.parametrize("method", [rmt.pca, rmt.product_pca])

both_laws = pytest.mark.parametrize("Law", [rmt.MarchenkoPastur, rmt.ProductPCALaw])


def test_eq_25_counts_the_values_above_the_edge():
    values = [6, 5.8, 4.5, 4.4, 1, 0]  # b = 4.404 and b′ = 5.828
    assert rmt.count_above_edge(values, rmt.ProductPCALaw(p_over_n=2)) == 3
    assert rmt.count_above_edge(values, rmt.MarchenkoPastur(p_over_n=2)) == 1


@both_laws
def test_eq_25_finds_a_spike_in_one_noise_sample_of_six(Law):
    rng = np.random.default_rng(0)
    law = Law(p_over_n=1)
    samples = (rng.standard_normal((60, 60)) for _ in range(600))
    spectra = (oracles.compute_spectrum(X, Law is rmt.ProductPCALaw) for X in samples)
    false_spikes = [rmt.count_above_edge(values, law) > 0 for values in spectra]
    # The Tracy–Widom law has 16.8% of its mass above 0; n = 60 is a few points from that limit.
    oracles.assert_mean_near(false_spikes, 0.168, bias=0.03)


@pytest.fixture(scope="module", params=[0.4, 2])
def replicates(request):
    """c, the spikes of eq. (23), and 60 spectra for PCA and for product-PCA."""
    c = request.param
    n = 250
    rng = np.random.default_rng(0)
    spikes = oracles.compute_eq_23_spikes(c)
    samples = [oracles.sample_spiked(rng, n, round(c * n), spikes) for _ in range(60)]
    return c, spikes, *([oracles.compute_spectrum(X, x) for X in samples] for x in (False, True))


def test_eq_8_and_bai_ding_equal_the_printed_formulas(replicates):
    c, _, (pca, *_), (product, *_) = replicates
    expected = [oracles.debias_eq_8(product, c, j) for j in (1, 2)]
    assert_allclose(rmt.debias_product_pca(product, p_over_n=c, count=2), expected, rtol=1e-12)
    expected = [oracles.debias_bai_ding(pca, c, j) for j in (1, 2)]
    assert_allclose(rmt.debias_pca(pca[::-1], p_over_n=c, count=2), expected, rtol=1e-12)


@pytest.mark.parametrize(
    "Law, debias, printed",
    [
        (rmt.ProductPCALaw, rmt.debias_product_pca, oracles.debias_eq_8),
        (rmt.MarchenkoPastur, rmt.debias_pca, oracles.debias_bai_ding),
    ],
)
def test_eq_8_and_bai_ding_must_count_the_zero_eigenvalues(Law, debias, printed):
    law = Law(p_over_n=2)
    spike = oracles.compute_eq_23_spikes(2)[1]
    values = np.r_[law.spike_limit(spike), law.ppf((np.arange(1000, 0, -1) - 0.5) / 1000)]
    assert debias(values, p_over_n=2, count=1) == pytest.approx([spike], rel=1e-3)
    assert printed(values[values > 0], 2, 1) < 0.97 * spike


@pytest.mark.parametrize(
    "Law, debias",
    [(rmt.ProductPCALaw, rmt.debias_product_pca), (rmt.MarchenkoPastur, rmt.debias_pca)],
)
def test_eq_8_and_bai_ding_return_the_threshold_for_any_spike_below_it(Law, debias):
    law = Law(p_over_n=2)
    p = 20_000
    values = np.r_[law.spike_limit(1.2), law.ppf((np.arange(p) + 0.5) / p)]
    # The sum converges like p^(−1/3) at the edge.
    expected = pytest.approx([law.spike_threshold], rel=p ** (-1 / 3))
    assert debias(values, p_over_n=2, count=1) == expected


@pytest.mark.parametrize(
    "Law, debias",
    [(rmt.ProductPCALaw, rmt.debias_product_pca), (rmt.MarchenkoPastur, rmt.debias_pca)],
)
@pytest.mark.parametrize("c", [0.4, 2])
def test_theorem_3_recovers_the_spike_from_the_limiting_spectrum(Law, debias, c):
    law = Law(p_over_n=c, population=rmt.Spectrum([1, 3]))
    p = 4000
    bulk = law.ppf((np.arange(p) + 0.5) / p)
    spike = 1.5 * law.spike_threshold
    estimate = debias(np.r_[law.spike_limit(spike), bulk], p_over_n=c, count=1)
    assert estimate == pytest.approx([spike], rel=1 / p)


@pytest.mark.parametrize(
    "product, debias", [(True, rmt.debias_product_pca), (False, rmt.debias_pca)]
)
def test_theorem_3_removes_the_bias_in_simulation(product, debias):
    n = 150
    p = 300
    spike = 5.0
    rng = np.random.default_rng(0)
    spectra = [
        oracles.compute_spectrum(oracles.sample_spiked(rng, n, p, [spike]), product)
        for _ in range(150)
    ]
    estimates = [debias(values, p_over_n=2, count=1) for values in spectra]
    oracles.assert_mean_near(estimates, spike, bias=2 * spike / n)  # the bias is of order 1/n
    assert np.mean(spectra, axis=0)[0] > 1.1 * spike


def test_bai_ding_takes_the_eigenvalue_not_its_square(replicates):
    c, spikes, spectra, _ = replicates
    assert (
        min(oracles.debias_bai_ding(values, c, 1, power=2) for values in spectra) > 10 * spikes[0]
    )
    estimates = [rmt.debias_pca(values, p_over_n=c, count=2) for values in spectra]
    oracles.assert_mean_near(estimates, spikes, bias=2 * spikes / 250)  # of order 1/n


@pytest.mark.parametrize("debias", [rmt.debias_pca, rmt.debias_product_pca])
@pytest.mark.parametrize("second", [20, 19.999])
def test_close_spikes_do_not_blow_up_the_correction(debias, second):
    alone = debias(np.r_[20, np.ones(100)], p_over_n=1, count=1)
    assert_allclose(debias(np.r_[20, second, np.ones(99)], p_over_n=1, count=2), alone[0], 1e-3)


@both_methods
@pytest.mark.parametrize("count", [1, 2, 10, 20])
def test_many_spikes_are_debiased_and_not_made_worse(method, count):
    rng = np.random.default_rng(0)
    spikes = np.linspace(50, 14, count)
    fits = [method(oracles.sample_spiked(rng, 100, 50, spikes), 0, rank=count) for _ in range(200)]
    errors = np.array([fit.debiased_eigenvalues for fit in fits]) / spikes - 1
    raw = np.array([fit.eigenvalues[:count] for fit in fits]) / spikes - 1
    oracles.assert_mean_near(errors.mean(axis=1), 0, bias=0.02)
    assert all((np.diff(fit.debiased_eigenvalues) <= 0).all() for fit in fits)
    assert np.mean(errors**2) < (1.05 if count < 10 else 0.7) * np.mean(raw**2)


def test_the_printed_correction_is_too_low_among_many_spikes():
    rng = np.random.default_rng(0)
    spikes = np.linspace(50, 14, 10)
    spectra = [
        oracles.compute_spectrum(oracles.sample_spiked(rng, 100, 50, spikes), True)
        for _ in range(50)
    ]
    printed = [rmt.debias_product_pca(values, p_over_n=0.5, count=10) for values in spectra]
    assert np.mean(printed / spikes) < min(0.9, np.mean(np.array(spectra)[:, :10] / spikes))


def test_eigenvalues_that_rounding_made_negative_are_zeros():
    rounded = [9, 1, 1e-17, -1e-16]
    exact = [9, 1, 0, 0]
    for debias in rmt.debias_pca, rmt.debias_product_pca:
        assert debias(rounded, p_over_n=2, count=1) == pytest.approx(
            debias(exact, p_over_n=2, count=1)
        )
    assert rmt.count_above_edge(rounded, rmt.MarchenkoPastur(p_over_n=2)) == 1


@pytest.mark.parametrize("debias", [rmt.debias_pca, rmt.debias_product_pca])
def test_a_spectrum_without_its_zeros_is_refused(debias):
    data = oracles.sample_spiked(np.random.default_rng(0), 100, 1000, [20])
    values = oracles.compute_spectrum(data, debias is rmt.debias_product_pca)
    assert 14 < debias(values, p_over_n=10, count=1) < 28
    with pytest.raises(ValueError, match="lacks its zeros"):
        debias(values[:100], p_over_n=10, count=1)


@both_methods
@pytest.mark.parametrize("column_deviations", [1, [0.7, 1.3]], ids=["white", "unequal columns"])
def test_heteroscedastic_rows_leave_no_bias(method, column_deviations):
    rng = np.random.default_rng(0)
    variances = np.repeat([0.3, 9], [200, 100])
    deviations = np.sqrt(variances)[:, None] * np.resize(column_deviations, 150)
    amplitudes = np.array([5, 3.5])
    ratios = []
    for _ in range(30):
        signal, _ = matrices.sample_heteroscedastic(rng, 0 * variances, 150, amplitudes)
        fit = method(signal + deviations * rng.standard_normal(signal.shape), 0, rank=2)
        ratios.append(fit.debiased_eigenvalues / (amplitudes**2 + np.mean(deviations**2)))
    oracles.assert_mean_near(np.mean(ratios, axis=1), 1, bias=0.01)


def test_a_spike_along_quiet_columns_is_not_raised_to_the_mean_noise():
    fit = rmt.pca(datasets.load_breast_cancer().data)  # its columns' variances span ten decades
    assert_allclose(fit.debiased_eigenvalues, fit.eigenvalues[fit.signal], rtol=0.1)
