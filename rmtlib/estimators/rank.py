"""Stage 4: the rank and the noise, estimated once for all three fits.

A signal is variance that many rows share and that stands out of the noise. Textbook tests find it
if every entry has the same noise, so the work is to make that so:

1. `dependencies`: duplicate rows count once.
2. `row_equalization`: outlier rows are removed, and the others weighted to equal noise.
3. `column_equalization`: unless the noise is now white, the columns are scaled to equal noise.
4. `rank_choice`: the first of the `rank_tests` whose assumption holds counts the spikes.

The noise is measured in the residual of the spikes, so steps 2 to 4 repeat until they agree.
If the rows' noise differs widely, `faint_spikes` then looks for signal in the cleanest rows.
"""

from dataclasses import dataclass

import numpy as np

from ..types import Array, ArrayEqualityMixin
from .dependencies import UniqueRows, find_unique_rows
from .faint_spikes import count_faint_spikes
from .linalg import check_memory, compute_squared_norms
from .noise import (
    MIN_UNEXPLAINED,
    compute_column_residuals,
    estimate_row_variances,
    smooth_row_variances,
)
from .rank_choice import RankDecision
from .row_equalization import equalize_rows
from .sample_covariance import SampleCovariance

WORKING_COPIES = 2  # of the data: the weighted rows and their residual
WORKING_GRAM_MATRICES = 3  # the sample's, a scaled one, and LAPACK's copy


@dataclass(frozen=True, eq=False)
class RankEstimate(ArrayEqualityMixin):
    """The evidence for the rank of a fit. Get it as ``fit.rank_estimate``.

    Parameters
    ----------
    test : str
        The test that decided: "exact", "tracy_widom", "eigengap", "eigenvalue_ratio" or
        "parallel_analysis".
    values : ndarray
        The eigenvalues that the test saw, descending, after any scaling of rows and columns.
    threshold : float
        What the first value that is noise failed to exceed, in the units of `values`.
    spike_count : int
        The number of `values` that are signal. It exceeds ``fit.rank`` if no component of the fit
        holds one of the signals, and ignores a rank that you gave.
    component_indices : ndarray of int
        The indices of the signal in ``fit.eigenvalues``, whatever `n_components` is.
    outlier_rows : ndarray of int
        The indices of the rows that the test left out.
    rows_scaled, columns_scaled : bool
        Whether the rows, or the columns, were scaled to equal noise first.

    Examples
    --------
    >>> import rmtlib as rmt
    >>> X = rmt.sample_spiked(n=200, p=50, spikes=[20, 10], rng=0).X
    >>> X[7] += 1000
    >>> estimate = rmt.pca(X).rank_estimate
    >>> print(estimate.test, estimate.outlier_rows, estimate.component_indices)
    tracy_widom [7] [1 2]
    """

    test: str
    values: Array
    threshold: float
    spike_count: int
    component_indices: Array
    outlier_rows: Array
    rows_scaled: bool
    columns_scaled: bool


@dataclass(frozen=True)
class NoiseModel:
    """What the estimation stage found. `unique_variances` and `inliers` refer to unique rows."""

    decision: RankDecision
    rank: int
    """The rank that the user gave, or else that of `decision`."""
    unique: UniqueRows
    inliers: Array
    unique_variances: Array
    """Each unique row's mean noise variance over the columns, in the units of the data."""

    @property
    def row_variances(self) -> Array:
        """The noise variance of every row, shape (n,)."""
        return self.unique_variances[self.unique.inverse]

    @property
    def inlier_variances(self) -> Array:
        """The noise variances of the rows that the rank test saw."""
        return self.unique_variances[self.inliers]

    @property
    def inlier_rows(self) -> Array:
        """The indices of those rows among all the rows."""
        return self.unique.indices[self.inliers]

    @property
    def outlier_rows(self) -> Array:
        """The indices of the other rows, and of their duplicates."""
        return np.flatnonzero(~np.isin(self.unique.inverse, self.inliers, kind="table"))


def estimate_noise_model(covariance: SampleCovariance, given_rank: int | None) -> NoiseModel:
    """Estimate the rank of an unweighted matrix, and the noise variance of each of its rows."""
    Z = covariance.Z
    check_memory(Z.shape, WORKING_COPIES * Z.size + WORKING_GRAM_MATRICES * covariance.max_rank**2)
    unique = find_unique_rows(Z)
    sample = covariance.reweight_rows(np.ones(unique.indices.size), unique.indices)
    decision, inliers = equalize_rows(sample, unique.is_coincident)
    is_coincident = unique.is_coincident[inliers]
    inlier_variances = estimate_inlier_variances(decision, decision.rank, is_coincident)
    first_rank = decision.rank
    if decision.is_white and np.ptp(inlier_variances) > 0:
        decision = count_faint_spikes(decision, inlier_variances, sample, inliers)
    rank = decision.rank if given_rank is None else given_rank
    if rank != first_rank:
        inlier_variances = estimate_inlier_variances(decision, rank, is_coincident)

    variances = np.zeros(unique.indices.size)
    if inlier_variances.any():
        outliers = np.delete(np.arange(variances.size), inliers)
        variances[inliers] = inlier_variances
        variances[outliers] = estimate_outlier_variances(decision, rank, sample.Z[outliers])
        variances *= compute_original_unit(decision, rank)
        total_variance = covariance.row_norms.sum() / covariance.degrees_of_freedom / Z.shape[1]
        variances *= min(1, total_variance / variances[unique.inverse].mean())
    return NoiseModel(decision, rank, unique, inliers, variances)


def estimate_inlier_variances(decision: RankDecision, rank: int, is_coincident: Array) -> Array:
    """Return the noise variances of the tested rows, in the tested units, given `rank` spikes."""
    if rank >= decision.spectrum.values.size:
        return np.zeros(is_coincident.size)
    return smooth_row_variances(estimate_row_variances(decision, rank), rank, is_coincident)


def estimate_outlier_variances(decision: RankDecision, rank: int, outliers: Array) -> Array:
    """Return the variances of the rows `outliers` outside the span of the other rows' spikes."""
    covariance = decision.covariance
    directions = covariance.compute_vectors(rank)
    scaled = (outliers - covariance.mean) / covariance.column_scales
    residual = scaled - scaled @ directions.T @ directions
    return compute_squared_norms(residual) / (decision.spectrum.p - rank)


def compute_original_unit(decision: RankDecision, rank: int) -> float:
    """Return the factor from the mean noise variance of scaled columns to that of unscaled ones."""
    covariance = decision.covariance
    if not covariance.is_scaled:
        return 1.0
    unexplained = 1 - compute_squared_norms(covariance.compute_vectors(rank).T)
    variances = compute_column_residuals(covariance, rank) / unexplained.clip(min=MIN_UNEXPLAINED)
    independent_share = (decision.spectrum.p - rank) / (covariance.column_count - rank)
    return independent_share * np.average(covariance.column_scales**2, weights=variances)


def build_rank_estimate(model: NoiseModel, component_indices: Array) -> RankEstimate:
    """Return the public record of `model`, with arrays of its own."""
    decision = model.decision
    return RankEstimate(
        test=decision.test,
        values=decision.spectrum.values.copy(),
        threshold=float(decision.threshold),
        spike_count=decision.rank,
        component_indices=component_indices.copy(),
        outlier_rows=model.outlier_rows,
        rows_scaled=bool(np.ptp(decision.covariance.weights) > 0),
        columns_scaled=decision.covariance.is_scaled,
    )
