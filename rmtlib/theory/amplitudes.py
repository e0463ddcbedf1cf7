"""Amplitudes from sample eigenvalues, in the notation of `recovery.py`."""

import numpy as np

from ..types import Array
from .recovery import find_alpha

MAX_NEWTON_STEPS = 40  # near the transition a step only halves the error, and 2⁻⁴⁰ ≈ 1e-12
BETA_TOLERANCE = 1e-10  # the relative change of β at which Newton's method stops
MIN_SLOPE = 1e-9  # bounds the Newton step at α, where the slope A is 0


def estimate_amplitudes(eigenvalues: Array, c: float, v: Array, p: Array, w: Array) -> Array:
    """Find the amplitudes θ whose limiting eigenvalues in `predict_recovery` are `eigenvalues`.

    The other parameters are those of `compute_noise_edge`. This solves βC(β)/c = eigenvalue for β,
    and then B(β) = 0 for θ. An eigenvalue below the noise edge gives the θ of the phase transition.
    """
    s = (w * v)[:, None]
    alpha, _ = find_alpha(c, p[:, None], s)
    beta = np.maximum(c * eigenvalues, alpha)
    # βC(β) is convex with slope A, so Newton's method converges monotonically from the right.
    for _iteration in range(MAX_NEWTON_STEPS):
        ratio = s / (beta - s)
        residual = beta * (1 + c * p @ ratio) - c * eigenvalues
        A = 1 - c * p @ ratio**2
        step = np.maximum(residual, 0) / np.maximum(A, MIN_SLOPE)
        previous_beta = beta
        beta = np.maximum(beta - step, alpha)
        if (previous_beta - beta <= BETA_TOLERANCE * beta).all():
            break
    return (c * (p * w) @ (1 / (beta - s))) ** -0.5
