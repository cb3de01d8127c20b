"""The change of each metric over a group of paired queries."""

from collections.abc import Sequence
from math import fsum, isclose

from rankcheck.regression.comparison import MetricChange
from rankcheck.regression.statistics import holm, interval, permutation_test
from rankcheck.run import QueryResult
from rankcheck.tally import ROUNDING

Pair = tuple[QueryResult, QueryResult]  # baseline and candidate


def gates(metric: str) -> bool:
    """`judged` tells of the judgments and `dcg` has no fixed scale, so only a floor can hold them."""
    return not metric.startswith(("judged@", "dcg@"))


def difference(before: float, after: float) -> float:
    return 0.0 if isclose(before, after, rel_tol=ROUNDING, abs_tol=ROUNDING) else after - before


def metric_changes(pairs: Sequence[Pair], metrics: Sequence[str]) -> dict[str, MetricChange]:
    if not pairs:
        nothing = dict.fromkeys(("baseline", "candidate", "change", "p_value", "interval"))
        return {
            metric: MetricChange.model_validate(nothing | {"better": 0, "worse": 0, "same": 0}) for metric in metrics
        }
    changes, falls, rises = {}, {}, {}
    for metric in metrics:
        before, after = [old.scores[metric] for old, _ in pairs], [new.scores[metric] for _, new in pairs]
        moves = list(map(difference, before, after))
        old, new = fsum(before) / len(pairs), fsum(after) / len(pairs)
        test = permutation_test(moves)
        better, same = sum([move > 0 for move in moves]), moves.count(0)
        changes[metric] = MetricChange(
            baseline=old,
            candidate=new,
            change=difference(old, new),
            p_value=min(test),
            interval=interval(moves),
            better=better,
            worse=len(pairs) - better - same,
            same=same,
        )
        if gates(metric):
            falls[metric], rises[metric] = test
    falls, rises = holm(falls), holm(rises)
    for metric in falls:
        changes[metric].adjusted_p_value = (rises if (changes[metric].change or 0) > 0 else falls)[metric]
    return changes
