"""Extend nbval: after a notebook's last cell, test its exercises in the same kernel."""

import re
from collections import defaultdict

import pytest
from nbformat.v4 import new_code_cell, new_output
from nbval.plugin import IPyNbCell, IPyNbFile
from notebook_runner import find_tagged_indices


def iter_exercise_cases(cells):
    """Yield each work cell with a right and with a wrong answer, and the expected stdout."""
    for number, index in enumerate(find_tagged_indices(cells, "work"), 1):
        work_source = cells[index].source
        documented_output = re.search(r"```text\n(.*?)```", cells[index + 1].source, re.S)[1]
        yield work_source.replace("None", f"solution_{number}()"), documented_output + "Right.\n"
        yield work_source.replace("None", "1.5 * answer + 1"), "Not yet.\n"


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    """Append one nbval item for each exercise case to the items of a notebook."""
    report = yield
    if isinstance(collector, IPyNbFile) and report.passed:
        for source, expected in iter_exercise_cases(collector.nb.cells):
            cell_number = len(report.result)
            outputs = [new_output("stream", text=expected)]
            item = IPyNbCell.from_parent(
                collector,
                name=f"Exercise cell {cell_number}",
                cell_num=cell_number,
                cell=new_code_cell(source, outputs=outputs, execution_count=cell_number + 1),
                options=defaultdict(bool, check=True),
            )
            report.result.append(item)
    return report
