"""The trial loop: seeding, workers, progress and memory."""

import tracemalloc

import joblib
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import rmtlib as rmt
from rmtlib.simulation.cost_model import MAX_BAND_BATCH_SIZE
from rmtlib.simulation.engine import enter_progress_stage, report_progress_to

MODEL = dict(d=6, amplitudes=[1, 0.8], variances=[0.1, 3.25])
TRIAL_COUNT = MAX_BAND_BATCH_SIZE + 200  # two batches


def simulate_two_studies(trials=TRIAL_COUNT, rng=3, n_jobs=1):
    counts = [[200, 100], [200, 100]]
    return rmt.simulate_recovery(**MODEL, counts=counts, trials=trials, rng=rng, n_jobs=n_jobs)


def test_results_do_not_depend_on_n_jobs():
    assert simulate_two_studies(n_jobs=2) == simulate_two_studies(n_jobs=1)


@pytest.mark.long
def test_a_dask_cluster_gives_the_same_results():
    from distributed import Client, LocalCluster  # slow to import

    options = dict(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)
    with LocalCluster(**options) as cluster, Client(cluster) as client:
        with joblib.parallel_config(backend="dask"):
            dask_recovery = simulate_two_studies(n_jobs=-1)
        task_counts = client.run(lambda dask_worker: dask_worker.state.executed_count)
    assert sum(task_counts.values()) > 0
    assert_array_equal(dask_recovery.component, simulate_two_studies(n_jobs=1).component)


def test_trials_differ_between_batches_studies_and_seeds():
    eigenvalues = np.array(
        [simulate_two_studies(2 * MAX_BAND_BATCH_SIZE, seed).eigenvalue for seed in (0, 1)]
    )
    rows = eigenvalues.reshape(-1, 2)
    assert len(np.unique(rows, axis=0)) == len(rows)


def test_progress_is_the_completed_fraction_after_each_batch():
    first_batch = MAX_BAND_BATCH_SIZE / TRIAL_COUNT
    expected = np.array([first_batch, 1, 1 + first_batch, 2]) / 2
    fractions = []
    with report_progress_to(fractions.append):
        simulate_two_studies()
        with enter_progress_stage(2, 4):
            simulate_two_studies()
    simulate_two_studies(trials=1)  # outside the context, so not reported
    assert_allclose(fractions, np.r_[expected, (2 + expected) / 4])


def measure_working_memory(trials):
    """Return the peak allocation of a simulation in bytes, apart from its result."""
    tracemalloc.start()
    recovery = simulate_two_studies(trials)
    _, peak_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak_bytes - sum(array.nbytes for array in vars(recovery).values())


def test_working_memory_does_not_grow_with_the_trials():
    simulate_two_studies(trials=1)  # loads the modules
    one_batch_bytes = measure_working_memory(MAX_BAND_BATCH_SIZE)
    assert measure_working_memory(4 * MAX_BAND_BATCH_SIZE) < 1.2 * one_batch_bytes
