"""The normalization of a `Spectrum`'s atoms and weights."""

import pandas as pd

import rmtlib as rmt


def test_atoms_are_sorted_and_merged_and_zero_weights_dropped():
    H = rmt.Spectrum([3, 1, 3, 7], weights=[0.25, 0.5, 0.25, 0])
    assert H.atoms.tolist() == [1, 3]
    assert H.weights.tolist() == [0.5, 0.5]
    assert H.mean == 2


def test_an_eigensolvers_rounding_errors_become_zero():
    assert rmt.Spectrum([-2e-16, 3e-16, 1, 2]).atoms.tolist() == [0, 1, 2]


def test_weights_are_aligned_with_atoms_by_label():
    atoms = pd.Series({"low": 0.1, "high": 3.25})
    weights = pd.Series({"high": 0.1, "low": 0.9})
    assert rmt.Spectrum(atoms, weights).weights.tolist() == [0.9, 0.1]
