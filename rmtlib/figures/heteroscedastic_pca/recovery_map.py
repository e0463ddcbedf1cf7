"""The contour map that Figures 3 and 4 share."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np
from contourpy import contour_generator
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import ListedColormap

from ...theory.recovery import predict_recovery, recovery_functions
from ...types import Array
from ..result import Result

FIGURE_SIZE = (6.0, 5.0)
LEVELS = np.arange(1, 10) / 10
LABEL_STYLE: dict[str, Any] = dict(ha="center", va="center", fontsize="small")
LABEL_STYLE["bbox"] = dict(boxstyle="round,pad=0.12", facecolor="white", linewidth=0, alpha=0.85)
LABEL_SIZE = np.array([0.1, 0.08])  # width and height with a margin, as fractions of the axes
# Without its darkest quarter, so that black contours stay visible.
COLORMAP = ListedColormap(colormaps["YlOrRd"](np.linspace(0, 0.75, 192)))


def compute_columns(**model: Any) -> dict[str, Array]:
    """Return the limit (2) for the arguments of `predict_recovery`, and A(β)."""
    limit = predict_recovery(**model)
    A, _ = recovery_functions(limit.beta, **model)
    return dict(recovery=limit.component, A_at_beta=A)


def get_grid(result: Result, column: str) -> Array:
    """Return a column of a map as a square array, with the axes (y, x)."""
    return result.columns[column].reshape(result.given.points, -1)


def draw_map(ax: Axes, result: Result, x_column: str, y_column: str) -> None:
    """Draw the recovery's colours and contours over the two named columns, and A(β) = 0."""
    columns = x_column, y_column, "recovery", "A_at_beta"
    x, y, recovery, A = (get_grid(result, column) for column in columns)
    extent = 0, x.max(), 0, y.max()
    image = ax.imshow(
        recovery,
        COLORMAP,
        vmin=0,
        vmax=1,
        origin="lower",
        extent=extent,
        aspect="auto",
        interpolation="bilinear",
        interpolation_stage="data",
    )
    ax.set(xlim=extent[:2], ylim=extent[2:])
    # One collection of lines takes a fraction of the time of Axes.contour, which sliders notice.
    recovery_contours = contour_generator(x, y, recovery)
    contours: list[Any] = [recovery_contours.lines(level) for level in LEVELS]
    boundary: Any = contour_generator(x, y, np.maximum(A, -1)).lines(0)
    for lines, width in (list(chain(*contours)), 0.7), (boundary, 1.6):
        ax.add_collection(LineCollection(lines, colors="black", linewidths=width), autolim=False)
    _label_contours(ax, contours, np.array([x.max(), y.max()]))
    if not ax.child_axes:  # an explorer draws on the same axes again, and keeps the colour bar
        colorbar_axes = ax.inset_axes((1.04, 0, 0.04, 1))
        ax.figure.colorbar(image, cax=colorbar_axes, label="asymptotic recovery (2)")
        colorbar_axes.hlines(LEVELS, 0, 1, colors="black", linewidths=0.7)


def _label_contours(ax: Axes, contours: Sequence[Any], axis_lengths: Array) -> None:
    """Label every second contour, from the highest down, without overlapping an earlier label."""
    label_positions = np.empty((0, 2))
    for level, lines in list(zip(LEVELS, contours))[::-2]:
        vertices = np.vstack([np.empty((0, 2)), *lines]) / axis_lengths
        is_inside = (abs(vertices - 0.5) < 0.5 - LABEL_SIZE / 2).all(axis=1)
        overlaps = (abs(vertices[:, None] - label_positions) < LABEL_SIZE).all(axis=2)
        candidates = np.flatnonzero(is_inside & ~np.any(overlaps, axis=1))
        if candidates.size:
            preferred_index = (0.75 - 0.55 * level) * len(vertices)  # staggers adjacent labels
            position = vertices[candidates[abs(candidates - preferred_index).argmin()]]
            label_positions = np.vstack([label_positions, position])
            x, y = position * axis_lengths
            ax.text(x, y, f"{level:g}", **LABEL_STYLE)


def describe_zero_region(result: Result, side: str) -> str:
    """Return the note on the region A(β) ≤ 0, which lies on the given `side` of its boundary."""
    is_zero = result.columns["A_at_beta"] <= 0
    if is_zero.all():
        return "A(β) ≤ 0 everywhere, shown as zero, as conjectured."
    if not is_zero.any():
        return "A(β) > 0 everywhere."
    return f"{side} the thick line A(β) ≤ 0, shown as zero, as conjectured."
