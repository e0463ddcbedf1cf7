"""Stage 5: the result of `weighted_pca`."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from ..types import Array
from . import summary
from .decomposition import Decomposition, derived_attribute
from .preprocessing import Dataset
from .rank import RankEstimate, build_rank_estimate, estimate_noise_model
from .weights import WeightedModel, estimate_weighted_model, forecast_recovery

ROUGH_FORECAST = 0.5  # below this recovery, the limit is approached slowly
MIN_AMPLITUDE_GAP = 2.5  # standard errors of a log amplitude; closer components mix


class WeightedFit(Decomposition):
    """The result of `weighted_pca`: a PCA of Σ ωᵢxᵢxᵢᵀ/n, with the parameters of model (1).

    Parameters
    ----------
    dataset, n_components, given_rank, given : object
        Internal. To get a fit, call `weighted_pca`.

    Examples
    --------
    >>> import rmtlib as rmt
    >>> noise = dict(counts=[500, 500], variances=[0.1, 3.25])
    >>> fit = rmt.weighted_pca(rmt.sample_heteroscedastic(d=100, amplitudes=[1], **noise, rng=0).Y)
    >>> print(fit.rank, fit.amplitudes.round(1), fit.recovery.round(2))
    1 [1.] [0.98]
    """

    method = "Weighted PCA"

    def __init__(
        self,
        dataset: Dataset,
        n_components: int,
        given_rank: int | None,
        given: tuple[Array, Dataset] | None,
    ) -> None:
        """`given` holds the user's weights, and the dataset under them."""
        super().__init__(dataset, n_components, given_rank)
        self._given = given

    @cached_property
    def _model(self) -> WeightedModel:
        covariance = self._dataset.covariance
        noise = estimate_noise_model(covariance, self._given_rank)
        n_components = 0 if self._given else self._n_components
        return estimate_weighted_model(covariance, noise, n_components)

    def _get_decomposed_dataset(self) -> Dataset:
        if self._given:
            return self._given[1]
        dataset = self._dataset
        covariance = self._model.covariance
        mean = dataset.mean.copy()
        mean[dataset.is_varying] = covariance.offset * dataset.scale[dataset.is_varying]
        return replace(dataset, covariance=covariance, mean=mean)

    def _get_weights(self) -> Array:
        return self._given[0] if self._given else self._model.weights

    @property
    def rank(self) -> int:
        """The number of components that the best weights can find, even if PCA cannot."""
        return self._model.noise.rank

    @derived_attribute
    def rank_estimate(self) -> RankEstimate:
        """The test that decided the rank, and what it saw."""
        return build_rank_estimate(self._model.noise, np.arange(self.rank))

    @derived_attribute
    def weights(self) -> Array:
        """As given, or else the best ones for the weakest component, with mean 1. Shape (n,)."""
        return self._get_weights().copy()

    @derived_attribute
    def noise_variances(self) -> Array:
        """Each row's noise variance ηᵢ². Shape (n,)."""
        return self._model.noise.row_variances

    @derived_attribute
    def amplitudes(self) -> Array:
        """The θᵢ for which Theorem 1 gives the observed eigenvalues. Shape (rank,)."""
        return self._model.amplitudes.copy()

    @derived_attribute
    def recovery(self) -> Array:
        """Theorem 1's forecast of |⟨ûᵢ, ũᵢ⟩|², or NaN outside model (1). Shape (rank,)."""
        return forecast_recovery(self._model, self._get_weights())

    @derived_attribute
    def unweighted_recovery(self) -> Array:
        """The same forecast for plain PCA. Shape (rank,)."""
        return forecast_recovery(self._model, np.ones(self._get_weights().size))

    def __repr__(self) -> str:
        model = self._model
        weights = self._get_weights()
        variances = model.noise.row_variances
        effective_count = weights.sum() ** 2 / (weights @ weights)
        origin = "as given" if self._given else "learnt"
        lines = {
            "rank": summary.describe_rank(self.rank, model.noise, self._given_rank),
            "row variances": f"{summary.format_range(variances)}, mean {variances.mean():.3g}",
            "weights": f"{origin}, worth {effective_count:,.0f} of the {weights.size:,} rows",
            "amplitudes": summary.format_values(model.amplitudes, ".3g"),
        }
        notes = []
        if model.model_violation:
            notes.append(f"No forecast of the recovery: {model.model_violation}.")
        elif self.rank:
            recovery = forecast_recovery(model, weights)
            unweighted = forecast_recovery(model, np.ones(weights.size))
            lines["recovery"] = summary.format_values(recovery, ".2f") + " (forecast)"
            lines["with no weights"] = summary.format_values(unweighted, ".2f")
            if recovery.min() < ROUGH_FORECAST:
                notes.append(
                    f"A forecast under {ROUGH_FORECAST} is near the transition, and rough."
                )
            min_ratio = np.exp(MIN_AMPLITUDE_GAP / np.sqrt(effective_count))
            if (model.amplitudes[:-1] < min_ratio * model.amplitudes[1:]).any():
                notes.append("Components of close amplitudes mix: the forecast is for their span.")
        dataset = self._get_decomposed_dataset()
        notes += summary.describe_weighted_components(dataset, model.noise)
        return summary.format_summary(self.method, self._dataset, lines, notes)
