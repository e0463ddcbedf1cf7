"""Large matrices with a planted rank, in many kinds of noise. Nothing here uses rmtlib."""

import numpy as np
from scipy.signal import lfilter


def scale_rows(variances):
    return lambda rng, n, p: rng.standard_normal((n, p)) * np.sqrt(variances(rng, n))[:, None]


def transpose_noise(noise):
    return lambda rng, n, p: noise(rng, p, n).T


def draw_two_levels(rng, n):
    return np.where(rng.random(n) < rng.choice([0.02, 0.1, 0.5]), rng.uniform(4, 33), 1.0)


def draw_correlated_columns(rng, n, p):
    """Neighbouring columns have a correlation from 0.3 to 0.7."""
    return lfilter([1], [1, -rng.uniform(0.3, 0.7)], rng.standard_normal((n, p + 50)))[:, 50:]


def draw_centred_counts(rng, n, p):
    rates = rng.lognormal(1, 0.5, p) * rng.uniform(0.5, 1.5, (n, 1))
    return rng.poisson(rates) - rates


NOISE = {
    "white": {"Gaussian": lambda rng, n, p: rng.standard_normal((n, p))},
    "unequal rows": {
        "two levels": scale_rows(draw_two_levels),
        "log-normal": scale_rows(lambda rng, n: rng.lognormal(0, 1, n)),
        "multivariate t5": scale_rows(lambda rng, n: 5 / rng.chisquare(5, n)),
    },
    "heavy tails": {"t4 entries": lambda rng, n, p: rng.standard_t(4, (n, p))},
    "unequal columns": {
        "mild": transpose_noise(scale_rows(lambda rng, p: rng.uniform(0.5, 1.5, p) ** 2)),
        "wide": transpose_noise(scale_rows(lambda rng, p: 10 ** rng.uniform(-1, 1, p))),
        "three atoms": transpose_noise(scale_rows(lambda rng, p: rng.choice([1, 3, 3, 10, 10], p))),
    },
    "correlated": {
        "columns": draw_correlated_columns,
        "rows": transpose_noise(draw_correlated_columns),
    },
    "rows and columns": {
        "both unequal": lambda rng, n, p: (
            scale_rows(lambda rng, n: rng.uniform(0.3, 3, n))(rng, n, p) * rng.uniform(0.5, 1.5, p)
        ),
        "Poisson counts": draw_centred_counts,
    },
}


def plant_signal(rng, noise, rank):
    """Return the noise plus signals whose singular values are 1.1 to 40 times its largest."""
    n, p = noise.shape
    noise = noise - noise.mean(axis=0)
    U, V = (np.linalg.qr(rng.standard_normal((size, rank)))[0] for size in (n, p))
    weakest = rng.choice([1.1, 1.5, 3])
    strengths = np.geomspace(weakest, weakest * rng.choice([1.2, 4, 40 / weakest]), rank)
    return noise + U * strengths * np.linalg.norm(noise, 2) @ V.T


def iter_cases(noise, count, seed):
    """Yield (matrix, rank) for tall, square and wide shapes with 120 to 600 on a side."""
    rng = np.random.default_rng(seed)
    for i in range(count):
        short = rng.integers(120, 250)
        long = rng.integers(400, 601)
        n, p = [(long, short), (short + 80, short + 80), (short, long)][i % 3]
        rank = [0, 1, 3, 7][i % 4]
        yield plant_signal(rng, noise(rng, n, p), rank), rank


ROW_VARIANCES = {
    "two levels": lambda rng, n: np.repeat([0.1, 3.25], [n // 2, n - n // 2]),
    "many levels": lambda rng, n: 10 ** rng.uniform(-1, 1, n),
    "a few outliers": lambda rng, n: np.where(np.arange(n) < max(3, n // 100), 100.0, 1),
    "equal": lambda rng, n: np.ones(n),
}


def compute_clear_amplitudes(variances, d):
    """Return two amplitudes that the best weights find with room to spare at this size.

    The transition is at c·mean(θ⁴/σ⁴) = 1, and is blurred over a share of order d^(−1/3).
    """
    transition = (variances.size / d * np.mean(variances**-2.0)) ** -0.25
    return transition * (1.3 + 3 * min(d, variances.size) ** (-1 / 3)) * np.array([1.5, 1])


def sample_heteroscedastic(rng, variances, d, amplitudes):
    """Draw model (1) with samples as rows and a mean of 5, and its components."""
    U = np.linalg.qr(rng.standard_normal((d, len(amplitudes))))[0].T
    noise = rng.standard_normal((variances.size, d)) * np.sqrt(variances)[:, None]
    return 5 + rng.standard_normal((variances.size, len(U))) * amplitudes @ U + noise, U


def sample_rotated_spikes(rng, n, p, spikes=(40, 15)):
    """Draw Gaussian rows whose covariance has these spikes, in random directions, over I."""
    deviations = np.sqrt(np.r_[spikes, np.ones(p - len(spikes))])
    return rng.standard_normal((n, p)) * deviations @ np.linalg.qr(rng.standard_normal((p, p)))[0]


def sample_wide_spikes(rng, n, p, signal_variances):
    """Draw signals over unit noise, without a p × p rotation."""
    return sample_heteroscedastic(rng, np.ones(n), p, np.sqrt(signal_variances))[0]


def sample_eq_23(n, p, seed=0):
    """Draw the Gaussian model of eq. (23), with the spikes along the first two columns."""
    c = p / n
    spikes = np.array([10, 5]) * np.sqrt(1 + c + np.sqrt(c**2 + 4 * c))
    deviations = np.sqrt(np.r_[spikes, np.ones(p - 2)])
    return np.random.default_rng(seed).standard_normal((n, p)) * deviations


def make_graded_matrix(n, p):
    """Return a fixed matrix with a mean of 1 and column deviations from 3 down to 1."""
    return 1 + np.random.default_rng(0).standard_normal((n, p)) * np.linspace(3, 1, p)
