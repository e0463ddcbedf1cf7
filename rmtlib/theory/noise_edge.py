"""The largest eigenvalue of heteroscedastic noise, in the notation of `recovery.py`."""

import numpy as np

from ..types import Array
from .recovery import find_alpha


def compute_noise_edge(c: float, v: Array, p: Array, w: Array, d: int) -> tuple[float, float]:
    """Compute the location and scale of the largest eigenvalue of pure noise in dimension `d`.

    `c` is n/d, and `v`, `p` and `w` hold each level's variance, proportion and weight. For real
    data, the largest eigenvalue of Σ ωᵢyᵢyᵢᵀ/n is about edge + scale × TW₁, where TW₁ has the
    Tracy–Widom law, edge = ψ(α)/c and scale = (α⁴ψ″(α) / 2d²)^⅓ / c.
    """
    max_variance = np.max(w * v)
    s = w * v / max_variance
    (alpha,), alpha_minus_s = find_alpha(c, p[:, None], s[:, None])
    ratio = s / alpha_minus_s[:, 0]
    psi = alpha * (1 + c * p @ ratio)
    half_curvature = c * p @ (ratio**2 / alpha_minus_s[:, 0])  # ψ″(α)/2
    edge = max_variance * psi / c
    scale = max_variance * np.cbrt(alpha**4 * half_curvature / d**2) / c
    return edge, scale
