"""The book's text conversions and frame planning, which need no built site."""

import math

import ipywidgets as widgets
import pytest
from frames import plan_grid
from links import convert_fragments
from markup import RELATION_TOKENS, split_formula
from results import iter_references


@pytest.mark.parametrize(
    ("heading", "expected"),
    [
        ("Theorem 1(b, c): spikes", [("Theorem", 1)]),
        ("Figure 2 and Proposition 1", [("Figure", 2), ("Proposition", 1)]),
        ("Limits: eqs. (9)–(11) and (15)", [("Equation", n) for n in (9, 10, 11, 15)]),
        ("2.1 A stable 3", []),
    ],
)
def test_references_are_parsed_from_a_heading(heading, expected):
    assert list(iter_references(heading)) == expected


def test_jupyter_anchors_are_converted_and_other_text_is_kept():
    markdown = "([a](x.ipynb#Theorem-1(a):-the-bulk)), [b](#Eqs.-%289%29%E2%80%93(11)), #Tag"
    assert convert_fragments(markdown) == "([a](x.ipynb#theorem-1a-the-bulk)), [b](#eqs-911), #Tag"


def test_formula_is_split_only_outside_groups():
    parts = [r"\sum_{i=1} \left( a = b \right) ", r"= \{ c \} ", r"\le d"]
    assert split_formula("".join(parts), RELATION_TOKENS) == parts


def create_controls():
    return {
        "c": widgets.FloatSlider(0.37, min=0.1, max=2, step=0.01),
        "n": widgets.IntSlider(20, min=10, max=500, step=10),
        "field": widgets.Dropdown(options=["real", "complex"]),
        "seed": widgets.IntSlider(0, max=20),
    }


@pytest.mark.parametrize("budget", [24, 60, 160])
def test_default_grid_fits_the_budget_with_limits_and_initial_values(budget):
    grid = plan_grid(create_controls(), budget)
    assert list(grid) == ["c", "n", "field"]
    assert budget / 2 < math.prod(map(len, grid.values())) <= budget
    assert {0.1, 0.37, 2} <= set(grid["c"])
    assert {10, 20, 500} <= set(grid["n"])


def test_listed_values_are_not_subsampled():
    values = {"n": list(range(10, 210, 10))}
    grid = plan_grid(create_controls(), 60, ["seed", "n"], values)
    assert grid == values | {"seed": [0, 1, 2]}
