"""The rank and the noise variance of whole fits, on matrices of known rank."""

import everyday
import matrices
import numpy as np
import oracles
import pytest
from chemotools.datasets import load_coffee
from scipy import stats
from sklearn import datasets

import rmtlib as rmt

both_methods = pytest.mark.parametrize("method", [rmt.pca, rmt.product_pca])


def assert_mostly(outcomes, share):
    """Fails in one run of 1,000 if the true share is as stated."""
    assert sum(outcomes) >= stats.binom.ppf(0.001, len(outcomes), share), outcomes


@both_methods
@pytest.mark.parametrize("kind", matrices.NOISE)
def test_the_planted_rank_is_found_in_every_kind_of_noise(method, kind):
    noises = matrices.NOISE[kind].values()
    cases = (case for noise in noises for case in matrices.iter_cases(noise, 24 // len(noises), 7))
    assert_mostly([method(X, 0).rank == rank for X, rank in cases], 0.97)


@both_methods
@pytest.mark.parametrize("n, p", [(50, 1), (200, 4), (51, 25), (100, 100), (50, 2500), (2000, 40)])
def test_pure_noise_gives_a_spike_in_at_most_two_percent(method, n, p):
    rng = np.random.default_rng(0)
    trials = 300
    fits = [method(7 + 3 * rng.standard_normal((n, p)), 0) for _ in range(trials)]
    # The bound is the count that a true rate of 2% would exceed in one run of 100.
    assert sum(fit.rank > 0 for fit in fits) <= stats.binom.ppf(0.99, trials, 0.02)
    # Product-PCA's root mean square has a bias of order 1/(np) + 1/n².
    oracles.assert_mean_near([fit.noise_variance for fit in fits], 9, bias=9 / (n * p) + 90 / n**2)


@both_methods
@pytest.mark.parametrize("n, p, trials", [(100, 40, 200), (100, 200, 200), (500, 200, 60)])
def test_eq_23_gives_rank_two_the_noise_and_the_spikes(method, n, p, trials):
    fits = [method(7 + 3 * matrices.sample_eq_23(n, p, seed), 0) for seed in range(trials)]
    right = [fit for fit in fits if fit.rank == 2]
    assert len(right) >= 0.95 * trials
    estimates = [[fit.noise_variance, *fit.debiased_eigenvalues] for fit in right]
    truth = 9 * np.r_[1, oracles.compute_eq_23_spikes(p / n)]
    oracles.assert_mean_near(estimates, truth, bias=2 * truth / n)  # the bias is of order 1/n


@both_methods
@pytest.mark.parametrize(
    "n, p, spikes", [(50, 5, oracles.compute_eq_23_spikes(0.1)), (60, 30, [100] * 8)]
)
def test_spikes_do_not_hide_in_the_noise_that_they_inflate(method, n, p, spikes):
    rng = np.random.default_rng(0)
    ranks = [method(oracles.sample_spiked(rng, n, p, spikes), 0).rank for _ in range(200)]
    assert ranks.count(len(spikes)) >= 0.95 * 200


@both_methods
def test_a_repeated_column_is_not_a_spike_in_every_direction(method):
    X = np.random.default_rng(0).standard_normal((200, 40))
    assert method(np.c_[X, X[:, 0] + 1e-3 * X[::-1, 1]], 0).rank < 10  # not 40


@both_methods
def test_a_weak_spike_is_found(method):
    rng = np.random.default_rng(0)  # the thresholds are 1.71 and 1.73
    ranks = [method(oracles.sample_spiked(rng, 400, 200, [2.7]), 0).rank for _ in range(20)]
    assert min(ranks) == 1


@both_methods
def test_more_columns_than_rows(method):
    fit = method(oracles.sample_spiked(np.random.default_rng(0), 500, 1000, [25, 12]), 0)
    assert fit.rank == 2
    assert fit.noise_variance == pytest.approx(1, abs=0.015)  # its standard deviation is 0.003


@both_methods
def test_no_signal(method):
    fit = method(np.random.default_rng(0).standard_normal((100, 60)))
    assert (fit.rank, fit.debiased_eigenvalues.shape) == (0, (0,))
    assert "nan" not in repr(fit)


def sample_figure_1(rng, noisy):
    return oracles.sample_heteroscedastic(rng, 100, [1000 - noisy, noisy], [1, 0.8], [0.1, 3.25])[
        0
    ].T


def append_column(X, make):
    return np.c_[X, make(X)]


def center_batches(X, count):
    return np.vstack([batch - batch.mean(axis=0) for batch in np.split(X, count)])


def sample_low_rank(rng, rank=3):
    return rng.standard_normal((300, rank)) @ rng.standard_normal((rank, 40))


ATOMS = np.r_[20, np.repeat([1, 3, 10], [40, 80, 79])]

MATRICES = {  # how to make it, the ranks that are right, and the noise variance
    "a tenth of the rows noisy": (lambda r: sample_figure_1(r, 100), [2], 0.415),
    "1% of the rows noisy": (lambda r: sample_figure_1(r, 10), [2], 0.1315),
    "general H": (lambda r: r.standard_normal((500, 200)) * ATOMS**0.5, [1], 5.4),
    "two levels of columns": (
        lambda r: r.standard_normal((900, 120)) * np.repeat([1, 3], 60),
        [0],
        5,
    ),
    "rows that sum to zero": (
        lambda r: center_batches(matrices.sample_rotated_spikes(r, 20_000, 10).T, 1).T,
        [2],
        1,
    ),
    "a total": (
        lambda r: append_column(matrices.sample_rotated_spikes(r, 1000, 10), lambda X: X.sum(1)),
        [2, 3],
        1,
    ),
    "a rounded total": (
        lambda r: append_column(
            matrices.sample_rotated_spikes(r, 1000, 10), lambda X: X.sum(1)
        ).round(2),
        [2, 3],
        1,
    ),
    "a copied column": (
        lambda r: append_column(matrices.sample_rotated_spikes(r, 1000, 10), lambda X: X[:, 0]),
        [2, 3],
        1,
    ),
    "centred batches": (
        lambda r: center_batches(matrices.sample_wide_spikes(r, 60, 5000, [400, 150]), 6),
        [2],
        1,
    ),
    "a repeated row": (
        lambda r: matrices.sample_wide_spikes(r, 100, 2000, [200, 99, 60])[np.r_[:100, [0] * 7]],
        [3],
        1,
    ),
    "a bootstrap sample": (
        lambda r: matrices.sample_rotated_spikes(r, 500, 200)[r.integers(500, size=500)],
        [2],
        1,
    ),
    "8 standardised columns": (
        lambda r: stats.zscore(matrices.sample_rotated_spikes(r, 500, 8)),
        [2],
        None,
    ),
    "50 standardised columns": (
        lambda r: stats.zscore(matrices.sample_rotated_spikes(r, 2000, 50)),
        [2],
        None,
    ),
    "counts": (lambda r: r.poisson(r.lognormal(1, 1, 300), (1000, 300)), [0], None),
    "twenty spikes": (
        lambda r: matrices.sample_rotated_spikes(r, 100, 50, np.linspace(50, 14, 20)),
        [20],
        1,
    ),
    "low rank in float32": (lambda r: sample_low_rank(r).astype(np.float32), [3], 0),
    "low rank with a large mean": (lambda r: sample_low_rank(r) + 1e4, [3], 0),
    "an exact rank of 25 in 40": (lambda r: sample_low_rank(r, 25), [25], 0),
}


@both_methods
@pytest.mark.parametrize("name", MATRICES)
def test_rank_and_noise_of_structured_matrices(method, name):
    make, ranks, noise = MATRICES[name]
    rng = np.random.default_rng(0)
    samples = [make(rng) for _ in range(8)]
    fits = [method(X, 0) for X in samples]
    assert_mostly([fit.rank in ranks for fit in fits], 0.97)
    if noise is not None:  # a variance from 5,000 entries has a standard deviation of 2%
        assert np.median([fit.noise_variance for fit in fits]) == pytest.approx(noise, rel=0.05)
    for fit, X in zip(fits, samples):
        assert fit.noise_variance <= X.var(axis=0, ddof=1).mean() * (1 + 1e-6)
    assert all(ax.has_data() for ax in rmt.plot_fit(fits[0]).axes)


@both_methods
def test_real_matrices_with_no_gap_get_a_count_like_parallel_analysis(method):
    digits = method(datasets.load_digits().data)
    assert 7 <= digits.rank <= 16 and "shuffled" in repr(digits)  # ScreeNOT's count, and Horn's
    assert 3 <= method(stats.zscore(datasets.load_breast_cancer().data)).rank <= 7


@pytest.mark.parametrize("kind", everyday.KINDS)
def test_the_rank_of_everyday_matrices(kind):
    rng = np.random.default_rng(11)
    cases = (everyday.KINDS[kind](rng) for _ in range(20))
    assert_mostly([rmt.pca(X, 0).rank == rank for X, rank in cases], 0.97)


def sample_one_hot_answers(rng):
    answers = rng.standard_normal((500, 1)) + rng.standard_normal((500, 20)) > 0
    return np.c_[answers, ~answers]


def sample_interpolated_rows(rng):
    X = matrices.sample_wide_spikes(rng, 25, 60, [200, 120, 80])
    return np.transpose([np.interp(np.linspace(0, 24, 100), range(25), column) for column in X.T])


def sample_factors(rng, n, rank, p):
    return rng.standard_normal((n, rank)) @ rng.standard_normal((rank, p))


def sample_rotated_plane(rng):
    return rng.standard_normal((200, 3)) * [5, 3, 0.1] @ everyday.draw_directions(rng, 3, 3)


EVERYDAY_MATRICES = {  # the generator, the rank, and the noise variance
    "a plane in 3-D": (sample_rotated_plane, 2, 0.01),
    "exact rank 3 of 4": (lambda r: sample_factors(r, 200, 3, 4), 3, 0),
    "exact rank 40 of 50": (lambda r: sample_factors(r, 200, 40, 50), 40, 0),
    "30 factors": (
        lambda r: 0.3 * sample_factors(r, 100, 30, 1000) + r.standard_normal((100, 1000)),
        30,
        1,
    ),
    "40 factors over unequal columns": (
        lambda r: (
            sample_factors(r, 300, 40, 150) + r.normal(0, r.uniform(0.5, 1.5, 150), (300, 150))
        ),
        40,
        13 / 12,
    ),
    "3 precise factors in 6 columns": (
        lambda r: (
            r.normal(0, 12, (300, 3)) @ everyday.draw_directions(r, 6, 3) + r.normal(size=(300, 6))
        ),
        3,
        1,
    ),
    "one-hot answers": (sample_one_hot_answers, 1, None),
    "rows that coincide by chance": (
        lambda r: 1.5 * r.standard_normal((300, 1)) + r.standard_normal((300, 16)) > 0,
        1,
        # A quarter, less the covariance of two answers whose latent correlation is 2.25/3.25.
        0.25 - np.arcsin(2.25 / 3.25) / (2 * np.pi),
    ),
    "sparse indicators": (lambda r: r.random((500, 50)) < r.uniform(0.005, 0.1, 50), 0, None),
    "autocorrelated rows": (lambda r: everyday.draw_ar1(r, 1000, 20, 0.7), 0, 1),
    "interpolated rows": (sample_interpolated_rows, 3, None),
}


@pytest.mark.parametrize("name", EVERYDAY_MATRICES)
def test_rank_and_noise_of_everyday_matrices(name):
    sample, rank, noise_variance = EVERYDAY_MATRICES[name]
    rng = np.random.default_rng(0)
    fits = [rmt.pca(sample(rng), 0) for _ in range(8)]
    assert_mostly([fit.rank == rank for fit in fits], 0.97)
    assert not any("repeated" in repr(fit) for fit in fits)
    if noise_variance is not None:
        oracles.assert_mean_near([fit.noise_variance for fit in fits], noise_variance)


def test_four_points_on_a_line_have_rank_one():
    fit = rmt.pca([[1, 2], [2, 4.1], [3, 5.9], [4, 8.05]])
    assert fit.rank == 1
    assert fit.noise_variance < 0.01


def test_correlated_factors_of_three_items_each_are_found():
    """Parallel analysis alone merges such factors, which are usual in questionnaires."""
    rng = np.random.default_rng(0)
    ranks = [rmt.pca(everyday.draw_items(rng, 1000, 3, 3, correlation=0.6)).rank for _ in range(10)]
    assert_mostly([rank == 3 for rank in ranks], 0.97)


@both_methods
def test_in_mixed_units_the_signal_is_related_to_the_factor(method):
    rng = np.random.default_rng(0)
    for _ in range(40):
        factor = rng.standard_normal(500)
        X = rng.standard_normal((500, 10)) + np.outer(factor, np.arange(10) < 5)
        X *= 10 ** rng.uniform(0, 3, 10)
        fit = method(X)
        assert "standardize=True" in repr(fit)
        for scores in fit.transform(X).T[fit.signal]:
            assert abs(np.corrcoef(scores, factor)[0, 1]) > 4 / np.sqrt(500)


@pytest.mark.parametrize("standardize", [False, True])
@pytest.mark.parametrize("name", ["coffee", "digits"])
def test_dropping_a_row_of_a_real_matrix_barely_moves_the_rank(name, standardize):
    X = load_coffee()[0].to_numpy() if name == "coffee" else datasets.load_digits().data
    rows = range(0, len(X), len(X) // 12)
    ranks = [rmt.pca(np.delete(X, row, 0), 0, standardize=standardize).rank for row in rows]
    assert np.ptp(ranks) <= 2


def test_rare_pixels_make_no_outliers():
    fit = rmt.pca(datasets.load_digits().data)
    assert fit.rank_estimate.outlier_rows.size == 0
    assert fit.signal.tolist() == list(range(fit.rank))
