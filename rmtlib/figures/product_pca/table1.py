"""Table 1: product-PCA's eigenvalues against their limits.

The printed table does not follow from eq. (23), so the table has three settings: the print,
the setting that its theory entries match (`Setting.inferred`), and eq. (23).
"""

from collections.abc import Iterator, Sequence
from typing import Any, cast

import numpy as np
from matplotlib.figure import Figure

from ...simulation.spiked import Setting, run_eigenvalue_study
from ...theory.closed_forms import SimpleSpikedModel
from ...types import Array, Seed
from ...validation.arrays import check_vector
from ...validation.limits import MAX_TRIALS
from ...validation.scalars import check_integer, check_number
from .. import style
from ..item import Item
from ..result import Result

QUANTITIES = {  # the CSV's name: the limit's symbol and the estimate's
    "corrected 1": (r"\lambda_1", r"\hat\lambda_1^c"),
    "eigenvalue 1": (r"\psi_1", r"\hat\lambda_1"),
    "corrected 2": (r"\lambda_2", r"\hat\lambda_2^c"),
    "eigenvalue 2": (r"\psi_2", r"\hat\lambda_2"),
    "eigenvalue 3": ("b", r"\hat\lambda_3"),
    "eigenvalue p": ("a", r"\hat\lambda_p"),
}
SETTING_STYLES = {  # the horizontal offset, the marker and the colour in `draw`
    "printed": (-0.2, "x", "black"),
    "inferred": (0, "o", style.BLUE),
    "eq. (23)": (0.2, "s", style.SKY),
    "your spikes": (0, "o", style.BLUE),
}
PRINTED_N = 500
PRINTED_NU = 30
PRINTED = {  # by p: the limits and the estimates in Hung, Yeh and Huang's Table 1
    200: ([7.90, 7.92, 3.75, 3.80, 1.21, 0.02], [8.37, 8.41, 3.84, 3.89, 1.17, 0.02]),
    1000: ([17.08, 17.14, 6.27, 6.43, 2.20, 0.00], [17.13, 17.19, 5.76, 5.94, 2.18, 0.00]),
}


def compute_limits(setting: Setting) -> list[float]:
    """Return (λ₁, ψ₁, λ₂, ψ₂, b, a) by Theorem 4."""
    variance = cast(float, setting.variance)  # every setting of this table has white noise
    model = SimpleSpikedModel(p_over_n=setting.p / setting.n, variance=variance)
    psi = model.product_limit(setting.spikes)
    a, b = model.product_edges
    return [float(x) for x in (setting.spikes[0], psi[0], setting.spikes[1], psi[1], b, a)]


