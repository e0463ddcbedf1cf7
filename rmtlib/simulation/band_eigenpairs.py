"""The k leading eigenpairs of a sampled band matrix, from as few of its rows as they need.

The leading eigenvectors decay along the band, so a leading block of the matrix determines them.
Each trial's block grows until the residuals are small against the gaps between the eigenvalues.
"""

import numpy as np
from scipy.linalg import lapack

from ..types import Array
from .band import BandSampler

# The growth of the block, in multiples of k rows.
INITIAL_BLOCKS = 10  # a smaller block could miss an eigenvalue that is nearly orthogonal to ũᵢ
MIN_STEP_BLOCKS = 2
GROWTH_DIVISOR = 12  # a step adds about 1/12 of the rows, and costs about as much as a solve

# Solving costs as much as a step, so a few probe trials decide whether to solve the whole batch.
MAX_UNPROBED_TRIALS = 16
MIN_PROBE_TRIALS = 3
TRIALS_PER_PROBE = 80
MIN_CONVERGED_FRACTION = 0.6

# The tolerance on residual / gap; see `compute_residual_tolerance`.
MAX_TOLERANCE = 0.2
TOLERANCE_COEFFICIENT = 3.2
ONE_COMPONENT_TOLERANCE = 1e-6

EIGENVALUE_TOLERANCE = 1e-7  # for LAPACK's bisection, relative to the weakest signal's diagonal
MIN_EIGENVALUE_RATIO = 1e-14  # below this fraction of the largest, an eigenvalue is rounding error


