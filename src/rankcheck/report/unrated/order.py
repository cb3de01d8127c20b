"""Which hits to judge, and in what order."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rankcheck.comparison.model import Comparison
from rankcheck.runs.run import QueryResult, Run
from rankcheck.scoring.formulas import judge
from rankcheck.scoring.metrics import GradeScale, Metric


class UnratedHit(NamedTuple):
    query_id: str
    query: str
    document: str
    rank: int  # its best


class _Priority(NamedTuple):
    """The higher, the sooner a hit is judged."""

    moves_headline: bool  # some grade for it would
    attention: float  # its query's weight over its rank
    earliness: int  # of its query in the suite


def hits_of_runs(runs: Sequence[Run]) -> list[UnratedHit]:
    """Each pair once, and none that any of the runs has a grade for."""
    found: dict[tuple[str, str], tuple[_Priority, UnratedHit]] = {}
    for run in runs:
        for priority, hit in _unjudged(run, runs):
            if known := found.get((hit.query_id, hit.document)):
                priority, hit = max(priority, known[0]), min(hit, known[1])
            found[hit.query_id, hit.document] = priority, hit
    return [hit for _, hit in sorted(found.values(), key=lambda item: item[0], reverse=True)]


def hits_of_comparison(change: Comparison) -> list[UnratedHit]:
    """Those of both sides, by how far a grade could move the difference, whichever side that would favour."""
    before, after = change.baseline.queries, change.candidate.queries
    metrics = [metric for metric in change.candidate.metrics if metric.traits.gates] or [change.candidate.headline]
    scale = change.candidate.scale
    scale = scale._replace(maximum=max(scale.maximum, scale.threshold))

    def stake(hit: UnratedHit) -> float:
        old, new = before.get(hit.query_id), after[hit.query_id]
        if old is None or (old.hits, old.hits_at) == (new.hits, new.hits_at):
            return 0.0
        moves = (
            _gain(new, hit.document, metric, scale) - _gain(old, hit.document, metric, scale) for metric in metrics
        )
        return new.counts_as * sum(map(abs, moves))

    return sorted(hits_of_runs([change.baseline, change.candidate]), key=stake, reverse=True)


def _gain(query: QueryResult, document: str, metric: Metric, scale: GradeScale) -> float:
    """What the query's score would gain if this document had the highest grade."""
    top = query.top(metric.k)
    if document not in top:
        return 0.0
    grades = query.grades | {document: scale.maximum}
    known = grades.values()
    return metric.score(judge(top, grades), known, scale) - metric.score(judge(top, query.grades), known, scale)


def _unjudged(run: Run, pooled: Sequence[Run]) -> Iterator[tuple[_Priority, UnratedHit]]:
    headline, depths = run.headline, {metric.k for metric in run.metrics}
    for position, (id_, query) in enumerate(run.queries.items()):
        graded = set().union(*(other.queries[id_].grades for other in pooled if id_ in other.queries))
        decisive = set(_decisive_hits(headline, query))
        for depth in depths:
            for rank, document in enumerate(query.top(depth), 1):
                if document not in graded:
                    priority = _Priority(document in decisive, query.counts_as / rank, -position)
                    yield priority, UnratedHit(id_, query.text or "", document, rank)


def _decisive_hits(headline: Metric, query: QueryResult) -> list[str]:
    if query.first_relevant is None or not headline.traits.first_relevant_only:
        return query.top(headline.k)
    return query.top(headline.k)[: query.first_relevant - 1] if headline.traits.ordered else []
