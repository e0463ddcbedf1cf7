"""Stage 3 for product-PCA: the SVD of Ŝ₁^½ Ŝ₂^½, eq. (3), without any p × p matrix if p > n."""

from functools import cached_property

import numpy as np

from ..types import Array
from .covariance import LANCZOS_RESTARTS, is_lanczos_faster
from .linalg import (
    SVD_RESOLUTION,
    compute_graded_svd,
    compute_leading_eigenvectors,
    compute_squared_norms,
)
from .sample_covariance import LANCZOS_RESOLUTION, SampleCovariance

ORTHOGONALITY_TOLERANCE = 1e-8  # a cosine below this between the halves' spans is rounding


class CovarianceRoot:
    """R = O Ŝ^½, for a matrix O with orthonormal rows that leaves R at most min(n, p) rows.

    R is `rows` times `factor`.
    """

    def __init__(self, covariance: SampleCovariance) -> None:
        self.covariance = covariance
        self._uses_data_rows = covariance.is_wide and covariance.is_well_conditioned
        if self._uses_data_rows:
            self.rows = covariance.Z
            self.factor = covariance.degrees_of_freedom**-0.5
        else:
            values = covariance.values
            self.rows = np.sqrt(values)[:, None] * covariance.compute_vectors(values.size)
            self.factor = 1.0

    def rotate_back(self, vectors: Array) -> Array:
        """Return Oᵀa for each row a: a singular vector with Ŝ^½ in place of R."""
        if self._uses_data_rows:
            values, U = self.covariance.gram_eigenpairs
            return vectors @ U.T / np.sqrt(values) @ U @ self.rows
        return vectors / np.sqrt(self.covariance.values) @ self.rows


class ProductCovariance:
    """Ŝ₁^½ Ŝ₂^½, which has the non-zero singular values of R₁R₂ᵀ for the halves' roots."""

    def __init__(self, first: SampleCovariance, second: SampleCovariance, n_components: int):
        self._roots = CovarianceRoot(first), CovarianceRoot(second)
        self._max_rank = min(first.values.size, second.values.size)
        self._needs_all_vectors = (
            not is_lanczos_faster(n_components, self._max_rank) and n_components > 0
        )
        left, right = self._roots
        self._product = left.rows @ right.rows.T * (left.factor * right.factor)
        self._norm_bound = np.prod(
            [np.sqrt(half.values.max(initial=0)) for half in (first, second)]
        )

    @cached_property
    def values(self) -> Array:
        """The non-zero singular values λ̂ⱼ, descending."""
        if self._max_rank and not self._needs_all_vectors:
            values = np.linalg.svd(self._product, compute_uv=False)[: self._max_rank]
            if values[-1] > SVD_RESOLUTION * self._norm_bound:
                return values
        return self._svd[1]

    def compute_vectors(self, k: int) -> Array:
        """Return the first `k` of the ûⱼ + v̂ⱼ as rows; fewer if fewer values are non-zero."""
        first, second = self._roots
        if k == 0:
            return np.empty((0, first.covariance.column_count))
        pairs = self._compute_lanczos_pairs(k) if is_lanczos_faster(k, self._max_rank) else None
        left, right = pairs or (self._svd[0][:k], self._svd[2][:k])
        vectors = first.rotate_back(left)
        vectors += second.rotate_back(right)
        return vectors

    def _compute_lanczos_pairs(self, k: int) -> tuple[Array, Array] | None:
        """Compute `k` pairs of singular vectors by the Lanczos method; None if it is inaccurate."""
        M = self._product / self._norm_bound
        left = compute_leading_eigenvectors(lambda u: M @ (u @ M), len(M), k, LANCZOS_RESTARTS)
        if left is None:
            return None
        right = left @ M
        squared_values = compute_squared_norms(right)
        if squared_values[-1] < LANCZOS_RESOLUTION:
            return None
        return left, right / np.sqrt(squared_values)[:, None]

    @cached_property
    def _svd(self) -> tuple[Array, Array, Array]:
        if self._max_rank == 0:
            return self._product.T[:0], np.empty(0), self._product[:0]
        left, values, right = compute_graded_svd(self._product, self._max_rank)
        rank = values.size
        if values[-1] < SVD_RESOLUTION * self._norm_bound:
            # Sparse halves can be orthogonal in some directions, whose values are then rounding.
            halves = (root.covariance for root in self._roots)
            V1, V2 = (half.compute_vectors(half.max_rank) for half in halves)
            rank = int(np.linalg.matrix_rank(V1 @ V2.T, tol=ORTHOGONALITY_TOLERANCE))
        return left[:rank], values[:rank], right[:rank]
