"""Theorem 4 of paper 1: the closed forms for white noise."""

import numpy as np
from numpy.typing import ArrayLike

from ..types import Array
from ..validation.arrays import check_broadcast, check_nonnegative, check_not_nan
from ..validation.limits import MAX_SQUARED
from .roots import TINY

SMALLEST_FLOAT = 5e-324  # added to a denominator, it turns 0/0 into 0 at any scale of the data


def compute_marchenko_pastur_density(t: Array, a: Array, b: Array, c_sigma2: Array) -> Array:
    """Evaluate f(t) = √((t − a)(b − t)) / (2π t cσ²) between the edges a and b, and 0 elsewhere."""
    t = t.clip(a, b)
    return np.sqrt(t - a) * np.sqrt(b - t) / (t + SMALLEST_FLOAT) / (2 * np.pi * c_sigma2)


class SimpleSpikedModel:
    """The closed forms of Theorem 4 in paper 1, for white noise: H is a point mass at σ².

    The parameters broadcast against each other, and against the arguments of the methods.

    Parameters
    ----------
    p_over_n : array_like
        The ratio c ≥ 0 of columns to rows. The densities need c > 0.
    variance : array_like, default 1.0
        The noise variance σ² > 0.

    Attributes
    ----------
    product_threshold, pca_threshold : ndarray or float
        The spike thresholds λ* = σ²(1 + c + √(c² + 4c))^½ and λ′ = σ²(1 + √c).
    product_edges, pca_edges : tuple of ndarray or float
        The edges (a, b) and (a′, b′) of the continuous part of each law.

    Examples
    --------
    >>> import rmtlib as rmt
    >>> model = rmt.SimpleSpikedModel(p_over_n=[0.4, 2])
    >>> model.product_threshold.round(3)
    array([1.651, 2.542])
    >>> print(model.pca_limit(5), model.product_limit(5).round(3))
    [5.5 7.5] [5.167 5.833]
    """

    def __init__(self, *, p_over_n: ArrayLike, variance: ArrayLike = 1.0) -> None:
        c = check_nonnegative("p_over_n", p_over_n, max_value=MAX_SQUARED)
        variance = check_nonnegative("variance", variance, allow_zero=False)
        self._shape = check_broadcast(p_over_n=c.shape, variance=variance.shape)
        self._c = c
        self._variance = variance

        root = np.sqrt(c**2 + 4 * c)
        a = np.sqrt(np.maximum(1 + c - root, 0)) * np.maximum(1 - (root + c) / 2, 0)
        half_difference = 2 * c / np.maximum(root + c, TINY)  # (root − c)/2, without cancellation
        b = np.sqrt(1 + c + root) * (1 + half_difference)
        self.product_threshold = variance * np.sqrt(1 + c + root)
        self.product_edges = variance * a, variance * b
        self.pca_threshold = variance * (1 + np.sqrt(c))
        self.pca_edges = variance * (1 - np.sqrt(c)) ** 2, variance * (1 + np.sqrt(c)) ** 2

    def product_limit(self, lam: ArrayLike) -> Array:
        """Compute the limit of a spike's product-PCA eigenvalue, by Theorem 4, part 1(c).

        Parameters
        ----------
        lam : array_like
            Population spikes λ ≥ 0.

        Returns
        -------
        ndarray or float
            The limit: λ(1 + 2cσ⁴/(λ² − σ⁴)) above λ*, and the edge b at or below it.
        """
        lam = self._check_spikes(lam)
        is_distant = lam > self.product_threshold
        noise_to_spike = self._variance / np.where(is_distant, lam, np.inf)
        limit = lam * (1 + 2 * self._c * noise_to_spike**2 / (1 - noise_to_spike**2))
        return np.where(is_distant, limit, self.product_edges[1])[()]

    def pca_limit(self, lam: ArrayLike) -> Array:
        """Compute the limit of a spike's PCA eigenvalue, by Theorem 4, part 2(c).

        Parameters
        ----------
        lam : array_like
            Population spikes λ ≥ 0.

        Returns
        -------
        ndarray or float
            The limit: λ(1 + cσ²/(λ − σ²)) above λ′, and the edge b′ at or below it.
        """
        lam = self._check_spikes(lam)
        is_distant = lam > self.pca_threshold
        noise_to_spike = self._variance / np.where(is_distant, lam, np.inf)
        limit = lam * (1 + self._c * noise_to_spike / (1 - noise_to_spike))
        return np.where(is_distant, limit, self.pca_edges[1])[()]

    def product_density(self, t: ArrayLike) -> Array:
        """Evaluate product-PCA's limiting density, by Theorem 4, part 1(a).

        Parameters
        ----------
        t : array_like
            Eigenvalues, in the units of `variance`.

        Returns
        -------
        ndarray or float
            The density g(t) = √((t² − α)(β − t²)) / (κ(t) π cσ²) on [a, b], and 0 elsewhere. It
            integrates to min(1, 1/(2c)); the rest is a point mass at zero.
        """
        c = check_nonnegative("p_over_n", self._c, allow_zero=False)
        t = self._check_eigenvalues(t) / self._variance  # from here on, σ² = 1
        b = self.product_edges[1] / self._variance
        is_in_range = (t >= 0) & (t < b)
        t = np.clip(t, 0, b)
        beta = b**2
        alpha = (1 - 2 * c) ** 3 / beta  # equals the printed α, which cancels near c = ½
        root = np.sqrt(np.maximum((t**2 - alpha) * (beta - t**2), 0))
        shift = (9 * (c + 1) * t**2 + (2 * c - 1) ** 3) / (3 * np.sqrt(3))
        # The printed power 2/3 is the real cube root, squared: one base is negative.
        kappa = np.cbrt(t * root + shift) ** 2 + np.cbrt(t * root - shift) ** 2
        kappa += (3 * t**2 + (2 * c - 1) ** 2) / 3
        return is_in_range * root / (np.maximum(kappa, TINY) * np.pi * c) / self._variance

    def pca_density(self, t: ArrayLike) -> Array:
        """Evaluate PCA's limiting density, by Theorem 4, part 2(a).

        Parameters
        ----------
        t : array_like
            Eigenvalues, in the units of `variance`.

        Returns
        -------
        ndarray or float
            The density f(t) = √((t − a′)(b′ − t)) / (2π t cσ²) on [a′, b′], and 0 elsewhere. It
            integrates to min(1, 1/c); the rest is a point mass at zero.
        """
        c = check_nonnegative("p_over_n", self._c, allow_zero=False)
        t = self._check_eigenvalues(t)
        return compute_marchenko_pastur_density(t, *self.pca_edges, c * self._variance)

    def __repr__(self) -> str:
        return f"SimpleSpikedModel(p_over_n={self._c}, variance={self._variance})"

    def _check_spikes(self, lam: ArrayLike) -> Array:
        """Convert `lam` to non-negative floats that broadcast against the parameters."""
        lam = check_nonnegative("lam", lam)
        check_broadcast(lam=lam.shape, p_over_n=self._shape)
        return lam

    def _check_eigenvalues(self, t: ArrayLike) -> Array:
        """Convert `t` to floats that broadcast against the parameters. Allow infinity."""
        t = check_not_nan("t", t)
        check_broadcast(t=t.shape, p_over_n=self._shape)
        return t
