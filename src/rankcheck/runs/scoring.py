"""From rankings to a run: scores, means, what the hits alone reveal, and the rules that need no baseline."""

from collections.abc import Iterator, Mapping
from hashlib import sha256

import orjson

from rankcheck.findings import Finding, about_queries
from rankcheck.runs.rankings import Failure, Ranking, Rankings
from rankcheck.runs.rules import check_rules
from rankcheck.runs.run import BrokenRule, QueryResult, Run, mean_score
from rankcheck.scoring.formulas import count_judged, effective_count, first_relevant, judge, mean
from rankcheck.scoring.metrics import GradeScale, Metric
from rankcheck.suite.model import Case, QuerySet

# Below this share of judged hits, a score says more about the judgments than about the search.
_THINLY_JUDGED = 0.5
# What scoring finds for itself. The other findings of a stored run tell of its search, and stay true.
_OF_SCORING = {"unjudged_queries", "nothing_relevant", "no_hits", "ties", "unstable", "cut_by_size", "unjudged_hits"}
# Left out of the fingerprint while unset, so that it stays that of a run which was stored without them.
_OPTIONAL_SETTINGS = ("routing", "preference", "distinct", "function")


class QueryScorer:
    """Scores one query after another, and counts the judged hits within the headline metric's k."""

    def __init__(self, metrics: list[Metric], scale: GradeScale) -> None:
        self._metrics, self._scale, self._k = {str(metric): metric for metric in metrics}, scale, metrics[0].k
        self._depths = {metric.k for metric in metrics}
        self.judged = self.returned = 0

    def score(self, case: Case, ranking: Ranking) -> QueryResult:
        query = QueryResult.unscored(case, ranking)
        if not case.ratings:
            return query
        scale, known = self._scale, case.ratings.values()
        tops = {depth: judge(query.top(depth), case.ratings) for depth in self._depths}
        query.scores = {name: metric.score(tops[metric.k], known, scale) for name, metric in self._metrics.items()}
        query.first_relevant = first_relevant(tops[self._k], scale.threshold)
        query.tied = self._first_relevant_ties(query)
        self.judged += count_judged(tops[self._k])
        self.returned += len(tops[self._k])
        return query

    def _first_relevant_ties(self, query: QueryResult) -> bool:
        """Whether another order of equal scores would move the first relevant rank."""
        rank, keys = query.first_relevant, query.hit_sorts or query.hit_scores
        if rank is None or rank > len(keys) or (query.hits_at and query.top(self._k) != query.hits[: self._k]):
            return False
        key = keys[rank - 1]
        if key is None or keys.count(key) == 1:
            return False
        equals = (query.grades.get(hit) for hit, other in zip(query.hits, keys, strict=True) if other == key)
        return any(grade is None or grade < self._scale.threshold for grade in equals)


def score_rankings(query_set: QuerySet, rankings: Rankings, name: str = "run") -> Run:
    """A new run. `name` is what an error calls the rankings."""
    rankings.check_depth(query_set, name)
    metrics, scale = query_set.all_metrics, query_set.scale
    names, scorer = list(map(str, metrics)), QueryScorer(metrics, scale)
    unmeasured = Failure(type="not_measured", reason=rankings.error or "not measured")
    queries, failures = {}, {}
    for case in query_set.cases:
        if (ranking := rankings.queries.get(case.id)) is not None:
            queries[case.id] = scorer.score(case, ranking)
        else:
            failure = rankings.failures.get(case.id, unmeasured)
            failures[case.id] = failure.model_copy(update={"text": case.query, "tags": case.tags})
    scored = [query for query in queries.values() if query.scores]
    weighted = any(case.weight is not None for case in query_set.cases)
    judged_share = scorer.judged / scorer.returned if scorer.returned else None
    broken = [BrokenRule(rule=rule, message=breach) for rule, breach in check_rules(query_set.gate, queries) if breach]
    complete = not failures and rankings.error is None
    return Run(
        format_version=1,
        name=query_set.name,
        created=rankings.created,
        scores={name: mean_score(scored, name) for name in names},
        unweighted_scores={name: mean([one.scores[name] for one in scored]) for name in names} if weighted else None,
        effective_queries=effective_count([query.counts_as for query in scored]) if weighted else None,
        evaluated=len(scored),
        total=len(query_set.cases),
        complete=complete,
        passed=complete and not broken,
        error=rankings.error,
        judged_share=judged_share,
        relevant_rating_threshold=scale.threshold,
        maximum_relevance=scale.maximum,
        ignore_unlabeled=scale.ignore_unlabeled,
        unknown_doc_rating=scale.unknown_doc_rating,
        judgments_fingerprint=_judgments_fingerprint(query_set, scale),
        search_fingerprint=_search_fingerprint(query_set, rankings),
        gate=query_set.gate,
        broken_rules=broken,
        target=rankings.target,
        search=rankings.search,
        route=rankings.route,
        cross_checked=rankings.cross_checked,
        searched_depth=rankings.depth,
        findings=[
            *query_set.findings,
            *(finding for finding in rankings.findings if finding.code not in _OF_SCORING),
            *_query_findings(queries, scale.threshold, max(metric.k for metric in metrics)),
            *_unjudged_hits(judged_share, metrics[0].k),
        ],
        failures=failures,
        missing_documents=rankings.missing_documents,
        documents=dict(rankings.documents),
        digests=dict(rankings.digests),
        queries=queries,
    )


