"""The papers' statements, and the checks that confirm or contradict them.

`rule` defines how one check is judged, and `statement` how checks combine to a verdict. Each
figure has one module with `check_statements(result, rng, n_jobs)`, and `page` formats the verdicts.
"""

from typing import NamedTuple


class ClaimModule(NamedTuple):
    """The module that checks the statements of one figure, and its texts on the page."""

    path: str
    title: str
    finding: str
    """Shown only if each statement of the module is confirmed, or is a known erratum."""


CLAIM_MODULES = {  # by figure, in the order of the papers' text
    "product_pca/fig1": ClaimModule(
        "product_pca.asymptotics",
        "Product-PCA, Section 2",
        "Theorems 1 to 4 and Figure 1. Both methods' spectra and spikes converge to the stated "
        "limits, product-PCA is the less biased, and eq. (8) removes its bias.",
    ),
    "product_pca/fig2": ClaimModule(
        "product_pca.robustness",
        "Product-PCA, Section 3",
        "eqs. (11) to (22), Proposition 1 and Figure 2. At a small contamination, an outlier "
        "must be larger to affect product-PCA than PCA.",
    ),
    "product_pca/table1": ClaimModule(
        "product_pca.table",
        "Product-PCA, Section 4.1",
        "our reading of Table 1 as one replicate in a setting that the paper does not state.",
    ),
    "product_pca/fig3": ClaimModule(
        "product_pca.heavy_tails",
        "Product-PCA, Section 4.2",
        "Figure 3, with its printed ranks and similarities. Under heavy tails, product-PCA has "
        "fewer noise spikes than PCA, and needs fewer components.",
    ),
    "heteroscedastic_pca/fig1": ClaimModule(
        "heteroscedastic_pca.recovery",
        "Heteroscedastic PCA, Theorem 1 and Figure 1",
        "both lines of Theorem 1, and Figure 1. Beyond the phase transition the simulated "
        "recovery tends to zero, as conjectured. Inverse-variance weights help, but are not best.",
    ),
    "heteroscedastic_pca/fig2": ClaimModule(
        "heteroscedastic_pca.root",
        "Heteroscedastic PCA, Figure 2",
        "Figure 2. The root β lies beyond the largest noise variance.",
    ),
    "heteroscedastic_pca/fig3": ClaimModule(
        "heteroscedastic_pca.parameters",
        "Heteroscedastic PCA, Figure 3",
        "Figure 3. More samples and a stronger signal improve the recovery.",
    ),
    "heteroscedastic_pca/fig4": ClaimModule(
        "heteroscedastic_pca.bound",
        "Heteroscedastic PCA, Figure 4 and Theorem 2",
        "Theorem 2, Remark 1 and Figure 4. Less noise generally helps, and at a fixed average "
        "variance homoscedastic noise is the best case.",
    ),
}
