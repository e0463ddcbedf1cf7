"""Section 2: Theorems 1 to 4, and Figure 1."""

from collections.abc import Iterator

import numpy as np

from ...figures.result import Result
from ...theory.spectrum import Spectrum
from ..statement import Statement
from . import general_spectrum, white_noise
from .study import run_study

GENERAL_SPECTRUM = Spectrum([0.5, 1, 2], weights=[0.4, 0.4, 0.2])
WHITE_SPECTRUM = Spectrum([1.5])  # at σ² = 1, a wrong power of σ would pass
GENERAL_TRIALS_BY_N = {50: 40, 200: 80, 800: 20}  # enough to reject the control of Theorem 3
WHITE_TRIALS_BY_N = {50: 40, 200: 20, 800: 10}


def check_statements(
    result: Result, rng: np.random.Generator, n_jobs: int | None
) -> Iterator[Statement]:
    """Check the theorems on simulations of their own, and Figure 1 on `result`."""
    general_study = run_study(GENERAL_SPECTRUM, GENERAL_TRIALS_BY_N, rng, n_jobs)
    yield from general_spectrum.check_theorems(general_study)
    white_study = run_study(WHITE_SPECTRUM, WHITE_TRIALS_BY_N, rng, n_jobs)
    yield from white_noise.check_theorem_4(white_study)
    yield white_noise.check_figure_1(result, rng, n_jobs)
