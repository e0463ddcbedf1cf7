"""The public simulations of paper 2: samples of model (1), and the recovery of PCA on them."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from ..types import Array, ArrayEqualityMixin, Seed
from ..validation.arrays import check_real_array
from ..validation.labels import align_by_label
from ..validation.limits import check_entry_count
from ..validation.scalars import make_generator
from .cost_model import plan_trials
from .engine import run_trials
from .heteroscedastic_model import Sample, check_model


@dataclass(frozen=True, eq=False)
class Recovery(ArrayEqualityMixin):
    """The measurements of each trial, as returned by `simulate_recovery`.

    Column i of each array belongs to `amplitudes[i]`.

    Parameters
    ----------
    component : ndarray, shape (..., trials, k)
        The recovery |⟨ûᵢ, span{ũⱼ : θⱼ = θᵢ}⟩|², the first line of eq. (2) in paper 2.
    crosstalk : ndarray, shape (..., trials, k)
        The same for the span of the ũⱼ with θⱼ ≠ θᵢ, the second line of eq. (2).
    eigenvalue : ndarray, shape (..., trials, k)
        The eigenvalues of Σ ωᵢyᵢyᵢᴴ/n.

    Examples
    --------
    >>> import rmtlib as rmt
    >>> recovery = rmt.simulate_recovery(
    ...     d=50, counts=[500], amplitudes=[2, 1], variances=[1], trials=20, rng=0
    ... )
    >>> recovery.crosstalk.shape
    (20, 2)
    """

    component: Array
    crosstalk: Array
    eigenvalue: Array


def sample_heteroscedastic(
    *,
    d: int,
    counts: ArrayLike,
    amplitudes: ArrayLike,
    variances: ArrayLike,
    field: str = "real",
    entries: str = "gaussian",
    rng: Seed = None,
) -> Sample:
    """Draw one data matrix from model (1) of paper 2, with a uniformly random true subspace.

    Row i is yᵢ = Σⱼ θⱼ zᵢⱼ ũⱼ + ηᵢεᵢ, where the coefficients zᵢⱼ and the entries of εᵢ are
    independent with mean 0 and variance 1.

    Parameters
    ----------
    d : int
        The dimension, at least k.
    counts : array_like of int, shape (L,)
        The number of samples nₗ at each noise level. Their sum is n.
    amplitudes : array_like, shape (k,)
        The amplitudes θᵢ: the standard deviation of the signal along each component.
    variances : array_like, shape (L,)
        The noise variance σₗ² of each level, in the units of θᵢ².
    field : {"real", "complex"}, default "real"
        The number field of the data.
    entries : {"gaussian", "rademacher", "uniform", "laplace"}, default "gaussian"
        The distribution of the coefficients and of the noise.
    rng : int or numpy.random.Generator, optional
        The seed or generator.

    Returns
    -------
    Sample
        The data `Y`, of shape (n, d), with the true `basis`, `scores` and row `variances`.

    Examples
    --------
    >>> import rmtlib as rmt
    >>> sample = rmt.sample_heteroscedastic(
    ...     d=100, counts=[900, 100], amplitudes=[1, 0.8], variances=[0.1, 3.25], rng=0
    ... )
    >>> sample.Y.shape, sample.basis.shape
    ((1000, 100), (2, 100))
    """
    model = check_model(d, counts, amplitudes, variances, field=field, entries=entries)
    check_entry_count(f"a sample with d={model.d:,} and sum(counts)={model.n:,}", model.d * model.n)
    return model.draw_sample(make_generator(rng))


def simulate_recovery(
    *,
    d: int,
    counts: ArrayLike,
    amplitudes: ArrayLike,
    variances: ArrayLike,
    trials: int,
    weights: ArrayLike | None = None,
    field: str = "real",
    entries: str = "gaussian",
    dense: bool = False,
    rng: Seed = None,
    n_jobs: int | None = None,
) -> Recovery:
    """Run PCA on independent draws of model (1) in paper 2, and measure the left side of eq. (2).

    Parameters
    ----------
    d : int
        The dimension, at least k.
    counts : array_like of int, shape (L,) or (m, L)
        The number of samples nₗ at each noise level. With m rows, each row is a separate study.
    amplitudes : array_like, shape (k,)
        The amplitudes θᵢ: the standard deviation of the signal along each component.
    variances : array_like, shape (L,)
        The noise variance σₗ² of each level, in the units of θᵢ².
    trials : int
        The number of independent draws in each study.
    weights : array_like, shape (L,), optional
        The weight ωₗ of each level's samples in weighted PCA. The default, all 1, is plain PCA.
    field : {"real", "complex"}, default "real"
        The number field of the data.
    entries : {"gaussian", "rademacher", "uniform", "laplace"}, default "gaussian"
        The distribution of the coefficients and of the noise.
    dense : bool, default False
        Whether to form every data matrix. If false, Gaussian data uses the band sampler where
        that is faster.
    rng : int or numpy.random.Generator, optional
        The seed or generator. Changing `trials` or another row of `counts` redraws some trials.
    n_jobs : int, optional
        The number of joblib workers, or −1 for all cores. It does not affect the results.

    Returns
    -------
    Recovery
        The arrays `component`, `crosstalk` and `eigenvalue`, of shape (trials, k), or
        (m, trials, k) if `counts` has m rows.

    Notes
    -----
    The band sampler draws a band matrix with the same eigenvalues and overlaps in distribution,
    at a cost that hardly depends on d or n. It truncates that matrix, which biases a mean by at
    most about 1% of the standard deviation between trials.

    Examples
    --------
    The mean is close to Theorem 1's limit of 0.748:

    >>> import rmtlib as rmt
    >>> recovery = rmt.simulate_recovery(
    ...     d=10**5, counts=[900_000, 100_000], amplitudes=[1], variances=[0.1, 3.25],
    ...     trials=50, rng=0,
    ... )
    >>> print(recovery.component.mean().round(2))
    0.75
    """
    counts = check_real_array("counts", align_by_label("counts", counts, variances))
    has_many_studies = counts.ndim == 2 and len(counts) > 0
    models = [
        check_model(d, study_counts, amplitudes, variances, weights, field, entries)
        for study_counts in (counts if has_many_studies else [counts])
    ]
    run_batch, batch_size = plan_trials(models, allow_band=not dense and entries == "gaussian")
    results = run_trials(
        [partial(run_batch, model) for model in models],
        trials=trials,
        batch=batch_size,
        shape=(3, models[0].k),  # one row for each field of Recovery
        rng=rng,
        n_jobs=n_jobs,
    )
    if not has_many_studies:
        results = results[0]
    return Recovery(*np.moveaxis(results, -2, 0))
