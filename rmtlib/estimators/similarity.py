"""How much of a true subspace a set of components contains."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from ..types import Array
from ..validation.arrays import check_real_array

DEPENDENCE_TOLERANCE = 1e-12  # a vector with a smaller share outside the others' span is in it


def subspace_similarity(components: ArrayLike, truth: ArrayLike) -> float:
    """Compute ξ_q, eq. (24) of paper 1: the mean cosine of the angles between two spans.

    Parameters
    ----------
    components : array_like, shape (q, p)
        The estimated vectors, as rows. They need not be orthonormal.
    truth : array_like, shape (r, p)
        The true vectors, as rows. If q < r, the missing cosines are 0.

    Returns
    -------
    float
        From 0 to 1. It is 1 if the span of `components` contains that of `truth`.

    Examples
    --------
    >>> import rmtlib as rmt
    >>> rmt.subspace_similarity([[1, 0, 0], [0, 0, 1]], truth=[[1, 0, 0], [0, 1, 0]])
    0.5
    """
    return compute_similarities(components, truth, [None])[0]


def compute_similarities(
    components: ArrayLike, truth: ArrayLike, counts: Iterable[int | None]
) -> list[float]:
    """Compute ξ_q of the first q components, for each q in `counts`."""
    B = _orthonormalize_rows("components", components)
    Gamma = _orthonormalize_rows("truth", truth)
    if B.shape[1] != Gamma.shape[1]:
        raise ValueError(f"components has {B.shape[1]} columns but truth has {Gamma.shape[1]}")
    if len(Gamma) == 0:
        raise ValueError(f"truth has no rows: got shape {Gamma.shape}, expected at least one")
    similarities = []
    for q in counts:
        cosines = np.linalg.svd(B[:q] @ Gamma.T, compute_uv=False)
        similarities.append(min(float(cosines.sum()) / len(Gamma), 1.0))
    return similarities


def _orthonormalize_rows(name: str, vectors: ArrayLike) -> Array:
    """Return orthonormal rows, of which the first q span the first q `vectors`."""
    rows = np.atleast_2d(check_real_array(name, vectors))
    if rows.ndim != 2 or len(rows) > rows.shape[1]:
        raise ValueError(f"{name} must hold vectors as rows, shape (k, p), got {rows.shape}")
    Q, R = np.linalg.qr(rows.T)
    is_dependent = abs(R.diagonal()) <= DEPENDENCE_TOLERANCE * abs(R).max(axis=0, initial=0)
    if is_dependent.any():
        raise ValueError(
            f"the rows of {name} are zero or linearly dependent, from row {is_dependent.argmax()} "
            "on; expected independent rows"
        )
    return Q.T
