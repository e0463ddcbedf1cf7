"""Stage 5: the results of `pca` and `product_pca`."""

from functools import cached_property
from typing import ClassVar

import numpy as np

from ..theory.laws import Law, MarchenkoPastur, ProductPCALaw
from ..types import Array
from . import summary
from .decomposition import Decomposition, derived_attribute
from .model_check import follows_model_1
from .observed import ObservedLaw
from .preprocessing import Dataset
from .product_covariance import ProductCovariance
from .rank import NoiseModel, RankEstimate, build_rank_estimate, estimate_noise_model
from .reliability import estimate_spikes, find_signal_components
from .spikes import debias_spikes
from .weights import estimate_fitted_amplitudes


class SpikedFit(Decomposition):
    """A decomposition whose eigenvalues are split into spikes and noise."""

    _law_class: ClassVar[type[Law]]
    _covariance_count: ClassVar[int]  # the number of covariance matrices that are multiplied

    @cached_property
    def _noise_and_signal(self) -> tuple[NoiseModel, Array]:
        noise = estimate_noise_model(self._dataset.covariance, self._given_rank)
        if self._given_rank is not None:
            return noise, np.arange(self._given_rank)
        return noise, find_signal_components(self._get_matrix(), noise.decision)

    @property
    def rank(self) -> int:
        """The number of components that are signal. Pure noise gives 0 in 99% of samples."""
        return self._noise_and_signal[1].size

    @derived_attribute
    def signal(self) -> Array:
        """The indices of the rows of `components` that are signal; usually 0 … rank − 1.

        A component that noisy rows or outliers make is skipped. If `n_components` cuts off some of
        the signal, ``rank_estimate.component_indices`` lists all of it.
        """
        _, indices = self._noise_and_signal
        return indices[indices < self._n_components]

    @derived_attribute
    def rank_estimate(self) -> RankEstimate:
        """The test that decided the rank, and what it saw."""
        return build_rank_estimate(*self._noise_and_signal)

    @derived_attribute
    def noise_variance(self) -> float:
        """The mean noise variance of an entry. Constant columns are left out."""
        noise, _ = self._noise_and_signal
        return float(noise.row_variances.mean())

    @derived_attribute
    def debiased_eigenvalues(self) -> Array:
        """The estimate of each population spike, descending. Shape (rank,).

        It is eq. (8) or Bai and Ding's estimate, summed over all the other eigenvalues. Those
        assume identically distributed rows, so heteroscedastic rows get θ² + σ̄² instead.
        """
        return self._compute_debiased_eigenvalues()

    def _compute_debiased_eigenvalues(self) -> Array:
        noise, indices = self._noise_and_signal
        covariance = self._dataset.covariance
        n = len(covariance.Z) - self._covariance_count * covariance.center
        values = self._get_matrix().values
        homoscedastic = debias_spikes(values, indices, n, self._covariance_count)
        if indices.size == 0:
            return homoscedastic
        if self._has_better_weighting():
            weighted = noise.decision.covariance
            signal_variances = estimate_fitted_amplitudes(weighted, noise)[: indices.size] ** 2
            n = round(weighted.weights.sum() ** 2 / np.sum(weighted.weights**2))
        elif np.ptp(noise.inlier_variances) == 0:
            return homoscedastic
        else:
            if self._given_rank is None:  # product-PCA needs PCA's indices here
                indices = find_signal_components(covariance, noise.decision, 0)[: indices.size]
            signal_variances = estimate_spikes(covariance, indices, noise.decision).signal_variances
        separated = debias_spikes(signal_variances, np.arange(indices.size), n, power=1)
        # Unequal rows only add bias, so the first estimate is an upper bound. It is the better one
        # for a spike along columns of little noise.
        return np.minimum(separated + noise.inlier_variances.mean(), homoscedastic)

    @derived_attribute
    def law(self) -> Law | ObservedLaw:
        """The law of the eigenvalues that are not signal.

        It is that of Theorem 4 if the noise is white, and otherwise the observed distribution.
        """
        noise, indices = self._noise_and_signal
        covariance = self._dataset.covariance
        values = self._get_matrix().values
        noise_variance = noise.row_variances.mean()
        if noise_variance == 0 or values.size == indices.size:
            raise ValueError("the fit has no noise law: X has no variance beyond its spikes")
        decision = noise.decision
        is_independent = decision.covariance is covariance and decision.spectrum.design_effect == 1
        if not (decision.is_white and is_independent):
            values = np.pad(values, (0, covariance.column_count - values.size))
            return ObservedLaw(np.delete(values, indices))
        # Each spike absorbs a column of the noise, and a row in each covariance matrix.
        extra_means = (self._covariance_count - 1) * covariance.center
        n = max(decision.spectrum.n - extra_means - self._covariance_count * indices.size, 1)
        p = max(decision.spectrum.p - indices.size, 1)
        variance = noise_variance * n / (covariance.degrees_of_freedom - extra_means)
        return self._law_class(p_over_n=p / n, population=variance)

    def _has_better_weighting(self) -> bool:
        """Test whether the rank test's weighted rows estimate the signal better than all rows."""
        noise, _ = self._noise_and_signal
        is_reweighted = noise.decision.covariance is not self._dataset.covariance
        has_all_spikes = noise.rank <= noise.decision.spectrum.values.size
        return is_reweighted and has_all_spikes and follows_model_1(noise)

    def _describe_spikes(self) -> dict[str, str]:
        """Return the summary's lines about the spikes."""
        _, indices = self._noise_and_signal
        return {
            "sample spikes": summary.format_values(self._get_matrix().values[indices]),
            "de-biased": summary.format_values(self._compute_debiased_eigenvalues()),
        }

    def __repr__(self) -> str:
        noise, indices = self._noise_and_signal
        lines = {
            "rank": summary.describe_rank(indices.size, noise, self._given_rank),
            "noise variance": f"{noise.row_variances.mean():.4g}",
            **self._describe_spikes(),
        }
        if (indices != np.arange(indices.size)).any():
            lines["components"] = summary.format_values(indices + 1, "d")
        notes = summary.describe_noise(noise, indices)
        notes += summary.describe_components(self._dataset, self._get_matrix(), noise, indices)
        return summary.format_summary(self.method, self._dataset, lines, notes)


