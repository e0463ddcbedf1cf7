"""Section 2.2: Theorem 4, the observations after it, and Figure 1."""

from collections.abc import Iterator

import numpy as np

from ...estimators.methods import METHODS
from ...figures.product_pca import fig1
from ...figures.result import Result
from ...simulation.spiked import run_replicates
from ...theory.closed_forms import SimpleSpikedModel
from ...types import Array
from ..rule import (
    Check,
    Estimate,
    check_condition,
    check_equal,
    check_limit,
    compare,
    compare_convergence,
)
from ..sections import Section
from ..statement import Statement
from .general_spectrum import (
    DISTRIBUTION_RATE,
    OTHER_METHOD,
    PARTS,
    check_distribution,
    check_spike_limits,
)
from .study import RATIOS, SpectrumStudy

EDGE_RATE = 2 / 3  # Tracy and Widom's
RATIO_GRID = np.geomspace(0.01, 100, 24)  # for the exact checks; it omits c = ½ and c = 1
FIGURE_TRIALS_BY_SIZE = {30: 20, 120: 10, 480: 10}  # by n


def check_theorem_4(study: SpectrumStudy) -> Iterator[Statement]:
    """Check each closed form against the simulation, and against the solver of Theorem 1."""
    for method in METHODS:
        yield from _check_closed_forms(study, method)
    variance = study.population.mean
    model = SimpleSpikedModel(p_over_n=RATIO_GRID, variance=variance)
    root_distance = abs(np.sqrt(RATIO_GRID) - 1)
    yield Statement(
        "Theorem 4, remark on the lower edges",
        "Product-PCA's lower edge a is positive only for c < ½, and PCA's grows with the distance "
        "of √c from 1.",
        Section.WHITE_NOISE,
        [
            check_condition("Product-PCA", (model.product_edges[0] > 0) == (RATIO_GRID < 1 / 2)),
            check_condition("PCA", np.diff(model.pca_edges[0]) * np.diff(root_distance) > 0),
        ],
    )
    lam = model.product_threshold * np.geomspace(1.001, 100, 10)[:, None]
    bias_ratio = (model.product_limit(lam) - lam) / (model.pca_limit(lam) - lam)
    yield Statement(
        "Theorem 4, remark on the bias",
        "Product-PCA's bias is PCA's times 2σ²/(λ + σ²).",
        Section.BIAS,
        [check_equal("For λ > λ\\*", bias_ratio, 2 * variance / (lam + variance))],
    )


def _evaluate_closed_forms(method: str, c: Array, variance: float) -> tuple:
    """Return the density, the edges, the threshold and the spike limit of Theorem 4."""
    model = SimpleSpikedModel(p_over_n=c, variance=variance)
    if method == "PCA":
        return model.pca_density, model.pca_edges, model.pca_threshold, model.pca_limit
    return model.product_density, model.product_edges, model.product_threshold, model.product_limit


def _check_closed_forms(study: SpectrumStudy, method: str) -> Iterator[Statement]:
    """Check parts (a) to (c) of Theorem 4 for one method."""
    variance = study.population.mean
    place = f"Theorem 4, part {PARTS[method]}"
    laws = [METHODS[method].law(p_over_n=c, population=variance) for c in RATIO_GRID]
    density, edges, threshold, limit = _evaluate_closed_forms(method, RATIO_GRID[:, None], variance)
    t = edges[0] + (edges[1] - edges[0]) * np.linspace(0.05, 0.95, 10)
    subsample_ratio = RATIO_GRID * (1 if method == "PCA" else 2)
    printed_mass = np.maximum(1 - 1 / subsample_ratio, 0)
    yield Statement(
        f"{place}(a)",
        f"For white noise, {method}'s spectrum has the printed density, point mass and edges.",
        Section.WHITE_NOISE,
        [
            *check_distribution(study, method),
            check_equal("The density", density(t), [law.pdf(x) for law, x in zip(laws, t)]),
            check_equal("The point mass", printed_mass, [law.mass_at_zero for law in laws]),
            check_equal("The edges", np.hstack(edges), [law.intervals[0] for law in laws]),
            _check_lower_edge(study, method),
        ],
    )
    solver_thresholds = [[law.spike_threshold] for law in laws]
    yield Statement(
        f"{place}(b)",
        f"The threshold of {method} has the printed closed form.",
        Section.THRESHOLDS,
        [check_equal("It is that of Theorem 1(b)", threshold, solver_thresholds)],
    )
    lam = threshold * np.geomspace(1, 100, 20)
    *_, study_limit = _evaluate_closed_forms(method, np.array(RATIOS)[:, None], variance)
    solver_limits = [law.spike_limit(spikes) for law, spikes in zip(laws, lam)]
    yield Statement(
        f"{place}(c)",
        f"The limits of {method}'s leading eigenvalues have the printed closed form.",
        Section.THRESHOLDS,
        [
            *check_spike_limits(study, method, study_limit(study.spikes)),
            check_equal("They are those of Theorem 1(c)", limit(lam), solver_limits),
        ],
    )


