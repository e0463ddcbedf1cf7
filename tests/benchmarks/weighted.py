"""How near `weighted_pca` comes to the weights from the true noise, and what that costs.

Usage: make bench, or python tests/benchmarks/weighted.py
"""

import sys
import timeit
from pathlib import Path

import numpy as np

import rmtlib as rmt

sys.path.insert(0, str(Path(__file__).parents[1] / "support"))
import matrices  # noqa: E402

ACCURACY_SHAPES = [(400, 20), (5000, 20), (1000, 100), (300, 600), (200, 1000)]
SPEED_SHAPES = [(1000, 100), (300, 600), (2000, 1000), (100_000, 20), (1_000_000, 20)]
TRIAL_COUNT = 60


def run_trial(rng, variances, d):
    """Return, for both components: rank right, recovery lost, and the two estimates' errors."""
    theta = matrices.compute_clear_amplitudes(variances, d)
    X, U = matrices.sample_heteroscedastic(rng, variances, d, theta)
    oracle = rmt.weighted_pca(X, rmt.optimal_weights(amplitude=theta[1], variances=variances), 2)
    fit = rmt.weighted_pca(X, n_components=2)
    achieved = np.sum(fit.components * U, axis=1) ** 2
    best = np.sum(oracle.components * U, axis=1) ** 2
    if fit.rank != 2:
        return [False] * 2, best - achieved, [np.nan] * 2, [np.nan] * 2
    return [True] * 2, best - achieved, fit.recovery - achieved, fit.amplitudes / theta - 1


def print_accuracy():
    """Print, for each kind of noise, the worst mean over the shapes and the two components."""
    print("| Rows' noise | Rank right | Recovery lost | Forecast's error | Amplitudes' error |")
    print("|---|--:|--:|--:|--:|")
    for name, draw_variances in matrices.ROW_VARIANCES.items():
        rng = np.random.default_rng(2027)
        trials = [
            [run_trial(rng, draw_variances(rng, n), d) for _ in range(TRIAL_COUNT)]
            for n, d in ACCURACY_SHAPES
        ]
        shares, losses, forecasts, amplitudes = np.moveaxis(np.nanmean(trials, axis=1), 1, 0)
        errors = f"{losses.max():.3f} | {abs(forecasts).max():.3f} | {abs(amplitudes).max():.1%}"
        print(f"| {name} | {shares.min():.0%} | {errors} |", flush=True)


def print_speed():
    print("\n| Shape | ms | Over `pca` with its summary | Over `pca`'s components alone |")
    print("|---|--:|--:|--:|")
    for n, d in SPEED_SHAPES:
        rng = np.random.default_rng(0)
        variances = matrices.ROW_VARIANCES["two levels"](rng, n)
        X, _ = matrices.sample_heteroscedastic(rng, variances, d, [2, 1])
        calls = (
            lambda X=X: repr(rmt.weighted_pca(X)),
            lambda X=X: repr(rmt.pca(X)),
            lambda X=X: rmt.pca(X).components,
        )
        weighted, summary, components = (min(timeit.repeat(f, number=1, repeat=3)) for f in calls)
        ratios = f"{weighted / summary:.1f}× | {weighted / components:.1f}×"
        print(f"| {n:,} × {d:,} | {1000 * weighted:,.0f} | {ratios} |")


if __name__ == "__main__":
    print_accuracy()
    print_speed()
