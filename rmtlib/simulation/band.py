"""Gaussian samples of paper 2's model (1), without forming the d × n matrix Y.

Householder reflections that fix the true subspace turn YYᴴ into a band matrix of half-bandwidth k,
and that matrix can be drawn directly, with exactly the same distribution. With ũᵢ = eᵢ and
D = diag(η₁ … ηₙ), the rows y₁, y₂, … of Y in the new basis are:

1. for i ≤ k, independent N(0, θᵢ² + η²) entries;
2. y_{j+k} = D(χ wⱼ + (I − WⱼWⱼᴴ) g), where wⱼ is D yⱼ made orthonormal to w₁ … wⱼ₋₁, g is
   Gaussian and χ has d − k − j + 1 degrees of freedom.

The cost is independent of n, because within a noise level the i-th Gaussian vector needs only i − 1
normals and one χ. It depends little on d, because the leading eigenvectors decay within a few k·d^⅓
rows; see `band_eigenpairs.py`. Related work: Dumitriu and Edelman's tridiagonal models, Bloemendal
and Virág's band models for spikes, and Y. M. Lu's "Householder Dice".
"""

import numpy as np
from numpy.typing import DTypeLike

from ..types import Array
from .entries import sample_entries

BLOCKS_PER_PANEL = 8  # W is triangular: shorter panels store fewer zeros, but need more calls
# Gram–Schmidt loses orthogonality if it leaves less than this fraction of a squared norm.
REORTHOGONALIZATION_THRESHOLD = 0.5


