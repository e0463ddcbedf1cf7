"""How often each method finds the true rank, and how long it takes.

Usage: make bench, or python tests/benchmarks/rank.py [SEED]
"""

import sys
import time
import warnings
from pathlib import Path

import numpy as np
from dyson_equalizer.dyson_equalizer import DysonEqualizer
from optht import optht
from screenot.ScreeNOT import adaptiveHardThresholding

import rmtlib as rmt

sys.path.insert(0, str(Path(__file__).parents[1] / "support"))
import everyday  # noqa: E402
import matrices  # noqa: E402

CASES_PER_NOISE = 48
CASES_PER_EVERYDAY_KIND = 100
PERMUTATION_COUNT = 20


def run_parallel_analysis(X):
    """Apply Horn's test: the j-th correlation eigenvalue against the 95% point of permuted ones."""
    rng = np.random.default_rng(0)
    Z = (X - X.mean(axis=0)) / X.std(axis=0)

    def compute_eigenvalues(Z):
        return np.linalg.eigvalsh(Z.T @ Z if len(Z) > Z.shape[1] else Z @ Z.T)[::-1]

    null = [compute_eigenvalues(rng.permuted(Z, axis=0)) for _ in range(PERMUTATION_COUNT)]
    is_spike = compute_eigenvalues(Z) > np.quantile(null, 0.95, axis=0)
    return np.argmin(np.append(is_spike, False))


def run_optht(X):
    try:
        return optht(X, sv=np.linalg.svd(X, compute_uv=False))
    except ValueError:  # optht raises where it finds no signal
        return 0


def run_screenot(X):
    """Tell ScreeNOT that the rank is at most 20 or, for a small X, the most that it accepts."""
    size = min(X.shape)
    bound = 20 if size >= 120 else (size - 2) // 2
    return adaptiveHardThresholding(X, bound)[2]


METHODS = {
    "`pca`": lambda X: rmt.pca(X).rank,
    "`product_pca`": lambda X: rmt.product_pca(X).rank,
    "Horn": run_parallel_analysis,
    "optht": run_optht,
    "screenot": run_screenot,
    "dyson-equalizer": lambda X: DysonEqualizer(X).compute().r_hat,
}


def run_case(X, rank):
    """Return whether each method is right, and its seconds. A peer that fails is wrong."""
    X = X - X.mean(axis=0)  # the peers do not centre
    results = []
    for name, method in METHODS.items():
        start = time.perf_counter()
        try:
            is_right = method(X) == rank
        except (ValueError, IndexError, np.linalg.LinAlgError):
            if "pca" in name:
                raise
            is_right = False
        results.append((is_right, time.perf_counter() - start))
    return results


def print_row(name, results):
    shares, seconds = np.mean(results, axis=0).T
    seconds = dict(zip(METHODS, seconds))
    speed = (
        f"{seconds['screenot'] / seconds['`pca`']:.1f}× | {seconds['Horn'] / seconds['`pca`']:.1f}×"
    )
    print(f"| {name} |", " | ".join(f"{share:.1%}" for share in shares), f"| {speed} |", flush=True)


def print_table(groups):
    print("\n| Kind |", " | ".join(METHODS), "| Speed over screenot | Over Horn |")
    print("|---|" + "--:|" * (len(METHODS) + 2))
    all_results = []
    for name, cases in groups:
        results = [run_case(X, rank) for X, rank in cases]
        print_row(name, results)
        all_results += results
    print_row(f"**All {len(all_results):,}**", all_results)


def iter_noise_groups(seed):
    for kind, noises in matrices.NOISE.items():
        iterators = (matrices.iter_cases(noise, CASES_PER_NOISE, seed) for noise in noises.values())
        yield f"{kind}: {', '.join(noises)}", (case for cases in iterators for case in cases)


def iter_everyday_groups(seed):
    for kind, make_case in everyday.KINDS.items():
        rng = np.random.default_rng(seed)
        yield kind, [make_case(rng) for _ in range(CASES_PER_EVERYDAY_KIND)]


if __name__ == "__main__":
    warnings.simplefilter("ignore")  # the peers warn about small and singular matrices
    seed = int(sys.argv[1]) if sys.argv[1:] else 2027
    print_table(iter_noise_groups(seed))
    print_table(iter_everyday_groups(seed))
