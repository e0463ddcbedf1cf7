"""The one rule that judges every statistical check, and the exact checks.

An estimate passes if it is within `MAX_Z_SCORE` standard errors of the claimed range. A check also
has negative controls: plausible wrong answers that must fail by the same rule, on the same data.
"""

from collections.abc import Mapping
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..types import Array

MAX_Z_SCORE = 4  # a normal error exceeds this once in 16,000 comparisons
EXACT_TOLERANCE = 1e-7  # above the rounding error of the solvers, and below any real discrepancy


class Estimate(NamedTuple):
    """One or more estimated values, and their Monte Carlo standard errors."""

    value: Array
    error: Array


class Comparison(NamedTuple):
    """The outcome of comparing a measurement with one answer."""

    summary: str
    """The measurement, as text."""
    z_score: float
    """The largest distance from the claimed range, in standard errors."""

    @property
    def passes(self) -> bool:
        """Whether the measurement agrees with the answer. NaN does not."""
        return bool(self.z_score <= MAX_Z_SCORE)


class Check(NamedTuple):
    """One experiment on a statement."""

    description: str
    outcome: Comparison
    """The comparison with the paper's answer."""
    controls: Mapping[str, Comparison]
    """The comparison with each wrong answer, by name. Empty for an exact check."""


def estimate_mean(samples: Array) -> Estimate:
    """Estimate the mean of `samples` over their first axis, which indexes independent trials."""
    return Estimate(samples.mean(axis=0), samples.std(axis=0, ddof=1) / np.sqrt(len(samples)))


def subtract_estimates(first: Estimate, second: Estimate) -> Estimate:
    """Return `first` − `second`, for independent estimates."""
    return Estimate(first.value - second.value, np.hypot(first.error, second.error))


def compare(estimate: Estimate, low: ArrayLike = -np.inf, high: ArrayLike = np.inf) -> Comparison:
    """Apply the rule to the claim that each value of `estimate` lies from `low` to `high`."""
    distance = np.maximum(low - estimate.value, estimate.value - high)
    with np.errstate(divide="ignore", invalid="ignore"):  # an error of 0 gives an infinite score
        z_scores = np.where(distance <= 0, 0, distance / estimate.error)
    pairs = zip(np.ravel(estimate.value), np.ravel(estimate.error))
    summary = ", ".join(f"{value:.3g} ± {error:.2g}" for value, error in pairs)
    return Comparison(summary, float(z_scores.max()))


def compare_with_printed(estimate: Estimate, printed: ArrayLike, rounding: float) -> Comparison:
    """Apply the rule to a printed mean of as many trials, which has the same error as ours."""
    printed_estimate = Estimate(np.asarray(printed), estimate.error)
    outcome = compare(subtract_estimates(estimate, printed_estimate), -rounding, rounding)
    return outcome._replace(summary=compare(estimate).summary)


def compare_convergence(gaps: Mapping[int, Array], rate: float) -> Comparison:
    """Apply the rule to the claim that a mean gap falls at least like size^−`rate`.

    `gaps` maps each size, in ascending order, to an array of shape (trials, cases). Each case
    and each step from one size to the next is judged separately.
    """
    means = {size: estimate_mean(values) for size, values in gaps.items()}
    z_scores = []
    for small, large in pairwise(means):
        factor = (small / large) ** rate
        allowed_gap = Estimate(factor * means[small].value, factor * means[small].error)
        z_scores.append(compare(subtract_estimates(means[large], allowed_gap), high=0).z_score)
    summary = " → ".join(f"{mean.value.mean():.2g}" for mean in means.values())
    return Comparison(summary, float(np.max(z_scores)))


def check_limit(
    description: str,
    samples: Mapping[int, Array],
    limit: ArrayLike,
    controls: Mapping[str, ArrayLike],
    rate: float,
    unit: Array | float = 1,
) -> Check:
    """Check that `samples`, of shape (trials, cases, points) at each size, tend to `limit`.

    A trial's gap is its absolute error in multiples of `unit`, averaged over the points. So it
    tends to 0 only if both the bias and the variance do, as convergence in probability requires.
    """

    def compare_limit(answer: ArrayLike) -> Comparison:
        gaps = {size: (abs(x - answer) / unit).mean(axis=-1) for size, x in samples.items()}
        return compare_convergence(gaps, rate)

    sizes = ", ".join(f"{size:,}" for size in samples)
    return Check(
        f"{description}, at the sizes {sizes} (rate {rate:.2g})",
        compare_limit(limit),
        {name: compare_limit(answer) for name, answer in controls.items()},
    )


def check_positive(description: str, estimate: Estimate) -> Check:
    """Check that a difference is positive. The control is a difference of zero."""
    return Check(description, compare(estimate, low=0), {"no difference": compare(estimate, 0, 0)})


def check_condition(description: str, holds: ArrayLike) -> Check:
    """Check an exact condition at every point of the boolean array `holds`, which is not empty."""
    holds = np.asarray(holds)
    passes = holds.size > 0 and holds.all()
    summary = f"true at {holds.sum():,} of {holds.size:,} points"
    if holds.size == 1:
        summary = "true" if passes else "false"
    return Check(description, Comparison(summary, 0 if passes else np.inf), {})


def check_equal(
    description: str, values: ArrayLike, expected: ArrayLike, tolerance: float = EXACT_TOLERANCE
) -> Check:
    """Check an exact identity, to an absolute plus relative `tolerance`."""
    return check_condition(description, np.isclose(values, expected, tolerance, tolerance))
