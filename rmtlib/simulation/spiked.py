"""The spiked model of paper 1 and the two studies of its Section 4."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from ..estimators.methods import METHODS
from ..estimators.similarity import compute_similarities
from ..estimators.spikes import count_above_edge
from ..theory.closed_forms import SimpleSpikedModel
from ..theory.spectrum import Spectrum
from ..types import Array, Seed
from ..validation.arrays import check_real_array, check_vector
from ..validation.limits import MAX_DIMENSION, MAX_SAMPLES, check_entry_count
from ..validation.scalars import check_integer, check_number, make_generator
from .engine import run_trials
from .entries import sample_random_basis

Estimator: TypeAlias = Callable[[Array, int], ArrayLike]
"""Maps `(X, n_components)` to the leading components, as rows."""

BATCH_SIZE = 5  # replicates per task: enough to outweigh the dispatch, and still load-balanced
TABLE_1_ROW_COUNT = 6


class SpikedSample(NamedTuple):
    """One draw of the spiked model.

    Parameters
    ----------
    X : ndarray, shape (n, p)
        The samples, as rows.
    components : ndarray, shape (r, p)
        The true eigenvectors γⱼ of the spikes, as rows.

    Examples
    --------
    >>> import rmtlib as rmt
    >>> X, components = rmt.sample_spiked(n=50, p=20, spikes=[9], rng=0)
    >>> X.shape, components.shape
    ((50, 20), (1, 20))
    """

    X: Array
    components: Array


def sample_spiked(
    *,
    n: int,
    p: int,
    spikes: ArrayLike = (),
    variance: float | Spectrum = 1.0,
    nu: float | None = None,
    rng: Seed = None,
) -> SpikedSample:
    """Draw n samples X = Σ^½ Z of the spiked model, as in Section 4.1 of paper 1.

    Parameters
    ----------
    n : int
        The number of samples.
    p : int
        The dimension.
    spikes : array_like, shape (r,), optional
        The spiked eigenvalues λⱼ of Σ. Their eigenvectors are uniformly random.
    variance : float or Spectrum, default 1.0
        The other p − r eigenvalues of Σ: all equal to σ², or evenly spaced quantiles of a
        distribution H. Their eigenvectors are the coordinate axes, reflected to be orthogonal
        to the eigenvectors of the spikes.
    nu : float, optional
        The degrees of freedom ν > 2 of Student's t elements of Z, which are scaled to
        variance 1. By default the elements are Gaussian.
    rng : int or numpy.random.Generator, optional
        The seed.

    Returns
    -------
    SpikedSample
        The data `X`, shape (n, p), and the true `components`, shape (r, p).

    Examples
    --------
    >>> import rmtlib as rmt
    >>> H = rmt.Spectrum([1, 3])
    >>> X, components = rmt.sample_spiked(n=100_000, p=3, spikes=[20], variance=H, rng=0)
    >>> rmt.pca(X).eigenvalues.round()
    array([20.,  3.,  1.])
    """
    has_spikes = check_real_array("spikes", spikes).size > 0
    lam = check_vector("spikes", spikes) if has_spikes else np.empty(0)
    n = check_integer("n", n, 1, MAX_SAMPLES)
    p = check_integer("p", p, max(1, lam.size), MAX_DIMENSION)
    if not isinstance(variance, Spectrum):
        variance = check_number("variance", variance, allow_zero=True)
    setting = Setting(n, p, tuple(lam.tolist()), variance, nu)
    return setting.draw_sample(make_generator(rng))


@dataclass(frozen=True)
class Setting:
    """The parameters of one spiked model; see `sample_spiked`."""

    n: int
    p: int
    spikes: tuple[float, ...]
    variance: float | Spectrum
    nu: float | None

    def __post_init__(self) -> None:
        if self.nu is not None and check_number("nu", self.nu) <= 2:
            raise ValueError(f"nu must exceed 2, or the variance is infinite; got {self.nu:g}")
        check_entry_count("a sample with these n and p", self.n * self.p)

    @classmethod
    def printed(cls, n: int, p: int, nu: float | None, spikes: ArrayLike = ()) -> "Setting":
        """Return eq. (23): σ² = 1, and the spikes 10λ* and 5λ* unless `spikes` is given."""
        n = check_integer("n", n, 6, MAX_SAMPLES)
        p = check_integer("p", p, 3, MAX_DIMENSION)
        threshold = float(SimpleSpikedModel(p_over_n=p / n).product_threshold)
        lam = check_vector("spikes", spikes if np.size(spikes) else [10 * threshold, 5 * threshold])
        return cls(n, p, tuple(np.sort(lam)[::-1].tolist()), 1.0, nu)

    @classmethod
    def inferred(cls, n: int, p: int, nu: float | None) -> "Setting":
        """Return the setting that Table 1's limits match: σ² = ½, λⱼ = (λ* + p^(1/(1+j)))/2."""
        threshold = cls.printed(n, p, nu).spikes[0] / 10
        spikes = tuple((threshold + p ** (1 / (1 + j))) / 2 for j in (1, 2))
        return cls(n, p, spikes, 0.5, nu)

    def draw_sample(self, rng: np.random.Generator) -> SpikedSample:
        """Draw one replicate: the data and the true components."""
        Z, Gamma = self.draw_white_sample(rng)
        return SpikedSample(self.apply_covariance_root(Z, Gamma), Gamma)

    def draw_white_sample(self, rng: np.random.Generator) -> SpikedSample:
        """Draw Z, whose elements are independent with variance 1, and the components Γ."""
        Gamma = sample_random_basis(rng, len(self.spikes), self.p)
        if self.nu is None:
            return SpikedSample(rng.standard_normal((self.n, self.p)), Gamma)
        Z = rng.standard_t(self.nu, (self.n, self.p))
        Z *= np.sqrt((self.nu - 2) / self.nu)
        return SpikedSample(Z, Gamma)

    def apply_covariance_root(self, Z: Array, Gamma: Array) -> Array:
        """Return Z Σ^½, with the symmetric root, without forming a p × p matrix."""
        if isinstance(self.variance, Spectrum):
            bulk = _compute_quantiles(self.variance, self.p - len(self.spikes))
            return _apply_general_root(Z, Gamma, np.concatenate([self.spikes, bulk]))
        # Σ^½ = σI + Γᵀ diag(√λ − σ) Γ.
        sigma = np.sqrt(self.variance)
        X = (Z @ Gamma.T * (np.sqrt(self.spikes) - sigma)) @ Gamma
        X += sigma * Z
        return X


