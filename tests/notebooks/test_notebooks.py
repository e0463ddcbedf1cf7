"""Notebook properties that nbval does not check: storage, conventions, re-execution, controls."""

import copy
import dis
import inspect
import re

import layout
import nbformat
import numpy as np
import pytest
from build_notebooks import NOTEBOOK_DIRECTORY, NOTEBOOKS, normalize_notebook
from file_readers import read_cells
from notebook_runner import Run, find_tagged_indices, get_extreme_values

from rmtlib.explorers.canvas import CachedCanvas, Canvas

START_PAGE = NOTEBOOK_DIRECTORY / "00_start_here.ipynb"
REDUCED_FRACTION = {"FRACTION = 0.1": "FRACTION = 0.01"}
EDITS = {"4_simulations": REDUCED_FRACTION, "3_main_result": REDUCED_FRACTION}
CHECK_SENTENCE = re.compile(r"The check takes .+, to within \$?([\d.,]*\d)\$?\.\s*\Z", re.S)

parametrize_notebooks = pytest.mark.parametrize(
    "path", NOTEBOOKS, ids=lambda path: f"{path.parent.name}/{path.stem}"
)


def read_markdown(path):
    return "\n\n".join(cell.source for cell in read_cells(path) if cell.cell_type == "markdown")


def run_reduced(path):
    """Run a notebook with fewer replicates; nbval covers the stored size."""
    return Run(path, EDITS.get(path.stem))


@parametrize_notebooks
def test_notebook_is_stored_in_normalized_form(path):
    notebook = nbformat.read(path, as_version=4)
    advice = "run `make notebooks`"
    nbformat.validate(notebook)
    assert normalize_notebook(copy.deepcopy(notebook)) == notebook, advice
    code_cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    for execution_count, cell in enumerate(code_cells, 1):
        assert cell.execution_count == execution_count, advice
        assert "NBVAL" not in cell.source.upper()
        for output in cell.outputs:
            assert output.output_type != "error"
            assert output.get("name") != "stderr"
        if re.search(r"^(rmt\.explore|rmt\.plot_fit|figure$|\w+\.draw)", cell.source, re.M):
            assert "image/png" in cell.outputs[-1].data, advice


@parametrize_notebooks
def test_links_and_formulas_are_well_formed(path):
    text = re.sub(r"```.*?```|`.*?`", "", read_markdown(path), flags=re.S)
    for link in re.findall(r"\]\((?!http)([^)#]+)", text):
        assert (path.parent / link).is_file()
    for paragraph in text.split("\n\n"):
        segments = re.split(r"\$\$?", paragraph)
        assert len(segments) % 2 == 1, paragraph
        for formula in segments[1::2]:
            assert "*" not in formula, formula
            assert formula.count("{") == formula.count("}"), formula
            delimiters = re.findall(r"\\(left|right)(?![a-z])", formula)
            assert delimiters.count("left") == delimiters.count("right"), formula
    assert not re.search(r"^#+ .*\$", text, re.M), "a heading contains a formula"
    assert "Marčenko" not in text


@parametrize_notebooks
def test_start_page_links_notebook(path):
    link = f"({path.relative_to(NOTEBOOK_DIRECTORY).as_posix()})"
    assert path == START_PAGE or link in read_markdown(START_PAGE)


@parametrize_notebooks
def test_answers_and_solutions_are_tagged_cells(path):
    cells = read_cells(path)
    for index, cell in enumerate(cells):
        for tag in "answer", "solution":
            is_tagged = index in find_tagged_indices(cells, tag)
            if f"<summary>{tag.title()}" in cell.source:
                assert is_tagged, cell.source
            if is_tagged and cell.cell_type == "markdown":
                assert cell.source.startswith("<details>"), cell.source
                assert cell.source.rstrip().endswith("</details>"), cell.source


