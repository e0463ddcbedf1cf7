"""Figure 3: recovery against the sample-to-dimension ratio and the amplitude."""

from collections.abc import Sequence
from typing import Any

from matplotlib.figure import Figure

from .. import style
from ..item import Item
from ..result import Result, make_grid
from . import recovery_map

MIN_N_OVER_D = 1e-9  # replaces c = 0 on the grid, since Theorem 1 needs c > 0


def compute(
    *,
    variances: Sequence[float] = (0.8, 1.8),
    proportions: Sequence[float] = (0.8, 0.2),
    largest_n_over_d: float = 10,
    largest_amplitude: float = 2,
    points: int = 151,
) -> Result:
    """Evaluate the limit (2) on a grid of c and θ. The paper does not state the axis ranges.

    Parameters
    ----------
    variances : sequence of float, default (0.8, 1.8)
        The noise variances σₗ².
    proportions : sequence of float, default (0.8, 0.2)
        The proportion pₗ of each noise variance.
    largest_n_over_d : float, default 10
        The largest ratio c.
    largest_amplitude : float, default 2
        The largest amplitude θ.
    points : int, default 151
        The number of points on each axis.

    Returns
    -------
    Result
        The columns `n_over_d`, `amplitude`, `recovery` and `A_at_beta`.

    Examples
    --------
    >>> from rmtlib.figures.heteroscedastic_pca import fig3
    >>> fig3.compute(points=3).where(n_over_d=10, amplitude=1).recovery.round(2)
    array([0.79])
    """
    c = make_grid("largest_n_over_d", largest_n_over_d, points).clip(min=MIN_N_OVER_D)
    theta = make_grid("largest_amplitude", largest_amplitude, points)[:, None]
    coordinates = dict(n_over_d=c, amplitude=theta)
    noise = dict(variances=variances, proportions=proportions)
    ranges = dict(largest_n_over_d=largest_n_over_d, largest_amplitude=largest_amplitude)
    table = coordinates | recovery_map.compute_columns(**coordinates, **noise)
    return Result.from_parts({**noise, **ranges, "points": points}, [table])


def draw(result: Result, axes: Any = None) -> Figure:
    """Draw the recovery as a colour map with black contours.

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
    >>> from rmtlib.figures.heteroscedastic_pca import fig3
    >>> figure = fig3.draw(fig3.compute(points=21))
    >>> figure.get_supxlabel().splitlines()[0]
    'Noise variances (0.8, 1.8) in proportions (0.8, 0.2).'
    """
    given = result.given
    figure, (ax,) = style.get_or_create_axes(axes, 1, recovery_map.FIGURE_SIZE)
    recovery_map.draw_map(ax, result, "n_over_d", "amplitude")
    ax.set(xlabel="samples per dimension, $c = n/d$", ylabel=r"amplitude $\tilde\theta_i$")
    style.note(
        figure,
        f"Noise variances {style.format_numbers(given.variances)} "
        f"in proportions {style.format_numbers(given.proportions)}.\n"
        + recovery_map.describe_zero_region(result, "Below"),
    )
    return figure


ITEM = Item(compute, {"points": 61}, draw)
