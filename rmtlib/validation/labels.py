"""Alignment of labelled input, such as a Series or a DataFrame."""

from typing import Any

import numpy as np


def convert_to_pandas(X: Any) -> Any:
    """Return a DataFrame of another library as a pandas one, and any other `X` as it is."""
    if isinstance(X, np.ndarray | list | tuple) or get_row_labels(X) is not None:
        return X
    import narwhals
    import pandas

    frame = narwhals.from_native(X, eager_only=True, pass_through=True)
    if not isinstance(frame, narwhals.DataFrame):  # an Arrow record batch converts itself
        return X.to_pandas() if hasattr(X, "to_pandas") else X
    return pandas.DataFrame({column.name: column.to_numpy() for column in frame.iter_columns()})


def get_row_labels(value: Any) -> Any:
    """Return the index of a pandas Series or DataFrame, or None."""
    return value.index if hasattr(value, "iloc") else None


def get_column_labels(value: Any) -> Any:
    """Return the columns of a pandas DataFrame, or None."""
    return value.columns if get_row_labels(value) is not None and value.ndim == 2 else None


def align_by_label(name: str, value: Any, reference: Any) -> Any:
    """Return `value` in the order of the row labels of `reference`, if both have labels.

    The default index 0, 1, 2, … counts as no labels unless the other index is a permutation of it.
    """
    labels = get_row_labels(value)
    expected = get_row_labels(reference)
    if labels is None or expected is None or len(labels) != len(expected):
        return value
    if labels.equals(expected):
        return value
    is_known = labels.isin(expected)
    if labels.is_unique and expected.is_unique and is_known.all():
        return value.loc[expected]
    if any(list(index) == list(range(len(index))) for index in (labels, expected)):
        return value
    raise ValueError(
        f"the labels of {name} do not match: got {list(labels[:3])} …, expected "
        f"{list(expected[:3])} … in any order; pass {name}.to_numpy() to align by position"
    )


def select_columns(X: Any, expected: Any) -> Any:
    """Return a DataFrame with the columns `expected`, in that order, and an array as it is."""
    X = convert_to_pandas(X)
    labels = get_column_labels(X)
    if expected is None or labels is None or labels.equals(expected):
        return X
    missing = expected[~expected.isin(labels)]
    if len(missing):
        raise ValueError(f"X lacks the column {missing[0]!r}, which the fitted data had")
    if not labels.is_unique:
        repeated = labels[labels.duplicated()][0]
        raise ValueError(f"X repeats the column {repeated!r}, so it must have the fitted order")
    return X[expected]