class BandSampler:
    """A batch of random band matrices YYᴴ, drawn in blocks of k rows as they are needed.

    Parameters
    ----------
    rng : numpy.random.Generator
        The source of the random numbers, which do not depend on the precision of `dtype`.
    trial_count, d : int
        The number of matrices, and the dimension of each.
    counts : ndarray, shape (L,)
        The number of samples in each noise level.
    signal_variances : ndarray, shape (k, L)
        The variance of the entries of each of the first k rows of Y, in each noise level.
    noise_variances : ndarray, shape (L,)
        The variance of the entries of the other rows.
    dtype : data-type
        The type of the arithmetic. A complex type gives complex data.

    Attributes
    ----------
    band : ndarray, shape (trials, rows, k + 1)
        The rows drawn so far, in LAPACK's lower band storage: band[:, j, a] = ⟨yⱼ₊ₐ, yⱼ⟩.
    last_block : ndarray, shape (trials, k, coordinates)
        The last k rows of Y.
    panels : list of ndarray
        The rows wⱼ of W in panels, each only as wide as its non-zero coordinates.
    """

    def __init__(
        self,
        rng: np.random.Generator,
        trial_count: int,
        d: int,
        counts: Array,
        signal_variances: Array,
        noise_variances: Array,
        dtype: DTypeLike,
    ) -> None:
        self.rng = rng
        self.d = d
        self.k = len(signal_variances)
        self.counts = counts
        self.signal_variances = signal_variances
        self.noise_variances = noise_variances
        self.band: Array = np.zeros((trial_count, 0, self.k + 1), dtype)
        self.field = "complex" if np.iscomplexobj(self.band) else "real"
        self.last_block: Array = np.zeros((trial_count, self.k, 0), dtype)
        self.panels: list[Array] = []

    def select_trials(self, mask: Array) -> None:
        """Discard the trials for which `mask` is false."""
        self.band = self.band[mask]
        self.last_block = self.last_block[mask]
        self.panels = [panel[mask] for panel in self.panels]

    def extend_band(self, min_row_count: int) -> None:
        """Draw blocks of k rows until the band has at least `min_row_count` rows, or all d."""
        k = self.k
        trial_count, old_row_count, _ = self.band.shape
        row_count = min(min_row_count + -min_row_count % k, self.d)  # a multiple of k, or d
        self.band = np.pad(self.band, [(0, 0), (0, row_count - old_row_count), (0, 0)])

        # Row i adds one coordinate for each level with more than i samples. With the coordinates
        # in that order, the rows before i are zero beyond the first widths[i] coordinates.
        first_rows, levels = np.nonzero(np.arange(row_count)[:, None] < self.counts)
        widths = np.searchsorted(first_rows, np.arange(row_count + 1))
        eta = np.sqrt(self.noise_variances[levels]).astype(self.band.real.dtype)

        for start in range(old_row_count, row_count, k):
            stop = min(start + k, row_count)
            old_width = widths[start]
            width = widths[stop]
            # The last block and the new one share an array, so that one product serves both.
            block_pair = np.zeros((trial_count, k + stop - start, width), self.band.dtype)
            old_block = block_pair[:, :k, :old_width]
            new_block = block_pair[:, k:]
            for row in range(start, stop):
                self._fill_gaussian_row(new_block[:, row - start], row, widths, levels)
            if start == 0:  # step 1
                new_block *= np.sqrt(self.signal_variances[:, levels[:width]])
            else:  # step 2
                np.multiply(self.last_block, eta[:old_width], out=old_block)
                self._reflect_block(block_pair[:, :, :old_width], start)
                new_block *= eta[:width]

            old_block[...] = self.last_block
            self.last_block = new_block
            products = _compute_inner_products(new_block, block_pair)
            for offset, row in enumerate(range(start, stop)):
                diagonals = np.arange(min(row, k) + 1)
                row_products = products[:, offset, k + offset - diagonals]
                self.band[:, row - diagonals, diagonals] = row_products

    def _fill_gaussian_row(self, g: Array, row: int, widths: Array, levels: Array) -> None:
        """Fill `g` with normals in the existing coordinates, and one χ for each level's others."""
        g[:, : widths[row]] = sample_entries(self.rng, (len(g), widths[row]), self.field)
        for coordinate in range(widths[row], widths[row + 1]):
            g[:, coordinate] = self._sample_chi(self.counts[levels[coordinate]] - row)

    def _reflect_block(self, block_pair: Array, start: int) -> None:
        """Do step 2 in place: extend W by the k rows D y, and map each g to χw + (I − WWᴴ)g.

        `block_pair` holds the rows D y and then the rows g. `start` is the first g's row in Y.
        """
        k = self.k
        trial_count, _, width = block_pair.shape
        G = block_pair[:, k:]
        block_size = G.shape[1]
        panel_height = BLOCKS_PER_PANEL * k
        panel_row = (start - k) % panel_height
        if panel_row == 0:
            panel_width = np.minimum(self.counts, start - k + panel_height).sum()
            self.panels.append(np.zeros((trial_count, panel_height, panel_width), G.dtype))
        full_panels = self.panels[:-1]
        panel = self.panels[-1][:, :, :width]
        new_basis = panel[:, panel_row : panel_row + block_size]

        initial_squared_norms = np.vecdot(block_pair[:, :k], block_pair[:, :k]).real
        _project_out(block_pair, [*full_panels, panel[:, :panel_row]])
        for offset in range(block_size):
            x = block_pair[:, offset]
            for w in new_basis[:, :offset].swapaxes(0, 1):
                x -= np.vecdot(w, x)[:, None] * w
            basis = [*full_panels, panel[:, : panel_row + offset]]
            new_basis[:, offset] = _normalize(x, initial_squared_norms[:, offset], basis)

        # Each g loses its projections on the new w's up to its own, and gains χ along its own.
        coefficients = _compute_inner_products(G, new_basis) * np.tri(block_size, dtype=bool)
        for offset in range(block_size):
            coefficients[:, offset, offset] -= self._sample_chi(self.d - start - offset)
        G -= coefficients @ new_basis

    def _sample_chi(self, entry_count: int) -> Array:
        """Draw the norm of a standard Gaussian vector of `entry_count` entries, for each trial."""
        gamma_scale = 2 if self.field == "real" else 1
        gamma = self.rng.standard_gamma(entry_count / gamma_scale, len(self.band))
        return np.sqrt(gamma_scale * gamma)


def _compute_inner_products(X: Array, W: Array) -> Array:
    """Compute ⟨x, w⟩ for each row x of X and each row w of W, in every trial."""
    return (X.conj() @ W.mT).conj()


def _project_out(X: Array, panels: list[Array]) -> None:
    """Subtract from the rows of X, in place, their projections on the panels' orthonormal rows."""
    for W in panels:
        if W.size:
            shared_columns = X[:, :, : W.shape[2]]
            shared_columns -= _compute_inner_products(shared_columns, W) @ W


def _normalize(x: Array, initial_squared_norm: Array, panels: list[Array]) -> Array:
    """Scale each trial's x, from which `panels` were projected out once, to a unit vector.

    After cancellation the projection is repeated. If that cancels too, x is in the span of the
    panels and the result is 0.
    """
    squared_norm = np.vecdot(x, x).real
    is_accurate = squared_norm > REORTHOGONALIZATION_THRESHOLD * initial_squared_norm
    if not is_accurate.all():
        _project_out(x[:, None], panels)
        previous_squared_norm = squared_norm
        squared_norm = np.vecdot(x, x).real
        is_accurate = squared_norm > REORTHOGONALIZATION_THRESHOLD * previous_squared_norm
    scale = is_accurate / np.sqrt(np.where(is_accurate, squared_norm, 1))
    return x * scale[:, None]
