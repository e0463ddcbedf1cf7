"""The output of a figure's `compute`: the plotted numbers, as one table in long format."""

import csv
import io
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

import numpy as np

from ..types import Array, Seed
from ..validation.scalars import check_integer, check_number

MAX_POINTS = 2001  # per axis, so that a map has at most 4 million rows


def make_grid(name: str, largest: float, points: int) -> Array:
    """Return `points` evenly spaced values from 0 to `largest`, which errors call `name`."""
    largest = check_number(name, largest)
    return np.linspace(0, largest, check_integer("points", points, 3, MAX_POINTS))


@dataclass(frozen=True, repr=False, eq=False)
class Result:
    """The numbers of one figure. `pandas.DataFrame(result.columns)` converts it to a data frame."""

    settings: dict[str, Any]
    """The parameters, sizes and trial counts."""
    columns: dict[str, Array]
    """The table, with one row for each plotted point."""
    samples: Array | None = None
    """The individual replicates, if the study keeps them."""
    seed: Seed = None
    """The `rng` that was passed to `compute`."""

    @classmethod
    def from_parts(
        cls,
        settings: dict[str, Any],
        parts: list[dict[str, Any]],
        samples: Array | None = None,
        seed: Seed = None,
    ) -> "Result":
        """Concatenate `parts`, which have the same keys. The values of one part are broadcast."""
        broadcast_parts = [np.broadcast_arrays(*part.values()) for part in parts]
        columns = {
            name: np.concatenate(arrays, axis=None)
            for name, arrays in zip(parts[0], zip(*broadcast_parts))
        }
        json_settings = {name: np.asarray(value).tolist() for name, value in settings.items()}
        return cls(json_settings, columns, samples, seed)

    @property
    def given(self) -> SimpleNamespace:
        """The settings, each as an attribute."""
        return SimpleNamespace(**self.settings)

    def where(self, **values: Any) -> SimpleNamespace:
        """Select the rows whose columns have these `values`; each column is an attribute."""
        mask = np.all([self.columns[name] == value for name, value in values.items()], axis=0)
        selection = {name: column[mask].ravel() for name, column in self.columns.items()}
        return SimpleNamespace(**selection)

    def to_csv(self) -> str:
        """Format the table as CSV, with ten significant digits."""
        cells_by_column = [
            np.char.mod("%.10g" if column.dtype.kind == "f" else "%s", column)
            for column in self.columns.values()
        ]
        buffer = io.StringIO()
        csv.writer(buffer, lineterminator="\n").writerows([self.columns, *zip(*cells_by_column)])
        return buffer.getvalue()

    def __repr__(self) -> str:
        return f"Result(columns={list(self.columns)}, settings={self.settings})"
