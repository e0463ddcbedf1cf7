"""Lay out a figure for a phone, with its panels in one column."""

NARROW_WIDTH = 4.4  # inches; a 390-pixel screen shows this at about 80%
MAX_UNSTACKED_WIDTH = 5.2  # inches; a single panel up to this width is legible as it is
PANEL_HEIGHT = 2.5
MARGIN_HEIGHT = 0.8  # for the legend and the note, which wraps


def find_panels(figure):
    """Return the axes of `figure` grouped by grid cell, so that twin axes share a group."""
    panels = {}
    for ax in figure.axes:
        if ax.get_subplotspec() is not None:
            panels.setdefault(ax.get_subplotspec(), []).append(ax)
    return list(panels.values())


def is_too_wide(figure):
    """Return whether `figure` needs a separate layout on a phone."""
    max_width = MAX_UNSTACKED_WIDTH if len(find_panels(figure)) == 1 else NARROW_WIDTH
    return figure.get_figwidth() > max_width


def stack_panels(figure):
    """Resize `figure` and move its panels into one column, unless it is narrow already."""
    if not is_too_wide(figure):
        return
    panels = find_panels(figure)
    grid = figure.add_gridspec(len(panels), 1)
    for row, axes in enumerate(panels):
        for ax in axes:
            ax.set_subplotspec(grid[row])
    figure.set_size_inches(NARROW_WIDTH, PANEL_HEIGHT * len(panels) + MARGIN_HEIGHT)
