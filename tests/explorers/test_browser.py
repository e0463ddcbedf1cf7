"""Explorers in JupyterLab, driven through Chromium."""

import shutil

import lab
import nbformat
import pytest
from build_notebooks import NOTEBOOK_DIRECTORY, NOTEBOOK_METADATA

from rmtlib.commands.notebooks import copy_notebooks
from rmtlib.explorers.canvas import PIXEL_RATIO


@pytest.mark.browser
def test_moving_a_slider_changes_the_image(tmp_path):
    shutil.copytree(NOTEBOOK_DIRECTORY, tmp_path / "notebooks")
    with lab.open_lab(tmp_path / "notebooks", tmp_path / "home") as open_notebook:
        page = open_notebook("product_pca/1_introduction.ipynb")
        page.wait_for_selector(".jp-RenderedImage img", state="attached")  # the stored image
        assert "model not found" not in page.content()

        lab.run_all(page)
        image = page.locator("img.widget-image")
        before = image.screenshot()
        source = image.get_attribute("src")
        page.locator(".noUi-base").first.click(position={"x": 90, "y": 2})
        page.wait_for_selector(f"img.widget-image:not([src='{source}'])")
        image.evaluate("image => image.decode()")
        assert image.screenshot() != before
        assert page.locator(".jp-RenderedText[data-mime-type$=stderr], mjx-merror").count() == 0


@pytest.mark.browser
def test_reopened_notebook_shows_static_images(tmp_path):
    copy_notebooks(tmp_path / "class", student=True)
    name = "heteroscedastic_pca/1_introduction.ipynb"
    with lab.open_lab(tmp_path / "class", tmp_path / "first_session") as open_notebook:
        page = open_notebook(name)
        lab.run_all(page)
        page.wait_for_selector("img.widget-image")
        before = (tmp_path / "class" / name).stat().st_mtime_ns
        page.evaluate("jupyterapp.shell.currentWidget.context.save()")  # as the autosave does
        assert (tmp_path / "class" / name).stat().st_mtime_ns > before
    with lab.open_lab(tmp_path / "class", tmp_path / "second_session") as open_notebook:
        page = open_notebook(name)
        page.wait_for_selector(".jp-RenderedImage img", state="attached")
        assert page.locator(".jupyter-widgets").count() == 0
        assert "model not found" not in page.content()


@pytest.mark.browser
@pytest.mark.parametrize("name", ["3_main_result", "4_parameters"])
def test_controls_and_image_fit_a_projector(tmp_path, name):
    name = f"heteroscedastic_pca/{name}.ipynb"
    explorer_count = (NOTEBOOK_DIRECTORY / name).read_text("utf-8").count("rmt.explore(")
    shutil.copytree(NOTEBOOK_DIRECTORY, tmp_path / "notebooks")
    with lab.open_lab(tmp_path / "notebooks", tmp_path / "home") as open_notebook:
        page = open_notebook(name, 1280, 720, zoom=1.5)
        page.evaluate("jupyterapp.shell.collapseLeft()")
        lab.run_all(page)
        page.locator(".rmt-explorer img").nth(explorer_count - 1).wait_for()
        page.wait_for_function("[...document.images].every(image => image.complete)")
        view = page.locator(".jp-WindowedPanel-outer").bounding_box()
        for explorer in page.locator(".rmt-explorer").all():
            assert explorer.bounding_box()["height"] <= view["height"]
            scale = PIXEL_RATIO * explorer.locator("img").evaluate(
                "x => Math.min(x.clientWidth / x.naturalWidth, x.clientHeight / x.naturalHeight)"
            )
            assert 0.75 < scale <= 1.01  # legend text is then at least 13 device pixels high


LAYOUT_CELLS = [
    "import rmtlib as rmt\ndef draw(axes, a=1, b=1, c=1, d=1, e=1): pass",
    "rmt.explore(draw, a=(0, 9), panels=2)",
    "rmt.explore(draw, a=(0, 9), b=(0, 9), c=(0, 9), d=(0, 9), panels=3, update='button')",
    "rmt.explore(draw, a=(0, 9))",
    "rmt.explore(draw, a=(0, 9), b=(0, 9), c=(0, 9), d=(0, 9), e=(0, 9))",
]
MEASURE_IMAGES = """images => images.map(image => ({
    width: Math.min(
        image.clientWidth, image.clientHeight * image.naturalWidth / image.naturalHeight),
    nominal: parseFloat(image.style.maxWidth),
    available: image.parentElement.clientWidth,
    overflow: image.parentElement.scrollWidth - image.parentElement.clientWidth,
    isWide: image.parentElement.classList.contains("rmt-wide"),
}))"""
MIN_WIDTH_BESIDE_CONTROLS = 330


@pytest.mark.browser
def test_image_fills_the_available_width_in_every_window(tmp_path):
    cells = [nbformat.v4.new_code_cell(source) for source in LAYOUT_CELLS]
    notebook = nbformat.v4.new_notebook(cells=cells, metadata=NOTEBOOK_METADATA)
    nbformat.write(notebook, tmp_path / "layout.ipynb")
    with lab.open_lab(tmp_path, tmp_path / "home") as open_notebook:
        page = open_notebook("layout.ipynb")
        lab.run_all(page)
        images = page.locator(".rmt-explorer > img")
        images.nth(len(cells) - 2).wait_for()
        page.wait_for_function("[...document.images].every(image => image.complete)")
        available_widths = set()
        for sidebar_command in "expandLeft", "collapseLeft":
            page.evaluate(f"jupyterapp.shell.{sidebar_command}()")
            for width in [*range(850, 2560, 60), 1280, 1536, 2560]:
                page.set_viewport_size({"width": width, "height": 720})
                page.evaluate("new Promise(f => requestAnimationFrame(() => setTimeout(f, 30)))")
                for image in images.evaluate_all(MEASURE_IMAGES):
                    expected = min(image["nominal"], image["available"])
                    if not image["isWide"] and image["available"] < 720:
                        expected = min(expected, MIN_WIDTH_BESIDE_CONTROLS)
                    assert image["width"] >= expected - 8, (sidebar_command, width, image)
                    assert image["overflow"] <= 0, (sidebar_command, width, image)
                    available_widths.add(image["available"])
        assert min(available_widths) < 500 and max(available_widths) > 2000
