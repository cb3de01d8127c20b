"""What both ways of searching share: bounded batches, retries, and turning hits into rankings."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from math import isfinite

import orjson

from rankcheck.api.errors import EngineError
from rankcheck.cluster.batch_retry import Answers, BatchRetry
from rankcheck.cluster.connection import Connection
from rankcheck.cluster.hits import Hits, Place, judged_id
from rankcheck.cluster.locator import Locations
from rankcheck.cluster.searches import CaseSearch
from rankcheck.cluster.throttle import Limits, RateLimiter, in_parallel
from rankcheck.errors import ClusterError
from rankcheck.memory import collecting_rarely
from rankcheck.progress import Progress
from rankcheck.runs.rankings import Failure, Ranking, Rankings
from rankcheck.runs.searcher import INTERRUPTED, SearchInterrupted
from rankcheck.suite.model import Case, Suite

_BYTES_PER_RATING = 60
# Besides its index's name and its id.
_BYTES_PER_HIT = 150


@dataclass
class SearchPlan:
    """A suite, ready to be sent."""

    connection: Connection
    limits: Limits
    suite: Suite
    searches: Mapping[str, CaseSearch]
    locations: Locations
    size_dependent: set[str]  # the cases that are searched once for each k
    depths: list[int]
    places: dict[str, Place] = field(default_factory=dict)  # of the hits, where their ids do not tell

    def place(self, id_: str) -> Place:
        return self.places.get(id_) or self.locations.place(id_)


class BatchSearcher(ABC):
    """A `Searcher` that asks for many cases in each call."""

    def __init__(self, plan: SearchPlan) -> None:
        self.plan = plan
        ids = [id_ for case in plan.suite.cases[:100] for id_ in case.ratings]
        self._names_length = max(map(len, plan.locations.indices)) + max(map(len, ids), default=0)

    @abstractmethod
    def ask(self, size: int, searches: Sequence[CaseSearch], gently: bool) -> Answers:
        """One call for the top `size` hits of each search."""

    @collecting_rarely()
    def search(self, cases: Sequence[Case], progress: Progress, step: str = "Searching") -> Rankings:
        searches = [self.plan.searches[case.id] for case in cases]
        queries: dict[str, Ranking] = {}
        failures = {search.case.id: _failure(search.failure) for search in searches if search.failure}
        found = Rankings(queries, failures, depth=self.plan.depths[0])
        limiter = RateLimiter(self.plan.limits.max_qps)
        batches = self._batches([search for search in searches if not search.failure])
        try:
            progress(step, 0, len(cases))
            for outcomes in in_parallel(
                partial(self._rank, BatchRetry(limiter)), batches, self.plan.limits.concurrency
            ):
                errors = {id_: error for id_, error in outcomes.items() if isinstance(error, EngineError)}
                queries |= {id_: ranking for id_, ranking in outcomes.items() if isinstance(ranking, Ranking)}
                failures |= {id_: _failure(error) for id_, error in errors.items()}
                progress(step, len(queries) + len(failures), len(cases))
                _stop_if_unwell(list(errors.values()), len(outcomes))
        except ClusterError as error:
            return replace(found, error=str(error))
        except KeyboardInterrupt:
            raise SearchInterrupted(replace(found, error=INTERRUPTED)) from None
        finally:
            limiter.stop()
        return found

    def _sizes(self, search: CaseSearch) -> tuple[tuple[int, int], ...]:
        """Each k that it is searched for, the deepest first, and how many hits are fetched for that."""
        depths = self.plan.depths
        if self.plan.suite.distinct:
            return ((depths[0], max(1, depths[0] if search.size is None else search.size)),)
        depths = depths if search.case.id in self.plan.size_dependent else depths[:1]
        return tuple((k, k if search.size is None else max(1, min(k, search.size))) for k in depths)

    def _batches(self, searches: list[CaseSearch]) -> Iterator[list[CaseSearch]]:
        alike: dict[object, list[CaseSearch]] = defaultdict(list)
        for search in searches:
            alike[self._sizes(search)].append(search)
        for group in alike.values():
            answer_bytes = self._sizes(group[0])[0][1] * (_BYTES_PER_HIT + self._names_length)
            yield from self.plan.limits.batches(group, partial(self._bytes, answer_bytes))

    def _bytes(self, answer_bytes: int, search: CaseSearch) -> int:
        """Of its request or its answer, whichever is larger. The node holds all the answers of a call at once."""
        sent = search.body if search.template is None else [search.template.source, search.case.params]
        ratings = len(search.case.ratings) * (_BYTES_PER_RATING + self._names_length)
        return max(answer_bytes, len(orjson.dumps(sent, default=str)) + ratings)

    def _rank(self, retry: BatchRetry, searches: list[CaseSearch]) -> dict[str, Ranking | EngineError]:
        outcomes: dict[str, Ranking | EngineError] = {}
        for k, size in self._sizes(searches[0]):
            answers = retry.answers(partial(self.ask, size), searches)
            for search in searches:
                id_ = search.case.id
                outcomes[id_] = self._outcome(search, answers[id_], k, outcomes.get(id_))
            if not (searches := [search for search in searches if isinstance(outcomes[search.case.id], Ranking)]):
                break
        return outcomes

    def _outcome(
        self, search: CaseSearch, answer: Hits | EngineError, k: int, deeper: Ranking | EngineError | None
    ) -> Ranking | EngineError:
        if isinstance(answer, EngineError):
            return answer
        if strangers := answer.indices - self.plan.locations.indices:
            # After an alias has moved, further hits would make one score out of two indices.
            return EngineError("target_changed", f"the target gained {min(strangers)} during the run")
        ranking = self._ranking(search, answer)
        if search.case.id not in self.plan.size_dependent or self.plan.suite.distinct:
            return ranking
        deepest = deeper if isinstance(deeper, Ranking) else ranking
        return deepest._replace(hits_at={**(deepest.hits_at or {}), k: ranking.hits})

    def _ranking(self, search: CaseSearch, hits: Hits) -> Ranking:
        suite, id_field, depth = self.plan.suite, self.plan.locations.id_field, self.plan.depths[0]
        ids = [id_ for _, id_ in hits.places]
        if id_field:
            pairs = zip(ids, hits.sources, strict=True)
            ids = [judged_id(id_, source, id_field, search.case.ratings) for id_, source in pairs]
        several = len(self.plan.locations.indices) > 1
        for id_, place in zip(ids, hits.places, strict=True) if id_field or several else ():
            self.plan.places.setdefault(id_, place)
        scores = [score if score is None or isfinite(score) else None for score in hits.scores]
        ranking = Ranking(ids, scores, hits.sorts, request=search.body if suite.builder else None)
        if suite.distinct:
            ranking = _first_of_each_id(ranking).first(depth)
        if search.size is not None and search.size < depth:
            ranking = ranking.first(search.size)._replace(size=search.size)
        return ranking


def _first_of_each_id(ranking: Ranking) -> Ranking:
    firsts: dict[str, int] = {}
    for position, id_ in enumerate(ranking.hits):
        firsts.setdefault(id_, position)
    sorts = ranking.sorts and [ranking.sorts[position] for position in firsts.values()]
    scores = [ranking.scores[position] for position in firsts.values()]
    return ranking._replace(hits=list(firsts), scores=scores, sorts=sorts)


def _failure(error: EngineError) -> Failure:
    return Failure(type=error.type, reason=error.reason)


def _stop_if_unwell(errors: list[EngineError], asked: int) -> None:
    if len(errors) == asked > 1 and all(error.may_pass for error in errors):
        raise ClusterError(f"The cluster stays too busy or unwell: {errors[0]}. Check its health, and run again.")
