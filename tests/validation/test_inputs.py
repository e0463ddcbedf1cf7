"""Invalid input to any public function raises an error that names the parameter and the cause."""

import numpy as np
import pandas as pd
import pytest

import rmtlib as rmt

LAW_CLASSES = rmt.MarchenkoPastur, rmt.ProductPCALaw
X = np.random.default_rng(0).standard_normal((12, 3))
RECOVERY_ARGUMENTS = dict(n_over_d=10, amplitude=1, variances=[0.1, 3.25], proportions=[0.5, 0.5])
CONTAMINATION_ARGUMENTS = dict(
    p_over_n=0.4, spike=4, epsilon=0.01, effects=[5, 50], in_first_half=1
)
DEBIAS_ARGUMENTS = dict(eigenvalues=[9, 1, 0.5], p_over_n=0.4, count=1)
SPIKED_MODEL = rmt.SimpleSpikedModel(p_over_n=[0.4, 2])
VALID_CALLS = [
    (rmt.Spectrum, dict(atoms=[1, 2], weights=[0.5, 0.5])),
    *((Law, dict(p_over_n=0.4, population=1)) for Law in LAW_CLASSES),
    *(
        (getattr(Law(p_over_n=0.4), name), {argument: value})
        for Law in LAW_CLASSES
        for name, argument, value in [
            ("pdf", "x", [1, 2]),
            ("cdf", "x", [1, 2]),
            ("ppf", "q", [0.1, 0.2]),
            ("spike_limit", "lam", [1, 2]),
            ("rvs", "size", 3),
        ]
    ),
    (rmt.SimpleSpikedModel, dict(p_over_n=[0.4, 2], variance=1)),
    (SPIKED_MODEL.pca_limit, dict(lam=3)),
    (SPIKED_MODEL.product_limit, dict(lam=3)),
    (SPIKED_MODEL.pca_density, dict(t=1)),
    (SPIKED_MODEL.product_density, dict(t=1)),
    (rmt.Contamination, CONTAMINATION_ARGUMENTS),
    (rmt.Contamination(**CONTAMINATION_ARGUMENTS).pca.matrix, dict(p=5)),
    (rmt.outlier_factors, dict(p_over_n=1)),
    (rmt.tradeoff_ratio, dict(p_over_n=1)),
    (rmt.predict_recovery, RECOVERY_ARGUMENTS | dict(weights=[1, 2])),
    (rmt.recovery_bound, RECOVERY_ARGUMENTS),
    (rmt.recovery_functions, RECOVERY_ARGUMENTS | dict(x=5)),
    (rmt.optimal_weights, dict(amplitude=1, variances=[1, 2])),
    (rmt.pca, dict(X=X, n_components=1)),
    (rmt.product_pca, dict(X=X, n_components=1)),
    (rmt.weighted_pca, dict(X=X, weights=np.ones(12), n_components=1)),
    (rmt.subspace_similarity, dict(components=X[:2], truth=X[2:4])),
    (rmt.debias_pca, DEBIAS_ARGUMENTS),
    (rmt.debias_product_pca, DEBIAS_ARGUMENTS),
    (rmt.count_above_edge, dict(eigenvalues=[9, 1], law=rmt.MarchenkoPastur(p_over_n=1))),
]
SIGNED_PARAMETERS = {"x", "t", "X", "components", "truth"}


def replace_first_entry(value, entry, dtype):
    """Return a copy of `value` with the given `dtype`, and `entry` as its first entry."""
    array = np.array(value, dtype=dtype)
    array.flat[0] = entry
    return array


@pytest.mark.parametrize(
    "function, arguments, name",
    [
        pytest.param(function, arguments, name, id=f"{function.__name__}-{name}")
        for function, arguments in VALID_CALLS
        for name in arguments
        if name != "law"
    ],
)
def test_error_names_the_argument_with_an_invalid_entry(function, arguments, name):
    function(**arguments)
    value = arguments[name]
    masked = np.ma.array(value, mask=replace_first_entry(np.zeros_like(value), True, bool))
    cases = [
        (replace_first_entry(value, np.nan, float), ValueError, "missing"),
        (replace_first_entry(value, None, object), ValueError, "missing"),
        (replace_first_entry(value, pd.NA, object), ValueError, "missing"),
        (masked, ValueError, "missing"),
        (list(masked) if masked.ndim else np.ma.masked, ValueError, "missing"),
        (replace_first_entry(value, np.inf, float), ValueError, "infinite"),
        (replace_first_entry(value, -np.inf, np.float32), ValueError, "infinite"),
        (replace_first_entry(value, 10**400, object), ValueError, "too large"),
        (replace_first_entry(value, 1j, complex), TypeError, "complex"),
        (replace_first_entry(value, np.complex128(1j), object), TypeError, "real numbers"),
        (replace_first_entry(value, "1", str), TypeError, "real numbers"),
        ([[1, 2], [1]], ValueError, "different lengths"),
    ]
    if name in ("x", "t") and function is not rmt.recovery_functions:  # a law has values at ±∞
        cases = [case for case in cases if case[2] != "infinite"]
    if name not in SIGNED_PARAMETERS:
        cases.append((replace_first_entry(value, -1, float), ValueError, "negative|positive|from"))
    for invalid_value, error, cause in cases:
        with pytest.raises(error, match=rf"\b{name}\b.*({cause})"):
            function(**arguments | {name: invalid_value})