def compute(
    *,
    n: int = 500,
    dimensions: Sequence[int] = (200, 1000),
    nu: float = 30,
    spikes: Sequence[float] = (),
    trials: int = 200,
    rng: Seed = 0,
    n_jobs: int | None = -1,
) -> Result:
    """Simulate product-PCA's eigenvalues and their corrections (8), and compute their limits.

    Parameters
    ----------
    n : int, default 500
        The number of samples.
    dimensions : sequence of int, default (200, 1000)
        The dimensions p.
    nu : float, default 30
        The degrees of freedom ν > 2 of the Student's t elements.
    spikes : (float, float), optional
        Two spiked eigenvalues over σ² = 1. They replace the inferred setting and eq. (23).
    trials : int, default 200
        The number of replicates. The two settings share their random draws.
    rng : int or numpy.random.Generator, default 0
        The seed.
    n_jobs : int, default -1
        The number of worker processes, or -1 for one per core. It does not affect the result.

    Returns
    -------
    Result
        The columns `p`, `setting`, `quantity`, `limit`, `mean` and `sd`. The setting "printed"
        is present for the paper's n, p and ν only, and its `sd` is NaN. `samples` has the axes
        (dimension, setting, replicate, method, quantity), with product-PCA before PCA.

    Examples
    --------
    >>> from rmtlib.figures.product_pca import table1
    >>> result = table1.compute(n=50, dimensions=[20], spikes=[9, 5], trials=4)
    >>> result.where(quantity="eigenvalue 1").limit.round(2)
    array([9.09])
    """
    check_vector("dimensions", dimensions)
    check_number("nu", nu)
    trials = check_integer("trials", trials, 2, MAX_TRIALS)
    groups = [_make_settings(n, p, nu, spikes) for p in dimensions]
    samples = run_eigenvalue_study(
        [list(group.values()) for group in groups], trials=trials, rng=rng, n_jobs=n_jobs
    )
    is_printed_model = (n, nu) == (PRINTED_N, PRINTED_NU) and not np.size(spikes)
    parts = []
    for p, group, group_samples in zip(dimensions, groups, samples):
        if is_printed_model and p in PRINTED:
            parts.append(_make_row_group(p, "printed", *PRINTED[p], np.nan))
        for (name, setting), estimates in zip(group.items(), group_samples[:, :, 0]):
            mean = estimates.mean(axis=0)
            sd = estimates.std(axis=0, ddof=1)
            parts.append(_make_row_group(p, name, compute_limits(setting), mean, sd))
    settings = dict(n=n, dimensions=dimensions, nu=nu, trials=trials, spikes=spikes)
    return Result.from_parts(settings, parts, samples, rng)


def _make_settings(n: int, p: int, nu: float, spikes: Sequence[float]) -> dict[str, Setting]:
    """Return the settings to simulate for one dimension, by name."""
    if np.size(spikes):
        return {"your spikes": Setting.printed(n, p, nu, check_vector("spikes", spikes, 2))}
    return {"inferred": Setting.inferred(n, p, nu), "eq. (23)": Setting.printed(n, p, nu)}


def _make_row_group(
    p: int, setting: str, limit: list[float], mean: list[float], sd: Array | float
) -> dict[str, Any]:
    """Return the six rows of the result for one dimension and one setting."""
    return dict(p=p, setting=setting, quantity=list(QUANTITIES), limit=limit, mean=mean, sd=sd)


def _get_estimate_headings(result: Result) -> dict[str, str]:
    """Return the heading of the column of estimates for each setting in `result`."""
    names = dict.fromkeys(result.columns["setting"].tolist())
    return {name: "estimate" if name == "printed" else "mean (SD)" for name in names}


def _iter_rows(result: Result) -> Iterator[list[str]]:
    """Yield the cells of each row of the table."""
    for p in result.given.dimensions:
        for quantity, symbols in QUANTITIES.items():
            row = [f"{p / result.given.n:.3g}", "${}$, ${}$".format(*symbols)]
            for setting in _get_estimate_headings(result):
                row += _format_cells(result.where(p=p, quantity=quantity, setting=setting))
            yield row


def _format_cells(entry: Any) -> list[str]:
    """Format the limit and the estimate of a selection that has one row, or none."""
    if not entry.limit.size:
        return ["", ""]
    limit, mean, sd = entry.limit[0], entry.mean[0], entry.sd[0]
    if entry.setting[0] == "printed":
        return [f"{limit:.2f}", f"{mean:.2f}"]
    digits = 3 if entry.quantity[0] == "eigenvalue p" and limit > 0 else 2
    return [f"{limit:.{digits}f}", f"{mean:.{digits}f} ({sd:.{digits}f})"]


def _format_caption(result: Result) -> str:
    """Format the caption, which is valid in both Markdown and LaTeX."""
    given = result.given
    caption = (
        f"Product-PCA with $n = {given.n}$ and $t_{{{given.nu:g}}}$ elements, "
        f"over {given.trials} replicates."
    )
    if "inferred" in result.columns["setting"]:
        caption += (
            r" The inferred setting is $\sigma^2 = 1/2$ and "
            r"$\lambda_j = (\lambda^\ast + p^{1/(1+j)})/2$; the authors have not confirmed it."
        )
    return caption


