"""From counts and the position bias to grades, and to each query's number of searches."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rankcheck.inputs.clicks.counts import DEEPEST, Cells, Counts, Floats, Integers

# This many clicks are added to both the real and the expected ones, which draws thin evidence towards the average.
_PRIOR_CLICKS = 1
# A pair is evidence if an average document would have been clicked in its place, or if it was clicked repeatedly.
_MIN_EXPECTED_CLICKS, _MIN_CLICKS = 1, 2
# In the average, a pair that was looked at this often has half the say of one that is known exactly.
_HALF_SAY = 10


class Graded(NamedTuple):
    """Judged pairs, by query, and within a query from the best down."""

    queries: NDArray[np.int32]
    documents: NDArray[np.int32]
    grades: NDArray[np.float32]


class _Totals(NamedTuple):
    """For each pair."""

    first_cell: Integers
    impressions: Floats
    looks: Floats  # impressions, each weighed by its position's examination
    clicks: Floats


def grade_pairs(counts: Counts, examination: Floats, min_impressions: int) -> tuple[list[Graded], int]:
    """With the number of pairs that are left unjudged."""
    average = _average_attractiveness(counts, examination, min_impressions)
    graded, unjudged = [], 0
    for cells in counts.parts():
        totals = _totals(cells, examination)
        expected = average * totals.looks
        judged = (totals.impressions >= min_impressions) & (
            (expected >= _MIN_EXPECTED_CLICKS) | (totals.clicks >= _MIN_CLICKS)
        )
        # An average document gets 1, and the exponential gain of a grade is the ratio itself.
        grades = np.log2(1 + (totals.clicks + _PRIOR_CLICKS) / (expected + _PRIOR_CLICKS))[judged]
        queries, documents = (numbers[totals.first_cell[judged]] for numbers in (cells.queries, cells.documents))
        order = np.lexsort((-grades, queries))
        graded.append(
            Graded(queries[order].astype(np.int32), documents[order].astype(np.int32), grades[order].astype(np.float32))
        )
        unjudged += len(judged) - len(grades)
    return graded, unjudged


def count_searches(counts: Counts, queries: int, has_mean_positions: bool) -> Floats:
    """By query. A search shows a document once, and fills a position once; but several can share a mean position."""
    searches = np.zeros(queries)
    for cells in counts.parts():
        firsts, pair = cells.pairs()
        np.maximum.at(searches, cells.queries[firsts], np.bincount(pair, cells.impressions))
        if not has_mean_positions:
            slots, slot = np.unique(cells.queries * DEEPEST + cells.positions, return_inverse=True)
            np.maximum.at(searches, slots // DEEPEST, np.bincount(slot, cells.impressions))
    return searches


def _totals(cells: Cells, examination: Floats) -> _Totals:
    firsts, pair = cells.pairs()
    looks = cells.impressions * examination[cells.positions]
    return _Totals(
        firsts, *(np.bincount(pair, values).astype(float) for values in (cells.impressions, looks, cells.clicks))
    )


def _average_attractiveness(counts: Counts, examination: Floats, min_impressions: int) -> float:
    """Pairs count about equally, or the top hits of a few head queries would set the bar for all."""
    weighted_sum = weights = 0.0
    for cells in counts.parts():
        totals = _totals(cells, examination)
        weight = (totals.impressions >= min_impressions) * totals.looks / (totals.looks + _HALF_SAY)
        weighted_sum += float(weight @ (totals.clicks / totals.looks))
        weights += float(weight.sum())
    return weighted_sum / weights if weights else 0.0
