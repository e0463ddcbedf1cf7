"""The `rmtlib` command, run as a user runs it."""

import json
import os
import signal
import subprocess
import sys
import time

import psutil
import pytest
from file_readers import read_tree
from PIL import Image

from rmtlib.figures import NAMES

requires_posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and file modes")
FAST_ITEM = "heteroscedastic_pca/fig2"
SLOW_ITEM = "heteroscedastic_pca/fig1"


@pytest.fixture
def start_command(tmp_path):
    """Start `rmtlib ARGS` in an empty directory, as the leader of its own process group."""
    processes = []

    def start_process(*args, prefix=(), **options):
        command = [*prefix, sys.executable, "-m", "rmtlib", *map(str, args)]
        options |= dict(stdout=subprocess.PIPE, stderr=subprocess.PIPE, encoding="utf-8")
        processes.append(subprocess.Popen(command, cwd=tmp_path, start_new_session=True, **options))
        return processes[-1]

    yield start_process
    for process in processes:
        process.kill()


def wait_for_output(process, status=0):
    out, err = process.communicate(timeout=300)
    assert process.returncode == status, err
    assert "Traceback" not in err
    return out + err


@pytest.mark.long
def test_a_quick_run_writes_everything_and_keeps_the_full_size_files(start_command, tmp_path):
    wait_for_output(start_command("figures", FAST_ITEM))
    full = read_tree(tmp_path / "figures")
    printed = wait_for_output(start_command("figures", "--quick"))
    assert "100%" in printed and len(printed) < 3000  # a log is not flooded with bars
    assert read_tree(tmp_path / "figures") == full

    quick = tmp_path / "figures-quick"
    manifest = json.loads((quick / "manifest.json").read_text("utf-8"))
    for name in NAMES:
        suffixes = {".md", ".csv", ".tex"} if "table" in name else {".png", ".pdf", ".csv"}
        assert {path.suffix for path in quick.glob(f"{name}.*")} == suffixes
        assert manifest[name]["reduced"] and "numpy" in manifest[name]["versions"]
    assert manifest[SLOW_ITEM]["seed"] == 0 and manifest[SLOW_ITEM]["trials"] == [1000, 100]
    claims = (quick / "claims.md").read_text("utf-8")
    assert (
        claims.count("No verdict: this run was reduced") == len(NAMES)
        and "| confirmed" not in claims
    )
    assert "Reduced" in (quick / "product_pca/table1.md").read_text("utf-8")
    for path in quick.rglob("*.png"):  # the red warning along the top
        top = Image.open(path).convert("RGB").crop((0, 0, 1000, 45))
        assert (0xD5, 0x5E, 0) in [color for _, color in top.getcolors(10**6)]


@pytest.mark.long
def test_the_seed_decides_the_numbers_and_the_jobs_do_not(start_command, tmp_path):
    for out, seed, jobs in ("a", 5, 1), ("b", 5, 2), ("c", 6, 2):
        names = "product_pca/fig1", "product_pca/fig3"
        wait_for_output(
            start_command(
                "figures", *names, "--quick", "--out", out, "--seed", seed, "--jobs", jobs
            )
        )
    for name in "fig1", "fig3":
        a, b, c = ((tmp_path / out / f"product_pca/{name}.csv").read_bytes() for out in "abc")
        assert a == b != c


def test_the_manifest_keeps_items_from_earlier_runs(run_command, tmp_path):
    run_command("figures", FAST_ITEM)
    run_command("figures", "product_pca/fig2", "--quick", "--out", "figures")
    manifest = json.loads((tmp_path / "figures/manifest.json").read_text("utf-8"))
    assert {name: run["reduced"] for name, run in manifest.items()} == {
        FAST_ITEM: False,
        "product_pca/fig2": True,
    }


def test_another_programs_manifest_is_not_overwritten(run_command, tmp_path):
    (tmp_path / "manifest.json").write_text('{"name": "my app"}')
    before = read_tree(tmp_path)
    assert "manifest.json" in run_command("figures", FAST_ITEM, "--out", ".", status=1)
    assert read_tree(tmp_path) == before


def test_an_unknown_name_lists_the_valid_names(run_command, tmp_path):
    message = run_command("figures", "fig9", status=2)
    assert "'fig9'" in message and all(name in message for name in NAMES)
    assert not read_tree(tmp_path)


@pytest.mark.parametrize("option", ["--seed=-1", "--jobs=0", "--jobs=many"])
def test_a_bad_option_is_named(run_command, option):
    assert option.split("=")[0] in run_command("figures", option, status=2).splitlines()[-1]


def wait_for_busy_workers(process):
    for _ in range(1200):
        children = psutil.Process(process.pid).children(recursive=True)
        workers = [child for child in children if child.cpu_times().user > 1.5]
        if len(workers) == 2:
            return workers, children
        time.sleep(0.05)
    raise AssertionError("the workers never started")


