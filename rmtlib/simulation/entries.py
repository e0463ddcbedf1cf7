"""Random entries with mean 0 and variance 1, and random orthonormal bases."""

from collections.abc import Callable

import numpy as np

from ..types import Array

ENTRY_SAMPLERS: dict[str, Callable[[np.random.Generator, tuple[int, ...]], Array]] = {
    "gaussian": lambda rng, shape: rng.standard_normal(shape),
    "rademacher": lambda rng, shape: rng.choice([-1.0, 1.0], shape),
    "uniform": lambda rng, shape: rng.uniform(-(3**0.5), 3**0.5, shape),
    "laplace": lambda rng, shape: rng.laplace(0, 0.5**0.5, shape),
}
FIELD_DTYPES: dict[str, type] = {"real": float, "complex": complex}


def sample_entries(
    rng: np.random.Generator, shape: tuple[int, ...], field: str = "real", entries: str = "gaussian"
) -> Array:
    """Draw independent entries. A complex entry has independent parts, each of variance ½."""
    sample = ENTRY_SAMPLERS[entries]
    if field == "real":
        return sample(rng, shape)
    parts = sample(rng, (*shape, 2))
    parts *= 0.5**0.5
    return parts.view(complex)[..., 0]


def sample_random_basis(rng: np.random.Generator, k: int, d: int, field: str = "real") -> Array:
    """Draw k orthonormal rows of length d that span a uniformly random subspace."""
    return np.linalg.qr(sample_entries(rng, (d, k), field)).Q.T
