"""Execute a notebook's cells in this process, to expose its variables, figures and explorers."""

import ast
import contextlib
import io
from collections import defaultdict

import nbformat
from matplotlib.figure import Figure

from rmtlib.explorers.explorer import Explorer


class TrackedNamespace(dict):
    """A notebook's globals, which record the cells that bind and read each name."""

    def __init__(self):
        super().__init__(__name__="notebook")
        self.cell_index = None
        self.binding_cells = defaultdict(list)
        self.shared_names = set()  # names read by a cell other than the last to bind them

    def __setitem__(self, name, value):
        self.binding_cells[name].append(self.cell_index)
        super().__setitem__(name, value)

    def __getitem__(self, name):
        value = super().__getitem__(name)
        binding_cells = self.binding_cells[name]
        if binding_cells and binding_cells[-1] != self.cell_index:
            self.shared_names.add(name)
        return value


class Run:
    """A notebook after Run All, with each key of `edits` replaced by its value in the source.

    `printed`, `figures` and `explorers` map a cell's index to its output of that type.
    """

    def __init__(self, path, edits=None):
        self.path = path
        self.cells = nbformat.read(path, as_version=4).cells
        self.variables = TrackedNamespace()
        self.printed = {}
        self.figures = {}
        self.explorers = {}
        for old, new in (edits or {}).items():
            if not any(old in cell.source for cell in self.cells):
                raise ValueError(f"edits has the key {old!r}, which is in no cell of {path.name}")
            for cell in self.cells:
                cell.source = cell.source.replace(old, new)
        for index, cell in enumerate(self.cells):
            if cell.cell_type == "code":
                self.printed[index] = self.execute_cell(index, cell.source)

    def execute_cell(self, index, source):
        """Execute `source` as cell `index`, and return its stdout and the text of its value."""
        self.variables.cell_index = index
        module = ast.parse(source)
        last_expression = ast.parse("None", mode="eval")
        if module.body and isinstance(module.body[-1], ast.Expr):
            last_expression = ast.Expression(module.body.pop().value)
        with contextlib.redirect_stdout(io.StringIO()) as stdout:
            exec(compile(module, self.path.name, "exec"), self.variables)
            value = eval(compile(last_expression, self.path.name, "eval"), self.variables)
            if isinstance(value, Explorer):
                self.explorers[index] = value
            elif isinstance(value, Figure):
                self.figures[index] = value
            elif value is not None:
                print(getattr(value, "data", value))
        return stdout.getvalue()


def get_extreme_values(control):
    """Return a slider's limits, all values of a menu or check box, or two texts for a text box."""
    if hasattr(control, "max"):
        return [control.min, control.max]
    if isinstance(control.value, bool):
        return [False, True]
    return list(getattr(control, "options", [control.value, "1, 4"]))


def find_tagged_indices(cells, tag):
    """Return the indices of the cells that have `tag`."""
    return [index for index, cell in enumerate(cells) if tag in cell.metadata.get("tags", [])]
