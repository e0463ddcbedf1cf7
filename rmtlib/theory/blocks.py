"""Cache-friendly layout for sums of many terms at many points."""

import numpy as np

from ..types import Array

BLOCK_ENTRIES = 2**15  # 256 kB of floats, so that the temporary arrays of a block stay in cache
MIN_BLOCK_POINTS = 8  # fewer points would not amortize NumPy's overhead per call


def split_into_blocks(point_count: int, term_count: int) -> list[slice]:
    """Return slices of the points whose (terms, points) arrays have about `BLOCK_ENTRIES`."""
    block_size = max(MIN_BLOCK_POINTS, BLOCK_ENTRIES // term_count)
    return [slice(start, start + block_size) for start in range(0, point_count, block_size)]


def make_long_axis_contiguous(array: Array) -> Array:
    """Store a (terms, points) array so that NumPy's inner loops run along its longer axis."""
    term_count, point_count = array.shape
    return np.asarray(array, order="F" if term_count > point_count else "C")
