"""`rmtlib notebooks`: which files it copies, and what the students' copy omits."""

import re
import shutil
import subprocess
import sys
import tomllib

import pytest
from build_notebooks import NOTEBOOK_DIRECTORY
from file_readers import read_cells
from notebook_runner import find_tagged_indices

import rmtlib as rmt
from rmtlib.commands import notebooks
from rmtlib.commands.notebooks import copy_notebooks, list_notebook_names

NAMES = list_notebook_names()
NUMBER = re.compile(r"(?<![\w.])\d+(?:\.\d+)?(?!\w|\.\d)")
MIN_SIGNIFICANT_DIGITS = 3  # shorter numbers occur by coincidence
MIN_SENTENCE_WORDS = 8  # shorter sentences occur by coincidence


def run_command(directory, *options):
    command = [sys.executable, "-m", "rmtlib", "notebooks", directory, *options]
    return subprocess.run(command, capture_output=True, encoding="utf-8")


def read_visible_text(path):
    """Return the source and the text outputs of every cell."""
    texts = []
    for cell in read_cells(path):
        texts.append(cell.source)
        for output in cell.get("outputs", []):
            texts.append(output.get("text") or output.get("data", {}).get("text/plain", ""))
    return "\n".join(texts)


@pytest.fixture(scope="module")
def student_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("class")
    assert run_command(directory, "--student").returncode == 0
    return directory


def test_full_copy_has_every_cell_and_keeps_edits(tmp_path):
    directory = tmp_path / "my class"
    assert copy_notebooks(directory, student=False) == (len(NAMES), 0)
    for name in NAMES:
        originals = read_cells(NOTEBOOK_DIRECTORY / name)
        for original, copied in zip(originals, read_cells(directory / name), strict=True):
            assert copied == original or "](../" in original.source
    edited, deleted = directory / NAMES[0], directory / NAMES[1]
    edited.write_text("my notes")
    deleted.unlink()
    assert "Copied 1 " in run_command(directory).stdout
    assert edited.read_text() == "my notes"
    assert deleted.exists()


def test_stray_notebook_is_not_copied(tmp_path, monkeypatch):
    source_directory = shutil.copytree(NOTEBOOK_DIRECTORY, tmp_path / "source")
    for stray_name in "Untitled.ipynb", "product_pca/1_introduction-Copy1.ipynb":
        shutil.copy(source_directory / NAMES[1], source_directory / stray_name)
    monkeypatch.setattr(notebooks, "SOURCE_DIRECTORY", source_directory)
    copy_notebooks(tmp_path / "copy", student=False)
    assert set(tmp_path.glob("copy/**/*.ipynb")) == {tmp_path / "copy" / name for name in NAMES}


def test_wheel_lists_exactly_the_linked_notebooks():
    project = tomllib.loads((NOTEBOOK_DIRECTORY.parent / "pyproject.toml").read_text("utf-8"))
    patterns = project["tool"]["hatch"]["build"]["targets"]["wheel"]["include"]
    listed = {pattern for pattern in patterns if pattern.startswith("/notebooks")}
    assert listed == {f"/notebooks/{name}" for name in NAMES}


def test_copy_has_no_broken_link(student_directory):
    for path in student_directory.rglob("*.*"):
        for link in re.findall(r"\]\((?!http)([\w./-]+\.\w+)", path.read_text("utf-8")):
            assert (path.parent / link).is_file(), (path.name, link)


@pytest.mark.parametrize("name", NAMES)
def test_student_copy_has_the_questions_and_no_text_of_an_answer(student_directory, name):
    text = read_visible_text(student_directory / name)
    original_text = read_visible_text(NOTEBOOK_DIRECTORY / name)
    for question_marker in "**Predict", "rmt.check(":
        assert text.count(question_marker) == original_text.count(question_marker)
    assert not re.search(r"solution_\d|<summary>\W*(Solution|Answer)", text, re.I)
    text += (student_directory / "errata.md").read_text("utf-8")
    for answer in re.findall(r"<summary>(?:Solution|Answer).*?</details>", original_text, re.S):
        for sentence in re.split(r"(?<=[.?:])\s+|\n", answer):
            is_prose = len(re.findall(r"\b[a-z]{2,}\s", sentence)) >= MIN_SENTENCE_WORDS
            assert not (is_prose and sentence in text), sentence


@pytest.mark.parametrize("name", NAMES)
def test_student_copy_does_not_print_a_checked_number(student_directory, name, capsys):
    errata = (student_directory / "errata.md").read_text("utf-8")
    visible_numbers = NUMBER.findall(read_visible_text(student_directory / name) + errata)
    cells = read_cells(NOTEBOOK_DIRECTORY / name)
    for index in find_tagged_indices(cells, "work"):
        within, key = re.search(r'within=([^,]+), key="(\w+)"', cells[index].source).groups()
        for number in set(NUMBER.findall(cells[index + 1].source)) & set(visible_numbers):
            if len(number.replace(".", "").strip("0")) >= MIN_SIGNIFICANT_DIGITS:
                rmt.check(float(number), within=float(within), key=key)
                assert capsys.readouterr().out != "Right.\n", (number, cells[index - 1].source)


def test_student_errata_does_not_state_the_false_alarm_rate(student_directory):
    errata = (student_directory / "errata.md").read_text("utf-8")
    assert not re.search(r"one[\w ]*(in|of)[_ ]six", errata)


@pytest.mark.parametrize(
    "existing_name",
    [NAMES[1], "product_pca/renamed.ipynb", "product_pca/.ipynb_checkpoints/old.ipynb"],
)
def test_student_copy_refuses_a_directory_with_solutions(tmp_path, existing_name):
    existing_path = tmp_path / existing_name
    existing_path.parent.mkdir(parents=True)
    shutil.copy(NOTEBOOK_DIRECTORY / NAMES[1], existing_path)
    result = run_command(tmp_path, "--student")
    assert result.returncode == 1
    assert f"{existing_path} is a notebook with solutions" in result.stderr
    assert list(tmp_path.rglob("*.ipynb")) == [existing_path]


def test_student_copy_can_be_repeated(student_directory):
    assert copy_notebooks(student_directory, student=True) == (0, len(NAMES))
