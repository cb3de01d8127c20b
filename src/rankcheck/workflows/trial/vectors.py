"""Keep chance out of approximate vector search, whose hits depend on how each segment's graph came to be built."""

from collections.abc import Collection, Sequence
from contextlib import suppress

from rankcheck.errors import InputError, RefusedError
from rankcheck.findings import Finding
from rankcheck.querydsl.fields import SEMANTIC_TYPES
from rankcheck.querydsl.mappings import IndexMapping
from rankcheck.wording import some
from rankcheck.workflows.trial.definitions import Body
from rankcheck.workflows.trial.requests import Requests
from rankcheck.workflows.trial.scratch import Pair

_GRAPH_TYPES = SEMANTIC_TYPES | {"dense_vector", "knn_vector"}


class VectorSearch:
    """`exact` are the vector fields that both sides search exactly, and `approximate` the others that are searched."""

    def __init__(self, current: Requests, proposed: Requests) -> None:
        self._requests = current, proposed
        self.exact: set[str] = set()
        self.approximate: set[str] = set()

    def make_exact_where_unchanged(self, pair: Pair) -> None:
        """Where the trial changes neither a field's graph nor how it is searched, that graph would only add noise."""
        old, new = (scratch.stored_definition().layout for scratch in pair)
        fields = _searched_graphs(self._requests[0], old) | _searched_graphs(self._requests[1], new)
        unchanged: set[str] = set()
        if self._requests[0].knn_tunings == self._requests[1].knn_tunings:
            unchanged = {field for field in fields if _has_same_graph(old.fields.get(field), new.fields.get(field))}
        if unchanged and _recreated_flat(pair, (old, new), unchanged):
            self.exact |= unchanged
            fields -= unchanged
        self.approximate |= fields

    def merge_segments(self, pair: Pair) -> None:
        """Each segment is searched by itself, so the side with more of them would find more neighbours."""
        if not self.approximate:
            return
        for scratch in pair:
            with suppress(RefusedError):  # Serverless merges as it sees fit
                scratch.cluster.call("POST", scratch.name, "_forcemerge", params={"max_num_segments": 1})
            scratch.cluster.call("POST", scratch.name, "_refresh")

    def findings(self) -> list[Finding]:
        findings = []
        if self.exact:
            message = (
                f"Both copies search {some(sorted(self.exact))} exactly, as the trial leaves that vector index as it "
                "is. The live index searches approximately, and may score lower."
            )
            findings.append(Finding(code="exact_vectors", message=message))
        if self.approximate:
            message = (
                f"Each copy has its own approximate index of {some(sorted(self.approximate))}, "
                "so part of a move may be chance."
            )
            findings.append(Finding(code="rebuilt_vectors", message=message))
        return findings


def _searched_graphs(requests: Requests, layout: IndexMapping) -> set[str]:
    """A script reads a vector without its graph, but even a `match` on a semantic field uses one."""
    types = _GRAPH_TYPES if requests.is_approximate else SEMANTIC_TYPES
    return {field for field in requests.fields_in(layout) if layout.fields[field].get("type") in types}


def _has_same_graph(old: Body | None, new: Body | None) -> bool:
    if old is None or new is None:
        return False
    is_indexed = all(side.get("type") == "dense_vector" and side.get("index") for side in (old, new))
    return is_indexed and old.get("index_options") == new.get("index_options")


def _recreated_flat(pair: Pair, layouts: Sequence[IndexMapping], fields: Collection[str]) -> bool:
    """A field's kind of vector index cannot be changed, so the still empty indices are made again."""
    for scratch, layout in zip(pair, layouts, strict=True):
        scratch.delete()
        try:
            scratch.create(_with_flat(layout.mappings or {}, fields))
        except InputError:
            if scratch is pair.proposed:
                raise
            scratch.create()  # `flat` came with Elasticsearch 8.13
            return False
    return True


def _with_flat(node: Body, fields: Collection[str], path: str = "") -> Body:
    if path in fields:
        return node | {"index_options": {"type": "flat"}}
    if "properties" not in node:
        return node
    prefix = f"{path}." if path else ""
    properties = {name: _with_flat(inner, fields, prefix + name) for name, inner in node["properties"].items()}
    return node | {"properties": properties}
