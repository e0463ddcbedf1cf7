"""Numerical linear algebra for the estimators. Nothing here comes from the papers."""

from collections.abc import Callable

import numpy as np

from ..types import Array

LANCZOS_TOLERANCE = 1e-13  # residual relative to the eigenvalue; as accurate as LAPACK
LANCZOS_EXTRA_VECTORS = 6  # beyond 2k; clear spikes then converge without a restart
SVD_RESOLUTION = 1e-9  # singular values below this share of the largest lose too many digits
TIE_TOLERANCE = 1e-12  # entries that differ by this share are equal up to rounding
SMALL_SPREAD_RATIO = 4  # a spread below 4 means is small enough to feel the mean's rounding
SPREAD_SAMPLE_ROWS = 16  # rows that suffice to tell the order of magnitude of the spread


def compute_leading_eigenvectors(
    multiply: Callable[[Array], Array], size: int, k: int, max_restarts: int
) -> Array | None:
    """Compute `k` leading eigenvectors, as rows, by the Lanczos method; None if not converged."""
    from scipy.sparse.linalg import ArpackError, LinearOperator, eigsh

    try:
        _, vectors = eigsh(
            LinearOperator((size, size), multiply, dtype=float),
            k,
            which="LA",
            v0=np.random.default_rng(0).standard_normal(size),
            ncv=min(size, 2 * k + LANCZOS_EXTRA_VECTORS),
            maxiter=max_restarts,
            tol=LANCZOS_TOLERANCE,
        )
    except ArpackError:
        return None
    return vectors.T[::-1].copy()


def compute_graded_svd(M: Array, rank: int) -> tuple[Array, Array, Array]:
    """Compute `rank` singular triplets, vectors as rows, even if the columns differ 1e15-fold.

    The usual algorithm is accurate relative to the largest singular value. Jacobi's, which is
    slower, is accurate relative to each.
    """
    if len(M) < M.shape[1]:
        right, values, left = compute_graded_svd(M.T, rank)
        return left, values, right
    U, values, Vt = np.linalg.svd(M, full_matrices=False)
    if rank and values[rank - 1] < SVD_RESOLUTION * values[0]:
        from scipy.linalg.lapack import dgejsv

        values, U, V, scale, _, status = dgejsv(M, joba=2, jobr=0, jobp=0)
        if status:
            raise np.linalg.LinAlgError("the singular value decomposition of X did not converge")
        values = values * (scale[0] / scale[1])
        Vt = V.T
    return U.T[:rank], values[:rank], Vt[:rank]


def subtract_mean(X: Array, weights: Array, in_place: bool = False) -> tuple[Array, Array]:
    """Return `X` minus the weighted mean of its rows, and that mean."""
    proportions = weights / weights.sum()
    mean = proportions @ X
    Z = np.subtract(X, mean, out=X if in_place else None)
    spread = abs(Z[:: 1 + len(Z) // SPREAD_SAMPLE_ROWS]).max(axis=0)
    if (spread < SMALL_SPREAD_RATIO * abs(mean)).any():
        rounding_error = proportions @ Z
        Z -= rounding_error
        mean += rounding_error
    return Z, mean


def compute_squared_norms(rows: Array) -> Array:
    """Return |x|² for each row x."""
    return np.einsum("ij,ij->i", rows, rows)


def normalize_components(vectors: Array, is_varying: Array, k: int) -> Array:
    """Return `k` unit rows with fixed signs and zeros in constant columns; may modify `vectors`."""
    count = len(vectors)
    if is_varying.all() and count == k:
        components = np.ascontiguousarray(vectors)
    else:
        components = np.zeros((k, is_varying.size))
        components[:count, is_varying] = vectors
    if count < k:  # the eigenvalue is 0, so any orthogonal directions are eigenvectors
        components[count:] = np.linalg.qr(components.T)[0].T[count:]
    for row in components:
        magnitudes = abs(row)
        largest = magnitudes.max()
        pivot = np.argmax(magnitudes >= largest * (1 - TIE_TOLERANCE))  # the first of tied entries
        row[pivot] = np.copysign(largest, row[pivot])
        row *= np.sign(row[pivot]) / np.sqrt(row @ row)
    return components


def check_memory(shape: tuple[int, ...], entry_count: int) -> None:
    """Raise at once if the system cannot grant `entry_count` floats for a matrix of `shape`."""
    try:
        np.empty(entry_count)  # reserves address space, and touches no page
    except MemoryError:
        raise MemoryError(
            f"X of shape {shape} needs about {8e-9 * entry_count:.1f} GB more memory than is "
            "in use, which is not available; pass fewer rows or columns"
        ) from None
