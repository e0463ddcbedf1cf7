"""Stage 2: copy the varying columns, centre them and, on request, standardize them."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..types import Array
from ..validation.matrices import DataMatrix
from .linalg import check_memory, compute_squared_norms, subtract_mean
from .sample_covariance import SampleCovariance

MAX_SUM_OF_SQUARES = 1e290  # leaves room for the sums and products that follow; also 1 / minimum
MIN_SPREAD_IN_ROUNDINGS = 4  # a column that varies by less holds one value, rounded differently


@dataclass(frozen=True)
class Dataset:
    """A private copy of the data, without the constant columns: they hold no signal or noise."""

    covariance: SampleCovariance
    is_varying: Array
    """Shape (p,): the mask of the columns that `covariance` holds."""
    mean: Array
    """Shape (p,), in the units of the input."""
    scale: Array
    """Shape (p,): what each column was divided by."""
    row_labels: Any
    column_labels: Any


def compute_column_scales(data: DataMatrix, center: bool) -> Array:
    """Return each column's standard deviation (about zero if not `center`), or 1 if it has none."""
    Z = data.array
    mean = np.zeros(Z.shape[1])
    with np.errstate(all="ignore"):
        if center:
            Z, mean = subtract_mean(Z, np.ones(len(Z)))
        deviations = np.sqrt(compute_squared_norms(Z.T) / (len(Z) - center))
    has_spread = deviations > MIN_SPREAD_IN_ROUNDINGS * data.machine_epsilon * abs(mean)
    return np.where(has_spread & np.isfinite(deviations), deviations, 1)


def find_varying_columns(X: Array, center: bool) -> Array:
    """Return the mask of the columns that are not constant (not all zero, if not `center`)."""
    reference = X[0] if center else np.zeros(X.shape[1])
    is_varying = X[-1] != reference  # decides most columns without reading them
    undecided = np.flatnonzero(~is_varying)
    is_varying[undecided] = (X[:, undecided] != reference[undecided]).any(axis=0)
    return is_varying


def preprocess(
    data: DataMatrix,
    center: bool,
    scale: Array,
    n_components: int = 0,
    weights: Array | None = None,
) -> Dataset:
    """Build the dataset of the rows of positive weight. Its divisor is n − `center`."""
    X = data.array
    check_memory(X.shape, X.size)
    if weights is None:
        weights = np.ones(len(X))
    elif not weights.all():
        divisor = len(X) - center  # rows of weight 0 count towards n
        X = X[weights > 0]
        weights = weights[weights > 0] * max(len(X) - center, 1) / divisor

    is_varying = find_varying_columns(X, center)
    mean = X[0] * center
    if not is_varying.all():
        X = X.compress(is_varying, axis=1)
    if (scale != 1).any():
        X = X / scale[is_varying]
    epsilon = data.machine_epsilon[is_varying]
    with np.errstate(all="ignore"):  # overflow is reported below
        covariance = SampleCovariance(X, weights, center, epsilon, n_components=n_components)
        entries = covariance.Z.ravel(order="K")
        sum_of_squares = entries @ entries
    is_too_small = sum_of_squares < 1 / MAX_SUM_OF_SQUARES and entries.any()
    if is_too_small or not sum_of_squares < MAX_SUM_OF_SQUARES:
        raise ValueError(
            f"X is too large or too small to square in floating point: its largest entry is "
            f"{abs(X).max():.3g}, expected about 1e-140 to 1e140; rescale it"
        )
    mean[is_varying] = covariance.mean * scale[is_varying]
    return Dataset(covariance, is_varying, mean, scale, data.row_labels, data.column_labels)
