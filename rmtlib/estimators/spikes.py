"""Counting spikes and removing their bias, from the sample eigenvalues alone."""

import numpy as np
from numpy.typing import ArrayLike

from ..theory.laws import Law
from ..types import Array
from ..validation.arrays import check_eigenvalues
from ..validation.scalars import check_integer, check_number
from .observed import ObservedLaw
from .reliability import MIN_TRANSFORM

ZERO_TOLERANCE = 1e-6  # of the median non-zero eigenvalue; smaller values are rounded zeros
MIN_ZERO_SHARE = 0.9  # of the p − n zeros must be present, which allows for a rounded p_over_n
MAX_RATIO = 1e20  # of two eigenvalues; a larger one changes nothing, and could overflow


def count_above_edge(eigenvalues: ArrayLike, law: Law) -> int:
    """Count the values above the upper edge of a law: the rank rule (25) of paper 1.

    The largest noise value fluctuates around that edge, so on pure noise this finds a spike in
    about one sample of six. The `rank` of a fit allows for the fluctuation.

    Parameters
    ----------
    eigenvalues : array_like, shape (p,)
        The sample eigenvalues λ̂ⱼ or λ̃ⱼ, in any order.
    law : MarchenkoPastur or ProductPCALaw
        The law of the noise, whose upper edge is b′ or b.

    Returns
    -------
    int
        The rank estimate r̂.

    Examples
    --------
    >>> import rmtlib as rmt
    >>> rmt.count_above_edge([9, 4.1, 3.9, 1], rmt.MarchenkoPastur(p_over_n=1))  # b′ = 4
    2
    """
    if not isinstance(law, Law | ObservedLaw):
        raise TypeError(f"law must be a MarchenkoPastur or a ProductPCALaw, got {law!r}")
    return int(np.sum(check_eigenvalues("eigenvalues", eigenvalues) > law.support()[1]))


def debias_pca(eigenvalues: ArrayLike, *, p_over_n: float, count: int) -> Array:
    """Estimate the population spikes from PCA's eigenvalues: Bai and Ding's −1/m̲ⱼ(λ̃ⱼ).

    Section 2.1 of paper 1 prints the argument as λ̃ⱼ²; it is λ̃ⱼ. The estimate means nothing for a
    spike below the threshold λ′. One departure from the print: another of the `count` spikes that
    lies within a share 1/√n of the j-th adds no bias to it, because its term would diverge.

    Parameters
    ----------
    eigenvalues : array_like, shape (p,)
        All the sample eigenvalues λ̃ⱼ, zeros included, in any order.
    p_over_n : float
        The ratio c of features to samples.
    count : int
        The number of leading eigenvalues to correct.

    Returns
    -------
    ndarray, shape (count,)
        The estimates of λ₁, λ₂, …, in the units of `eigenvalues`.

    Examples
    --------
    >>> import rmtlib as rmt
    >>> print(rmt.debias_pca([11] + [1] * 100, p_over_n=1, count=1).round(2))
    [10.]
    """
    return _apply_printed_correction(eigenvalues, p_over_n, count, power=1)


def debias_product_pca(eigenvalues: ArrayLike, *, p_over_n: float, count: int) -> Array:
    """Estimate the population spikes from product-PCA's: −1/(s̲ⱼ(λ̂ⱼ²) λ̂ⱼ), eq. (8) of paper 1.

    The estimate means nothing for a spike below the threshold λ*. Nearly equal spikes are treated
    as in `debias_pca`.

    Parameters
    ----------
    eigenvalues : array_like, shape (p,)
        All the singular values λ̂ⱼ of eq. (3), zeros included, in any order.
    p_over_n : float
        The ratio c of features to samples, with n the size of both halves together.
    count : int
        The number of leading values to correct.

    Returns
    -------
    ndarray, shape (count,)
        The estimates λ̂ⱼᶜ, in the units of `eigenvalues`.

    Examples
    --------
    >>> import rmtlib as rmt
    >>> print(rmt.debias_product_pca([3] + [1] * 100, p_over_n=0.4, count=1).round(2))
    [2.73]
    """
    return _apply_printed_correction(eigenvalues, p_over_n, count, power=2)


def _apply_printed_correction(
    eigenvalues: ArrayLike, p_over_n: float, count: int, power: int
) -> Array:
    """Evaluate both estimators as λⱼ / (1 + power·c·mean of r/(1 − r)), with r = (λₗ/λⱼ)^power."""
    c = check_number("p_over_n", p_over_n)
    values = _check_full_spectrum(eigenvalues, c, power)
    count = check_integer("count", count, 0, values.size - 1)
    if count and values[count - 1] == values[count]:
        raise ValueError(
            f"count = {count} splits a group of equal eigenvalues ({values[count]:g}); "
            "expected a count that ends at a gap"
        )
    sampling_error = np.sqrt(c / values.size)  # 1/√n
    spikes = np.empty(count)
    for j in range(count):
        ratios = values[j + 1 :] / values[j]
        spike_ratios = ratios[: count - j - 1]
        spike_ratios[spike_ratios >= 1 - sampling_error] = 0
        r = ratios**power
        spikes[j] = values[j] / (1 + power * c * np.mean(r / (1 - r)))
    return spikes


def _check_full_spectrum(eigenvalues: ArrayLike, c: float, power: int) -> Array:
    """Return all p values, descending. Reject a list without the zeros that c > 1 implies."""
    values = np.sort(check_eigenvalues("eigenvalues", eigenvalues))[::-1]
    p = values.size
    n = p / c
    typical_value = np.median(values[: max(1, round(n / power))])
    zero_count = int(np.sum(values <= ZERO_TOLERANCE * typical_value))
    if c > 1 and zero_count < MIN_ZERO_SHARE * (p - n) - 1:
        raise ValueError(
            f"eigenvalues lacks its zeros: got {zero_count} among {p} values, but at p_over_n = "
            f"{c:g} a share {1 - 1 / c:.2g} or more is zero. Pad them with zeros to length p."
        )
    if c <= 1 < power * c and zero_count == 0:  # these are product-PCA's n/2 non-zero values
        return np.pad(values, (0, round(p * (power * c - 1))))
    return values


def debias_spikes(values: Array, indices: Array, n: int, power: int) -> Array:
    """Apply the same estimators to the spikes at `indices`, however many; the result descends.

    As printed, the sum runs over the values below the j-th, which push it up. Those above it push
    it down, so here it runs over all the others. The term 1/d of a value at the relative distance
    d is softened to d/(d² + h²), with h the sampling error.
    """
    from scipy.optimize import isotonic_regression

    spikes = np.empty(indices.size)
    for position, j in enumerate(indices):
        r = (np.delete(values, j) / values[j]).clip(max=MAX_RATIO) ** power
        h = power * np.sqrt(2 / n)
        relative_bias = power / n * np.sum(r * (1 - r) / ((1 - r) ** 2 + h**2))
        spikes[position] = values[j] / max(1 + relative_bias, MIN_TRANSFORM)
    return isotonic_regression(spikes, increasing=False).x if spikes.size else spikes
