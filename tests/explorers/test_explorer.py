"""`explore`: its controls, its errors, and its cached background."""

import io

import ipywidgets as widgets
import nbformat
import numpy as np
import pytest
from matplotlib import rc_context
from nbclient import NotebookClient
from PIL import Image

import rmtlib as rmt
from rmtlib.explorers.canvas import RENDER_SETTINGS
from rmtlib.explorers.stills import WIDGET_VIEW_MIME_TYPE, strip_widget_views
from rmtlib.figures import style


def decode_image(explorer):
    return np.asarray(Image.open(io.BytesIO(explorer.image.value)), int)


def draw_curve(ax, k=1.0, top=2, label="y"):
    ax.plot(np.sin(k * np.linspace(0, 6)), label=f"k = {k}")
    ax.imshow([[k]], vmin=0, vmax=5, extent=(0, 9, 0, 1), aspect="auto")
    ax.set(xlim=(0, 50), ylim=(-2, top), ylabel=label, title=f"title {k}")
    ax.legend(loc="upper right")


CONTROLS = dict(k=("frequency", 1, 5), top=(2, 4), label=("label", "y"))


@rc_context(RENDER_SETTINGS)
def render_reference(draw, **values):
    """Render `draw` on a new figure, without an explorer."""
    figure, ax = style.panels(size=(5.2, 3.3))
    figure.set_dpi(150)
    draw(ax, **values)
    figure.canvas.draw()
    return np.asarray(figure.canvas.buffer_rgba(), int)[..., :3]


@pytest.mark.parametrize("change", [{"k": 3.0}, {"top": 4}, {"label": "z"}])
def test_cached_frame_matches_the_reference(change):
    explorer = rmt.explore(draw_curve, cache=True, **CONTROLS)
    initial_image = decode_image(explorer)
    for name, value in change.items():
        explorer.controls[name].value = value
    assert (decode_image(explorer) != initial_image).any()
    differs = abs(render_reference(draw_curve, **change) - decode_image(explorer)) > 60
    assert differs.sum() < 30  # where a line meets a tick, their order differs


@pytest.mark.parametrize(
    "restyle",
    [
        lambda ax: ax.set_yscale("log"),
        lambda ax: ax.grid(),
        lambda ax: ax.set_facecolor("pink"),
        lambda ax: ax.tick_params(colors="red"),
        lambda ax: ax.set_title("left", loc="left"),
        lambda ax: ax.inset_axes((0.1, 0.5, 0.3, 0.3)),
        lambda ax: ax.figure.legend(["a line"]),
    ],
)
def test_toggling_a_check_box_leaves_no_state_behind(restyle):
    def draw(ax, on=False):
        ax.plot([1, 5, 30])
        if on:
            restyle(ax)

    explorer = rmt.explore(draw, on=False, cache=True)
    for on in True, False:
        explorer.controls["on"].value = on
        differs = abs(decode_image(explorer) - render_reference(draw, on=on)) > 60
        assert differs.sum() < 30


def test_uncached_frame_equals_the_reference_after_any_restyling():
    def draw(ax, k=0):
        ax.plot([1, 5, 30])
        if k:
            ax.set_facecolor("pink")

    explorer = rmt.explore(draw, k=(0, 1))
    for k in 1, 0:
        explorer.controls["k"].value = k
    np.testing.assert_array_equal(decode_image(explorer), render_reference(draw))


@pytest.mark.parametrize("specification", [["linear", "log"], "linear"], ids=["menu", "text"])
def test_only_a_slider_reuses_the_cached_figure(specification):
    def draw(ax, scale="linear", k=1):
        ax.plot([1, k, 30])
        if scale == "log":
            ax.set_yscale("log")

    explorer = rmt.explore(draw, scale=specification, k=(1, 5), cache=True)
    for scale in "log", "linear":
        explorer.controls["scale"].value = scale
        assert explorer.canvas.axes.get_yscale() == scale
    figure = explorer.canvas.figure
    explorer.controls["k"].value = 2
    assert explorer.canvas.figure is figure


def test_cached_frame_wraps_a_long_note():
    def draw(ax, k=1):
        style.note(ax.figure, "word " * 30 + str(k))

    explorer = rmt.explore(draw, k=(1, 5), cache=True)
    explorer.controls["k"].value = 2
    assert (abs(decode_image(explorer) - render_reference(draw, k=2)) > 60).sum() < 30


