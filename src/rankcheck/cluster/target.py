"""What lies behind the name that a user searches. Every call addresses that name: a key may be allowed no other."""

from collections.abc import Mapping
from typing import Any

from rankcheck.cluster.connection import BUSY_STATUSES, Connection
from rankcheck.cluster.shards import whole_search
from rankcheck.errors import ClusterError, RefusedError
from rankcheck.runs.target import IndexState, Target
from rankcheck.wording import quoted

Fields = dict[str, set[str]]
_RANKING_SETTINGS = ("query", "sort", "knn", "default_pipeline", "final_pipeline")


def capabilities(
    connection: Connection, name: str, fields: str = "*", options: Mapping[str, str] | None = None
) -> tuple[list[str], Fields]:
    """The concrete indices, and each field's types. This much works with only the `read` privilege."""
    try:
        answer = connection.call("GET", name, "_field_caps", params={"fields": fields, **(options or {})})
    except RefusedError as error:
        if error.type not in ("index_not_found_exception", "index_closed_exception"):
            raise
        message = f"{quoted(name)} cannot be searched: {error.reason}. Check the suite's `index`, or `index=`."
        raise RefusedError(message, error.status, error.type, error.reason) from None
    if not isinstance(answer, dict) or "fields" not in answer:
        raise ClusterError(f"{connection.transport.name} does not answer as Elasticsearch does. Check the URL.")
    if not answer.get("indices"):
        message = f"{quoted(name)} matches no open index that you may read. Check the name and your privileges."
        raise RefusedError(message, 404, "no_matching_index", "no index matches")
    return sorted(answer["indices"]), {field: set(types) for field, types in answer["fields"].items()}


def if_allowed(connection: Connection, *path: str, body: Any = None) -> Any:
    """The answer to a call that only informs, or None where it is refused."""
    try:
        return connection.call("GET" if body is None else "POST", *path, body=body)
    except RefusedError as error:
        if error.status in BUSY_STATUSES:
            raise
        return None


def count_documents(connection: Connection, target: Target) -> tuple[dict[str, int], int]:
    """The documents of each index that show through the target, and the number of shards."""
    body: dict[str, Any] = {"size": 0, "track_total_hits": True}
    if len(target.indices) > 1:
        body["aggs"] = {"indices": {"terms": {"field": "_index", "size": len(target.indices) + 1}}}
    answer = whole_search(connection, target, body)
    if "aggregations" in answer:
        counts = {bucket["key"]: bucket["doc_count"] for bucket in answer["aggregations"]["indices"]["buckets"]}
    else:
        counts = dict.fromkeys(target.indices, answer["hits"]["total"]["value"])
    return counts, answer["_shards"]["total"]


def describe(connection: Connection, name: str, indices: list[str]) -> Target:
    definitions = if_allowed(connection, name) or {}
    target = Target(name=name, indices={index: _state(definitions.get(index)) for index in indices})
    if version := (if_allowed(connection) or {}).get("version"):
        product = "OpenSearch" if version.get("distribution") == "opensearch" else "Elasticsearch"
        target.engine = f"{product} {version['number']}"
    counts, target.shards = count_documents(connection, target)
    target.documents = sum(counts.values())
    for index, state in target.indices.items():
        state.documents = counts.get(index, 0)
    return target


def has_active_replicas(connection: Connection, target: Target) -> bool:
    if not any(state.replicas for state in target.indices.values()):
        return False
    health = if_allowed(connection, "_cluster", "health", target.name)
    return health is None or health["active_shards"] > health["active_primary_shards"]


def count_refreshes(connection: Connection, target: Target) -> int | None:
    """No write shows in a search without one. None where the cluster does not tell."""
    statistics = if_allowed(connection, target.name, "_stats", "refresh") or {}
    refreshes: int | None = statistics.get("_all", {}).get("total", {}).get("refresh", {}).get("external_total")
    return refreshes


def _state(definition: dict[str, Any] | None) -> IndexState:
    if not definition or not (definition.get("settings") or definition.get("mappings")):
        return IndexState()
    settings = definition.get("settings", {}).get("index", {})  # Serverless may give none beside a mapping
    return IndexState(
        uuid=settings.get("uuid"),
        shards=settings.get("number_of_shards"),
        replicas=settings.get("number_of_replicas"),
        mappings=definition.get("mappings", {}),
        analysis=settings.get("analysis", {}),
        similarity=settings.get("similarity", {}),
        settings={key: settings[key] for key in _RANKING_SETTINGS if settings.get(key, "_none") != "_none"},
        search_pipeline=settings.get("search", {}).get("default_pipeline"),
    )
