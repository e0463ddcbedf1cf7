"""The simulation behind Theorems 1 to 4: both methods' spectra at three sizes."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ...estimators.methods import METHODS
from ...simulation.spiked import Setting, run_replicates
from ...theory.laws import Law
from ...theory.spectrum import Spectrum
from ...types import Array

RATIOS = (0.4, 2.0)  # the paper's two values of c
DISTANT_MULTIPLES = (3, 1.8, 1.25)  # of λ*; the bias of a much larger spike is below its noise
CLOSE_MULTIPLES = (1, 0.8)  # of λ′: distant for neither
DISTANT = slice(len(DISTANT_MULTIPLES))
CLOSE = slice(len(DISTANT_MULTIPLES), len(DISTANT_MULTIPLES + CLOSE_MULTIPLES))


@dataclass(frozen=True)
class SpectrumStudy:
    """The simulated spectra for one population H, at each of the `RATIOS`."""

    population: Spectrum
    spikes: Array
    """Shape (ratios, spikes), descending."""
    spectra: dict[int, list[Array]]
    """For each n and each ratio, the eigenvalues with shape (trials, methods, p)."""

    def make_laws(self, method: str) -> list[Law]:
        """Return the limiting law of `method` at each ratio."""
        return [METHODS[method].law(p_over_n=c, population=self.population) for c in RATIOS]

    def predict_spikes(self, method: str) -> Array:
        """Return the law's limit for each of the `spikes`."""
        laws = self.make_laws(method)
        return np.array([law.spike_limit(spikes) for law, spikes in zip(laws, self.spikes)])

    def measure(
        self, method: str, statistic: Callable[[Array, float], ArrayLike]
    ) -> dict[int, Array]:
        """Apply `statistic(eigenvalues, c)` to each trial; shape (trials, ratios, ...) by n."""
        index = list(METHODS).index(method)
        samples = {}
        for n, spectra in self.spectra.items():
            values = [
                [statistic(eigenvalues, c) for eigenvalues in trials[:, index]]
                for c, trials in zip(RATIOS, spectra)
            ]
            samples[n] = np.swapaxes(np.array(values), 0, 1)
        return samples


def run_study(
    H: Spectrum, trials_by_n: dict[int, int], rng: np.random.Generator, n_jobs: int | None
) -> SpectrumStudy:
    """Simulate Gaussian data with the population spectrum H, and spikes around the thresholds."""
    spikes = np.array([_choose_spikes(c, H) for c in RATIOS])
    spectra: dict[int, list[Array]] = {n: [] for n in trials_by_n}
    for n, trials in trials_by_n.items():
        for c, lam in zip(RATIOS, spikes):
            setting = Setting(n, round(c * n), tuple(lam), H, None)
            shape = len(METHODS), setting.p
            spectra[n] += [*run_replicates(_compute_spectra, [setting], trials, shape, rng, n_jobs)]
    return SpectrumStudy(H, spikes, spectra)


def _choose_spikes(c: float, H: Spectrum) -> Array:
    """Return the distant spikes, and then the close ones."""
    product_threshold, pca_threshold = (
        method.law(p_over_n=c, population=H).spike_threshold for method in METHODS.values()
    )
    distant_spikes = np.multiply(DISTANT_MULTIPLES, product_threshold)
    return np.append(distant_spikes, np.multiply(CLOSE_MULTIPLES, pca_threshold))


def _compute_spectra(setting: Setting, rng: np.random.Generator) -> Array:
    """Return each method's eigenvalues of one sample."""
    X, _ = setting.draw_sample(rng)
    return np.array([method.fit(X, 0, rng).eigenvalues for method in METHODS.values()])
