"""Section 2.1: Theorems 1 to 3, for a general population spectrum H."""

from collections.abc import Iterator
from functools import partial
from itertools import product

import numpy as np

from ...estimators.methods import METHODS
from ...theory.laws import MarchenkoPastur, ProductPCALaw
from ...theory.spectrum import Spectrum
from ...types import Array
from ..errata import Erratum
from ..rule import Check, check_condition, check_equal, check_limit
from ..sections import Section
from ..statement import Statement
from . import printed
from .printed import QUADRATURE_TOLERANCE, discretize_law
from .study import CLOSE, DISTANT, DISTANT_MULTIPLES, RATIOS, SpectrumStudy

PARTS = {"product-PCA": 1, "PCA": 2}  # of Theorems 1 and 4
OTHER_METHOD = {"product-PCA": "PCA", "PCA": "product-PCA"}
SPIKE_RATE = 1 / 2  # the central limit theorem; values at an edge converge faster
# Near the threshold ψ is flat, so inverting it takes the root of the edge's error n^(−2/3).
CORRECTION_RATE = 1 / 3
DISTRIBUTION_RATE = 3 / 4  # the gap is √(log n)/n, which falls faster than any power below 1
CDF_POINT_COUNT = 40


def check_theorems(study: SpectrumStudy) -> Iterator[Statement]:
    """Check Theorems 1, 2 and 3, and Bai and Ding's estimator."""
    yield from _check_theorem_1_for_product_pca(study)
    yield from _check_theorem_1_for_pca(study)
    yield from _check_theorem_2(study)
    yield from _check_corrections(study)


def check_distribution(study: SpectrumStudy, method: str) -> list[Check]:
    """Check that the empirical distribution tends to `cdf`, and that `cdf` integrates `pdf`."""
    laws = study.make_laws(method)
    upper_edges = [law.support()[1] for law in laws]
    points = dict(zip(RATIOS, np.linspace(0, upper_edges, CDF_POINT_COUNT, axis=1)))
    samples = study.measure(method, lambda values, c: (values[:, None] <= points[c]).mean(axis=0))
    cdf = {
        name: [law.cdf(points[law.p_over_n]) for law in study.make_laws(name)] for name in METHODS
    }
    other = OTHER_METHOD[method]
    quadratures = [discretize_law(law) for law in laws]
    return [
        check_limit(
            "Gap to the distribution function",
            samples,
            cdf[method],
            {f"{other}'s law": cdf[other]},
            DISTRIBUTION_RATE,
        ),
        check_equal(
            "It is the point mass plus the integral of the density",
            np.concatenate([np.cumsum(quadrature.weights) for quadrature in quadratures]),
            np.concatenate([law.cdf(q.upper_ends) for law, q in zip(laws, quadratures)]),
            QUADRATURE_TOLERANCE,
        ),
    ]


def check_spike_limits(study: SpectrumStudy, method: str, limits: Array) -> list[Check]:
    """Check that the leading eigenvalues tend to `limits`, on both sides of the threshold."""
    other = OTHER_METHOD[method]
    other_limits = study.predict_spikes(other)

    def check_group(description: str, group: slice) -> Check:
        samples = study.measure(method, lambda values, _: values[group])
        controls = {"no bias": study.spikes[:, group], f"{other}'s limit": other_limits[:, group]}
        unit = study.spikes[:, group]
        return check_limit(description, samples, limits[:, group], controls, SPIKE_RATE, unit)

    return [
        check_group("Relative gap of the distant spikes", DISTANT),
        check_group("Relative gap of the spikes at and below λ′", CLOSE),
    ]


