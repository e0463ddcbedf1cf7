"""Stage 4: the noise of each row and column, estimated from the residual of the spikes."""

from typing import NamedTuple

import numpy as np

from ..types import Array
from .covariance import Covariance
from .linalg import compute_squared_norms
from .rank_choice import RankDecision

MIN_RESIDUAL_SHARE = 1e-6  # of the total; a smaller difference of squares loses too many digits
MIN_UNEXPLAINED = 0.05  # lower bound on 1 − leverage, which is a divisor
CRITICAL_Z = 4  # standard deviations; equal variances exceed this once in 30,000 samples
MIN_ROWS_TO_WEIGHT = 10  # fewer rows cannot show that their variances differ
MIN_RELATIVE_VARIANCE = 1e-8  # of the median; bounds the weight of a row without noise
MIN_CLEAN_ROWS = 3  # beyond two for each spike

MAX_GRID_SIZE = 100  # points for the distribution of the rows' variances
GRID_STEPS_PER_ERROR = 3  # grid steps in one standard error of a log variance
EM_ITERATIONS = 40  # the posterior means barely move after this many
LOG_LIKELIHOOD_FLOOR = -200  # avoids denormal numbers, which are slow


class VarianceEstimates(NamedTuple):
    """Estimates, each distributed like its true variance times χ²/`degrees_of_freedom`."""

    variances: Array
    degrees_of_freedom: float


def compute_residual(
    covariance: Covariance, rank: int, rows: slice = slice(None), columns: slice = slice(None)
) -> Array:
    """Return a block of the scaled matrix, minus its projection on `rank` eigenvectors."""
    scores = covariance.compute_leading_scores(rank)[:, rows]
    directions = covariance.compute_vectors(rank)[:, columns]
    return covariance.Z[rows, columns] / covariance.column_scales[columns] - scores.T @ directions


def compute_column_residuals(covariance: Covariance, rank: int) -> Array:
    """Return each scaled column's sum of squares outside the span of `rank` eigenvectors."""
    norms = covariance.compute_column_norms()
    energies = covariance.degrees_of_freedom * covariance.values[:rank]
    residuals = norms - energies @ covariance.compute_vectors(rank) ** 2
    if residuals.sum() < MIN_RESIDUAL_SHARE * norms.sum():
        return compute_squared_norms(compute_residual(covariance, rank).T)
    return residuals.clip(min=0)


def estimate_column_variances(decision: RankDecision, rank: int) -> VarianceEstimates:
    """Estimate each scaled column's noise variance, given `rank` spikes.

    A column attracts the spikes by its leverage, and keeps only 1 − leverage of its noise.
    """
    covariance = decision.covariance
    spectrum = decision.spectrum
    residuals = compute_column_residuals(covariance, rank)
    unexplained = 1 - compute_squared_norms(covariance.compute_vectors(rank).T)
    if spectrum.p < covariance.column_count:  # constraints remove noise too
        unexplained = compute_squared_norms(covariance.compute_vectors(spectrum.p)[rank:].T)
    # A column that the spikes explain fully says nothing about its noise, and gets the average.
    shortfall = (MIN_UNEXPLAINED - unexplained).clip(min=0)
    residuals = residuals + shortfall * residuals.sum() / unexplained.sum()
    variances = residuals / (unexplained + shortfall) / (covariance.degrees_of_freedom - rank)
    return VarianceEstimates(variances, (spectrum.n - rank) / spectrum.design_effect)


def compute_leverages(covariance: Covariance, rank: int) -> Array:
    """Return each row's share of the `rank` leading components, which sums to `rank`."""
    squared_scores = covariance.compute_leading_scores(rank) ** 2
    return (1 / squared_scores.sum(axis=1)) @ squared_scores


