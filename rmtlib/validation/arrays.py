"""Validation of numeric arrays. Each function's `name` is the parameter that its errors cite."""

from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..types import Array

ROUNDING_TOLERANCE = 1e-12  # a smaller relative difference is attributed to rounding
MAX_INTEGER_DISTANCE = 1e-3  # caps that tolerance, so that 10¹² + 0.5 is not taken for an integer
EIGENSOLVER_TOLERANCE = 1e-6  # a float32 eigensolver's error, relative to the largest eigenvalue
EIGENSOLVER_MARGIN = 10  # its positive errors may be this many times its largest negative one
MIN_PROPORTION = 1e-15  # a smaller one is the rounding error of a difference such as 1 − 0.7 − 0.3
PROPORTION_SUM_TOLERANCE = 1e-6  # accepts proportions in float32


def check_unmasked(name: str, value: Any) -> None:
    """Reject masked entries, also inside lists, where conversion to an array drops the mask."""
    if isinstance(value, list | tuple):
        item_types = set(map(type, value))
        if any(issubclass(item_type, list | tuple | np.ma.MaskedArray) for item_type in item_types):
            for item in value:
                check_unmasked(name, item)
    elif np.ma.is_masked(value):
        raise ValueError(f"{name} has missing (masked) values; expected a number in every entry")


def check_real_array(name: str, value: ArrayLike, *, finite: bool = True) -> Array:
    """Convert `value` to float64, without copying if possible. Reject NaN and ±∞ if `finite`."""
    if type(value) not in (np.ndarray, float, int):
        check_unmasked(name, value)
    if hasattr(value, "toarray"):
        raise TypeError(f"{name} is sparse; expected a dense array, such as {name}.toarray()")
    try:
        array = np.asarray(value)
    except ValueError as error:
        message = f"{name} has rows of different lengths; expected a rectangular array"
        raise ValueError(message) from error
    if array.dtype != float:
        array = _convert_to_float(name, array)
    if finite and not np.isfinite(array).all():
        _reject_entries(name, np.isnan(array), "missing (NaN)", "finite numbers")
        _reject_entries(name, np.isinf(array), "infinite", "finite numbers")
    return array


def _convert_to_float(name: str, array: Array) -> Array:
    """Convert an array to float64. Reject complex numbers, text, missing values and overflow."""
    if array.dtype.kind == "c":
        raise TypeError(f"{name} is complex ({array.dtype}); expected real numbers")
    if array.dtype.kind not in "biuf":
        for item in array.flat:
            if item is None or type(item).__name__ in ("NAType", "NaTType"):
                raise ValueError(f"{name} has missing values ({item!r}); expected real numbers")
            if array.dtype.kind != "O" or not isinstance(item, Real | Decimal | np.bool_):
                raise TypeError(f"{name} must hold real numbers, got {item!r}")
    try:
        with np.errstate(over="raise"):
            return array.astype(float)
    except (OverflowError, FloatingPointError):
        raise ValueError(
            f"{name} has values too large for a 64-bit float; "
            f"expected magnitudes up to {np.finfo(float).max:.1e}"
        ) from None


def _reject_entries(name: str, is_invalid: Array, description: str, expected: str) -> None:
    """Raise ValueError if any entry `is_invalid`, with the index of the first one."""
    if is_invalid.any():
        index = np.unravel_index(is_invalid.argmax(), is_invalid.shape)
        location = f", first at index [{', '.join(map(str, index))}]" if index else ""
        raise ValueError(f"{name} has {description} values{location}; expected {expected}")


def check_nonnegative(
    name: str, value: ArrayLike, *, allow_zero: bool = True, max_value: float | None = None
) -> Array:
    """Convert `value` to finite floats from 0 (excluded unless `allow_zero`) to `max_value`."""
    array = check_real_array(name, value)
    is_too_small = array < 0 if allow_zero else array <= 0
    if is_too_small.any():
        requirement = "must not be negative" if allow_zero else "must be positive"
        raise ValueError(f"{name} {requirement}, got {array.min():g}")
    if max_value is not None and (array > max_value).any():
        raise ValueError(f"{name} must be at most {max_value:g}, got {array.max():.16g}")
    return array


def round_near_integers(array: Array, scale: float = 1) -> Array:
    """Round the entries that differ from an integer by rounding error, such as 1000 × (1 − 0.9).

    The tolerance is relative to the entry or to `scale`, whichever is larger.
    """
    nearest = np.round(array) + 0.0  # the addition turns −0.0 into 0.0
    tolerance = ROUNDING_TOLERANCE * np.maximum(abs(nearest), scale)
    is_near = abs(array - nearest) <= np.minimum(tolerance, MAX_INTEGER_DISTANCE)
    return np.where(is_near, nearest, array)


def check_not_nan(name: str, value: ArrayLike) -> Array:
    """Convert `value` to floats. Allow infinity and reject NaN."""
    array = check_real_array(name, value, finite=False)
    _reject_entries(name, np.isnan(array), "missing (NaN)", "real numbers")
    return array


def check_probabilities(name: str, value: ArrayLike) -> Array:
    """Convert `value` to floats from 0 to 1. Clip entries that are outside by rounding error."""
    array = check_real_array(name, value)
    clipped = array.clip(0, 1)
    is_near = abs(array - clipped) <= ROUNDING_TOLERANCE
    return check_nonnegative(name, np.where(is_near, clipped, array), max_value=1)


def check_vector(name: str, value: ArrayLike, length: int | None = None) -> Array:
    """Convert `value` to a non-empty 1-D array of non-negative floats, of `length` if given."""
    array = np.atleast_1d(check_nonnegative(name, value))
    if array.ndim != 1 or array.size == 0:
        raise ValueError(f"{name} must be a non-empty list of numbers, got shape {array.shape}")
    if length not in (None, array.size):
        raise ValueError(f"{name} must have length {length}, got {array.size}")
    return array


def check_eigenvalues(name: str, value: ArrayLike) -> Array:
    """Convert `value` as `check_vector` does, and set an eigensolver's rounding errors to zero.

    Slightly negative entries show the size of those errors. Positive entries of that size are
    zeros too.
    """
    array = check_real_array(name, value)
    is_negative_error = (array < 0) & (array >= -EIGENSOLVER_TOLERANCE * array.max(initial=0))
    error_size = -array[is_negative_error].min(initial=0)
    is_zero = abs(array) <= EIGENSOLVER_MARGIN * error_size
    return check_vector(name, np.where(is_zero, 0, array))


def check_proportions(name: str, value: ArrayLike) -> Array:
    """Convert `value` to non-negative floats that sum to 1 along the last axis, and renormalize."""
    array = np.atleast_1d(check_real_array(name, value))
    # Any positive proportion adds a pole to the formulas, so rounding error must become 0.
    array = check_nonnegative(name, np.where(abs(array) < MIN_PROPORTION, 0, array))
    total = array.sum(axis=-1, keepdims=True)
    is_invalid = abs(total - 1) > PROPORTION_SUM_TOLERANCE
    if is_invalid.any():
        raise ValueError(f"{name} must sum to 1, got {total[is_invalid][0]:.7g}")
    return array / total


def check_broadcast(**shapes: tuple[int, ...]) -> tuple[int, ...]:
    """Return the broadcast of the shapes, which are keyed by parameter name."""
    try:
        return np.broadcast_shapes(*shapes.values())
    except ValueError:
        shapes_text = ", ".join(f"{name} {shape}" for name, shape in shapes.items())
        raise ValueError(f"the shapes must broadcast together, got {shapes_text}") from None
