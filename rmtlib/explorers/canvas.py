"""Render a drawing function to an image, optionally over a cached background."""

import io
import zlib
from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.artist import Artist, setp
from matplotlib.axes import Axes
from matplotlib.text import Text
from PIL import Image

from ..figures import style

CSS_PIXELS_PER_INCH = 100
PIXEL_RATIO = 1.5  # image pixels per CSS pixel, as in the notebooks' static figures
# Hinting takes a third of the time spent on text, and the browser resamples the image anyway.
RENDER_SETTINGS: Any = {"text.hinting": "no_hinting"}

DrawFunction = Callable[[Any], object]


class Canvas:
    """Renders each frame on a new figure, which is correct for any drawing function."""

    def __init__(self, panel_count: int, size: tuple[float, float]) -> None:
        self.panel_count = panel_count
        self.size = size

    @rc_context(RENDER_SETTINGS)
    def render(self, draw: DrawFunction, cache_key: object = None) -> Image.Image:
        """Call `draw(axes)` and return the image. Only `CachedCanvas` reads `cache_key`."""
        self._draw_on_new_figure(draw)
        self.figure.canvas.draw()
        return self.copy_image()

    def copy_image(self) -> Image.Image:
        """Copy the figure's pixel buffer to an RGB image."""
        canvas: Any = self.figure.canvas
        return Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")

    def _draw_on_new_figure(self, draw: DrawFunction) -> None:
        """Replace the figure and its axes, and call `draw` on them."""
        self.figure, self.axes = style.panels(self.panel_count, self.size)
        self.figure.set_dpi(CSS_PIXELS_PER_INCH * PIXEL_RATIO)
        draw(self.axes)


class CachedCanvas(Canvas):
    """Caches the pixels of the ticks and axis labels, which with the layout dominate the cost.

    Each frame redraws the foreground: plotted artists, legends, titles and figure texts. A change
    of `cache_key`, a limit, a scale, a tick or an axis label invalidates the cache. No other
    change to the background is detected.
    """

    _cached_state: list[Any] | None = None

    @rc_context(RENDER_SETTINGS)
    def render(self, draw: DrawFunction, cache_key: object = None) -> Image.Image:
        """Call `draw(axes)` and return the image, reusing the background if it is still valid."""
        state = self._cached_state
        self._cached_state = None  # an exception in `draw` leaves the cache invalid
        is_valid = state is not None and state[0] == cache_key
        if is_valid:
            self._replace_foreground(draw)
            is_valid = state == self._get_background_state(cache_key)
        if not is_valid:
            self._draw_on_new_figure(draw)
            self._cache_background()
            state = self._get_background_state(cache_key)
        canvas: Any = self.figure.canvas
        canvas.restore_region(self._background)
        for artist in sorted(self._get_foreground(), key=Artist.get_zorder):
            self.figure.draw_artist(artist)
        self._cached_state = state
        return self.copy_image()

    def _replace_foreground(self, draw: DrawFunction) -> None:
        """Remove the plotted artists and call `draw` on the same axes."""
        for ax in self.figure.axes:
            _clear_plotted_artists(ax)
        self.figure.legends.clear()
        positions = {text: text.get_position() for text in self.figure.texts}
        draw(self.axes)
        for text, position in positions.items():
            text.set_position(position)  # `supxlabel` resets the position that the layout chose
            _skip_needless_wrapping(text, self.figure.bbox.width)

    def _cache_background(self) -> None:
        """Freeze the layout, and store the pixels of the figure without its foreground."""
        canvas: Any = self.figure.canvas
        foreground: Any = self._get_foreground()
        self.figure.draw_without_rendering()
        self.figure.set_layout_engine("none")
        setp(foreground, visible=False)
        canvas.draw()
        setp(foreground, visible=True)
        for ax in self.figure.axes:
            for title in _get_titles(ax):
                title.set_y(1)  # drawing displaces a hidden title
        self._background = canvas.copy_from_bbox(self.figure.bbox)

    def _get_foreground(self) -> list[Artist]:
        """Return the visible artists that are drawn in every frame."""
        artists: list[Artist] = [*self.figure.texts, *self.figure.legends]
        for ax in self.figure.axes:
            artists += [*_get_plotted_artists(ax), *_get_titles(ax)]
            if ax.axison:
                artists += ax.spines.values()
        return [artist for artist in artists if artist.get_visible()]

    def _get_background_state(self, cache_key: object) -> list[Any]:
        """Return `cache_key`, followed by the axis properties that the background depends on."""
        state: list[Any] = [cache_key]
        for ax in self.figure.axes:
            state += [ax.get_aspect(), ax.axison, ax.get_xlim(), ax.get_ylim()]
            for axis in ax.xaxis, ax.yaxis:
                tick_locations = list(axis.get_majorticklocs())
                tick_labels = axis.get_major_formatter().format_ticks(tick_locations)
                state += [axis.get_scale(), axis.get_label_text(), tick_labels]
        return state


def encode_png(image: Image.Image, fast: bool) -> bytes:
    """Encode `image` as a PNG, optimizing for speed if `fast` and for size otherwise."""
    options: dict[str, Any] = {"compress_level": 1, "compress_type": zlib.Z_RLE} if fast else {}
    buffer = io.BytesIO()
    image.save(buffer, "png", **options)
    return buffer.getvalue()


def _get_plotted_artists(ax: Axes) -> list[Artist]:
    """Return the artists that plotting calls added to `ax`, with its legend."""
    legend = [ax.legend_] if ax.legend_ else []
    return [*ax.images, *ax.collections, *ax.patches, *ax.lines, *ax.texts, *ax.artists, *legend]


def _get_titles(ax: Axes) -> list[Text]:
    """Return the centre, left and right titles of `ax`."""
    texts = [child for child in ax.get_children() if isinstance(child, Text)]
    return [text for text in texts if text not in ax.texts]


def _clear_plotted_artists(ax: Axes) -> None:
    """Remove the plotted artists and the title of `ax`, and reset its colours and autoscaling."""
    for artist in _get_plotted_artists(ax):
        artist.remove()
    ax.containers.clear()
    for title in _get_titles(ax):
        title.set_text("")
    ax.set_prop_cycle(None)
    ax.relim()
    ax.set_autoscale_on(True)


def _skip_needless_wrapping(text: Text, max_width: float) -> None:
    """Disable wrapping if `text` fits in `max_width` pixels, since it measures every prefix."""
    if text.get_wrap():
        text.set_wrap(False)
        text.set_wrap(text.get_window_extent().width > max_width)
