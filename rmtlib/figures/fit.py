"""A picture of how a fit separated the signal from the noise."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..estimators.fit import Fit, ProductFit
from ..estimators.rank import RankEstimate
from ..estimators.weighted_fit import WeightedFit
from ..theory.laws import Law
from ..types import Array
from . import style

THRESHOLD_LABELS = {
    "tracy_widom": "limit of white noise",
    "eigengap": "limit of the noise's edge",
    "eigenvalue_ratio": "limit of the noise",
    "parallel_analysis": "limit of uncorrelated columns",
}
MIN_HISTOGRAM_VALUES = 5
BIN_COUNT_RANGE = 6, 60
NOISE_VALUES_SHOWN = 30  # beyond as many as there are spikes
MAX_PLOTTED_ROWS = 1000
LOG_SCALE_RANGE = 10  # values that span less than this factor get a linear axis
LEGEND_HEADROOM = 0.3  # of the data's height


def plot_fit(fit: Fit | ProductFit | WeightedFit, axes: Any = None) -> Figure:
    """Draw the evidence for the rank of a fit, on two panels.

    The left panel has the histogram of the noise over its law if the noise is white, and otherwise
    the values and the threshold of ``fit.rank_estimate``. The right panel has the fit's own
    eigenvalues with the signal marked or, for `weighted_pca`, the rows' noise variances.

    Parameters
    ----------
    fit : Fit, ProductFit or WeightedFit
        The result of `pca`, `product_pca` or `weighted_pca`.
    axes : sequence of two Axes, optional
        Where to draw. By default, on a new figure.

    Returns
    -------
    Figure
        The figure that holds the axes.

    Examples
    --------
    >>> import rmtlib as rmt
    >>> X = rmt.sample_spiked(n=200, p=50, spikes=[20, 10], rng=0).X
    >>> rmt.plot_fit(rmt.pca(X)).axes[1].get_title()
    'PCA: 2 spikes'
    """
    if not isinstance(fit, Fit | ProductFit | WeightedFit):
        kind = type(fit).__name__
        raise TypeError(f"fit must come from pca, product_pca or weighted_pca, got {kind}")
    figure, (left, right) = style.get_or_create_axes(axes, 2)
    estimate = fit.rank_estimate
    if isinstance(fit, WeightedFit):
        noise_variance = fit.noise_variances.mean()
        _draw_rank_test(left, estimate, style.GREEN)
        _draw_row_variances(right, fit.noise_variances)
    else:
        noise_variance = fit.noise_variance
        color = style.BLUE if isinstance(fit, ProductFit) else style.RED
        noise_values = np.trim_zeros(np.delete(fit.eigenvalues, estimate.component_indices))
        law = fit.law if noise_variance and noise_values.size else None
        white_law = law if isinstance(law, Law) else None
        if white_law and noise_values.size >= MIN_HISTOGRAM_VALUES:
            _draw_histogram(left, noise_values, white_law, color)
        else:
            _draw_rank_test(left, estimate, color)
        _draw_eigenvalues(right, fit, white_law, color)
    style.note(figure, f"{fit.method}: rank {fit.rank}, mean noise variance {noise_variance:.4g}")
    return figure


def _draw_histogram(ax: Axes, noise_values: Array, law: Law, color: str) -> None:
    """Draw the positive `noise_values`, descending, over their law."""
    low = min(law.intervals[0, 0], noise_values[-1])
    high = max(law.support()[1], noise_values[0])
    bin_count = int(np.clip(1.5 * np.sqrt(noise_values.size), *BIN_COUNT_RANGE))
    bins = np.linspace(low, high, bin_count)
    zero_count = round(noise_values.size * law.mass_at_zero / (1 - law.mass_at_zero))
    style.histogram(ax, np.pad(noise_values, (0, zero_count)), bins, color, "sample")
    height = max(ax.dataLim.y1, law.pdf((bins[1:] + bins[:-1]) / 2).max())
    style.density(ax, law, color="black", label="white noise")
    title = f"The noise ({law.mass_at_zero:.0%} are zero)" if zero_count else "The noise"
    ax.set(xlabel="eigenvalue", ylabel="density", title=title)
    ax.set_ylim(0, (1 + LEGEND_HEADROOM) * height)
    ax.ticklabel_format(scilimits=(-2, 4))
    ax.locator_params(nbins=6)
    style.legend(ax)


def _draw_rank_test(ax: Axes, estimate: RankEstimate, color: str) -> None:
    count = estimate.spike_count
    values = estimate.values[: 2 * count + NOISE_VALUES_SHOWN]
    numbers = np.arange(1, values.size + 1)
    if estimate.test == "exact":
        ax.plot(count + 1, 0, ".", color=style.GREY, label="zero")
        ax.set_title("No noise: the other values are zero")
    else:
        ax.plot(numbers[count:], values[count:], ".", color=style.GREY, label="noise")
        if np.isfinite(estimate.threshold):
            label = THRESHOLD_LABELS[estimate.test]
            ax.axhline(estimate.threshold, color="black", linewidth=1, label=label)
        is_scaled = {"rows": estimate.rows_scaled, "columns": estimate.columns_scaled}
        scaled = " and ".join(name for name in is_scaled if is_scaled[name])
        ax.set(yscale="log", title=f"As tested: {scaled} scaled" if scaled else "As tested")
    if count:
        ax.plot(numbers[:count], values[:count], "^", color=color, label="above the noise")
    _label_scree_plot(ax)


def _draw_eigenvalues(ax: Axes, fit: Fit | ProductFit, law: Law | None, color: str) -> None:
    values = fit.eigenvalues[: max(np.count_nonzero(fit.eigenvalues), 1)]
    signal = fit.rank_estimate.component_indices
    noise = np.delete(np.arange(values.size), signal)
    ax.plot(noise + 1, values[noise], ".", color=style.GREY, alpha=0.6, label="noise")
    if law:
        upper_shares = (np.arange(noise.size) + 0.5) / noise.size * (1 - law.mass_at_zero)
        ax.plot(noise + 1, law.ppf(1 - upper_shares), "k", linewidth=1, label="white noise")
    if fit.rank:
        ax.plot(signal + 1, values[signal], "^", color=color, label="spikes")
        ax.plot(signal + 1, fit.debiased_eigenvalues, "k_", label="de-biased")
    ax.set_yscale("log" if values.any() else "linear")
    ax.set_title(f"{fit.method}: {fit.rank} spike{'' if fit.rank == 1 else 's'}")
    _label_scree_plot(ax)


def _draw_row_variances(ax: Axes, variances: Array) -> None:
    variances = np.sort(variances)
    shown = np.unique(np.linspace(0, variances.size - 1, MAX_PLOTTED_ROWS).astype(int))
    percentiles = 100 * (shown + 0.5) / variances.size
    ax.plot(percentiles, variances[shown], ".", color=style.GREEN, markersize=3)
    ax.set(xlabel="rows, from clean to noisy (%)", ylabel="noise variance")
    ax.set_title("Each row's noise")
    if variances[-1] > LOG_SCALE_RANGE * variances[0] > 0:
        ax.set_yscale("log")
    else:
        ax.set_ylim(0, (1 + LEGEND_HEADROOM) * variances[-1] or 1)


def _label_scree_plot(ax: Axes) -> None:
    ax.set(xlabel="component", ylabel="eigenvalue")
    ax.locator_params("x", integer=True)
    if ax.get_yscale() == "log":
        low, high = ax.get_ylim()
        ax.set_ylim(low, high * (high / low) ** LEGEND_HEADROOM)
        ax.set_yscale("log" if high > LOG_SCALE_RANGE * low else "linear")
    style.legend(ax)
