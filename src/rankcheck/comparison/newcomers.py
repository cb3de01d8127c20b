"""The second reading. A newcomer is an unjudged hit in the candidate's top k that was not in the baseline's."""

from collections.abc import Collection, Mapping

from rankcheck.comparison.pairing import Pair
from rankcheck.runs.run import QueryResult, Run
from rankcheck.scoring.formulas import judge

HitsByQuery = Mapping[str, Collection[str]]


def newcomers(old: QueryResult, new: QueryResult, k: int) -> set[str]:
    return set(new.top(k)).difference(old.top(k), new.grades)


def moves_without_newcomers(
    pairs: Mapping[str, Pair], candidate: Run, deleted: HitsByQuery, kept: HitsByQuery
) -> dict[str, dict[str, float]]:
    """By query and metric. `deleted` hits are taken out of the baseline, and `kept` newcomers stay in."""
    metrics, scale = {str(metric): metric for metric in candidate.metrics}, candidate.scale
    depths, moves = {metric.k for metric in metrics.values()}, {}
    for id_, (old, new) in pairs.items():
        if old.hits == new.hits and old.hits_at == new.hits_at:
            continue
        moves[id_], known = dict.fromkeys(metrics, 0.0), new.grades.values()
        for k in depths:
            tops = _comparable(old, new, k, deleted.get(id_, ()), newcomers(old, new, k).difference(kept.get(id_, ())))
            if tops[0] == tops[1]:
                continue
            before, after = (judge(top, new.grades) for top in tops)
            for name, metric in metrics.items():
                if metric.k == k and before != after:
                    moves[id_][name] = metric.score(after, known, scale) - metric.score(before, known, scale)
    return moves


def _comparable(
    old: QueryResult, new: QueryResult, k: int, deleted: Collection[str], arrived: Collection[str]
) -> tuple[list[str], list[str]]:
    """What would have followed a full list is not known, so the other list is cut to match it."""
    before = [hit for hit in old.top(k) if hit not in deleted]
    after = [hit for hit in new.top(k) if hit not in arrived]
    length = min(len(before) if old.is_full(k) else k, len(after) if new.is_full(k) else k)
    if old.size != new.size:
        length = k - max(len(arrived), len(old.top(k)) - len(before))  # a smaller `size` is a real loss
    return before[:length], after[:length]