def find_leading_eigenpairs(sampler: BandSampler) -> tuple[Array, Array]:
    """Extend each band until it converges; return the first two results of `solve_band_block`."""
    d = sampler.d
    k = sampler.k
    trial_count = len(sampler.band)
    eigenvalues = np.empty((trial_count, k))
    overlaps = np.empty((trial_count, k, k), sampler.band.dtype)
    active_trials = np.arange(trial_count)
    row_count = INITIAL_BLOCKS * k
    while active_trials.size:
        if row_count + k >= d:
            row_count = d
        sampler.extend_band(min(row_count + k, d))  # the residuals need k rows past the block
        if _is_worth_solving(sampler.band, row_count, d):
            block_eigenvalues, block_overlaps, converged = solve_band_block(
                sampler.band, row_count, d
            )
            eigenvalues[active_trials] = block_eigenvalues
            overlaps[active_trials] = block_overlaps
            active_trials = active_trials[~converged]
            sampler.select_trials(~converged)
        row_count += k * max(MIN_STEP_BLOCKS, row_count // (GROWTH_DIVISOR * k))
    return eigenvalues, overlaps


def _is_worth_solving(band: Array, row_count: int, d: int) -> bool:
    """Return whether the batch is small, or most of its probe trials converge at `row_count`."""
    if len(band) <= MAX_UNPROBED_TRIALS:
        return True
    probe_count = max(MIN_PROBE_TRIALS, len(band) // TRIALS_PER_PROBE)
    _, _, converged = solve_band_block(band[:probe_count], row_count, d)
    return converged.mean() >= MIN_CONVERGED_FRACTION


def solve_band_block(band: Array, row_count: int, d: int) -> tuple[Array, Array, Array]:
    """Solve the leading `row_count` × `row_count` block of each trial's d × d band matrix.

    Returns
    -------
    eigenvalues : ndarray, shape (trials, k)
        The k largest, in descending order.
    overlaps : ndarray, shape (trials, k, k)
        The first k entries of each eigenvector: its inner products with ũ₁ … ũₖ.
    converged : ndarray of bool, shape (trials,)
        Whether the eigenpairs are within the tolerance of those of the whole matrix.
    """
    k = band.shape[2] - 1
    eigenvalues, eigenvectors = _compute_largest_eigenpairs(band[:, :row_count], k + 1)
    check_eigenvalue_range(eigenvalues[:, :k])
    if row_count == d:
        converged = np.ones(len(band), bool)
    else:
        converged = _has_converged(band[:, :row_count], eigenvalues, eigenvectors, d)
    return eigenvalues[:, :k], eigenvectors[:, :k, :k], converged


def _compute_largest_eigenpairs(band: Array, max_count: int) -> tuple[Array, Array]:
    """Compute up to `max_count` descending eigenvalues of each band, and eigenvectors as rows.

    This calls LAPACK directly: `scipy.linalg.eig_banded` has no option for the tolerance.
    """
    _, row_count, diagonal_count = band.shape
    count = min(max_count, row_count)
    solve = lapack.get_lapack_funcs("hbevx" if np.iscomplexobj(band) else "sbevx", [band])
    tolerances = EIGENVALUE_TOLERANCE * band[:, : diagonal_count - 1, 0].real.min(axis=1)
    # range=2 selects eigenvalues by their ascending 1-based indices, and ignores the two zeros.
    selection = 0, 0, row_count - count + 1, row_count
    options = dict(ldab=diagonal_count, range=2, lower=1, mmax=count, overwrite_ab=False)
    solutions = [
        solve(matrix, *selection, abstol=tolerance, **options)
        for matrix, tolerance in zip(band.mT, tolerances.tolist())
    ]
    eigenvalues, eigenvectors, found_counts, _, statuses = zip(*solutions)
    if any(statuses) or min(found_counts) < count:
        raise np.linalg.LinAlgError(
            f"LAPACK found {min(found_counts)} of {count} eigenvalues of a band matrix of "
            f"{row_count} rows, with info={max(statuses, key=abs)}"
        )
    return np.array(eigenvalues, float)[:, count - 1 :: -1], np.array(eigenvectors).mT[:, ::-1]


def _has_converged(band: Array, eigenvalues: Array, eigenvectors: Array, d: int) -> Array:
    """Return, for each trial, whether k of the block's k + 1 eigenpairs have small residuals."""
    trial_count = len(band)
    k = band.shape[2] - 1
    # Padded with zeros, an eigenvector of the block has a residual only in the next k rows.
    residuals = np.zeros((trial_count, k + 1, k), band.dtype)
    for diagonal in range(1, k + 1):
        couplings = band[:, None, -diagonal:, diagonal]
        residuals[:, :, :diagonal] += couplings * eigenvectors[:, :, -diagonal:]
    residual_norms = np.linalg.norm(residuals, axis=2)

    # The next eigenvalue may still increase by its residual, so that is subtracted from the gap.
    gaps_below = eigenvalues[:, :k] - eigenvalues[:, 1:] - residual_norms[:, 1:]
    gaps_above = np.column_stack([np.full(trial_count, np.inf), gaps_below[:, :-1]])
    gaps = np.maximum(np.minimum(gaps_below, gaps_above), 0)
    return (residual_norms[:, :k] <= compute_residual_tolerance(k, d) * gaps).all(axis=1)


def compute_residual_tolerance(k: int, d: int) -> float:
    """Compute the largest ratio of residual to eigenvalue gap that counts as converged.

    The error of a recovery is proportional to the square of this ratio. The tolerance falls with d,
    as the standard deviation between trials does, and keeps the bias to about 1% of the latter at
    most. With k = 1 it is much tighter, because the probability that the block misses a larger
    eigenvalue falls only like the k-th power of the tolerance.
    """
    if k == 1:
        return ONE_COMPONENT_TOLERANCE
    return min(MAX_TOLERANCE, TOLERANCE_COEFFICIENT / d**0.5)


def check_eigenvalue_range(eigenvalues: Array) -> None:
    """Reject descending eigenvalues, shape (trials, k), of which the last is rounding error."""
    totals = eigenvalues.sum(axis=0)
    if totals[-1] < MIN_EIGENVALUE_RATIO * totals[0]:
        raise ValueError(
            "amplitudes and variances span too wide a range for 64-bit floats: eigenvalue "
            f"{totals.size} must be at least {MIN_EIGENVALUE_RATIO:g} times the largest, "
            f"got {totals[-1] / totals[0]:.1e} times"
        )
