"""The verdicts do not depend on the seed, and each fails if the code that it covers is wrong."""

from dataclasses import replace

import numpy as np
import pytest

import rmtlib as rmt
from rmtlib.claims.heteroscedastic_pca import bound, recovery
from rmtlib.claims.product_pca import asymptotics
from rmtlib.claims.statement import check_item
from rmtlib.estimators.methods import METHODS
from rmtlib.figures.heteroscedastic_pca import fig1 as sweep
from rmtlib.figures.heteroscedastic_pca import fig2 as root
from rmtlib.figures.heteroscedastic_pca import recovery_map
from rmtlib.figures.item import load_item
from rmtlib.figures.product_pca import fig2

pytestmark = pytest.mark.long

THEOREMS = "product_pca/fig1"
SECTION_3 = "product_pca/fig2"
SWEEP = "heteroscedastic_pca/fig1"
# These reduce the figures only. The checks' own simulations keep their full size.
REDUCED_SETTINGS = {
    THEOREMS: dict(n=1000, dimensions=(400, 2000)),
    "product_pca/table1": dict(trials=10, n_jobs=1),
    "product_pca/fig3": dict(trials=120, n_jobs=1),
    SWEEP: dict(trials=(100, 20), n_jobs=1),
}


def run_checks(name, seed=0, **settings):
    item = load_item(name)
    settings = REDUCED_SETTINGS.get(name, {}) | settings
    if item.run_parameters:
        settings["rng"] = seed
    return check_item(name, item.compute(**settings), seed, 1)


@pytest.mark.parametrize("seed", [1, 2, 3])
@pytest.mark.parametrize("name", REDUCED_SETTINGS)
def test_the_verdicts_do_not_depend_on_the_seed(name, seed):
    for statement in run_checks(name, seed):
        expected = "contradicted" if statement.erratum else "confirmed"
        assert statement.verdict == expected, statement.to_record()


@pytest.fixture(scope="module")
def studies():
    """The simulated spectra, which the mutations of formulas do not affect."""
    rng = np.random.default_rng(0)
    trials_by_population = {
        asymptotics.GENERAL_SPECTRUM: asymptotics.GENERAL_TRIALS_BY_N,
        asymptotics.WHITE_SPECTRUM: asymptotics.WHITE_TRIALS_BY_N,
    }
    return {H: asymptotics.run_study(H, x, rng, 1) for H, x in trials_by_population.items()}


def find_contradicted(statements, statistical_only=False):
    """Return the places with a failed check. Only the statistical checks have controls."""
    return {
        statement.place
        for statement in statements
        for check in statement.checks
        if not check.outcome.passes and (check.controls or not statistical_only)
    }


def mutate_output(monkeypatch, owner, name, change):
    """Pass the output of the function or method `owner.name` through `change`."""
    original = getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *args, **options: change(original(*args, **options)))


def mutate_attribute(monkeypatch, owner, name, change):
    """Pass the attribute `name` of each new instance of the class `owner` through `change`."""
    original_init = owner.__init__

    def initialize(self, *args, **options):
        original_init(self, *args, **options)
        setattr(self, name, change(getattr(self, name)))

    monkeypatch.setattr(owner, "__init__", initialize)


def mutate_method(monkeypatch, name, **fields):
    monkeypatch.setitem(METHODS, name, METHODS[name]._replace(**fields))


def remove_bias(monkeypatch):
    monkeypatch.setattr(rmt.ProductPCALaw, "spike_limit", lambda self, lam: np.asarray(lam))
    monkeypatch.setattr(rmt.SimpleSpikedModel, "product_limit", lambda self, lam: np.asarray(lam))


def remove_corrections(monkeypatch):
    for name in METHODS:
        mutate_method(monkeypatch, name, debias=lambda values, p_over_n, count: values[:count])


def double_product_pdf(monkeypatch):
    mutate_output(monkeypatch, rmt.ProductPCALaw, "pdf", lambda pdf: 2 * pdf)


def scale_pca_pdf(monkeypatch):
    mutate_output(monkeypatch, rmt.MarchenkoPastur, "pdf", lambda pdf: 1.03 * pdf)


def scale_product_cdf(monkeypatch):
    mutate_output(monkeypatch, rmt.ProductPCALaw, "cdf", lambda cdf: 0.98 * cdf)


def zero_lower_edge(monkeypatch):
    mutate_attribute(
        monkeypatch, rmt.SimpleSpikedModel, "product_edges", lambda x: (0 * x[0], x[1])
    )


@pytest.mark.parametrize(
    ("mutate", "places"),
    [
        (remove_bias, {"Theorem 1, part 1(c)", "Theorem 2, part (ii)", "Theorem 4, part 1(c)"}),
        (remove_corrections, {"Theorem 3", "Bai and Ding's estimator, as intended"}),
        (double_product_pdf, {"Figure 1"}),
        (scale_pca_pdf, {"Figure 1"}),
        (scale_product_cdf, {"Theorem 1, part 1(a)", "Theorem 4, part 1(a)"}),
        (zero_lower_edge, {"Theorem 4, part 1(a)"}),
    ],
)
def test_the_simulation_alone_rejects_a_wrong_theorem(monkeypatch, studies, mutate, places):
    monkeypatch.setattr(asymptotics, "run_study", lambda H, *_: studies[H])
    mutate(monkeypatch)
    assert find_contradicted(run_checks(THEOREMS), statistical_only=True) >= places


