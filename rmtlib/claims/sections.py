"""The notebook sections that treat the papers' statements."""

from enum import Enum
from urllib.parse import quote

ASYMPTOTICS = "product_pca/2_asymptotics"
ROBUSTNESS = "product_pca/3_ordering_robustness"
SIMULATIONS = "product_pca/4_simulations"
MAIN_RESULT = "heteroscedastic_pca/3_main_result"
PARAMETERS = "heteroscedastic_pca/4_parameters"
UPPER_BOUND = "heteroscedastic_pca/5_upper_bound"


class Section(Enum):
    """A notebook and one of its headings."""

    SPLIT = "product_pca/1_introduction", "Why the split helps"
    BULK = ASYMPTOTICS, "Theorem 1(a): the bulk"
    SPIKES = ASYMPTOTICS, "Theorem 1(b, c): distant spikes"
    BIAS = ASYMPTOTICS, "Theorem 2: product-PCA is less biased"
    CORRECTION = ASYMPTOTICS, "Theorem 3: correcting the bias"
    WHITE_NOISE = ASYMPTOTICS, "Theorem 4 and Figure 1: white noise"
    THRESHOLDS = ASYMPTOTICS, "A spike crosses both thresholds"
    POPULATIONS = ROBUSTNESS, "What each method estimates: eqs. (9) to (11) and (15)"
    OUTLIER_THRESHOLDS = ROBUSTNESS, "The four thresholds: eqs. (12) to (14) and (16) to (18)"
    TRADEOFF = ROBUSTNESS, "Proposition 1 and Figure 2: the loss and the gain"
    UNEVEN_SPLIT = ROBUSTNESS, "An uneven split: eqs. (19), (20) and (22)"
    TABLE = SIMULATIONS, "Table 1: eigenvalues against their limits"
    HEAVY_TAILS = SIMULATIONS, "Figure 3: heavy tails"
    THEOREM_1 = MAIN_RESULT, "Theorem 1: eqs. (2) and (3)"
    ROOT = MAIN_RESULT, "Figure 2: the largest root of B"
    SIMULATION = MAIN_RESULT, "Figure 1: theory against simulation"
    CONJECTURE = MAIN_RESULT, "The conjecture: is it really zero?"
    SCORES = MAIN_RESULT, "Scores and amplitudes"
    SAMPLES_AND_AMPLITUDE = PARAMETERS, "Figure 3: samples and amplitude"
    PROPORTIONS = PARAMETERS, "Sample proportions"
    VARIANCES = PARAMETERS, "Figure 4: noise variances"
    BOUND = UPPER_BOUND, "Theorem 2: the bound of eq. (4)"
    REMARK_1 = UPPER_BOUND, "Remark 1: homoscedastic noise is the best case"
    WEIGHTS = "heteroscedastic_pca/6_conclusion", "Three weightings, in theory and in simulation"

    @property
    def link(self) -> str:
        """The URL from the project's `figures` directory, with the anchor that Jupyter creates."""
        notebook, heading = self.value
        return f"../notebooks/{notebook}.ipynb#{quote(heading.replace(' ', '-'), safe=':,')}"
