"""Stage 4: the outlier stage. A component that a few rows make is no signal."""

import numpy as np

from ..types import Array
from .covariance import Covariance
from .linalg import compute_squared_norms
from .noise import compute_leverages
from .rank_choice import RankDecision

MAX_GROUP_SIZE = 10  # a larger group of rows is a cluster, and so a signal
MAX_GROUP_SHARE = 0.05  # the same limit as a share of the rows
MIN_RELATIVE_WEIGHT = 0.01  # of the median; a few rows with 100 times the noise are outliers too
MIN_ROWS = 10  # in a smaller sample, one row dominates a component by chance
MIN_ROWS_PER_SPIKE = 3  # with fewer, every row has a high leverage
MAX_NEXT_SQUARE = 0.5  # of the group's squared scores; with more, the next row belongs to it too
MAX_REMAINING_SHARE = 0.2  # of a component's variance, once its outlier rows are removed
NOISE_MARGIN = 1.5  # times the largest noise value; a remainder below this is no spike
MIN_RELATIVE_SCORE = 0.2  # of the largest score; rows with less do not belong to the group


def find_outlier_rows(decision: RankDecision) -> Array:
    """Return the indices of the rows that make a spike almost alone, or have far more noise."""
    covariance = decision.covariance
    scores = covariance.compute_leading_scores(decision.rank)
    if 1 < decision.rank < len(covariance.Z) / MIN_ROWS_PER_SPIKE:
        # Spikes of similar size mix, so also try the mixture that fits one row best.
        row = compute_leverages(covariance, decision.rank).argmax()
        mixture = scores[:, row] / compute_squared_norms(scores)
        scores = np.vstack([scores, mixture @ scores / np.linalg.norm(mixture)])
    noise_edge = decision.spectrum.values[decision.rank]
    is_outlier = covariance.weights < MIN_RELATIVE_WEIGHT * np.median(covariance.weights)
    is_outlier &= is_outlier.mean() <= MAX_GROUP_SHARE
    for component_scores in scores:
        is_outlier[find_dominant_rows(covariance, component_scores, noise_edge)] = True
    return np.flatnonzero(is_outlier)


def find_dominant_rows(covariance: Covariance, scores: Array, noise_edge: float = 0) -> Array:
    """Return the indices of the few rows without which `scores` is no spike; usually none."""
    no_rows = np.empty(0, int)
    group_size = int(np.clip(MAX_GROUP_SHARE * scores.size, 1, MAX_GROUP_SIZE))
    squares = scores**2 / covariance.weights  # clean rows rightly dominate the weighted scores
    if scores.size < MIN_ROWS:
        return no_rows
    group = np.argpartition(squares, -group_size)[-group_size:]
    if squares[group].sum() <= squares.sum() / 2:
        return no_rows
    typical_square = np.average(squares[group], weights=squares[group])
    if np.delete(squares, group).max() > MAX_NEXT_SQUARE * typical_square:
        return no_rows

    others = np.delete(scores, group)
    if covariance.center:
        mean_direction = np.sqrt(np.delete(covariance.weights, group))
        others -= mean_direction * (mean_direction @ others) / (mean_direction @ mean_direction)
    noise_level = NOISE_MARGIN * noise_edge * covariance.degrees_of_freedom
    if others @ others > max(noise_level, MAX_REMAINING_SHARE * (scores @ scores)):
        return no_rows
    return np.sort(group[squares[group] > MIN_RELATIVE_SCORE**2 * squares.max()])