def test_the_exact_checks_reject_errors_of_one_per_cent(monkeypatch, studies):
    monkeypatch.setattr(asymptotics, "run_study", lambda H, *_: studies[H])
    model = rmt.SimpleSpikedModel
    mutate_output(monkeypatch, model, "product_density", lambda x: 1.01 * x)
    mutate_output(monkeypatch, model, "pca_limit", lambda x: 1.01 * x)
    mutate_attribute(monkeypatch, rmt.ProductPCALaw, "spike_threshold", lambda x: 1.01 * x)
    debias = METHODS["product-PCA"].debias
    mutate_method(monkeypatch, "product-PCA", debias=lambda x, **kw: 1.01 * debias(x, **kw))
    assert find_contradicted(run_checks(THEOREMS)) >= {
        "Theorem 1, part 1(b)",
        "Theorem 3",
        "Theorem 4, part 1(a)",
        "Theorem 4, part 1(b)",
        "Theorem 4, part 2(c)",
    }


def test_product_pca_replaced_by_pca_is_noticed(monkeypatch):
    mutate_method(monkeypatch, "product-PCA", fit=METHODS["PCA"].fit)
    expected = {"Theorem 1, part 1(a)", "Theorem 1, part 1(c)", "Theorem 2, part (ii)", "Figure 1"}
    assert find_contradicted(run_checks(THEOREMS), statistical_only=True) >= expected
    assert "Section 4.2, ranks at c = 2" in find_contradicted(
        run_checks("product_pca/fig3", trials=15)
    )


def test_the_inferred_setting_of_table_1_needs_the_bias(monkeypatch):
    remove_bias(monkeypatch)
    statements = run_checks("product_pca/table1", trials=3)
    assert "Table 1, in our inferred setting" in find_contradicted(statements)


@pytest.mark.parametrize(
    ("function", "change", "place"),
    [
        ("outlier_factors", lambda x: (2 * x[0], x[1]), "Figure 2, panel (b)"),
        ("outlier_factors", lambda x: (1.01 * x[0], 1.01 * x[1]), "Figure 2, panel (b)"),
        ("tradeoff_ratio", np.square, "Section 3, eq. (21) and Figure 2(c)"),
        ("tradeoff_ratio", np.reciprocal, "Proposition 1"),
    ],
)
def test_a_wrong_curve_of_figure_2_is_rejected(monkeypatch, function, change, place):
    mutate_output(monkeypatch, fig2, function, change)
    assert place in find_contradicted(run_checks(SECTION_3))


@pytest.mark.parametrize(("method", "first_equation"), [("pca", 11), ("product", 15)])
@pytest.mark.parametrize(
    ("field", "offset"),
    [("outliers", 0), ("bulk", 0), ("spiked_above", 1), ("target_rank", 2), ("leading_above", 3)],
)
def test_a_wrong_equation_of_section_3_is_rejected(
    monkeypatch, method, first_equation, field, offset
):
    def scale_field(covariance):
        return replace(covariance, **{field: 1.01 * getattr(covariance, field)})

    mutate_attribute(monkeypatch, rmt.Contamination, method, scale_field)
    assert f"Section 3, eq. ({first_equation + offset})" in find_contradicted(run_checks(SECTION_3))


@pytest.mark.parametrize(("condition", "number"), [("harder_to_spike", 19), ("harder_to_lead", 20)])
def test_a_condition_that_is_always_true_is_rejected(monkeypatch, condition, number):
    mutate_attribute(monkeypatch, rmt.Contamination, condition, np.ones_like)
    expected = {f"Section 3, eq. ({number})", "Section 3, eq. (22)"}
    assert find_contradicted(run_checks(SECTION_3)) >= expected


def change_field(name, change):
    return lambda record: replace(record, **{name: change(getattr(record, name))})


def halve_small_values(x):
    return np.where(x < 0.6, x / 2, x)


def replace_zeros(x):
    return np.where(x == 0, 0.03, x)


@pytest.mark.parametrize(
    ("owner", "function", "field", "change", "place"),
    [
        (sweep, "predict_recovery", "component", halve_small_values, "first line"),
        (sweep, "predict_recovery", "component", lambda x: 0.85 * x, "first line"),
        (sweep, "predict_recovery", "component", replace_zeros, "Conjecture"),
        (recovery, "simulate_recovery", "component", lambda x: x.clip(0.03), "Conjecture"),
        (recovery, "simulate_recovery", "crosstalk", lambda x: x + 0.03, "second line"),
    ],
)
def test_the_simulation_alone_rejects_a_wrong_recovery(
    monkeypatch, owner, function, field, change, place
):
    mutate_output(monkeypatch, owner, function, change_field(field, change))
    contradicted = find_contradicted(run_checks(SWEEP, points=11), statistical_only=True)
    assert any(place in text for text in contradicted)


@pytest.mark.parametrize("change", [halve_small_values, replace_zeros])
@pytest.mark.parametrize("number", [3, 4])
def test_a_wrong_map_is_rejected(monkeypatch, number, change):
    mutate_output(monkeypatch, recovery_map, "predict_recovery", change_field("component", change))
    assert f"Figure {number}" in find_contradicted(run_checks(f"heteroscedastic_pca/fig{number}"))


def test_a_wrong_root_is_rejected(monkeypatch):
    mutate_output(monkeypatch, root, "predict_recovery", change_field("beta", lambda x: 1.01 * x))
    assert "Figure 2" in find_contradicted(run_checks("heteroscedastic_pca/fig2"))


@pytest.mark.parametrize("change", [np.sqrt, np.square])
def test_a_looser_or_tighter_bound_is_rejected(monkeypatch, change):
    mutate_output(monkeypatch, bound, "recovery_bound", change)
    expected = {"Theorem 2, the bound", "Theorem 2, attainment"}
    assert find_contradicted(run_checks("heteroscedastic_pca/fig4")) >= expected
