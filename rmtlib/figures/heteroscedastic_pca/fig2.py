"""Figure 2: where the largest root β of B(x) lies among the noise variances."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from ...theory.recovery import predict_recovery, recovery_functions
from .. import style
from ..item import Item
from ..result import Result, make_grid

Y_LIMIT = 5


def compute(
    *,
    n_over_d: float = 1,
    amplitude: float = 1,
    variances: Sequence[float] = (2, 0.75),
    proportions: Sequence[float] = (0.7, 0.3),
    largest_x: float = 4.5,
    points: int = 200,
) -> Result:
    """Evaluate B(x) of eq. (3) between its poles, and find its largest root β.

    Parameters
    ----------
    n_over_d : float, default 1
        The ratio c.
    amplitude : float, default 1
        The amplitude θ.
    variances : sequence of float, default (2, 0.75)
        The noise variances σₗ², which are the poles.
    proportions : sequence of float, default (0.7, 0.3)
        The proportion pₗ of each noise variance.
    largest_x : float, default 4.5
        The upper limit of the x axis.
    points : int, default 200
        The number of points of each branch, its two ends included.

    Returns
    -------
    Result
        The columns `series`, `x` and `B`. The series are "branch 1", "branch 2" and so on, and
        "root", whose one row is β.

    Examples
    --------
    >>> from rmtlib.figures.heteroscedastic_pca import fig2
    >>> fig2.compute().where(series="root").x.round(3)
    array([2.819])
    """
    model: dict[str, Any] = dict(
        n_over_d=n_over_d, amplitude=amplitude, variances=variances, proportions=proportions
    )
    beta = predict_recovery(**model).beta
    poles = np.compress(np.greater(proportions, 0), variances)
    branch_ends = np.unique([0, *poles, largest_x])
    steps = make_grid("largest_x", largest_x, points)[1:-1] / largest_x
    fractions = np.sin(np.pi / 2 * steps) ** 2  # densest near the poles
    x = branch_ends[:-1, None] + np.diff(branch_ends)[:, None] * fractions
    _, B = recovery_functions(x, **model)
    parts = [dict(series=f"branch {i + 1}", x=x[i], B=B[i]) for i in range(len(x))]
    parts.append(dict(series="root", x=beta, B=0))
    return Result.from_parts(model | dict(largest_x=largest_x, points=points), parts)


def draw(result: Result, axes: Any = None) -> Figure:
    """Draw B(x), its poles and its largest root.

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
    >>> from rmtlib.figures.heteroscedastic_pca import fig2
    >>> figure = fig2.draw(fig2.compute())
    >>> figure.get_supxlabel().split(": ")[1]
    'β = 2.819.'
    """
    given = result.given
    figure, (ax,) = style.get_or_create_axes(axes, 1)
    ax.axhline(0, color="black", linewidth=0.8)
    ax.axhline(1, **style.GUIDE)
    for series in np.setdiff1d(result.columns["series"], "root"):
        branch = result.where(series=series)
        ax.plot(branch.x, branch.B, color=style.BLUE)
    for level in np.flatnonzero(given.proportions):
        variance = given.variances[level]
        ax.axvline(variance, color=style.GREY, linestyle="--", linewidth=1)
        label = rf"$\sigma_{{{level + 1}}}^2$"
        alignment = "left" if level == np.argmax(given.variances) else "right"  # avoids overlap
        ax.annotate(label, (variance, Y_LIMIT), (0, 4), textcoords="offset points", ha=alignment)
    (beta,) = result.where(series="root").x
    ax.plot(beta, 0, "o", color=style.RED)
    ax.annotate(r"$\beta_i$", (beta, 0), (4, -15), textcoords="offset points", color=style.RED)
    ax.set(xlabel="$x$", ylabel="$B_i(x)$", xlim=(0, given.largest_x), ylim=(-Y_LIMIT, Y_LIMIT))
    style.note(
        figure,
        f"c = {given.n_over_d:g}, θ = {given.amplitude:g}, "
        f"noise variances {style.format_numbers(given.variances)} "
        f"in proportions {style.format_numbers(given.proportions)}: β = {beta:.3f}.",
    )
    return figure


ITEM = Item(compute, {"points": 60}, draw)
