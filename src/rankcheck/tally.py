"""From rankings to a finished run: scores, means, what the hits alone reveal, and the rules that need no baseline."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from hashlib import sha256
from math import fsum
from typing import Any

import orjson

from rankcheck.findings import Finding
from rankcheck.run import BrokenRule, Failure, QueryResult, Run
from rankcheck.scoring.formulas import count_judged, first_relevant, judge
from rankcheck.suite.model import Case, Yardstick
from rankcheck.wording import count, quoted, some

# Means are sums of floats: a score that equals its floor must not miss it by rounding.
ROUNDING = 1e-12
# Below this share of judged hits, a score says more about the judgments than about the search.
_THINLY_JUDGED = 0.5


def query_result(case: Case, hits: list[str], hit_scores: list[float | None]) -> QueryResult:
    return QueryResult(
        case.query,
        case.ratings,
        hits,
        hit_scores,
        tags=case.tags,
        expect=case.expect,
        params=case.params or None,
        request=case.request,
        template=case.template,
    )


def tally(
    yardstick: Yardstick,
    queries: Mapping[str, QueryResult],
    *,
    failures: Mapping[str, Failure] | None = None,
    findings: Iterable[Finding] = (),
    error: str | None = None,
    **facts: Any,
) -> Run:
    """Score `queries` in place. A case that is in neither them nor `failures` was not measured.

    `facts` are further fields of the run, such as its target.
    """
    scale = yardstick.scale
    run = Run(
        format_version=1,
        name=yardstick.name,
        scores=dict.fromkeys(map(str, yardstick.all_metrics)),
        total=len(yardstick.cases),
        error=error,
        relevant_rating_threshold=scale.threshold,
        maximum_relevance=scale.maximum,
        ignore_unlabeled=scale.ignore_unlabeled,
        unknown_doc_rating=scale.unknown_doc_rating,
        gate=yardstick.gate,
        queries={},
        **facts,
    )
    unmeasured = Failure(type="not_measured", reason=error or "not measured")
    for case in yardstick.cases:
        if case.id in queries:
            run.queries[case.id] = queries[case.id]
        else:
            failure = (failures or {}).get(case.id, unmeasured)
            run.failures[case.id] = failure.model_copy(update={"text": case.query, "tags": case.tags})
    _score(run)
    run.judgments_fingerprint = _fingerprint([scale, {case.id: case.ratings for case in yardstick.cases}])
    run.search_fingerprint = _search_fingerprint(run, yardstick.cases)
    run.findings = [*yardstick.findings, *findings, *_findings(run)]
    run.broken_rules = [*_broken_floors(run), *_broken_expectations(run)]
    run.complete = not run.failures and error is None
    run.passed = run.complete and not run.broken_rules
    return run


def mean_score(queries: Iterable[QueryResult], metric: str) -> float | None:
    scores = [query.scores[metric] for query in queries if query.scores]
    return fsum(scores) / len(scores) if scores else None


def _score(run: Run) -> None:
    metrics, scale, k = {str(metric): metric for metric in run.metrics}, run.scale, run.headline.k
    depths = {metric.k for metric in metrics.values()}
    judged = returned = 0
    for query in run.queries.values():
        query.scores, query.first_relevant, query.tied = {}, None, False
        if not query.grades:
            continue
        tops = {depth: judge(query.top(depth), query.grades) for depth in depths}
        known = query.grades.values()
        query.scores = {name: metric.score(tops[metric.k], known, scale) for name, metric in metrics.items()}
        query.first_relevant = first_relevant(tops[k], scale.threshold)
        query.tied = _first_relevant_ties(query, scale.threshold, k)
        judged += count_judged(tops[k])
        returned += len(tops[k])
        run.evaluated += 1
    run.scores = {name: mean_score(run.queries.values(), name) for name in metrics}
    run.judged_share = judged / returned if returned else None


def _first_relevant_ties(query: QueryResult, threshold: float, k: int) -> bool:
    """Whether another order of equal scores would move the first relevant rank."""
    rank, keys = query.first_relevant, query.hit_sorts or query.hit_scores
    if rank is None or rank > len(keys) or (query.hits_at and query.top(k) != query.hits[:k]):
        return False
    key = keys[rank - 1]
    if key is None or keys.count(key) == 1:
        return False
    equals = (query.grades.get(hit) for hit, other in zip(query.hits, keys, strict=True) if other == key)
    return any(grade is None or grade < threshold for grade in equals)


def _fingerprint(value: object) -> str:
    text = orjson.dumps(value, default=list, option=orjson.OPT_SORT_KEYS | orjson.OPT_NON_STR_KEYS)
    return sha256(text).hexdigest()[:16]


def _search_fingerprint(run: Run, cases: Iterable[Case]) -> str:
    """Of how queries are asked. Adding a case that is asked like the others changes the judgments, not this."""
    if run.search is None:
        return ""
    own = {case.id: [case.request, case.template] for case in cases if case.request or case.template}
    return _fingerprint([run.search.model_dump(exclude={"summary_fields"}), own])


def _findings(run: Run) -> Iterator[Finding]:
    threshold = run.scale.threshold
    tests: dict[str, tuple[Callable[[QueryResult], object], str]] = {
        "unjudged_queries": (lambda query: not query.grades, "without any judgment, left out of the means"),
        "nothing_relevant": (
            lambda query: query.grades and max(query.grades.values()) < threshold,
            f"with no document graded {threshold:g} or more, so nothing relevant can be found",
        ),
        "no_hits": (lambda query: not query.hits, "with no hits"),
        "ties": (
            lambda query: query.tied,
            "whose first relevant hit ties with another, so that its rank can move without any real change",
        ),
        "unstable": (lambda query: query.unstable, "ranked differently by two searches; the second is scored"),
    }
    for code, (applies, phrase) in tests.items():
        if ids := [id_ for id_, query in run.queries.items() if applies(query)]:
            yield Finding(code=code, message=f"{count(len(ids), 'query')} {phrase}: {some(ids)}.", queries=ids)
    if run.judged_share is not None and run.judged_share < 1:
        advice = " `rankcheck unrated` lists them for judging." if run.judged_share < _THINLY_JUDGED else ""
        share = min(max(1 - run.judged_share, 0.001), 0.999 if run.judged_share else 1)
        message = f"{share:.1%} of the top {run.headline.k} hits have no judgment, and count as not relevant.{advice}"
        yield Finding(code="unjudged_hits", message=message)


def _broken_floors(run: Run) -> Iterator[BrokenRule]:
    for tag, metric, floor in run.gate.floors:
        score = mean_score((query for query in run.queries.values() if tag is None or tag in query.tags), metric)
        if score is not None and score >= floor - ROUNDING:
            continue
        subject = metric if tag is None else f"{metric} for tag {quoted(tag)}"
        if score is None:
            message = f"{subject} has no scored query, so it cannot reach its floor of {floor:g}."
        else:
            shown = f"{score:.4f}" if round(score, 4) < floor else repr(score)
            message = f"{subject} is {shown}, below its floor of {floor:g}."
        yield BrokenRule(rule=f"at_least {subject}", message=message)


def _broken_expectations(run: Run) -> Iterator[BrokenRule]:
    for id_, query in run.queries.items():
        if query.expect is None:
            continue
        name = f"Query {quoted(query.text or id_)}"
        for document, worst in query.expect.within.items():
            if document not in query.top(worst):
                found = document in query.hits[worst:]
                place = f"at rank {query.hits.index(document) + 1}" if found else "not there"
                message = f"{name} must have {document} in its top {worst}, and it is {place}."
                yield BrokenRule(rule=f"expect {id_}: {document} within {worst}", message=message)
        for document in query.expect.absent:
            for hits in (query.hits, *(query.hits_at or {}).values()):
                if document in hits:
                    message = f"{name} must not return {document}, and it is at rank {hits.index(document) + 1}."
                    yield BrokenRule(rule=f"expect {id_}: {document} absent", message=message)
                    break
