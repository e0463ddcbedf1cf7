"""Stage 5: the text that a fit prints."""

from typing import Any

import numpy as np

from ..types import Array
from .outliers import find_dominant_rows
from .preprocessing import Dataset
from .product_covariance import ProductCovariance
from .rank import NoiseModel
from .sample_covariance import SampleCovariance

MAX_LISTED_VALUES = 6
MAX_LISTED_LABELS = 12
INSPECTED_COMPONENTS = 3, 10  # the least and the most components whose origin is looked for
MIN_COLUMN_SHARE = 0.9  # of a component's squared norm, for one column to be its origin
MIN_WEIGHTING_GAIN = 1.15  # in effective rows; below this, weights gain next to nothing
MIN_NOTABLE_DESIGN_EFFECT = 2  # unequal rows alone seldom reach this
MIN_UNIT_RANGE = 10  # of the columns' noise deviations; a wider range suggests mixed units

TEST_DESCRIPTIONS = {
    "exact": "exact: the other values are zero",
    "tracy_widom": "judged against white noise",
    "eigengap": "judged by the gap above the noise's edge",
    "eigenvalue_ratio": "judged by a large ratio of neighbouring values",
    "parallel_analysis": "judged against shuffled columns (parallel analysis): no clear edge",
}


def format_summary(method: str, dataset: Dataset, lines: dict[str, str], notes: list[str]) -> str:
    """Join a title, a two-column table and some sentences."""
    title = f"{method} of {dataset.is_varying.size} features"
    constant_count = np.sum(~dataset.is_varying)
    if constant_count:
        title += f" ({constant_count} constant)"
    table = [f"{name:<16}{text}" for name, text in lines.items()]
    return "\n  ".join([title, *table, *notes])


def format_values(values: Any, format_spec: str = ".4g", limit: int = MAX_LISTED_VALUES) -> str:
    """List the first `limit` of `values`."""
    listed = ", ".join(format(value, format_spec) for value in values[:limit])
    return (listed or "none") + (", …" if len(values) > limit else "")


def format_range(values: Array) -> str:
    """Give the smallest and the largest of `values`."""
    return f"{values.min():.3g} to {values.max():.3g}"


def format_labels(noun: str, labels: Any, indices: Array) -> str:
    """Name the rows or columns at `indices`, by their `labels` if they have any."""
    names = indices.tolist() if labels is None else labels[indices].tolist()
    texts = [repr(name) if isinstance(name, str) else str(name) for name in names]
    return f"{noun}{'s' * (len(texts) > 1)} {format_values(texts, '', MAX_LISTED_LABELS)}"


def describe_rank(rank: int, noise: NoiseModel, given_rank: int | None) -> str:
    """Give the rank and the test that decided it."""
    if given_rank is not None:
        return f"{rank}, as given (the estimate is {noise.decision.rank})"
    text = f"{rank}, {TEST_DESCRIPTIONS[noise.decision.test]}"
    if noise.decision.test == "tracy_widom" and noise.decision.covariance.is_scaled:
        text += ", after scaling the columns"
    return text


def describe_noise(noise: NoiseModel, signal_indices: Array) -> list[str]:
    """Return notes on duplicate, autocorrelated and noisy rows, and on signal that PCA misses."""
    notes = []
    duplicate_count = noise.unique.inverse.size - noise.unique.indices.size
    if duplicate_count:
        notes.append(
            f"{duplicate_count} repeated row(s) count as one sample of noise with their originals."
        )
    design_effect = noise.decision.spectrum.design_effect
    if design_effect > MIN_NOTABLE_DESIGN_EFFECT:
        notes.append(f"The rows are autocorrelated: about {design_effect:.0f} are worth one.")
    variances = noise.row_variances
    if variances.all() and variances.mean() * np.mean(1 / variances) > MIN_WEIGHTING_GAIN:
        notes.append(f"The rows' noise runs from {format_range(variances)}: try weighted_pca.")
    hidden_count = noise.rank - signal_indices.size
    if hidden_count:
        notes.append(f"{hidden_count} more signal(s) stand out of the noise, but in no component.")
    scales = noise.decision.covariance.column_scales
    if scales.size and (
        np.ptp(scales) > 0 and hidden_count or scales.max() > MIN_UNIT_RANGE * scales.min()
    ):
        notes.append("The columns' noise differs. If their units do, pass standardize=True.")
    return notes


def describe_components(
    dataset: Dataset,
    matrix: SampleCovariance | ProductCovariance,
    noise: NoiseModel,
    signal_indices: Array,
) -> list[str]:
    """Name the few rows, or the one column, behind the leading components, and other outliers."""
    count = np.clip(signal_indices.max(initial=0) + 1, *INSPECTED_COMPONENTS)
    count = min(count, matrix.values.size)
    vectors = matrix.compute_vectors(count)
    notes = []
    component_numbers = []
    named_rows = np.empty(0, int)
    for index, vector in enumerate(vectors):
        if index in signal_indices:
            notes += describe_column(dataset, index, vector)
            continue
        (scores,) = dataset.covariance.compute_scores(vector[None])
        rows = find_dominant_rows(dataset.covariance, scores)
        if rows.size:
            component_numbers.append(index + 1)
            named_rows = np.union1d(named_rows, rows)
    if component_numbers:
        subject = "Components {} come" if len(component_numbers) > 1 else "Component {} comes"
        subject = subject.format(format_values(component_numbers, "d"))
        rows_text = format_labels("row", dataset.row_labels, named_rows)
        notes.append(f"{subject} almost alone from {rows_text}.")
    if not np.isin(noise.outlier_rows, named_rows).all():
        notes += describe_outliers(dataset, noise)
    return notes


def describe_weighted_components(dataset: Dataset, noise: NoiseModel) -> list[str]:
    """Name the one column behind a leading component of a weighted fit, and the outliers."""
    vectors = dataset.covariance.compute_vectors(min(noise.rank, INSPECTED_COMPONENTS[1]))
    notes = []
    for index, vector in enumerate(vectors):
        notes += describe_column(dataset, index, vector)
    return notes + describe_outliers(dataset, noise)


def describe_column(dataset: Dataset, index: int, vector: Array) -> list[str]:
    """Return a note if one of three or more columns makes the component `vector`."""
    squares = vector**2
    if squares.size <= 2 or squares.max() <= MIN_COLUMN_SHARE * squares.sum():
        return []
    column = np.flatnonzero(dataset.is_varying)[[squares.argmax()]]
    column_text = format_labels("column", dataset.column_labels, column)
    return [f"Component {index + 1} comes almost alone from {column_text}."]


def describe_outliers(dataset: Dataset, noise: NoiseModel) -> list[str]:
    """Return a note on the rows that the rank test left out, if there are any."""
    if noise.outlier_rows.size == 0:
        return []
    rows_text = format_labels("row", dataset.row_labels, noise.outlier_rows)
    return [f"Outliers, which count as no signal: {rows_text}."]
