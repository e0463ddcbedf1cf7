"""Stage 4: choose the rank test that suits the spectrum of one matrix."""

from typing import NamedTuple

import numpy as np

from . import rank_tests
from .covariance import Covariance
from .dependencies import extract_spectrum
from .rank_tests import SampleSpectrum

# A spike is removed before the noise is measured only if it is this many times the largest noise
# value. Removing a direction favours it, by enough to turn a large noise value into a spike.
STRONG_SPIKE_RATIO = 1.5


class RankDecision(NamedTuple):
    """The outcome of a rank test on one scaling of the data."""

    test: str
    rank: int
    threshold: float
    spectrum: SampleSpectrum
    covariance: Covariance

    @property
    def is_white(self) -> bool:
        """Whether the noise within a row is white, or absent, in the original units."""
        return self.test in ("exact", "tracy_widom") and not self.covariance.is_scaled

    @property
    def strong_spike_count(self) -> int:
        """The number of spikes to remove before the noise is measured."""
        values = self.spectrum.values
        return int(np.sum(values[: self.rank] > STRONG_SPIKE_RATIO * values[self.rank]))


def choose_test(covariance: Covariance, design_effect: float = 1.0) -> RankDecision:
    """Apply the first test whose assumption holds, or else return a lower bound as "undecided"."""
    spectrum, has_noise = extract_spectrum(covariance, design_effect)
    if not has_noise:
        return RankDecision("exact", spectrum.values.size, 0.0, spectrum, covariance)

    max_rank = spectrum.values.size
    if covariance.is_scaled:  # then a spike that the fallback misses is one column's own noise
        max_rank = choose_fallback_test(covariance, spectrum).rank

    # A large ratio reveals spikes even where there are too few rows for the Tracy–Widom test.
    ratio = rank_tests.count_spikes_eigenvalue_ratio(spectrum)
    tracy_widom = rank_tests.count_spikes_tracy_widom(spectrum)
    rank, threshold = max(tracy_widom, ratio, key=lambda count: count.rank)
    if rank <= max_rank and rank_tests.is_white_noise(spectrum, rank):
        return RankDecision("tracy_widom", rank, threshold, spectrum, covariance)

    rank, threshold = rank_tests.count_spikes_eigengap(spectrum.values)
    if rank <= max_rank and rank_tests.has_square_root_edge(spectrum.values[rank:]):
        return RankDecision("eigengap", rank, threshold, spectrum, covariance)

    variance = compute_max_noise_variance(covariance, spectrum)
    rank, threshold = rank_tests.count_spikes_known_variance(spectrum, variance)
    return RankDecision("undecided", rank, threshold, spectrum, covariance)


def choose_fallback_test(correlation: Covariance, spectrum: SampleSpectrum) -> RankDecision:
    """Apply parallel analysis, or the eigenvalue ratio test if that finds more spikes."""
    variance = compute_max_noise_variance(correlation, spectrum)
    parallel = rank_tests.count_spikes_parallel_analysis(spectrum, variance)
    ratio = rank_tests.count_spikes_eigenvalue_ratio(spectrum)
    if ratio.rank > parallel.rank:
        return RankDecision("eigenvalue_ratio", *ratio, spectrum, correlation)
    return RankDecision("parallel_analysis", *parallel, spectrum, correlation)


def compute_max_noise_variance(covariance: Covariance, spectrum: SampleSpectrum) -> float:
    """Return an upper bound on the noise variance of an independent column.

    A column's scale is at least the standard deviation of its noise.
    """
    total = covariance.column_count if covariance.is_scaled else spectrum.values.sum()
    return total / spectrum.p
