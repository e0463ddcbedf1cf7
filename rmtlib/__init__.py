"""A companion to two papers on PCA in high dimensions.

"Paper 1" is Hung, Yeh and Huang, *On the asymptotic properties of product-PCA under the
high-dimensional setting*. "Paper 2" is Hong, Balzano and Fessler, *Theoretical Analysis of PCA
for Heteroscedastic Data*.

Imports point one way: theory, estimators ← simulation ← figures ← claims, explorers ← commands.
Rows are samples, noise is given as variances, and ratios are named: `p_over_n` or `n_over_d`.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .estimators.decomposition import Decomposition
from .estimators.fit import Fit, ProductFit
from .estimators.observed import ObservedLaw
from .estimators.pca import pca, product_pca, weighted_pca
from .estimators.rank import RankEstimate
from .estimators.similarity import subspace_similarity
from .estimators.spikes import count_above_edge, debias_pca, debias_product_pca
from .estimators.weighted_fit import WeightedFit
from .exercises import check
from .theory.closed_forms import SimpleSpikedModel
from .theory.contamination import (
    ContaminatedCovariance,
    Contamination,
    outlier_factors,
    tradeoff_ratio,
)
from .theory.laws import MarchenkoPastur, ProductPCALaw
from .theory.recovery import (
    Prediction,
    optimal_weights,
    predict_recovery,
    recovery_bound,
    recovery_functions,
)
from .theory.spectrum import Spectrum

if TYPE_CHECKING:
    from .explorers.explorer import explore
    from .explorers.progress import progress_bar
    from .figures.fit import plot_fit
    from .simulation.heteroscedastic import (
        Recovery,
        Sample,
        sample_heteroscedastic,
        simulate_recovery,
    )
    from .simulation.spiked import SpikedSample, sample_spiked

__version__ = "0.3.0"

# Loaded on first use, so that `import rmtlib` costs little more than `import numpy`.
_LAZY = {
    "explore": ".explorers.explorer",
    "progress_bar": ".explorers.progress",
    "plot_fit": ".figures.fit",
    "Recovery": ".simulation.heteroscedastic",
    "Sample": ".simulation.heteroscedastic",
    "sample_heteroscedastic": ".simulation.heteroscedastic",
    "simulate_recovery": ".simulation.heteroscedastic",
    "SpikedSample": ".simulation.spiked",
    "sample_spiked": ".simulation.spiked",
}
__all__ = [
    "ContaminatedCovariance",
    "Contamination",
    "Decomposition",
    "Fit",
    "MarchenkoPastur",
    "ObservedLaw",
    "Prediction",
    "ProductFit",
    "ProductPCALaw",
    "RankEstimate",
    "Recovery",
    "Sample",
    "SimpleSpikedModel",
    "Spectrum",
    "SpikedSample",
    "WeightedFit",
    "check",
    "count_above_edge",
    "debias_pca",
    "debias_product_pca",
    "explore",
    "optimal_weights",
    "outlier_factors",
    "pca",
    "plot_fit",
    "predict_recovery",
    "product_pca",
    "progress_bar",
    "recovery_bound",
    "recovery_functions",
    "sample_heteroscedastic",
    "sample_spiked",
    "simulate_recovery",
    "subspace_similarity",
    "tradeoff_ratio",
    "weighted_pca",
]


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module 'rmtlib' has no attribute {name!r}")
    return getattr(import_module(_LAZY[name], __name__), name)


def __dir__() -> list[str]:
    return __all__
