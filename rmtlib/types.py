"""Types that every layer shares."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Seed: TypeAlias = int | np.random.SeedSequence | np.random.Generator | None


class ArrayEqualityMixin:
    """Define `==` for a result class by comparing its attributes with `numpy.array_equal`."""

    def __eq__(self, other: object) -> bool:
        if type(other) is not type(self):
            return False
        return all(map(np.array_equal, vars(self).values(), vars(other).values()))
