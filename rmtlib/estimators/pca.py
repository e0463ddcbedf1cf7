"""PCA, product-PCA and weighted PCA: the entry points of the pipeline."""

import numpy as np
from numpy.typing import ArrayLike

from ..types import Array, Seed
from ..validation.arrays import check_vector
from ..validation.labels import align_by_label
from ..validation.matrices import DataMatrix, check_data_matrix
from ..validation.scalars import check_boolean, check_integer, make_generator
from .fit import Fit, ProductFit
from .linalg import check_memory
from .preprocessing import compute_column_scales, preprocess
from .product_covariance import ProductCovariance
from .sample_covariance import SampleCovariance
from .weighted_fit import WeightedFit


def pca(
    X: ArrayLike,
    n_components: int | None = None,
    *,
    center: bool = True,
    standardize: bool = False,
    rank: int | None = None,
) -> Fit:
    """Compute the principal components, and estimate the noise, the rank and the spikes.

    This is the eigendecomposition of Ŝ = Σ (xᵢ − x̄)(xᵢ − x̄)ᵀ/(n − 1), as in Section 1 of paper 1.

    Parameters
    ----------
    X : array_like or DataFrame, shape (n, p)
        Real data, one sample in each row. It is never modified; the fit keeps a copy.
    n_components : int, optional
        How many components to return, from 0 to min(n, p). By default, as many as can have a
        non-zero eigenvalue at this shape. All p eigenvalues are returned in any case.
    center : bool, default True
        Whether to subtract the mean and divide by n − 1. False gives the papers' XᵀX/n.
    standardize : bool, default False
        Whether to divide each column by its standard deviation (about zero, if not `center`).
        Use it if the columns have different units.
    rank : int, optional
        The number of leading components to take as the signal, in place of the estimate.

    Returns
    -------
    Fit
        The eigenvalues and components, with the rank, the noise and the de-biased spikes.

    Examples
    --------
    >>> import rmtlib as rmt
    >>> X = rmt.sample_spiked(n=1000, p=200, spikes=[20, 10], rng=0).X
    >>> fit = rmt.pca(X, n_components=5)
    >>> print(fit.rank, round(fit.noise_variance, 1), fit.transform(X).shape)
    2 1.0 (1000, 5)
    """
    data, scale = _check_input(X, center, standardize, part_count=1)
    n_components = _check_component_count(n_components, data, len(data.array) - center)
    dataset = preprocess(data, center, scale, n_components)
    return Fit(dataset, n_components, _check_rank(rank, dataset.covariance))


