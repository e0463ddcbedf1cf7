"""Figure 4: recovery against the two noise variances."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patheffects import withStroke

from ...validation.scalars import check_number
from .. import style
from ..item import Item
from ..result import Result, make_grid
from . import recovery_map


def compute(
    *,
    n_over_d: float = 10,
    amplitude: float = 1,
    proportions: Sequence[float] = (0.7, 0.3),
    average_variance: float = 1.74,
    largest_variance: float = 6,
    points: int = 151,
) -> Result:
    """Evaluate the limit (2) on a grid of σ₁² and σ₂². The paper does not state the axis range.

    Parameters
    ----------
    n_over_d : float, default 10
        The ratio c.
    amplitude : float, default 1
        The amplitude θ.
    proportions : (float, float), default (0.7, 0.3)
        The proportions p₁ and p₂ of the two noise variances.
    average_variance : float, default 1.74
        The average noise variance along the dashed line.
    largest_variance : float, default 6
        The upper limit of both axes.
    points : int, default 151
        The number of points on each axis.

    Returns
    -------
    Result
        The columns `variance_1`, `variance_2`, `recovery` and `A_at_beta`.

    Examples
    --------
    >>> from rmtlib.figures.heteroscedastic_pca import fig4
    >>> fig4.compute(points=7).where(variance_1=2, variance_2=2).recovery.round(2)
    array([0.5])
    """
    check_number("average_variance", average_variance)
    axis = make_grid("largest_variance", largest_variance, points)
    variance_1, variance_2 = np.meshgrid(axis, axis)
    variances = np.stack([variance_1, variance_2], axis=-1)
    model = dict(n_over_d=n_over_d, amplitude=amplitude, proportions=proportions)
    table = dict(variance_1=variance_1, variance_2=variance_2)
    table |= recovery_map.compute_columns(variances=variances, **model)
    ranges = dict(average_variance=average_variance, largest_variance=largest_variance)
    return Result.from_parts({**model, **ranges, "points": points}, [table])


def draw(result: Result, axes: Any = None) -> Figure:
    """Draw the recovery as a colour map, with a dashed line of constant average variance.

    Parameters
    ----------
    result : Result
        The output of `compute`.
    axes : matplotlib.axes.Axes, optional
        The axes to draw on. By default, a new figure is created.

    Returns
    -------
    matplotlib.figure.Figure
        The figure that holds the axes.

    Examples
    --------
    >>> from rmtlib.figures.heteroscedastic_pca import fig4
    >>> figure = fig4.draw(fig4.compute(points=21))
    >>> figure.get_supxlabel().splitlines()[0]
    'c = 10, θ = 1, proportions (0.7, 0.3).'
    """
    given = result.given
    p1, p2 = given.proportions
    average = given.average_variance
    figure, (ax,) = style.get_or_create_axes(axes, 1, recovery_map.FIGURE_SIZE)
    recovery_map.draw_map(ax, result, "variance_1", "variance_2")
    ax.axline(
        (average, average),
        (average + p2, average - p1),
        color="cyan",
        linestyle="--",
        linewidth=2,
        path_effects=[withStroke(linewidth=3.2, foreground="black")],
        label=f"average variance {average:g}",
    )
    ax.plot(average, average, "o", color="white", markeredgecolor="black", label="equal variances")
    ax.set(xlabel=r"noise variance $\sigma_1^2$", ylabel=r"noise variance $\sigma_2^2$")
    style.legend_above(ax)
    style.note(
        figure,
        f"c = {given.n_over_d:g}, θ = {given.amplitude:g}, "
        f"proportions {style.format_numbers(given.proportions)}.\n"
        + recovery_map.describe_zero_region(result, "Beyond"),
    )
    return figure


ITEM = Item(compute, {"points": 61}, draw)
