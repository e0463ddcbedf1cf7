"""Section 3: eqs. (11) to (22), Proposition 1 and Figure 2. These are exact algebra.

The matrices are built densely from eqs. (9) and (10), and the thresholds λ′ and λ* come from the
solver of Theorem 1, so that neither shares a formula with `Contamination` or with the figure.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product
from math import comb

import numpy as np

from ...estimators.methods import METHODS
from ...figures.result import Result
from ...theory.contamination import ContaminatedCovariance, Contamination
from ...types import Array
from ..rule import check_condition, check_equal
from ..sections import Section
from ..statement import Statement

OUTLIER_COUNT = 4  # K
DIMENSION = OUTLIER_COUNT + 3  # γ₁, the νₖ, and two directions of the bulk
EQUATIONS = {"PCA": (11, 12, 13, 14), "product-PCA": (15, 16, 17, 18)}


@dataclass(frozen=True)
class ContaminationCase:
    """The parameters of one contaminated model."""

    c: float
    spike: float
    epsilon: float
    K1: int
    effects: Array

    def make_model(self) -> Contamination:
        """Return the library's model."""
        return Contamination(
            p_over_n=self.c,
            spike=self.spike,
            epsilon=self.epsilon,
            effects=self.effects,
            in_first_half=self.K1,
        )

    def predict(self, method: str) -> ContaminatedCovariance:
        """Return the library's eigenvalues and thresholds for `method`."""
        model = self.make_model()
        return model.pca if method == "PCA" else model.product

    def compute_eigenvalues(self, method: str) -> Array:
        """Build the matrix that `method` estimates, and return its values along γ₁, νₖ and Q."""
        basis = np.linalg.qr(np.vander(np.linspace(1, 2, DIMENSION))).Q  # any orthogonal matrix
        gamma = basis[:, 0]
        directions = basis[:, 1 : OUTLIER_COUNT + 1]
        Sigma = np.eye(DIMENSION) + (self.spike - 1) * np.outer(gamma, gamma)

        def contaminate(epsilon: float, is_present: Array) -> Array:
            outliers = directions * (is_present * self.effects) @ directions.T
            return (1 - epsilon * is_present.sum()) * Sigma + epsilon * outliers

        if method == "PCA":
            matrix = contaminate(self.epsilon, np.ones(OUTLIER_COUNT))
        else:
            in_first_half = np.arange(OUTLIER_COUNT) < self.K1
            first_root = _compute_root(contaminate(2 * self.epsilon, in_first_half))
            matrix = first_root @ _compute_root(contaminate(2 * self.epsilon, ~in_first_half))
        return np.diag(basis.T @ matrix @ basis)


CASES = [  # the largest ε makes conditions (19) and (20) fail for uneven splits
    ContaminationCase(c, spike, epsilon, K1, np.geomspace(3, 3000, OUTLIER_COUNT))
    for c, spike, epsilon, K1 in product(
        (0.1, 0.4, 2), (3, 12), (0.002, 0.03, 0.11), range(OUTLIER_COUNT + 1)
    )
]


def check_statements(
    result: Result, rng: np.random.Generator, n_jobs: int | None
) -> Iterator[Statement]:
    """Check Section 3, and the curves of Figure 2 in `result`. No check is random."""
    for method in EQUATIONS:
        yield from _check_population(method)
    yield from _check_comparisons()
    yield _check_split_probabilities()
    yield from _check_figure_2(result)


def _compute_root(matrix: Array) -> Array:
    """Return the positive square root of a symmetric `matrix`."""
    values, vectors = np.linalg.eigh(matrix)
    return vectors * np.sqrt(values) @ vectors.T


def _solve_threshold(method: str, c: float) -> float:
    """Return the threshold of Theorem 1(b) for σ² = 1."""
    return METHODS[method].law(p_over_n=c).spike_threshold


