"""Stage 4: textbook tests of how many eigenvalues stand out of the noise.

Each is a pure function of a spectrum. `rank.py` chooses among them.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..theory.laws import MarchenkoPastur
from ..types import Array

TRACY_WIDOM_99 = 2.0234  # the 99% quantile of the Tracy–Widom law for real data
MAX_SPHERICITY = 9  # four standard deviations of John's statistic, which is N(1, 4) if white
FEW_SPIKES_SHARE = 1 / 8  # of the eigenvalues; removing so few cannot make coloured noise white
MAX_SPIKES_SHARE = 3 / 4  # of the eigenvalues; the rest would be too few to show that it is white
MIN_SEPARATION = 1.5  # times the noise's edge, for the last of more than a few spikes
MIN_SEPARATION_SCALES = 10  # the same in Tracy–Widom scales, which matters for small n

EDGE_WINDOW = 12  # eigenvalues that trace an edge
MIN_EDGE_WINDOW = 5  # fewer cannot give the edge's slope
AIRY_ZEROS = (3 * np.pi / 8 * (4 * np.arange(1, EDGE_WINDOW + 1) - 1)) ** (2 / 3)  # magnitudes
MIN_EIGENGAP = 6  # in scales of the edge; simulated noise exceeds this in 1% of samples
MAX_EDGE_DECAY = 3  # values that fall by this factor within a window are no edge
FLAT_DECAY = 2  # values that fall by less than this factor are one
MIN_DECAY_RATIO = 0.5  # second window over first: 0.7 at an edge, and 0.3 in a power law

MIN_EIGENVALUE_RATIO = 25  # neighbouring noise values are closer, unless n is near p
CHANCE_RATIO_PROBABILITY = 0.005  # that the last two noise values have a larger ratio by chance


class SampleSpectrum(NamedTuple):
    """The non-zero eigenvalues of a covariance, descending, and the shape of the data."""

    values: Array
    n: int
    """The degrees of freedom of the rows."""
    p: int
    """The number of linearly independent columns."""
    design_effect: float = 1.0
    """How many rows are worth one, if they are autocorrelated or unequal (Kish 1965)."""


class SpikeCount(NamedTuple):
    """The number of spikes that a test found, and the threshold that the next value missed."""

    rank: int
    threshold: float


def count_leading_values(values: Array, thresholds: Array) -> SpikeCount:
    """Count the leading `values` that exceed their `thresholds`; the last is always noise."""
    rank = int(np.argmin(np.append(values[:-1] > thresholds[:-1], False)))
    return SpikeCount(rank, float(thresholds[rank]))


def compute_tracy_widom_edge(spectrum: SampleSpectrum) -> tuple[Array, Array]:
    """Return the edge of white noise and its Tracy–Widom scale, for σ² = 1 and r = 0, 1, … spikes.

    Each spike absorbs one row and one column of the noise (Johnstone 2001).
    """
    r = np.arange(spectrum.values.size)
    n = (spectrum.n - r) / spectrum.design_effect
    c = (spectrum.p - r) / n
    edge = (1 + np.sqrt(c)) ** 2
    return edge, np.cbrt(edge**2 / np.sqrt(c) / n**2)


def count_spikes_tracy_widom(spectrum: SampleSpectrum) -> SpikeCount:
    """Count the values above the 99% point of white noise (Kritchman and Nadler 2008)."""
    values = spectrum.values
    edge, scale = compute_tracy_widom_edge(spectrum)
    # Estimate σ² from the values below the tested one, which is taken to lie on the edge.
    sums_below = np.append(np.cumsum(values[:0:-1])[::-1], 0)
    counts_below = spectrum.p - np.arange(values.size) - edge
    variances = np.full(values.size, np.inf)
    np.divide(sums_below, counts_below, out=variances, where=counts_below > 0)
    thresholds = variances * (edge + TRACY_WIDOM_99 * scale)
    is_spike = values > thresholds
    # Many equal spikes inflate σ² and mask each other. A spike makes spikes of the values above.
    upper_half = is_spike[: (values.size + 1) // 2]
    is_spike[: np.flatnonzero(upper_half).max(initial=0)] = True
    is_spike[-1] = False
    rank = int(is_spike.argmin())
    last_spike = values[rank - 1] if rank else np.inf
    return SpikeCount(rank, float(min(thresholds[rank], last_spike)))


def is_white_noise(spectrum: SampleSpectrum, rank: int) -> bool:
    """Test whether the values after the first `rank` are white noise (John 1971)."""
    size = spectrum.values.size
    if size <= 2:  # one spike leaves nothing to test
        return True
    if rank > MAX_SPIKES_SHARE * size or rank == size - 1:
        return False
    noise = spectrum.values[rank:] / spectrum.values[rank]
    n = (spectrum.n - rank) / spectrum.design_effect
    p = spectrum.p - rank
    sphericity = n * (p * np.sum(noise**2) / noise.sum() ** 2 - 1) - p
    # The tail of any spectrum looks white if enough is removed, but then no gap is left above it.
    is_credible = rank <= max(1, FEW_SPIKES_SHARE * size)
    if not is_credible:
        edge, scale = compute_tracy_widom_edge(spectrum)
        min_separation = max(MIN_SEPARATION, 1 + MIN_SEPARATION_SCALES * scale[rank] / edge[rank])
        is_credible = compute_separation(spectrum, rank) > min_separation
    return bool(sphericity < MAX_SPHERICITY and is_credible)


def compute_separation(spectrum: SampleSpectrum, rank: int) -> float:
    """Return the last of `rank` spikes, divided by the edge of white noise below it."""
    edge, _ = compute_tracy_widom_edge(spectrum)
    variance = spectrum.values[rank:].sum() / (spectrum.p - rank)
    return float(spectrum.values[rank - 1] / (variance * edge[rank]))


def count_spikes_eigengap(values: Array) -> SpikeCount:
    """Count the values above the last gap that is too wide for a noise edge (Onatski 2010).

    At the square-root edge of any noise, the j-th value lies about scale × `AIRY_ZEROS[j]` below
    the edge. A regression on the values after each candidate gives that scale.
    """
    window = min(EDGE_WINDOW, values.size // 2)
    if window < MIN_EDGE_WINDOW:
        return SpikeCount(0, np.inf)
    logs = np.log(values)
    windows = np.lib.stride_tricks.sliding_window_view(logs, window)[: values.size // 2 + 1]
    design = AIRY_ZEROS[:window] - AIRY_ZEROS[:window].mean()
    scales = -(windows @ design) / (design @ design)
    thresholds = windows[:, 0] + MIN_EIGENGAP * scales
    is_gap = logs[: len(windows) - 1] > thresholds[1:]
    rank = int(np.max(np.flatnonzero(is_gap) + 1, initial=0))
    return SpikeCount(rank, float(np.exp(thresholds[rank])))


def has_square_root_edge(values: Array) -> bool:
    """Test whether the leading values crowd like an edge, unlike a steep decay or a power law."""
    if values.size < 2 * EDGE_WINDOW:
        return False
    first, middle, last = np.log(values[[0, EDGE_WINDOW - 1, 2 * EDGE_WINDOW - 1]])
    decay = first - middle
    is_flat = decay < np.log(FLAT_DECAY)
    keeps_decaying = middle - last > MIN_DECAY_RATIO * decay
    return bool(is_flat or (decay < np.log(MAX_EDGE_DECAY) and keeps_decaying))


def count_spikes_known_variance(spectrum: SampleSpectrum, variance: float) -> SpikeCount:
    """Count the values above the 99% point of white noise of this `variance` (Johnstone 2001).

    If `variance` is at least that of the noise, the count is a lower bound on the rank.
    """
    edge, scale = compute_tracy_widom_edge(spectrum)
    return count_leading_values(spectrum.values, variance * (edge + TRACY_WIDOM_99 * scale))


@lru_cache(maxsize=1)  # every scaling of one matrix asks for the same quantiles
def compute_noise_quantiles(n: float, p: int, count: int) -> Array:
    """Return the `count` largest of p typical eigenvalues of white noise with variance 1."""
    return MarchenkoPastur(p_over_n=p / n).ppf(1 - (np.arange(count) + 0.5) / p)


def count_spikes_parallel_analysis(spectrum: SampleSpectrum, variance: float) -> SpikeCount:
    """Count the values above the corresponding ones of uncorrelated columns (Horn 1965).

    The reference values, for columns of this `variance`, are Marchenko–Pastur quantiles in place
    of simulated ones, as in Dobriban and Owen (2019).
    """
    values = spectrum.values
    index = np.arange(values.size)
    n = spectrum.n / spectrum.design_effect
    quantiles = compute_noise_quantiles(n, spectrum.p, values.size)
    # The first margin reaches the 99% point. The j-th value fluctuates j^(−1/3) times as much.
    edge, scale = compute_tracy_widom_edge(spectrum)
    first_margin = edge[0] + TRACY_WIDOM_99 * scale[0] - quantiles[0]
    thresholds = variance * (quantiles + first_margin / np.cbrt(index + 1))
    return count_leading_values(values, thresholds)


def count_spikes_eigenvalue_ratio(spectrum: SampleSpectrum) -> SpikeCount:
    """Count the values above the last large ratio of neighbours (Ahn and Horenstein 2013)."""
    rank = int(find_large_ratios(spectrum).max(initial=0))
    return SpikeCount(rank, float(MIN_EIGENVALUE_RATIO * spectrum.values[rank]))


def find_large_ratios(spectrum: SampleSpectrum) -> Array:
    """Return each count r for which λᵣ/λᵣ₊₁ is too large for noise."""
    values = spectrum.values
    # The smallest noise value is below x times the next with probability about (4x)^(surplus/2).
    surplus = abs(spectrum.n - spectrum.p) + 1
    chance_ratio = 4 * CHANCE_RATIO_PROBABILITY ** (-2 / surplus)
    min_ratios = np.full(values.size - 1, float(MIN_EIGENVALUE_RATIO))
    min_ratios[-1:] = max(MIN_EIGENVALUE_RATIO, chance_ratio)
    return np.flatnonzero(values[:-1] > min_ratios * values[1:]) + 1
