"""Stage 4: does every row hold the same signal, as model (1) of paper 2 says?

If not, the rows that seem cleanest may only be the emptiest, such as those filled in with a mean.
"""

import numpy as np

from ..types import Array
from .noise import CRITICAL_Z
from .rank import NoiseModel
from .reliability import estimate_spikes

MIN_SIGNAL_RATIO = 1.5  # of noisy rows over clean ones; a smaller excess barely moves a forecast
CUSUM_95 = 1.22  # the one-sided 95% point of a Brownian bridge's maximum


def follows_model_1(noise: NoiseModel) -> bool:
    """Test whether the rows that the rank test saw have white noise and a common signal."""
    if not noise.decision.is_white:
        return False
    return np.ptp(noise.inlier_variances) == 0 or not has_stronger_signal_in_noisy_rows(noise)


def compute_held_out_energies(noise: NoiseModel) -> Array:
    """Return the rows' squared scores summed over the spikes, as if each row were held out.

    A row pulls a component towards itself, which inflates its score by ψ(λ)/λ (Lee, Zou and
    Wright 2010). The rows come in order of rising noise variance.
    """
    covariance = noise.decision.covariance
    indices = np.arange(min(noise.rank, noise.decision.spectrum.values.size))
    inflation = estimate_spikes(covariance, indices, noise.decision).score_inflation
    scores = covariance.compute_leading_scores(indices.size) / inflation[:, None]
    return (np.sum(scores**2, axis=0) / covariance.weights)[np.argsort(noise.inlier_variances)]


def has_stronger_signal_in_noisy_rows(noise: NoiseModel) -> bool:
    """Compare the signal of the cleanest rows with that of the rest, at every split."""
    energies = compute_held_out_energies(noise)
    variances = np.sort(noise.inlier_variances)
    noise_energies = noise.rank * variances
    common_signal = max(np.average(energies - noise_energies, weights=1 / variances), 0)
    ratios = energies / (common_signal + noise_energies)
    sums = np.cumsum(ratios)
    clean_counts = np.arange(1, variances.size)
    noisy_counts = variances.size - clean_counts
    clean_means = sums[:-1] / clean_counts
    noisy_means = (sums[-1] - sums[:-1]) / noisy_counts
    # The ratios are nearly χ² variables, so the cube root of their mean is nearly normal.
    spikes = noise.decision.spectrum.values[: noise.rank] / noise.decision.spectrum.values[0]
    ratio_variance = 2 * (spikes @ spikes) / spikes.sum() ** 2
    standard_errors = np.sqrt(ratio_variance * (1 / clean_counts + 1 / noisy_counts)) / 3
    is_significant = np.cbrt(noisy_means) - np.cbrt(clean_means) > CRITICAL_Z * standard_errors
    return bool((is_significant & (noisy_means > MIN_SIGNAL_RATIO * clean_means)).any())


def find_reference_variance(noise: NoiseModel) -> float:
    """Return the noise variance below which a row earns no more weight.

    In order of rising variance, the rows that are clean for lack of signal end where the
    cumulative deficit of the signal-to-noise ratio peaks (the CUSUM estimate of a change point).
    The reference is the median of the others, unless the clean rows do have the better ratio.
    """
    variances = np.sort(noise.inlier_variances)
    ratios = compute_held_out_energies(noise) / variances
    ranks = np.argsort(np.argsort(ratios))  # a nearly empty row can have any ratio
    deficits = np.cumsum(ranks.mean() - ranks)
    critical_value = CUSUM_95 * ranks.std() * np.sqrt(ranks.size)
    if deficits.max() > critical_value:
        return float(np.median(variances[deficits.argmax() :]))
    has_surplus = -deficits.min() > critical_value
    return float(variances[0] if has_surplus else np.median(variances))