def _check_population(method: str) -> Iterator[Statement]:
    """Check eqs. (11) to (14) for PCA, or eqs. (15) to (18) for product-PCA."""
    outliers = slice(1, OUTLIER_COUNT + 1)
    thresholds = {c: _solve_threshold(method, c) for c in {case.c for case in CASES}}
    matrix_ratios, spike_ratios, rank_differences, signal_ratios = [], [], [], []
    for case in CASES:
        prediction = case.predict(method)
        values = case.compute_eigenvalues(method)
        matrix_ratios.append(np.diag(prediction.matrix(DIMENSION)) / values)
        threshold = thresholds[case.c] * values[-1]  # at the contaminated σ²
        rank_differences.append(prediction.target_rank - np.sum(values > threshold))
        values = replace(case, effects=prediction.spiked_above).compute_eigenvalues(method)
        spike_ratios.append(values[outliers] / threshold)
        values = replace(case, effects=prediction.leading_above).compute_eigenvalues(method)
        signal_ratios.append(values[outliers] / values[0])
    matrix, spike, rank, signal = (f"Section 3, eq. ({number})" for number in EQUATIONS[method])
    yield Statement(
        matrix,
        f"The matrix that {method} estimates has the printed eigenvalues.",
        Section.POPULATIONS,
        [check_equal("Against the dense matrix", matrix_ratios, 1)],
    )
    yield Statement(
        spike,
        f"Above this effect size, an outlier is a distant spike for {method}.",
        Section.OUTLIER_THRESHOLDS,
        [check_equal("At that size, its eigenvalue is the threshold", spike_ratios, 1)],
    )
    yield Statement(
        rank,
        f"The target rank of {method} includes those outliers.",
        Section.OUTLIER_THRESHOLDS,
        [check_equal("It counts the dense matrix's distant spikes", rank_differences, 0)],
    )
    yield Statement(
        signal,
        f"Above this effect size, {method} ranks an outlier before the signal.",
        Section.OUTLIER_THRESHOLDS,
        [check_equal("At that size, its eigenvalue is the signal's", signal_ratios, 1)],
    )


def _check_comparisons() -> Iterator[Statement]:
    """Check eqs. (19), (20) and (22) against the ratios of the two methods' thresholds."""
    models = [case.make_model() for case in CASES]
    spike_ratio = np.array([m.product.spiked_above / m.pca.spiked_above for m in models])
    signal_ratio = np.array([m.product.leading_above / m.pca.leading_above for m in models])
    eq_19 = np.array([model.harder_to_spike for model in models])
    eq_20 = np.array([model.harder_to_lead for model in models])
    c, spike, epsilon, K1 = np.transpose([(x.c, x.spike, x.epsilon, x.K1) for x in CASES])
    is_small = epsilon == epsilon.min()
    yield Statement(
        "Section 3, eq. (19)",
        "Under this condition, which holds for small ε, an outlier must be larger to become a "
        "distant spike for product-PCA than for PCA.",
        Section.UNEVEN_SPLIT,
        [
            check_condition("It is equivalent to (16) exceeding (12)", eq_19 == (spike_ratio > 1)),
            check_condition(f"It holds at ε = {epsilon.min():g}", eq_19[is_small]),
        ],
    )
    yield Statement(
        "Section 3, eq. (20)",
        "Under this condition, which holds for small ε, an outlier must be larger to precede the "
        "signal in product-PCA than in PCA.",
        Section.UNEVEN_SPLIT,
        [
            check_condition("It is equivalent to (18) exceeding (14)", eq_20 == (signal_ratio > 1)),
            check_condition(f"It holds at ε = {epsilon.min():g}", eq_20[is_small]),
        ],
    )
    yield Statement(
        "Section 3, even split",
        "If the outliers are split evenly, (19) and (20) hold for any ε and c.",
        Section.UNEVEN_SPLIT,
        [check_condition("With K₁ = K/2", (eq_19 & eq_20)[K1 == OUTLIER_COUNT / 2])],
    )
    clean_fraction = 1 - 2 * OUTLIER_COUNT * epsilon
    gain = (np.sqrt(c) + np.sqrt(c + 4)) / 2
    eq_22 = [clean_fraction / (1 - OUTLIER_COUNT * epsilon) * gain > 1, spike > 1 / clean_fraction]
    matches_eq_22 = np.equal(eq_22, [eq_19[:, 0], eq_20[:, 0]])
    # The axes are (condition, other parameters, K₁); the last K₁ is K.
    worst_ratios = np.min([spike_ratio, signal_ratio], axis=-1).reshape(2, -1, OUTLIER_COUNT + 1)
    yield Statement(
        "Section 3, eq. (22)",
        "The worst case is K₁ = K, where (19) and (20) take this form.",
        Section.UNEVEN_SPLIT,
        [
            check_equal("No split is worse", worst_ratios[..., -1], worst_ratios.min(axis=-1)),
            check_condition("The forms agree", matches_eq_22[:, K1 == OUTLIER_COUNT]),
        ],
    )


