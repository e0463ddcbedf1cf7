"""Section 4.2: what the text says about Figure 3."""

from collections.abc import Iterator

import numpy as np

from ...figures.result import Result
from ...types import Array
from ..errata import Erratum
from ..rule import (
    Check,
    Comparison,
    check_condition,
    check_equal,
    check_positive,
    compare,
    compare_with_printed,
    estimate_mean,
)
from ..sections import Section
from ..statement import Statement

# The paper's numbers, with the axes (panel, method): c = 0.4 and 2; product-PCA and PCA.
PRINTED_RANKS = np.array([[5, 8], [6, 13]])
PRINTED_RECOVERY_Q = np.array([[3, 5], [3, 9]])
PRINTED_SIMILARITY = 0.95  # at those q, for c = 0.4
PRINTED_EXTRA_COMPONENTS = 3
PRINTED_EXTRA_SPIKES = 7
TRUE_RANK = 2
INTEGER_ROUNDING = 0.5
SIMILARITY_ROUNDING = (
    0.025  # we read "around 0.95", "close" and "nearly nothing" to the nearest 0.05
)


def check_statements(
    result: Result, rng: np.random.Generator, n_jobs: int | None
) -> Iterator[Statement]:
    """Check the text against the replicates in `result`, and the drawn means against those."""
    samples = np.moveaxis(np.asarray(result.samples), 1, 0)  # (trial, panel, method, measure)
    ranks = samples[..., 0]
    xi = dict(enumerate(np.moveaxis(samples[..., 1:], -1, 0), start=TRUE_RANK))
    drawn_means = result.columns["xi"].reshape(*PRINTED_RANKS.shape, -1)
    drawn_ranks = result.where(q=TRUE_RANK).rank.reshape(PRINTED_RANKS.shape)
    yield Statement(
        "Figure 3",
        "The figure shows the means of ξ, which increases with q and is at most 1.",
        Section.HEAVY_TAILS,
        [
            check_equal("The curves", drawn_means, samples[..., 1:].mean(axis=0)),
            check_equal("The vertical lines", drawn_ranks, ranks.mean(axis=0)),
            check_condition("In each replicate", np.diff(samples[..., 1:], append=1) >= 0),
        ],
    )
    yield from _check_ranks(ranks)
    yield from _check_recovery(xi)
    yield from _check_paired_differences(xi, ranks)


def _check_ranks(ranks: Array) -> Iterator[Statement]:
    """Check the mean rank estimates of eq. (25)."""
    for panel, c in enumerate((0.4, 2)):
        estimate = estimate_mean(ranks[:, panel])
        printed = PRINTED_RANKS[panel]
        outcome = compare_with_printed(estimate, printed, INTEGER_ROUNDING)
        control = compare_with_printed(estimate, printed[::-1], INTEGER_ROUNDING)
        yield Statement(
            f"Section 4.2, ranks at c = {c}",
            "Both methods overestimate the rank, and product-PCA less than PCA.",
            Section.HEAVY_TAILS,
            [
                Check("Their mean ranks", outcome, {"the two exchanged": control}),
                check_positive("The difference", estimate_mean(np.diff(ranks[:, panel]))),
            ],
            printed=f"about {printed[0]} and {printed[1]}",
        )
    difference = estimate_mean(np.diff(ranks[:, 1]))
    outcome = compare_with_printed(difference, PRINTED_EXTRA_SPIKES, INTEGER_ROUNDING)
    control = compare_with_printed(difference, np.diff(PRINTED_RANKS[0]), INTEGER_ROUNDING)
    yield Statement(
        "Section 4.2, noise spikes",
        "At c = 2, PCA has more spiked noise eigenvalues than product-PCA.",
        Section.HEAVY_TAILS,
        [Check("The mean difference", outcome, {"the difference at c = 0.4": control})],
        printed=f"{PRINTED_EXTRA_SPIKES} more",
    )


def _select_similarity(xi: dict[int, Array], q: Array) -> Array:
    """Return each panel's and method's ξ at its own `q`; shape (trials, panels, methods)."""
    return np.choose(q - TRUE_RANK, list(xi.values()))


