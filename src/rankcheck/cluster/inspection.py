"""A close look at a few searches: deep rankings, explanations, documents and tokens. What is refused is left out."""

from bisect import bisect_right
from collections.abc import Collection, Mapping, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

from rankcheck.cluster.binding import Binder
from rankcheck.cluster.connection import Connection
from rankcheck.cluster.load import Limits, Pace, silently
from rankcheck.cluster.persistence import Hits
from rankcheck.cluster.shards import shortfall, whole_search
from rankcheck.cluster.sources import ids_in
from rankcheck.cluster.target import capabilities, if_allowed
from rankcheck.errors import RefusedError
from rankcheck.run import Target
from rankcheck.suite.model import Suite

MAX_ANALYZE_CALLS = 60
_SEARCHES_PER_CALL = 25
# A call may give 10,000 tokens.
_CHARACTERS_PER_CALL = 40_000

Body = dict[str, Any]


class Token(NamedTuple):
    term: str
    word: str  # as the text spells it
    span: range


class Inspector:
    def __init__(self, connection: Connection, limits: Limits, suite: Suite, target: Target) -> None:
        self._connection, self._suite, self._target = connection, suite, target
        self._limits, self._pace = Limits(_SEARCHES_PER_CALL, 1, limits.max_qps), Pace(limits.max_qps)
        self._analyze_calls = 0
        self.analysis_lacking = False

    def documents(self, ids: Collection[str], fields: Collection[str] = ()) -> dict[str, Body] | None:
        """The hit of each judged id that the target holds, with these source fields. None if it cannot be told."""
        binder = Binder(self._connection, self._target, capabilities(self._connection, self._target.name)[1])
        binding = binder.bind(ids, self._suite.id_field, silently)
        if binding.missing is None:
            return None
        places = {binding.place(id_): id_ for id_ in ids if id_ not in binding.missing}
        query = {"ids": {"values": [id_ for _, id_ in places]}}
        size = min(len(places) * len(self._target.indices), 10_000)
        body = {"query": query, "size": size, "_source": sorted(fields) or False}
        hits = whole_search(self._connection, self._target, body)["hits"]["hits"]
        return {places[place]: hit for hit in hits if (place := (hit["_index"], hit["_id"])) in places}

    def rankings(
        self, bodies: Mapping[str, Body], size: int, *, pooled: bool = False
    ) -> dict[str, list[tuple[str, Any]]]:
        """Each hit's judged id, and what it is ordered by. `pooled` scores by the term statistics of all shards."""
        id_field = None if self._suite.id_field == "_id" else self._suite.id_field
        fetch = {"size": size, "_source": [id_field] if id_field else False}
        found = self._search({key: body | fetch for key, body in bodies.items()}, pooled)
        return {
            key: [((ids_in(hit, id_field) or [hit["_id"]])[0], hit.get("sort") or hit["_score"]) for hit in hits]
            for key, hits in found.items()
        }

    def explanations(self, asked: Mapping[str, tuple[Body, Body]]) -> dict[str, Body | None]:
        """For a body and a document's hit: how it is scored, or None if it does not match."""
        bodies = {}
        for key, (body, hit) in asked.items():
            # Unlike a filter in the query, this changes no score; unlike `_explain`, it works through any alias.
            only = [{"ids": {"values": [hit["_id"]]}}, {"term": {"_index": hit["_index"]}}]
            only += [body["post_filter"]] if "post_filter" in body else []
            bodies[key] = body | {"post_filter": {"bool": {"filter": only}}, "explain": True, "_source": False}
        return {key: hits[0].get("_explanation", {}) if hits else None for key, hits in self._search(bodies).items()}

    def _search(self, bodies: Mapping[str, Body], pooled: bool = False) -> dict[str, Hits]:
        search_type = "dfs_query_then_fetch" if pooled else self._suite.search_type
        header, found = {"search_type": search_type} if search_type else {}, {}
        for keys in self._limits.batches(bodies, lambda key: 0):
            self._pace.wait(len(keys))
            lines = [line for key in keys for line in (header, bodies[key])]
            answer = if_allowed(self._connection, self._target.name, "_msearch", body=lines) or {"responses": []}
            for key, response in zip(keys, answer["responses"], strict=False):
                if not shortfall(response):
                    found[key] = response["hits"]["hits"]
        return found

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
