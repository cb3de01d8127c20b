"""The queries whose score changed, and the document that changed it."""

from collections.abc import Iterable
from math import log2

from rankcheck.regression.changes import difference
from rankcheck.regression.comparison import Mover
from rankcheck.run import QueryResult, Run
from rankcheck.scoring.metrics import Metric

_GRADED = ("ndcg", "es_ndcg", "dcg", "err")
_BLIND_TO_ORDER = ("recall", "precision", "es_precision")


def find_movers(baseline: Run, candidate: Run, ids: Iterable[str]) -> list[Mover]:
    headline, *others = candidate.metrics
    metrics = {str(metric): metric for metric in (headline, *(one for one in others if one.name != "judged"))}
    threshold, movers = candidate.scale.threshold, []
    for id_ in ids:
        old, new = baseline.queries[id_], candidate.queries[id_]
        for name, metric in metrics.items():
            if change := difference(old.scores[name], new.scores[name]):
                document = _most_moved(*((old, new) if change < 0 else (new, old)), metric, threshold)
                before, after = rank_in(old, document, metric.k), rank_in(new, document, metric.k)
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
                        ranks=f"{before or _below(old, metric.k)} → {after or _below(new, metric.k)}"
                        if document
                        else "",
                    )
                )
                break
    return sorted(movers, key=lambda mover: mover.change)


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
    """The document worth most that ranks lower on the worse side."""
    if metric.name == "judged":
        return None
    lower = worse.top(metric.k)
    found, most = None, 0.0
    for rank, hit in enumerate(better.top(metric.k), 1):
        grade = better.grades.get(hit)
        if grade is None or (grade <= 0 if metric.name in _GRADED else grade < threshold):
            continue
        if metric.name in ("mrr", "success"):
            return hit
        if hit in lower and metric.name in _BLIND_TO_ORDER:
            continue
        left = 1 / log2(lower.index(hit) + 2) if hit in lower else 0
        loss = (grade if metric.name in _GRADED else 1) * (1 / log2(rank + 1) - left)
        if loss > most:
            found, most = hit, loss
    return found
