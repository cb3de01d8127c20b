"""The rules that need no baseline: floors, and what single cases expect."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from rankcheck.runs.run import QueryResult, mean_score
from rankcheck.suite.rules import Gate
from rankcheck.wording import quoted

# Means are sums of floats: a score that equals its limit must not miss it by rounding.
ROUNDING = 1e-12


class RuleOutcome(NamedTuple):
    rule: str  # the same whether or not it holds
    breach: str | None  # a sentence, if it is broken


def metric_of_tag(metric: str, tag: str | None) -> str:
    return metric if tag is None else f"{metric} for tag {quoted(tag)}"


def check_rules(gate: Gate, queries: Mapping[str, QueryResult]) -> Iterator[RuleOutcome]:
    for tag, metric, floor in gate.floors:
        score = mean_score([query for query in queries.values() if tag is None or tag in query.tags], metric)
        subject = metric_of_tag(metric, tag)
        yield RuleOutcome(f"at_least {subject}", _below_floor(subject, score, floor))
    for id_, query in queries.items():
        if query.expect is None:
            continue
        name = f"Query {quoted(query.text or id_)}"
        for document, worst in query.expect.within.items():
            yield RuleOutcome(f"expect {id_}: {document} within {worst}", _too_low(name, query, document, worst))
        for document in query.expect.absent:
            yield RuleOutcome(f"expect {id_}: {document} absent", _returned(name, query, document))


def _below_floor(subject: str, score: float | None, floor: float) -> str | None:
    if score is None:
        return f"{subject} has no scored query, so it cannot reach its floor of {floor:g}."
    if score >= floor - ROUNDING:
        return None
    shown = f"{score:.4f}" if round(score, 4) < floor else repr(score)
    return f"{subject} is {shown}, below its floor of {floor:g}."


def _too_low(name: str, query: QueryResult, document: str, worst: int) -> str | None:
    if document in query.top(worst):
        return None
    place = f"at rank {query.hits.index(document) + 1}" if document in query.hits[worst:] else "not there"
    return f"{name} must have {document} in its top {worst}, and it is {place}."


def _returned(name: str, query: QueryResult, document: str) -> str | None:
    for hits in (query.hits, *(query.hits_at or {}).values()):
        if document in hits:
            return f"{name} must not return {document}, and it is at rank {hits.index(document) + 1}."
    return None
