"""Execute notebooks and store them in a normalized form that is readable without a kernel.

Usage: python tools/build_notebooks.py [NOTEBOOK ...]
"""

import sys
import time
from pathlib import Path

import nbformat
from nbclient import NotebookClient

from rmtlib.explorers.stills import strip_widget_views

NOTEBOOK_DIRECTORY = Path(__file__).parents[1] / "notebooks"
NOTEBOOKS = sorted(
    path for path in NOTEBOOK_DIRECTORY.rglob("*.ipynb") if ".ipynb_checkpoints" not in path.parts
)
NOTEBOOK_METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}
STORED_CELL_METADATA = ("tags", "book")


def normalize_notebook(notebook):
    """Remove run-specific metadata and widget views, and collapse cells tagged `hide-input`."""
    notebook.metadata = nbformat.from_dict(NOTEBOOK_METADATA)
    strip_widget_views({"type": "notebook", "content": notebook})
    for cell in notebook.cells:
        cell.metadata = {
            key: value
            for key, value in cell.metadata.items()
            if key in STORED_CELL_METADATA and value
        }
        if "hide-input" in cell.metadata.get("tags", []):
            cell.metadata["jupyter"] = {"source_hidden": True}
    return notebook


def build_notebook(path):
    """Execute the notebook at `path` in a new kernel, and overwrite it with the result."""
    notebook = nbformat.read(path, as_version=4)
    client = NotebookClient(notebook, kernel_name="python3", coalesce_streams=True)
    client.execute(cwd=path.parent)
    nbformat.write(normalize_notebook(notebook), path)


if __name__ == "__main__":
    for path in [Path(name) for name in sys.argv[1:]] or NOTEBOOKS:
        start_time = time.perf_counter()
        build_notebook(path)
        print(f"{time.perf_counter() - start_time:5.1f} s  {path.parent.name}/{path.name}")
