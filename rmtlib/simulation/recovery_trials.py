"""Trials of PCA on model (1) of paper 2, by the dense method or by the band sampler.

Both return an array of shape (trials, 3, k), whose middle axis holds the fields of `Recovery`.
"""

import numpy as np
import scipy.linalg

from ..types import Array
from ..validation.arrays import ROUNDING_TOLERANCE
from .band import BandSampler
from .band_eigenpairs import check_eigenvalue_range, find_leading_eigenpairs
from .entries import FIELD_DTYPES
from .heteroscedastic_model import HeteroscedasticModel

# The error of float32 is 1e-7 of the largest eigenvalue, divided by the gaps between the leading
# ones. These bounds on the parameters that shrink the gaps keep a recovery to about four digits.
FLOAT32_MAX_DIMENSION = 2000
FLOAT32_MAX_N_OVER_D = 100
FLOAT32_MAX_SPIKE_RATIO = 30  # of the largest θ² to the smallest θ² plus the noise variance
FLOAT32_MAX_SIGNAL_TO_NOISE = 1000  # of the largest θ² to the noise variance


def run_dense_trials(
    model: HeteroscedasticModel, rng: np.random.Generator, trial_count: int
) -> Array:
    """Draw each trial's data matrix, and decompose the smaller of its two Gram matrices."""
    k = model.k
    eigenvalues = np.empty((trial_count, k))
    overlaps: Array = np.empty((trial_count, k, k), FIELD_DTYPES[model.field])
    row_scales = np.sqrt(np.repeat(model.weights, model.counts))[:, None]
    for trial in range(trial_count):
        Y, basis, _, _ = model.draw_sample(rng)
        Y *= row_scales
        eigenvalues[trial], components = _compute_leading_components(Y, k)
        overlaps[trial] = components @ basis.conj().T
    check_eigenvalue_range(eigenvalues)
    return _measure_recovery(model, eigenvalues, overlaps)


def _compute_leading_components(Y: Array, k: int) -> tuple[Array, Array]:
    """Compute the k largest eigenvalues of Σ yᵢyᵢᴴ over the rows of Y, and eigenvectors as rows."""
    n, d = Y.shape
    # These BLAS routines compute one triangle of a Gram matrix, and need no conjugated copy of Y.
    compute_gram = scipy.linalg.get_blas_funcs("herk" if np.iscomplexobj(Y) else "syrk", [Y])
    gram = compute_gram(1.0, Y.T, trans=0 if n >= d else 2, lower=True)
    index_range = len(gram) - k, len(gram) - 1
    eigenvalues, U = scipy.linalg.eigh(gram, subset_by_index=index_range, check_finite=False)
    U = U[:, ::-1]
    if n < d:
        U = np.linalg.qr(Y.T @ U).Q
    return eigenvalues[::-1], U.T


def run_band_trials(
    model: HeteroscedasticModel, rng: np.random.Generator, trial_count: int
) -> Array:
    """Draw each trial's band matrix, which has the dense distribution for Gaussian entries."""
    # A weight scales a sample's signal and noise alike.
    signal_variances = model.weights * (model.amplitudes[:, None] ** 2 + model.variances)
    noise_variances = model.weights * model.variances
    scale = signal_variances[:, model.counts > 0].max()
    dtype = np.float32 if is_float32_sufficient(model) else FIELD_DTYPES[model.field]
    sampler = BandSampler(
        rng,
        trial_count,
        model.d,
        model.counts,
        signal_variances / scale,
        noise_variances / scale,
        dtype,
    )
    eigenvalues, overlaps = find_leading_eigenpairs(sampler)
    return _measure_recovery(model, eigenvalues * scale, overlaps)


def is_float32_sufficient(model: HeteroscedasticModel) -> bool:
    """Return whether the band sampler is accurate to about four digits in float32."""
    noise_variance = np.average(model.variances, weights=model.counts * model.weights)
    max_signal = model.amplitudes.max() ** 2
    min_signal = model.amplitudes.min() ** 2
    return bool(
        model.field == "real"
        and model.d <= FLOAT32_MAX_DIMENSION
        and model.d <= model.n <= FLOAT32_MAX_N_OVER_D * model.d
        and max_signal < FLOAT32_MAX_SPIKE_RATIO * (min_signal + noise_variance)
        and max_signal < FLOAT32_MAX_SIGNAL_TO_NOISE * noise_variance
    )


def _measure_recovery(model: HeteroscedasticModel, eigenvalues: Array, overlaps: Array) -> Array:
    """Stack the fields of `Recovery`, pairing the i-th eigenpair with the i-th largest θ."""
    theta = model.amplitudes
    amplitude_ranks = np.argsort(np.argsort(-theta, kind="stable"))
    squared_overlaps = abs(overlaps[:, amplitude_ranks]) ** 2
    has_equal_amplitude = np.isclose(theta[:, None], theta, rtol=ROUNDING_TOLERANCE, atol=0)
    component = np.sum(squared_overlaps * has_equal_amplitude, axis=2)
    crosstalk = np.sum(squared_overlaps * ~has_equal_amplitude, axis=2)
    eigenvalue = np.maximum(eigenvalues[:, amplitude_ranks], 0) / model.n
    return np.stack([component, crosstalk, eigenvalue], axis=1)