def product_pca(
    X: ArrayLike,
    n_components: int | None = None,
    *,
    center: bool = True,
    standardize: bool = False,
    rng: Seed = 0,
    rank: int | None = None,
) -> ProductFit:
    """Compute product-PCA, eq. (3) of paper 1: the SVD of Ŝ₁^½ Ŝ₂^½ for a random split of the rows.

    The components γ̂ⱼ ∝ ûⱼ + v̂ⱼ have unit length but are not orthogonal.

    Parameters
    ----------
    X : array_like or DataFrame, shape (n, p)
        Real data, one sample in each row. It is never modified; the fit keeps a copy.
    n_components : int, optional
        How many components to return, from 0 to min(n, p). By default, as many as a half can have.
    center : bool, default True
        Whether to centre each half by its own mean. A common mean would couple the halves, and
        plant a false spike near cσ². False gives the paper's estimator.
    standardize : bool, default False
        Whether to divide each column by its standard deviation over all rows.
    rng : int, Generator or None, default 0
        The source of the random split.
    rank : int, optional
        The number of leading components to take as the signal, in place of the estimate.

    Returns
    -------
    ProductFit
        The λ̂ⱼ and γ̂ⱼ, with the rank, the noise and the de-biased spikes.

    Examples
    --------
    >>> import rmtlib as rmt
    >>> X, truth = rmt.sample_spiked(n=1000, p=200, spikes=[20, 10], rng=0)
    >>> fit = rmt.product_pca(X, n_components=2)
    >>> print(fit.rank, round(rmt.subspace_similarity(fit.components, truth), 2))
    2 0.99
    """
    data, scale = _check_input(X, center, standardize, part_count=2)
    n = len(data.array)
    n_components = _check_component_count(n_components, data, n // 2 - center)
    order = make_generator(rng).permutation(n)
    halves = np.sort(order[: n // 2]), np.sort(order[n // 2 :])
    half_rank = min(n // 2, data.array.shape[1])
    # The data and its halves; their Gram matrices, their product, and LAPACK's copies.
    check_memory(data.array.shape, 2 * data.array.size + 5 * half_rank**2)
    dataset = preprocess(data, center, scale)
    # The root of a half needs all its eigenvectors, unless the half is wide and no γ̂ⱼ is asked for.
    is_wide = n // 2 < data.array.shape[1]
    vector_count = 0 if is_wide and n_components == 0 else half_rank
    first, second = (
        dataset.covariance.reweight_rows(np.ones(rows.size), rows, vector_count) for rows in halves
    )
    product = ProductCovariance(first, second, n_components)
    return ProductFit(dataset, n_components, _check_rank(rank, product), product, halves)


def weighted_pca(
    X: ArrayLike,
    weights: ArrayLike | None = None,
    n_components: int | None = None,
    *,
    center: bool = True,
    standardize: bool = False,
    rank: int | None = None,
) -> WeightedFit:
    """Compute the PCA of Σ ωᵢxᵢxᵢᵀ/n, the weighted version that Section VI of paper 2 proposes.

    Parameters
    ----------
    X : array_like or DataFrame, shape (n, p)
        Real data, one sample in each row. It is never modified; the fit keeps a copy.
    weights : array_like, shape (n,), optional
        The ωᵢ ≥ 0. A Series is matched to the rows by label. By default, each row's noise variance
        is estimated, and gives its weight by `optimal_weights`.
    n_components : int, optional
        How many components to return, from 0 to min(n, p).
    center : bool, default True
        Whether to subtract the weighted mean and divide by n − 1, so that weights of 1 give `pca`.
    standardize : bool, default False
        Whether to divide each column by its unweighted standard deviation.
    rank : int, optional
        The number of leading components to take as the signal, in place of the estimate.

    Returns
    -------
    WeightedFit
        The eigenvalues and components, with the parameters of model (1) and a forecast of the
        recovery.

    Examples
    --------
    >>> import rmtlib as rmt
    >>> noise = dict(counts=[500, 500], variances=[0.1, 3.25])
    >>> X = rmt.sample_heteroscedastic(d=100, amplitudes=[1], **noise, rng=0).Y
    >>> fit = rmt.weighted_pca(X)
    >>> print(fit.noise_variances[:500].mean().round(1), fit.weights[:500].mean().round(1))
    0.1 2.0
    """
    data, scale = _check_input(X, center, standardize, part_count=1)
    n = len(data.array)
    n_components = _check_component_count(n_components, data, n - center)
    given = None
    if weights is not None:
        weights = check_vector("weights", align_by_label("weights", weights, X), n).copy()
        if not weights.any():
            raise ValueError("weights are zero for every sample; expected at least one above zero")
        given = weights, preprocess(data, center, scale, n_components, weights)
    dataset = preprocess(data, center, scale)
    return WeightedFit(dataset, n_components, _check_rank(rank, dataset.covariance), given)


def _check_input(
    X: ArrayLike, center: bool, standardize: bool, part_count: int
) -> tuple[DataMatrix, Array]:
    """Validate data that is split into `part_count` parts, and return it with its column scales."""
    min_rows = part_count * (1 + check_boolean("center", center))
    data = check_data_matrix(X, min_rows)
    if check_boolean("standardize", standardize):
        return data, compute_column_scales(data, center)
    return data, np.ones(data.array.shape[1])


def _check_component_count(n_components: int | None, data: DataMatrix, max_rank: int) -> int:
    if n_components is None:
        return int(min(max_rank, data.array.shape[1]))
    return check_integer("n_components", n_components, 0, min(data.array.shape))


def _check_rank(rank: int | None, matrix: SampleCovariance | ProductCovariance) -> int | None:
    return None if rank is None else check_integer("rank", rank, 0, matrix.values.size)
