"""The check for the statements of Section IV that something "generally" holds."""

import numpy as np

from ...types import Array
from ..rule import Check, Comparison

MIN_FRACTION = 0.9  # our reading of "generally"


def check_trend(description: str, steps: Array) -> Check:
    """Check that at least `MIN_FRACTION` of the non-zero `steps` are positive."""
    fraction = np.sum(steps > 0) / np.maximum(np.count_nonzero(steps), 1)
    summary = f"{fraction:.1%} of the non-zero steps, where we require {MIN_FRACTION:.0%}"
    return Check(description, Comparison(summary, 0 if fraction >= MIN_FRACTION else np.inf), {})
