"""Stage 4: spikes that only the cleanest rows reveal, under model (1) of paper 2.

Inverse-variance weights whiten the noise, but the weights of `optimal_weights` detect more.
"""

from typing import NamedTuple

import numpy as np

from ..theory.noise_edge import compute_noise_edge
from ..theory.recovery import optimal_weights
from ..types import Array
from .covariance import Covariance
from .dependencies import extract_spectrum
from .rank_choice import RankDecision
from .rank_tests import TRACY_WIDOM_99

MIN_GAIN = 1.3  # in θ⁴ over inverse variances; less moves the threshold of θ by under 7%
LEVEL_COUNT = 60  # bins of the log variance and of the log weight; finer ones change no result
MIN_RELATIVE_LEVEL = 1e-30  # of the largest; stands for a weight of zero under the logarithm


class NoiseLevels(NamedTuple):
    """The arguments c, σₗ², pₗ and ωₗ of Theorem 1."""

    n_over_d: float
    variances: Array
    proportions: Array
    weights: Array


def group_noise_levels(weights: Array, variances: Array, n_over_d: float) -> NoiseLevels:
    """Merge the rows of nearly equal variance and weight into the levels of Theorem 1."""
    levels = np.zeros(weights.size, int)
    for quantity in variances, weights:
        logs = np.log(np.maximum(quantity, MIN_RELATIVE_LEVEL * quantity.max()))
        bins = (logs - logs.min()) * (LEVEL_COUNT / max(np.ptp(logs), 1))
        levels = (LEVEL_COUNT + 1) * levels + bins.astype(int)
    counts = np.bincount(levels)
    used = np.flatnonzero(counts)
    return NoiseLevels(
        n_over_d=n_over_d,
        variances=np.bincount(levels, variances)[used] / counts[used],
        proportions=counts[used] / weights.size,
        weights=np.bincount(levels, weights)[used] / counts[used],
    )


def compute_min_detectable_amplitude(variances: Array, n_over_d: float) -> float:
    """Return the weakest θ that any weights can detect, the root of c Σ pₗθ⁴/σₗ⁴ = 1."""
    precisions = variances.min() / variances  # at most 1, so the square cannot overflow
    return float(np.sqrt(variances.min()) * (n_over_d * np.mean(precisions**2)) ** -0.25)


def count_faint_spikes(
    decision: RankDecision, variances: Array, sample: Covariance, rows: Array
) -> RankDecision:
    """Continue a Tracy–Widom test on `rows` of `sample`, weighted for the faintest signal."""
    precisions = variances.min() / variances
    if np.mean(precisions**2) < MIN_GAIN * precisions.mean() ** 2:
        return decision
    n = decision.spectrum.n / decision.spectrum.design_effect
    amplitude = compute_min_detectable_amplitude(variances, n / decision.spectrum.p)
    weights = optimal_weights(amplitude=amplitude, variances=variances)
    covariance = sample.reweight_rows(weights, rows)
    spectrum, _ = extract_spectrum(covariance, decision.spectrum.design_effect)
    for rank in range(decision.rank, spectrum.values.size // 2 + 1):
        d = spectrum.p - rank
        edge, scale = compute_noise_edge(*group_noise_levels(weights, variances, n / d), d)
        calibration = spectrum.values[rank:].sum() / d / np.mean(weights * variances)
        threshold = calibration * (edge + TRACY_WIDOM_99 * scale)
        if spectrum.values[rank] <= threshold:
            faint = RankDecision("tracy_widom", rank, threshold, spectrum, covariance)
            return faint if rank > decision.rank else decision
    return decision
