"""`explore`: an image with a control for each argument of the function that draws it."""

import html
import inspect
import math
import time
from base64 import b64encode
from collections.abc import Callable
from typing import Any

import ipywidgets as widgets
from IPython.core.getipython import get_ipython
from matplotlib.font_manager import findfont
from PIL import Image, ImageDraw, ImageFont, ImageOps

from ..figures import style
from ..simulation.engine import report_progress_to
from ..validation.arrays import check_nonnegative, check_vector
from ..validation.scalars import check_boolean, check_choice, check_integer
from .canvas import CSS_PIXELS_PER_INCH, PIXEL_RATIO, CachedCanvas, Canvas, encode_png
from .controls import SLIDER_TYPES, create_control

# Labels go above their controls. The controls go beside a narrow image and above a wide one.
CSS = """<style>
.rmt-explorer { --jp-widgets-inline-height: 20px; flex-flow: row wrap; gap: 0 12px; }
.rmt-controls { flex: 1 1 165px; display: grid; align-content: start; gap: 0 14px;
  grid-template-columns: repeat(auto-fit, minmax(150px, 1fr)); max-width: 420px; }
.rmt-controls > .widget-inline-hbox { flex-flow: row wrap; width: auto; height: auto; }
.rmt-controls > .widget-inline-hbox > .widget-label { width: 100%; text-align: left; }
.rmt-controls .slider-container { flex: 1 1 60px; margin-right: 8px; }
.rmt-controls .widget-readout { min-width: 44px; }
.rmt-controls .widget-html { grid-column: 1 / -1; }
.rmt-explorer > img { flex: 1000 1 330px; width: 260px; align-self: start; object-fit: contain;
  object-position: left top; max-height: calc(100vh - 135px); }
.rmt-explorer.rmt-wide { flex-flow: column nowrap; }
.rmt-wide > .rmt-controls { flex: none; max-width: 800px; }
.rmt-wide > img { flex: none; width: 100%; margin: 0; max-height: calc(100vh - 200px); }
</style>"""

DEFAULT_OPTIONS: dict[str, Any] = {"panels": 1, "size": None, "update": "drag", "cache": False}
SINGLE_PANEL_SIZE = (5.2, 3.3)  # inches
MULTI_PANEL_SIZE = (8, 2.9)
MAX_PANELS = 8
MAX_INCHES = 30
WIDE_ASPECT_RATIO = 2
DOUBLE_CLICK_SECONDS = 0.3
STILL_CAPTION = "A still picture. For the controls, choose Run → Run All Cells."

# Maps a cell's id to the id of its last execute request and the explorers that it created.
_explorers_by_cell: dict[str, tuple[str, list["Explorer"]]] = {}


def explore(draw: Callable[..., object], **arguments: Any) -> "Explorer":
    """Show what `draw(axes, **values)` plots, and redraw it when a control changes.

    Parameters
    ----------
    draw : callable
        Plots on the axes that it is given. Its default arguments are the initial values.
    **arguments
        A control for any argument of `draw`: `(label, low, high, step)` for a slider,
        `(label, [options])` for a menu, `(label, "text")` for a text box, `(label, False)`
        for a check box, or any ipywidgets widget. The label is optional. The remaining
        names are options:

        - `panels=1`: the number of axes. With more than one, `draw` gets an array of them.
        - `size`: the width and height of the image, in inches.
        - `update="drag"`: or redraw on `"release"`, or from a `"button"` with a progress bar.
        - `cache=False`: True is several times faster while the axis limits stay fixed. The
          sliders must then change only the plotted data, the legends and the titles. Any
          other control redraws the whole figure.

    Returns
    -------
    Explorer
        The widget. Its `controls` maps each argument's name to its control, and its
        `image` holds the current PNG.

    Examples
    --------
    >>> import rmtlib as rmt
    >>> import numpy as np
    >>> def draw(ax, c=0.5):
    ...     x = np.linspace(0, 6, 300)
    ...     ax.plot(x, rmt.MarchenkoPastur(p_over_n=c).pdf(x))
    >>> explorer = rmt.explore(draw, c=("ratio p/n", 0.1, 2.0, 0.1))
    >>> explorer.controls["c"].value
    0.5
    """
    parameters = dict(list(inspect.signature(draw).parameters.items())[1:])
    options = dict(DEFAULT_OPTIONS)
    specifications = {}
    for name, value in arguments.items():
        if name in parameters:
            specifications[name] = value
        elif name in options:
            options[name] = value
        else:
            raise TypeError(
                f"there is a control {name!r}, but draw has no such argument; "
                f"expected one of {', '.join([*parameters, *options])}"
            )
    update = check_choice("update", options["update"], ["drag", "release", "button"])
    canvas = _create_canvas(options["panels"], options["size"], options["cache"])
    controls = {
        name: create_control(name, specification, parameters[name].default, update == "drag")
        for name, specification in specifications.items()
    }
    explorer = Explorer(draw, canvas, controls, has_button=update == "button")
    _register_with_cell(explorer)
    return explorer


def _create_canvas(panels: Any, size: Any, cache: Any) -> Canvas:
    """Validate the options `panels`, `size` and `cache`, and create their canvas."""
    panel_count = check_integer("panels", panels, 1, MAX_PANELS)
    if size is None:
        size = SINGLE_PANEL_SIZE if panel_count == 1 else MULTI_PANEL_SIZE
    size = check_vector("size", size, 2)
    width, height = check_nonnegative(
        "size, in inches,", size, allow_zero=False, max_value=MAX_INCHES
    )
    canvas_type = CachedCanvas if check_boolean("cache", cache) else Canvas
    return canvas_type(panel_count, (width, height))


