"""The limiting spectra of PCA and product-PCA: Theorem 1 of paper 1."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from ..types import Array, Seed
from ..validation.arrays import (
    ROUNDING_TOLERANCE,
    check_nonnegative,
    check_not_nan,
    check_probabilities,
)
from ..validation.limits import MAX_ATOM_VALUE, MAX_RATIO, MIN_RATIO
from ..validation.scalars import check_number, check_shape, make_generator
from .blocks import split_into_blocks
from .closed_forms import compute_marchenko_pastur_density
from .psi import Psi
from .spectrum import Spectrum


class Law:
    """The limiting distribution of the sample eigenvalues as p/n → c.

    This is the base class of `MarchenkoPastur` and `ProductPCALaw`; instantiate one of those.

    Parameters
    ----------
    p_over_n : float
        The ratio c of columns to rows, from 1e-9 to 1e9.
    population : float or Spectrum, default 1.0
        The noise variance σ², or the distribution H of the population eigenvalues.

    Attributes
    ----------
    intervals : ndarray, shape (m, 2)
        The support intervals of the continuous part, in increasing order.
    mass_at_zero : float
        The fraction of the eigenvalues that are exactly zero.
    spike_threshold : float
        λ′ or λ* of Theorem 1(b). A population spike above it separates from the sample's bulk.
    """

    _mirrored: bool  # whether ψ has an atom at −tᵢ for each atom tᵢ; see `psi.py`

    def __init__(self, *, p_over_n: float, population: float | Spectrum = 1.0) -> None:
        c = check_number("p_over_n", p_over_n)
        if not MIN_RATIO <= c <= MAX_RATIO:
            raise ValueError(f"p_over_n must be from {MIN_RATIO:g} to {MAX_RATIO:g}, got {c:g}")
        if not isinstance(population, Spectrum):
            population = Spectrum([check_number("population (σ² or a Spectrum)", population)])
        largest_atom = population.atoms[-1]
        check_nonnegative("population", largest_atom, max_value=MAX_ATOM_VALUE)
        self.p_over_n = c
        self.population = population

        self._scale = 2 ** np.floor(np.log2(largest_atom))  # division by a power of two is exact
        self._psi = Psi(c, population.atoms / self._scale, population.weights, self._mirrored)
        self._edges = self._psi.edges * self._scale
        self.intervals = self._edges.reshape(-1, 2).copy()
        self.mass_at_zero = float(self._psi.cdf_levels[0])
        self.spike_threshold = float(self._psi.critical_points[-1] * self._scale)

    def support(self) -> tuple[float, float]:
        """Return the bounds of the support, the point mass at zero included.

        Returns
        -------
        low : float
            The smallest value.
        high : float
            The largest value: the edge b′ or b of Theorem 1(c).
        """
        low = 0.0 if self.mass_at_zero else float(self._edges[0])
        return low, float(self._edges[-1])

    def pdf(self, x: ArrayLike) -> Array:
        """Evaluate the density of the continuous part, by solving eq. (5).

        Parameters
        ----------
        x : array_like
            Eigenvalues, in the units of `population`.

        Returns
        -------
        ndarray or float
            The density, in the shape of `x`. It integrates to 1 − `mass_at_zero`. At an edge
            where the density is unbounded, the result is 0.
        """
        x = check_not_nan("x", x)
        edge_count, is_interior = self._locate_in_support(x)
        # Product-PCA's density can be positive at a lower edge of 0.
        needs_solver = is_interior | ((x == 0) & (edge_count == 1))
        scaled_density = self._evaluate_in_blocks(self._psi.pdf, x[needs_solver] / self._scale)
        density = np.zeros(x.shape)
        density[needs_solver] = scaled_density / self._scale
        return density[()]

    def cdf(self, x: ArrayLike) -> Array:
        """Evaluate the distribution function of Theorem 1(a), the point mass at zero included.

        Parameters
        ----------
        x : array_like
            Eigenvalues, in the units of `population`.

        Returns
        -------
        ndarray or float
            The fraction of the eigenvalues at or below each `x`.
        """
        x = check_not_nan("x", x)
        edge_count, is_interior = self._locate_in_support(x)
        interval_index = edge_count // 2
        probability = np.where(x < 0, 0, self._psi.cdf_levels[interval_index])
        solution = self._evaluate_in_blocks(self._psi.cdf, x[is_interior] / self._scale)
        next_level = self._psi.cdf_levels[interval_index[is_interior] + 1]
        probability[is_interior] = np.clip(solution, probability[is_interior], next_level)
        return probability[()]

    def ppf(self, q: ArrayLike) -> Array:
        """Compute quantiles: the inverse of `cdf`.

        Parameters
        ----------
        q : array_like
            Probabilities, from 0 to 1.

        Returns
        -------
        ndarray or float
            For each `q`, the smallest x in the support with cdf(x) ≥ q.
        """
        q = check_probabilities("q", q)
        levels = self._psi.cdf_levels
        interval_index = np.searchsorted(levels, q) - 1  # −1 within the point mass at zero
        is_interior = (interval_index >= 0) & (q < levels[interval_index + 1])
        x = np.where(interval_index < 0, self.support()[0], self._edges[2 * interval_index + 1])
        solution = self._evaluate_in_blocks(self._psi.ppf, q[is_interior]) * self._scale
        lower_edge = self._edges[2 * interval_index[is_interior]]
        x[is_interior] = np.clip(solution, lower_edge, x[is_interior])
        return x[()]

    def rvs(self, size: int | tuple[int, ...] = (), rng: Seed = None) -> Array:
        """Draw independent values from the law, zeros included.

        The eigenvalues of one matrix are not independent: they are more evenly spaced than these.

        Parameters
        ----------
        size : int or tuple of int, optional
            The shape of the result. The default gives one number.
        rng : int or numpy.random.Generator, optional
            The seed or generator.

        Returns
        -------
        ndarray or float
            The draws.
        """
        return self.ppf(make_generator(rng).random(check_shape("size", size)))

    def spike_limit(self, lam: ArrayLike) -> Array:
        """Compute the limit of a population spike's sample eigenvalue, by Theorem 1(c).

        Parameters
        ----------
        lam : array_like
            Population spikes λ ≥ 0. A value of 0 stands for no spike, and gives the upper edge.

        Returns
        -------
        ndarray or float
            The limits, in the shape of `lam`.

        Notes
        -----
        Wherever ψ increases the limit is ψ(λ): above the bulk, below it, or in a gap. Elsewhere
        the spike belongs to a support interval. It tends to that interval's upper edge if it
        exceeds all of the interval's atoms, to the lower edge if it is below them all, and
        otherwise to the quantile that it has in H.
        """
        lam = check_nonnegative("lam", lam)
        lam = np.where(lam == 0, self.spike_threshold, lam)
        u = lam / self._scale
        critical_count = np.searchsorted(self._psi.critical_points, u)
        is_distant = critical_count % 2 == 0  # ψ′(λ) > 0
        limit = np.empty(lam.shape)
        limit[is_distant] = np.maximum(self._psi(u[is_distant]), 0) * self._scale
        interval_index = critical_count[~is_distant] // 2
        limit[~is_distant] = self._compute_close_spike_limit(lam[~is_distant], interval_index)
        return limit[()]

    def _compute_close_spike_limit(self, lam: Array, interval_index: Array) -> Array:
        """Compute the limits of spikes with ψ′(λ) ≤ 0, given the support interval of each."""
        H = self.population
        # The fraction of H at or below λ equals the fraction of the sample below λ's limit.
        q = np.append(0, np.cumsum(H.weights))[np.searchsorted(H.atoms, lam, side="right")]
        lower_edge, upper_edge = self.intervals[interval_index].T
        is_zero = q < self.mass_at_zero - ROUNDING_TOLERANCE
        is_above_atoms = q > self._psi.cdf_levels[interval_index + 1] - ROUNDING_TOLERANCE
        is_below_atoms = q < self._psi.cdf_levels[interval_index] + ROUNDING_TOLERANCE
        limit = np.where(is_below_atoms, lower_edge, self.ppf(q))
        limit = np.where(is_above_atoms, upper_edge, limit)
        return np.where(is_zero, 0, limit)

    def _locate_in_support(self, x: Array) -> tuple[Array, Array]:
        """Return the number of edges at or below x, and whether x is strictly in an interval."""
        edge_count = np.searchsorted(self._edges, x, side="right")
        is_interior = (edge_count % 2 == 1) & (x != self._edges[edge_count - 1])
        return edge_count, is_interior

    def _evaluate_in_blocks(self, function: Callable[[Array], Array], points: Array) -> Array:
        """Apply `function` to a vector of points, one cache-sized block at a time."""
        values = np.empty_like(points)
        for block in split_into_blocks(points.size, self._psi.t.size):
            values[block] = function(points[block])
        return values

    def __repr__(self) -> str:
        H = self.population
        population_text = f"{H.atoms[0]:g}" if H.atoms.size == 1 else repr(H)
        return f"{type(self).__name__}(p_over_n={self.p_over_n:g}, population={population_text})"


class MarchenkoPastur(Law):
    """The limiting spectrum of PCA: F_{c,H} of eq. (5) and Theorem 1, part 2, in paper 1.

    Parameters
    ----------
    p_over_n : float
        The ratio c of columns to rows, from 1e-9 to 1e9.
    population : float or Spectrum, default 1.0
        The noise variance σ², or the distribution H of the population eigenvalues.

    Attributes
    ----------
    intervals : ndarray, shape (m, 2)
        The support intervals of the continuous part, in increasing order.
    mass_at_zero : float
        The fraction of the eigenvalues that are exactly zero.
    spike_threshold : float
        λ′ of Theorem 1(b). A population spike above it separates from the sample's bulk.

    Examples
    --------
    >>> import rmtlib as rmt
    >>> law = rmt.MarchenkoPastur(p_over_n=0.25)
    >>> law.support()
    (0.25, 2.25)
    >>> print(law.spike_threshold, law.spike_limit(3))
    1.5 3.375
    >>> print(law.pdf([1, 3]).round(3), law.cdf(1).round(3))
    [0.616 0.   ] 0.553
    """

    _mirrored = False

    def pdf(self, x: ArrayLike) -> Array:
        """Evaluate the density of the continuous part, by Theorem 4 if H has one atom.

        Parameters
        ----------
        x : array_like
            Eigenvalues, in the units of `population`.

        Returns
        -------
        ndarray or float
            The density, in the shape of `x`. It integrates to 1 − `mass_at_zero`. At an edge
            where the density is unbounded, the result is 0.
        """
        if self.population.atoms.size > 1:
            return super().pdf(x)
        lower_edge, upper_edge = self._edges
        c_sigma2 = self.p_over_n * self.population.atoms[0]
        return compute_marchenko_pastur_density(
            check_not_nan("x", x), lower_edge, upper_edge, c_sigma2
        )


class ProductPCALaw(Law):
    """The limiting spectrum of product-PCA: G_{c,H} of Theorem 1, part 1, in paper 1.

    Parameters
    ----------
    p_over_n : float
        The ratio c of columns to rows, from 1e-9 to 1e9.
    population : float or Spectrum, default 1.0
        The noise variance σ², or the distribution H of the population eigenvalues.

    Attributes
    ----------
    intervals : ndarray, shape (m, 2)
        The support intervals of the continuous part, in increasing order.
    mass_at_zero : float
        The fraction of the eigenvalues that are exactly zero.
    spike_threshold : float
        λ* of Theorem 1(b). A population spike above it separates from the sample's bulk.

    Examples
    --------
    >>> import rmtlib as rmt
    >>> law = rmt.ProductPCALaw(p_over_n=0.4)
    >>> print(law.intervals.round(3), round(law.spike_threshold, 3))
    [[0.037 2.416]] 1.651

    Well-separated atoms give one support interval each:

    >>> law = rmt.ProductPCALaw(p_over_n=0.05, population=rmt.Spectrum([1, 10]))
    >>> len(law.intervals)
    2
    """

    _mirrored = True