def _fingerprint(value: object) -> str:
    text = orjson.dumps(value, default=list, option=orjson.OPT_SORT_KEYS | orjson.OPT_NON_STR_KEYS)
    return sha256(text).hexdigest()[:16]


def _judgments_fingerprint(query_set: QuerySet, scale: GradeScale) -> str:
    reading = scale.threshold, scale.maximum, scale.ignore_unlabeled, scale.unknown_doc_rating
    parts = [reading, {case.id: case.ratings for case in query_set.cases}]
    weights = {case.id: case.weight for case in query_set.cases if case.weight is not None}
    return _fingerprint([*parts, weights] if weights else parts)


def _search_fingerprint(query_set: QuerySet, rankings: Rankings) -> str:
    """Of how queries are asked. Adding a case that is asked like the others changes the judgments, not this."""
    if (search := rankings.search) is None:
        return ""
    unset = {name for name in _OPTIONAL_SETTINGS if not getattr(search, name)}
    cases = [] if search.function else query_set.cases
    own = {case.id: [case.request, case.template] for case in cases if case.request or case.template}
    return _fingerprint([search.model_dump(exclude={"summary_fields", *unset}), own])


def _query_findings(queries: Mapping[str, QueryResult], threshold: float, depth: int) -> Iterator[Finding]:
    items = queries.items()
    unjudged = [id_ for id_, query in items if not query.grades]
    if len(unjudged) < len(queries):  # a suite of queries alone is meant to be so
        yield from about_queries("unjudged_queries", unjudged, "without any judgment, left out of the means")
    yield from about_queries(
        "nothing_relevant",
        [id_ for id_, query in items if query.grades and max(query.grades.values()) < threshold],
        f"with no document graded {threshold:g} or more, so nothing relevant can be found",
    )
    yield from about_queries("no_hits", [id_ for id_, query in items if not query.hits], "with no hits")
    yield from about_queries(
        "ties",
        [id_ for id_, query in items if query.tied],
        "whose first relevant hit ties with another, so that its rank can move without any real change",
    )
    unstable = [id_ for id_, query in items if query.unstable]
    yield from about_queries("unstable", unstable, "ranked differently by two searches")
    sizes = {id_: query.size for id_, query in items if query.size is not None and query.size < depth}
    yield from about_queries(
        "cut_by_size",
        sizes,
        f"cut short by the request's own size of {min(sizes.values(), default=0)}, as users see it, "
        f"though the metrics look at {depth} hits",
    )


def _unjudged_hits(judged_share: float | None, k: int) -> Iterator[Finding]:
    if judged_share is not None and judged_share < 1:
        advice = " `rankcheck unrated` lists them for judging." if judged_share < _THINLY_JUDGED else ""
        share = min(max(1 - judged_share, 0.001), 0.999 if judged_share else 1)
        message = f"{share:.1%} of the top {k} hits have no judgment, and count as not relevant.{advice}"
        yield Finding(code="unjudged_hits", message=message)