def _register_with_cell(explorer: "Explorer") -> None:
    """Record `explorer`, and close those of the cell's previous execution, which would leak."""
    request = getattr(get_ipython(), "parent_header", None)
    if not request:
        return
    cell_id = request.get("metadata", {}).get("cellId") or request["content"].get("code", "")
    request_id = request["header"]["msg_id"]
    previous_request_id, explorers = _explorers_by_cell.get(cell_id, ("", []))
    if previous_request_id != request_id:
        while explorers:
            explorers.pop().close()
    _explorers_by_cell[cell_id] = (request_id, [*explorers, explorer])


class Explorer(widgets.Box):
    """The widget that `explore` returns. `controls` maps each argument's name to its control."""

    def __init__(
        self,
        draw: Callable[..., object],
        canvas: Canvas,
        controls: dict[str, Any],
        has_button: bool,
    ) -> None:
        super().__init__(_dom_classes=["rmt-explorer"])
        self.draw = draw
        self.canvas = canvas
        self.controls = controls
        width, height = canvas.size
        self.image = widgets.Image(layout={"max_width": f"{CSS_PIXELS_PER_INCH * width:.0f}px"})
        self.message = widgets.HTML()
        self.button = None
        self._last_run_end = -math.inf
        control_widgets = list(controls.values())
        if has_button:
            self.button = widgets.Button(
                description="Run", button_style="primary", layout={"width": "auto"}
            )
            self.button.on_click(self._handle_click)
            self.progress_bar = widgets.FloatProgress(
                max=1, layout={"width": "auto", "visibility": "hidden"}
            )
            control_widgets.append(widgets.VBox([self.button, self.progress_bar]))
        for control in controls.values():
            control.observe(self._mark_outdated if has_button else self.refresh, "value")
        if width > WIDE_ASPECT_RATIO * height:
            self.add_class("rmt-wide")
        style_sheet = widgets.HTML(CSS, layout={"display": "none"})
        control_box = widgets.Box([*control_widgets, self.message], _dom_classes=["rmt-controls"])
        self.children = [style_sheet, control_box, self.image]
        self._update_image()  # an exception here propagates to the cell

    def get_cache_key(self, values: dict[str, Any]) -> list[str]:
        """Return the `values` of the controls other than sliders, which may restyle the axes."""
        return [
            repr(values[name])
            for name, control in self.controls.items()
            if not isinstance(control, SLIDER_TYPES)
        ]

    def render_frame(self, values: dict[str, Any]) -> Image.Image:
        """Render `draw` with the arguments `values`, without changing the widget."""
        cache_key = self.get_cache_key(values)
        return self.canvas.render(lambda axes: self.draw(axes, **values), cache_key)

    def refresh(self, _change: object = None) -> None:
        """Redraw, and show any exception in `message`, since Jupyter hides those of callbacks."""
        try:
            self._update_image()
            self.message.value = ""
        except KeyboardInterrupt:
            self.message.value = "Interrupted; the image was not updated."
        except Exception as error:
            # A ValueError's message is written for the reader. Any other needs its type.
            cause = str(error) if isinstance(error, ValueError) else repr(error)
            self.message.value = (
                f'<b style="color: {style.RED}">Not redrawn: {html.escape(cause)}</b>'
            )

    def close(self) -> None:
        """Close this widget and its descendants, with their layouts and styles."""
        descendants = [*self.children, self.layout] if self.comm else []
        super().close()
        for widget in descendants:
            descendants += getattr(widget, "children", [])
            descendants += [
                getattr(widget, name) for name in ("layout", "style") if widget.has_trait(name)
            ]
            widget.close()

    def _update_image(self) -> None:
        """Render the controls' current values into `image`."""
        values = {name: control.value for name, control in self.controls.items()}
        self._frame = self.render_frame(values)
        self.image.value = encode_png(self._frame, fast=True)

    def _mark_outdated(self, _change: object) -> None:
        """Tell the reader that the image no longer matches the controls."""
        self.message.value = "The settings have changed. Press Run."
        self._last_run_end = -math.inf

    def _handle_click(self, button: Any) -> None:
        """Redraw with a progress bar, ignoring the second click of a double click."""
        # The second click waits in the kernel's queue until the run ends.
        if time.monotonic() < self._last_run_end + DOUBLE_CLICK_SECONDS:
            return
        button.disabled = True
        self.message.value = "Running…"
        self.progress_bar.value = 0
        self.progress_bar.layout.visibility = "visible"
        with report_progress_to(lambda fraction: setattr(self.progress_bar, "value", fraction)):
            self.refresh()
        self.progress_bar.layout.visibility = "hidden"
        button.disabled = False
        self._last_run_end = time.monotonic()

    def _repr_mimebundle_(self, **options: Any) -> Any:
        """Return the widget view, and a captioned PNG for front ends without a kernel."""
        still = _add_caption(self._frame, STILL_CAPTION)
        data = super()._repr_mimebundle_(**options)
        data["image/png"] = b64encode(encode_png(still, fast=False)).decode()
        data["text/plain"] = f"Explorer({', '.join(self.controls)})"
        return data, {"image/png": {"width": round(still.width / PIXEL_RATIO)}}


def _add_caption(image: Image.Image, caption: str) -> Image.Image:
    """Return `image` below a grey strip that holds `caption`."""
    font_size = 12 * PIXEL_RATIO
    margin = round(5 * PIXEL_RATIO)
    captioned = ImageOps.expand(image, (0, round(font_size) + 2 * margin, 0, 0), "#F3F3F3")
    font = ImageFont.truetype(findfont("DejaVu Sans"), font_size)
    ImageDraw.Draw(captioned).text((margin, margin), caption, style.GREY, font)
    return captioned
