"""Eqs. (2) and (3) of paper 2, transcribed as printed, sharing no code with the library."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ...types import Array

BISECTION_STEPS = 60  # enough for double precision


class PrintedLimit(NamedTuple):
    """The quantities of Theorem 1, in the broadcast shape of its parameters."""

    beta: Array
    A: Array
    """A(β)."""
    recovery: Array
    """A(β)/(βB′(β)) where A(β) > 0, and elsewhere 0, as conjectured."""


def compute_B(x: ArrayLike, c: ArrayLike, theta: ArrayLike, v: ArrayLike, p: ArrayLike) -> Array:
    """Evaluate B(x) of eq. (3). The last axis of the variances v and the proportions p is ℓ."""
    distances = np.asarray(x)[..., None] - v
    return 1 - c * np.square(theta) * np.sum(p / distances, axis=-1)


def compute_limit(c: ArrayLike, theta: ArrayLike, v: ArrayLike, p: ArrayLike) -> PrintedLimit:
    """Evaluate Theorem 1. B increases beyond its last pole, so bisection finds β."""
    v = np.where(np.greater(p, 0), v, 0)  # an absent level is not a pole
    signal = c * np.square(theta)
    low = v.max(axis=-1)
    high = low + signal
    with np.errstate(divide="ignore", invalid="ignore"):  # at θ = 0, β is the pole
        for _ in range(BISECTION_STEPS):
            beta = (low + high) / 2
            is_below = compute_B(beta, c, theta, v, p) < 0
            low = np.where(is_below, beta, low)
            high = np.where(is_below, high, beta)
        distances = beta[..., None] - v
        A = 1 - c * np.sum(p * v**2 / distances**2, axis=-1)
        B_slope = signal * np.sum(p / distances**2, axis=-1)
        return PrintedLimit(beta, A, np.where(A > 0, A / (beta * B_slope), 0))
