"""How near `recovery` comes to the truth, and what `denoising_factors` gains, under each noise.

Usage: make bench, or python tests/benchmarks/reliability.py
"""

import sys
from pathlib import Path

import numpy as np

import rmtlib as rmt

sys.path.insert(0, str(Path(__file__).parents[1] / "support"))
import everyday  # noqa: E402
import matrices  # noqa: E402

SHAPES = [(500, 150), (250, 250), (150, 500)] * 8
STRENGTHS = np.array([2, 1.1])  # singular values of the signal, over the noise's largest


def run_trial(rng, noise):
    """Return the weaker component's error in `recovery`, and the denoising error ratio."""
    n, p = noise.shape
    noise = noise - noise.mean(axis=0)
    directions = everyday.draw_directions(rng, p, STRENGTHS.size)
    scores = rng.standard_normal((n, STRENGTHS.size)) / np.sqrt(n)
    signal = (scores - scores.mean(axis=0)) * STRENGTHS * np.linalg.norm(noise, 2) @ directions
    fit = rmt.pca(signal + noise, STRENGTHS.size, rank=STRENGTHS.size)
    true_recovery = np.sum((directions @ fit.components[-1]) ** 2)
    fitted_scores = fit.transform(signal + noise)
    truncated = fitted_scores @ fit.components
    shrunk = fitted_scores * fit.denoising_factors @ fit.components
    error_ratio = np.sum((shrunk - signal) ** 2) / np.sum((truncated - signal) ** 2)
    return abs(fit.recovery[-1] - true_recovery), error_ratio


if __name__ == "__main__":
    print("| Noise | Mean absolute error of `recovery` | Squared error, shrunk over truncated |")
    print("|---|--:|--:|")
    for kind, noises in matrices.NOISE.items():
        for name, draw_noise in noises.items():
            rng = np.random.default_rng(2027)
            trials = [run_trial(rng, draw_noise(rng, *shape)) for shape in SHAPES]
            error, ratio = np.mean(trials, axis=0)
            print(f"| {kind}: {name} | {error:.3f} | {ratio:.2f} |", flush=True)