def _check_theorem_1_for_product_pca(study: SpectrumStudy) -> Iterator[Statement]:
    """Check part 1. The library's law is computed differently, so it is compared with the print."""
    H = study.population
    laws = study.make_laws("product-PCA")
    cdf_errors, integrals, margins, printed_limits = [], [], [], []
    for c, law, spikes in zip(RATIOS, laws, study.spikes):
        inner_law = MarchenkoPastur(p_over_n=2 * c, population=printed.square_spectrum(H))
        nodes, weights, _ = discretize_law(inner_law)
        outer_law = MarchenkoPastur(
            p_over_n=2 * c, population=Spectrum(nodes, weights / weights.sum())
        )
        t = np.linspace(*law.support(), CDF_POINT_COUNT)
        cdf_errors.append(law.cdf(t) - outer_law.cdf(t**2))
        x = printed.compute_psi(2 * c, inner_law.population, law.spike_threshold**2)
        margins.append(x - inner_law.support()[1])
        integrals.append(printed.compute_threshold_integral(2 * c, nodes, weights, x))
        printed_limits.append(printed.compute_product_psi(c, H, spikes.clip(law.spike_threshold)))
    yield Statement(
        "Theorem 1, part 1(a)",
        "Product-PCA's spectrum tends to G(t) = F(t²), where F is the Marchenko–Pastur law with "
        "ratio 2c, applied twice to H².",
        Section.BULK,
        [
            *check_distribution(study, "product-PCA"),
            check_equal("It is the printed composition", cdf_errors, 0, QUADRATURE_TOLERANCE),
        ],
    )
    yield Statement(
        "Theorem 1, part 1(b)",
        "The threshold λ\\* for a distant spike satisfies eq. (7).",
        Section.SPIKES,
        [
            check_condition("The inequality", np.greater_equal(margins, 0)),
            check_equal("The integral equation", integrals, 1, QUADRATURE_TOLERANCE),
            _check_separation(study, "product-PCA"),
        ],
    )
    limits = study.predict_spikes("product-PCA")
    yield Statement(
        "Theorem 1, part 1(c)",
        "λ̂ⱼ tends to ψⱼ above λ\\*, and otherwise to the edge b.",
        Section.SPIKES,
        [
            *check_spike_limits(study, "product-PCA", limits),
            check_equal("The limits are the printed formula", limits, printed_limits),
        ],
    )


def _check_theorem_1_for_pca(study: SpectrumStudy) -> Iterator[Statement]:
    """Check part 2, and eq. (5), which defines its law."""
    H = study.population
    z = np.array([0.5 + 1j, 3 + 1j, 10 + 1j])
    silverstein_z, integrals, printed_limits = [], [], []
    for c, law, spikes in zip(RATIOS, study.make_laws("PCA"), study.spikes):
        nodes, weights, _ = discretize_law(law)
        m = c * weights @ (1 / (nodes[:, None] - z)) + (c - 1) / z
        silverstein_z.append(-1 / m + c * (H.atoms / (1 + H.atoms * m[:, None])) @ H.weights)
        threshold = law.spike_threshold
        integrals.append(printed.compute_threshold_integral(c, H.atoms, H.weights, threshold))
        printed_limits.append(printed.compute_psi(c, H, spikes.clip(threshold)))
    yield Statement(
        "Theorem 1, part 2(a)",
        "PCA's spectrum tends to the Marchenko–Pastur law that eq. (5) defines.",
        Section.BULK,
        [
            *check_distribution(study, "PCA"),
            check_equal("Its transform solves eq. (5)", silverstein_z, z, QUADRATURE_TOLERANCE),
        ],
    )
    yield Statement(
        "Theorem 1, part 2(b)",
        "The threshold λ′ for a distant spike satisfies the printed integral equation.",
        Section.SPIKES,
        [check_equal("The integral equation", integrals, 1), _check_separation(study, "PCA")],
    )
    limits = study.predict_spikes("PCA")
    yield Statement(
        "Theorem 1, part 2(c)",
        "λ̃ⱼ tends to ψ′ⱼ above λ′, and otherwise to the edge b′.",
        Section.SPIKES,
        [
            *check_spike_limits(study, "PCA", limits),
            check_equal("The limits are the printed formula", limits, printed_limits),
        ],
    )


def _check_separation(study: SpectrumStudy, method: str) -> Check:
    """Check that a spike's limit exceeds the upper edge exactly when it exceeds the threshold."""
    multiples = np.array([0.9, 0.999, 1.001, 1.1])
    holds = [
        (law.spike_limit(multiples * law.spike_threshold) > law.support()[1]) == (multiples > 1)
        for law in study.make_laws(method)
    ]
    return check_condition("The limit of part (c) leaves the support there", holds)


