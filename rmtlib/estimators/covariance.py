"""Stage 3: the eigendecomposition of a covariance matrix, through the smaller Gram matrix."""

from functools import cached_property

import numpy as np

from ..types import Array
from .linalg import (
    check_memory,
    compute_leading_eigenvectors,
    compute_squared_norms,
    subtract_mean,
)

GRAM_ROUNDING = 1e-14  # an eigenvalue below this share of the largest is the Gram matrix's error
MAX_DENSE_SIZE = 120  # up to this order, a full decomposition is as fast as a partial one
LANCZOS_MAX_SHARE = 1 / 25  # of the eigenvectors; for more, a full decomposition is faster
LANCZOS_RESTARTS = 40  # these cost about as much as a full decomposition


def is_lanczos_faster(k: int, max_rank: int) -> bool:
    """Test whether the Lanczos method finds `k` of `max_rank` vectors faster than LAPACK."""
    return max_rank > MAX_DENSE_SIZE and k <= LANCZOS_MAX_SHARE * max_rank


class Covariance:
    """Ŝ = D⁻¹ ZᵀZ D⁻¹ / `degrees_of_freedom`, where D = diag(`column_scales`).

    Row i of `Z` is √ωᵢ (xᵢ − x̄), for the `weights` ωᵢ and the weighted `mean` x̄. No p × p matrix
    is formed if p > n, since ZZᵀ has the same non-zero eigenvalues as ZᵀZ.
    """

    def __init__(
        self,
        Z: Array,
        mean: Array,
        weights: Array,
        center: bool,
        *,
        column_scales: Array | None = None,
        gram: Array | None = None,
        needs_all_vectors: bool = False,
    ) -> None:
        self.Z = Z
        self.mean = mean
        self.weights = weights
        self.center = center
        self.is_scaled = column_scales is not None
        self.column_scales = np.ones(Z.shape[1]) if column_scales is None else column_scales
        self.degrees_of_freedom = len(Z) - center
        self.column_count = Z.shape[1]
        self.is_wide = self.degrees_of_freedom < self.column_count
        self.max_rank = min(self.degrees_of_freedom, self.column_count)
        self._given_gram = gram
        self._is_dense = needs_all_vectors or self.max_rank <= MAX_DENSE_SIZE
        self._known_vectors = np.empty((0, self.column_count))
        self._known_scores = np.empty((0, len(Z)))

    def reweight_rows(self, weights: Array, rows: Array) -> "Covariance":
        """Return the covariance of `rows` of an unweighted matrix, about their weighted mean."""
        if rows.size == len(self.Z) and (weights == 1).all():
            return self
        return Covariance(*weight_rows(self.Z, weights, self.center, rows), weights, self.center)

    def scale_columns(self, scales: Array) -> "Covariance":
        """Return the covariance of an unscaled matrix after dividing its columns by `scales`."""
        gram = None if self.is_wide else self.gram / np.outer(scales, scales)
        return Covariance(
            self.Z, self.mean, self.weights, self.center, column_scales=scales, gram=gram
        )

    @property
    def values(self) -> Array:
        """The non-zero eigenvalues, descending."""
        values = self._gram_values
        return values[values > GRAM_ROUNDING * values.max(initial=0)]

    def compute_vectors(self, k: int) -> Array:
        """Return the first `k` eigenvectors as rows, for `k` up to the number of `values`."""
        if k > len(self._known_vectors):
            vectors = self._compute_vectors(k)
            if k == self.max_rank:  # as large as the data, so not worth keeping
                return vectors
            self._known_vectors = vectors
        return self._known_vectors[:k].copy()

    def compute_scores(self, vectors: Array) -> Array:
        """Return the inner products of `vectors` with the scaled rows, shape (k, n)."""
        return (vectors / self.column_scales) @ self.Z.T

    def compute_leading_scores(self, k: int) -> Array:
        """Return the scores of the first `k` eigenvectors, which the caller must not modify."""
        if k > len(self._known_scores):
            self._known_scores = self.compute_scores(self.compute_vectors(k))
        return self._known_scores[:k]

    @cached_property
    def row_norms(self) -> Array:
        """The squared norm of each scaled row."""
        if self.is_scaled:
            return np.einsum("ij,ij,j->i", self.Z, self.Z, self.column_scales**-2)
        return compute_squared_norms(self.Z)

    def compute_column_norms(self) -> Array:
        """Return the squared norm of each scaled column."""
        if self.is_wide:
            return compute_squared_norms(self.Z.T) / self.column_scales**2
        return self.gram.diagonal().copy()

    @cached_property
    def gram(self) -> Array:
        """The smaller Gram matrix of the scaled `Z`."""
        if self._given_gram is not None:
            return self._given_gram
        matrix_count = 5 if self._is_dense else 2  # with LAPACK's copy and its workspace
        check_memory(self.Z.shape, matrix_count * self.max_rank**2)
        Z = self.Z / self.column_scales if self.is_scaled else self.Z
        return Z @ Z.T if self.is_wide else Z.T @ Z

    @cached_property
    def gram_eigenpairs(self) -> tuple[Array, Array]:
        """The eigenvalues of `gram`, descending, and its eigenvectors as rows."""
        values, vectors = np.linalg.eigh(self.gram)
        return values[::-1][: self.max_rank], vectors.T[::-1][: self.max_rank].copy()

    @cached_property
    def _gram_values(self) -> Array:
        values = self.gram_eigenpairs[0] if self._is_dense else np.linalg.eigvalsh(self.gram)[::-1]
        return values[: self.max_rank] / max(self.degrees_of_freedom, 1)

    def _compute_vectors(self, k: int) -> Array:
        vectors = None
        if not self._is_dense and is_lanczos_faster(k, self.max_rank):
            gram = self.gram
            vectors = compute_leading_eigenvectors(gram.dot, len(gram), k, LANCZOS_RESTARTS)
        if vectors is None:
            vectors = self.gram_eigenpairs[1][:k].copy()
        return self._convert_gram_vectors(vectors)

    def _convert_gram_vectors(self, vectors: Array) -> Array:
        """Turn eigenvectors of the Gram matrix into those of Ŝ."""
        if self.is_wide:
            vectors = vectors @ self.Z
            if self.is_scaled:
                vectors /= self.column_scales
            vectors /= np.sqrt(compute_squared_norms(vectors))[:, None]
        return vectors


def weight_rows(
    X: Array, weights: Array, center: bool, rows: Array | None = None
) -> tuple[Array, Array]:
    """Return a new matrix with the rows √ωᵢ (xᵢ − x̄) for the indices `rows`, and x̄."""
    is_copy = rows is not None and rows.size < len(X)
    Z = X[rows] if is_copy else X
    mean = np.zeros(X.shape[1])
    if center:
        Z, mean = subtract_mean(Z, weights, in_place=is_copy)
    elif not is_copy:
        Z = Z.copy()
    if (weights != 1).any():
        Z *= np.sqrt(weights)[:, None]
    return Z, mean
