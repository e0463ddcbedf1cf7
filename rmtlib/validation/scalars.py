"""Validation of scalar parameters: numbers, integers, shapes, options and seeds."""

from collections.abc import Collection
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..types import Seed
from .arrays import check_nonnegative, check_real_array, round_near_integers
from .limits import MAX_ENTRIES, check_entry_count


def check_number(name: str, value: ArrayLike, *, allow_zero: bool = False) -> float:
    """Convert `value` to one finite float that is positive, or zero if `allow_zero`."""
    array = check_nonnegative(name, value, allow_zero=allow_zero)
    if array.ndim:
        raise ValueError(f"{name} must be one number, got shape {array.shape}")
    return float(array)


def check_integer(name: str, value: Any, low: int, high: int) -> int:
    """Convert `value` to an int from `low` to `high`, inclusive. Accept 3.0, and reject True."""
    array = round_near_integers(check_real_array(name, value))
    is_boolean = isinstance(value, bool | np.bool_)
    if is_boolean or array.ndim or array % 1:
        raise TypeError(f"{name} must be an integer, got {value!r}")
    if not low <= array <= high:
        raise ValueError(f"{name} must be from {low:,} to {high:,}, got {int(array):,}")
    return int(array)


def check_shape(name: str, value: Any) -> list[int]:
    """Convert a length or a sequence of lengths to a shape of at most `MAX_ENTRIES` entries."""
    lengths = np.atleast_1d(check_real_array(name, value)).tolist()
    shape = [check_integer(name, length, 0, MAX_ENTRIES) for length in lengths]
    check_entry_count(name, np.prod(shape, dtype=float))
    return shape


def check_boolean(name: str, value: Any) -> bool:
    """Convert a Python or NumPy boolean to bool, and reject every other type."""
    if not isinstance(value, bool | np.bool_):
        raise TypeError(f"{name} must be True or False, got {value!r}")
    return bool(value)


def check_choice(name: str, value: str, options: Collection[str]) -> str:
    """Return `value` if it is one of `options`, and raise ValueError otherwise."""
    if value not in list(options):  # a list also accepts an unhashable value
        raise ValueError(f"{name} must be one of {', '.join(map(repr, options))}, got {value!r}")
    return value


def make_generator(rng: Seed, name: str = "rng") -> np.random.Generator:
    """Create a random generator from a seed. An existing Generator is returned unchanged."""
    try:
        return np.random.default_rng(rng)
    except (TypeError, ValueError) as error:
        message = f"{name} must be a non-negative integer, a Generator or None, got {rng!r}"
        raise type(error)(message) from None
