"""Validation and preprocessing: awkward input gets the right result, and bad input an error."""

import everyday
import matrices
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

import rmtlib as rmt
from rmtlib.estimators import linalg
from rmtlib.sklearn import ProductPCA

X = np.random.default_rng(0).standard_normal((12, 3))

both_methods = pytest.mark.parametrize("method", [rmt.pca, rmt.product_pca])


def fit_with_unit_weights(X, *args, **options):
    return rmt.weighted_pca(X, np.ones(np.shape(X)[:1] if np.ndim(X) else 1), *args, **options)


all_methods = pytest.mark.parametrize("method", [rmt.pca, rmt.product_pca, fit_with_unit_weights])


def copy_into_both_halves(rows):
    """Data whose default split puts a copy of `rows` in each half, so that Ŝ₁ = Ŝ₂."""
    rows = np.asarray(rows)
    data = np.empty((2 * len(rows), rows.shape[1]), rows.dtype)
    for half in rmt.product_pca(np.zeros(data.shape), center=False).halves:
        data[half] = rows
    return data


def fit_product_pca_to_copies(rows, **options):
    return rmt.product_pca(copy_into_both_halves(rows), **options)


like_pca = pytest.mark.parametrize(
    "method", [rmt.pca, fit_product_pca_to_copies, fit_with_unit_weights]
)


@like_pca
def test_divisor(method):
    assert method([[1], [-1]], center=False).eigenvalues == pytest.approx([1])
    assert method([[1], [-1]]).eigenvalues == pytest.approx([2])


@like_pca
def test_integers_do_not_overflow(method):
    assert method(np.uint8([[200], [100]]), center=False).eigenvalues == pytest.approx([25_000])


@like_pca
def test_float32_with_a_large_mean(method):
    rows = np.float32([[10001, 10000], [10000, 10001]]).repeat(20, axis=0)
    assert_allclose(method(rows).eigenvalues, [20 / 39, 0], rtol=1e-12)


@like_pca
@pytest.mark.parametrize("sign", [1, -1])
def test_signs(method, sign):
    assert_allclose(method(sign * np.array([[3, 4], [-3, -4]])).components[0], [0.6, 0.8])


@like_pca
def test_constant_column_and_duplicate_rows(method):
    fit = method([[1, 5], [-1, 5]])
    assert_allclose([fit.eigenvalues, *fit.components], [[2, 0], [1, 0]])
    assert_allclose(method([[1, 5], [-1, 5]] * 3).eigenvalues, [1.2, 0])


@both_methods
def test_data_that_never_varies(method):
    fit = method(np.full((6, 2), 0.1))
    assert (fit.rank, fit.noise_variance, *fit.eigenvalues) == (0, 0, 0, 0)
    assert_allclose(fit.components @ fit.components.T, np.eye(2))


@all_methods
def test_dataframe(method):
    frame = pd.DataFrame(X, columns=["a", "b", "c"], index=[7, 7, *"qrstuvwxyz"])
    for data in frame, frame.astype("Float64"):
        assert_allclose(method(data).components, method(X).components, atol=1e-12)
    for column, error, cause in [
        (np.r_[np.nan, X[1:, 1]], ValueError, "missing"),
        (pd.array([None, *range(11)], dtype="Int64"), ValueError, "missing"),
        ([pd.NaT, *range(11)], ValueError, "missing"),
        (np.inf, ValueError, "infinite"),
        ("1.5", TypeError, "real numbers"),
        (pd.Timestamp("2020"), TypeError, "real numbers"),
        (1j, TypeError, "complex"),
    ]:
        with pytest.raises(error, match=f"column 'b' of X .*{cause}"):
            method(frame.assign(b=column))


@all_methods
@pytest.mark.parametrize("center", [False, True])
@pytest.mark.parametrize("data", [X, np.tile(X.T, (2, 1))])
def test_the_callers_data_is_never_modified(method, center, data):
    frozen = data.copy()
    writable = data.copy()
    frozen.flags.writeable = False
    fits = method(frozen, center=center), method(writable, center=center)
    assert np.array_equal(fits[0].eigenvalues, fits[1].eigenvalues)
    assert np.array_equal(writable, data)


@all_methods
@pytest.mark.parametrize(
    "changes, message",
    [
        (dict(X=X[0]), "X must be 2-D"),
        (dict(X=X[None]), "X must be 2-D"),
        (dict(X=X[:, :0]), "X must be 2-D"),
        (dict(X=sparse.csr_array(X)), "X is sparse"),
        (dict(X=X * 1e170), "X is too large or too small"),
        (dict(X=X * 1e-170), "X is too large or too small"),
        (dict(n_components=4), "n_components must be from 0 to 3"),
        (dict(n_components=0.9), "n_components must be an integer"),
        (dict(n_components=np.True_), "n_components must be an integer"),
        (dict(center="no"), "center must be True or False"),
        (dict(center=2), "center must be True or False"),
    ],
)
def test_every_estimator_refuses(method, changes, message):
    with pytest.raises((ValueError, TypeError), match=message):
        method(**dict(X=X) | changes)


