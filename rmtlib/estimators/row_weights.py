"""Stage 4: the first weights that give every row the same noise."""

import numpy as np

from ..types import Array
from .column_scales import MEDIAN_SAMPLE_ROWS, standardize_columns
from .covariance import Covariance
from .noise import compute_leverages, estimate_row_variances, is_homoscedastic, smooth_row_variances
from .rank_choice import RankDecision, choose_test

MAX_RELATIVE_WEIGHT = 50  # of the median; else rows that a spike fits exactly reinforce it
MAX_LEVERAGE = 0.05  # of a row on the spikes; with less, it keeps nearly all its noise
BALANCING_ITERATIONS = 3  # of Sinkhorn's scaling; the weights are only a start
CLIP_QUANTILE = 0.1  # of the rows' norms, so that a clean tenth of the rows sets the level


def estimate_initial_weights(sample: Covariance, is_coincident: Array, min_scales: Array) -> Array:
    """Return the rows' inverse noise variances, from a matrix in which no row can be a spike."""
    rows = np.arange(len(sample.Z))
    pilot = choose_test(sample)
    if pilot.test != "exact" and has_influential_rows(pilot):
        clipped = sample.reweight_rows(compute_clipping_weights(sample.Z, sample.center), rows)
        pilot = choose_test(standardize_columns(clipped, min_scales))
    if pilot.test == "exact":
        return np.ones(rows.size)
    rank = pilot.strong_spike_count
    variances = smooth_row_variances(estimate_row_variances(pilot, rank), rank, is_coincident)
    return invert_variances(variances)


def has_influential_rows(decision: RankDecision) -> bool:
    """Test whether some rows may have drawn spikes to themselves, which would hide their noise."""
    if compute_leverages(decision.covariance, decision.rank).max() < MAX_LEVERAGE:
        return False
    estimates = estimate_row_variances(decision, decision.strong_spike_count)
    return not is_homoscedastic(*estimates)


def invert_variances(variances: Array) -> Array:
    """Return weights of at most 1 that equalize these variances, up to `MAX_RELATIVE_WEIGHT`."""
    variances = variances.clip(min=np.median(variances) / MAX_RELATIVE_WEIGHT)
    return variances.min() / variances


def compute_clipping_weights(Z: Array, center: bool) -> Array:
    """Return weights that clip the norms of the standardized rows at a short row's norm."""
    median = np.median(Z[:: 1 + len(Z) // MEDIAN_SAMPLE_ROWS], axis=0)
    squares = Z - center * median
    squares **= 2
    weights = np.ones(len(Z))
    for _ in range(BALANCING_ITERATIONS):
        column_norms = weights @ squares
        row_norms = squares @ (1 / np.where(column_norms > 0, column_norms, np.inf))
        max_norm = np.quantile(row_norms[row_norms > 0], CLIP_QUANTILE)
        weights = max_norm / np.maximum(row_norms, max_norm)
    return weights
