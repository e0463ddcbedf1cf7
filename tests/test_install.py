"""The package installed from a wheel and used outside the clone."""

import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from rmtlib.commands.notebooks import list_notebook_names

ROOT = Path(__file__).parents[1]


@pytest.mark.install
def test_wheel_regenerates_figures_and_runs_the_notebooks(tmp_path):
    def run_command(*command):
        return subprocess.check_output(command, cwd=tmp_path, text=True)

    run_command(sys.executable, "-m", "venv", "env")
    bin_directory = tmp_path / "env" / ("Scripts" if sys.platform == "win32" else "bin")
    ignored = shutil.ignore_patterns(".*", "_site", "figures-*")
    clone = shutil.copytree(ROOT, tmp_path / "clone", ignore=ignored)
    (clone / "notebooks/mine.csv").write_text("a reader's own data")
    (clone / "notebooks/Untitled.ipynb").write_text("{}")
    run_command(bin_directory / "pip", "wheel", "--quiet", "--no-deps", clone)
    (wheel,) = tmp_path.glob("*.whl")
    packed = {name for name in zipfile.ZipFile(wheel).namelist() if "/notebooks/" in name}
    assert packed == {f"rmtlib/notebooks/{name}" for name in list_notebook_names()}
    pip_install = (
        bin_directory / "pip",
        "install",
        "--quiet",
        "--no-compile",
        "-c",
        ROOT / "constraints.txt",
    )
    run_command(*pip_install, wheel)
    assert str(tmp_path) in run_command(
        bin_directory / "python", "-c", "import rmtlib; print(rmtlib.__file__)"
    )

    hook = "etc/jupyter/jupyter_server_config.d/rmtlib.json"
    assert (tmp_path / "env" / hook).is_file()

    run_command(bin_directory / "rmtlib", "figures", "--quick")
    assert len(list(tmp_path.glob("figures-quick/*/*"))) == 8 * 3

    run_command(*pip_install, "nbval")
    run_command(bin_directory / "rmtlib", "notebooks", "class", "--student")
    assert len(list(tmp_path.glob("class/**/*.ipynb"))) == len(list_notebook_names())
    assert (tmp_path / "class/errata.md").is_file()
    run_command(bin_directory / "pytest", "--nbval", "--nbval-current-env", "class")
