"""Stage 4 for weighted PCA: the amplitudes of model (1) of paper 2, and the weights they imply."""

from dataclasses import dataclass

import numpy as np

from ..theory.amplitudes import estimate_amplitudes
from ..theory.recovery import optimal_weights, predict_recovery
from ..types import Array
from .covariance import Covariance
from .faint_spikes import NoiseLevels, group_noise_levels
from .model_check import find_reference_variance, has_stronger_signal_in_noisy_rows
from .rank import NoiseModel
from .sample_covariance import SampleCovariance


@dataclass(frozen=True)
class WeightedModel:
    """Model (1) as estimated from the data."""

    noise: NoiseModel
    amplitudes: Array
    weights: Array
    """Shape (n,): the learnt weights, with mean 1."""
    covariance: SampleCovariance
    """The covariance under those weights."""
    model_violation: str
    """Why model (1) does not describe the data, or "" if it does."""


def estimate_weighted_model(
    sample: SampleCovariance, noise: NoiseModel, n_components: int
) -> WeightedModel:
    """Estimate the weights that are best for the weakest spike, and the amplitudes under them."""
    model_violation = "" if noise.decision.is_white else "within a row, the noise is not white"
    variances = noise.inlier_variances
    weights = np.ones(variances.size)
    if noise.rank and np.ptp(variances) > 0:  # with no spike, the clean rows may just be empty
        if has_stronger_signal_in_noisy_rows(noise):
            model_violation = model_violation or "the noisier rows have a stronger signal too"
            variances = variances.clip(min=find_reference_variance(noise))
        pilot = noise.decision.covariance
        if pilot.is_scaled:
            pilot = sample.reweight_rows(pilot.weights, noise.inlier_rows)
        weakest = estimate_fitted_amplitudes(pilot, noise)[-1]
        weights = optimal_weights(amplitude=weakest, variances=variances)

    weights *= len(sample.Z) / weights.sum()
    divisor_ratio = (weights.size - sample.center) / sample.degrees_of_freedom
    covariance = sample.reweight_rows(weights * divisor_ratio, noise.inlier_rows, n_components)
    amplitudes = estimate_fitted_amplitudes(covariance, noise)
    row_weights = expand_weights(weights, noise)
    return WeightedModel(noise, amplitudes, row_weights, covariance, model_violation)


def expand_weights(inlier_weights: Array, noise: NoiseModel) -> Array:
    """Return the weights of all rows. Outliers get 0, and duplicates share one weight."""
    inverse = noise.unique.inverse
    unique_weights = np.zeros(noise.unique.indices.size)
    unique_weights[noise.inliers] = inlier_weights
    return (unique_weights / np.bincount(inverse))[inverse]


def build_noise_levels(weights: Array, variances: Array, noise: NoiseModel) -> NoiseLevels:
    """Return Theorem 1's arguments for these rows. Each spike absorbs a dimension of the noise."""
    n = weights.size - noise.decision.covariance.center
    d = max(noise.decision.spectrum.p - noise.rank, 1)
    return group_noise_levels(weights, variances, n / d)


def estimate_fitted_amplitudes(covariance: Covariance, noise: NoiseModel) -> Array:
    """Return the θᵢ for which Theorem 1 gives the leading eigenvalues of `covariance`."""
    values = covariance.values[: noise.rank]
    values = np.pad(values, (0, noise.rank - values.size))
    variances = noise.inlier_variances
    if not variances.any():
        return np.sqrt(values)
    return estimate_amplitudes(values, *build_noise_levels(covariance.weights, variances, noise))


def forecast_recovery(model: WeightedModel, weights: Array) -> Array:
    """Return Theorem 1's |⟨ûᵢ, ũᵢ⟩|² under `weights`, shape (n,); NaN if model (1) is violated."""
    noise = model.noise
    if model.model_violation:
        return np.full(noise.rank, np.nan)
    if not noise.unique_variances.any():
        return np.ones(noise.rank)
    unique_weights = np.bincount(noise.unique.inverse, weights)
    levels = build_noise_levels(unique_weights, noise.unique_variances, noise)
    return predict_recovery(amplitude=model.amplitudes, **levels._asdict()).component
