"""What `_rank_eval` cannot take in a search body."""

from collections.abc import Mapping
from typing import Any

FORBIDDEN_KEYS = ("aggs", "aggregations", "suggest", "highlight", "explain", "profile")


def body_problem(body: Mapping[str, Any]) -> str | None:
    """Why this body would hang the call or falsify its ranks, if it would."""
    if body.get("stored_fields") in ("_none_", ["_none_"]):
        return '"stored_fields": "_none_" hides the ids of hits, and the server never answers. Remove it.'
    if body.get("from") not in (None, 0, "0"):
        return f'"from": {body["from"]} skips the best hits, and ranks would restart at 1. Remove it, or make it 0.'
    if body.get("search_after"):
        return '"search_after" skips the best hits, and ranks would restart at 1. Remove it.'
    return None
