"""The part of a search body that ranks, and what `_rank_eval` cannot take in one."""

from collections.abc import Mapping
from typing import Any

import orjson

from rankcheck.querydsl.placeholders import filler

FORBIDDEN_KEYS = ("aggs", "aggregations", "suggest", "highlight", "explain", "profile")
# They change no ranking, or we set them ourselves. A `timeout` would have partial hits scored.
_DROPPED_KEYS = frozenset({*FORBIDDEN_KEYS, "timeout", "_source", "stored_fields", "track_total_hits"})
# They only add to each hit, by any amount. A search pipeline may rerank by them.
_FETCHED_KEYS = frozenset({"fields", "docvalue_fields", "script_fields"})
_HOLDS_INNER_HITS = frozenset({"nested", "has_child", "has_parent", "collapse", "knn"})


def ranking_part(body: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in body.items() if key not in _DROPPED_KEYS}


def without_fetching(body: Mapping[str, Any]) -> dict[str, Any]:
    """The same search, whose hits are no more than ids and scores."""
    return {key: _without_inner_hits(value, key) for key, value in body.items() if key not in _FETCHED_KEYS}


def _without_inner_hits(node: Any, name: str) -> Any:
    if isinstance(node, list) and node and isinstance(node[0], dict):
        return [_without_inner_hits(item, name) for item in node]
    if not isinstance(node, dict):
        return node
    dropped = "inner_hits" if name in _HOLDS_INNER_HITS else None
    return {key: _without_inner_hits(value, key) for key, value in node.items() if key != dropped}


def declared_size(body: Mapping[str, Any] | str | None, values: Mapping[str, Any] | None = None) -> int | None:
    """The `size` of a body, or of a template that is JSON, where it can be told. `values` fill a placeholder."""
    try:
        size = (orjson.loads(body) if isinstance(body, str) else body or {})["size"]
        size = int(size if values is None else filler(size)(values))
    except (KeyError, TypeError, ValueError):
        return None
    return size if size >= 0 else None


def body_problem(body: Mapping[str, Any]) -> str | None:
    """Why this body would hang the call or falsify its ranks, if it would."""
    if body.get("stored_fields") in ("_none_", ["_none_"]):
        return '"stored_fields": "_none_" hides the ids of hits, and the server never answers. Remove it.'
    if body.get("from") not in (None, 0, "0"):
        return f'"from": {body["from"]} skips the best hits, and ranks would restart at 1. Remove it, or make it 0.'
    if body.get("search_after"):
        return '"search_after" skips the best hits, and ranks would restart at 1. Remove it.'
    return None
