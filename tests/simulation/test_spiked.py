"""The spiked model's sampler and the two studies of Section 4 of paper 1."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import rmtlib as rmt
from rmtlib.simulation.spiked import Setting, run_eigenvalue_study, run_ordering_study

H = rmt.Spectrum([0.5, 3], weights=[0.75, 0.25])
SETTING = Setting.printed(40, 20, 5)


def fit_pca(X, n_components):
    return np.linalg.svd(X, full_matrices=False).Vh[:n_components]


@pytest.mark.parametrize("nu", [None, 10])
def test_sample_covariance_matches_sigma(nu):
    X, Gamma = rmt.sample_spiked(n=50_000, p=4, spikes=[9, 4], variance=0.5, nu=nu, rng=0)
    Sigma = 0.5 * np.eye(4) + Gamma.T @ np.diag([8.5, 3.5]) @ Gamma
    products = X[:, :, None] * X[:, None]
    standard_error = products.std(axis=0) / np.sqrt(len(X))
    assert (abs(products.mean(axis=0) - Sigma) < 4.5 * standard_error).all()


@pytest.mark.parametrize("spikes", [(), (9.0,), (2.0, 9.0)])
def test_general_spectrum_gives_a_symmetric_root_with_the_expected_eigenpairs(spikes):
    p = 8 + len(spikes)
    setting = Setting(5, p, spikes, H, None)
    _, Gamma = setting.draw_white_sample(np.random.default_rng(0))
    root = setting.apply_covariance_root(np.eye(p), Gamma)
    assert_allclose(root, root.T, atol=1e-12)
    assert_allclose(np.linalg.eigvalsh(root) ** 2, sorted([*spikes, 3, 3, *[0.5] * 6]))
    assert_allclose(Gamma @ root, np.sqrt(spikes)[:, None] * Gamma, atol=1e-12)


@pytest.mark.parametrize("p", [2, 7])
def test_spectrum_with_one_atom_equals_a_scalar_variance(p):
    model = dict(n=9, p=p, spikes=[9, 4], nu=5, rng=0)
    expected = rmt.sample_spiked(**model, variance=2).X
    assert_allclose(rmt.sample_spiked(**model, variance=rmt.Spectrum([2])).X, expected)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"nu": 2}, "nu must exceed 2"),
        ({"n": 0}, "n must be from"),
        ({"p": 1}, "p must be from 2"),
        ({"spikes": [1, np.nan]}, "spikes"),
        ({"variance": -1}, "variance must"),
        ({"variance": [1, 2]}, "variance must"),
        ({"n": 10**6, "p": 10**6}, "limit"),
    ],
)
def test_invalid_parameters_are_rejected(change, message):
    with pytest.raises(ValueError, match=message):
        rmt.sample_spiked(**{"n": 10, "p": 5, "spikes": [3, 2]} | change)


def test_studies_do_not_depend_on_the_worker_count():
    def run_studies(n_jobs):
        options = dict(trials=12, rng=3, n_jobs=n_jobs)
        estimators = {"closure": lambda X, k: fit_pca(X, k)}
        yield run_eigenvalue_study([[SETTING]], **options)
        yield run_ordering_study([SETTING], max_q=5, estimators=estimators, **options)

    for serial, parallel in zip(run_studies(1), run_studies(2)):
        assert_array_equal(serial, parallel)


def test_settings_of_one_group_share_their_random_draws():
    doubled = Setting(40, 20, tuple(2 * spike for spike in SETTING.spikes), 2.0, 5)
    samples = run_eigenvalue_study([[SETTING, doubled]], trials=3, rng=0)
    pca_samples = samples[0, :, :, 1]
    assert_allclose(pca_samples[1], 2 * pca_samples[0])


def test_extra_estimators_get_the_same_data_and_leave_the_other_results_unchanged():
    def fit_and_overwrite(X, n_components):
        components = fit_pca(X, n_components)
        X[:] = 0
        return components

    options = dict(max_q=5, trials=7, rng=0)
    estimators = {"first": fit_and_overwrite, "second": fit_pca}
    samples = run_ordering_study([SETTING], estimators=estimators, **options)
    assert_array_equal(samples[:, :, :2], run_ordering_study([SETTING], **options))
    for index in 2, 3:
        assert_allclose(samples[:, :, index, 1:], samples[:, :, 1, 1:])
    assert np.isnan(samples[:, :, 2:, 0]).all()


@pytest.mark.parametrize(
    ("estimators", "message"),
    [
        (fit_pca, "estimators must be a dict"),
        ({3: fit_pca}, "non-empty string, got 3"),
        ({"PCA": fit_pca}, "must not be in .* got 'PCA'"),
        ({"mine": "pca"}, "'mine'.* must be a function"),
        ({"mine": lambda X: X}, "'mine'.*positional argument"),
        ({"mine": lambda X, k: fit_pca(X, k).T}, r"'mine'.*\(5, 20\).*has shape \(20, 5\)"),
        ({"mine": lambda X, k: None}, "'mine'.*its result"),
        ({"mine": lambda X, k: rmt.pca(X, k)}, "'mine'.*its result"),
        ({"mine": lambda X, k: np.nan * X[:k]}, "'mine'.*NaN"),
        ({"mine": lambda X, k: X[[0] * k]}, "'mine'.*dependent"),
        ({"mine": lambda X, k: 1 / 0}, "'mine'.*ZeroDivisionError"),
    ],
)
def test_invalid_estimators_are_named(estimators, message):
    with pytest.raises((TypeError, ValueError), match=message):
        run_ordering_study([SETTING], max_q=5, trials=2, estimators=estimators)
