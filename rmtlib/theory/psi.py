"""The function ψ of eq. (6) in paper 1, and the limiting law that it defines.

With atoms tᵢ and masses aᵢ = c wᵢ,

    ψ(λ) = λ (1 + Σ aᵢtᵢ / (λ − tᵢ)),      ψ′(λ) = 1 − Σ aᵢtᵢ² / (λ − tᵢ)².

Eq. (5) says that −1/λ is the companion Stieltjes transform at x = ψ(λ). For x inside the support
λ = u + iv is complex, and lies on the curve Σ aᵢtᵢ² / |λ − tᵢ|² = 1. Along that curve both x and
the distribution function increase with u, so each is inverted by a bracketed search in u.
The curve meets the real axis where ψ′ = 0, and ψ maps those points to the edges of the support.

Product-PCA is the same with every atom mirrored, because ψ_{2c,H²}(λ²)/λ = ψ_{2c,H±}(λ), where H±
puts half of each weight at +tᵢ and half at −tᵢ. G_{c,H} is the law of |x| under F_{2c,H±}.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..types import Array
from .blocks import make_long_axis_contiguous, split_into_blocks
from .roots import TINY, find_bracketed_root, find_secular_root

MIN_MASS = 1e-24  # a root lies about √aᵢ tᵢ from its pole, and floats must resolve that distance
HARD_EDGE_MARGIN = 0.5  # the lower edge is near 0 if Σ aᵢ is within this of 1
TABLE_SIZE = 128  # evenly spaced nodes in the lookup table; up to as many atoms are added
CDF_RESOLUTION = 1e-7  # times STEP_TOLERANCE, this is the rounding error of the cdf


class CurvePoints(NamedTuple):
    """Points λ = u + iv on the curve, for given u."""

    v2: Array  # v²
    x: Array  # ψ(λ)
    slope: Array  # dx/du
    atom_distance: Array  # a typical distance from λ to the atoms


class LookupTable(NamedTuple):
    """Increasing nodes u, with v², x = ψ(u + iv) and the distribution function at each."""

    u: Array
    v2: Array
    x: Array
    cdf: Array


class Psi:
    """ψ for sorted atoms of which the largest is near 1. `Law` validates and scales the input.

    Attributes
    ----------
    t, a, q : ndarray
        The non-zero atoms tᵢ, their masses aᵢ, and qᵢ = aᵢtᵢ².
    total_mass : float
        Σ aᵢ.
    critical_points, edges : ndarray, shape (2m,)
        The u and the x at which each of the m support intervals starts and ends.
    cdf_levels : ndarray, shape (m + 1,)
        The distribution function before, between and after the support intervals.
    """

    def __init__(self, c: float, atoms: Array, weights: Array, mirrored: bool) -> None:
        t = atoms[atoms > 0]  # an atom at zero contributes nothing to ψ
        a = np.maximum(c * weights[atoms > 0], MIN_MASS)
        side_count = 2 if mirrored else 1
        # With no atom at zero the masses sum to c, and c itself is free of rounding error.
        self.total_mass = side_count * (c if atoms[0] > 0 else a.sum())
        if mirrored:
            t = np.concatenate([-t[::-1], t])
            a = np.concatenate([a[::-1], a])
        self.c = c
        self.mirrored = mirrored
        self.t = t
        self.a = a
        self.q = a * t**2

        self.critical_points = self._find_critical_points()
        self.edges = np.maximum.accumulate(np.maximum(self(self.critical_points), 0))

        # The probability above a support interval is the weight of the atoms above it.
        tail_masses = np.append(np.cumsum(a[::-1])[::-1], 0)
        mass_above_intervals = tail_masses[np.searchsorted(t, self.critical_points[1::2])]
        mass_above_zero = min(self.total_mass, 1) / side_count
        self.cdf_levels = 1 - np.append(mass_above_zero, mass_above_intervals) / c

    def __call__(self, lam: Array) -> Array:
        """Evaluate ψ(λ) = λ (1 − Σ aᵢ + Σ aᵢλ/(λ − tᵢ)), a form that is accurate near λ = 0."""
        pole_sum = np.empty_like(lam)
        for block in split_into_blocks(lam.size, self.t.size):
            pole_sum[block] = self.a @ (lam[block] / self._subtract_atoms(lam[block]))
        return lam * (1 - self.total_mass + pole_sum)

    def pdf(self, x: Array) -> Array:
        """Evaluate the density at points in the support."""
        u, v2 = self._invert_psi(x)
        return self._compute_density(u, v2)

    def cdf(self, x: Array) -> Array:
        """Evaluate the distribution function at points in the support."""
        u, v2 = self._invert_psi(x)
        return self._compute_cdf(u, v2, x)

    def ppf(self, q: Array) -> Array:
        """Compute the quantiles, for q strictly between two of the `cdf_levels`."""

        def evaluate_cdf(u: Array) -> tuple[Array, Array, Array]:
            curve = self._solve_curve_from_table(u)
            cdf = self._compute_cdf(u, curve.v2, curve.x)
            cdf_slope = self._compute_density(u, curve.v2) * curve.slope
            # The slope changes fastest near the edges.
            probability_to_edge = np.minimum(cdf - self.cdf_levels[0], 1 - cdf)
            edge_distance = (probability_to_edge + CDF_RESOLUTION) / cdf_slope
            return cdf, cdf_slope, np.minimum(curve.atom_distance, edge_distance)

        u = find_bracketed_root(evaluate_cdf, q, self._lookup_table.u, self._lookup_table.cdf)
        return self._solve_curve_from_table(u).x

    def _subtract_atoms(self, u: Array) -> Array:
        """Return u − tᵢ, with shape (atoms, points)."""
        return make_long_axis_contiguous(u - self.t[:, None])

    def _find_critical_points(self) -> Array:
        """Find the real roots of ψ′ at which the support intervals start and end, in order."""
        t = self.t
        radii = np.sqrt(self.q)
        spacings = np.diff(t)
        first_positive = np.searchsorted(t, 0)
        # ψ′ can be positive between atoms i and i + 1 only if their two terms alone allow it.
        min_spacings = (np.cbrt(self.q[:-1]) + np.cbrt(self.q[1:])) ** 1.5
        gap_indices = np.flatnonzero(min_spacings < spacings)
        gap_indices = gap_indices[gap_indices >= first_positive]

        # Search down from the first atom, up from the last, and into each gap from both sides.
        atom_indices = np.concatenate([[first_positive, t.size - 1], gap_indices, gap_indices + 1])
        directions = np.repeat([-1, 1, 1, -1], [1, 1, gap_indices.size, gap_indices.size])
        stops_at_zero = self.total_mass <= 1 or self.mirrored
        max_distances = np.concatenate(
            [
                [t[first_positive] if stops_at_zero else np.inf, np.inf],
                spacings[gap_indices] - radii[gap_indices + 1],
                spacings[gap_indices] - radii[gap_indices],
            ]
        )
        u = t[atom_indices]
        for block in split_into_blocks(u.size, t.size):
            offsets = directions[block] * self._subtract_atoms(u[block])
            distances = find_secular_root(
                radii[:, None], offsets, power=2, stop=max_distances[block]
            )
            u[block] += directions[block] * distances

        lowest = 0 if self.total_mass == 1 else u[0]  # a hard edge is exactly at 0
        highest = u[1]
        gap_starts, gap_ends = u[2:].reshape(2, -1)
        open_gaps = np.column_stack([gap_starts, gap_ends])[gap_starts < gap_ends]
        return np.concatenate([[lowest], open_gaps.ravel(), [highest]])

    def _solve_curve(self, u: Array, initial_v2: Array | float = 0) -> CurvePoints:
        """Solve Σ qᵢ / |λ − tᵢ|² = 1 for the point λ = u + iv above each u."""
        offsets = self._subtract_atoms(u)
        squared_offsets = offsets * offsets
        v2 = find_secular_root(self.q[:, None], squared_offsets, power=1, start=initial_v2)
        inverse = 1 / (squared_offsets + v2)  # 1 / |λ − tᵢ|²
        squared_inverse = inverse * inverse
        moment = (self.a * self.t) @ inverse
        even_sum = self.q @ squared_inverse
        odd_sum = self.q @ (squared_inverse * offsets)
        if abs(self.total_mass - 1) < HARD_EDGE_MARGIN:
            # v² can be tiny here. Take one Newton step on a residual that has no cancellation.
            residual = self.total_mass - 1 + 2 * u * moment - (u * u + v2) * (self.a @ inverse)
            v2 = np.maximum(v2 + residual / even_sum, 0)
        return CurvePoints(
            v2=v2,
            x=(u * u + v2) * moment,
            slope=2 * (v2 * even_sum + odd_sum * (odd_sum / even_sum)),
            atom_distance=even_sum**-0.5,
        )

    def _solve_curve_from_table(self, u: Array) -> CurvePoints:
        """Call `_solve_curve` with an initial v² interpolated from the lookup table."""
        return self._solve_curve(u, np.interp(u, self._lookup_table.u, self._lookup_table.v2))

    def _invert_psi(self, x: Array) -> tuple[Array, Array]:
        """Find the u and v² with ψ(u + iv) = x, for x in the support."""
        if self.t.size == 1:  # with one atom the equation is quadratic
            low, high = self.edges
            u = (x + (1 - self.total_mass) * self.t[0]) / 2
            return u, (x - low) * (high - x) / 4

        def evaluate_psi(u: Array) -> tuple[Array, Array, Array]:
            curve = self._solve_curve_from_table(u)
            modulus = np.sqrt(u * u + curve.v2)
            return curve.x, curve.slope, np.minimum(curve.atom_distance, modulus)

        u = find_bracketed_root(evaluate_psi, x, self._lookup_table.u, self._lookup_table.x)
        return u, self._solve_curve_from_table(u).v2

    def _compute_density(self, u: Array, v2: Array) -> Array:
        """Compute f(x) = Im(−1/λ) / (πc)."""
        squared_modulus = np.maximum(u * u + v2, TINY)
        is_off_axis = v2 > TINY
        return np.sqrt(v2) / squared_modulus / (np.pi * self.c) * is_off_axis

    def _compute_cdf(self, u: Array, v2: Array, x: Array) -> Array:
        """Compute F(x) = 1 − [x Im(1/λ) + (1 − Σaᵢ) arg λ + Σ aᵢ arg(λ − tᵢ)] / (πc)."""
        v = np.sqrt(v2)
        squared_modulus = np.maximum(u * u + v2, TINY)
        origin_angle = (1 - self.total_mass) * np.arctan2(v, u)
        atom_angles = self.a @ np.arctan2(v, self._subtract_atoms(u))
        return 1 - (origin_angle + atom_angles - x * v / squared_modulus) / (np.pi * self.c)

    @cached_property
    def _lookup_table(self) -> LookupTable:
        """A coarse table of the curve, which gives each search its bracket and initial guess."""
        starts = self.critical_points[::2]
        ends = self.critical_points[1::2]
        nodes_per_interval = max(3, TABLE_SIZE // starts.size)
        interior_nodes = np.linspace(starts, ends, nodes_per_interval)[1:-1].ravel()
        atom_nodes = self.t[self.t > 0][:: 1 + self.t.size // TABLE_SIZE]
        u = np.unique(np.concatenate([self.critical_points, interior_nodes, atom_nodes]))

        v2, x, cdf = np.empty((3, u.size))
        for block in split_into_blocks(u.size, self.t.size):
            curve = self._solve_curve(u[block])
            v2[block] = curve.v2
            x[block] = curve.x
            cdf[block] = self._compute_cdf(u[block], curve.v2, curve.x)

        edge_indices = np.searchsorted(u, self.critical_points)
        x[edge_indices] = self.edges
        cdf[edge_indices] = np.repeat(self.cdf_levels, 2)[1:-1]
        return LookupTable(u, v2, np.maximum.accumulate(x), np.maximum.accumulate(cdf))
