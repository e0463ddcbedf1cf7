"""Stage 4: which components hold the signal, and how much of each is real, under any noise."""

from typing import NamedTuple

import numpy as np

from ..types import Array
from .covariance import Covariance
from .linalg import compute_squared_norms
from .product_covariance import ProductCovariance
from .rank_choice import RankDecision
from .sample_covariance import SampleCovariance

CLEAR_OVERLAP = 0.5  # no later component can hold more of a signal than one with this share
MIN_OVERLAP = 0.2  # a component with less of its squared norm in the signal's span is noise
MIN_TRANSFORM = 0.5  # lower bound on z·m(z), which a noise value just above z would send to −∞


class SpikeEstimates(NamedTuple):
    """Estimates for each spike, from the D-transform of the noise values."""

    signal_variances: Array
    """The θ²."""
    recovery: Array
    """The squared cosine of the component with the true subspace."""
    denoising_factors: Array
    """The multiplier of the fitted rows' scores that gives the least squared error."""
    score_inflation: Array
    """The factor ψ(λ)/λ by which a fitted row's score exceeds that of a new row."""


def find_signal_components(
    matrix: SampleCovariance | ProductCovariance,
    decision: RankDecision,
    min_overlap: float = MIN_OVERLAP,
) -> Array:
    """Return the indices of the components of `matrix` that hold the spikes of `decision`."""
    tested = decision.covariance
    if tested is matrix or decision.rank == 0:
        return np.arange(decision.rank)
    directions = tested.compute_vectors(decision.rank)
    for count in decision.rank, matrix.values.size:  # mostly the first few components do
        vectors = matrix.compute_vectors(count) / tested.column_scales
        overlaps = compute_squared_norms(vectors @ directions.T) / compute_squared_norms(vectors)
        if np.sum(overlaps > CLEAR_OVERLAP) >= decision.rank:
            break
    best = np.argsort(-overlaps, kind="stable")[: decision.rank]
    return np.sort(best[overlaps[best] > min_overlap])


def estimate_spikes(
    covariance: Covariance, indices: Array, decision: RankDecision
) -> SpikeEstimates:
    """Apply the D-transform of the other eigenvalues to the spikes at `indices`.

    With m and m̲ the Stieltjes transforms of the p × p and n × n noise spectra, D(z) = z m(z) m̲(z).
    A spike z has θ² = 1/D(z) (Benaych-Georges and Nadakuditi 2012), and the slope of D gives its
    squared cosines. Nadakuditi (2014) takes the observed noise values for the spectra.
    """
    n = max(covariance.degrees_of_freedom, 1)
    p = decision.spectrum.p
    z = covariance.values[indices]
    noise = np.delete(covariance.values, indices)
    row_count = max(n - indices.size, 1)  # each spike absorbs a row and a column of the noise
    column_count = max(p - indices.size, 1)
    ratios = noise / z[:, None]
    # The softening by 1/n only matters where a noise value all but equals z.
    inverse_squares = 1 / ((1 - ratios) ** 2 + n**-2)
    first_moment = np.sum(ratios * (1 - ratios) * inverse_squares, axis=1)  # Σ λ/(z − λ)
    second_moment = np.sum(ratios * inverse_squares, axis=1)  # Σ zλ/(z − λ)²
    row_transform = np.maximum(1 + first_moment / row_count, MIN_TRANSFORM)  # −z m̲(z)
    column_transform = np.maximum(1 + first_moment / column_count, MIN_TRANSFORM)  # −z m(z)
    log_slope = 1 + second_moment * (  # −z D′(z)/D(z)
        1 / (row_count * row_transform) + 1 / (column_count * column_transform)
    )
    return SpikeEstimates(
        signal_variances=z / (row_transform * column_transform),
        recovery=np.minimum(column_transform / log_slope, 1),
        denoising_factors=1 / log_slope,
        score_inflation=row_transform,
    )
