"""The queries whose score changed, and the document that changed it."""

from collections.abc import Iterable
from math import log2

from rankcheck.comparison.changes import difference
from rankcheck.comparison.mover import Mover
from rankcheck.runs.run import QueryResult, Run
from rankcheck.scoring.metrics import Metric


def find_movers(baseline: Run, candidate: Run, ids: Iterable[str], metric: str | None = None) -> list[Mover]:
    """The worst first. Each is measured by `metric`, or else by the first metric that moved."""
    headline, *others = candidate.metrics
    metrics = {str(one): one for one in (headline, *(one for one in others if one.traits.measures_quality))}
    chosen = metrics if metric is None else {metric: Metric.parse(metric)}
    threshold, movers = candidate.scale.threshold, []
    for id_ in ids:
        old, new = baseline.queries[id_], candidate.queries[id_]
        for name, measure in chosen.items():
            if not (change := difference(old.scores[name], new.scores[name])):
                continue
            document = _most_moved(*((old, new) if change < 0 else (new, old)), measure, threshold)
            before, after = rank_in(old, document, measure.k), rank_in(new, document, measure.k)
            movers.append(
                Mover(
                    id=id_,
                    text=new.text or old.text,
                    metric=name,
                    baseline=old.scores[name],
                    candidate=new.scores[name],
                    change=change,
                    unstable=old.unstable or new.unstable,
                    document=document,
                    baseline_rank=before,
                    candidate_rank=after,
                    ranks=f"{before or _below(old, measure.k)} → {after or _below(new, measure.k)}" if document else "",
                    also=_other_way(old, new, metrics, change),
                )
            )
            break
    return sorted(movers, key=lambda mover: mover.change)


def _other_way(old: QueryResult, new: QueryResult, metrics: Iterable[str], change: float) -> str:
    """A metric that fell to half or less while the query gained, or at least doubled while it dropped."""
    for name in metrics:
        before, after = old.scores[name], new.scores[name]
        if change > 0 and before > 0 and after <= before / 2:
            return f"but {name} fell from {before:.2f} to {after:.2f}"
        if change < 0 and after > 0 and before <= after / 2:
            return f"but {name} rose from {before:.2f} to {after:.2f}"
    return ""


def ranking(query: QueryResult, k: int) -> list[str]:
    """All that is known of the list that was scored at k."""
    return query.top(k) if query.hits_at else query.hits


def rank_in(query: QueryResult, document: str | None, k: int) -> int | None:
    hits = ranking(query, k)
    return hits.index(document) + 1 if document in hits else None


def _below(query: QueryResult, k: int) -> str:
    seen = len(ranking(query, k))
    return f"below {seen}" if seen >= k else "not found"


def _most_moved(better: QueryResult, worse: QueryResult, metric: Metric, threshold: float) -> str | None:
    """The document that loses most on the worse side. Changing places with an equal costs the query nothing."""
    traits = metric.traits
    if not traits.measures_quality:
        return None

    def worth(hit: str) -> float:
        if (grade := better.grades.get(hit)) is None:
            return 0.0
        return max(grade, 0.0) if traits.graded else float(grade >= threshold)

    higher, lower = better.top(metric.k), worse.top(metric.k)
    losses: dict[str, float] = {}
    for rank, hit in enumerate(higher, 1):
        if not worth(hit):
            continue
        if traits.first_relevant_only:
            return hit
        if traits.ordered or hit not in lower:
            left = 1 / log2(lower.index(hit) + 2) if hit in lower else 0
            losses.setdefault(hit, worth(hit) * (1 / log2(rank + 1) - left))

    def gave_way_to_less(hit: str) -> bool:
        if hit not in lower and len(lower) < len(higher):
            return True
        above = lower[: lower.index(hit)] if hit in lower else lower
        return any(worth(other) < worth(hit) for other in set(above).difference(higher[: higher.index(hit)]))

    fallen = sorted((hit for hit in losses if losses[hit] > 0), key=lambda hit: -losses[hit])
    return next(filter(gave_way_to_less, fallen), fallen[0] if fallen else None)