@parametrize_notebooks
def test_exercises_follow_the_cell_conventions(path):
    cells = read_cells(path)
    exercises = find_tagged_indices(cells, "exercise")
    pen_and_paper = find_tagged_indices(cells, "pen-and-paper")
    numeric = [index for index in exercises if index not in pen_and_paper]
    assert path == START_PAGE or len(exercises) >= 2
    assert exercises == numeric + pen_and_paper
    assert find_tagged_indices(cells, "work") == [index + 1 for index in numeric]
    expected_solutions = [index + offset for index in numeric for offset in (2, 3)]
    expected_solutions += [index + 1 for index in pen_and_paper]
    assert find_tagged_indices(cells, "solution") == expected_solutions
    for index in pen_and_paper:
        assert cells[index + 1].cell_type == "markdown"


@parametrize_notebooks
def test_question_states_the_tolerance_of_its_check(path):
    cells = read_cells(path)
    for index in find_tagged_indices(cells, "work"):
        question = cells[index - 1].source
        stated = CHECK_SENTENCE.search(question)
        assert stated, question
        within = re.search(r"within=([^,]+),", cells[index].source)[1]
        assert float(stated[1].replace(",", "")) == float(within), question
        assert [output.text for output in cells[index].outputs] == ["No answer yet.\n"]


def iter_global_reads(function):
    """Yield the notebook variables that `function` reads, directly or through its callees."""
    code_objects = [function.__code__]
    names = set()
    for code in code_objects:
        code_objects += filter(inspect.iscode, code.co_consts)
        names |= {op.argval for op in dis.get_instructions(code) if op.opname == "LOAD_GLOBAL"}
    for name in names & function.__globals__.keys():
        value = function.__globals__[name]
        if inspect.isfunction(value) and value.__module__ == "notebook":
            yield from iter_global_reads(value)
        elif not (inspect.ismodule(value) or callable(value)):
            yield name


@pytest.mark.long
@parametrize_notebooks
def test_cells_can_be_executed_again_in_any_order(path):
    notebook = run_reduced(path)
    variables = notebook.variables
    for name in variables.shared_names:
        assert len(set(variables.binding_cells[name])) == 1, f"several cells bind {name}"
        assert not isinstance(variables.get(name), np.random.Generator), name
    for explorer in notebook.explorers.values():
        assert not list(iter_global_reads(explorer.draw))
    for name, value in variables.items():
        if re.fullmatch(r"solution_\d+", name):
            # Pasted into the work cell, a solution must not rebind a shared name.
            local_names = {*value.__code__.co_varnames, *value.__code__.co_cellvars}
            assert not local_names & variables.shared_names, name
    for index, expected in reversed(notebook.printed.items()):
        assert notebook.execute_cell(index, notebook.cells[index].source) == expected


def render_and_check_frame(explorer, values):
    """Set the controls to `values`, check the frame for errors and defects, and return its PNG."""
    context = (explorer.draw.__name__, values)
    for name, value in values.items():
        explorer.controls[name].value = value
        assert "Not redrawn" not in explorer.message.value, context
    if explorer.button:
        explorer.refresh()
    assert explorer.message.value == "", context
    canvas = explorer.canvas
    if isinstance(canvas, CachedCanvas):
        canvas = Canvas(canvas.panel_count, canvas.size)
        expected = canvas.render(lambda axes: explorer.draw(axes, **values))
        differs = abs(np.asarray(expected, int) - np.asarray(explorer._frame, int)) > 60
        assert differs.any(axis=2).sum() < 30, context
    assert not list(layout.find_defects(canvas.figure)), context
    return bytes(explorer.image.value)


@pytest.mark.long
@parametrize_notebooks
def test_controls_work_at_their_extremes(path):
    explorers = run_reduced(path).explorers
    assert explorers
    for explorer in explorers.values():
        defaults = {name: control.value for name, control in explorer.controls.items()}
        extremes = {
            name: get_extreme_values(control) for name, control in explorer.controls.items()
        }
        for name, values in extremes.items():
            frames = {render_and_check_frame(explorer, defaults | {name: x}) for x in values}
            assert len(frames) == len(values) > 1, f"{name} has no effect"
        # With every control at its maximum, a simulation behind a button takes minutes.
        for index in [0] if explorer.button else [0, -1]:
            render_and_check_frame(explorer, {name: x[index] for name, x in extremes.items()})
