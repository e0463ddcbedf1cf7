"""The interface between a figure's module and `rmtlib figures`."""

from collections.abc import Callable
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any

from matplotlib.figure import Figure

from .result import Result

RUN_PARAMETERS = ("rng", "n_jobs")  # the command sets these from --seed and --jobs
FUNCTION_PARAMETERS = ("estimators",)  # a command line cannot express these


@dataclass(frozen=True)
class Item:
    """One figure or table. Its module defines an instance named ITEM."""

    compute: Callable[..., Result]
    """Takes its settings by keyword. The defaults are the paper's."""
    quick: dict[str, Any]
    """The settings of a reduced run."""
    draw: Callable[[Result], Figure] | None = None
    """Creates the figure that is saved as PNG and PDF, if there is one."""
    formatters: dict[str, Callable[[Result], str]] = field(default_factory=dict)
    """The functions that create further text files, by file suffix."""

    @property
    def run_parameters(self) -> list[str]:
        """The names in `RUN_PARAMETERS` that `compute` accepts."""
        return [name for name in RUN_PARAMETERS if name in (self.compute.__kwdefaults__ or {})]

    @property
    def defaults(self) -> dict[str, Any]:
        """The settings that `--set` can change, with their default values."""
        defaults = self.compute.__kwdefaults__ or {}
        excluded = RUN_PARAMETERS + FUNCTION_PARAMETERS
        return {name: value for name, value in defaults.items() if name not in excluded}


def load_item(name: str) -> Item:
    """Import the module with one of the `NAMES`, and return its ITEM."""
    return import_module(f"{__package__}.{name.replace('/', '.')}").ITEM
