"""Detect clipped and overlapping artists in a rendered figure."""

from itertools import pairwise

import numpy as np


def find_defects(figure):
    """Yield a description of each layout defect of `figure`."""
    figure_box = figure.bbox.padded(1)
    for number, ax in enumerate(figure.axes, 1):
        texts = [ax.title, ax.xaxis.label, ax.yaxis.label] if ax.axison else [ax.title]
        for artist in [*texts, *figure.texts, *filter(None, [ax.get_legend()])]:
            box = artist.get_window_extent()
            if (
                box.width
                and box.height
                and not (figure_box.contains(*box.p0) and figure_box.contains(*box.p1))
            ):
                yield f"panel {number}: {artist} is clipped"
        low, high = sorted(ax.get_xlim())
        ticks = [x for x in ax.get_xticklabels() if low <= x.get_position()[0] <= high]
        boxes = [tick.get_window_extent() for tick in ticks if tick.get_text()]
        if any(a.overlaps(b) for a, b in pairwise(boxes)):
            yield f"panel {number}: its ticks overlap"
        for line in ax.lines:
            yield from (f"panel {number}: {defect}" for defect in _find_line_defects(ax, line))
        for bars in ax.collections:
            tops = [path.vertices[:, 1].max() for path in bars.get_paths() if len(path)]
            if bars.get_alpha() == 0.3 and max(tops) > ax.get_ylim()[1]:  # a histogram
                yield f"panel {number}: a bar is clipped"


def _find_line_defects(ax, line):
    """Yield a description if a marker of `line` is clipped or `line` overlaps the legend."""
    points = line.get_transform().transform(line.get_xydata())
    if line.get_marker() != "None" and line.get_clip_on():
        radius = line.get_markersize() / 2 * ax.figure.dpi / 72
        visible_count = ax.bbox.padded(1).count_contains(points)
        unclipped_count = ax.bbox.padded(1 - radius).count_contains(points)
        if visible_count > unclipped_count:
            yield "a marker is clipped"
    legend = ax.get_legend()
    if legend and len(points) and not legend.get_frame_on():
        if line.get_linestyle() != "None" and len(points) > 1:
            points = np.linspace(points[:-1], points[1:], 30).reshape(-1, 2)
        box = legend.get_window_extent().padded(-4)
        inside = points[(points >= ax.bbox.min).all(1) & (points <= ax.bbox.max).all(1)]
        if box.count_contains(inside):
            yield f"{line} overlaps the legend"
