"""The population spectrum H of condition (C3) in paper 1."""

import numpy as np
from numpy.typing import ArrayLike

from ..validation.arrays import check_eigenvalues, check_proportions, check_vector
from ..validation.labels import align_by_label
from ..validation.limits import MAX_ATOM_RATIO, MAX_ATOMS
from ..validation.scalars import check_integer


class Spectrum:
    """A discrete distribution of population eigenvalues: H of condition (C3) in paper 1.

    Parameters
    ----------
    atoms : array_like, shape (m,)
        The eigenvalues tᵢ ≥ 0, which are variances. At least one must be positive.
    weights : array_like, shape (m,), optional
        The probability wᵢ of each atom. They sum to 1, and are equal by default.

    Attributes
    ----------
    atoms, weights : ndarray
        The distinct atoms of positive weight in increasing order, and their weights.

    Examples
    --------
    >>> import rmtlib as rmt
    >>> H = rmt.Spectrum([3, 1, 3, 3])
    >>> H
    Spectrum([1., 3.], weights=[0.25, 0.75])
    >>> H.mean
    2.5
    """

    def __init__(self, atoms: ArrayLike, weights: ArrayLike | None = None) -> None:
        t = check_eigenvalues("atoms", atoms)
        weights = align_by_label("weights", weights, atoms)
        if weights is None:
            weights = np.full(t.size, 1 / t.size)
        w = check_vector("weights", check_proportions("weights", weights), t.size)
        self.atoms, atom_indices = np.unique(t[w > 0], return_inverse=True)
        self.weights = np.bincount(atom_indices, w[w > 0])
        check_integer("the number of distinct atoms", self.atoms.size, 1, MAX_ATOMS)
        positive_atoms = self.atoms[self.atoms > 0]
        if positive_atoms.size == 0:
            raise ValueError("atoms must include a positive value of positive weight, got only 0")
        if positive_atoms[0] < positive_atoms[-1] / MAX_ATOM_RATIO:
            raise ValueError(
                f"positive atoms must lie within a factor of {MAX_ATOM_RATIO:g} of each other, "
                f"got {positive_atoms[0]:g} and {positive_atoms[-1]:g}"
            )

    @property
    def mean(self) -> float:
        """The mean population eigenvalue μ_H = Σ wᵢtᵢ."""
        return float(self.weights @ self.atoms)

    def __repr__(self) -> str:
        atoms_text, weights_text = (
            np.array2string(array, precision=4, separator=", ", threshold=8)
            for array in (self.atoms, self.weights)
        )
        return f"Spectrum({atoms_text}, weights={weights_text})"
