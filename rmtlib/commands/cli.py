"""The command line: argument parsing, and one-line error messages with an exit status."""

import argparse
import ast
import os
import sys
from collections.abc import Sequence
from concurrent.futures import BrokenExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

from .. import __version__
from ..figures import NAMES, PAPERS
from ..validation.limits import MAX_JOBS
from .notebooks import copy_notebooks
from .publish import RollbackError
from .signals import raise_on_stop_signals

EXIT_FAILURE = 1
EXIT_USAGE = 2
EXIT_INTERRUPTED = 130  # 128 + SIGINT, as shells report it
EXIT_BROKEN_PIPE = 141  # 128 + SIGPIPE


def _parse_name(name: str) -> list[str]:
    """Return the items that `name` selects: one figure, or all of one paper."""
    items = [item for item in NAMES if name.rstrip("/") in (item, item.split("/")[0])]
    if not items:
        listing = "\n  ".join([*PAPERS, *NAMES])
        message = f"unknown name {name!r}. The valid names are:\n  {listing}"
        raise argparse.ArgumentTypeError(message)
    return items


def _parse_setting(text: str) -> tuple[str, Any]:
    """Parse KEY=VALUE, where the value is a number, comma-separated numbers or a word."""
    key, separator, value = text.partition("=")
    if not separator:
        raise argparse.ArgumentTypeError(f"{text!r} is not of the form KEY=VALUE")
    with suppress(ValueError, SyntaxError):
        return key.strip(), ast.literal_eval(value)
    return key.strip(), value


def _build_parser() -> argparse.ArgumentParser:
    """Return the parser of both subcommands."""
    parser = argparse.ArgumentParser(
        prog="rmtlib", description="A companion to two papers on PCA in high dimensions."
    )
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(dest="command", required=True)

    figures = commands.add_parser("figures", help="regenerate the figures and the table")
    figures.set_defaults(run=_run_figures)
    figures.add_argument(
        "names",
        metavar="NAME",
        nargs="*",
        type=_parse_name,
        help=f"a paper, or one of {', '.join(NAMES)} (default: all)",
    )
    figures.add_argument(
        "--out",
        metavar="DIR",
        type=Path,
        help="default: figures; figures-quick with --quick; figures-custom with --set",
    )
    figures.add_argument(
        "--quick", action="store_true", help="fewer trials and points; each figure says so"
    )
    figures.add_argument("--seed", metavar="N", type=int, default=0, help="default: 0")
    figures.add_argument(
        "--jobs", metavar="N", type=int, default=-1, help="workers (default: -1, all cores)"
    )
    figures.add_argument(
        "--set",
        metavar="KEY=VALUE",
        type=_parse_setting,
        action="append",
        default=[],
        help="change a setting, as in --set nu=4 --set spikes=30,10",
    )

    notebooks = commands.add_parser("notebooks", help="copy the notebooks to a directory")
    notebooks.set_defaults(run=_run_notebooks)
    notebooks.add_argument(
        "out", metavar="DIR", type=Path, help="existing files are not overwritten"
    )
    notebooks.add_argument("--student", action="store_true", help="omit the solutions and answers")
    return parser


def _run_notebooks(args: argparse.Namespace) -> str:
    """Run `rmtlib notebooks`, and return the text to print."""
    copied_count, kept_count = copy_notebooks(args.out, args.student)
    return (
        f"Copied {copied_count} notebooks to {args.out}; "
        f"left {kept_count} that were already there.\n"
        f'Open them with: jupyter lab "{args.out / "00_start_here.ipynb"}"'
    )


def _run_figures(args: argparse.Namespace) -> str:
    """Run `rmtlib figures`, and return the text to print."""
    if args.seed < 0:
        raise ValueError(f"--seed must not be negative, got {args.seed}")
    if args.jobs != -1 and not 1 <= args.jobs <= MAX_JOBS:
        raise ValueError(f"--jobs must be from 1 to {MAX_JOBS}, or -1 for all, got {args.jobs}")
    if args.out is None:
        suffix = "-custom" if args.set else "-quick" if args.quick else ""
        args.out = Path(f"figures{suffix}")
    from .figures import regenerate_figures  # imports matplotlib, which would slow down --help

    selected = {name for items in args.names for name in items}
    names = [name for name in NAMES if name in selected or not selected]
    summary = regenerate_figures(
        names, args.out, dict(args.set), quick=args.quick, seed=args.seed, n_jobs=args.jobs
    )
    return (
        f"Wrote {len(names)} of the {len(NAMES)} items to {args.out}\n"
        f"{summary} See {args.out / 'claims.md'}"
    )


def _report_error(message: str, status: int) -> int:
    """Print `message` to standard error, and return `status`."""
    with suppress(OSError):  # the terminal may have closed
        print(f"rmtlib: {message}", file=sys.stderr)
    return status


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command and return its exit status."""
    args = _build_parser().parse_args(argv)
    raise_on_stop_signals()
    try:
        print(args.run(args), flush=True)
        return 0
    except BrokenPipeError:  # the reader has exited; keep the final flush from failing too
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return EXIT_BROKEN_PIPE
    except (ValueError, TypeError) as error:
        return _report_error(str(error), EXIT_USAGE)
    except KeyboardInterrupt:
        message = f"interrupted; no existing file in {args.out} was modified."
        return _report_error(message, EXIT_INTERRUPTED)
    except BrokenExecutor:
        message = "a worker was killed, perhaps for lack of memory; try --jobs 1"
        return _report_error(message, EXIT_FAILURE)
    except RollbackError as error:
        return _report_error(str(error), EXIT_FAILURE)
    except OSError as error:
        path = error.filename2 or args.out  # a failed rename names its destination
        cause = str(error.strerror or error).rstrip(".")
        message = f"cannot write to {path}: {cause}. No existing file was modified."
        return _report_error(message, EXIT_FAILURE)
