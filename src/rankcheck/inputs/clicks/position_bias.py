"""How often each position is looked at, under the position-based model: P(click) = examination * attractiveness.

Better documents stand higher, so the fall of the click rate down the page overstates the bias. Only a document that
stood at several positions for one query tells the two apart. Given such a pair's total of clicks, how they fall over
its positions does not depend on its attractiveness. That conditional likelihood is maximised here, under a prior.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from rankcheck.inputs.clicks.counts import Counts, Floats

# The prior is on the logarithm of the examination. These are standard deviations: of the exponent in
# 1 / position^exponent, and of each position's own departure from that curve.
_EXPONENT_SPREAD, _POSITION_SPREAD = 0.4, 0.15
# The bias counts as measured when the log has removed this share of the prior's variance.
_MEASURED = 0.9
_MOST_STEPS, _LONGEST_STEP, _CONVERGED = 50, 0.5, 1e-4


class PositionBias(NamedTuple):
    examination: Floats  # by position, as a share of the top position's
    is_measured: bool


class _Pairs(NamedTuple):
    impressions: Floats  # a row for each pair, a column for each position
    clicks: Floats  # likewise


def power_law(exponent: float, positions: int) -> Floats:
    return np.arange(1.0, positions + 1) ** -exponent


def estimate_bias(counts: Counts, depth: int) -> PositionBias:
    """`depth` is how many positions the counts reach."""
    impressions, clicks = counts.by_position()
    usual = np.log(power_law(1, depth))
    # A ranking is hardly worse than chance, so the bias is no steeper than the fall of the click rate.
    whole_log = _Pairs(impressions[None, :depth], clicks[None, :depth])
    click_rate, _ = _fit(lambda: [whole_log], usual)
    fitted, variance_left = _fit(lambda: _moved_pairs(counts, depth), np.clip(click_rate, usual, 0))
    is_measured = depth == 1 or np.average(variance_left, weights=impressions[1:depth]) <= 1 - _MEASURED
    return PositionBias(np.exp(fitted), bool(is_measured))


def _moved_pairs(counts: Counts, depth: int) -> Iterator[_Pairs]:
    """Those that were clicked, and shown at more than one position."""
    for cells in counts.parts():
        _, pair = cells.pairs()
        moved = cells.where(((np.bincount(pair) > 1) & (np.bincount(pair, cells.clicks) > 0))[pair])
        firsts, pair = moved.pairs()
        pairs = _Pairs(np.zeros((len(firsts), depth)), np.zeros((len(firsts), depth)))
        pairs.impressions[pair, moved.positions] = moved.impressions
        pairs.clicks[pair, moved.positions] = moved.clicks
        yield pairs


def _fit(batches: Callable[[], Iterable[_Pairs]], prior: Floats) -> tuple[Floats, Floats]:
    """By Newton's method: the log examination, and below the top, the share of the prior's variance that is left."""
    log_position = np.log(np.arange(1.0, len(prior) + 1))
    covariance = _EXPONENT_SPREAD**2 * np.outer(log_position, log_position) + _POSITION_SPREAD**2 * np.eye(len(prior))
    precision, fitted = np.linalg.inv(covariance), prior.copy()
    for _ in range(_MOST_STEPS):
        gradient, information = precision @ (prior - fitted), precision.copy()
        for pairs in batches():
            shares = pairs.impressions * np.exp(fitted)
            shares /= shares.sum(axis=1, keepdims=True)
            expected = shares * pairs.clicks.sum(axis=1, keepdims=True)
            gradient += (pairs.clicks - expected).sum(axis=0)
            information += np.diag(expected.sum(axis=0)) - shares.T @ expected
        step = np.linalg.solve(information, gradient)
        length = np.abs(step).max()
        if length < _CONVERGED:
            break
        fitted += step * min(1, _LONGEST_STEP / length)
    return fitted - fitted[0], _against_top(np.linalg.inv(information)) / _against_top(covariance)


def _against_top(covariance: Floats) -> Floats:
    """The variance of each lower position's difference from the top one."""
    return np.asarray(np.diag(covariance) + covariance[0, 0] - 2 * covariance[0])[1:]