def _check_split_probabilities() -> Statement:
    """Check the printed binomial probabilities of K₁ against the exact, hypergeometric ones."""
    K = OUTLIER_COUNT
    binomial = np.array([comb(K, k) / 2**K for k in range(K + 1)])
    half_sizes = 10 ** np.arange(1, 7)
    exact = np.array(
        [
            [comb(half, k) * comb(half, K - k) / comb(2 * half, K) for k in range(K + 1)]
            for half in half_sizes.tolist()
        ]
    )
    gaps = abs(exact - binomial).max(axis=1)
    return Statement(
        "Section 3, probabilities",
        "K₁ = K/2 is the most probable split and K₁ = K the least, with the binomial "
        "probabilities. We read these as limits for large n.",
        Section.UNEVEN_SPLIT,
        [
            check_condition("The most probable", exact.argmax(axis=1) == K / 2),
            check_condition("The least probable", exact[:, K] == exact.min(axis=1)),
            check_condition("The error is below K/n", gaps < K / (2 * half_sizes)),
        ],
    )


def _check_figure_2(result: Result) -> Iterator[Statement]:
    """Check the five drawn curves against the solver of Theorem 1, and Proposition 1."""
    curves = result.where()
    c = curves.p_over_n[1:]  # the solver needs c > 0
    product_threshold, pca_threshold = ([_solve_threshold(m, x) for x in c] for m in METHODS)
    yield Statement(
        "Figure 2, panel (a)",
        "λ\\* exceeds λ′ at every c > 0.",
        Section.TRADEOFF,
        [
            check_equal("The curve of λ\\*", curves.product_threshold[1:], product_threshold),
            check_equal("The curve of λ′", curves.pca_threshold[1:], pca_threshold),
            check_condition("Their order", (curves.product_threshold > curves.pca_threshold)[1:]),
        ],
    )
    # By eqs. (11) and (15), the critical value v gives the eigenvalues 1 + v and √(1 + 2v).
    product_factor = curves.product_outlier_factor[1:]
    pca_factor = curves.pca_outlier_factor[1:]
    yield Statement(
        "Figure 2, panel (b)",
        "The critical values for outliers are (c + √(c² + 4c))/2 and √c.",
        Section.TRADEOFF,
        [
            check_equal(
                "The first reaches λ\\*", np.sqrt(1 + 2 * product_factor), product_threshold
            ),
            check_equal("The second reaches λ′", 1 + pca_factor, pca_threshold),
        ],
    )
    gain_over_loss = (product_factor / pca_factor) / np.divide(product_threshold, pca_threshold)
    root = np.sqrt(c**2 + 4 * c)
    closed_form = (1 + np.sqrt(c)) / np.sqrt(2) * np.sqrt((2 + c + root) / (1 + c + root))
    yield Statement(
        "Section 3, eq. (21) and Figure 2(c)",
        "ρ is the ratio of the critical values over the ratio of the thresholds.",
        Section.TRADEOFF,
        [
            check_equal("The curve is that ratio", curves.rho[1:], gain_over_loss),
            check_equal("It is the printed closed form", curves.rho[1:], closed_form),
        ],
    )
    yield Statement(
        "Proposition 1",
        "ρ increases with c and is at least 1.",
        Section.TRADEOFF,
        [
            check_equal("It is 1 at c = 0", curves.rho[0], 1),
            check_condition(f"It increases up to c = {c[-1]:g}", np.diff(curves.rho) > 0),
        ],
    )
