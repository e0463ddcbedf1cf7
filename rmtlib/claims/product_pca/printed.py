"""Formulas of paper 1, transcribed as printed, so that they share no code with the library."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ...theory.laws import Law
from ...theory.spectrum import Spectrum
from ...types import Array

NODE_COUNT = 200  # per support interval
QUADRATURE_TOLERANCE = 5 / NODE_COUNT**2  # the midpoint rule's error is of order 1/NODE_COUNT²


class Quadrature(NamedTuple):
    """A discrete approximation of a law. The first node is its point mass at zero."""

    nodes: Array
    weights: Array
    upper_ends: Array
    """The upper end of each node's cell."""


def discretize_law(law: Law) -> Quadrature:
    """Apply the midpoint rule to `law.pdf`, in the angle θ of x = low + (high − low) sin²θ."""
    low, high = law.intervals.T[:, :, None]
    step = np.pi / 2 / NODE_COUNT
    angles = step * (np.arange(NODE_COUNT) + 0.5)
    nodes = low + (high - low) * np.sin(angles) ** 2
    weights = law.pdf(nodes) * (high - low) * np.sin(2 * angles) * step
    upper_ends = low + (high - low) * np.sin(angles + step / 2) ** 2
    return Quadrature(
        np.append(0, nodes), np.append(law.mass_at_zero, weights), np.append(0, upper_ends)
    )


def compute_psi(c: float, H: Spectrum, lam: ArrayLike) -> Array:
    """Evaluate ψ_{c,H}(λ) of eq. (6)."""
    lam = np.asarray(lam)
    return lam * (1 + c * (H.atoms / (lam[..., None] - H.atoms)) @ H.weights)


def compute_product_psi(c: float, H: Spectrum, lam: ArrayLike) -> Array:
    """Evaluate ψ_{2c,H²}(λ²)/λ of Theorem 1, part 1(c)."""
    return compute_psi(2 * c, square_spectrum(H), np.square(lam)) / lam


def square_spectrum(H: Spectrum) -> Spectrum:
    """Return H² of condition (C3)."""
    return Spectrum(H.atoms**2, H.weights)


def compute_threshold_integral(c: float, atoms: Array, weights: Array, x: ArrayLike) -> float:
    """Evaluate c ∫ (t/(t − x))² dF(t), which is 1 at the thresholds of Theorem 1(b)."""
    return float(c * weights @ (atoms / (atoms - x)) ** 2)


def compute_companion_transform(c: float, values: Array, z: float) -> float:
    """Evaluate c·mean(1/(values − z)) + (c − 1)/z, the transform in both corrected estimators."""
    return float(c * np.mean(1 / (values - z)) + (c - 1) / z)


def compute_eq_8(eigenvalues: Array, c: float, count: int) -> list[float]:
    """Evaluate eq. (8) for the first `count` of the descending `eigenvalues`."""
    return [
        -1 / (compute_companion_transform(2 * c, eigenvalues[j + 1 :] ** 2, lam**2) * lam)
        for j, lam in enumerate(eigenvalues[:count])
    ]


def compute_bai_ding(eigenvalues: Array, c: float, count: int, power: int) -> list[float]:
    """Evaluate Bai and Ding's estimator at λ̃ⱼ^`power`. The paper prints the power 2."""
    return [
        -1 / compute_companion_transform(c, eigenvalues[j + 1 :], lam**power)
        for j, lam in enumerate(eigenvalues[:count])
    ]
