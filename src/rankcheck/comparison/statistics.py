"""How far the per-query changes of one metric can be trusted."""

from collections.abc import Sequence
from functools import cache
from math import sqrt
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

_EXACT_UP_TO = 24  # changed queries
_DRAWS = 20_000
# With this many changes of like size, the normal curve is nearer to the exact answer than the draws are.
_NORMAL_FROM = 400
_BITS = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1).astype(np.float64)
_SEEDED_BLOCKS = 256
_T_975 = (12.706204736, 4.302652730, 3.182446305, 2.776445105, 2.570581836, 2.446911851, 2.364624252)


class PValues(NamedTuple):
    """One-sided: the chance of a fall, or of a rise, this large if the two sides were interchangeable."""

    fall: float
    rise: float


def permutation_test(changes: Sequence[float] | Floats) -> PValues:
    """The paired test: under the null hypothesis each change is as likely to have the other sign."""
    values = np.asarray(changes, float)
    moved = np.sort(values[values != 0])  # sorted: the order of queries is no input
    if not len(moved):
        return PValues(1.0, 1.0)
    moved /= np.abs(moved).max()
    slack = 1e-11 * len(moved)
    # Flipping a subset lowers the total exactly when that subset's sum is positive.
    if len(moved) <= _EXACT_UP_TO:
        left, right = _subset_sums(moved[::2]), np.sort(_subset_sums(moved[1::2]))
        total = len(left) * len(right)
        negative = int(np.searchsorted(right, -left - slack, side="left").sum())
        not_positive = int(np.searchsorted(right, -left + slack, side="right").sum())
        return PValues(1 - negative / total, not_positive / total)
    squares = moved**2
    if squares.sum() ** 2 / (squares**2).sum() >= _NORMAL_FROM:
        # Changes of one size move the total in steps, and the observed step belongs to both tails.
        step, spread = float(np.abs(moved).min()), NormalDist(0, sqrt(squares.sum()))
        return PValues(spread.cdf(float(moved.sum()) + step), spread.cdf(step - float(moved.sum())))
    sums = _drawn_subset_sums(moved)
    return PValues(*((int(tail.sum()) + 1) / (_DRAWS + 1) for tail in (sums >= -slack, sums <= slack)))


def _subset_sums(values: Floats) -> Floats:
    sums = np.zeros(1)
    for value in values:
        sums = np.concatenate([sums, sums + value])
    return sums


def _drawn_subset_sums(values: Floats) -> Floats:
    """One random byte picks a subset of eight values, whose 256 sums are worked out once."""
    sums = np.zeros(_DRAWS)
    for number, eight in enumerate(np.concatenate([values, np.zeros(-len(values) % 8)]).reshape(-1, 8)):
        picks = _kept_picks(number) if number < _SEEDED_BLOCKS else _picks(number)
        sums += (_BITS @ eight).take(picks)
    return sums


def _picks(seed: int) -> NDArray[np.uint8]:
    return np.frombuffer(np.random.default_rng(seed).bytes(_DRAWS), dtype=np.uint8)


_kept_picks = cache(_picks)


def interval(changes: Sequence[float] | Floats, weights: Floats | None = None) -> tuple[float, float] | None:
    """Student's 95% interval for the mean change. One query gives none."""
    values = np.asarray(changes, float)
    shares = np.ones(len(values)) if weights is None else weights
    values, shares = values[shares > 0], shares[shares > 0]
    if len(values) < 2:
        return None
    shares = shares / shares.sum()
    unit = float(np.abs(values).max()) or 1.0  # squares of a raw DCG could overflow
    values, squares = values / unit, shares**2
    mean = float(shares @ values)
    # The heaviest queries are too few to show their own spread, so it is at least that of all queries.
    error = sqrt(max(values.var(ddof=1) * squares.sum(), _own_variance(values - mean, shares)))
    margin = _t_975(len(values) - 1) * error
    return unit * (mean - margin), unit * (mean + margin)


def _own_variance(residuals: Floats, shares: Floats) -> float:
    """Of a weighted mean, if each query has its own spread (the HC2 estimate). Equal weights give the usual one."""
    others = np.maximum(1 - shares, np.finfo(float).eps)
    return float(((shares * residuals) ** 2 / others).sum())


def _t_975(freedom: int) -> float:
    """Past the table, the Cornish-Fisher expansion around the normal quantile."""
    if freedom <= len(_T_975):
        return _T_975[freedom - 1]
    z = NormalDist().inv_cdf(0.975)
    terms = (
        z,
        (z**3 + z) / 4,
        (5 * z**5 + 16 * z**3 + 3 * z) / 96,
        (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384,
        (79 * z**9 + 776 * z**7 + 1482 * z**5 - 1920 * z**3 - 945 * z) / 92160,
    )
    return sum(term / float(freedom) ** power for power, term in enumerate(terms))


def holm(p_values: dict[str, float]) -> dict[str, float]:
    """Adjusted for testing them all at once."""
    adjusted, highest = {}, 0.0
    for position, name in enumerate(sorted(p_values, key=p_values.__getitem__)):
        highest = adjusted[name] = max(highest, min(1.0, (len(p_values) - position) * p_values[name]))
    return adjusted
