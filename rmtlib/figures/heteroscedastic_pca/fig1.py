"""Figure 1: simulated recovery and its limit (2), at two problem sizes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ...simulation.engine import enter_progress_stage
from ...simulation.heteroscedastic import simulate_recovery
from ...theory.recovery import predict_recovery
from ...types import Array, Seed
from ...validation.arrays import check_vector
from ...validation.scalars import make_generator
from .. import style
from ..item import Item
from ..result import Result, make_grid

LIMIT_POINT_COUNT = 501
LINE_STYLES = ("-", "--", ":", "-.")  # by component
LEGEND_CORNER = (0.3, 0.6)  # the lower left corner of the legend, in data coordinates


def compute(
    *,
    dimensions: Sequence[int] = (100, 1000),
    trials: Sequence[int] = (10_000, 1000),
    n_over_d: float = 10,
    amplitudes: Sequence[float] = (1, 0.8),
    variances: Sequence[float] = (0.1, 3.25),
    points: int = 51,
    field: str = "real",
    rng: Seed = 0,
    n_jobs: int | None = -1,
) -> Result:
    """Simulate each component's recovery, and compute its limit (2), as p₂ goes from 0 to 1.

    The paper states neither the grid of p₂ nor the field; 51 points and real data are our choice.

    Parameters
    ----------
    dimensions : sequence of int, default (100, 1000)
        The dimension d of each panel.
    trials : int or sequence of int, default (10000, 1000)
        The number of trials at each p₂, for all dimensions or for each.
    n_over_d : float, default 10
        The ratio c.
    amplitudes : sequence of float, default (1, 0.8)
        The amplitudes θᵢ.
    variances : (float, float), default (0.1, 3.25)
        The noise variances σ₁² and σ₂².
    points : int, default 51
        The number of simulated values of p₂, the proportion of samples with variance σ₂².
    field : {"real", "complex"}, default "real"
        The field of the Gaussian data.
    rng : int or numpy.random.Generator, default 0
        The seed.
    n_jobs : int, default -1
        The number of worker processes, or -1 for one per core. It does not affect the result.

    Returns
    -------
    Result
        The columns `panel`, `d`, `component` (from 1), `series`, `p2` and `recovery`. The series
        are "mean", "lower quartile", "upper quartile", "standard error" and "limit".

    Examples
    --------
    >>> from rmtlib.figures.heteroscedastic_pca import fig1
    >>> result = fig1.compute(dimensions=[20], trials=10, points=3, n_jobs=1)
    >>> result.where(component=1, series="limit", p2=0.5).recovery.round(3)
    array([0.243])
    """
    panel_count = check_vector("dimensions", dimensions).size
    if np.size(trials) == 1:
        trials = np.ravel(trials).tolist() * panel_count
    check_vector("trials (one for each dimension)", trials, panel_count)
    generator = make_generator(rng)
    limit_p2 = np.linspace(0, 1, LIMIT_POINT_COUNT)
    limit = predict_recovery(
        n_over_d=n_over_d,
        amplitude=np.reshape(amplitudes, (-1, 1)),
        variances=variances,
        proportions=np.column_stack([1 - limit_p2, limit_p2]),
    ).component
    parts = []
    for panel, (d, trial_count) in enumerate(zip(dimensions, trials)):
        n = round(n_over_d * d)
        n2 = np.round(make_grid("n_over_d × d", n, points))
        with enter_progress_stage(panel, panel_count):
            recovery = simulate_recovery(
                d=d,
                counts=np.column_stack([n - n2, n2]),
                amplitudes=amplitudes,
                variances=variances,
                trials=trial_count,
                field=field,
                rng=generator,
                n_jobs=n_jobs,
            ).component
        for i in range(len(amplitudes)):
            key = dict(panel=panel, d=d, component=i + 1)
            for series, values in _summarize_trials(recovery[:, :, i]).items():
                parts.append(key | dict(series=series, p2=n2 / n, recovery=values))
            parts.append(key | dict(series="limit", p2=limit_p2, recovery=limit[i]))
    settings = dict(dimensions=dimensions, trials=trials, n_over_d=n_over_d, amplitudes=amplitudes)
    settings |= dict(variances=variances, points=points, field=field)
    return Result.from_parts(settings, parts, seed=rng)


def _summarize_trials(recovery: Array) -> dict[str, Array]:
    """Return the statistics over the trials of `recovery`, whose shape is (points, trials)."""
    lower_quartile, upper_quartile = np.quantile(recovery, [0.25, 0.75], axis=1)
    return {
        "mean": recovery.mean(axis=1),
        "lower quartile": lower_quartile,
        "upper quartile": upper_quartile,
        "standard error": recovery.std(axis=1) / np.sqrt(recovery.shape[1]),
    }


def draw(result: Result, axes: Any = None) -> Figure:
    """Draw the recovery against p₂ in the paper's colours, with one panel for each dimension.

    Parameters
    ----------
    result : Result
        The output of `compute`.
    axes : sequence of matplotlib.axes.Axes, optional
        One for each dimension. By default, a new figure is created.

    Returns
    -------
    matplotlib.figure.Figure
        The figure that holds the axes.

    Examples
    --------
    >>> from rmtlib.figures.heteroscedastic_pca import fig1
    >>> figure = fig1.draw(fig1.compute(dimensions=[20], trials=10, points=3, n_jobs=1))
    >>> figure.axes[0].get_title()
    'd = 20, n = 200, 10 trials'
    """
    given = result.given
    figure, axes = style.get_or_create_axes(axes, len(given.dimensions), (9.6, 4.1))
    for panel, (ax, d, trial_count) in enumerate(zip(axes, given.dimensions, given.trials)):
        for index in range(len(given.amplitudes)):
            _draw_component(ax, result, panel, index)
        _add_legend(ax, result, panel)
        ax.set(xlabel="proportion of noisy samples, $p_2$", xlim=(0, 1), ylim=(-0.02, 1))
        ax.set_ylabel(r"recovery $|\langle \hat u_i, \tilde u_i \rangle|^2$")
        letter = f"({chr(ord('a') + panel)}) " if len(axes) > 1 else ""
        n = round(given.n_over_d * d)
        ax.set_title(f"{letter}d = {d:,}, n = {n:,}, {trial_count:,} trials")
    style.note(
        figure,
        f"c = {given.n_over_d:g}, θ = {style.format_numbers(given.amplitudes)}, "
        f"noise variances {style.format_numbers(given.variances)}; "
        f"{given.field} Gaussian data at {given.points} values of p₂.",
        result.seed,
    )
    return figure


def _draw_component(ax: Axes, result: Result, panel: int, index: int) -> None:
    """Draw the mean, the interquartile range and the limit of the component at `index`."""
    mean, lower, upper, limit = (
        result.where(panel=panel, component=index + 1, series=series)
        for series in ("mean", "lower quartile", "upper quartile", "limit")
    )
    line_style = LINE_STYLES[index % len(LINE_STYLES)]
    label = f"simulation mean, θ = {result.given.amplitudes[index]:g}"
    ax.plot(mean.p2, mean.recovery, line_style, color=style.BLUE, label=label)
    ax.fill_between(mean.p2, lower.recovery, upper.recovery, color=style.SKY, alpha=0.4, lw=0)
    is_zero = limit.recovery == 0
    # The green curve extends by one point, so that it meets the red segment.
    is_green = np.convolve(~is_zero, [1, 1, 1], "same") > 0
    for mask, color in (is_green, style.GREEN), (is_zero, "red"):
        ax.plot(limit.p2, np.where(mask, limit.recovery, np.nan), line_style, color=color)


def _add_legend(ax: Axes, result: Result, panel: int) -> None:
    """Add the legend at the upper right, or beside the axes if it would cover a curve."""
    ax.collections[-1].set_label("interquartile range")
    ax.plot([], color=style.GREEN, label="limit, eq. (2)")
    if (result.where(panel=panel, series="limit").recovery == 0).any():
        ax.plot([], color="red", label="A(β) ≤ 0: zero, as conjectured")
    upper = result.where(panel=panel, series="upper quartile")
    left, bottom = LEGEND_CORNER
    if ((upper.p2 > left) & (upper.recovery > bottom)).any():
        style.legend(ax, "upper left", bbox_to_anchor=(1, 1))
    else:
        style.legend(ax)


ITEM = Item(compute, {"trials": (1000, 100)}, draw)
