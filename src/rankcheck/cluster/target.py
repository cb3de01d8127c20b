"""What lies behind the name that a user searches. Every call addresses that name: a key may be allowed no other."""

from collections.abc import Mapping
from typing import Any

from rankcheck.cluster.connection import BUSY_STATUSES, Connection
from rankcheck.cluster.shards import whole_search
from rankcheck.errors import ClusterError, RefusedError
from rankcheck.run import IndexState, Target
from rankcheck.wording import quoted

Fields = dict[str, set[str]]


def capabilities(
    connection: Connection, name: str, fields: str = "*", options: Mapping[str, str] | None = None
) -> tuple[list[str], Fields]:
    """The concrete indices, and each field's types. This much works with only the `read` privilege."""
    try:
        answer = connection.call("GET", name, "_field_caps", params={"fields": fields, **(options or {})})
    except RefusedError as error:
        if error.type not in ("index_not_found_exception", "index_closed_exception"):
            raise
        message = f"{quoted(name)} cannot be searched: {error.reason}. Check the suite's `index`, or --index."
        raise RefusedError(message, error.status, error.type, error.reason) from None
    if not isinstance(answer, dict) or "fields" not in answer:
        raise ClusterError(f"{connection.transport.name} does not answer as Elasticsearch does. Check the URL.")
    if not answer.get("indices"):
        raise ClusterError(
            f"{quoted(name)} matches no open index that you may read. Check the name and your privileges."
        )
    return sorted(answer["indices"]), {field: set(types) for field, types in answer["fields"].items()}


def if_allowed(connection: Connection, *path: str) -> Any:
    """The answer to a GET that only informs, or None where it is refused."""
    try:
        return connection.call("GET", *path)
    except RefusedError as error:
        if error.status in BUSY_STATUSES:
            raise
        return None


def count_documents(connection: Connection, name: str, indices: list[str]) -> tuple[dict[str, int], int]:
    """The documents of each index that show through `name`, and the number of shards."""
    body: dict[str, Any] = {"size": 0, "track_total_hits": True}
    if len(indices) > 1:
        body["aggs"] = {"indices": {"terms": {"field": "_index", "size": len(indices) + 1}}}
    answer = whole_search(connection, name, body)
    if len(indices) == 1:
        return {indices[0]: answer["hits"]["total"]["value"]}, answer["_shards"]["total"]
    buckets = answer["aggregations"]["indices"]["buckets"]
    return {bucket["key"]: bucket["doc_count"] for bucket in buckets}, answer["_shards"]["total"]


def describe(connection: Connection, name: str, indices: list[str]) -> Target:
    counts, shards = count_documents(connection, name, indices)
    definitions = if_allowed(connection, name) or {}
    version = (if_allowed(connection) or {}).get("version")
    product = "OpenSearch" if version and version.get("distribution") == "opensearch" else "Elasticsearch"
    return Target(
        name=name,
        engine=version and f"{product} {version['number']}",
        documents=sum(counts.values()),
        shards=shards,
        indices={index: _state(definitions.get(index), counts.get(index, 0)) for index in indices},
    )


def _state(definition: dict[str, Any] | None, documents: int) -> IndexState:
    if not definition or not definition.get("settings"):
        return IndexState(documents=documents)
    settings = definition["settings"]["index"]
    return IndexState(
        uuid=settings.get("uuid"),
        documents=documents,
        shards=settings.get("number_of_shards"),
        replicas=settings.get("number_of_replicas"),
        mappings=definition.get("mappings", {}),
        analysis=settings.get("analysis", {}),
        similarity=settings.get("similarity", {}),
        search_pipeline=settings.get("search", {}).get("default_pipeline"),
    )