def _check_recovery(xi: dict[int, Array]) -> Iterator[Statement]:
    """Check the number of components that each method needs."""

    def compare_similarity(q: Array) -> Comparison:
        estimate = estimate_mean(_select_similarity(xi, q)[:, 0])
        return compare_with_printed(estimate, PRINTED_SIMILARITY, SIMILARITY_ROUNDING)

    def compare_shortfall(q: Array) -> Comparison:
        estimate = estimate_mean(xi[max(xi)] - _select_similarity(xi, q))
        return compare(estimate, high=SIMILARITY_ROUNDING)

    true_ranks = np.full_like(PRINTED_RECOVERY_Q, TRUE_RANK)
    yield Statement(
        "Section 4.2, similarity",
        "At c = 0.4, product-PCA reaches this ξ at q = 3, and PCA at q = 5.",
        Section.HEAVY_TAILS,
        [
            Check(
                "Their mean ξ there",
                compare_similarity(PRINTED_RECOVERY_Q),
                {"both reach it at q = 2": compare_similarity(true_ranks)},
            )
        ],
        printed=f"around {PRINTED_SIMILARITY}",
    )
    product_counts = PRINTED_RECOVERY_Q[:, [0, 0]]
    yield Statement(
        "Section 4.2, recovery",
        "Product-PCA and then PCA have recovered the subspace at these q. We read that as a mean "
        f"ξ within {SIMILARITY_ROUNDING} of its value at q = {max(xi)}.",
        Section.HEAVY_TAILS,
        [
            Check(
                "The four shortfalls",
                compare_shortfall(PRINTED_RECOVERY_Q),
                {"PCA needs no more than product-PCA": compare_shortfall(product_counts)},
            )
        ],
        printed="{} and {} at c = 0.4; {} and {} at c = 2".format(*PRINTED_RECOVERY_Q.ravel()),
    )
    product_q, pca_q = PRINTED_RECOVERY_Q[1]
    description = f"That is the difference of the text's own counts, {pca_q} − {product_q}"
    yield Statement(
        "Section 4.2, extra components",
        "At c = 2, PCA needs about 3 more components than product-PCA to capture the subspace.",
        Section.HEAVY_TAILS,
        [check_equal(description, pca_q - product_q, PRINTED_EXTRA_COMPONENTS)],
        printed=f"about {PRINTED_EXTRA_COMPONENTS} more",
        erratum=Erratum.EXTRA_COMPONENTS,
    )


def _check_paired_differences(xi: dict[int, Array], ranks: Array) -> Iterator[Statement]:
    """Check the paired differences between the two curves."""
    lead = {q: values[..., 0] - values[..., 1] for q, values in xi.items()}  # (trial, panel)
    early_leads = np.stack([lead[q] for q in xi if q < 6], axis=-1)
    late_lead = np.mean([lead[q] for q in xi if q >= 6], axis=0)

    def compare_with_rounding(difference: Array) -> Comparison:
        return compare(estimate_mean(difference), -SIMILARITY_ROUNDING, SIMILARITY_ROUNDING)

    yield Statement(
        "Section 4.2, curves at c = 0.4",
        "Product-PCA's ξ is higher for q < 6, the curves are close from q = 6, and "
        "product-PCA's fourth and fifth components add nearly nothing.",
        Section.HEAVY_TAILS,
        [
            check_positive("Its lead at q = 2 to 5", estimate_mean(early_leads[:, 0])),
            Check(
                f"Its lead at q = 6 and its mean lead from there are within {SIMILARITY_ROUNDING}",
                compare_with_rounding(np.column_stack([lead[6][:, 0], late_lead[:, 0]])),
                {"close from q = 2": compare_with_rounding(lead[2][:, 0])},
            ),
            Check(
                "So is its gain from q = 3 to 5",
                compare_with_rounding((xi[5] - xi[3])[:, 0, 0]),
                {"so is PCA's from q = 2 to 5": compare_with_rounding((xi[5] - xi[2])[:, 0, 1])},
            ),
        ],
    )
    lead_increase = np.diff(early_leads.mean(axis=-1))
    rank_gap_increase = np.diff(ranks[..., 1] - ranks[..., 0])
    yield Statement(
        "Section 4.2, curves at c = 2",
        "The differences between the two methods are larger than at c = 0.4.",
        Section.HEAVY_TAILS,
        [
            check_positive("The increase of the mean lead for q < 6", estimate_mean(lead_increase)),
            check_positive("The increase of the rank gap", estimate_mean(rank_gap_increase)),
        ],
    )
