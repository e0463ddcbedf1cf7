"""Figure 3: the similarity of q components to the true subspace, under heavy tails."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from ...estimators.methods import METHODS
from ...simulation.spiked import Estimator, Setting, run_ordering_study
from ...types import Seed
from ...validation.arrays import check_vector
from ...validation.limits import MAX_TRIALS
from ...validation.scalars import check_integer, check_number
from .. import style
from ..item import Item
from ..result import Result

PAPER_LINES = [style.PRODUCT | {"marker": "o"}, style.PCA | {"marker": "s"}]
EXTRA_COLORS = [style.GREEN, style.PURPLE, style.SKY, "black"]
EXTRA_MARKERS = "^vDPX"
LEGEND_ROW_HEIGHT = 0.08  # as a fraction of a panel's height


def compute(
    *,
    n: int = 500,
    dimensions: Sequence[int] = (200, 1000),
    nu: float = 2.5,
    spikes: Sequence[float] = (),
    max_q: int = 20,
    trials: int = 200,
    estimators: Mapping[str, Estimator] | None = None,
    rng: Seed = 0,
    n_jobs: int | None = -1,
) -> Result:
    """Simulate the similarity ξ_q of eq. (24) and the rank estimate of eq. (25).

    Parameters
    ----------
    n : int, default 500
        The number of samples.
    dimensions : sequence of int, default (200, 1000)
        The dimension p of each panel.
    nu : float, default 2.5
        The degrees of freedom ν > 2 of the Student's t elements.
    spikes : sequence of float, optional
        The spiked eigenvalues, over σ² = 1. By default, those of eq. (23).
    max_q : int, default 20
        The largest number of components q.
    trials : int, default 200
        The number of replicates.
    estimators : dict of {str: callable}, optional
        Further methods, which run on the same data. `function(X, n_components)` gets X of shape
        (n, p) and returns the leading components as rows, shape (n_components, p), in order.
        They need not be orthonormal.
    rng : int or numpy.random.Generator, default 0
        The seed.
    n_jobs : int, default -1
        The number of worker processes, or -1 for one per core. It does not affect the result.

    Returns
    -------
    Result
        The columns `panel`, `p`, `method` and `q`, the means `xi` and `rank`, and their standard
        errors `xi_error` and `rank_error`. `samples` has the axes (panel, replicate, method,
        measure). The methods are product-PCA, PCA and then `estimators`; the measures are the
        rank, ξ₂, ξ₃ and so on. The rank is NaN for `estimators`.

    Examples
    --------
    >>> import numpy as np
    >>> from rmtlib.figures.product_pca import fig3
    >>> def fit_spherical(X, n_components):
    ...     directions = X / np.linalg.norm(X, axis=1, keepdims=True)
    ...     return np.linalg.svd(directions, full_matrices=False).Vh[:n_components]
    >>> estimators = {"spherical": fit_spherical}
    >>> result = fig3.compute(n=50, dimensions=[20], trials=4, estimators=estimators)
    >>> result.samples.shape
    (1, 4, 3, 20)
    """
    check_vector("dimensions", dimensions)
    check_number("nu", nu)
    trials = check_integer("trials", trials, 2, MAX_TRIALS)
    models = [Setting.printed(n, p, nu, spikes) for p in dimensions]
    samples = run_ordering_study(
        models, max_q=max_q, trials=trials, estimators=estimators, rng=rng, n_jobs=n_jobs
    )
    mean = samples.mean(axis=1)
    standard_error = samples.std(axis=1, ddof=1) / np.sqrt(trials)
    parts = [
        dict(
            panel=i,
            p=p,
            method=method,
            q=np.arange(2, max_q + 1),
            xi=mean[i, j, 1:],
            xi_error=standard_error[i, j, 1:],
            rank=mean[i, j, 0],
            rank_error=standard_error[i, j, 0],
        )
        for i, p in enumerate(dimensions)
        for j, method in enumerate([*METHODS, *(estimators or {})])
    ]
    settings = dict(n=n, dimensions=dimensions, nu=nu, trials=trials, spikes=spikes, max_q=max_q)
    return Result.from_parts(settings, parts, samples, rng)


def draw(result: Result, axes: Any = None) -> Figure:
    """Draw each method's mean ξ_q against q, with one panel for each dimension.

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
    >>> from rmtlib.figures.product_pca import fig3
    >>> figure = fig3.draw(fig3.compute(n=50, dimensions=[20], trials=4))
    >>> figure.axes[0].get_title()
    'c = 0.4  (p = 20)'
    """
    given = result.given
    figure, axes = style.get_or_create_axes(axes, len(given.dimensions))
    methods = list(dict.fromkeys(result.columns["method"].tolist()))
    legend_height = LEGEND_ROW_HEIGHT * (len(methods) + 1)
    x_limits = 1.5, max(given.max_q, np.nanmax(result.columns["rank"])) + 0.5
    y_limits = _compute_lower_limit(result, legend_height), 1.01
    for panel, (ax, p) in enumerate(zip(axes, given.dimensions)):
        curves = []
        for method, line in zip(methods, _iter_line_styles()):
            data = result.where(panel=panel, method=method)
            band = data.xi - 2 * data.xi_error, data.xi + 2 * data.xi_error
            ax.fill_between(data.q, *band, color=line["color"], alpha=0.15, linewidth=0)
            label = method.replace("$", r"\$")  # a user's name is text, not mathtext
            if method in METHODS:
                label += f", mean rank {data.rank[0]:.1f}"
                rank_line = line | {"label": None, "marker": "None", "linewidth": 1}
                ax.axvline(data.rank[0], ymin=legend_height, **rank_line)
            curves += ax.plot(data.q, data.xi, markersize=3.5, **line | {"label": label})
        ax.set(xlabel="number of components $q$", xticks=data.q[::2], xlim=x_limits)
        ax.set(ylabel=r"similarity $\xi_q$", ylim=y_limits)
        ax.set_title(f"c = {p / given.n:.3g}  (p = {p:,})")
        labels = [curve.get_label() for curve in curves]
        style.legend(ax, "lower right", handles=curves, labels=labels)
    spikes = (
        f", spikes {style.format_numbers(np.ravel(given.spikes))}" if np.size(given.spikes) else ""
    )
    style.note(
        figure,
        f"n = {given.n:,}{spikes}, t elements with ν = {given.nu:g}, {given.trials:,} replicates. "
        "Bands: ±2 standard errors. Vertical lines: mean rank (25).",
        result.seed,
    )
    return figure


def _iter_line_styles() -> Iterator[dict[str, Any]]:
    """Yield the styles of the paper's two methods, and then one for each further estimator."""
    yield from PAPER_LINES
    for color, marker in zip(cycle(EXTRA_COLORS), cycle(EXTRA_MARKERS)):
        yield {"color": color, "marker": marker, "linestyle": "-."}


def _compute_lower_limit(result: Result, legend_height: float) -> float:
    """Return a lower limit of the y axis that shows every curve, and none behind the legend."""
    data = result.where()
    lowest_over_legend = data.xi[data.q >= 0.4 * data.q.max()].min()
    legend_limit = 1 - (1 - lowest_over_legend) / max(1 - legend_height, 0.2)
    return np.floor(10 * min(0.5, data.xi.min(), legend_limit)) / 10


ITEM = Item(compute, {"trials": 30}, draw)
