"""The style of all figures. Nothing here uses pyplot or modifies matplotlib's rcParams."""

import io
from collections.abc import Iterable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from ..types import Array

# Okabe and Ito's colour-blind-safe palette.
BLUE = "#0072B2"
SKY = "#56B4E9"
GREEN = "#009E73"
RED = "#D55E00"
PURPLE = "#CC79A7"
GREY = "#555555"

PRODUCT: dict[str, Any] = {"color": BLUE, "linestyle": "-", "label": "product-PCA"}
PCA: dict[str, Any] = {"color": RED, "linestyle": "--", "label": "PCA"}
METHODS = {"product-PCA": PRODUCT, "PCA": PCA}
GUIDE: dict[str, Any] = {"color": GREY, "linestyle": ":", "linewidth": 1}

CURVE_POINT_COUNT = 200  # of a density, over all its support intervals
MIN_POINTS_PER_INTERVAL = 15


class NotebookFigure(Figure):
    """A figure that Jupyter displays as PNG without pyplot."""

    def _repr_png_(self) -> bytes:
        buffer = io.BytesIO()
        self.savefig(buffer, format="png", dpi=150)
        return buffer.getvalue()

    def _repr_mimebundle_(self, **_: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        """Display the 150 dpi image at 100 pixels per inch, so that it stays sharp when zoomed."""
        return {"image/png": self._repr_png_()}, {"image/png": {"width": round(self.bbox.width)}}


def panels(count: int = 1, size: tuple[float, float] | None = None) -> tuple[NotebookFigure, Any]:
    """Create a figure with one row of axes, like `pyplot.subplots(1, count)`.

    Parameters
    ----------
    count : int, default 1
        The number of axes.
    size : (float, float), optional
        The width and the height, in inches.

    Returns
    -------
    figure : matplotlib.figure.Figure
        Jupyter displays it if it is the value of a cell.
    axes : matplotlib.axes.Axes or ndarray of Axes
        An array if `count` exceeds 1.

    Examples
    --------
    >>> from rmtlib.figures import style
    >>> figure, (left, right) = style.panels(2)
    >>> len(figure.axes)
    2
    """
    default_size = (6.4, 3.8) if count == 1 else (9.6, 3.8)
    figure = NotebookFigure(figsize=size or default_size, dpi=100)
    figure.set_layout_engine("constrained", w_pad=0.08, h_pad=0.06)
    FigureCanvasAgg(figure)
    axes = figure.subplots(1, count)
    for ax in figure.axes:
        ax.spines[["top", "right"]].set_visible(False)
    return figure, axes


def get_or_create_axes(
    axes: Any, count: int, size: tuple[float, float] | None = None
) -> tuple[Figure, list[Any]]:
    """Return the figure and a list of `count` axes: `axes`, or new ones if that is None."""
    if axes is None:
        _, axes = panels(count, size)
    axes = list(np.ravel(axes))
    if len(axes) != count:
        raise ValueError(f"axes must hold {count} panel(s), got {len(axes)}")
    return axes[0].figure, axes


def legend(ax: Axes, loc: Any = "upper right", **options: Any) -> None:
    """Add a small legend without a frame, at a fixed location.

    Parameters
    ----------
    ax : matplotlib.axes.Axes
        The axes whose labelled artists are listed.
    loc : str, default "upper right"
        The location, as in `Axes.legend`.
    **options
        Passed to `Axes.legend`.

    Examples
    --------
    >>> from rmtlib.figures import style
    >>> figure, ax = style.panels()
    >>> lines = ax.plot([0, 1], **style.PCA)
    >>> style.legend(ax, "upper left")
    >>> ax.get_legend().texts[0].get_text()
    'PCA'
    """
    ax.legend(loc=loc, **{"frameon": False, "fontsize": "small"} | options)


def legend_above(ax: Axes, columns: int = 3, **options: Any) -> None:
    """Add a legend above the axes, where it covers no curve.

    Parameters
    ----------
    ax : matplotlib.axes.Axes
        The axes, which should have no title.
    columns : int, default 3
        The number of columns of the legend.
    **options
        Passed to `Axes.legend`.

    Examples
    --------
    >>> from rmtlib.figures import style
    >>> figure, ax = style.panels()
    >>> lines = ax.plot([0, 1], **style.PRODUCT)
    >>> style.legend_above(ax)
    >>> ax.get_legend().texts[0].get_text()
    'product-PCA'
    """
    spacing = dict(borderaxespad=0.1, borderpad=0.1, columnspacing=1.2, handlelength=1.8)
    legend(ax, "lower center", bbox_to_anchor=(0.5, 1), ncols=columns, **spacing, **options)


def note(figure: Figure, text: str, seed: object = None) -> None:
    """Write a caption under a figure.

    Parameters
    ----------
    figure : matplotlib.figure.Figure
        The figure. An earlier caption is replaced.
    text : str
        The caption, usually the parameters and the trial count.
    seed : object, optional
        Appended to the caption if it is an integer.

    Examples
    --------
    >>> from rmtlib.figures import style
    >>> figure, ax = style.panels()
    >>> style.note(figure, "n = 500.", seed=3)
    >>> figure.get_supxlabel()
    'n = 500. Seed 3.'
    """
    if isinstance(seed, int):
        text += f" Seed {seed}."
    figure.supxlabel(text, fontsize="small", color=GREY, wrap=True)


def format_numbers(values: Iterable[float]) -> str:
    """Format `values` for a caption, as in "(0.1, 3.25)"."""
    return "(" + ", ".join(f"{value:.3g}" for value in values) + ")"


def histogram(ax: Axes, values: Array, bins: Any, color: str, label: str | None = None) -> None:
    """Draw a histogram of eigenvalues on the scale of a law's `pdf`.

    Parameters
    ----------
    ax : matplotlib.axes.Axes
        The axes to draw on.
    values : ndarray, shape (p,)
        The eigenvalues. Zeros are not drawn, so the area is the fraction of positive values.
    bins : int or array_like
        The number of bins or their edges, as in `numpy.histogram`.
    color : str
        The fill colour.
    label : str, optional
        The legend entry.

    Examples
    --------
    >>> import rmtlib as rmt
    >>> from rmtlib.figures import style
    >>> eigenvalues = rmt.pca(rmt.sample_spiked(n=100, p=40, rng=0).X).eigenvalues
    >>> figure, ax = style.panels()
    >>> style.histogram(ax, eigenvalues, 10, style.RED)
    >>> ax.has_data()
    True
    """
    draw_bars(ax, *compute_histogram(values, bins), color, label)


def compute_histogram(values: Array, bins: Any) -> tuple[Array, Array]:
    """Return the heights and the bin edges that `histogram` draws."""
    counts, edges = np.histogram(values[values > 0], bins)
    return counts / values.size / np.diff(edges), edges


def draw_bars(ax: Axes, heights: Array, edges: Array, color: str, label: str | None = None) -> None:
    """Draw the bars as one polygon, which is much faster than one rectangle for each."""
    steps = np.append(heights, 0)
    ax.fill_between(edges, steps, step="post", color=color, alpha=0.3, linewidth=0, label=label)


def density(ax: Axes, law: Any, **line: Any) -> None:
    """Draw the density of a limiting law over its support.

    Parameters
    ----------
    ax : matplotlib.axes.Axes
        The axes to draw on.
    law : MarchenkoPastur or ProductPCALaw
        The law. Its point mass at zero is not drawn.
    **line
        Passed to `Axes.plot`.

    Examples
    --------
    >>> import rmtlib as rmt
    >>> from rmtlib.figures import style
    >>> figure, ax = style.panels()
    >>> style.density(ax, rmt.MarchenkoPastur(p_over_n=0.25), **style.PCA)
    >>> ax.lines[0].get_xdata()[[0, -1]].round(2)
    array([0.25, 2.25])
    """
    ax.plot(*compute_density_curve(law), **line)


def compute_density_curve(law: Any) -> tuple[Array, Array]:
    """Return the points that `density` draws. They are densest at the edges, where it is steep."""
    lower_edges, upper_edges = law.intervals.T[:, :, None]
    point_count = max(CURVE_POINT_COUNT // len(law.intervals), MIN_POINTS_PER_INTERVAL)
    fractions = np.sin(np.linspace(0, np.pi / 2, point_count)) ** 2
    x = (lower_edges + (upper_edges - lower_edges) * fractions).ravel()
    x = x[x > 0]
    return x, law.pdf(x)
