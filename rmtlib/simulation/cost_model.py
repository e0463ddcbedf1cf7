"""The choice between dense and band trials, and of the batch size, from their estimated costs."""

from collections.abc import Callable

import numpy as np

from ..types import Array
from ..validation.limits import check_entry_count
from .heteroscedastic_model import HeteroscedasticModel
from .recovery_trials import run_band_trials, run_dense_trials

BAND_ROWS_COEFFICIENT = 4  # a band trial typically converges at this many times k·d^⅓ rows
BAND_MEMORY_FACTOR = 5  # a slow trial reaches over twice the rows, and so over twice the width

# Approximate times of one trial on one core, in nanoseconds. Only their ratios matter.
BAND_NS_PER_OPERATION = 0.2  # for each of the rows² × (width + rows) of orthogonalization
DENSE_NS_PER_TRIAL = 1e5  # the overhead of the calls
DENSE_NS_PER_ENTRY = 10  # to draw each of the n × d entries
DENSE_NS_PER_OPERATION = 0.03  # for each of the n × d × min(n, d) of the Gram matrix

# Band trials are vectorized over the batch, so memory bounds its size.
BAND_BATCH_ENTRIES = 24_000_000
MAX_BAND_BATCH_SIZE = 1000
# Dense trials run one at a time, so the batch size only sets the interval of progress reports.
DENSE_BATCH_ENTRIES = 5_000_000
MAX_DENSE_BATCH_SIZE = 250


def plan_trials(
    models: list[HeteroscedasticModel], allow_band: bool
) -> tuple[Callable[[HeteroscedasticModel, np.random.Generator, int], Array], int]:
    """Return the faster trial function and its batch size, for models that differ in `counts`."""
    d = models[0].d
    k = models[0].k
    n = max(model.n for model in models)
    max_counts = np.max([model.counts for model in models], axis=0)
    row_count = min(d, n + k, round(BAND_ROWS_COEFFICIENT * k * d ** (1 / 3)))
    width = int(np.minimum(max_counts, row_count).sum())  # the coordinates of the band's rows

    band_entries = row_count * (width + row_count)
    band_time = BAND_NS_PER_OPERATION * row_count * band_entries
    dense_entries = n * d
    dense_time_per_entry = DENSE_NS_PER_ENTRY + DENSE_NS_PER_OPERATION * min(n, d)
    dense_time = DENSE_NS_PER_TRIAL + dense_time_per_entry * dense_entries

    if allow_band and band_time <= dense_time:
        peak_entries = BAND_MEMORY_FACTOR * band_entries
        description = f"a trial with d={d:,}, {k} amplitudes and {max_counts.size} variances"
        check_entry_count(description, peak_entries)
        batch_size = np.clip(BAND_BATCH_ENTRIES // peak_entries, 1, MAX_BAND_BATCH_SIZE)
        return run_band_trials, int(batch_size)
    check_entry_count(f"a dense trial with d={d:,} and sum(counts)={n:,}", dense_entries)
    batch_size = np.clip(DENSE_BATCH_ENTRIES // dense_entries, 1, MAX_DENSE_BATCH_SIZE)
    return run_dense_trials, int(batch_size)
