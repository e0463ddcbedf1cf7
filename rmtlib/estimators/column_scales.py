"""Stage 4: the scales that give every column the same noise."""

import numpy as np

from ..types import Array
from .covariance import Covariance
from .noise import estimate_column_variances
from .rank_choice import RankDecision

VARIANCE_TOLERANCE = 0.5  # standard errors; variances that change by less have converged
MIN_VARIANCE_RATIO = 1e-12  # of a column's variance in one iteration; keeps the scales positive

MEDIAN_SAMPLE_ROWS = 200  # rows that suffice for a median
MAX_SPARSE_ENTRY = 5  # scales; more would let a rare entry make its row an outlier

MAX_DOMINANT_COLUMNS = 24  # a larger group of columns is a second level of noise
VARIANCE_GAP_WINDOW = 20  # gaps that describe the tail of the column variances
MIN_VARIANCE_GAP = 8  # times the mean of those gaps; chance exceeds this once in 800
MIN_DOMINANCE_RATIO = 1.4  # to the next variance; far down the tail, chance makes smaller gaps


def compute_min_scales(Z: Array) -> Array:
    """Return a lower bound on the scale of each column that is mostly one value, and else 0."""
    rows = Z[:: 1 + len(Z) // MEDIAN_SAMPLE_ROWS]
    is_sparse = np.mean(rows == np.median(rows, axis=0), axis=0) > 0.5
    min_scales = np.zeros(Z.shape[1])
    min_scales[is_sparse] = abs(Z[:, is_sparse]).max(axis=0) / MAX_SPARSE_ENTRY
    return min_scales


def standardize_columns(covariance: Covariance, min_scales: Array) -> Covariance:
    """Return the correlation matrix, in which sparse columns may have a variance below 1."""
    variances = covariance.compute_column_norms() / covariance.degrees_of_freedom
    variances = np.maximum(variances, min_scales**2 * covariance.weights.mean())
    return covariance.scale_columns(np.sqrt(np.where(variances > 0, variances, variances.max())))


def update_column_scales(decision: RankDecision, min_scales: Array) -> Array | None:
    """Return the columns' noise deviations under `decision`, or None if its scales are those."""
    covariance = decision.covariance
    ratios, degrees_of_freedom = estimate_column_variances(decision, decision.strong_spike_count)
    old_variances = covariance.column_scales**2
    variances = ratios.clip(min=MIN_VARIANCE_RATIO) * old_variances
    variances = np.maximum(variances, min_scales**2 * covariance.weights.mean())
    variances[find_dominant_columns(variances)] = np.median(variances)  # they remain spikes
    change = np.sqrt(np.mean(np.log(variances / old_variances) ** 2))
    has_converged = change < VARIANCE_TOLERANCE * np.sqrt(2 / degrees_of_freedom)
    return None if has_converged else np.sqrt(variances)


def find_dominant_columns(variances: Array) -> Array:
    """Return the indices of the few columns whose variances stand far out of the others' tail.

    In an exponential tail, j times the j-th gap has the same mean for every j (Rényi 1953).
    """
    order = np.argsort(-variances)
    ratios = variances[order[:-1]] / variances[order[1:]]
    gaps = np.log(ratios) * np.arange(1, order.size)
    for count in range(min(MAX_DOMINANT_COLUMNS, gaps.size - VARIANCE_GAP_WINDOW), 0, -1):
        typical_gap = gaps[count : count + VARIANCE_GAP_WINDOW].mean()
        is_wide_gap = gaps[count - 1] > MIN_VARIANCE_GAP * typical_gap
        if is_wide_gap and ratios[count - 1] > MIN_DOMINANCE_RATIO:
            return order[:count]
    return order[:0]
