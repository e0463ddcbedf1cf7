"""The result objects: their laws, their summaries, and their independence of later edits."""

import pickle

import everyday
import matrices
import numpy as np
import oracles
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import rmtlib as rmt
from rmtlib.estimators import fit as fit_module

both_methods = pytest.mark.parametrize("method", [rmt.pca, rmt.product_pca])


@both_methods
@pytest.mark.parametrize("n, p", [(400, 100), (200, 600)])
def test_the_fitted_law_describes_the_values_below_the_spikes(method, n, p):
    fit = method(5 + 2 * matrices.sample_eq_23(n, p))
    bulk = fit.eigenvalues[fit.rank :]
    x = np.linspace(0, bulk[0], 100)
    # The number of eigenvalues below a point has a standard deviation under 1.
    assert_allclose(np.sum(bulk[:, None] <= x, axis=0), bulk.size * fit.law.cdf(x), atol=4)


@both_methods
def test_data_without_noise_has_its_exact_rank_and_no_law(method):
    fit = method(matrices.sample_eq_23(60, 3) @ matrices.sample_eq_23(3, 40, seed=1))
    assert (fit.rank, fit.noise_variance) == (3, 0)
    with pytest.raises(ValueError, match="no noise law"):
        fit.law.support()


ATOMS = np.r_[20, np.repeat([1, 3, 10], [40, 80, 79])]


@both_methods
def test_the_law_of_coloured_noise_is_the_observed_one(method):
    fit = method(np.random.default_rng(0).standard_normal((500, 200)) * np.r_[40, ATOMS[1:]] ** 0.5)
    noise = fit.eigenvalues[1:]
    assert noise[0] == pytest.approx(fit.law.support()[1]) and fit.rank == 1
    x = np.linspace(0, noise[0], 50)
    assert_allclose(fit.law.cdf(x), np.mean(noise[:, None] <= x, axis=0), atol=1 / 190)
    assert_allclose(fit.law.cdf(fit.law.ppf([0.1, 0.7])), [0.1, 0.7])


@both_methods
def test_the_users_own_rank(method):
    X = matrices.sample_rotated_spikes(np.random.default_rng(0), 200, 40)
    fit = method(X, rank=1)
    assert (fit.rank, fit.signal.tolist(), fit.debiased_eigenvalues.size) == (1, [0], 1)
    assert "as given" in repr(fit) and fit.noise_variance > 1.2  # the second spike is noise now
    with pytest.raises(ValueError, match="rank must be from 0 to 40"):
        method(X, rank=41)


@both_methods
def test_the_summary_names_an_id_column(method):
    frame = pd.DataFrame(
        matrices.sample_rotated_spikes(np.random.default_rng(0), 300, 80, [40, 20, 10])
    )
    assert "Component 1 comes almost alone from column 'id'" in repr(
        method(frame.assign(id=np.arange(1, 301)))
    )


@pytest.mark.parametrize("method", [rmt.pca, rmt.product_pca, rmt.weighted_pca])
@pytest.mark.parametrize("center", [False, True])
def test_editing_the_data_afterwards_changes_nothing(method, center):
    X = matrices.sample_rotated_spikes(np.random.default_rng(0), 90, 30)
    reference = method(X.copy(), center=center)
    fit = method(X, center=center)
    X[:] = 7
    fit = pickle.loads(pickle.dumps(fit))
    assert np.array_equal(fit.components, reference.components) and repr(fit) == repr(reference)


ALL_METHODS = [rmt.pca, rmt.product_pca, rmt.weighted_pca]


def sample_shuffled_levels(n=400, d=40):
    rng = np.random.default_rng(0)
    variances = rng.choice([0.2, 3], n)
    return matrices.sample_heteroscedastic(rng, variances, d, [4, 2])[0]


