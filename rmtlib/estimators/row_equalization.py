"""Stage 4: remove the outlier rows, and weight the others so that they have the same noise."""

import numpy as np

from ..types import Array
from .column_equalization import count_spikes
from .column_scales import compute_min_scales
from .covariance import Covariance
from .design_effect import estimate_autocorrelation_time, estimate_kurtosis_factor
from .noise import estimate_row_variances, is_homoscedastic, smooth_row_variances
from .outliers import find_outlier_rows
from .rank_choice import RankDecision
from .row_weights import estimate_initial_weights, invert_variances

MAX_ROUNDS = 3  # the third rarely changes the rank, and sparse columns never converge
DESIGN_EFFECT_TOLERANCE = 1.2  # an autocorrelation time that grew by less has converged


def equalize_rows(sample: Covariance, is_coincident: Array) -> tuple[RankDecision, Array]:
    """Return the decision on the equalized matrix, and the indices of the rows that it holds."""
    rows = np.arange(len(sample.Z))
    min_scales = compute_min_scales(sample.Z)
    weights = estimate_initial_weights(sample, is_coincident, min_scales)
    design_effect = 1.0
    for round_number in range(1, MAX_ROUNDS + 1):
        decision = count_spikes(sample.reweight_rows(weights, rows), design_effect, min_scales)
        if decision.test == "exact" or round_number == MAX_ROUNDS:
            break
        rank = decision.strong_spike_count
        estimates = estimate_row_variances(decision, rank)
        variances, degrees_of_freedom = estimates
        outliers = find_outlier_rows(decision)
        autocorrelation_time = estimate_autocorrelation_time(decision)

        is_equalized = is_homoscedastic(variances * weights, degrees_of_freedom)
        has_converged = autocorrelation_time < DESIGN_EFFECT_TOLERANCE * design_effect
        if is_equalized and has_converged and outliers.size == 0:
            break
        smoothed = np.delete(smooth_row_variances(estimates, rank, is_coincident[rows]), outliers)
        weights = invert_variances(smoothed)
        rows = np.delete(rows, outliers)
        remaining = np.delete(variances, outliers) * weights
        kurtosis_factor = estimate_kurtosis_factor(remaining, degrees_of_freedom)
        design_effect = autocorrelation_time * kurtosis_factor
    return decision, rows