def test_custom_widgets_and_option_names_work_as_controls():
    def draw(ax, size=20, rate=0.005, scale=1.0):
        ax.plot(np.arange(size) * rate * scale)

    log = widgets.FloatLogSlider(min=-2, max=2)
    explorer = rmt.explore(draw, size=(10, 100), rate=(0.001, 0.01, 0.001), scale=log)
    assert decode_image(explorer).shape == (495, 780, 3) and explorer.controls["size"].max == 100
    assert explorer.controls["rate"].readout_format == ".3f"
    initial_image = decode_image(explorer)
    log.value = 10
    assert (decode_image(explorer) != initial_image).any()


def test_running_a_cell_again_leaks_no_widgets():
    cell = "explorer = rmt.explore(lambda ax, k=1: ax.plot([0, k]), k=(1, 5), update='button')"
    count = "print(len(ipywidgets.widgets.widget._instances))"
    sources = [
        "import ipywidgets, rmtlib as rmt",
        cell,
        count,
        cell,
        cell,
        count,
        f"other = {cell}",
        count,
    ]
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(x) for x in sources])
    NotebookClient(notebook, kernel_name="python3").execute()
    first_count, rerun_count, second_cell_count = (
        int(notebook.cells[i].outputs[0].text) for i in (2, 5, 7)
    )
    assert rerun_count == first_count < second_cell_count


def test_a_double_click_runs_once_and_an_interrupt_leaves_it_usable():
    messages = []

    def draw(ax, k=1):
        messages.append(explorer.message.value if messages else "")
        if k == 3:
            raise KeyboardInterrupt

    explorer = rmt.explore(draw, k=(1, 5), update="button")
    explorer.controls["k"].value = 2
    explorer.button.click()
    explorer.button.click()
    assert messages == ["", "Running…"]
    explorer.controls["k"].value = 3
    explorer.button.click()
    assert "Interrupted" in explorer.message.value and not explorer.button.disabled
    assert explorer.progress_bar.layout.visibility == "hidden"


def test_save_hook_strips_only_the_widget_views_of_explorers():
    explorer_data = rmt.explore(draw_curve, **CONTROLS)._repr_mimebundle_()[0]
    other_data = widgets.IntSlider()._repr_mimebundle_() | {"image/png": ""}
    cells = [{"outputs": [{"data": explorer_data}, {"data": other_data}, {"text": "hello"}]}, {}]
    strip_widget_views({"type": "notebook", "content": {"cells": cells}})
    assert set(explorer_data) == {"image/png", "text/plain"} and WIDGET_VIEW_MIME_TYPE in other_data


def test_restoring_a_value_restores_the_image():
    explorer = rmt.explore(draw_curve, cache=True, **CONTROLS)
    initial_image = decode_image(explorer)
    for k in 4, 2, 1:
        explorer.controls["k"].value = k
    np.testing.assert_array_equal(decode_image(explorer), initial_image)


def test_colour_bars_do_not_accumulate():
    def draw(ax, k=1):
        ax.figure.colorbar(ax.imshow([[0, k]]))

    explorer = rmt.explore(draw, k=(1, 5))
    for k in 2, 3:
        explorer.controls["k"].value = k
    assert len(explorer.canvas.figure.axes) == 2 and not explorer.message.value


def test_error_is_shown_as_escaped_text_and_then_cleared():
    def draw(ax, text="1"):
        ax.axhline(float(text))

    explorer = rmt.explore(draw, text=("height", "1"))
    explorer.controls["text"].value = "<i>"
    assert "ValueError" not in explorer.message.value and "&lt;i&gt;" in explorer.message.value
    explorer.controls["text"].value = "2"
    assert explorer.message.value == ""


def test_button_explorer_waits_for_its_button_and_shows_progress():
    def draw(ax, seed=0):
        study = rmt.simulate_recovery(
            d=9, counts=[9], amplitudes=[1], variances=[1], trials=1100, rng=seed
        )
        ax.hist(study.component)

    explorer = rmt.explore(draw, update="button", seed=(0, 9))
    fractions = []
    explorer.progress_bar.observe(lambda change: fractions.append(change.new), "value")
    initial_image = explorer.image.value
    explorer.controls["seed"].value = 1
    assert explorer.image.value == initial_image and "Press Run" in explorer.message.value
    explorer.button.click()
    assert explorer.image.value != initial_image and len(fractions) > 1 and fractions[-1] == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"q": (1, 5)}, "no such argument"),
        ({"k": (2, 5)}, "must include draw's default"),
        ({"k": None}, "must be like"),
        ({"update": "never"}, "update must be one of"),
    ],
)
def test_invalid_control_is_named(options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        rmt.explore(draw_curve, **options)
