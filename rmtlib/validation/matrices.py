"""Validation of a data matrix with one sample in each row."""

from typing import Any, NamedTuple

import numpy as np

from ..types import Array
from .arrays import check_real_array
from .labels import convert_to_pandas, get_column_labels, get_row_labels

DOUBLE_EPSILON = float(np.finfo(float).eps)


class DataMatrix(NamedTuple):
    """Validated input. `array` may be the caller's own, so it must not be modified or kept."""

    array: Array
    machine_epsilon: Array
    """Shape (p,): the relative spacing of each column's original floating-point type."""
    row_labels: Any
    column_labels: Any


def check_data_matrix(
    X: Any, min_rows: int, column_count: int | None = None, name: str = "X"
) -> DataMatrix:
    """Convert an array or a DataFrame to finite floats of shape (n, p)."""
    X = convert_to_pandas(X)
    column_labels = get_column_labels(X)
    if column_labels is None:
        array = check_real_array(name, X, finite=False)
        epsilon = np.array(get_machine_epsilon(getattr(X, "dtype", None)))
    else:
        array = convert_frame_to_floats(name, X)
        epsilon = np.array([get_machine_epsilon(dtype) for dtype in X.dtypes])

    if array.ndim != 2 or (array.shape[1] == 0 and column_count is None):
        raise ValueError(f"{name} must be 2-D (samples × features), got shape {array.shape}")
    n, p = array.shape
    if column_count not in (None, p):
        raise ValueError(f"{name} must have {column_count} columns, got {p}")
    if n < min_rows:
        raise ValueError(f"{name} has too few rows: got {n} sample(s), expected {min_rows} or more")

    with np.errstate(all="ignore"):
        column_sums = np.ones(n) @ array  # one fast pass finds NaN and ±inf
    for index in np.flatnonzero(~np.isfinite(column_sums)).tolist():
        label = index if column_labels is None else column_labels.tolist()[index]
        check_real_array(f"column {label!r} of {name}", array[:, index])
    return DataMatrix(array, np.broadcast_to(epsilon, p), get_row_labels(X), column_labels)


def convert_frame_to_floats(name: str, frame: Any) -> Array:
    """Convert a pandas DataFrame. Only the columns without a numeric type are read one by one."""
    for index, (label, dtype) in enumerate(frame.dtypes.items()):
        if dtype.kind not in "biuf":
            check_real_array(f"column {label!r} of {name}", frame.iloc[:, index])
    return frame.to_numpy(dtype=float)


def get_machine_epsilon(dtype: Any) -> float:
    """Return the relative spacing of the numbers of `dtype` after conversion to 64-bit floats."""
    dtype = getattr(dtype, "numpy_dtype", dtype)  # nullable and Arrow types wrap a NumPy type
    if isinstance(dtype, np.dtype) and dtype.kind == "f":
        return max(float(np.finfo(dtype).eps), DOUBLE_EPSILON)
    return DOUBLE_EPSILON
