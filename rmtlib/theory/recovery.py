"""Theorems 1 and 2 of paper 2: how well PCA recovers a component under heteroscedastic noise.

With c = n/d, noise variances vₗ in proportions pₗ, weights ωₗ (1 in the paper) and sₗ = ωₗvₗ:

    A(x) = 1 − c Σ pₗsₗ² / (x − sₗ)²      B(x) = 1 − cθ² Σ pₗωₗ / (x − sₗ)      (eq. 3)
    C(x) = 1 + c Σ pₗsₗ / (x − sₗ)

x C(x) is paper 1's ψ(x), and A is its derivative. Scores and amplitudes are from the paper's long
version (arXiv 1703.06610); weights are from Hong, Yang, Fessler and Balzano, *Optimally weighted
PCA for high-dimensional heteroscedastic data*.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..types import Array, ArrayEqualityMixin
from ..validation.arrays import check_broadcast, check_nonnegative, check_real_array
from ..validation.limits import MAX_SQUARED
from .blocks import make_long_axis_contiguous, split_into_blocks
from .recovery_parameters import check_recovery_parameters
from .roots import TINY, find_secular_root


@dataclass(frozen=True, eq=False)
class Prediction(ArrayEqualityMixin):
    """The limits for one component, as returned by `predict_recovery`.

    Parameters
    ----------
    component : ndarray or float
        The limit A(β) / (β B′(β)) of |⟨û, ũ⟩|², eq. (2). It is 0 where A(β) ≤ 0, as the paper
        conjectures.
    score : ndarray or float
        The limit of the squared cosine between the estimated scores and the true ones, √ω·z.
    eigenvalue : ndarray or float
        The limit of the eigenvalue of Σ ωᵢyᵢyᵢᴴ/n, which is the squared amplitude θ̂².
    beta : ndarray or float
        The largest root β of B.

    Examples
    --------
    >>> import rmtlib as rmt
    >>> limits = rmt.predict_recovery(n_over_d=4, amplitude=1, variances=1, proportions=1)
    >>> print(f"{limits.component:.3f} {limits.score:.3f} {limits.eigenvalue:.3f}")
    0.600 0.375 2.500
    """

    component: Array
    score: Array
    eigenvalue: Array
    beta: Array


def predict_recovery(
    *,
    n_over_d: ArrayLike,
    amplitude: ArrayLike,
    variances: ArrayLike,
    proportions: ArrayLike,
    weights: ArrayLike | None = None,
) -> Prediction:
    """Compute the asymptotic recovery of one component, by Theorem 1 of paper 2.

    As n/d → c, |⟨û, ũ⟩|² → A(β) / (β B′(β)), eq. (2), where β is the largest root of B. The
    arguments broadcast against each other, apart from the axis of the noise levels.

    Parameters
    ----------
    n_over_d : array_like, shape (...)
        The ratio c > 0 of samples to dimensions.
    amplitude : array_like, shape (...)
        The amplitude θ ≥ 0: the standard deviation of the signal along the component.
    variances : array_like, shape (..., L)
        The noise variance σₗ² of each of the L noise levels, in the units of θ².
    proportions : array_like, shape (..., L)
        The fraction pₗ of the samples at each noise level. The last axis sums to 1.
    weights : array_like, shape (..., L), optional
        The weight ωₗ of each level's samples in weighted PCA. The default, all 1, is plain PCA.

    Returns
    -------
    Prediction
        The limits `component`, `score` and `eigenvalue`, and the root `beta`, each of shape (...).

    Examples
    --------
    >>> import rmtlib as rmt
    >>> limits = rmt.predict_recovery(
    ...     n_over_d=10, amplitude=[1, 0.8], variances=[0.1, 3.25], proportions=[0.9, 0.1]
    ... )
    >>> limits.component.round(3)
    array([0.748, 0.225])
    """
    c, theta, v, p, w = check_recovery_parameters(
        n_over_d, amplitude, variances, proportions, weights
    )
    grid_shape = c.shape
    level_count = v.shape[-1]
    c = c.ravel()
    theta = theta.ravel()
    level_arrays = [array.reshape(-1, level_count).T for array in (v, p, w)]
    limits = np.empty((4, c.size))  # one row for each field of Prediction
    for block in split_into_blocks(c.size, 2 * level_count):
        v, p, w = (make_long_axis_contiguous(array[:, block]) for array in level_arrays)
        with np.errstate(all="ignore"):  # with θ = 0, β is at a pole and A(β) = −∞
            limits[:, block] = _compute_limits(c[block], theta[block], v, p, w)
    return Prediction(*limits.reshape(4, *grid_shape))


def _compute_limits(c: Array, theta: Array, v: Array, p: Array, w: Array) -> tuple[Array, ...]:
    """Compute the fields of `Prediction`; `v`, `p` and `w` have shape (levels, points)."""
    s = w * v * (p > 0)  # a level with no samples must not act as a pole
    beta, beta_minus_s = _find_largest_root(c * theta**2 * p * w, s, power=1)
    A = 1 - c * np.sum(p * (s / beta_minus_s) ** 2, axis=0)
    B_slope = np.sum(c * theta**2 * p * w / beta_minus_s / beta_minus_s, axis=0)
    is_lost = ~((A > 0) & (B_slope > 0))

    # The eigenvalue is x C(x)/c at x = max(α, β). For a lost component that is the noise edge.
    x = beta.copy()
    x_minus_s = beta_minus_s
    x[is_lost], x_minus_s[:, is_lost] = find_alpha(c[is_lost], p[:, is_lost], s[:, is_lost])
    C = 1 + c * np.sum(p * s / x_minus_s, axis=0)
    eigenvalue = x * C / c

    component = A / (beta * B_slope)  # eq. (2)
    score = A / (c * theta**2 * C * B_slope * np.sum(p * w, axis=0))
    component = np.where(is_lost, 0, component).clip(max=1)
    score = np.where(is_lost, 0, score).clip(max=1)
    return component, score, eigenvalue, beta


def _find_largest_root(radii: Array, s: Array, power: int) -> tuple[Array, Array]:
    """Find the largest x with Σ (radiiₗ / (x − sₗ))^power = 1; return x and each x − sₗ.

    The unknown is the distance from the largest pole, which keeps weak signals accurate.
    """
    largest_pole = s.max(axis=0)
    pole_offsets = make_long_axis_contiguous(largest_pole - s)
    distance = find_secular_root(make_long_axis_contiguous(radii), pole_offsets, power)
    return largest_pole + distance, distance + pole_offsets


def find_alpha(c: Array | float, p: Array, s: Array) -> tuple[Array, Array]:
    """Find the largest root α of A; return α and each α − sₗ."""
    return _find_largest_root(np.sqrt(c * p) * s, s, power=2)


def recovery_functions(
    x: ArrayLike,
    *,
    n_over_d: ArrayLike,
    amplitude: ArrayLike,
    variances: ArrayLike,
    proportions: ArrayLike,
) -> tuple[Array, Array]:
    """Evaluate A(x) and B(x) of eq. (3) in paper 2.

    A(x) = 1 − c Σ pₗσₗ⁴ / (x − σₗ²)² and B(x) = 1 − cθ² Σ pₗ / (x − σₗ²).

    Parameters
    ----------
    x : array_like, shape (...)
        The points, in the units of the variances.
    n_over_d : array_like, shape (...)
        The ratio c > 0 of samples to dimensions.
    amplitude : array_like, shape (...)
        The amplitude θ ≥ 0: the standard deviation of the signal along the component.
    variances : array_like, shape (..., L)
        The noise variance σₗ² of each of the L noise levels, in the units of θ².
    proportions : array_like, shape (..., L)
        The fraction pₗ of the samples at each noise level. The last axis sums to 1.

    Returns
    -------
    A : ndarray or float
        A(x), of shape (...). It is −∞ at the poles x = σₗ².
    B : ndarray or float
        B(x), of the same shape. It is also −∞ at the poles.

    Examples
    --------
    >>> import rmtlib as rmt
    >>> A, B = rmt.recovery_functions(5, n_over_d=4, amplitude=1, variances=1, proportions=1)
    >>> print(A, B)
    0.75 0.0
    """
    c, theta, v, p, _ = check_recovery_parameters(n_over_d, amplitude, variances, proportions)
    x = check_real_array("x", x)
    check_broadcast(x=x.shape, parameters=c.shape)
    x_minus_v = x[..., None] - v
    is_pole = ((x_minus_v == 0) & (p > 0)).any(axis=-1)
    x_minus_v[x_minus_v == 0] = np.inf  # drops the term, instead of dividing by zero
    A = 1 - c * np.sum(p * (v / x_minus_v) ** 2, axis=-1)
    B = 1 - c * theta**2 * np.sum(p / x_minus_v, axis=-1)
    return np.where(is_pole, -np.inf, A)[()], np.where(is_pole, -np.inf, B)[()]


def recovery_bound(
    *, n_over_d: ArrayLike, amplitude: ArrayLike, variances: ArrayLike, proportions: ArrayLike
) -> Array:
    """Compute the upper bound on the recovery of Theorem 2 in paper 2.

    The bound of eq. (4) is max(0, (c − σ̄⁴/θ⁴) / (c + σ̄²/θ²)): the recovery if every sample had
    the average noise variance σ̄² = Σ pₗσₗ².

    Parameters
    ----------
    n_over_d : array_like, shape (...)
        The ratio c > 0 of samples to dimensions.
    amplitude : array_like, shape (...)
        The amplitude θ ≥ 0: the standard deviation of the signal along the component.
    variances : array_like, shape (..., L)
        The noise variance σₗ² of each of the L noise levels, in the units of θ².
    proportions : array_like, shape (..., L)
        The fraction pₗ of the samples at each noise level. The last axis sums to 1.

    Returns
    -------
    ndarray or float
        The bound, of shape (...), from 0 to 1.

    Examples
    --------
    >>> import rmtlib as rmt
    >>> print(rmt.recovery_bound(n_over_d=4, amplitude=1, variances=[0, 2], proportions=[0.5, 0.5]))
    0.6
    """
    c, theta, v, p, _ = check_recovery_parameters(n_over_d, amplitude, variances, proportions)
    average_variance = np.einsum("...l,...l", p, v)
    with np.errstate(all="ignore"):  # θ = 0 selects the branch that returns 0
        noise_to_signal = average_variance / theta**2
        bound = (c - noise_to_signal**2) / (c + noise_to_signal)
        return np.where(noise_to_signal**2 < c, bound, 0)[()]


def optimal_weights(*, amplitude: ArrayLike, variances: ArrayLike) -> Array:
    """Compute the sample weights ωₗ ∝ 1/(σₗ²(1 + σₗ²/θ²)) that maximize a component's recovery.

    Parameters
    ----------
    amplitude : array_like, shape (...)
        The amplitude θ ≥ 0: the standard deviation of the signal along the component.
    variances : array_like, shape (..., L)
        The noise variance σₗ² of each noise level or sample, in the units of θ².

    Returns
    -------
    ndarray, shape (..., L)
        The weights, scaled so that the largest is 1. Noise-free samples, if there are any, get
        all the weight.

    References
    ----------
    Hong, Yang, Fessler and Balzano, *Optimally weighted PCA for high-dimensional heteroscedastic
    data*.

    Examples
    --------
    >>> import rmtlib as rmt
    >>> rmt.optimal_weights(amplitude=1, variances=[1, 4])
    array([1. , 0.1])
    """
    theta = check_nonnegative("amplitude", amplitude, max_value=MAX_SQUARED)
    v = np.atleast_1d(check_nonnegative("variances", variances))
    check_broadcast(amplitude=theta.shape, variances=v.shape[:-1])
    if v.shape[-1] == 0:
        raise ValueError(f"variances must have at least one noise level, got shape {v.shape}")
    v = np.maximum(v, TINY)
    min_variance = v.min(axis=-1, keepdims=True)
    signal_variance = theta[..., None] ** 2
    return min_variance / v * ((signal_variance + min_variance) / (signal_variance + v))
