"""A close look at some of a run's searches: variants of them, documents and tokens. What is refused is left out."""

from bisect import bisect_right
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import accumulate
from typing import Any, NamedTuple, TypeVar

import orjson

from rankcheck.api.errors import EngineError
from rankcheck.cluster.connection import Connection
from rankcheck.cluster.hits import Place, ids_in, judged_id
from rankcheck.cluster.locator import DocumentLocator
from rankcheck.cluster.msearch import SearchCall, msearch_answers
from rankcheck.cluster.searches import Renderer
from rankcheck.cluster.summaries import fetch_summaries
from rankcheck.cluster.target import capabilities
from rankcheck.cluster.throttle import MAX_BATCH_BYTES, Limits, RateLimiter, in_parallel
from rankcheck.errors import RefusedError
from rankcheck.progress import Progress, silently
from rankcheck.runs.rankings import Summary
from rankcheck.runs.run import Run

MAX_ANALYZE_CALLS = 60
# A call may give 10,000 tokens.
_CHARACTERS_PER_CALL = 40_000
# An explanation may be of any size, so the first call asks for few, and later ones go by the largest seen.
_FIRST_CALL_SEARCHES = 8
_LEAST_EXPLANATION_BYTES = 20_000
_BYTES_PER_HIT = 200

Body = dict[str, Any]
Key = TypeVar("Key", bound=Hashable)


class Token(NamedTuple):
    term: str
    word: str  # as the text spells it
    span: range


class Probe(NamedTuple):
    """A body to send with the routing and options of this query."""

    query_id: str
    body: Body


class Hit(NamedTuple):
    id: str  # as the query's judgments know it
    all_ids: list[str]  # an id_field may hold several
    index_name: str
    score: float | None
    sort: list[Any] | None
    explanation: Body | None
    matched_queries: Collection[str]


class Answer(NamedTuple):
    hits: list[Hit]
    total: int | None


