"""Stage 3: the covariance that a fit reports, whose small eigenvalues must be accurate too."""

from functools import cached_property

import numpy as np

from ..types import Array
from ..validation.matrices import DOUBLE_EPSILON
from .covariance import LANCZOS_MAX_SHARE, Covariance, is_lanczos_faster, weight_rows
from .linalg import (
    SVD_RESOLUTION,
    compute_graded_svd,
    compute_leading_eigenvectors,
    compute_squared_norms,
)

GRAM_RESOLUTION = 1e-11  # eigenvalues below this share of the largest keep under five digits
LANCZOS_RESOLUTION = 1e-8  # the same limit for eigenvectors that come without the eigenvalues
MIN_MATRIX_FREE_SIZE = 1000  # from this order, clear spikes converge before a Gram matrix is formed
MATRIX_FREE_RESTARTS = 3  # more would cost as much as the Gram matrix
ROUNDING_MARGIN = 2  # over √n + √p, the largest singular value of errors of size 1
MIN_ROUNDING_GAP = 10  # without such a gap above them, small singular values are data


class SampleCovariance(Covariance):
    """A `Covariance` that uses the SVD where squaring would lose digits.

    Eigenvalues that only the rounding of the input causes are zero. `machine_epsilon` is the
    relative rounding of each column, and `offset` what was subtracted from it before `mean`.
    """

    def __init__(
        self,
        X: Array,
        weights: Array,
        center: bool,
        machine_epsilon: Array,
        *,
        offset: Array | float = 0,
        rows: Array | None = None,
        n_components: int = 0,
    ) -> None:
        Z, mean = weight_rows(X, weights, center, rows)
        needs_all_vectors = n_components > LANCZOS_MAX_SHARE * min(Z.shape)
        super().__init__(Z, mean, weights, center, needs_all_vectors=needs_all_vectors)
        self.machine_epsilon = machine_epsilon
        self.offset = offset + mean

    def reweight_rows(
        self, weights: Array, rows: Array, n_components: int = 0
    ) -> "SampleCovariance":
        """Return the covariance of `rows` of an unweighted matrix, about their weighted mean."""
        if rows.size == len(self.Z) and (weights == 1).all():
            return self
        return SampleCovariance(
            self.Z,
            weights,
            self.center,
            self.machine_epsilon,
            offset=self.offset,
            rows=rows,
            n_components=n_components,
        )

    @property
    def values(self) -> Array:
        """The non-zero eigenvalues, descending."""
        return self._gram_values if self.is_well_conditioned else self._svd_values

    @property
    def is_well_conditioned(self) -> bool:
        """Whether the Gram matrix resolves every eigenvalue, and none can be rounding."""
        values = self._gram_values
        return values.size == 0 or self._is_resolved(values, GRAM_RESOLUTION)

    def _compute_vectors(self, k: int) -> Array:
        """Compute up to `k` eigenvectors; fewer if fewer eigenvalues are non-zero."""
        if not self._is_dense and is_lanczos_faster(k, self.max_rank):
            vectors = self._compute_vectors_matrix_free(k)
            if vectors is not None:
                return vectors
        k = min(k, self.values.size)
        if k == 0:
            return np.empty((0, self.column_count))
        if self.values[k - 1] > GRAM_RESOLUTION * self.values[0]:
            return super()._compute_vectors(k)
        return compute_graded_svd(self._compute_triangle(), k)[2]

    def _compute_vectors_matrix_free(self, k: int) -> Array | None:
        """Try the Lanczos method on a large `Z` itself, unless its Gram matrix exists already."""
        if self.max_rank < MIN_MATRIX_FREE_SIZE or "gram" in vars(self):
            return None
        Z = self.Z.T if self.is_wide else self.Z
        vectors = compute_leading_eigenvectors(
            lambda vector: Z @ vector @ Z, Z.shape[1], k, MATRIX_FREE_RESTARTS
        )
        if vectors is None:
            return None
        extremes = np.array([Z @ vectors[0], Z @ vectors[-1]])
        values = compute_squared_norms(extremes) / self.degrees_of_freedom
        if not self._is_resolved(values, LANCZOS_RESOLUTION):
            return None
        return self._convert_gram_vectors(vectors)

    def _is_resolved(self, values: Array, resolution: float) -> bool:
        """Test whether the last of `values` exceeds both `resolution` and the input's rounding."""
        rounding = self._compute_rounding(np.sqrt(values[0])).max()
        rounding_value = (rounding * self._rounding_bound) ** 2 / self.degrees_of_freedom
        return bool(values[-1] > max(resolution * values[0], rounding_value))

    def _compute_rounding(self, spread: Array | float) -> Array:
        """Return the rounding error of an entry in each column, given the columns' `spread`."""
        return self.machine_epsilon * np.hypot(self.offset * np.sqrt(self.weights.mean()), spread)

    @property
    def _rounding_bound(self) -> float:
        return ROUNDING_MARGIN * np.sqrt(self.Z.shape).sum()

    def _compute_triangle(self) -> Array:
        """Return a matrix with at most p rows and the singular values and vectors of `Z`."""
        if len(self.Z) <= self.column_count:
            return self.Z
        return np.asarray(np.linalg.qr(self.Z, mode="r"))

    @cached_property
    def _svd_values(self) -> Array:
        R = self._compute_triangle()
        singular = np.linalg.svd(R, compute_uv=False)[: self.max_rank]
        values = singular**2 / self.degrees_of_freedom
        if self._is_resolved(values, SVD_RESOLUTION**2):
            return values
        rank = self._find_numerical_rank(R)
        if rank and singular[rank - 1] < SVD_RESOLUTION * singular[0]:
            return compute_graded_svd(R, rank)[1] ** 2 / self.degrees_of_freedom
        return values[:rank]

    def _find_numerical_rank(self, R: Array) -> int:
        """Count the singular values above the rounding, measured in each column's own units."""
        spread = np.linalg.norm(R, axis=0) / np.sqrt(len(self.Z))
        rounding = np.maximum(self._compute_rounding(spread), np.finfo(float).tiny)
        singular = np.linalg.svd(R / rounding, compute_uv=False)
        rank = int(np.sum(singular > self._rounding_bound))
        has_gap = (
            0 < rank < singular.size and singular[rank - 1] > MIN_ROUNDING_GAP * singular[rank]
        )
        algorithm_error = singular[0] * max(self.Z.shape) * DOUBLE_EPSILON
        resolved_count = int(np.sum(singular > algorithm_error))
        return min(rank if has_gap else singular.size, resolved_count, self.max_rank)
