"""The loop behind every simulation: seeded batches of trials on joblib workers, with progress."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from functools import cache
from itertools import product
from typing import TypeAlias

import numpy as np
from joblib import Parallel, delayed
from threadpoolctl import ThreadpoolController

from ..types import Array, Seed
from ..validation.limits import MAX_JOBS, MAX_TRIALS, check_entry_count
from ..validation.scalars import check_integer, make_generator

Experiment: TypeAlias = Callable[[np.random.Generator, int], Array]
"""A function of (generator, trial count) that returns an array with one row for each trial."""

_listener: ContextVar[Callable[[float], object]] = ContextVar("listener", default=lambda _: None)


@contextmanager
def report_progress_to(listener: Callable[[float], object]) -> Iterator[None]:
    """Make `run_trials` call `listener` with its completed fraction, within this context."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def enter_progress_stage(index: int, count: int) -> AbstractContextManager[None]:
    """Report the progress within this context as stage `index` of `count` equal stages."""
    listener = _listener.get()
    return report_progress_to(lambda fraction: listener((index + fraction) / count))


def run_trials(
    experiments: Sequence[Experiment],
    *,
    trials: int,
    batch: int,
    shape: tuple[int, ...],
    rng: Seed,
    n_jobs: int | None,
) -> Array:
    """Run each experiment `trials` times, `batch` trials to a job.

    `shape` is that of one trial's result, and the returned array has shape
    (experiments, trials, *shape). A batch's seed depends only on its indices, and its linear
    algebra runs on one thread, so the results are the same for any `n_jobs` and joblib backend.
    """
    trials = check_integer("trials", trials, 1, MAX_TRIALS)
    if n_jobs is not None and check_integer("n_jobs", n_jobs, -MAX_JOBS, MAX_JOBS) == 0:
        raise ValueError("n_jobs must be a number of workers, or -1 for all cores, got 0")
    total_trials = len(experiments) * trials
    check_entry_count(f"the result of {total_trials:,} trials", total_trials * math.prod(shape))
    entropy = make_generator(rng).integers(2**63, size=2).tolist()

    def iter_batch_indices() -> Iterator[tuple[int, int]]:
        """Yield each batch's experiment index and first trial index."""
        return product(range(len(experiments)), range(0, trials, batch))

    jobs = (
        delayed(_run_batch)(
            experiments[index], [*entropy, index, start], min(batch, trials - start)
        )
        for index, start in iter_batch_indices()
    )
    if len(experiments) == 1 and trials <= batch:
        n_jobs = 1  # starting workers would take longer than one batch
    results = np.empty((len(experiments), trials, *shape))
    batch_results = Parallel(n_jobs, return_as="generator")(jobs)
    report_progress = _listener.get()
    for rows, (index, start) in zip(batch_results, iter_batch_indices()):
        results[index, start : start + batch] = rows
        completed_trials = index * trials + start + len(rows)
        report_progress(completed_trials / total_trials)
    return results


@cache
def _get_threadpool_controller() -> ThreadpoolController:
    """Return this process's controller of the BLAS thread pools."""
    import scipy.linalg  # noqa: F401  (the controller finds SciPy's BLAS only if it is loaded)

    return ThreadpoolController()


def _run_batch(experiment: Experiment, seed: list[int], trial_count: int) -> Array:
    """Run one batch of trials with its own generator, on one BLAS thread."""
    with _get_threadpool_controller().limit(limits=1):
        return experiment(np.random.Generator(np.random.SFC64(seed)), trial_count)
