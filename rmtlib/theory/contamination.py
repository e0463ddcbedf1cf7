"""Section 3 of paper 1: the effect of outliers on the matrix that each method estimates."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..types import Array, ArrayEqualityMixin
from ..validation.arrays import check_nonnegative, check_vector
from ..validation.limits import MAX_ENTRIES, MAX_SQUARED
from ..validation.scalars import check_integer, check_number
from .closed_forms import SimpleSpikedModel


def outlier_factors(*, p_over_n: ArrayLike) -> tuple[Array, Array]:
    """Compute the factors that set how large an outlier must be to become a spike.

    These are the critical values of Figure 2(b) in paper 1, from eqs. (16) and (12).

    Parameters
    ----------
    p_over_n : array_like
        The ratio c ≥ 0 of columns to rows.

    Returns
    -------
    product_factor : ndarray or float
        Product-PCA's factor, (c + √(c² + 4c))/2.
    pca_factor : ndarray or float
        PCA's factor, √c.

    Examples
    --------
    >>> import rmtlib as rmt
    >>> print(*rmt.outlier_factors(p_over_n=2.25))
    3.0 1.5
    """
    c = check_nonnegative("p_over_n", p_over_n, max_value=MAX_SQUARED)
    return np.sqrt(c) * _compute_gain(c), np.sqrt(c)


def _compute_gain(c: Array | float) -> Array:
    """Compute the ratio of product-PCA's outlier factor to PCA's, as in eq. (19)."""
    return (np.sqrt(c) + np.sqrt(c + 4)) / 2


def tradeoff_ratio(*, p_over_n: ArrayLike) -> Array:
    """Compute ρ(c) of eq. (21) in paper 1: product-PCA's gain in robustness over its cost.

    The gain is the ratio of the two `outlier_factors`. The cost is the ratio λ*/λ′ of the spike
    thresholds. By Proposition 1, ρ increases with c from ρ(0) = 1.

    Parameters
    ----------
    p_over_n : array_like
        The ratio c ≥ 0 of columns to rows.

    Returns
    -------
    ndarray or float
        The ratio ρ(c), in the shape of `p_over_n`.

    Examples
    --------
    >>> import rmtlib as rmt
    >>> rmt.tradeoff_ratio(p_over_n=[0, 0.4, 2]).round(3)
    array([1.   , 1.349, 1.834])
    """
    c = check_nonnegative("p_over_n", p_over_n)
    model = SimpleSpikedModel(p_over_n=c)
    return _compute_gain(c) / (model.product_threshold / model.pca_threshold)


@dataclass(frozen=True, eq=False)
class ContaminatedCovariance(ArrayEqualityMixin):
    """The matrix that one method estimates under `Contamination`: eq. (11) or (15) of paper 1.

    Its eigenvectors are the signal γ₁, the outlier directions ν₁ … ν_K, and their complement Q.

    Parameters
    ----------
    signal : float
        The eigenvalue along γ₁.
    outliers : ndarray, shape (K,)
        The eigenvalue along each νₖ.
    bulk : float
        The eigenvalue on Q: the contaminated σ².
    spiked_above : ndarray, shape (K,)
        The effect size ηₖ above which νₖ separates from the bulk: eq. (12) or (16).
    leading_above : ndarray, shape (K,)
        The effect size ηₖ above which the eigenvalue of νₖ exceeds that of γ₁: eq. (14) or (18).
    target_rank : int
        The number of distant spikes, outliers included: eq. (13) or (17), with r = 1.

    Examples
    --------
    >>> import rmtlib as rmt
    >>> model = rmt.Contamination(p_over_n=1, spike=4, epsilon=0.1, effects=[20], in_first_half=1)
    >>> model.pca.matrix(3)
    array([[3.6, 0. , 0. ],
           [0. , 2.9, 0. ],
           [0. , 0. , 0.9]])
    """

    signal: float
    outliers: Array
    bulk: float
    spiked_above: Array
    leading_above: Array
    target_rank: int

    def matrix(self, p: int) -> Array:
        """Build the matrix, with γ₁, ν₁ … ν_K as the first coordinate axes.

        Parameters
        ----------
        p : int
            The dimension, at least K + 1.

        Returns
        -------
        ndarray, shape (p, p)
            The diagonal matrix of eq. (11) or (15).
        """
        spike_count = 1 + self.outliers.size
        p = check_integer("p", p, spike_count, math.isqrt(MAX_ENTRIES))
        bulk = np.full(p - spike_count, self.bulk)
        return np.diag(np.r_[self.signal, self.outliers, bulk])


class Contamination:
    """The one-spike model (9) of paper 1, with K orthogonal outliers as in eq. (10).

    Parameters
    ----------
    p_over_n : float
        The ratio c of columns to rows.
    spike : float
        The signal eigenvalue λ₁. As in eq. (9), σ² = 1 and λ₁ > λ*.
    epsilon : float
        The fraction ε of the sample that each outlier makes up.
    effects : array_like, shape (K,)
        The effect sizes ηₖ: the outliers' squared norms, in units of σ².
    in_first_half : int
        The number K₁ of outliers in the first half of product-PCA's split. They are the first K₁
        of `effects`.

    Attributes
    ----------
    pca, product : ContaminatedCovariance
        The matrix that each method estimates: eqs. (11)–(14) and eqs. (15)–(18).
    harder_to_spike, harder_to_lead : ndarray of bool, shape (K,)
        Conditions (19) and (20): whether outlier k needs a larger η under product-PCA than under
        PCA, to become a spike and to become the leading component. With `in_first_half` = K they
        are the worst case, eq. (22).

    Examples
    --------
    The outlier adds a spike to PCA's matrix, and none to product-PCA's:

    >>> import rmtlib as rmt
    >>> model = rmt.Contamination(p_over_n=1, spike=4, epsilon=0.1, effects=[10], in_first_half=1)
    >>> model.pca.target_rank, model.product.target_rank
    (2, 1)
    """

    def __init__(
        self,
        *,
        p_over_n: float,
        spike: float,
        epsilon: float,
        effects: ArrayLike,
        in_first_half: int,
    ) -> None:
        c = check_number("p_over_n", p_over_n)
        lam = check_number("spike", spike)
        epsilon = check_number("epsilon", epsilon)
        eta = check_vector("effects", effects)
        K = eta.size
        K1 = check_integer("in_first_half", in_first_half, 0, K)
        threshold = SimpleSpikedModel(p_over_n=c).product_threshold
        if lam <= threshold:
            raise ValueError(f"spike must exceed λ* = {threshold:.4f}, as in eq. (9), got {lam:g}")
        max_half_count = max(K1, K - K1)
        if 2 * max_half_count * epsilon >= 1:
            raise ValueError(
                f"epsilon must be below {0.5 / max_half_count:g}, at which {max_half_count} "
                f"outlier(s) fill one half of the sample, got {epsilon:g}"
            )
        self._parameters = dict(
            p_over_n=c, spike=lam, epsilon=epsilon, effects=eta.tolist(), in_first_half=K1
        )
        product_factor, pca_factor = outlier_factors(p_over_n=c)

        clean_fraction = 1 - K * epsilon
        spiked_above = np.full(K, clean_fraction / epsilon * pca_factor)
        self.pca = ContaminatedCovariance(
            signal=clean_fraction * lam,
            outliers=clean_fraction + epsilon * eta,
            bulk=clean_fraction,
            spiked_above=spiked_above,
            leading_above=np.full(K, clean_fraction / epsilon * (lam - 1)),
            target_rank=1 + int(np.sum(eta > spiked_above)),
        )

        # For each outlier, the clean fraction of the half that holds it, and of the other half.
        own_half_count = np.where(np.arange(K) < K1, K1, K - K1)
        own_fraction = 1 - 2 * epsilon * own_half_count
        other_fraction = 1 - 2 * epsilon * (K - own_half_count)
        bulk = float(np.sqrt(own_fraction[0] * other_fraction[0]))
        spiked_above = own_fraction / epsilon * product_factor
        self.product = ContaminatedCovariance(
            signal=bulk * lam,
            outliers=np.sqrt(other_fraction * (own_fraction + 2 * epsilon * eta)),
            bulk=bulk,
            spiked_above=spiked_above,
            leading_above=own_fraction / (2 * epsilon) * (lam**2 - 1),
            target_rank=1 + int(np.sum(eta > spiked_above)),
        )

        self.harder_to_spike = own_fraction / clean_fraction * _compute_gain(c) > 1
        self.harder_to_lead = lam > other_fraction / own_fraction

    def __repr__(self) -> str:
        arguments = ", ".join(f"{name}={value}" for name, value in self._parameters.items())
        return f"Contamination({arguments})"