def _check_lower_edge(study: SpectrumStudy, method: str) -> Check:
    """Check that the smallest positive eigenvalue tends to the lower edge."""
    c = np.array(RATIOS)[:, None]
    lower_edges = {
        name: _evaluate_closed_forms(name, c, study.population.mean)[1][0] for name in METHODS
    }
    other = OTHER_METHOD[method]
    return check_limit(
        "Gap of the smallest positive eigenvalue to the lower edge",
        study.measure(method, lambda values, _: [values[values > 0].min()]),
        lower_edges[method],
        {"zero": 0, f"{other}'s edge": lower_edges[other]},
        EDGE_RATE,
    )


def check_figure_1(result: Result, rng: np.random.Generator, n_jobs: int | None) -> Statement:
    """Check that the drawn bars tend to the drawn curves, and that `result` continues the trend."""
    published_gaps = _measure_histogram_gaps(result)
    gaps = {
        n: run_replicates(_simulate_gaps, [n], trials, published_gaps.shape, rng, n_jobs)[0]
        for n, trials in FIGURE_TRIALS_BY_SIZE.items()
    }
    own_curve, other_curve = (
        compare_convergence({n: x[:, curve] for n, x in gaps.items()}, DISTRIBUTION_RATE)
        for curve in (0, 1)
    )
    # The figure is one sample, so its error is at most the standard deviation at a smaller size.
    reference_gaps = gaps[max(gaps)][:, 0]
    error = reference_gaps.std(axis=0, ddof=1)
    published_own, published_other = (
        compare(Estimate(values, error), high=reference_gaps.mean(axis=0))
        for values in published_gaps
    )
    sizes = ", ".join(map(str, gaps))
    control = "the other method's curve"
    return Statement(
        "Figure 1",
        "The histograms of one pure-noise sample match the densities.",
        Section.WHITE_NOISE,
        [
            Check(
                f"Gap between the areas under the bars and under the curve, at the sizes {sizes} "
                f"(rate {DISTRIBUTION_RATE})",
                own_curve,
                {control: other_curve},
            ),
            Check(
                "The figure's four gaps are no larger", published_own, {control: published_other}
            ),
        ],
    )


def _simulate_gaps(n: int, rng: np.random.Generator) -> Array:
    """Compute Figure 1 for n samples, and measure its gaps."""
    dimensions = [round(c * n) for c in RATIOS]
    return _measure_histogram_gaps(fig1.compute(n=n, dimensions=dimensions, rng=rng))


def _measure_histogram_gaps(result: Result) -> Array:
    """Return each histogram's gap to its own curve and to the other method's; shape (2, 4)."""
    gaps = []
    for panel in range(len(RATIOS)):
        for method in METHODS:
            bars = result.where(panel=panel, method=method, series="histogram")
            bar_areas = np.cumsum(bars.density * bars.width)
            for name in method, OTHER_METHOD[method]:
                curve = result.where(panel=panel, method=name, series="limit")
                trapezoids = np.diff(curve.x) * (curve.density[1:] + curve.density[:-1]) / 2
                curve_areas = np.interp(bars.x + bars.width / 2, curve.x[1:], np.cumsum(trapezoids))
                gaps.append(abs(bar_areas - curve_areas).mean())
    return np.reshape(gaps, (-1, 2)).T