def markdown(result: Result) -> str:
    """Format the table and its caption as Markdown.

    Parameters
    ----------
    result : Result
        The output of `compute`.

    Returns
    -------
    str
        The table, with mathematics between dollar signs.

    Examples
    --------
    >>> from rmtlib.figures.product_pca import table1
    >>> result = table1.compute(n=50, dimensions=[20], spikes=[9, 5], trials=4)
    >>> table1.markdown(result).splitlines()[0]
    '| $c$ | Limit, estimate | Your spikes limit | Your spikes mean (SD) |'
    """
    header = ["$c$", "Limit, estimate"]
    for name, heading in _get_estimate_headings(result).items():
        header += [f"{name.capitalize()} limit", f"{name.capitalize()} {heading}"]
    rows = [header, ["--:"] * len(header), *_iter_rows(result)]
    return "".join(f"| {' | '.join(row)} |\n" for row in rows) + f"\n{_format_caption(result)}\n"


def format_latex(result: Result) -> str:
    """Format the table and its caption as LaTeX that needs no package."""
    headings = _get_estimate_headings(result)
    titles = [name.capitalize().replace(" ", "~") for name in headings]
    lines = [
        r"\begin{table}\centering\small",
        rf"\caption{{{_format_caption(result)}}}\medskip",
        rf"\begin{{tabular}}{{rl{'rr' * len(headings)}}}\hline",
        " & & " + " & ".join(rf"\multicolumn{{2}}{{c}}{{{title}}}" for title in titles) + r" \\",
        "$c$ & & " + " & ".join(f"limit & {text}" for text in headings.values()) + r" \\ \hline",
        *(" & ".join(row) + r" \\" for row in _iter_rows(result)),
        r"\hline\end{tabular}",
        "\\end{table}\n",
    ]
    return "\n".join(lines)


def draw(result: Result, axes: Any = None) -> Figure:
    """Draw each estimate's excess over its limit in per cent, with one panel for each dimension.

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
    >>> from rmtlib.figures.product_pca import table1
    >>> figure = table1.draw(table1.compute(n=50, dimensions=[20], trials=4))
    >>> figure.axes[0].get_title()
    'c = 0.4  (p = 20)'
    """
    given = result.given
    figure, axes = style.get_or_create_axes(axes, len(given.dimensions))
    shown = slice(-1)  # the last quantity's limit may be 0
    labels = [f"${estimate}$" for _, estimate in QUANTITIES.values()][shown]
    positions = np.arange(len(labels))
    for ax, p in zip(axes, given.dimensions):
        for setting, (offset, marker, color) in SETTING_STYLES.items():
            rows = result.where(p=p, setting=setting)
            if rows.limit.size:
                excess = 100 * (rows.mean[shown] / rows.limit[shown] - 1)
                sd = 100 * rows.sd[shown] / rows.limit[shown]
                ax.errorbar(positions + offset, excess, sd, fmt=marker, color=color, label=setting)
        ax.axhline(0, **style.GUIDE)
        ax.set_xticks(positions, labels)
        ax.set(ylabel="excess over the limit (%)", title=f"c = {p / given.n:.3g}  (p = {p:,})")
        bottom, top = ax.get_ylim()
        ax.set_ylim(bottom, top + 0.22 * (top - bottom))  # with room for the legend
        style.legend(ax, "upper center", ncols=3, columnspacing=0.8, handletextpad=0.2)
    spikes = f", spikes {style.format_numbers(given.spikes)}" if given.spikes else ""
    note = f"n = {given.n:,}{spikes}, ν = {given.nu:g}. Mean ± SD of {given.trials:,} replicates."
    style.note(figure, note, result.seed)
    return figure


ITEM = Item(compute, {"trials": 30}, formatters={".md": markdown, ".tex": format_latex})
