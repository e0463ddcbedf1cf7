"""Small, discrete, autocorrelated and mixed-unit matrices of known rank. Nothing uses rmtlib.

Each generator takes a random generator, and returns a matrix and its rank.
"""

import numpy as np
from scipy.signal import lfilter


def draw_directions(rng, p, rank):
    """Return `rank` random orthonormal rows of length `p`."""
    return np.linalg.qr(rng.standard_normal((p, rank)))[0].T


def draw_clear_signal(rng, n, p, rank, noise_variance=1):
    """Return a signal whose variances are 4 to 30 times the edge of white noise."""
    variances = noise_variance * (1 + np.sqrt(p / n)) ** 2 * rng.uniform(4, 30, rank)
    return rng.standard_normal((n, rank)) * np.sqrt(variances) @ draw_directions(rng, p, rank)


def draw_items(rng, n, rank, items_per_factor, correlation=0.0):
    """Return unit-variance items that each load 0.55 to 0.85 on one of `rank` factors."""
    p = max(rank, 1) * items_per_factor
    general = np.sqrt(correlation) * rng.standard_normal((n, 1))
    factors = general + np.sqrt(1 - correlation) * rng.standard_normal((n, max(rank, 1)))
    loadings = rng.uniform(0.55, 0.85, p) * (rank > 0)
    noise = np.sqrt(1 - loadings**2) * rng.standard_normal((n, p))
    return factors.repeat(items_per_factor, axis=1) * loadings + noise


def draw_ar1(rng, n, p, coefficient):
    """Return `p` independent stationary AR(1) columns of variance 1."""
    innovations = np.sqrt(1 - coefficient**2) * rng.standard_normal((n + 100, p))
    return lfilter([1], [1, -coefficient], innovations, axis=0)[100:]


def make_two_to_five_columns(rng):
    n = rng.integers(30, 500)
    p = rng.integers(2, 6)
    rank = rng.integers(0, p // 2 + 1)
    return draw_clear_signal(rng, n, p, rank) + rng.standard_normal((n, p)), rank


def make_six_to_thirty_columns(rng):
    n = rng.integers(60, 2000)
    p = rng.integers(6, 31)
    rank = rng.integers(0, p // 2)
    return draw_clear_signal(rng, n, p, rank) + rng.standard_normal((n, p)), rank


def make_hyperplane(rng):
    n = rng.integers(20, 300)
    p = rng.integers(2, 6)
    deviations = np.r_[rng.uniform(2, 5, p - 1), 0.1]
    return rng.standard_normal((n, p)) * deviations @ draw_directions(rng, p, p), p - 1


def make_few_rows(rng):
    n = rng.integers(8, 21)
    p = rng.choice([5, 20, 100, 1000])
    rank = rng.integers(0, 3)
    return 2 * draw_clear_signal(rng, n, p, rank) + rng.standard_normal((n, p)), rank


def make_exact_rank(rng):
    p = rng.integers(3, 60)
    rank = rng.integers(1, int(0.9 * p) + 1)
    return rng.standard_normal((200, rank)) @ rng.standard_normal((rank, p)), rank


def make_questionnaire(rng):
    rank = rng.integers(0, 6)
    correlation = rng.choice([0, 0.3, 0.5])
    return draw_items(rng, rng.integers(200, 1500), rank, rng.integers(3, 7), correlation), rank


def make_likert_items(rng):
    rank = rng.integers(0, 5)
    items = draw_items(rng, rng.integers(200, 1500), rank, rng.integers(4, 8), rng.choice([0, 0.3]))
    shifts = rng.uniform(-0.7, 0.7, items.shape[1])
    return np.digitize(items + shifts, [-1.3, -0.5, 0.5, 1.3]), rank


def make_binary_items(rng):
    rank = rng.integers(0, 4)
    items = draw_items(rng, rng.integers(300, 1500), rank, rng.integers(6, 16))
    return items > rng.uniform(-1, 1, items.shape[1]), rank


def make_one_hot_items(rng):
    rank = rng.integers(0, 3)
    answers = draw_items(rng, rng.integers(300, 1000), rank, rng.integers(6, 16)) > 0
    return np.c_[answers, ~answers], rank


def make_many_factors(rng):
    n, p = rng.permutation([rng.integers(80, 150), rng.integers(400, 1000)])
    rank = rng.integers(15, 45)
    signal = rng.uniform(0.4, 1) * rng.standard_normal((n, rank)) @ rng.standard_normal((rank, p))
    return signal + rng.standard_normal((n, p)), rank


def make_unequal_columns(rng):
    n = rng.integers(200, 2000)
    p = rng.integers(8, 31)
    rank = rng.integers(0, p // 4 + 1)
    noise = rng.standard_normal((n, p)) * rng.uniform(0.5, 1.5, p)
    return draw_clear_signal(rng, n, p, rank) + noise, rank


def make_mixed_units(rng):
    rank = rng.integers(0, 4)
    items = draw_items(rng, rng.integers(200, 1000), rank, rng.integers(4, 9))
    return items * 10 ** rng.uniform(0, 3, items.shape[1]), rank


def make_autocorrelated_noise(rng):
    n = rng.integers(500, 2000)
    p = rng.integers(5, 31)
    rank = rng.integers(0, 3)
    noise = draw_ar1(rng, n, p, rng.uniform(0.3, 0.9))
    return draw_clear_signal(rng, n, p, rank) + noise, rank


def make_smooth_signals(rng):
    n = rng.integers(200, 1000)
    p = rng.integers(6, 31)
    rank = rng.integers(1, 4)
    waves = np.sin(np.outer(np.linspace(0, 2 * np.pi, n), rng.permutation(9)[:rank] + 1))
    signal = waves * rng.uniform(4, 9, rank) @ draw_directions(rng, p, rank)
    return signal + draw_ar1(rng, n, p, rng.choice([0, 0.5])), rank


def make_clusters(rng):
    n = rng.integers(100, 600)
    p = rng.integers(6, 31)
    rank = rng.integers(1, 5)
    centres = rng.uniform(5, 10) * draw_directions(rng, p, rank + 1)
    return centres[np.arange(n) * (rank + 1) // n] + rng.standard_normal((n, p)), rank


def make_gross_errors(rng):
    n = rng.integers(100, 600)
    p = rng.integers(6, 31)
    rank = rng.integers(0, 3)
    X = draw_clear_signal(rng, n, p, rank) + rng.standard_normal((n, p))
    count = rng.integers(1, n // 25)
    X[:count] += 10 ** rng.uniform(1, 4) * rng.standard_normal((count, p))
    return X, rank


KINDS = {
    "2 to 5 columns": make_two_to_five_columns,
    "6 to 30 columns": make_six_to_thirty_columns,
    "points near a hyperplane": make_hyperplane,
    "8 to 20 rows": make_few_rows,
    "exact rank": make_exact_rank,
    "questionnaire": make_questionnaire,
    "Likert items": make_likert_items,
    "binary items": make_binary_items,
    "one-hot items": make_one_hot_items,
    "15 to 44 factors": make_many_factors,
    "few unequal columns": make_unequal_columns,
    "mixed units": make_mixed_units,
    "autocorrelated noise": make_autocorrelated_noise,
    "smooth signals": make_smooth_signals,
    "clusters": make_clusters,
    "gross errors": make_gross_errors,
}
