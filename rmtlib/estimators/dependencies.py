"""Stage 4: rows and columns that repeat information, and so hold no noise of their own."""

from typing import NamedTuple

import numpy as np

from ..types import Array
from .covariance import Covariance
from .rank_tests import EDGE_WINDOW, SampleSpectrum, find_large_ratios

MIN_UNIQUE_ROWS = 4  # fewer are the levels of a factor and not a sample
COLUMN_STRIDE = 3  # rows that coincide by chance do so far more often in a third of the columns
MIN_UNIQUE_SHARE = 0.95  # of the unique rows, when only that third is compared
MIN_CONSTRAINED_SIZE = 6  # with fewer columns, the signs of a constraint occur by chance
MAX_LOW_RANK_SHARE = 0.9  # of the columns; a higher rank is full rank less a few constraints
MAX_LOW_RANK_SHARE_WIDE = 0.75  # of the rows, from which users often regress out covariates
MIN_COEFFICIENT = 0.02  # of the largest in a constraint; smaller ones come from rounded data
MIN_INTERPOLATED_CORRELATION = 0.3  # of neighbouring rows, even along the weakest component


class UniqueRows(NamedTuple):
    """The rows that count as separate samples."""

    indices: Array
    inverse: Array
    """For every row, the position of its unique row in `indices`."""
    is_coincident: Array
    """For every unique row, whether it equals another one by chance."""


def hash_rows(Z: Array) -> Array:
    """Return a 64-bit hash of each row."""
    multipliers = np.random.default_rng(0).integers(2**63, size=Z.shape[1], dtype=np.uint64)
    bits = np.ascontiguousarray(Z + 0.0).view(np.uint64)  # adding 0.0 turns −0.0 into 0.0
    return (bits ^ bits >> 32) @ (2 * multipliers + 1)


def find_unique_rows(Z: Array) -> UniqueRows:
    """Find the duplicate rows, each of which is one sample of the noise and not several.

    Rows of discrete data also coincide by chance, and then all count as unique.
    """
    all_rows = np.arange(len(Z))
    if Z.size == 0 or np.diff(np.sort(Z[:, 0])).all():
        return UniqueRows(all_rows, all_rows, np.zeros(len(Z), bool))
    _, first_rows, groups, counts = np.unique(
        hash_rows(Z), return_index=True, return_inverse=True, return_counts=True
    )
    columns = np.random.default_rng(0).permutation(Z.shape[1])[::COLUMN_STRIDE]
    partial_count = np.unique(hash_rows(Z[np.ix_(first_rows, columns)])).size
    is_chance = Z.shape[1] == 1 or partial_count < MIN_UNIQUE_SHARE * first_rows.size
    if is_chance or first_rows.size < MIN_UNIQUE_ROWS:
        return UniqueRows(all_rows, all_rows, counts[groups] > 1)
    indices = np.sort(first_rows)
    inverse = np.searchsorted(indices, first_rows)[groups]
    return UniqueRows(indices, inverse, np.zeros(indices.size, bool))


def extract_spectrum(covariance: Covariance, design_effect: float) -> tuple[SampleSpectrum, bool]:
    """Return the spectrum without the near-zero values of constraints, and whether it has noise."""
    values = covariance.values
    spectrum = SampleSpectrum(
        values, covariance.degrees_of_freedom, covariance.column_count, design_effect
    )
    if values.size == 0:
        return spectrum, False
    drops = find_large_ratios(spectrum).tolist()
    is_singular = values.size < covariance.max_rank
    if is_singular:
        drops.append(values.size)
    for rank in drops:
        if has_linear_constraints(covariance, rank):
            if covariance.is_wide:
                return spectrum._replace(values=values[:rank], n=rank), True
            return spectrum._replace(values=values[:rank], p=rank), True
    if is_singular and has_interpolated_rows(covariance):
        return spectrum._replace(design_effect=spectrum.n / values.size), True
    return spectrum, not is_singular


def has_linear_constraints(covariance: Covariance, rank: int) -> bool:
    """Test whether the drop after `rank` values comes from constraints and not from a low rank.

    Totals, copies, one-hot codes and centred batches each tie entries by a sum, so at most one
    coefficient has the opposite sign. The coefficients that a low rank implies have any signs.
    """
    share = rank / covariance.max_rank
    if share > (MAX_LOW_RANK_SHARE_WIDE if covariance.is_wide else MAX_LOW_RANK_SHARE):
        return True
    if share < 0.5 or covariance.max_rank < MIN_CONSTRAINED_SIZE:
        return False
    if covariance.is_wide:  # the constraints tie rows
        scores = covariance.compute_leading_scores(rank)
        basis = scores / np.linalg.norm(scores, axis=1, keepdims=True)
    else:
        basis = covariance.compute_vectors(rank)
    constraints = np.eye(basis.shape[1]) - basis.T @ basis  # the projector on the null space
    min_magnitude = MIN_COEFFICIENT * constraints.max()
    positive_counts = np.sum(constraints > min_magnitude, axis=1)
    negative_counts = np.sum(constraints < -min_magnitude, axis=1)
    return bool(np.minimum(positive_counts, negative_counts).max() <= 1)


def has_interpolated_rows(covariance: Covariance) -> bool:
    """Test whether a singular matrix has many components, all smooth from row to row."""
    rank = covariance.values.size
    if rank < EDGE_WINDOW:
        return False
    scores = covariance.compute_leading_scores(rank)[-1]
    return bool(scores[1:] @ scores[:-1] > MIN_INTERPOLATED_CORRELATION * (scores @ scores))
