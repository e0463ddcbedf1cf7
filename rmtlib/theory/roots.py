"""Two vectorized root finders, both based on Newton's method."""

from collections.abc import Callable

import numpy as np

from ..types import Array

TINY = 1e-300  # a lower bound for denominators, whose reciprocal does not overflow
STEP_TOLERANCE = 1e-8  # Newton's method squares the error, so this step leaves only rounding
BRACKET_TOLERANCE = 4e-16  # a bracket of this relative width holds about two floats
MAX_ITERATIONS = 200
PURE_NEWTON_ITERATIONS = 12  # after these, every second step bisects, which breaks cycles


def find_secular_root(
    radii: Array, gaps: Array, power: int, start: Array | float = 0, stop: Array | float = np.inf
) -> Array:
    """Find the first y > 0 with Σᵢ (radiiᵢ / (y + gapsᵢ))^power = 1, for each column of `gaps`.

    The roots of ψ′, A and B and the height of ψ's curve all solve such a secular equation. With S
    the sum, S^(−1/power) is concave between poles, so Newton's method on it converges
    monotonically from the left. `start` is the initial guess. Where no root lies before `stop`,
    the result is `stop`.
    """
    pole_distances = abs(gaps)
    nearest_pole = pole_distances.min(axis=0)
    lower_bound = (radii - pole_distances).max(axis=0, initial=TINY)  # one term alone equals 1
    y = np.minimum(np.maximum(start, lower_bound), stop)
    with np.errstate(over="ignore"):
        for _ in range(MAX_ITERATIONS):
            inverse = 1 / (y + gaps)
            terms = radii * inverse if power == 1 else (radii * inverse) ** power
            total = terms.sum(axis=0)
            slope = np.maximum(np.einsum("ij,ij->j", terms, inverse), TINY)
            step = total * (total ** (1 / power) - 1) / slope
            previous_y = y
            y = np.minimum(np.maximum(y + step, lower_bound), stop)
            if (abs(y - previous_y) <= STEP_TOLERANCE * (y + nearest_pole)).all():
                break
    return y


def find_bracketed_root(
    f: Callable[[Array], tuple[Array, Array, Array]], target: Array, nodes: Array, values: Array
) -> Array:
    """Solve f(u) = target for an increasing f that is tabulated as `values` at `nodes`.

    `f` returns its value, its slope, and the length scale over which the slope changes. A Newton
    step that would leave the bracket is replaced by bisection. SciPy's vectorized `find_root`
    cannot use the slope, and makes the laws about three times slower.
    """
    cell_index = np.searchsorted(values[1:-1], target)
    low = nodes[cell_index]
    high = nodes[cell_index + 1]
    u = np.clip(np.interp(target, values, nodes), low, high)
    root = u.copy()
    active_indices = np.arange(u.size)
    with np.errstate(all="ignore"):  # a zero slope gives an infinite step, which is then bisected
        for iteration in range(MAX_ITERATIONS):
            value, slope, length_scale = f(u)
            low = np.where(value <= target, u, low)
            high = np.where(value >= target, u, high)
            newton_u = u - (value - target) / slope
            converged = abs(newton_u - u) <= STEP_TOLERANCE * length_scale
            in_bracket = (low < newton_u) & (newton_u < high)
            allow_newton = iteration < PURE_NEWTON_ITERATIONS or iteration % 2 == 0
            use_newton = converged | (in_bracket & allow_newton)
            root[active_indices] = np.where(use_newton, newton_u, (low + high) / 2)

            unsolved = ~converged & (high - low > BRACKET_TOLERANCE * abs(u))
            if not unsolved.any():
                break
            active_indices = active_indices[unsolved]
            low = low[unsolved]
            high = high[unsolved]
            target = target[unsolved]
            u = root[active_indices]
    return root