def test_the_summary_of_a_matrix_with_known_eigenvalues():
    eigenvalues = np.r_[90, 30, np.linspace(1.2, 0.8, 8)]  # their sum is 128
    rng = np.random.default_rng(0)
    left = everyday.draw_directions(rng, 500, 10).T
    X = left * np.sqrt(500 * eigenvalues) @ everyday.draw_directions(rng, 10, 10)
    assert repr(rmt.pca(np.c_[X, np.zeros(500)], center=False)).splitlines() == [
        "PCA of 11 features (1 constant)",
        "  rank            2, judged against white noise",
        "  noise variance  1.004",  # 500/498, since each spike absorbs a row of the noise
        "  sample spikes   90, 30",
        "  de-biased       89.89, 30.07",
        "  variance share  70.3%, 23.4%",
        "  recovery        1.00, 1.00",
    ]


def test_the_law_allows_for_the_rows_and_columns_that_the_spikes_absorb():
    rng = np.random.default_rng(0)
    differences = []
    for _ in range(30):
        fit = rmt.pca(matrices.sample_rotated_spikes(rng, 61, 40, [1000] * 15), rank=15)
        noise = fit.eigenvalues[15:]
        quantiles = fit.law.ppf((np.arange(25) + 0.5) / 25)
        differences.append([noise.mean() - quantiles.mean(), noise.std() - quantiles.std()])
    oracles.assert_mean_near(differences, 0, bias=1 / 45)  # of order 1/n for the 45 rows left


@pytest.mark.parametrize(
    "X",
    [sample_shuffled_levels(), everyday.make_many_factors(np.random.default_rng(0))[0]],
    ids=["heteroscedastic", "many factors"],
)
def test_all_three_fits_report_one_noise_estimate(X):
    variances = rmt.weighted_pca(X).noise_variances
    assert rmt.pca(X).noise_variance == rmt.product_pca(X).noise_variance == variances.mean()


def read_attributes(fit):
    names = [name for name in dir(fit) if not name.startswith("_")]
    values = {name: getattr(fit, name) for name in names} | vars(fit.rank_estimate)
    return {name: value for name, value in values.items() if isinstance(value, np.ndarray)}


@pytest.mark.parametrize("method", ALL_METHODS)
def test_editing_a_returned_array_changes_no_other_result(method):
    X = sample_shuffled_levels()
    reference = method(X, standardize=True)
    expected = read_attributes(reference)
    for edited_name in expected:
        fit = method(X, standardize=True)
        edited = read_attributes(fit)[edited_name]
        edited[...] = 7
        if hasattr(fit, edited_name):
            setattr(fit, edited_name, edited)  # as `fit.weights /= 2` does
        for name, value in read_attributes(fit).items():
            assert name == edited_name or np.array_equal(value, expected[name], equal_nan=True)
        assert repr(fit) == repr(reference)
        assert np.array_equal(fit.transform(X), reference.transform(X))


@both_methods
def test_signal_indexes_the_components_that_were_asked_for(method):
    fit = method(matrices.sample_eq_23(100, 40), 1)
    assert fit.components[fit.signal].shape == (1, 40)
    assert fit.rank == 2
    assert fit.rank_estimate.component_indices.tolist() == [0, 1]


@both_methods
def test_components_and_eigenvalues_need_no_rank_estimate(method, monkeypatch):
    monkeypatch.delattr(fit_module, "estimate_noise_model")
    fit = method(matrices.sample_eq_23(100, 40), 2)
    assert fit.components.shape == (2, 40)
    assert fit.eigenvalues.shape == (40,)
    with pytest.raises(NameError):
        repr(fit)


@pytest.mark.parametrize("kind", everyday.KINDS)
def test_the_rank_estimate_shows_its_evidence(kind):
    X, _ = everyday.KINDS[kind](np.random.default_rng(0))
    estimate = rmt.pca(X).rank_estimate
    assert np.sum(estimate.values >= estimate.threshold) == estimate.spike_count


def test_a_column_too_weak_to_be_a_spike_keeps_the_law_of_white_noise():
    X = np.random.default_rng(0).standard_normal((400, 400))
    X[:, 0] *= 1.6**0.5  # far outside the other columns' variances, but below the threshold of 2
    fit = rmt.pca(X)
    assert fit.rank == 0
    assert isinstance(fit.law, rmt.MarchenkoPastur)