def _check_theorem_2(study: SpectrumStudy) -> Iterator[Statement]:
    """Check the inequalities on a grid of c, H and λ > λ*, and the difference in simulation."""
    populations = [study.population, Spectrum([3]), Spectrum([0.1, 10], weights=[0.9, 0.1])]
    rows = []
    for c, H in product(np.geomspace(0.01, 100, 9), populations):
        product_law = ProductPCALaw(p_over_n=c, population=H)
        lam = product_law.spike_threshold * np.geomspace(1.001, 1000, 20)
        pca_psi = MarchenkoPastur(p_over_n=c, population=H).spike_limit(lam)
        row = np.broadcast_arrays(
            c, H.mean, H.atoms[-1], lam, product_law.spike_limit(lam), pca_psi
        )
        rows.append(row)
    c, mu, u, lam, psi, pca_psi = np.concatenate(rows, axis=1)
    yield Statement(
        "Theorem 2, part (i)",
        "Both limits exceed the spike, and PCA's is the larger.",
        Section.BIAS,
        [check_condition("For c from 0.01 to 100 and λ > λ\\*", (pca_psi > psi) & (psi > lam))],
    )
    product_samples, pca_samples = (
        study.measure(method, lambda values, _: values[DISTANT]) for method in METHODS
    )
    differences = {n: pca_samples[n] - product_samples[n] for n in pca_samples}
    limit = (study.predict_spikes("PCA") - study.predict_spikes("product-PCA"))[:, DISTANT]
    ratio = (pca_psi - psi) / (c * mu)
    yield Statement(
        "Theorem 2, part (ii)",
        "The difference of the two limits lies between cμ/2 and cμ, where μ is the mean of H.",
        Section.BIAS,
        [
            check_condition("On the same grid", (ratio > 1 / 2) & (ratio < 1)),
            check_limit(
                "Gap of λ̃ⱼ − λ̂ⱼ on the same data",
                differences,
                limit,
                {"no difference": 0},
                SPIKE_RATE,
            ),
        ],
    )
    # The paper gives no constants. For λ ≥ 2u, eq. (6) bounds the two ratios by 8/3 and by 2.
    is_bounded = ((psi - lam) * lam / (c * u**2) <= 8 / 3) & ((pca_psi - lam) / (c * u) <= 2)
    yield Statement(
        "Theorem 2, part (iii)",
        "Product-PCA's bias is O(cu²/λ) and PCA's is O(cu), where u is the upper bound of H.",
        Section.BIAS,
        [check_condition("With the constants 8/3 and 2, for λ ≥ 2u", is_bounded[lam >= 2 * u])],
    )


def _check_corrections(study: SpectrumStudy) -> Iterator[Statement]:
    """Check Theorem 3, and Bai and Ding's estimator both as intended and as printed."""
    count = len(DISTANT_MULTIPLES)
    spikes = study.spikes[:, DISTANT]

    def check_consistency(method: str, samples: dict[int, Array]) -> Check:
        controls = {"no correction": study.predict_spikes(method)[:, DISTANT]}
        return check_limit("Relative gap to λⱼ", samples, spikes, controls, CORRECTION_RATE, spikes)

    def check_library(method: str, printed_samples: dict[int, Array]) -> list[Check]:
        debias = METHODS[method].debias
        samples = study.measure(method, lambda values, c: debias(values, p_over_n=c, count=count))
        n = max(samples)  # at a small n, the library drops the term between two close spikes
        return [
            check_consistency(method, samples),
            check_equal("The library evaluates this formula", samples[n], printed_samples[n]),
        ]

    eq_8 = study.measure("product-PCA", partial(printed.compute_eq_8, count=count))
    yield Statement(
        "Theorem 3",
        "The corrected eigenvalue of eq. (8) tends to λⱼ.",
        Section.CORRECTION,
        check_library("product-PCA", eq_8),
    )
    bai_ding = partial(printed.compute_bai_ding, count=count)
    yield Statement(
        "Bai and Ding's estimator, as intended",
        "PCA's corrected eigenvalue tends to λⱼ, if its argument is λ̃ⱼ.",
        Section.CORRECTION,
        check_library("PCA", study.measure("PCA", partial(bai_ding, power=1))),
    )
    yield Statement(
        "Bai and Ding's estimator, as printed",
        "It tends to λⱼ with the argument λ̃ⱼ².",
        Section.CORRECTION,
        [check_consistency("PCA", study.measure("PCA", partial(bai_ding, power=2)))],
        erratum=Erratum.BAI_DING,
    )
