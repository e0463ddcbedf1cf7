"""Files are replaced all or none, and the manifests of earlier releases still open."""

import errno
import json
import shutil
from pathlib import Path

import pytest
from file_readers import read_tree

from rmtlib.commands.publish import RollbackError, replace_files

COMMAND = "figures", "heteroscedastic_pca/fig2", "--out=."
FILES = {"a/old.csv": b"new", "b/added.png": b"new", "a/old.pdf": b"new", "last.json": b"new"}


def fail_renames(monkeypatch, should_fail):
    """Make a rename fail as it does on Windows when its destination is open."""
    original_replace = Path.replace

    def replace(source, destination):
        if should_fail(source, destination):
            raise PermissionError(errno.EACCES, "Access is denied", source, None, destination)
        return original_replace(source, destination)

    monkeypatch.setattr(Path, "replace", replace)


@pytest.fixture
def output_directory(tmp_path):
    (tmp_path / "a").mkdir()
    for name in "a/old.csv", "a/old.pdf", "last.json":
        (tmp_path / name).write_bytes(name.encode())
    return tmp_path


def test_all_files_are_replaced_and_nothing_else_remains(output_directory):
    replace_files(output_directory, FILES)
    files = {path: content for path, content in read_tree(output_directory).items() if content}
    assert files == {output_directory / name: content for name, content in FILES.items()}


@pytest.mark.parametrize("failing_name", FILES)
def test_a_failed_replacement_is_rolled_back(output_directory, monkeypatch, failing_name):
    before = read_tree(output_directory)
    fail_renames(monkeypatch, lambda _, destination: destination == output_directory / failing_name)
    with pytest.raises(PermissionError):
        replace_files(output_directory, FILES)
    assert read_tree(output_directory) == before


def test_a_failed_rollback_keeps_the_backup_and_names_it(output_directory, monkeypatch):
    def should_fail(source, destination):
        return destination.name == "last.json" or source.match("old/a/old.pdf")

    fail_renames(monkeypatch, should_fail)
    with pytest.raises(RollbackError) as error:
        replace_files(output_directory, FILES)
    (backup_path,) = output_directory.glob(".partial-*/old/a/old.pdf")
    assert backup_path.read_bytes() == b"a/old.pdf"
    assert str(backup_path) in str(error.value)
    assert (output_directory / "a/old.csv").read_bytes() == b"a/old.csv"


def test_the_command_names_an_open_file_and_modifies_nothing(run_command, tmp_path, monkeypatch):
    run_command(*COMMAND, "--quick")
    before = read_tree(tmp_path)
    fail_renames(monkeypatch, lambda _, destination: destination.suffix == ".pdf")
    message = run_command(*COMMAND, status=1)
    assert "fig2.pdf: Access is denied. No existing file was modified." in message
    assert read_tree(tmp_path) == before


@pytest.mark.parametrize("version", ["0.1", "0.2"])
def test_a_partial_rerun_keeps_the_other_entries_of_a_released_manifest(
    run_command, tmp_path, version
):
    path = tmp_path / "manifest.json"
    shutil.copy(Path(__file__).with_name(f"manifest-{version}.json"), path)
    expected = json.loads(path.read_bytes())
    run_command(*COMMAND)
    manifest = json.loads(path.read_bytes())
    old_entry = expected.pop("heteroscedastic_pca/fig2")
    entry = manifest.pop("heteroscedastic_pca/fig2")
    assert manifest == expected
    assert entry.keys() >= old_entry.keys()
    (claim,) = entry["claims"]
    assert claim["holds"] is True
    assert claim.keys() >= {"place", "statement", "printed", "ours"}
    page = (tmp_path / "claims.md").read_text("utf-8")
    assert page.count("made by an earlier version") == len(expected)
    assert "**Confirmed:** Figure 2." in page
