"""Copies of the notebooks of earlier releases run against this library.

Each archive in tests/support holds the code cells of one release, without outputs.
"""

import zipfile
from pathlib import Path

import pytest
from notebook_runner import Run, find_tagged_indices

ARCHIVES = sorted((Path(__file__).parents[1] / "support").glob("notebooks-*.zip"))
# Fewer replicates, in cells that no exercise reads.
EDITS = {
    ("notebooks-0.1", "4_simulations"): {"compute()": "compute(trials=4)"},
    ("notebooks-0.1", "3_main_result"): {"FRACTION = 0.1": "FRACTION = 0.01"},
    ("notebooks-0.2", "3_main_result"): {"FRACTION = 0.1": "FRACTION = 0.01"},
}


def iter_archived_notebooks():
    for archive_path in ARCHIVES:
        with zipfile.ZipFile(archive_path) as archive:
            for name in archive.namelist():
                yield pytest.param(archive_path, name, id=f"{archive_path.stem}/{name}")


@pytest.mark.long
@pytest.mark.parametrize(("archive_path", "name"), list(iter_archived_notebooks()))
def test_released_notebook_runs_and_accepts_its_solutions(tmp_path, archive_path, name):
    with zipfile.ZipFile(archive_path) as archive:
        path = Path(archive.extract(name, tmp_path))
    notebook = Run(path, EDITS.get((archive_path.stem, path.stem)))
    assert notebook.explorers
    work_indices = find_tagged_indices(notebook.cells, "work")
    assert len(work_indices) == path.read_text("utf-8").count("rmt.check(")
    for number, index in enumerate(work_indices, 1):
        solved_source = notebook.cells[index].source.replace("None", f"solution_{number}()")
        assert notebook.execute_cell(index, solved_source).endswith("Right.\n"), solved_source
