"""Figure 4, Theorem 2 and Remark 1: the dependence on the noise variances."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ...figures.heteroscedastic_pca.recovery_map import get_grid
from ...figures.result import Result
from ...theory.recovery import predict_recovery, recovery_bound
from ...types import Array
from ..rule import EXACT_TOLERANCE, check_condition, check_equal
from ..sections import Section
from ..statement import Statement
from . import printed
from .trend import check_trend

RANDOM_MODEL_COUNT = 10_000
LEVEL_COUNT = 4
MODEL_SEED = 0  # fixed, because the manifest records no seed for Figure 4


def check_statements(
    result: Result, rng: np.random.Generator, n_jobs: int | None
) -> Iterator[Statement]:
    """Check the map in `result`, and Theorem 2 on random models."""
    yield from _check_figure_4(result)
    yield from _check_theorem_2()


def _check_figure_4(result: Result) -> Iterator[Statement]:
    """Check the map and its dashed line."""
    given = result.given
    variances = np.stack([get_grid(result, "variance_1"), get_grid(result, "variance_2")], axis=-1)
    recovery = get_grid(result, "recovery")
    theorem = printed.compute_limit(given.n_over_d, given.amplitude, variances, given.proportions)
    yield Statement(
        "Figure 4",
        "The recovery generally decreases as either noise variance grows.",
        Section.VARIANCES,
        [
            check_equal("The map is eq. (2)", recovery, theorem.recovery),
            check_trend("Along σ₁²", -np.diff(recovery, axis=1)),
            check_trend("Along σ₂²", -np.diff(recovery, axis=0)),
        ],
    )

    def predict(variances: Array) -> Array:
        model = dict(n_over_d=given.n_over_d, amplitude=given.amplitude)
        return predict_recovery(
            **model, variances=variances, proportions=given.proportions
        ).component

    fractions = np.linspace(0, 1, 1000)  # of the average variance that the first level contributes
    line = given.average_variance * np.column_stack([fractions, 1 - fractions]) / given.proportions
    is_lower = predict(line) < predict(np.full(2, given.average_variance))
    yield Statement(
        "Figure 4, dashed line",
        "At a fixed average variance, equal variances give the best recovery.",
        Section.VARIANCES,
        [check_condition("Other points of the line give less", is_lower)],
    )


def _check_theorem_2() -> Iterator[Statement]:
    """Check the bound, its attainment and Remark 1."""
    rng = np.random.default_rng(MODEL_SEED)
    c, theta = 10 ** rng.uniform(-1, 1, (2, RANDOM_MODEL_COUNT))
    variances = 10 ** rng.uniform(-2, 1, (RANDOM_MODEL_COUNT, LEVEL_COUNT))
    proportions = rng.dirichlet(np.ones(LEVEL_COUNT), RANDOM_MODEL_COUNT)
    average = np.sum(proportions * variances, axis=-1)
    model: dict[str, Any] = dict(n_over_d=c, amplitude=theta, proportions=proportions)
    recovery = predict_recovery(**model, variances=variances).component
    bound = recovery_bound(**model, variances=variances)
    eq_4 = np.maximum(0, (c - average**2 / theta**4) / (c + average / theta**2))
    yield Statement(
        "Theorem 2, the bound",
        "The recovery is at most the bound (4), which depends on the average variance alone.",
        Section.BOUND,
        [
            check_condition("On random models", recovery <= bound + EXACT_TOLERANCE),
            check_equal("The bound is the printed formula", bound, eq_4),
        ],
    )
    equal_variances = np.repeat(average[:, None], LEVEL_COUNT, axis=1)
    homoscedastic = predict_recovery(**model, variances=equal_variances).component
    yield Statement(
        "Theorem 2, attainment",
        "Equal noise variances attain the bound.",
        Section.BOUND,
        [check_equal("On the same models, with their variances averaged", homoscedastic, bound)],
    )
    yield Statement(
        "Remark 1",
        "For heteroscedastic noise, a prediction from the average variance is too optimistic.",
        Section.REMARK_1,
        [check_condition("Wherever it is positive", (recovery < bound)[bound > 0])],
    )
