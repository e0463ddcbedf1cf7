"""Figure 1: the spectrum of one pure-noise sample, over the densities of Theorem 4."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from ...estimators.methods import METHODS
from ...simulation.spiked import sample_spiked
from ...types import Array, Seed
from ...validation.arrays import check_vector
from ...validation.limits import MAX_SAMPLES
from ...validation.scalars import check_integer, make_generator
from .. import style
from ..item import Item
from ..result import Result

DENSITY_SYMBOLS = {"product-PCA": "g", "PCA": "f"}
BINS_PER_ROOT_COUNT = 1.3  # m values get 1.3√m bins


def compute(*, n: int = 2000, dimensions: Sequence[int] = (800, 4000), rng: Seed = 0) -> Result:
    """Compute both methods' spectra of one N(0, I) sample, and the densities of Theorem 4.

    Parameters
    ----------
    n : int, default 2000
        The number of samples.
    dimensions : sequence of int, default (800, 4000)
        The dimension p of each panel.
    rng : int or numpy.random.Generator, default 0
        The seed.

    Returns
    -------
    Result
        The columns `panel`, `p`, `method`, `series`, `x`, `width` and `density`. In the series
        "histogram", a bar covers x ± width/2. The series "limit" is the density, with width 0.

    Examples
    --------
    >>> from rmtlib.figures.product_pca import fig1
    >>> bars = fig1.compute(n=50, dimensions=[100]).where(method="PCA", series="histogram")
    >>> print(f"{bars.density @ bars.width:.2f}")  # the fraction of positive eigenvalues
    0.50
    """
    check_vector("dimensions", dimensions)
    n = check_integer("n", n, 2, MAX_SAMPLES)
    generator = make_generator(rng)
    parts = []
    for panel, p in enumerate(dimensions):
        X, _ = sample_spiked(n=n, p=p, rng=generator)
        for name, method in METHODS.items():
            law = method.law(p_over_n=p / n)
            eigenvalues = method.fit(X, 0, generator).eigenvalues
            key = dict(panel=panel, p=p, method=name)
            parts.append(key | _compute_bars(eigenvalues, law.intervals[0]))
            x, density = style.compute_density_curve(law)
            parts.append(key | dict(series="limit", x=x, width=0.0, density=density))
    return Result.from_parts(dict(n=n, dimensions=dimensions, trials=1), parts, seed=rng)


def _compute_bars(eigenvalues: Array, support: Array) -> dict[str, Any]:
    """Return the rows of a histogram that spans the positive `eigenvalues` and the `support`."""
    positive_values = eigenvalues[eigenvalues > 0]
    spanned_values = np.append(support, positive_values)
    bin_count = round(BINS_PER_ROOT_COUNT * np.sqrt(positive_values.size))
    edges = np.linspace(spanned_values.min(), spanned_values.max(), bin_count + 1)
    heights, _ = style.compute_histogram(eigenvalues, edges)
    width = edges[1] - edges[0]
    return dict(series="histogram", x=edges[1:] - width / 2, width=width, density=heights)


def draw(result: Result, axes: Any = None) -> Figure:
    """Draw the histograms and the densities, with one panel for each dimension.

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
    >>> from rmtlib.figures.product_pca import fig1
    >>> figure = fig1.draw(fig1.compute(n=50, dimensions=[100]))
    >>> figure.axes[0].get_title()
    'c = 2  (p = 100)'
    """
    given = result.given
    figure, axes = style.get_or_create_axes(axes, len(given.dimensions))
    for panel, (ax, p) in enumerate(zip(axes, given.dimensions)):
        for method, line in style.METHODS.items():
            bars = result.where(panel=panel, method=method, series="histogram")
            edges = np.append(bars.x - bars.width / 2, bars.x[-1] + bars.width[-1] / 2)
            style.draw_bars(ax, bars.density, edges, line["color"])
            curve = result.where(panel=panel, method=method, series="limit")
            label = f"{method}, ${DENSITY_SYMBOLS[method]}_{{c,1}}$"
            ax.plot(curve.x, curve.density, **line | {"label": label})
        max_height = result.where(panel=panel, series="histogram").density.max()
        ax.set(xlabel="eigenvalue", ylabel="density", xlim=(0, None), ylim=(0, 1.4 * max_height))
        ax.set_title(f"c = {p / given.n:.3g}  (p = {p:,})")
        style.legend(ax)
    note = f"Bars: one N(0, I) sample of n = {given.n:,}. Zero eigenvalues are not drawn."
    style.note(figure, note, result.seed)
    return figure


ITEM = Item(compute, {"n": 600, "dimensions": (240, 1200)}, draw)