@requires_posix
@pytest.mark.long
@pytest.mark.parametrize(
    ("event", "status", "message"),
    [
        ("SIGINT", 130, "interrupted"),
        ("SIGTERM", 130, "interrupted"),
        ("SIGHUP", 130, "interrupted"),
        ("SIGHUP with closed stderr", 141, ""),
        ("killed worker", 1, "was killed"),
    ],
)
def test_an_aborted_run_modifies_no_file_and_leaves_no_worker(
    run_command, start_command, tmp_path, event, status, message
):
    run_command("figures", FAST_ITEM, "--quick", "--out", "figures")
    before = read_tree(tmp_path)
    process = start_command("figures", FAST_ITEM, SLOW_ITEM, "--jobs", 2)
    workers, children = wait_for_busy_workers(process)
    if event == "SIGINT":
        os.killpg(process.pid, signal.SIGINT)  # a terminal signals the whole group
    elif event == "SIGHUP":
        os.killpg(process.pid, signal.SIGHUP)
    elif event == "SIGHUP with closed stderr":
        process.stderr.close()  # the reader has exited, hence the status of SIGPIPE
        process.stderr = open(os.devnull)  # noqa: SIM115
        os.killpg(process.pid, signal.SIGHUP)
    elif event == "SIGTERM":
        process.terminate()
    else:
        workers[0].kill()
    assert message in wait_for_output(process, status)
    assert read_tree(tmp_path) == before
    _, alive = psutil.wait_procs(children, timeout=5)
    assert all(child.status() == psutil.STATUS_ZOMBIE for child in alive)


@requires_posix
def test_a_full_disk_modifies_no_file(run_command, start_command, tmp_path):
    import resource

    run_command("figures", FAST_ITEM, "--quick", "--out", "figures")
    before = read_tree(tmp_path)
    full = start_command(
        "figures",
        FAST_ITEM,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (20_000,) * 2),
    )
    assert "cannot write to figures" in wait_for_output(full, 1)
    assert read_tree(tmp_path) == before


@requires_posix
@pytest.mark.parametrize("read_only_path", ["figures", "figures/product_pca"])
def test_a_read_only_directory_modifies_no_file(
    run_command, start_command, tmp_path, read_only_path
):
    names = FAST_ITEM, "product_pca/fig2"
    run_command("figures", *names, "--quick", "--out", "figures")
    before = read_tree(tmp_path)
    (tmp_path / read_only_path).chmod(0o555)
    # Root ignores file modes unless it gives up that right.
    prefix = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    assert "Permission denied" in wait_for_output(
        start_command("figures", *names, prefix=prefix), 1
    )
    assert read_tree(tmp_path) == before


def test_importing_rmtlib_imports_no_slow_dependency():
    code = "import sys, rmtlib; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"matplotlib", "ipywidgets", "sklearn", "scipy"} & set(loaded)


def test_other_settings_are_recorded_and_give_no_verdict(run_command, tmp_path):
    settings = "nu=4", "trials=3", "dimensions=40", "n=100", "spikes=30,9"
    names = "product_pca/fig3", "product_pca/table1"
    printed = run_command("figures", *names, *(f"--set={x}" for x in settings), "--jobs=1")
    assert "No verdict" in printed and not (tmp_path / "figures").exists()
    directory = tmp_path / "figures-custom"
    entry = json.loads((directory / "manifest.json").read_text("utf-8"))["product_pca/fig3"]
    assert entry["changed"] == dict(nu=4, trials=3, dimensions=[40], n=100, spikes=[30, 9])
    table = (directory / "product_pca/table1.md").read_text("utf-8")
    assert "Not the paper's settings: nu = 4" in table and "| 30.00 |" in table


@pytest.mark.parametrize(
    "setting, message", [("mu=4", "nu, spikes"), ("nu=1", "nu must exceed 2"), ("nu", "KEY=VALUE")]
)
def test_a_wrong_setting_is_named(run_command, setting, message):
    assert message in run_command(
        "figures", "product_pca/fig3", "--set", setting, "--jobs=1", status=2
    )


def test_two_runs_at_once_leave_a_manifest_of_the_files_that_are_there(start_command, tmp_path):
    runs = [
        start_command("figures", FAST_ITEM, "product_pca/fig2", "--out=both", "--set=points=50"),
        start_command(
            "figures",
            "product_pca/fig2",
            "heteroscedastic_pca/fig3",
            "--out=both",
            "--set=points=70",
        ),
    ]
    for run in runs:
        wait_for_output(run)
    manifest = json.loads((tmp_path / "both/manifest.json").read_text("utf-8"))
    row_count = (tmp_path / "both/product_pca/fig2.csv").read_text("utf-8").count("\n") - 1
    assert len(manifest) == 3
    assert manifest["product_pca/fig2"]["points"] == row_count


@requires_posix
def test_a_closed_pipe_is_not_reported_as_a_write_error(start_command, tmp_path):
    process = start_command("figures", FAST_ITEM)
    process.stdout.close()
    assert "cannot write" not in process.stderr.read() and process.wait() == 141
    assert (tmp_path / f"figures/{FAST_ITEM}.png").exists()