@pytest.mark.parametrize(
    "function, changes, message",
    [
        (rmt.Spectrum, dict(weights=[0.5, 0.6]), "weights must sum to 1"),
        (rmt.Spectrum, dict(weights=[1]), "weights must have length 2"),
        (rmt.Spectrum, dict(atoms=[]), "atoms must be a non-empty list"),
        (rmt.Spectrum, dict(atoms=[[1, 2]]), "atoms .* shape"),
        (rmt.Spectrum, dict(atoms=[0, 0]), "atoms must include a positive"),
        (rmt.Spectrum, dict(atoms=[1, 1e60]), "atoms must lie within"),
        (rmt.MarchenkoPastur, dict(p_over_n=0), "p_over_n must be positive"),
        (rmt.MarchenkoPastur, dict(p_over_n=1e10), "p_over_n must be from"),
        (rmt.MarchenkoPastur, dict(population=1e308), "population must be at most"),
        (rmt.ProductPCALaw, dict(p_over_n=[1, 2]), "p_over_n must be one number"),
        (rmt.ProductPCALaw, dict(population=[1, 2]), "population .*Spectrum.* one number"),
        (rmt.ProductPCALaw(p_over_n=1).ppf, dict(q=1.5), "q must be at most 1"),
        (rmt.ProductPCALaw(p_over_n=1).rvs, dict(size=(10**6, 10**6)), "size needs"),
        (rmt.ProductPCALaw(p_over_n=1).rvs, dict(rng=-1), "rng must be"),
        (rmt.SimpleSpikedModel, dict(variance=[1, 2, 3]), "broadcast.*variance"),
        (rmt.SimpleSpikedModel, dict(p_over_n=1e200), "p_over_n must be at most"),
        (SPIKED_MODEL.pca_limit, dict(lam=[1, 2, 3]), "broadcast.*lam"),
        (rmt.Contamination, dict(spike=1.5), "spike must exceed"),
        (rmt.Contamination, dict(epsilon=0.5), "epsilon must be below 0.5,.* got 0.5"),
        (rmt.Contamination, dict(in_first_half=3), "in_first_half must be from 0 to 2"),
        (rmt.predict_recovery, dict(proportions=[0.5, 0.6]), "proportions must sum to 1"),
        (rmt.predict_recovery, dict(variances=[1, 2, 3]), "variances has 3 noise levels"),
        (rmt.predict_recovery, dict(weights=[0, 0]), "weights are zero"),
        (rmt.predict_recovery, dict(amplitude=1e200), "amplitude must be at most"),
        (rmt.recovery_bound, dict(proportions=[50, 50]), "proportions must sum to 1"),
        (rmt.recovery_bound, dict(n_over_d=[1, 2], amplitude=[1, 2, 3]), "broadcast.*amplitude"),
        (rmt.recovery_functions, dict(proportions=[0.5, 0.4]), "proportions must sum to 1"),
        (rmt.optimal_weights, dict(variances=[]), "variances must have at least one"),
        (rmt.pca, dict(X=X[:1]), "X has too few rows"),
        (rmt.product_pca, dict(X=X[:3]), "X has too few rows"),
        (rmt.product_pca, dict(X=X[:1], center=False), "X has too few rows"),
        (rmt.product_pca, dict(rng="seed"), "rng must be"),
        (rmt.weighted_pca, dict(X=X[:1], weights=[1]), "X has too few rows"),
        (rmt.weighted_pca, dict(weights=[1, 2]), "weights must have length 12"),
        (rmt.weighted_pca, dict(weights=np.zeros(12)), "weights are zero"),
        (rmt.subspace_similarity, dict(components=X), "components must hold vectors as rows"),
        (rmt.subspace_similarity, dict(truth=[1, 0]), "3 columns but truth has 2"),
        (rmt.subspace_similarity, dict(truth=X[[0, 0]]), "truth are zero or linearly dependent"),
        (rmt.debias_pca, dict(count=3), "count must be from 0 to 2"),
        (rmt.debias_pca, dict(eigenvalues=[3, 3, 1]), "count = 1 splits"),
        (rmt.count_above_edge, dict(law=2.5), "law must be"),
    ],
)
def test_error_names_an_invalid_shape_or_value(function, changes, message):
    with pytest.raises((ValueError, TypeError), match=message):
        function(**dict(VALID_CALLS).get(function, {}) | changes)


@pytest.mark.parametrize("entry, description", [(np.nan, "missing"), (np.inf, "infinite")])
def test_error_gives_the_index_of_the_first_invalid_entry(entry, description):
    with pytest.raises(ValueError, match=rf"p_over_n has {description} .* at index \[1, 0\]"):
        rmt.tradeoff_ratio(p_over_n=[[1, 2], [entry, entry]])
