"""Section IV and Figure 3: the dependence on c and on the amplitude."""

from collections.abc import Iterator

import numpy as np

from ...figures.heteroscedastic_pca.recovery_map import get_grid
from ...figures.result import Result
from ..rule import check_condition, check_equal
from ..sections import Section
from ..statement import Statement
from . import printed
from .trend import check_trend


def check_statements(
    result: Result, rng: np.random.Generator, n_jobs: int | None
) -> Iterator[Statement]:
    """Check the map in `result`, and what the text says about it. No check is random."""
    given = result.given
    c, theta, recovery, A = (
        get_grid(result, name) for name in ("n_over_d", "amplitude", "recovery", "A_at_beta")
    )
    theorem = printed.compute_limit(c, theta, given.variances, given.proportions)
    yield Statement(
        "Figure 3",
        "The recovery generally increases with c and with the amplitude.",
        Section.SAMPLES_AND_AMPLITUDE,
        [
            check_equal("The map is eq. (2)", recovery, theorem.recovery),
            check_condition("Its zero region is A(β) ≤ 0", (A > 0) == (theorem.A > 0)),
            check_trend("Along c", np.diff(recovery, axis=1)),
            check_trend("Along θ", np.diff(recovery, axis=0)),
        ],
    )
    average_variance = np.dot(given.variances, given.proportions)
    homoscedastic = printed.compute_limit(c, theta, [average_variance], [1]).recovery
    is_worse = (recovery < homoscedastic)[homoscedastic > 0]
    yield Statement(
        "Section IV, sample size",
        "Heteroscedastic noise generally needs more samples for the same recovery.",
        Section.SAMPLES_AND_AMPLITUDE,
        [check_condition("At equal c and average variance, its recovery is lower", is_worse)],
    )
