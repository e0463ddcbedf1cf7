"""Stage 5: what all three fits have in common."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, ClassVar, Generic, TypeVar, cast

import numpy as np
from numpy.typing import ArrayLike

from ..types import Array
from ..validation.labels import select_columns
from ..validation.matrices import check_data_matrix
from .linalg import normalize_components
from .preprocessing import Dataset
from .product_covariance import ProductCovariance
from .sample_covariance import SampleCovariance

T = TypeVar("T")


class derived_attribute(Generic[T]):
    """Like `property`, but assignment is allowed, so that `fit.weights /= 2` is no error."""

    def __init__(self, getter: Callable[[Any], T]) -> None:
        self._getter = getter
        self.__doc__ = getter.__doc__

    def __get__(self, instance: Any, owner: type | None = None) -> T:
        return cast(T, self) if instance is None else self._getter(instance)


def compute_coordinates(X: Array, components: Array) -> Array:
    """Return the least-squares coordinates of the rows of `X` in the basis `components`."""
    return X @ np.linalg.solve(components @ components.T, components).T


class Decomposition:
    """The base class of the results of `pca`, `product_pca` and `weighted_pca`.

    A fit keeps a private copy of the data, and computes only what you read. The arrays that it
    returns are yours: editing one changes no other result. With ``standardize=True``, all results
    but `mean` and `scale` are in standardized units.

    Parameters
    ----------
    dataset, n_components, given_rank : object
        Internal. To get a fit, call one of those three functions.

    Examples
    --------
    >>> import rmtlib as rmt
    >>> fit = rmt.pca([[1, 2], [2, 4], [3, 6]], n_components=1)
    >>> print(fit.eigenvalues.round(3), fit.components.round(3))
    [5. 0.] [[0.447 0.894]]
    >>> print(fit.inverse_transform(fit.transform([[4, 8]])).round(3))
    [[4. 8.]]
    """

    method: ClassVar[str]

    def __init__(self, dataset: Dataset, n_components: int, given_rank: int | None) -> None:
        self._dataset = dataset
        self._n_components = n_components
        self._given_rank = given_rank

    @derived_attribute
    def eigenvalues(self) -> Array:
        """All the eigenvalues, descending, zeros included. Shape (p,)."""
        values = self._get_matrix().values
        return np.pad(values, (0, self._dataset.is_varying.size - values.size))

    @cached_property
    def components(self) -> Array:
        """Unit rows, each with its largest entry positive. Shape (n_components, p)."""
        return self._compute_components()

    @derived_attribute
    def mean(self) -> Array:
        """The (weighted) mean of each column, or zeros if not centred. Shape (p,)."""
        return self._get_decomposed_dataset().mean.copy()

    @derived_attribute
    def scale(self) -> Array:
        """What each column was divided by; ones unless standardized. Shape (p,)."""
        return self._dataset.scale.copy()

    def transform(self, X: ArrayLike) -> Array:
        """Compute the scores whose `inverse_transform` is nearest to `X`.

        For orthogonal components, they are the inner products with (x − mean) / scale.

        Parameters
        ----------
        X : array_like or DataFrame, shape (m, p)
            Rows in the units of the fitted data. A DataFrame's columns are matched by label.

        Returns
        -------
        ndarray, shape (m, n_components)
            The scores.
        """
        dataset = self._get_decomposed_dataset()
        X = select_columns(X, dataset.column_labels)
        Z = check_data_matrix(X, 0, dataset.mean.size).array - dataset.mean
        Z /= dataset.scale
        return compute_coordinates(Z, self._compute_components())

    def inverse_transform(self, scores: ArrayLike) -> Array:
        """Compute the rows that have these scores.

        Parameters
        ----------
        scores : array_like, shape (m, n_components)
            Coordinates along the components.

        Returns
        -------
        ndarray, shape (m, p)
            Rows in the units of the fitted data.
        """
        dataset = self._get_decomposed_dataset()
        scores = check_data_matrix(scores, 0, self._n_components, name="scores").array
        return scores @ self._compute_components() * dataset.scale + dataset.mean

    def _get_decomposed_dataset(self) -> Dataset:
        return self._dataset

    def _get_matrix(self) -> SampleCovariance | ProductCovariance:
        return self._get_decomposed_dataset().covariance

    def _compute_components(self) -> Array:
        vectors = self._get_matrix().compute_vectors(self._n_components)
        is_varying = self._get_decomposed_dataset().is_varying
        return normalize_components(vectors, is_varying, self._n_components)
