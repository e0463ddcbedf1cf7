"""Figure 2: the largest root of B."""

from collections.abc import Iterator

import numpy as np

from ...figures.result import Result
from ..rule import check_condition, check_equal
from ..sections import Section
from ..statement import Statement
from . import printed


def check_statements(
    result: Result, rng: np.random.Generator, n_jobs: int | None
) -> Iterator[Statement]:
    """Check the curve and the marked root in `result`. No check is random."""
    given = result.given
    model = given.n_over_d, given.amplitude, given.variances, given.proportions
    rows = result.where()
    (beta,) = result.where(series="root").x
    yield Statement(
        "Figure 2",
        "The largest root β of B lies beyond the largest noise variance.",
        Section.ROOT,
        [
            check_equal("The curve is eq. (3)", rows.B, printed.compute_B(rows.x, *model)),
            check_equal("The marked point is that root", beta, printed.compute_limit(*model).beta),
            check_condition("It exceeds each variance", beta > np.array(given.variances)),
        ],
    )
