"""Pre-render an explorer's frames, and write the HTML form that selects among them.

The controls that a cell's `book` metadata lists in `together` form one full grid, and the others
stay at their initial values. Its `values` maps a control to the values that it offers.
"""

import itertools
import json
import math
from html import escape

import narrow
import numpy as np

from rmtlib.explorers.canvas import PIXEL_RATIO, CachedCanvas

# Frame budgets by the cost of a frame. They bound the site's size and the build time.
CACHED_FRAME_BUDGET = 160
UNCACHED_FRAME_BUDGET = 60
BUTTON_FRAME_BUDGET = 24
MAX_SLIDER_VALUES = 41
MIN_SLIDER_VALUES = 3
MAX_SEEDS = 5
WEBP_OPTIONS = {"quality": 70, "method": 2}
PHONE_MEDIA_QUERY = "screen and (max-width: 560px)"


def get_frame_budget(explorer):
    """Return the number of frames to which the sliders of `explorer` are subsampled."""
    if explorer.button:
        return BUTTON_FRAME_BUDGET
    is_cached = isinstance(explorer.canvas, CachedCanvas)
    return CACHED_FRAME_BUDGET if is_cached else UNCACHED_FRAME_BUDGET


def sample_values(name, control, count):
    """Return at most `count` values of a slider, the initial one included, or all of a menu."""
    if isinstance(control.value, bool):
        return [False, True]
    if not hasattr(control, "max"):
        return list(getattr(control, "options", [control.value]))
    if name == "seed":
        return list(range(control.value, control.value + min(count, MAX_SEEDS)))
    step_count = round((control.max - control.min) / control.step)
    steps = np.unique(np.linspace(0, step_count, count).round()).astype(int).tolist()
    values = [round(control.min + step * control.step, 9) for step in steps]
    # The initial value replaces its nearest neighbour, but never a limit of the slider.
    if control.value not in values and len(values) > 2:
        values.remove(min(values[1:-1], key=lambda value: abs(value - control.value)))
    return sorted({*values, control.value})


def plan_grid(controls, budget, together=None, values=None):
    """Map each control that moves to its values, with at most `budget` combinations if possible.

    Listed `values` are never subsampled. Without `together`, take the controls that fit the budget,
    in order, except the seed.
    """
    values = values or {}

    def build_grid(names, count):
        return {
            name: values.get(name) or sample_values(name, controls[name], count) for name in names
        }

    def fits_budget(names, count):
        return math.prod(map(len, build_grid(names, count).values())) <= budget

    if together is None:
        together = []
        for name in [name for name in controls if name != "seed"] or controls:
            if not together or fits_budget([*together, name], MIN_SLIDER_VALUES):
                together.append(name)
    counts = range(MIN_SLIDER_VALUES, MAX_SLIDER_VALUES + 1)
    count = max((n for n in counts if fits_budget(together, n)), default=MIN_SLIDER_VALUES)
    return build_grid([name for name in controls if name in together], count)


def save_frames(explorer, grid, output_directory):
    """Save each frame of `grid`, and return the image sizes by layout, `wide` and `narrow`."""
    defaults = {name: control.value for name, control in explorer.controls.items()}
    canvas = explorer.canvas
    needs_narrow_layout = narrow.is_too_wide(canvas.figure)
    narrow_canvas = CachedCanvas(canvas.panel_count, canvas.size)

    def get_values(indices):
        return defaults | {name: grid[name][index] for name, index in zip(grid, indices)}

    def render_narrow_frame(values):
        if isinstance(canvas, CachedCanvas):

            def draw_stacked(axes):
                explorer.draw(axes, **values)
                narrow.stack_panels(narrow_canvas.figure)

            return narrow_canvas.render(draw_stacked, explorer.get_cache_key(values))
        narrow.stack_panels(canvas.figure)  # reuses the wide frame's simulation
        canvas.figure.canvas.draw()
        return canvas.copy_image()

    all_indices = itertools.product(*(range(len(values)) for values in grid.values()))
    # Frames with equal cache keys are adjacent, so that each background is drawn once.
    for indices in sorted(all_indices, key=lambda x: explorer.get_cache_key(get_values(x))):
        images = {"wide": explorer.render_frame(get_values(indices))}
        if needs_narrow_layout:
            images["narrow"] = render_narrow_frame(get_values(indices))
        sizes = save_images(images, output_directory, format_stem(indices))
    return sizes


