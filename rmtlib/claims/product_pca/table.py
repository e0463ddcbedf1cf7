"""Section 4.1: Table 1."""

from collections.abc import Iterator

import numpy as np

from ...figures.result import Result
from ...types import Array
from ..errata import Erratum
from ..rule import Check, Comparison, Estimate, check_condition, compare, compare_with_printed
from ..sections import Section
from ..statement import Statement

ROUNDING = 0.005  # the table has two decimals
SHOWN_ROW = 1  # of λ̂₁ at c = 0.4


def check_statements(
    result: Result, rng: np.random.Generator, n_jobs: int | None
) -> Iterator[Statement]:
    """Check the printed table against eq. (23), and against the inferred setting."""
    printed = result.where(setting="printed")

    def check_limits(setting: str) -> Check:
        difference = result.where(setting=setting).limit - printed.limit
        return check_condition("The limits agree after rounding", abs(difference) <= ROUNDING)

    def compare_as_mean(setting: str) -> Comparison:
        rows = result.where(setting=setting)
        estimate = Estimate(rows.mean, rows.sd / np.sqrt(result.given.trials))
        return _restrict_summary(compare_with_printed(estimate, printed.mean, ROUNDING), *estimate)

    def compare_as_replicate(setting: str) -> Comparison:
        rows = result.where(setting=setting)
        estimate = Estimate(rows.mean, rows.sd)
        outcome = compare(estimate, printed.mean - ROUNDING, printed.mean + ROUNDING)
        return outcome._replace(summary=f"at most {outcome.z_score:.1f} standard deviations away")

    yield Statement(
        "Table 1",
        "The table holds the limits, and the means of 200 replicates, under eq. (23).",
        Section.TABLE,
        [
            check_limits("eq. (23)"),
            Check(
                "The 12 means, of which λ̂₁ at c = 0.4 is shown",
                compare_as_mean("eq. (23)"),
                {"means under the inferred setting": compare_as_mean("inferred")},
            ),
        ],
        printed=f"λ̂₁ = {printed.mean[SHOWN_ROW]:.2f} at c = 0.4",
        erratum=Erratum.TABLE_1,
    )
    yield Statement(
        "Table 1, in our inferred setting",
        "The table is consistent with one replicate at σ² = ½ and λⱼ = (λ\\* + p^(1/(1+j)))/2. "
        "This reading is ours.",
        Section.TABLE,
        [
            check_limits("inferred"),
            Check(
                "The 12 estimates",
                compare_as_replicate("inferred"),
                {"one replicate under eq. (23)": compare_as_replicate("eq. (23)")},
            ),
        ],
    )


def _restrict_summary(outcome: Comparison, value: Array, error: Array) -> Comparison:
    """Restrict the summary of `outcome` to `SHOWN_ROW`."""
    return outcome._replace(summary=compare(Estimate(value[SHOWN_ROW], error[SHOWN_ROW])).summary)
