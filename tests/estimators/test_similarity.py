"""Eq. (24) of paper 1."""

import matrices
import numpy as np
import pytest
from scipy import linalg

import rmtlib as rmt


@pytest.mark.parametrize("q", [2, 3, 9])
def test_eq_24_is_the_mean_cosine_of_the_principal_angles(q):
    components, truth = np.split(matrices.make_graded_matrix(q + 2, 9), [q])
    cosines = np.cos(linalg.subspace_angles(components.T, truth.T))
    assert rmt.subspace_similarity(components, truth) == pytest.approx(cosines.mean())


def test_eq_24_at_its_extremes():
    axes = np.eye(4)
    assert rmt.subspace_similarity(axes[:3], axes[:2]) == 1
    assert rmt.subspace_similarity(axes[2:], axes[:2]) == 0
    assert rmt.subspace_similarity(axes[0], axes[:2]) == 0.5