def save_images(images, output_directory, stem):
    """Save the image of each layout as `STEM-LAYOUT.webp`, and return the sizes by layout."""
    output_directory.mkdir(parents=True, exist_ok=True)
    for layout, image in images.items():
        image.save(output_directory / f"{stem}-{layout}.webp", **WEBP_OPTIONS)
    return {layout: image.size for layout, image in images.items()}


def format_stem(indices):
    """Return the file stem of the frame at `indices`; static/explorer.js forms the same."""
    return "-".join(map(str, indices))


def format_picture(url_prefix, sizes, description):
    """Return the `<picture>` for the images that `save_images` wrote at `url_prefix`."""
    attributes = {
        layout: f'="{url_prefix}-{layout}.webp" data-layout="{layout}" '
        f'width="{width / PIXEL_RATIO:.0f}" height="{height / PIXEL_RATIO:.0f}"'
        for layout, (width, height) in sizes.items()
    }
    source = ""
    note = ""
    if "narrow" in sizes:
        source = f'<source media="{PHONE_MEDIA_QUERY}" srcset{attributes["narrow"]}>'
        narrow_width, narrow_height = sizes["narrow"]
        if narrow_height > narrow_width:
            note = '<p class="stacked-note">The left panel is shown at the top.</p>'
    image = f'<img src{attributes["wide"]} alt="{escape(description)}">'
    return f"<picture>{source}{image}</picture>{note}"


def render_explorer(explorer, output_directory, together=None, values=None):
    """Save the frames in `output_directory`, and return the HTML for a page beside it."""
    controls = explorer.controls
    grid = plan_grid(controls, get_frame_budget(explorer), together, values)
    initial_indices = [grid[name].index(controls[name].value) for name in grid]
    sizes = save_frames(explorer, grid, output_directory)
    url_prefix = f"{output_directory.name}/{format_stem(initial_indices)}"
    fields = [_format_field(name, controls[name], grid[name]) for name in grid]
    fixed_settings = [
        f"{control.description}: {_format_value(control.value)}"
        for name, control in controls.items()
        if name not in grid
    ]
    fixed_note = ""
    if fixed_settings:
        fixed_note = f"Fixed here, and adjustable in Jupyter: {'; '.join(fixed_settings)}."
    return f"""<form class="explorer" autocomplete="off" data-directory="{output_directory.name}">
<div class="controls">{"".join(fields)}</div>
{format_picture(url_prefix, sizes, "The figure at the settings below")}
<p><span class="showing" aria-live="polite"></span> {escape(fixed_note)}</p>
</form>"""


def _format_value(value):
    """Return a control's value as the page displays it."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    return value if isinstance(value, str) else f"{value:g}"


def _format_field(name, control, values):
    """Return a labelled slider or menu whose value is an index into `values`."""
    labels = [_format_value(value) for value in values]
    initial_index = values.index(control.value)
    attributes = f'name="{name}" data-labels="{escape(json.dumps(labels))}"'
    if hasattr(control, "max"):
        limits = f'max="{len(values) - 1}" value="{initial_index}"'
        field = f'<input type="range" {attributes} {limits}><output></output>'
    else:
        options = "".join(
            f'<option value="{index}"{" selected" * (index == initial_index)}>'
            f"{escape(label)}</option>"
            for index, label in enumerate(labels)
        )
        field = f"<select {attributes}>{options}</select>"
    return f"<label><span>{escape(control.description)}</span>{field}</label>"
