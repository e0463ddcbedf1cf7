"""The rule that judges a check, on synthetic data whose truth is known."""

import numpy as np
import pytest

from rmtlib.claims.errata import Erratum
from rmtlib.claims.rule import (
    Estimate,
    check_condition,
    check_equal,
    check_limit,
    check_positive,
    compare,
    compare_with_printed,
    estimate_mean,
)
from rmtlib.claims.sections import Section
from rmtlib.claims.statement import Statement

SIZES = (100, 400, 1600)


def make_statement(*checks):
    return Statement("Theorem 0", "Text.", Section.BULK, checks, erratum=Erratum.TABLE_1)


def draw_samples(bias, rate=0.5, seed=0):
    rng = np.random.default_rng(seed)
    return {n: bias(n) + rng.standard_normal((40, 2, 3)) / n**rate for n in SIZES}


@pytest.mark.parametrize(
    ("value", "error", "passes"),
    [(2.39, 0.1, True), (2.41, 0.1, False), (0.61, 0.1, True), (0.59, 0.1, False)]
    + [(2, 0, True), (2.001, 0, False), (np.nan, 0.1, False), (3, np.nan, False)],
)
def test_an_estimate_passes_within_four_standard_errors_of_the_range(value, error, passes):
    estimate = Estimate(np.array([1.5, value]), np.array([0.1, error]))
    assert compare(estimate, 1, 2).passes == passes


def test_a_printed_mean_has_its_own_error_but_the_summary_shows_ours():
    estimate = Estimate(np.array(1.0), np.array(0.1))
    outcome = compare_with_printed(estimate, 2, rounding=0.5)
    assert outcome.z_score == pytest.approx(0.5 / (0.1 * np.sqrt(2)))
    assert outcome.summary == "1 ± 0.1"


@pytest.mark.parametrize(
    ("samples", "control", "verdict"),
    [
        (draw_samples(lambda n: 2 / n), 0.3, "confirmed"),
        (draw_samples(lambda n: 2 / n), 0.001, "inconclusive"),
        (draw_samples(lambda n: 0.1), 0.3, "contradicted"),
        (draw_samples(lambda n: np.array([[0], [0.1]])), 0.3, "contradicted"),
        (draw_samples(lambda n: 0, rate=0), 0.3, "contradicted"),
        (draw_samples(lambda n: n**-0.2), 0.3, "contradicted"),
        (draw_samples(lambda n: np.nan), 0.3, "contradicted"),
    ],
    ids=["right", "weak control", "bias", "bias in one case", "variance", "slow rate", "NaN"],
)
def test_a_limit_is_judged_by_its_convergence(samples, control, verdict):
    record = make_statement(check_limit("Gap", samples, 0, {"wrong": control}, 0.5)).to_record()
    assert record["verdict"] == verdict
    assert record["holds"] is (verdict == "confirmed")
    assert bool(record["finding"]) == (verdict == "contradicted")


def test_a_true_limit_at_exactly_the_expected_rate_is_not_contradicted_by_chance():
    for seed in range(200):
        samples = draw_samples(lambda n: 0, seed=seed)
        assert check_limit("Gap", samples, 0, {}, 0.5).outcome.passes


@pytest.mark.parametrize(
    ("mean", "verdict"), [(1, "confirmed"), (0, "inconclusive"), (-1, "contradicted")]
)
def test_a_positive_difference_must_be_significant(mean, verdict):
    samples = np.random.default_rng(0).normal(mean, 1, 100)
    assert make_statement(check_positive("Lead", estimate_mean(samples))).verdict == verdict


def test_an_exact_check_fails_on_one_exception_on_nan_and_on_no_data():
    assert check_equal("Identity", [1, 2], [1, 2 + 1e-12]).outcome.passes
    assert not check_equal("Identity", [1, 2], [1, 2.00001]).outcome.passes
    assert not check_equal("Identity", np.nan, np.nan).outcome.passes
    assert not check_condition("Condition", []).outcome.passes
