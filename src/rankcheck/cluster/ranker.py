"""From a batch of searches to their confirmed rankings."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from rankcheck.api.causes import Cause
from rankcheck.cluster.asking import Asker
from rankcheck.cluster.persistence import Answers, Hits, Persistence
from rankcheck.cluster.searches import CaseSearch
from rankcheck.cluster.sources import flattened, ids_in
from rankcheck.run import QueryResult
from rankcheck.suite.model import Case
from rankcheck.tally import query_result

# Stands before the `_id` of a hit that has no value in the suite's id_field, so that no judgment matches by chance.
NO_ID = "_id:"


@dataclass
class Rankings:
    queries: dict[str, QueryResult] = field(default_factory=dict)
    failures: dict[str, Cause] = field(default_factory=dict)
    documents: dict[str, dict[str, Any]] = field(default_factory=dict)


@dataclass(frozen=True)
class Ranker:
    askers: Sequence[Asker]  # one per distinct k, the deepest first
    size_dependent: set[str]  # the cases that need them all
    confirm: bool
    persistence: Persistence

    def rank(self, searches: list[CaseSearch]) -> Rankings:
        found = Rankings()
        for asker in self.askers:
            answers, unstable = self._confirmed(asker, searches)
            for search in searches:
                case, answer = search.case, answers[search.case.id]
                if isinstance(answer, Cause):
                    found.queries.pop(case.id, None)
                    found.failures[case.id] = answer
                else:
                    self._record(found, asker, case, answer)
                    found.queries[case.id].unstable |= case.id in unstable
            searches = [one for one in searches if one.case.id in self.size_dependent and one.case.id in found.queries]
            if not searches:
                break
        return found

    def _confirmed(self, asker: Asker, searches: list[CaseSearch]) -> tuple[Answers, set[str]]:
        first = self.persistence.answers(asker.rank_eval, searches)
        answered = [one for one in searches if one.body is not None and isinstance(first[one.case.id], list)]
        if not (self.confirm and answered):
            return first, set()
        second = self.persistence.answers(asker.msearch, answered)
        return first | second, {id_ for id_, answer in second.items() if _order(answer) != _order(first[id_])}

    def _record(self, found: Rankings, asker: Asker, case: Case, hits: Hits) -> None:
        id_field = asker.binding.id_field
        ids = [_judged_id(hit, id_field, case) for hit in hits] if id_field else [hit["_id"] for hit in hits]
        query = found.queries.get(case.id)
        if query is None:
            query = found.queries[case.id] = query_result(case, ids, [_finite(hit.get("_score")) for hit in hits])
            if hits and "sort" in hits[0]:
                query.hit_sorts = [hit.get("sort") for hit in hits]
        if case.id in self.size_dependent:
            query.hits_at = {**(query.hits_at or {}), asker.metric.k: ids}
        if asker.suite.summary_fields:
            for id_, hit in zip(ids, hits, strict=True):
                if id_ not in found.documents:
                    found.documents[id_] = flattened(hit.get("_source", {}))


def _order(answer: Hits | Cause) -> list[tuple[str, str]] | None:
    return None if isinstance(answer, Cause) else [(hit["_index"], hit["_id"]) for hit in answer]


def _finite(score: float | str | None) -> float | None:
    """The engine writes an infinite score as a string."""
    return None if isinstance(score, str) else score


def _judged_id(hit: dict[str, Any], id_field: str, case: Case) -> str:
    ids = ids_in(hit, id_field) or [NO_ID + hit["_id"]]
    return max(ids, key=lambda id_: (id_ in case.ratings, case.ratings.get(id_, 0)))
