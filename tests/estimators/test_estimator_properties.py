"""Properties of the estimators, on inputs that Hypothesis chooses."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose

import rmtlib as rmt

few_examples = settings(max_examples=80, derandomize=True, deadline=None, database=None)


def draw_log_uniform(low, high):
    return st.floats(low, high).map(lambda power: 10.0**power)


methods = st.sampled_from([rmt.pca, rmt.product_pca])


@few_examples
@given(
    methods,
    st.integers(4, 30),
    st.integers(1, 30),
    draw_log_uniform(-50, 50),
    st.integers(0, 2**32),
)
def test_estimators_scale_and_rotate_with_the_data(method, n, p, scale, seed):
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((n, p)) * np.r_[6, np.ones(p - 1)]
    Q = np.linalg.qr(rng.standard_normal((p, p)))[0]
    fit = method(X, 1)
    moved = method(scale * X @ Q, 1)
    assert_allclose(moved.eigenvalues / scale**2, fit.eigenvalues, atol=1e-9 * fit.eigenvalues[0])
    assert abs(fit.components[0] @ Q @ moved.components[0]) == pytest.approx(1)
    assert_allclose(moved.debiased_eigenvalues / scale**2, fit.debiased_eigenvalues, strict=True)


@few_examples
@given(
    methods,
    arrays(int, st.tuples(st.integers(4, 14), st.integers(1, 14)), elements=st.integers(-2, 2)),
    st.booleans(),
)
def test_degenerate_data_gives_a_valid_fit(method, X, center):
    fit = method(X, min(X.shape), center=center)
    assert (np.diff(fit.eigenvalues) <= 0).all() and fit.eigenvalues[-1] >= 0
    assert_allclose(np.linalg.norm(fit.components, axis=1), 1)
    assert fit.noise_variance >= 0 and (fit.debiased_eigenvalues > 0).all()