def _compute_quantiles(H: Spectrum, count: int) -> Array:
    """Return the quantiles of H at the midpoints of `count` equal steps, in descending order."""
    levels = (np.arange(count) + 0.5) / count
    return H.atoms[np.searchsorted(np.cumsum(H.weights), levels)][::-1]


def _apply_general_root(Z: Array, Gamma: Array, eigenvalues: Array) -> Array:
    """Return Z Q diag(√eigenvalues) Qᵀ, where the first r columns of Q are the rows of ±Γ.

    Q is the product of the r Householder reflections I − τvvᵀ in the QR decomposition of Γᵀ.
    """
    packed_vectors, scales = np.linalg.qr(Gamma.T, mode="raw")
    vectors = np.triu(packed_vectors, 1) + np.eye(*Gamma.shape)
    reflections = list(zip(scales, vectors))
    for tau, v in reflections:
        Z = Z - np.outer(Z @ v, tau * v)
    X = Z * np.sqrt(eigenvalues)
    for tau, v in reversed(reflections):
        X -= np.outer(X @ v, tau * v)
    return X


def run_eigenvalue_study(
    groups: Sequence[Sequence[Setting]], *, trials: int, rng: Seed = None, n_jobs: int | None = None
) -> Array:
    """Estimate (λ₁ᶜ, λ₁, λ₂ᶜ, λ₂, λ₃, λ_p) with each method on the same data (Section 4.1).

    The settings of one group have equal n, p and ν, and share their random draws. The result has
    shape (groups, settings, trials, methods, 6), with product-PCA before PCA.
    """
    shape = len(groups[0]), len(METHODS), TABLE_1_ROW_COUNT
    samples = run_replicates(_estimate_eigenvalues, groups, trials, shape, rng, n_jobs)
    return samples.swapaxes(1, 2)


