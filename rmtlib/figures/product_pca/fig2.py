"""Figure 2: both methods' thresholds for signals and for outliers, and the ratio ρ(c)."""

from typing import Any

from matplotlib.figure import Figure

from ...theory.closed_forms import SimpleSpikedModel
from ...theory.contamination import outlier_factors, tradeoff_ratio
from .. import style
from ..item import Item
from ..result import Result, make_grid


def compute(*, largest_p_over_n: float = 10, points: int = 201) -> Result:
    """Evaluate the thresholds of Theorem 4, the critical values of eqs. (12) and (16), and ρ.

    Parameters
    ----------
    largest_p_over_n : float, default 10
        The largest ratio c. The noise variance σ² is 1.
    points : int, default 201
        The number of values of c. They are densest near 0, where the curves are steep.

    Returns
    -------
    Result
        The columns `p_over_n`, `product_threshold` (λ*), `pca_threshold` (λ′),
        `product_outlier_factor`, `pca_outlier_factor` and `rho`, which is eq. (21).

    Examples
    --------
    >>> from rmtlib.figures.product_pca import fig2
    >>> fig2.compute(largest_p_over_n=4, points=3).columns["pca_threshold"]
    array([1., 2., 3.])
    """
    c = make_grid("largest_p_over_n", largest_p_over_n, points) ** 2 / largest_p_over_n
    model = SimpleSpikedModel(p_over_n=c)
    product_factor, pca_factor = outlier_factors(p_over_n=c)
    curves = dict(
        p_over_n=c,
        product_threshold=model.product_threshold,
        pca_threshold=model.pca_threshold,
        product_outlier_factor=product_factor,
        pca_outlier_factor=pca_factor,
        rho=tradeoff_ratio(p_over_n=c),
    )
    return Result.from_parts(dict(largest_p_over_n=largest_p_over_n, points=points), [curves])


def draw(result: Result, axes: Any = None) -> Figure:
    """Draw panels (a) to (c) against c.

    Parameters
    ----------
    result : Result
        The output of `compute`.
    axes : sequence of matplotlib.axes.Axes, optional
        Three axes. By default, a new figure is created.

    Returns
    -------
    matplotlib.figure.Figure
        The figure that holds the axes.

    Examples
    --------
    >>> from rmtlib.figures.product_pca import fig2
    >>> figure = fig2.draw(fig2.compute())
    >>> figure.axes[0].get_title()
    '(a) Signal'
    """
    figure, (signal, outlier, ratio) = style.get_or_create_axes(axes, 3, (9.6, 3.5))
    data = result.where()
    c = data.p_over_n
    signal.plot(c, data.product_threshold, **style.PRODUCT | {"label": "product-PCA, λ*"})
    signal.plot(c, data.pca_threshold, **style.PCA | {"label": "PCA, λ′"})
    signal.set(title="(a) Signal", ylabel="spike threshold")
    signal.set_ylim(0.8, 1.2 * data.product_threshold[-1])  # with room for the legend
    outlier.plot(c, data.product_outlier_factor, **style.PRODUCT)
    outlier.plot(c, data.pca_outlier_factor, **style.PCA)
    outlier.set(title="(b) Outliers", ylabel="critical value", ylim=(0, None))
    ratio.plot(c, data.rho, color="black")
    ratio.axhline(1, color=style.GREY, linestyle="--", linewidth=1)
    ratio.set(title="(c) Gain over loss", ylabel=r"$\rho(c)$", ylim=(0.8, None))
    for ax in signal, outlier, ratio:
        ax.set(xlabel="$c = p/n$", xlim=(0, c[-1]))
    style.legend(signal, "upper left")
    style.legend(outlier, "upper left")
    style.note(figure, "Simple spiked model with σ² = 1.")
    return figure


ITEM = Item(compute, {"points": 51}, draw)
