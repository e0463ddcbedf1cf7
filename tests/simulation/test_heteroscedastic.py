"""`sample_heteroscedastic` and `simulate_recovery`, against the theory and on invalid input."""

import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose
from oracles import assert_mean_near

import rmtlib as rmt

MODEL = dict(d=30, counts=[200, 100], amplitudes=[1, 0.8], variances=[0.1, 3.25])
FOURTH_MOMENTS = {"gaussian": 3, "rademacher": 1, "uniform": 1.8, "laplace": 6}


@pytest.mark.parametrize("weights", [None, [10, 0.3]])
def test_eq_2_at_large_d(weights):
    d = 20_000
    noise = dict(variances=[0.1, 3.25], weights=weights)
    recovery = rmt.simulate_recovery(
        d=d, counts=[9 * d, d], amplitudes=[1, 1.5], trials=100, rng=0, **noise
    )
    limit = rmt.predict_recovery(n_over_d=10, amplitude=[1, 1.5], proportions=[0.9, 0.1], **noise)
    assert_mean_near(recovery.component, limit.component, bias=5 / d)  # the bias is O(1/d)
    assert_mean_near(recovery.eigenvalue, limit.eigenvalue, bias=5 / d)
    assert recovery.crosstalk.mean() < 5 / d


def test_eq_2_measures_equal_amplitudes_against_their_span():
    d = 20_000
    recovery = rmt.simulate_recovery(
        d=d, counts=[4 * d], amplitudes=[2, 2], variances=[1], trials=50, rng=0
    )
    # The two eigenvalues split by O(1/√d), and so do their recoveries.
    assert_mean_near(recovery.component, (4 - 1 / 16) / (4 + 1 / 4), bias=0.2 / d**0.5)
    assert not recovery.crosstalk.any()


@pytest.mark.parametrize("entries", ["rademacher", "uniform", "laplace"])
@pytest.mark.parametrize("field", ["real", "complex"])
def test_theorem_1_holds_for_non_gaussian_entries(field, entries):
    d = 100
    recovery = rmt.simulate_recovery(
        d=d,
        counts=[400, 100],
        amplitudes=[1.5],
        variances=[0.5, 2],
        trials=30,
        field=field,
        entries=entries,
        rng=0,
    )
    limit = rmt.predict_recovery(
        n_over_d=5, amplitude=1.5, variances=[0.5, 2], proportions=[0.8, 0.2]
    )
    assert_mean_near(recovery.component, limit.component, bias=0.5 / d)


def test_simulate_recovery_uses_the_requested_entries():
    # With no noise the eigenvalue is θ² times the mean of z², which is exactly 1 only for z = ±1.
    recovery = rmt.simulate_recovery(
        d=50, counts=[200], amplitudes=[2], variances=[0], trials=3, entries="rademacher", rng=0
    )
    assert_allclose(recovery.eigenvalue, 4)


@pytest.mark.parametrize("entries", FOURTH_MOMENTS)
@pytest.mark.parametrize("field", ["real", "complex"])
def test_eq_1_sample_has_the_stated_moments(field, entries):
    Y, basis, scores, variances = rmt.sample_heteroscedastic(
        **MODEL, field=field, entries=entries, rng=0
    )
    assert Y.shape == (300, 30)
    assert np.iscomplexobj(Y) == (field == "complex")
    assert_allclose(basis @ basis.conj().T, np.eye(2), atol=1e-12)
    noise = (Y - scores * MODEL["amplitudes"] @ basis) / np.sqrt(variances)[:, None]
    for values in noise[:200].ravel(), noise[200:].ravel(), scores.ravel():
        assert_mean_near(values, 0)
        assert_mean_near(abs(values) ** 2, 1, bias=1e-9)
    real_parts = noise.real.ravel() * (2**0.5 if field == "complex" else 1)
    assert_mean_near(real_parts**4, FOURTH_MOMENTS[entries], bias=1e-9)


def test_rounding_error_in_counts_and_amplitudes_is_ignored():
    study = dict(d=50, variances=[0.01, 0.02], trials=20, rng=0)
    expected = rmt.simulate_recovery(counts=[100, 900], amplitudes=[0.3, 0.3], **study)
    actual = rmt.simulate_recovery(
        counts=[1000 * (1 - 0.9), 900], amplitudes=[0.1 * 3, 0.3], **study
    )
    assert_allclose(actual.component, expected.component, atol=1e-6)


@pytest.mark.parametrize(
    "changes, message",
    [
        ({"d": 10**7 + 1}, "d must be from"),
        ({"d": 1}, "d must be from 2"),
        ({"d": 30.5}, "d must be an integer"),
        ({"trials": 10**7 + 1}, "trials must be from"),
        ({"trials": 0}, "trials must be from"),
        ({"counts": [10**12, 1]}, "sum of counts"),
        ({"counts": [1, 0]}, "sum of counts"),
        ({"counts": [0.5, 0.5]}, "counts must be integers, got 0.5"),
        ({"counts": [100]}, "counts .* must have length 2"),
        ({"counts": [100, None]}, "counts has missing"),
        ({"variances": [1, -1]}, "variances must not be negative"),
        ({"variances": [1, np.nan]}, "variances has missing"),
        ({"amplitudes": [np.inf]}, "amplitudes has infinite"),
        ({"amplitudes": [1j]}, "amplitudes is complex"),
        ({"amplitudes": []}, "amplitudes must be a non-empty"),
        (
            {"amplitudes": [0, 0], "counts": [9, 1], "variances": [0, 1]},
            "amplitudes must have at most .* got 2",
        ),
        ({"amplitudes": [1e10, 1]}, "too wide a range"),
        ({"amplitudes": [1e10, 1], "dense": True}, "too wide a range"),
        ({"amplitudes": [1e200]}, "amplitudes is too large or too small.* got 1e.200"),
        ({"amplitudes": [1e-200]}, "amplitudes is too large or too small"),
        ({"variances": [1, 1e101]}, "variances is too large or too small"),
        ({"weights": [0, 0]}, "weights must be positive for at least 2 samples"),
        ({"field": "quaternion"}, "field must be one of"),
        ({"entries": "cauchy"}, "entries must be one of"),
        ({"rng": -1}, "rng must be"),
        ({"n_jobs": 0}, "n_jobs must be .* got 0"),
        ({"d": 10**5, "counts": [10**6, 0], "entries": "uniform"}, "the limit is"),
        ({"d": 10**7, "counts": [10**8, 10**8], "amplitudes": [1] * 50}, "the limit is"),
    ],
)
def test_invalid_or_oversized_studies_are_rejected_before_allocating(changes, message):
    simulate_recovery = rmt.simulate_recovery  # the lazy import is not part of the measurement
    tracemalloc.start()
    with pytest.raises((ValueError, TypeError), match=message):
        simulate_recovery(**MODEL | {"trials": 10} | changes)
    _, peak_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak_bytes < 10**7