def _estimate_eigenvalues(group: Sequence[Setting], rng: np.random.Generator) -> Array:
    """Run one replicate of `run_eigenvalue_study`."""
    Z, Gamma = group[0].draw_white_sample(rng)
    estimates = np.empty((len(group), len(METHODS), TABLE_1_ROW_COUNT))
    for i, setting in enumerate(group):
        X = setting.apply_covariance_root(Z, Gamma)
        for j, method in enumerate(METHODS.values()):
            lam = method.fit(X, 0, rng).eigenvalues
            corrected = method.debias(lam, p_over_n=setting.p / setting.n, count=2)
            estimates[i, j] = corrected[0], lam[0], corrected[1], lam[1], lam[2], lam[-1]
    return estimates


def run_ordering_study(
    settings: Sequence[Setting],
    *,
    max_q: int,
    trials: int,
    estimators: Mapping[str, Estimator] | None = None,
    rng: Seed = None,
    n_jobs: int | None = None,
) -> Array:
    """Measure the rank estimate (25) and ξ₂ … ξ_max_q of eq. (24) for each method (Section 4.2).

    The result has shape (settings, trials, methods, max_q). The methods are product-PCA, PCA and
    then `estimators`, whose rank is NaN because eq. (25) needs a limiting law.
    """
    max_rank = min(min(setting.n // 2, setting.p) for setting in settings)
    max_q = check_integer("max_q", max_q, 2, max_rank)
    estimators = _check_estimators({} if estimators is None else estimators)
    replicate = partial(_measure_ordering, max_q=max_q, estimators=estimators)
    shape = len(METHODS) + len(estimators), max_q
    return run_replicates(replicate, settings, trials, shape, rng, n_jobs)


def _check_estimators(estimators: Mapping[str, Estimator]) -> dict[str, Estimator]:
    """Return `estimators` as a dict of functions whose names differ from those in `METHODS`."""
    if not isinstance(estimators, Mapping):
        raise TypeError(f"estimators must be a dict of {{name: function}}, got {estimators!r}")
    for name, estimator in estimators.items():
        if not isinstance(name, str) or not name.strip():
            raise TypeError(f"each key of estimators must be a non-empty string, got {name!r}")
        if name in METHODS:
            raise ValueError(f"the keys of estimators must not be in {list(METHODS)}, got {name!r}")
        if not callable(estimator):
            raise TypeError(
                f"estimators[{name!r}] must be a function of (X, n_components), got {estimator!r}"
            )
    return dict(estimators)


def _measure_ordering(
    setting: Setting, rng: np.random.Generator, max_q: int, estimators: dict[str, Estimator]
) -> Array:
    """Run one replicate of `run_ordering_study`."""
    X, Gamma = setting.draw_sample(rng)
    q_values = range(2, max_q + 1)
    rows = []
    for method in METHODS.values():
        fit = method.fit(X, max_q, rng)
        noise_law = method.law(p_over_n=setting.p / setting.n, population=setting.variance)
        rank = count_above_edge(fit.eigenvalues, noise_law)
        rows.append([rank, *compute_similarities(fit.components, Gamma, q_values)])
    for name, estimator in estimators.items():
        try:
            # The copy lets an estimator modify X in place.
            components = check_real_array("its result", estimator(X.copy(), max_q))
            if components.shape != (max_q, setting.p):
                raise ValueError(f"its result has shape {components.shape}")
            rows.append([np.nan, *compute_similarities(components, Gamma, q_values)])
        except Exception as error:
            raise ValueError(
                f"estimators[{name!r}](X, {max_q}) must return the components as rows, shape "
                f"{(max_q, setting.p)}, for X of shape {X.shape}. {type(error).__name__}: {error}"
            ) from error
    return np.array(rows)


def run_replicates(
    replicate: Callable[[Any, np.random.Generator], Array],
    cases: Sequence[Any],
    trials: int,
    shape: tuple[int, ...],
    rng: Seed,
    n_jobs: int | None,
) -> Array:
    """Call `replicate(case, rng)` `trials` times per case; return shape (cases, trials, *shape)."""

    def run_batch(case: Any, rng: np.random.Generator, size: int) -> Array:
        return np.array([replicate(case, rng) for _ in range(size)])

    experiments = [partial(run_batch, case) for case in cases]
    return run_trials(
        experiments, trials=trials, batch=BATCH_SIZE, shape=shape, rng=rng, n_jobs=n_jobs
    )