def estimate_row_variances(decision: RankDecision, rank: int) -> VarianceEstimates:
    """Estimate each row's noise variance before weighting, given `rank` spikes."""
    covariance = decision.covariance
    spectrum = decision.spectrum
    weights = covariance.weights
    residuals = covariance.row_norms - np.sum(covariance.compute_leading_scores(rank) ** 2, axis=0)
    if residuals.sum() < MIN_RESIDUAL_SHARE * covariance.row_norms.sum():
        residuals = compute_squared_norms(compute_residual(covariance, rank))
    leverages = compute_leverages(covariance, rank) + covariance.center * weights / weights.sum()
    unexplained = (1 - leverages).clip(min=MIN_UNEXPLAINED)
    variances = residuals.clip(min=0) / unexplained / weights / (spectrum.p - rank)
    variances *= (covariance.degrees_of_freedom - rank) / (spectrum.n - rank)  # row constraints

    # Unequal or correlated columns are worth tr(Σ)²/tr(Σ²) (Satterthwaite 1946). The squared
    # eigenvalues, less the part that the rows' own norms make, estimate the inverse of that.
    values = spectrum.values[rank:] / spectrum.values[rank:].sum()
    shares = residuals / residuals.sum()
    inverse_count = values @ values - shares @ shares * residuals.size / (spectrum.n - rank)
    return VarianceEstimates(variances, 1 / np.clip(inverse_count, 1 / (spectrum.p - rank), 1))


def is_homoscedastic(variances: Array, degrees_of_freedom: float) -> bool:
    """Test whether estimated `variances` fit one χ² law, in their spread and in their maximum."""
    count = variances.size
    ratios = variances / variances.mean()
    dispersion = ratios.var() * degrees_of_freedom / 2
    dispersion_error = np.sqrt((2 + 12 / degrees_of_freedom) / count)  # from χ²'s kurtosis
    # The cube root of χ² is nearly normal (Wilson and Hilferty 1931).
    largest_z = (np.cbrt(ratios.max()) - 1) * np.sqrt(9 * degrees_of_freedom / 2)
    max_z = np.sqrt(2 * np.log(count) + CRITICAL_Z**2)
    return bool(dispersion < 1 + CRITICAL_Z * dispersion_error and largest_z < max_z)


def smooth_row_variances(estimates: VarianceEstimates, rank: int, is_coincident: Array) -> Array:
    """Remove the sampling error from the rows' estimated variances, and keep their mean."""
    variances = estimates.variances
    n = variances.size
    if n < MIN_ROWS_TO_WEIGHT or is_homoscedastic(*estimates):
        return np.full(n, variances.mean())
    # No group of rows that the spikes and the mean could fit exactly may get all the weight.
    group_size = min(2 * rank + MIN_CLEAN_ROWS, n // 4)
    floor = np.partition(variances, group_size)[group_size]
    floor = max(floor, MIN_RELATIVE_VARIANCE * np.median(variances[variances > 0]))
    # Rows of counts that coincide, such as rows of zeros, only seem to have no noise.
    floors = np.where(is_coincident, max(floor, variances.mean()), floor)
    smoothed = compute_posterior_means(np.maximum(variances, floors), estimates.degrees_of_freedom)
    return smoothed * (variances.mean() / smoothed.mean())


def compute_posterior_means(estimates: Array, degrees_of_freedom: float) -> Array:
    """Return the mean of each variance v, given the estimate v χ²/`degrees_of_freedom`.

    This is empirical Bayes: the prior of v is fitted on a grid by the EM algorithm (Laird 1978).
    """
    logs = np.log(estimates)
    standard_error = np.sqrt(2 / degrees_of_freedom)
    step = max(standard_error / GRID_STEPS_PER_ERROR, np.ptp(logs) / MAX_GRID_SIZE)
    bins = ((logs - logs.min()) / step).astype(int)
    counts = np.bincount(bins)
    used = np.flatnonzero(counts)
    grid = np.bincount(bins, logs)[used] / counts[used]
    ratios = np.exp(grid[:, None] - grid)  # estimate over variance
    log_likelihood = degrees_of_freedom / 2 * (1 + np.log(ratios) - ratios)
    likelihood = np.exp(log_likelihood.clip(min=LOG_LIKELIHOOD_FLOOR))
    proportions = counts[used] / logs.size
    prior = proportions
    for _ in range(EM_ITERATIONS):
        prior = prior * ((proportions / (likelihood @ prior)) @ likelihood)
    factors = np.zeros(counts.size)
    factors[used] = (likelihood / ratios) @ prior / (likelihood @ prior)
    return estimates * factors[bins]
