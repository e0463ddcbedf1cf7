"""The empirical distribution of noise eigenvalues that follow no known law."""

import numpy as np
from numpy.typing import ArrayLike

from ..types import Array, Seed
from ..validation.arrays import check_not_nan, check_probabilities
from ..validation.scalars import check_shape, make_generator

TIE_SEPARATION = 1e-9  # relative shift that gives equal values an interval of positive width


class ObservedLaw:
    """The distribution of some eigenvalues, linear between their quantiles.

    It is the `law` of a fit whose noise is not white.

    Parameters
    ----------
    values : ndarray, shape (p,)
        The eigenvalues, zeros included. At least one is positive.

    Attributes
    ----------
    intervals : ndarray, shape (1, 2)
        The smallest and the largest positive value.
    mass_at_zero : float
        The share of the values that are zero.

    Examples
    --------
    >>> import numpy as np
    >>> import rmtlib as rmt
    >>> law = rmt.ObservedLaw(np.array([0, 1, 2, 3]))
    >>> print(law.mass_at_zero, law.cdf(2).round(3))
    0.25 0.625
    """

    def __init__(self, values: Array) -> None:
        from scipy.stats import rv_histogram

        edges = np.sort(values[values > 0])
        self.mass_at_zero = 1 - edges.size / values.size
        if edges.size == 1:
            edges = edges.repeat(2)
        edges = edges * (1 + np.linspace(-TIE_SEPARATION, TIE_SEPARATION, edges.size))
        self.intervals = edges[None, [0, -1]]
        self._positive_part = rv_histogram((np.ones(edges.size - 1), edges), density=False)

    def support(self) -> tuple[float, float]:
        """Return the smallest and the largest value.

        Returns
        -------
        tuple of float
            The two ends, the atom at zero included.
        """
        low, high = self._positive_part.support()
        return 0.0 if self.mass_at_zero else float(low), float(high)

    def pdf(self, x: ArrayLike) -> Array:
        """Evaluate the density of the positive values.

        Parameters
        ----------
        x : array_like
            Points, in the units of the eigenvalues.

        Returns
        -------
        ndarray
            The density, in the shape of `x`. It integrates to 1 − `mass_at_zero`.
        """
        return (1 - self.mass_at_zero) * self._positive_part.pdf(check_not_nan("x", x))

    def cdf(self, x: ArrayLike) -> Array:
        """Evaluate the distribution function.

        Parameters
        ----------
        x : array_like
            Points, in the units of the eigenvalues.

        Returns
        -------
        ndarray
            The share of the values at or below `x`, in its shape.
        """
        x = check_not_nan("x", x)
        return self.mass_at_zero * (x >= 0) + (1 - self.mass_at_zero) * self._positive_part.cdf(x)

    def ppf(self, q: ArrayLike) -> Array:
        """Evaluate the quantile function.

        Parameters
        ----------
        q : array_like
            Probabilities, from 0 to 1.

        Returns
        -------
        ndarray
            The quantiles, in the shape of `q`.
        """
        q = check_probabilities("q", q)
        is_positive = (q > self.mass_at_zero) | (self.mass_at_zero == 0)
        positive_share = ((q - self.mass_at_zero) / (1 - self.mass_at_zero)).clip(0, 1)
        return is_positive * self._positive_part.ppf(positive_share)

    def rvs(self, size: int | tuple[int, ...] = (), rng: Seed = None) -> Array:
        """Draw independent values.

        Parameters
        ----------
        size : int or tuple of int, optional
            The shape of the result; one value by default.
        rng : int or Generator, optional
            The source of randomness.

        Returns
        -------
        ndarray
            The draws.
        """
        return self.ppf(make_generator(rng).random(check_shape("size", size)))

    def __repr__(self) -> str:
        return "ObservedLaw(from {:.4g} to {:.4g})".format(*self.support())
