"""Theorem 1, the conjecture and Figure 1, and the remarks on proportions and on weights."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ...figures.result import Result
from ...simulation.heteroscedastic import Recovery, simulate_recovery
from ...theory.recovery import optimal_weights, predict_recovery, recovery_bound
from ...types import Array
from ..rule import (
    Check,
    check_equal,
    check_limit,
    check_positive,
    estimate_mean,
    subtract_estimates,
)
from ..sections import Section
from ..statement import Statement
from . import printed
from .trend import check_trend

SWEEP_TRIALS_BY_SIZE = {100: 100, 1000: 30, 10_000: 10}  # by d
SWEEP_POINT_COUNT = 21  # every point is also one of the drawn limit
TRANSITION_RATE = 1 / 3  # at the phase transition; the recovery converges faster elsewhere
CONTROL_CONSTANT = 0.03  # a small limit that two sizes cannot tell from zero

GENERAL_TRIALS_BY_SIZE = {30: 60, 120: 30, 480: 10}  # by d; these matrices are dense
GENERAL_RATE = 1 / 2  # the central limit theorem

WEIGHTING_DIMENSION = 1000
WEIGHTING_TRIALS = 40


def check_statements(
    result: Result, rng: np.random.Generator, n_jobs: int | None
) -> Iterator[Statement]:
    """Check the limit that `result` draws on a sweep of its own, and the caption on `result`."""
    yield from _check_theorem_1(result, rng, n_jobs)
    yield _check_figure_1(result)
    limit = _get_series(result, "limit")[0]
    yield Statement(
        "Section IV, proportions",
        "The recovery generally decreases as the proportion p₂ of noisy samples grows.",
        Section.PROPORTIONS,
        [check_trend("Along the curves of Figure 1", -np.diff(limit, axis=0))],
    )
    yield _check_weights(rng, n_jobs)


def _get_series(result: Result, series: str) -> Array:
    """Return one series of Figure 1, with the axes (panel, p₂, component)."""
    given = result.given
    shape = len(given.dimensions), len(given.amplitudes), -1
    return result.where(series=series).recovery.reshape(shape).swapaxes(1, 2)


def _get_drawn_limit(result: Result, point_count: int) -> Array:
    """Return the drawn limit at `point_count` evenly spaced p₂, with the axes (p₂, component)."""
    limit = _get_series(result, "limit")[0]
    return limit[:: (len(limit) - 1) // (point_count - 1)]


def _check_theorem_1(
    result: Result, rng: np.random.Generator, n_jobs: int | None
) -> Iterator[Statement]:
    """Check both lines of eq. (2), and the conjecture, over the whole range of Figure 1."""
    given = result.given
    p2 = np.linspace(0, 1, SWEEP_POINT_COUNT)
    proportions = np.column_stack([1 - p2, p2])
    sweeps: dict[int, Recovery] = {
        d: simulate_recovery(
            d=d,
            counts=np.round(given.n_over_d * d * proportions),
            amplitudes=given.amplitudes,
            variances=given.variances,
            trials=trials,
            rng=rng,
            n_jobs=n_jobs,
        )
        for d, trials in SWEEP_TRIALS_BY_SIZE.items()
    }

    def select_samples(field: str, mask: Array) -> dict[int, Array]:
        """Return the points in `mask`, as one case with the axes (trial, case, point)."""
        return {d: getattr(x, field).swapaxes(0, 1)[:, None, mask] for d, x in sweeps.items()}

    noise: dict[str, Any] = dict(variances=given.variances, proportions=proportions[:, None])
    theorem = printed.compute_limit(given.n_over_d, given.amplitudes, *noise.values())
    bound = recovery_bound(n_over_d=given.n_over_d, amplitude=given.amplitudes, **noise)
    limit = _get_drawn_limit(result, SWEEP_POINT_COUNT)
    is_positive = theorem.A > 0
    yield Statement(
        "Theorem 1, first line of eq. (2)",
        "Where A(β) > 0, the recovery of a component tends to A(β)/(βB′(β)).",
        Section.SIMULATION,
        [
            check_limit(
                "Gap to the curves of Figure 1, wherever A(β) > 0",
                select_samples("component", is_positive),
                limit[is_positive],
                {"the average-variance bound": bound[is_positive]},
                TRANSITION_RATE,
            ),
            check_equal("Those curves are the printed formula", limit, theorem.recovery),
            _check_general_model(rng, n_jobs),
        ],
    )
    constant_control = {f"a constant {CONTROL_CONSTANT}": CONTROL_CONSTANT}
    crosstalk = select_samples("crosstalk", is_positive)
    yield Statement(
        "Theorem 1, second line of eq. (2)",
        "Where A(β) > 0, the overlap with the components of other amplitudes tends to 0.",
        Section.THEOREM_1,
        [check_limit("Over the same range", crosstalk, 0, constant_control, TRANSITION_RATE)],
    )
    yield Statement(
        "Conjecture",
        "Where A(β) ≤ 0, the recovery tends to 0. A simulation supports this and cannot prove it.",
        Section.CONJECTURE,
        [
            check_limit(
                "Gap to the red segments of Figure 1",
                select_samples("component", ~is_positive),
                limit[~is_positive],
                constant_control,
                TRANSITION_RATE,
            )
        ],
    )


def _check_general_model(rng: np.random.Generator, n_jobs: int | None) -> Check:
    """Check eq. (2) on dense matrices, under the assumptions that Figure 1 does not exercise."""
    c = 0.5
    amplitudes = [3, 3]
    variances = [0.1, 1, 10]
    proportions = np.array([0.6, 0.2, 0.2])
    samples = {
        d: simulate_recovery(
            d=d,
            counts=np.round(c * d * proportions),
            amplitudes=amplitudes,
            variances=variances,
            trials=trials,
            field="complex",
            entries="rademacher",
            rng=rng,
            n_jobs=n_jobs,
        ).component[:, None]
        for d, trials in GENERAL_TRIALS_BY_SIZE.items()
    }
    model: dict[str, Any] = dict(
        n_over_d=c, amplitude=amplitudes, variances=variances, proportions=proportions
    )
    return check_limit(
        "Gap for complex, non-Gaussian data with n < d, three noise levels and equal amplitudes",
        samples,
        predict_recovery(**model).component,
        {"the average-variance bound": recovery_bound(**model)},
        GENERAL_RATE,
    )


def _check_figure_1(result: Result) -> Statement:
    """Check the caption. Each p₂ is an independent simulation, so the p₂ serve as the trials."""
    gaps = abs(_get_series(result, "mean") - _get_drawn_limit(result, result.given.points))
    widths = _get_series(result, "upper quartile") - _get_series(result, "lower quartile")
    gap_decrease = estimate_mean((gaps[0] - gaps[1]).mean(axis=-1))
    width_decrease = estimate_mean((widths[0] - widths[1]).mean(axis=-1))
    return Statement(
        "Figure 1",
        "From panel (a) to (b), the mean approaches the limit and the interquartile range shrinks.",
        Section.SIMULATION,
        [
            check_positive("The decrease of the mean gap", gap_decrease),
            check_positive("The decrease of the mean range", width_decrease),
        ],
    )


def _check_weights(rng: np.random.Generator, n_jobs: int | None) -> Statement:
    """Check the closing remark on one model with a weak signal, where the weights matter most."""
    amplitude = 0.5
    variances = np.array([1, 4])
    counts = WEIGHTING_DIMENSION * np.array([30, 270])
    weightings = [None, 1 / variances, optimal_weights(amplitude=amplitude, variances=variances)]
    uniform, inverse_variance, optimal = (
        estimate_mean(
            simulate_recovery(
                d=WEIGHTING_DIMENSION,
                counts=counts,
                amplitudes=[amplitude],
                variances=variances,
                weights=weights,
                trials=WEIGHTING_TRIALS,
                rng=rng,
                n_jobs=n_jobs,
            ).component
        )
        for weights in weightings
    )
    return Statement(
        "Section VI",
        "Inverse-variance weights improve the recovery, but are not optimal.",
        Section.WEIGHTS,
        [
            check_positive(
                "Their simulated gain in one model", subtract_estimates(inverse_variance, uniform)
            ),
            check_positive(
                "The further gain of the optimal weights",
                subtract_estimates(optimal, inverse_variance),
            ),
        ],
    )
