"""`recovery` and `denoising_factors`, against the truth behind the data."""

import everyday
import matrices
import numpy as np
import oracles
import pytest

import rmtlib as rmt

NOISES = {name: noise for kind in matrices.NOISE.values() for name, noise in kind.items()}


def sample_weak_signal(rng, noise):
    """Return a matrix, its signal and the signal's direction, of which PCA recovers most."""
    n, p = noise.shape
    noise = noise - noise.mean(axis=0)
    direction = everyday.draw_directions(rng, p, 1)
    scores = rng.standard_normal((n, 1))
    signal = 1.1 * np.linalg.norm(noise, 2) / np.sqrt(n) * (scores - scores.mean()) @ direction
    return signal + noise, signal, direction[0]


@pytest.mark.parametrize("name", NOISES)
@pytest.mark.parametrize("shape", [(240, 60), (60, 240)])
def test_recovery_estimates_the_squared_cosine_under_any_noise(name, shape):
    rng = np.random.default_rng(0)
    errors = []
    for _ in range(10):
        X, _, direction = sample_weak_signal(rng, NOISES[name](rng, *shape))
        fit = rmt.pca(X, 1, rank=1)
        errors.append(fit.recovery[0] - (fit.components[0] @ direction) ** 2)
    oracles.assert_mean_near(errors, 0, bias=0.01)


@pytest.mark.parametrize("name", ["Gaussian", "wide", "columns"])
def test_the_denoising_factor_is_the_best_multiplier(name):
    rng = np.random.default_rng(0)
    errors = []
    for shape in [(200, 80), (80, 200)] * 8:
        X, signal, _ = sample_weak_signal(rng, NOISES[name](rng, *shape))
        fit = rmt.pca(X, 1, rank=1)
        truncated = fit.transform(X) @ fit.components
        best = np.sum(truncated * signal) / np.sum(truncated**2)
        errors.append(fit.denoising_factors[0] - best)
    oracles.assert_mean_near(errors, 0, bias=0.01)


def test_without_noise_the_components_are_exact():
    fit = rmt.pca(everyday.make_exact_rank(np.random.default_rng(0))[0])
    assert fit.rank > 0
    assert (fit.recovery == 1).all()
    assert (fit.denoising_factors == 1).all()
