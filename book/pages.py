"""Convert a stored notebook to a page of the book."""

import io
import json
import re
from pathlib import Path

import frames
import narrow
import nbformat
from joblib import parallel_config
from links import convert_fragments
from notebook_runner import Run
from PIL import Image
from threadpoolctl import threadpool_limits

from rmtlib.explorers.canvas import CSS_PIXELS_PER_INCH, PIXEL_RATIO

ROOT = Path(__file__).parents[1]
NAVIGATION_LINE = re.compile(r"^.*\[Index\]\(.*$", re.M)  # the theme has its own navigation
FOLD_COMMENT = re.compile(r"# (.*): click to unfold\n")
CODE_POINTER = re.compile(r"The code is in the folded cell below\.\s*")
# The code of a solution goes before the paragraph that introduces its output.
SOLUTION_OUTPUT = re.compile(r"^(?=`solution_\d+\(\)` prints|```text)", re.M)


def write_page(name, source_directory, site_directory):
    """Write notebook `name` to Sphinx's source, and its images and download to the site."""
    notebook = nbformat.read(ROOT / name, as_version=4)
    page_path = site_directory / name
    page_path.parent.mkdir(parents=True, exist_ok=True)
    # The other cores are converting other notebooks.
    with parallel_config("sequential"), threadpool_limits(1):
        _replace_image_outputs(notebook.cells, Run(ROOT / name), page_path)
    install_url = "../" * name.count("/") + "install"
    notebook.cells = _convert_cells(notebook.cells, install_url)
    title, body = notebook.cells[0].source.split("\n", 1)
    notebook.cells[0].source = f"{title}\n\n{_write_download(name, page_path, install_url)}\n{body}"
    (source_directory / name).parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(notebook, source_directory / name)


def _replace_image_outputs(cells, run, page_path):
    """Replace each explorer and each wide figure by HTML that has a layout for phones."""
    markup_by_index = {}
    for index, explorer in run.explorers.items():
        output_directory = page_path.with_name(f"{page_path.stem}-{index}")
        options = cells[index].metadata.get("book", {})
        markup_by_index[index] = frames.render_explorer(explorer, output_directory, **options)
    for index, figure in run.figures.items():
        if narrow.is_too_wide(figure):
            markup_by_index[index] = _render_figure(figure, page_path, index)
    for index, markup in markup_by_index.items():
        cells[index].outputs[-1] = nbformat.v4.new_output("display_data", {"text/html": markup})


def _render_figure(figure, page_path, cell_index):
    """Save `figure` in both layouts beside the page, and return its `<picture>`."""
    images = {"wide": _rasterize_figure(figure)}
    narrow.stack_panels(figure)
    images["narrow"] = _rasterize_figure(figure)
    output_directory = page_path.with_name(f"{page_path.stem}-figures")
    sizes = frames.save_images(images, output_directory, cell_index)
    description = "; ".join(filter(None, (ax.get_title() or ax.get_ylabel() for ax in figure.axes)))
    return frames.format_picture(f"{output_directory.name}/{cell_index}", sizes, description)


def _rasterize_figure(figure):
    """Return `figure` as an RGB image at the resolution of the explorers."""
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png", dpi=CSS_PIXELS_PER_INCH * PIXEL_RATIO)
    return Image.open(buffer).convert("RGB")


def _write_download(name, page_path, install_url):
    """Write the notebook as a script, and return the button that loads it.

    From file://, a browser displays a linked notebook as JSON and refuses to fetch it.
    """
    arguments = json.dumps([page_path.name, (ROOT / name).read_text("utf-8")])
    script_path = page_path.with_suffix(".ipynb.js")
    script_path.write_text(f"saveNotebook(...{arguments});\n", "utf-8")
    return (
        f'<p class="download"><button data-script="{script_path.name}">Download this notebook'
        f'</button> · <a href="{install_url}.html">How to run it</a></p>'
    )


def _convert_cells(cells, install_url):
    """Drop the work cells, merge each solution into one fold, and label exercises and folds."""
    converted = []
    for cell in cells:
        tags = cell.metadata.get("tags", [])
        if cell.cell_type == "markdown":
            cell.source = convert_fragments(NAVIGATION_LINE.sub("", cell.source))
            if "exercise" in tags:
                cell.source = _label_exercise(cell.source, "pen-and-paper" in tags, install_url)
            converted.append(cell)
        elif "solution" in tags:
            code = FOLD_COMMENT.sub("", cell.source)
            explanation = CODE_POINTER.sub("\n\n", converted[-1].source)
            before, after = SOLUTION_OUTPUT.split(explanation, maxsplit=1)
            converted[-1].source = f"{before}```python\n{code}\n```\n\n{after}"
        elif "work" not in tags:
            converted.append(_convert_code_cell(cell))
    return converted


def _label_exercise(question, is_pen_and_paper, install_url):
    """Append to `question` what a reader needs in order to do the exercise."""
    if is_pen_and_paper:
        return f'{question}\n\n<p class="requirement">Pen and paper.</p>'
    question = question.replace("The check takes", "In Jupyter, the check takes")
    link = f'<a href="{install_url}.html">Needs Jupyter</a>'
    return f'{question}\n\n<p class="requirement">{link}, for the work cell and its check.</p>'


def _convert_code_cell(cell):
    """Remove the empty output of a progress bar, and turn a fold's comment into its label."""
    cell.outputs = [output for output in cell.outputs if output.get("data") != {"text/plain": ""}]
    if fold := FOLD_COMMENT.match(cell.source):
        cell.source = cell.source[fold.end() :]
        cell.metadata["mystnb"] = {"code_prompt_show": fold[1], "code_prompt_hide": fold[1]}
    return cell
