"""`rmtlib notebooks`: write a self-contained copy of the notebooks, with or without answers."""

import json
import re
from pathlib import Path
from tempfile import TemporaryDirectory

PACKAGE_DIRECTORY = Path(__file__).parents[1]
# A wheel holds notebooks/ and docs/ inside the package, and a clone holds them beside it.
IS_WHEEL = (PACKAGE_DIRECTORY / "notebooks").is_dir()
DATA_DIRECTORY = PACKAGE_DIRECTORY if IS_WHEEL else PACKAGE_DIRECTORY.parent
SOURCE_DIRECTORY = DATA_DIRECTORY / "notebooks"
START_PAGE = "00_start_here.ipynb"
ERRATA = "errata.md"

NOTEBOOK_LINK = re.compile(r"\]\((\w+/\w+\.ipynb)")
RELATIVE_LINK = re.compile(r"\[([^][]*)\]\(([\w./-]+\.\w+)(?:#(?:[^\s()]|\(\S*?\))*)?\)")
ANSWER_TAGS = {"answer", "solution"}
# Matched on content, because the notebooks of version 0.1 have no tags.
SOLUTION_MARKER = re.compile(rb"<summary>Solution|def solution_\d")


def list_notebook_names() -> list[str]:
    """List the start page and the notebooks that it links, relative to the notebook directory."""
    start_page = (SOURCE_DIRECTORY / START_PAGE).read_text("utf-8")
    return [START_PAGE, *dict.fromkeys(NOTEBOOK_LINK.findall(start_page))]


def copy_notebooks(directory: Path, student: bool) -> tuple[int, int]:
    """Copy the notebooks that `directory` lacks, and return the numbers copied and skipped.

    With `student`, omit the cells that hold answers and solutions.
    """
    names = list_notebook_names()
    if student:
        _check_no_solutions({(directory / name).parent for name in names})
    missing_names = [name for name in names if not (directory / name).exists()]
    for name in missing_names:
        _write_atomically(directory / name, _convert_notebook(name, student))
    if not (directory / ERRATA).exists():
        errata = (DATA_DIRECTORY / "docs" / ERRATA).read_text("utf-8")
        _write_atomically(directory / ERRATA, _rewrite_links(errata))
    return len(missing_names), len(names) - len(missing_names)


def _check_no_solutions(directories: set[Path]) -> None:
    """Raise FileExistsError if a notebook or a checkpoint in `directories` holds a solution."""
    for directory in sorted(directories):
        paths = [*directory.glob("*.ipynb"), *directory.glob(".ipynb_checkpoints/*.ipynb")]
        for path in sorted(paths):
            if SOLUTION_MARKER.search(path.read_bytes()):
                raise FileExistsError(
                    f"--student expects a directory without solutions, but {path} is a notebook "
                    "with solutions; choose another directory"
                )


def _convert_notebook(name: str, student: bool) -> str:
    """Return the JSON text of the copy of notebook `name`."""
    notebook = json.loads((SOURCE_DIRECTORY / name).read_text("utf-8"))
    if student:
        notebook["cells"] = [
            cell
            for cell in notebook["cells"]
            if ANSWER_TAGS.isdisjoint(cell["metadata"].get("tags", []))
        ]
    for cell in notebook["cells"]:
        if cell["cell_type"] == "markdown":
            cell["source"] = _rewrite_links("".join(cell["source"])).splitlines(keepends=True)
    return json.dumps(notebook, indent=1, ensure_ascii=False) + "\n"


def _rewrite_links(markdown: str) -> str:
    """Adapt relative links to the copy's layout, and unlink the files that it does not contain."""

    def unlink_missing_file(link: re.Match[str]) -> str:
        label, target = link.groups()
        return link[0] if target.endswith((".ipynb", ERRATA)) else label

    markdown = markdown.replace(f"../docs/{ERRATA}", ERRATA).replace("../notebooks/", "")
    return RELATIVE_LINK.sub(unlink_missing_file, markdown)


def _write_atomically(path: Path, text: str) -> None:
    """Write through a temporary file, since the next run would keep a truncated file as an edit."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".partial-", dir=path.parent) as staging_directory:
        staged_path = Path(staging_directory, path.name)
        staged_path.write_text(text, "utf-8", newline="\n")
        staged_path.replace(path)
