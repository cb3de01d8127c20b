"""Several searches in one call. Unlike `_rank_eval`, its answer shows the shards that failed."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from rankcheck.api.errors import EngineError
from rankcheck.cluster.connection import Connection
from rankcheck.cluster.shards import shard_failure
from rankcheck.errors import RefusedError


class SearchCall(NamedTuple):
    options: Mapping[str, str]  # those that `_search` takes in its URL
    body: Mapping[str, Any]


def msearch(
    connection: Connection, target: str, searches: Sequence[SearchCall], gently: bool = False
) -> list[list[dict[str, Any]] | EngineError]:
    """The hits of each search, or why they are not whole."""
    answers = msearch_answers(connection, target, searches, gently)
    return [answer if isinstance(answer, EngineError) else answer["hits"]["hits"] for answer in answers]


def msearch_answers(
    connection: Connection, target: str, searches: Sequence[SearchCall], gently: bool = False
) -> list[dict[str, Any] | EngineError]:
    """The answer to each search, or why it is not whole. `gently` searches one shard at a time."""
    if gently:
        # `_msearch` accepts this option too, but may ignore it.
        one_shard = {"max_concurrent_shard_requests": 1}
        answers = [
            connection.call("POST", target, "_search", body=body, params={**options, **one_shard})
            for options, body in searches
        ]
    else:
        answers = _in_one_call(connection, target, searches)
    return [shard_failure(answer) or answer for answer in answers]


def _in_one_call(connection: Connection, target: str, searches: Sequence[SearchCall]) -> list[Any]:
    """Or in halves, where the server or a proxy finds the call too large."""
    try:
        lines = [line for search in searches for line in search]
        return list(connection.call("POST", target, "_msearch", body=lines)["responses"])
    except RefusedError as error:
        if error.status != 413 or len(searches) == 1:
            raise
    half = len(searches) // 2
    return _in_one_call(connection, target, searches[:half]) + _in_one_call(connection, target, searches[half:])
