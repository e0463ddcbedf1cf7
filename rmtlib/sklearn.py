"""Product-PCA as a scikit-learn transformer."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from .estimators.decomposition import compute_coordinates
from .estimators.pca import product_pca
from .types import Array, Seed
from .validation.arrays import check_unmasked
from .validation.matrices import check_data_matrix
from .validation.scalars import check_choice, make_generator

MIN_SAMPLES = 4  # each half needs two rows to have a covariance


class ProductPCA(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Product-PCA, eq. (3) of paper 1, for scikit-learn pipelines.

    The components are not orthogonal, so `transform` gives least-squares coordinates, not inner
    products. `inverse_transform` turns them into the orthogonal projection on the components' span.

    Parameters
    ----------
    n_components : int or "auto", optional
        How many components to keep; "auto" keeps those that are signal, and raises an error if
        there is none. By default min(n // 2 − 1, p), all that a half can have.
    standardize : bool, default False
        Whether to divide each column by its standard deviation.
    random_state : int, Generator, RandomState or None, default 0
        The source of the split of the rows. An integer gives the split of
        ``product_pca(X, rng=random_state)``.

    Attributes
    ----------
    components_ : ndarray, shape (n_components, p)
        The γ̂ⱼ, as unit rows.
    n_components_ : int
        The number of components that were kept.
    explained_variance_ : ndarray, shape (n_components,)
        The variance of each score over the training data. With outliers it need not descend.
    eigenvalues_ : ndarray, shape (p,)
        All the λ̂ⱼ.
    mean_ : ndarray, shape (p,)
        The mean of the training data.
    scale_ : ndarray, shape (p,)
        What each column was divided by.
    rank_ : int
        The number of components that are signal, whatever `n_components` is.
    noise_variance_ : float
        The mean noise variance of an entry.
    debiased_eigenvalues_ : ndarray, shape (rank,)
        The estimate of each population spike.

    Examples
    --------
    >>> import rmtlib as rmt
    >>> from rmtlib.sklearn import ProductPCA
    >>> X = rmt.sample_spiked(n=200, p=50, spikes=[20, 10], rng=0).X
    >>> ProductPCA("auto").fit_transform(X).shape
    (200, 2)
    """

    def __init__(
        self,
        n_components: int | str | None = None,
        *,
        standardize: bool = False,
        random_state: Seed | np.random.RandomState = 0,
    ) -> None:
        self.n_components = n_components
        self.standardize = standardize
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: Any = None) -> Self:
        """Find the components of `X`.

        Parameters
        ----------
        X : array_like or DataFrame, shape (n, p)
            Training data with at least 4 rows.
        y : None
            Ignored.

        Returns
        -------
        ProductPCA
            This estimator, fitted.
        """
        check_unmasked("X", X)
        data = validate_data(
            self, X, dtype=[np.float64, np.float32], ensure_min_samples=MIN_SAMPLES
        )
        seed = self.random_state
        if isinstance(seed, np.random.RandomState):
            seed = seed.randint(np.iinfo(np.int32).max)
        n_components = self.n_components
        if isinstance(n_components, str):
            check_choice("n_components, if not a number,", n_components, ["auto"])
            n_components = None
        rng = make_generator(seed, "random_state")
        fit = product_pca(data, n_components, standardize=self.standardize, rng=rng)

        components = fit.components
        if isinstance(self.n_components, str):
            if fit.rank == 0:
                raise ValueError(
                    'n_components="auto" found no signal in X, so it would keep no component; '
                    f"pass a number instead. The fit was:\n{fit}"
                )
            components = components[fit.signal]
        self.components_ = components
        self.n_components_ = len(components)
        self._n_features_out = len(components)
        self.eigenvalues_ = fit.eigenvalues
        self.mean_ = fit.mean
        self.scale_ = fit.scale
        self.rank_ = fit.rank
        self.noise_variance_ = fit.noise_variance
        self.debiased_eigenvalues_ = fit.debiased_eigenvalues
        self.explained_variance_ = self._compute_scores(data).var(axis=0, ddof=1)
        return self

    def transform(self, X: ArrayLike) -> Array:
        """Compute the scores whose `inverse_transform` is nearest to `X`.

        Parameters
        ----------
        X : array_like or DataFrame, shape (m, p)
            Rows in the units of the training data.

        Returns
        -------
        ndarray, shape (m, n_components)
            The scores.
        """
        check_is_fitted(self)
        check_unmasked("X", X)
        return self._compute_scores(validate_data(self, X, dtype=float, reset=False))

    def inverse_transform(self, X: ArrayLike) -> Array:
        """Compute the rows that have the scores `X`.

        Parameters
        ----------
        X : array_like, shape (m, n_components)
            The scores.

        Returns
        -------
        ndarray, shape (m, p)
            Rows in the units of the training data.
        """
        check_is_fitted(self)
        scores = check_data_matrix(X, 0, self.n_components_, name="scores").array
        return scores @ self.components_ * self.scale_ + self.mean_

    def _compute_scores(self, data: Array) -> Array:
        return compute_coordinates((data - self.mean_) / self.scale_, self.components_)
