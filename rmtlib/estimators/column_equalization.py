"""Stage 4: count the spikes in the original units, or in those that equalize the columns' noise."""

import numpy as np

from ..types import Array
from .column_scales import MAX_DOMINANT_COLUMNS, standardize_columns, update_column_scales
from .covariance import Covariance
from .linalg import compute_squared_norms
from .noise import estimate_column_variances, is_homoscedastic
from .rank_choice import RankDecision, choose_fallback_test, choose_test
from .rank_tests import FEW_SPIKES_SHARE, compute_separation

MIN_WHITE_COLUMNS = 3  # two columns in mixed units often have the same variance by chance
CLEAR_SEPARATION = 2  # times the edge; slightly unequal columns make no spike as large as this
# In noise variances, for each test. Binary answers seldom make a larger spike by non-linearity.
MIN_MAJOR_SPIKE = {"tracy_widom": 1.75, "eigengap": 2.25}

ITERATION_BUDGET = 800  # iterations × matrix order; few columns have much leverage, and need more
ITERATION_RANGE = 2, 20  # the least and the most iterations that the budget allows


def count_spikes(covariance: Covariance, design_effect: float, min_scales: Array) -> RankDecision:
    """Decide the rank of a matrix whose rows have equal noise.

    The original units come first, since over white noise a spike along one column is a signal.
    """
    unscaled = choose_test(covariance, design_effect)
    is_spherical = unscaled.test == "tracy_widom"
    is_white = is_spherical and has_equal_columns(unscaled)
    if unscaled.test == "exact" or (is_white and is_conclusive(unscaled)):
        return unscaled

    equalized = equalize_columns(covariance, design_effect, min_scales)
    is_simpler = equalized.test == "tracy_widom" and equalized.rank < unscaled.rank
    if (is_white and not is_simpler) or (is_spherical and equalized.rank == unscaled.rank):
        return unscaled
    return equalized


def has_equal_columns(decision: RankDecision) -> bool:
    """Test whether the columns have one noise variance, apart from a few that are spikes."""
    covariance = decision.covariance
    rank = decision.rank
    if rank > MAX_DOMINANT_COLUMNS:
        leverages = compute_squared_norms(covariance.compute_vectors(rank).T)
        # This is 1 if the spikes lie along single columns, and the mean leverage if they spread.
        localization = leverages @ leverages / rank
        if localization > (1 + leverages.mean()) / 2:
            return False
    return is_homoscedastic(*estimate_column_variances(decision, rank))


def is_conclusive(decision: RankDecision) -> bool:
    """Test whether the spikes are too few or too large to be the work of unequal columns."""
    rank = decision.rank
    p = decision.spectrum.p
    if rank <= FEW_SPIKES_SHARE * p:
        return True
    has_white_majority = rank == 1 or p - rank >= max(rank, MIN_WHITE_COLUMNS)
    has_constraints = p < decision.covariance.column_count  # no scaling of columns fits those
    is_clear = compute_separation(decision.spectrum, rank) > CLEAR_SEPARATION
    return has_white_majority and (is_clear or has_constraints)


def equalize_columns(
    covariance: Covariance, design_effect: float, min_scales: Array
) -> RankDecision:
    """Alternate between counting spikes and scaling each column by the noise that they leave.

    This is the iteration of maximum-likelihood factor analysis, started at the correlation matrix.
    If it finds neither white noise nor an edge, the fallback test of that matrix decides.
    """
    decision = choose_test(standardize_columns(covariance, min_scales), design_effect)
    if decision.test == "exact":
        return decision
    fallback = choose_fallback_test(decision.covariance, decision.spectrum)

    for _ in range(np.clip(ITERATION_BUDGET // covariance.max_rank, *ITERATION_RANGE)):
        scales = update_column_scales(decision, min_scales)
        if scales is None:
            break
        was_undecided = decision.test == "undecided"
        decision = choose_test(covariance.scale_columns(scales), design_effect)
        if decision.test == "exact":
            return decision
    else:
        if was_undecided and decision.test == "eigengap":  # no iteration has confirmed this gap
            return fallback

    has_later_ratio = fallback.test == "eigenvalue_ratio" and fallback.rank > decision.rank
    if decision.test == "undecided" or has_later_ratio:
        return fallback
    return drop_minor_spikes(decision, fallback.rank)


def drop_minor_spikes(decision: RankDecision, min_rank: int) -> RankDecision:
    """Drop the spikes after the first `min_rank` that are below `MIN_MAJOR_SPIKE`.

    Large samples of binary or skewed items have such minor factors, from non-linearity alone.
    """
    values = decision.spectrum.values
    noise_variance = values[decision.rank :].sum() / (decision.spectrum.p - decision.rank)
    threshold = MIN_MAJOR_SPIKE[decision.test] * noise_variance
    rank = max(min_rank, int(np.sum(values > threshold)))
    if rank >= decision.rank:
        return decision
    return decision._replace(rank=rank, threshold=values[:rank].min(initial=threshold))