class Inspector:
    def __init__(self, connection: Connection, limits: Limits, run: Run, ids: Collection[str]) -> None:
        """`ids` are the queries of the run that will be looked at."""
        assert run.target and run.search
        self._connection, self._target, self._id_field = connection, run.target, run.search.id_field
        renderer = Renderer(connection, run.search, piped=run.target.has_search_pipeline)
        searches = renderer.render([run.queries[id_].case(id_) for id_ in ids], limits.concurrency, silently)
        self._searches = {search.case.id: search for search in searches}
        self.bodies = {search.case.id: search.body for search in searches if search.body is not None}
        self._limits, self._limiter = limits, RateLimiter(limits.max_qps)
        self._analyze_calls = 0
        self.analysis_lacking = False
        self.refusals: dict[str, EngineError] = {}  # by query id

    @cached_property
    def _locator(self) -> DocumentLocator:
        fields = capabilities(self._connection, self._target.name)[1]
        return DocumentLocator(self._connection, self._target, fields, self._id_field)

    def only(self, ids: Collection[str]) -> Body | None:
        """A query for the documents with these judged ids. None if the id_field cannot be searched."""
        return self._locator.query(list(ids))

    def places(self, ids: Collection[str]) -> dict[str, Place] | None:
        """Of those judged ids that the target holds. None if it cannot be told."""
        locations = self._locator.locate(ids, silently)
        if locations.missing is None:
            return None
        return {id_: locations.place(id_) for id_ in ids if id_ not in locations.missing}

    def sources(self, ids: Collection[str], fields: Collection[str]) -> dict[str, Summary]:
        """These source fields of each document that is there, by their dotted names."""
        return dict(fetch_summaries(self._locator, self.places(ids) or {}, sorted(fields), silently))

    def search(
        self, probes: Mapping[Key, Probe], *, pooled: bool = False, step: str = "", progress: Progress = silently
    ) -> dict[Key, Answer]:
        """`pooled` scores by the term statistics of all shards."""
        if not probes:
            return {}
        source = [self._locator.id_field] if self._locator.id_field else False
        pooling = {"search_type": "dfs_query_then_fetch"} if pooled else {}
        calls = {
            key: SearchCall({**self._searches[id_].options, **pooling}, {**body, "_source": source})
            for key, (id_, body) in probes.items()
        }
        found: dict[Key, Answer] = {}
        for key, answer in self._answers(calls):
            id_ = probes[key].query_id
            if isinstance(answer, EngineError):
                self.refusals[id_] = answer
                continue
            total = answer["hits"].get("total", {}).get("value")
            found[key] = Answer([self._hit(hit, id_) for hit in answer["hits"]["hits"]], total)
            if step:
                progress(step, len(found), len(calls))
        return found

    def _answers(self, calls: Mapping[Key, SearchCall]) -> Iterator[tuple[Key, Body | EngineError]]:
        largest = 0

        def weigh(key: Key) -> int:
            body = calls[key].body
            if not body.get("explain"):
                return max(len(orjson.dumps(body)), int(body["size"]) * _BYTES_PER_HIT)
            return max(largest, _LEAST_EXPLANATION_BYTES) if largest else MAX_BATCH_BYTES // _FIRST_CALL_SEARCHES

        def ask(keys: list[Key]) -> list[tuple[Key, Body | EngineError]]:
            nonlocal largest
            self._limiter.wait(len(keys))
            answers = msearch_answers(self._connection, self._target.name, [calls[key] for key in keys])
            for position, (key, answer) in enumerate(zip(keys, answers, strict=True)):
                if isinstance(answer, EngineError) and answer.may_pass:
                    self._limiter.wait(1)
                    [answers[position]] = msearch_answers(self._connection, self._target.name, [calls[key]], True)
                elif isinstance(answer, dict) and calls[key].body.get("explain"):
                    largest = max(largest, len(orjson.dumps(answer)))
            return list(zip(keys, answers, strict=True))

        for batch in in_parallel(ask, self._limits.batches(calls, weigh), self._limits.concurrency):
            yield from batch

    def _hit(self, hit: Body, query_id: str) -> Hit:
        known_as = hit["_id"], hit.get("_source"), self._locator.id_field
        return Hit(
            judged_id(*known_as, self._searches[query_id].case.ratings),
            ids_in(*known_as),
            hit["_index"],
            None if hit.get("_score") is None else float(hit["_score"]),
            hit.get("sort"),
            hit.get("_explanation"),
            hit.get("matched_queries", ()),
        )

    def tokens(self, index: str | None, analyzer: Body, texts: Collection[str]) -> dict[str, list[Token]]:
        """`analyzer` holds the options of `_analyze`. Without an index, they must be built in or spelt out."""
        path = [] if index is None else [index if len(self._target.indices) > 1 else self._target.name]
        pending: list[list[str]] = [[]]
        for text in texts:
            if pending[-1] and sum(map(len, pending[-1])) + len(text) > _CHARACTERS_PER_CALL:
                pending.append([])
            pending[-1].append(text)
        found: dict[str, list[Token]] = {}
        while pending and pending[-1] and self._analyze_calls < MAX_ANALYZE_CALLS:
            part = pending.pop()
            self._analyze_calls += 1
            try:
                tokens = self._connection.call("POST", *path, "_analyze", body=analyzer | {"text": part})["tokens"]
                found |= _by_text(part, tokens)
            except RefusedError as error:
                if "max_token_count" not in error.reason:
                    break
                pending += [part[: len(part) // 2], part[len(part) // 2 :]] if len(part) > 1 else []
        self.analysis_lacking |= len(found) < len(texts)
        return found


def _by_text(texts: Sequence[str], tokens: list[Body]) -> dict[str, list[Token]]:
    """Offsets count UTF-16 units, and run on from one text to the next with a gap of one."""
    units = [text.encode("utf-16-le") + b" \0" for text in texts]
    joined, starts = b"".join(units), [0, *accumulate(map(len, units[:-1]))]
    found: dict[str, list[Token]] = {text: [] for text in texts}
    for token in tokens:
        start, end = 2 * token["start_offset"], 2 * token["end_offset"]
        position = bisect_right(starts, start) - 1
        span = range(start - starts[position], end - starts[position])
        found[texts[position]].append(Token(token["token"], joined[start:end].decode("utf-16-le", "replace"), span))
    return found
