"""`ProductPCA` as scikit-learn's users meet it."""

import numpy as np
import oracles
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

import rmtlib as rmt
from rmtlib.sklearn import ProductPCA

X = 5 + oracles.sample_spiked(np.random.default_rng(0), 120, 30, [40, 12])


def test_check_estimator():
    results = check_estimator(ProductPCA(), on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 30


def test_attributes_are_those_of_product_pca():
    model, fit = ProductPCA(3, random_state=7).fit(X), rmt.product_pca(X, 3, rng=7)
    assert (model.n_components_, model.rank_, model.noise_variance_) == (3, 2, fit.noise_variance)
    assert_allclose(model.components_, fit.components)
    assert_allclose(model.eigenvalues_, fit.eigenvalues)
    assert_allclose(model.explained_variance_, model.transform(X).var(axis=0, ddof=1))
    assert_allclose(model.debiased_eigenvalues_, fit.debiased_eigenvalues)


@pytest.mark.parametrize("data, k", [(X, 0), (X, 5), (X, 30), (X[:15], None), (X[:15], 15)])
def test_reconstruction_is_the_orthogonal_projection(data, k):
    model = ProductPCA(k).fit(data)
    Q, mean = np.linalg.qr(model.components_.T)[0], data.mean(axis=0)
    assert_allclose(model.inverse_transform(model.transform(X)), mean + (X - mean) @ Q @ Q.T)


def test_coordinates_are_not_inner_products():
    model, scores = ProductPCA(5).fit(X), np.eye(5)
    assert abs(model.components_ @ model.components_.T - np.eye(5)).max() > 1e-6  # not rounding
    assert_allclose(model.transform(model.inverse_transform(scores)), scores, atol=1e-12)


def test_pandas_in_and_out():
    frame = pd.DataFrame(X, index=np.arange(120)[::-1]).add_prefix("x")
    model = ProductPCA(2).set_output(transform="pandas")
    scores = model.fit_transform(frame)
    assert list(scores.columns) == ["productpca0", "productpca1"]
    assert scores.index.equals(frame.index)
    assert list(model.feature_names_in_) == list(frame.columns)
    assert_allclose(scores, ProductPCA(2).fit_transform(X))


def test_grid_search_finds_the_component_that_holds_the_labels():
    pipeline = make_pipeline(ProductPCA(), LogisticRegression())
    search = GridSearchCV(pipeline, {"productpca__n_components": [1, 2]}, cv=3).fit(X, X[:, 1] > 5)
    assert search.best_params_ == {"productpca__n_components": 2}
    assert search.best_score_ > 0.8


def test_random_state_may_be_a_legacy_generator():
    states = (np.random.RandomState(seed) for seed in (1, 1, 2))
    tops = [ProductPCA(random_state=state).fit(X).eigenvalues_[0] for state in states]
    assert tops[0] == tops[1] != tops[2]


def test_bad_input_is_named():
    with pytest.raises(NotFittedError):
        ProductPCA().inverse_transform(X)
    with pytest.raises(ValueError, match="scores must have 2 columns"):
        ProductPCA(2).fit(X).inverse_transform(X)
    with pytest.raises(ValueError, match="X has missing"):
        ProductPCA().fit(np.ma.masked_less(X, 0))
    with pytest.raises(ValueError, match="n_components must be from"):
        ProductPCA(31).fit(X)
    with pytest.raises(ValueError, match="random_state must be"):
        ProductPCA(random_state=-1).fit(X)


def test_auto_keeps_the_signal_and_passes_over_an_outlier():
    dirty = X.copy()
    dirty[0, 7] += 3000
    model = ProductPCA("auto").fit(dirty)
    assert rmt.subspace_similarity(model.components_, np.eye(2, 30)) > 0.95
    assert model.transform(X).shape == (120, 2)
    with pytest.raises(ValueError, match="must be one of 'auto'"):
        ProductPCA("mle").fit(X)
