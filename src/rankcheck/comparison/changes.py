"""The change of a metric over a group of paired queries."""

from collections.abc import Iterable, Mapping
from math import isclose

import numpy as np

from rankcheck.comparison.model import MetricChange
from rankcheck.comparison.statistics import Floats, PValues, holm, interval, permutation_test
from rankcheck.runs.rules import ROUNDING
from rankcheck.scoring.formulas import mean

Tested = tuple[MetricChange, PValues | None]


def difference(before: float, after: float) -> float:
    return 0.0 if isclose(before, after, rel_tol=ROUNDING, abs_tol=ROUNDING) else after - before


def metric_change(before: Floats, after: Floats, weights: Floats | None) -> Tested:
    moves = np.where(np.isclose(before, after, rtol=ROUNDING, atol=ROUNDING), 0.0, after - before)
    change = MetricChange(better=int((moves > 0).sum()), worse=int((moves < 0).sum()), same=int((moves == 0).sum()))
    counts = None if weights is None else weights.tolist()
    old, new = mean(before.tolist(), counts), mean(after.tolist(), counts)
    if old is None or new is None:
        return change, None
    test = permutation_test(moves if weights is None else moves * weights)
    change.baseline, change.candidate, change.change = old, new, difference(old, new)
    change.p_value, change.interval = min(test), interval(moves, weights)
    return change, test


def adjusted(tested: Mapping[str, Tested], gated: Iterable[str]) -> dict[str, MetricChange]:
    """With the p-values of the metrics that gate adjusted for testing them all."""
    changes = {name: change for name, (change, _) in tested.items()}
    tests = {name: test for name in gated if (test := tested[name][1])}
    falls = holm({name: test.fall for name, test in tests.items()})
    rises = holm({name: test.rise for name, test in tests.items()})
    for name in tests:
        changes[name].adjusted_p_value = (rises if (changes[name].change or 0) > 0 else falls)[name]
    return changes
