"""Stage 4: how many rows are worth one, where they are autocorrelated or remain unequal."""

import numpy as np

from ..types import Array
from .noise import CRITICAL_Z, compute_residual
from .rank_choice import RankDecision

MIN_AUTOCORRELATION = 0.1  # less barely widens the spectrum
MAX_SAMPLE_ROWS = 4096  # these rows suffice to estimate the autocorrelation function
MAX_SAMPLE_COLUMNS = 200  # and so do these columns
LEADING_SHARE = 1 / 8  # of the components; in sorted rows, only these are autocorrelated
WINSORIZING_QUANTILE = 0.95  # the few rows above it are the outlier stage's concern


def estimate_autocorrelation_time(decision: RankDecision) -> float:
    """Return 1 + 2 Σ ρₖ for the autocorrelations ρₖ of the noise along the rows; 1 if none."""
    if decision.test == "eigengap" and decision.spectrum.design_effect == 1:
        return 1.0  # that test allows for any correlation by itself
    rank = decision.strong_spike_count
    size = decision.spectrum.values.size
    leading_count = min(max(rank, int(LEADING_SHARE * size)) + 1, size - 1)
    if not (is_autocorrelated(decision, rank) and is_autocorrelated(decision, leading_count)):
        return 1.0
    residual = sample_residual(decision, rank)
    n = len(residual)
    power = np.sum(abs(np.fft.rfft(residual, 2 * n, axis=0)) ** 2, axis=1)
    autocovariances = np.fft.irfft(power)[:n]
    correlations = autocovariances[1:] / autocovariances[0]
    lag_count = np.argmax(correlations < MIN_AUTOCORRELATION)
    return float(1 + 2 * correlations[:lag_count].sum())


def sample_residual(decision: RankDecision, rank: int) -> Array:
    """Return the first rows and evenly spaced columns of the residual of `rank` components."""
    step = 1 + decision.covariance.column_count // MAX_SAMPLE_COLUMNS
    columns = slice(None, None, step)
    return compute_residual(decision.covariance, rank, slice(MAX_SAMPLE_ROWS), columns)


def is_autocorrelated(decision: RankDecision, rank: int) -> bool:
    """Test whether neighbouring rows are correlated once `rank` components are removed."""
    residual = sample_residual(decision, rank)
    standard_error = 1 / np.sqrt(len(residual) * min(decision.spectrum.p - rank, residual.shape[1]))
    min_correlation = max(MIN_AUTOCORRELATION, CRITICAL_Z * standard_error)
    lagged_product = np.einsum("ij,ij", residual[1:], residual[:-1])
    return bool(lagged_product > min_correlation * np.einsum("ij,ij", residual, residual))


def estimate_kurtosis_factor(variances: Array, degrees_of_freedom: float) -> float:
    """Return E v²/(E v)² of the rows' true variances v, from their estimates; at least 1."""
    winsorized = variances.clip(max=np.quantile(variances, WINSORIZING_QUANTILE))
    if not winsorized.any():
        return 1.0
    chi_square_factor = 1 + 2 / degrees_of_freedom
    return float(max(1, np.mean((winsorized / winsorized.mean()) ** 2) / chi_square_factor))
