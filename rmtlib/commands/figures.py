"""`rmtlib figures`: compute, draw and check each item, and then save all files at once."""

import io
import platform
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from filelock import FileLock
from joblib import parallel_config
from joblib.externals.loky.backend import resource_tracker
from matplotlib import style as matplotlib_style
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from ..claims.page import format_page, summarize_claims
from ..claims.statement import check_item
from ..figures import style
from ..figures.item import Item, load_item
from ..figures.result import Result
from ..simulation.engine import report_progress_to
from .manifest import MANIFEST_NAME, format_manifest, read_manifest
from .publish import replace_files
from .signals import disable_stop_signals, ignore_stop_signals

BAR_FORMAT = "{desc:<26}{percentage:3.0f}% |{bar:30}| {elapsed}"
COMPUTE_FRACTION = 0.9  # of an item's progress bar; the rest is for drawing and checking
DPI = 200


def regenerate_figures(
    names: list[str],
    output_directory: Path,
    settings: dict[str, Any],
    *,
    quick: bool,
    seed: int,
    n_jobs: int,
) -> str:
    """Write the items `names`, the manifest and the claims page; return a summary of the claims."""
    _check_setting_names(settings, names)
    _check_output_directory(output_directory)
    files: dict[str, bytes] = {}
    entries = {}
    with _configure_run(n_jobs):
        for name in names:
            item_files, entries[name] = _run_item(name, settings, quick, seed, n_jobs)
            files |= item_files
    with FileLock(output_directory / ".lock"), ignore_stop_signals():
        manifest = read_manifest(output_directory) | entries
        files["claims.md"] = format_page(manifest).encode()
        files[MANIFEST_NAME] = format_manifest(manifest).encode()
        replace_files(output_directory, files)
    return summarize_claims(entries)


def _check_setting_names(settings: dict[str, Any], names: list[str]) -> None:
    """Refuse a key of `settings` that none of the items `names` accepts."""
    defaults = {name: load_item(name).defaults for name in names}
    for key in settings:
        if not any(key in keys for keys in defaults.values()):
            listing = "".join(f"\n  {name}: {', '.join(keys)}" for name, keys in defaults.items())
            raise ValueError(f"there is no setting {key!r}. The valid ones are:{listing}")


def _check_output_directory(output_directory: Path) -> None:
    """Create `output_directory`, and fail before a long run if its results could not be saved."""
    output_directory.mkdir(parents=True, exist_ok=True)
    read_manifest(output_directory)
    TemporaryDirectory(dir=output_directory).cleanup()


@contextmanager
def _configure_run(n_jobs: int) -> Iterator[None]:
    """Set up the workers, the BLAS threads and matplotlib's default style."""
    with ignore_stop_signals():  # the tracker must outlive a SIGHUP, to clean up after the workers
        resource_tracker.ensure_running()
    # Only this process handles the signals, and then terminates the workers. If one of them died
    # while sending a result, joblib would wait forever for the rest of the message.
    with (
        parallel_config("loky", initializer=disable_stop_signals),
        threadpool_limits(n_jobs if n_jobs > 0 else None),
        matplotlib_style.context(["default", {"pdf.fonttype": 42}]),
    ):
        yield


def _run_item(
    name: str, settings: dict[str, Any], quick: bool, seed: int, n_jobs: int
) -> tuple[dict[str, bytes], dict[str, Any]]:
    """Compute one item, and return its files by path and its manifest entry."""
    item = load_item(name)
    overrides = _select_settings(item, settings)
    changed = {key: value for key, value in overrides.items() if value != item.defaults[key]}
    run_options = {key: dict(rng=seed, n_jobs=n_jobs)[key] for key in item.run_parameters}
    reductions = item.quick if quick else {}
    interval = 0.1 if sys.stderr.isatty() else 1e9  # a log gets a bar's first and last state only
    with tqdm(desc=name, total=1, bar_format=BAR_FORMAT, mininterval=interval) as bar:
        with report_progress_to(lambda fraction: bar.update(COMPUTE_FRACTION * fraction - bar.n)):
            result = item.compute(**run_options, **reductions | overrides)
        contents = _render_files(item, result, _format_warning(quick, changed))
        metadata = dict(reduced=quick, seed=run_options.get("rng"), versions=_get_versions())
        entry: dict[str, Any] = metadata | result.settings
        if changed:
            entry["changed"] = changed
        elif not quick:  # only the paper's own settings can give a verdict on the paper
            statements = check_item(name, result, seed, n_jobs)
            entry["claims"] = [statement.to_record() for statement in statements]
        bar.update(1 - bar.n)
    return {name + suffix: content for suffix, content in contents.items()}, entry


def _get_versions() -> dict[str, str]:
    """Return the versions of the software that determines the numbers and the images."""
    versions = {name: version(name) for name in ("rmtlib", "numpy", "scipy", "matplotlib")}
    return versions | {"python": platform.python_version()}


def _select_settings(item: Item, settings: dict[str, Any]) -> dict[str, Any]:
    """Return the `settings` that `item` accepts. A scalar becomes a tuple where one is expected."""
    selected = {key: value for key, value in settings.items() if key in item.defaults}
    for key, value in selected.items():
        if isinstance(item.defaults[key], tuple):
            selected[key] = tuple(value) if isinstance(value, list | tuple) else (value,)
    return selected


def _format_warning(quick: bool, changed: dict[str, Any]) -> str:
    """Return the text that marks a file whose settings are not the paper's, or else ""."""
    sentences = []
    if quick:
        sentences.append("Reduced run (--quick): smaller than in the paper")
    if changed:
        assignments = ", ".join(f"{key} = {value}" for key, value in changed.items())
        sentences.append(f"Not the paper's settings: {assignments}")
    return ". ".join(sentences)


def _render_files(item: Item, result: Result, warning: str) -> dict[str, bytes]:
    """Return the contents of the item's files, by suffix. All but the CSV show the `warning`."""
    contents = {".csv": result.to_csv().encode()}
    # Both Markdown and LaTeX would interpret an underscore.
    header = warning.replace("_", r"\_") + ".\n\n" if warning else ""
    for suffix, format_text in item.formatters.items():
        contents[suffix] = (header + format_text(result)).encode()
    if item.draw:
        figure = item.draw(result)
        if warning:
            figure.suptitle(warning, color=style.RED, fontsize="medium", wrap=True)
        for file_format, metadata in ("png", None), ("pdf", {"CreationDate": None}):
            buffer = io.BytesIO()
            figure.savefig(buffer, format=file_format, dpi=DPI, metadata=metadata)
            contents[f".{file_format}"] = buffer.getvalue()
    return contents
