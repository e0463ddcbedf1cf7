"""Model (1) of paper 2: its validated parameters, and one sample from it."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..types import Array
from ..validation.arrays import check_real_array, check_vector, round_near_integers
from ..validation.labels import align_by_label
from ..validation.limits import (
    MAX_DIMENSION,
    MAX_SAMPLES,
    MAX_SIMULATION_SCALE,
    MIN_SIMULATION_SCALE,
)
from ..validation.scalars import check_choice, check_integer
from .entries import ENTRY_SAMPLERS, FIELD_DTYPES, sample_entries, sample_random_basis


class Sample(NamedTuple):
    """One draw of model (1) in paper 2, as returned by `sample_heteroscedastic`.

    Samples are rows: Y = (scores * amplitudes) @ basis + noise.

    Parameters
    ----------
    Y : ndarray, shape (n, d)
        The data, ordered by noise level.
    basis : ndarray, shape (k, d)
        The true components ũᵢ, as orthonormal rows.
    scores : ndarray, shape (n, k)
        The true coefficients, of variance 1.
    variances : ndarray, shape (n,)
        The noise variance ηᵢ² of each sample.

    Examples
    --------
    >>> import rmtlib as rmt
    >>> Y, basis, scores, variances = rmt.sample_heteroscedastic(
    ...     d=5, counts=[2, 1], amplitudes=[1], variances=[0.5, 4], rng=0
    ... )
    >>> variances
    array([0.5, 0.5, 4. ])
    """

    Y: Array
    basis: Array
    scores: Array
    variances: Array


@dataclass(frozen=True)
class HeteroscedasticModel:
    """The validated parameters of `simulate_recovery`, for one vector of `counts`."""

    d: int
    counts: Array
    amplitudes: Array
    variances: Array
    weights: Array
    field: str
    entries: str

    @property
    def n(self) -> int:
        """The number of samples."""
        return int(self.counts.sum())

    @property
    def k(self) -> int:
        """The number of components."""
        return self.amplitudes.size

    def draw_sample(self, rng: np.random.Generator) -> Sample:
        """Draw the n × d data matrix, with a random true subspace and no weights."""
        row_variances = np.repeat(self.variances, self.counts)
        basis = sample_random_basis(rng, self.k, self.d, self.field)
        scores = sample_entries(rng, (self.n, self.k), self.field, self.entries)
        Y = sample_entries(rng, (self.n, self.d), self.field, self.entries)
        Y *= np.sqrt(row_variances)[:, None]
        Y += (scores * self.amplitudes) @ basis
        return Sample(Y, basis, scores, row_variances)


def check_model(
    d: int,
    counts: ArrayLike,
    amplitudes: ArrayLike,
    variances: ArrayLike,
    weights: ArrayLike | None = None,
    field: str = "real",
    entries: str = "gaussian",
) -> HeteroscedasticModel:
    """Validate the parameters of model (1), and reject those that give a rank below k."""
    theta = check_vector("amplitudes", amplitudes)
    v = check_vector("variances", variances)
    counts = _check_counts(align_by_label("counts", counts, variances), v.size)
    if weights is None:
        weights = np.ones(v.size)
    w = check_vector("weights", align_by_label("weights", weights, variances), v.size)
    _check_magnitude("amplitudes", theta, power=1)
    _check_magnitude("variances", v, power=2)
    _check_magnitude("weights", w, power=2)

    k = theta.size
    d = check_integer("d", d, k, MAX_DIMENSION)
    check_integer("the sum of counts", counts.sum(), k, MAX_SAMPLES)
    counts = counts.astype(np.int64)
    weighted_count = counts[w > 0].sum()
    if weighted_count < k:
        raise ValueError(
            f"weights must be positive for at least {k} samples, one for each amplitude, "
            f"got {weighted_count}"
        )
    noisy_count = counts[v * w > 0].sum()
    zero_amplitude_count = np.sum(theta == 0)
    if zero_amplitude_count > noisy_count:
        raise ValueError(
            f"amplitudes must have at most as many zeros as there are samples with noise "
            f"({noisy_count}), got {zero_amplitude_count}"
        )
    field = check_choice("field", field, FIELD_DTYPES)
    entries = check_choice("entries", entries, ENTRY_SAMPLERS)
    return HeteroscedasticModel(d, counts, theta, v, w, field, entries)


def _check_counts(counts: ArrayLike, level_count: int) -> Array:
    """Convert `counts` to one non-negative, integer-valued float for each noise level."""
    counts = check_real_array("counts", counts)
    counts = round_near_integers(counts, scale=abs(counts).sum())
    counts = check_vector("counts (one for each variance)", counts, level_count)
    non_integers = counts[counts % 1 > 0]
    if non_integers.size:
        raise ValueError(f"counts must be integers, got {non_integers[0]:.15g}")
    return counts


def _check_magnitude(name: str, values: Array, power: int) -> None:
    """Reject `values`, in units of a standard deviation to `power`, that could overflow."""
    low = MIN_SIMULATION_SCALE**power
    high = MAX_SIMULATION_SCALE**power
    largest = values.max()
    if largest > 0 and not low <= largest <= high:
        raise ValueError(
            f"{name} is too large or too small for 64-bit floats: its maximum must be from "
            f"{low:g} to {high:g}, got {largest:g}"
        )