@both_methods
@pytest.mark.parametrize("n, p", [(120, 30), (41, 150)])
@pytest.mark.parametrize(
    "change, unit",
    [
        pytest.param(lambda X: X * 1e-100, 1e-200, id="small units"),
        pytest.param(lambda X: X * 1e100, 1e200, id="large units"),
        pytest.param(lambda X: X + 2.0**45 * np.cos(np.arange(X.shape[1])).round(), 1, id="mean"),
        pytest.param(lambda X: X.astype(np.int16), 1, id="int16"),
        pytest.param(lambda X: X.astype(np.float16), 1, id="float16"),
        pytest.param(lambda X: X.astype(">f4"), 1, id="big-endian float32"),
        pytest.param(lambda X: X.astype(object), 1, id="object"),
        pytest.param(lambda X: X.tolist(), 1, id="list"),
        pytest.param(np.asfortranarray, 1, id="Fortran order"),
        pytest.param(lambda X: X.repeat(2, axis=1)[:, ::2], 1, id="strided"),
        pytest.param(lambda X: np.c_[X, np.full((len(X), 50), 0.1)], 1, id="constant columns"),
    ],
)
def test_fit_does_not_depend_on_how_the_data_is_stored(method, n, p, change, unit):
    X = np.round(20 * matrices.sample_eq_23(n, p))  # integers, which every dtype holds exactly
    fit = method(X, 2)
    other = method(change(X), 2)
    assert other.rank == fit.rank == 2
    assert other.noise_variance / unit == pytest.approx(fit.noise_variance, rel=1e-10)
    assert_allclose(other.debiased_eigenvalues / unit, fit.debiased_eigenvalues, rtol=1e-10)
    assert_allclose(other.components[:, :p], fit.components, atol=1e-10)
    assert not other.components[:, p:].any()


@pytest.mark.parametrize("method", [rmt.pca, rmt.product_pca, rmt.weighted_pca])
def test_standardize_equals_dividing_by_the_deviations(method):
    rng = np.random.default_rng(0)
    items = everyday.draw_items(rng, 400, 2, 5)
    rescaled = np.c_[7 + items * 10 ** rng.uniform(-6, 6, 10), np.full(400, 0.1)]
    fit = method(rescaled, standardize=True)
    expected = method(items / items.std(axis=0, ddof=1))
    assert fit.rank == expected.rank == 2
    assert_allclose(fit.scale, [*rescaled[:, :10].std(axis=0, ddof=1), 1])
    assert_allclose(fit.eigenvalues[:10], expected.eigenvalues, rtol=1e-6)
    assert_allclose(fit.inverse_transform(fit.transform(rescaled)), rescaled)
    assert (expected.scale == 1).all()


def test_the_transformer_standardizes():
    data = X * [1, 100, 0.01]
    model = ProductPCA(2, standardize=True).fit(data)
    fit = rmt.product_pca(data, 2, standardize=True)
    assert_allclose(model.transform(data), fit.transform(data))
    assert_allclose(model.inverse_transform([[1, 2]]), fit.inverse_transform([[1, 2]]))


FRAME_TYPES = {
    "polars": pl.DataFrame,
    "pyarrow": pa.table,
    "pyarrow batch": pa.record_batch,
    "pandas with Arrow": lambda columns: pa.table(columns).to_pandas(types_mapper=pd.ArrowDtype),
    "pandas with nullable types": lambda columns: pd.DataFrame(columns).convert_dtypes(),
}


@pytest.mark.parametrize("library", FRAME_TYPES)
def test_any_dataframe_goes_by_its_column_labels(library):
    make_frame = FRAME_TYPES[library]
    rng = np.random.default_rng(0)
    columns = {"id": np.arange(60), "flag": rng.random(60) < 0.5}
    columns |= dict(zip("abcd", rng.standard_normal((4, 60))))
    data = np.transpose(list(columns.values()))
    fit = rmt.pca(make_frame(columns))
    assert_allclose(fit.components, rmt.pca(data).components, atol=1e-12)
    assert_allclose(fit.transform(make_frame(dict(reversed(columns.items())))), fit.transform(data))
    with pytest.raises(ValueError, match="column 'a' of X has missing"):
        rmt.pca(make_frame(columns | {"a": [None, *columns["a"][1:]]}))
    with pytest.raises(TypeError, match="column 'a' of X must hold real numbers"):
        rmt.pca(make_frame(columns | {"a": ["text"] * 60}))
    assert "column 'id'" in repr(rmt.pca(make_frame(columns), rank=1))


@pytest.mark.parametrize("library", FRAME_TYPES)
def test_any_dataframe_keeps_the_precision_of_float32(library):
    rng = np.random.default_rng(0)
    data = (rng.standard_normal((20, 3)) @ rng.standard_normal((3, 100))).astype(np.float32)
    frame = FRAME_TYPES[library]({f"x{index}": column for index, column in enumerate(data)})
    assert np.count_nonzero(rmt.pca(frame).eigenvalues) == 3


def test_a_request_for_too_much_memory_names_the_shape():
    with pytest.raises(MemoryError, match=r"X of shape \(7, 9\) needs about"):
        linalg.check_memory((7, 9), 10**15)