class Fit(SpikedFit):
    """The result of `pca`. Print it for a summary, and pass it to `plot_fit` for the evidence.

    Parameters
    ----------
    dataset, n_components, given_rank : object
        Internal. To get a fit, call `pca`.

    Examples
    --------
    >>> import rmtlib as rmt
    >>> fit = rmt.pca(rmt.sample_spiked(n=400, p=200, spikes=[20, 4], rng=0).X)
    >>> print(fit.rank, fit.recovery.round(1), fit.denoising_factors.round(1))
    2 [1.  0.8] [0.9 0.6]
    """

    method = "PCA"
    _law_class = MarchenkoPastur
    _covariance_count = 1

    @derived_attribute
    def recovery(self) -> Array:
        """The estimated squared cosine of each signal component with the true subspace.

        Shape (rank,). It assumes no noise law, only signal directions that are unrelated to the
        noise's own, and is rough below 0.5.
        """
        return self._estimate_recovery()

    @derived_attribute
    def denoising_factors(self) -> Array:
        """What to multiply the fitted rows' signal scores by, for the least squared error.

        Shape (rank,). These are the optimal shrinkage factors of Nadakuditi (2014).
        """
        noise, indices = self._noise_and_signal
        return estimate_spikes(self._dataset.covariance, indices, noise.decision).denoising_factors

    def _estimate_recovery(self) -> Array:
        noise, indices = self._noise_and_signal
        covariance = self._dataset.covariance
        if indices.size == 0 or not self._has_better_weighting():
            return estimate_spikes(covariance, indices, noise.decision).recovery
        # A component's error is that of the weighted components, plus its own distance from them.
        weighted = noise.decision.covariance
        accuracies = estimate_spikes(weighted, np.arange(noise.rank), noise.decision).recovery
        components = covariance.compute_vectors(indices[-1] + 1)[indices]
        return (components @ weighted.compute_vectors(noise.rank).T) ** 2 @ accuracies

    def _describe_spikes(self) -> dict[str, str]:
        lines = super()._describe_spikes()
        _, indices = self._noise_and_signal
        if indices.size:
            values = self._dataset.covariance.values
            lines["variance share"] = summary.format_values(values[indices] / values.sum(), ".1%")
            lines["recovery"] = summary.format_values(self._estimate_recovery(), ".2f")
        return lines


class ProductFit(SpikedFit):
    """The result of `product_pca`. Its `eigenvalues` are the singular values λ̂ⱼ of eq. (3).

    Parameters
    ----------
    dataset, n_components, given_rank, product : object
        Internal. To get a fit, call `product_pca`.
    halves : tuple of two ndarray of int
        The indices of the rows in each half, kept as the attribute `halves`.

    Examples
    --------
    >>> import rmtlib as rmt
    >>> fit = rmt.product_pca(rmt.sample_spiked(n=400, p=200, spikes=[20, 4], rng=0).X)
    >>> print(fit.rank, [half.size for half in fit.halves])
    2 [200, 200]
    """

    method = "Product-PCA"
    _law_class = ProductPCALaw
    _covariance_count = 2

    def __init__(
        self,
        dataset: Dataset,
        n_components: int,
        given_rank: int | None,
        product: ProductCovariance,
        halves: tuple[Array, Array],
    ) -> None:
        super().__init__(dataset, n_components, given_rank)
        self._product = product
        self.halves = halves

    def _get_matrix(self) -> ProductCovariance:
        return self._product
