"""The two methods that paper 1 compares, each with its limiting law and its correction."""

from collections.abc import Callable
from typing import NamedTuple

from ..theory.laws import Law, MarchenkoPastur, ProductPCALaw
from ..types import Array, Seed
from .fit import SpikedFit
from .pca import pca, product_pca
from .spikes import debias_pca, debias_product_pca


class Method(NamedTuple):
    """A method of paper 1. `fit(X, n_components, rng)` is its estimator, without centring."""

    fit: Callable[[Array, int, Seed], SpikedFit]
    law: type[Law]
    debias: Callable[..., Array]


def fit_product_pca(X: Array, n_components: int, rng: Seed) -> SpikedFit:
    """Apply eq. (3) as printed."""
    return product_pca(X, n_components, center=False, rng=rng)


def fit_pca(X: Array, n_components: int, rng: Seed) -> SpikedFit:
    """Decompose XᵀX/n. This needs no `rng`."""
    return pca(X, n_components, center=False)


METHODS = {
    "product-PCA": Method(fit_product_pca, ProductPCALaw, debias_product_pca),
    "PCA": Method(fit_pca, MarchenkoPastur, debias_pca),
}
