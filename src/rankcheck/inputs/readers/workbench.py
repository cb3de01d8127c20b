"""Judgments of OpenSearch's Search Relevance Workbench, as imported or as fetched."""

from collections.abc import Iterator

from rankcheck.inputs.readers.nodes import Node
from rankcheck.inputs.readers.rows import Query, Row


def stored_objects(root: Node) -> list[Node]:
    """A GET wraps them in search hits."""
    if isinstance(root.value, dict) and isinstance(root.value.get("hits"), dict):
        return [hit.first("_source") for hit in root.first("hits").first("hits").items() if hit.first("_source").value]
    return [root]


def query_text(stored: str) -> str:
    return stored.partition('#{"')[0]


def read_workbench(root: Node) -> Iterator[Row]:
    for stored in stored_objects(root):
        for entry in stored.required("judgmentRatings").items():
            query = Query(None, query_text(entry.required("query").text))
            yield entry.row(query)
            for rating in entry.required("ratings").items():
                yield rating.row(query, rating.required("docId").text, rating.first("rating", "score").text)
