"""Validation and broadcasting of the parameters of paper 2's theorems."""

import numpy as np
from numpy.typing import ArrayLike

from ..types import Array
from ..validation.arrays import check_broadcast, check_nonnegative, check_proportions
from ..validation.labels import align_by_label
from ..validation.limits import MAX_SQUARED


def check_recovery_parameters(
    n_over_d: ArrayLike,
    amplitude: ArrayLike,
    variances: ArrayLike,
    proportions: ArrayLike,
    weights: ArrayLike | None = None,
) -> tuple[Array, Array, Array, Array, Array]:
    """Return c and θ with a common shape (...), and v, p and ω with shape (..., levels)."""
    c = check_nonnegative("n_over_d", n_over_d, allow_zero=False)
    theta = check_nonnegative("amplitude", amplitude, max_value=MAX_SQUARED)
    v = np.atleast_1d(check_nonnegative("variances", variances))
    p = check_proportions("proportions", align_by_label("proportions", proportions, variances))
    level_count = p.shape[-1]
    if weights is None:
        weights = np.ones(level_count)
    w = np.atleast_1d(check_nonnegative("weights", align_by_label("weights", weights, variances)))
    for name, array in ("variances", v), ("weights", w):
        if array.shape[-1] != level_count:
            raise ValueError(
                f"{name} has {array.shape[-1]} noise levels but proportions has {level_count}; "
                "their last axes must have the same length"
            )
    grid_shape = check_broadcast(
        n_over_d=c.shape,
        amplitude=theta.shape,
        variances=v.shape[:-1],
        proportions=p.shape[:-1],
        weights=w.shape[:-1],
    )
    if not (p * w).any(axis=-1).all():
        raise ValueError(
            "weights are zero for every sample; "
            "a noise level with a positive proportion must have a positive weight"
        )
    c, theta = (np.broadcast_to(array, grid_shape) for array in (c, theta))
    v, p, w = (np.broadcast_to(array, (*grid_shape, level_count)) for array in (v, p, w))
    return c, theta, v, p, w
