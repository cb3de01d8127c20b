"""Read the documents of an index, in pages that a node can afford."""

from collections.abc import Generator
from contextlib import suppress
from typing import Any

from rankcheck.cluster.client import Cluster
from rankcheck.cluster.shards import shard_failure
from rankcheck.cluster.throttle import MAX_BATCH_BYTES
from rankcheck.errors import ClusterError, RefusedError
from rankcheck.workflows.trial.definitions import Body, Definition
from rankcheck.workflows.trial.documents import BATCH_DOCUMENTS, Document

# Since Elasticsearch 9.2, a search leaves these out of `_source` unless it asks for them.
VECTOR_TYPES = frozenset({"dense_vector", "sparse_vector", "rank_vectors"})
_SAMPLE_SIZES = (1, 10, 100)
_KEEP_ALIVE = "10m"


class IndexReader:
    """The documents of the concrete `index` that show through `target`, which may be a filtered alias."""

    def __init__(self, cluster: Cluster, target: str, index: str, definition: Definition) -> None:
        self.target, self.query = target, {"term": {"_index": index}}
        self._cluster = cluster
        has_vectors = any(options.get("type") in VECTOR_TYPES for options in definition.layout.fields.values())
        # A default search pipeline could filter the hits, or rewrite their sources.
        self._options: Body = {"search_pipeline": {}} if definition.settings.get("search.default_pipeline") else {}
        self._source: Body = {"_source": {"exclude_vectors": False}} if has_vectors else {}

    def page_size(self) -> int:
        """How many documents fit in a page, to judge by the largest of a sample. A scroll cannot change its size."""
        size, largest = BATCH_DOCUMENTS, 1
        for seed, wanted in enumerate(_SAMPLE_SIZES):
            shuffled = {"function_score": {"query": self.query, "random_score": {"seed": seed, "field": "_seq_no"}}}
            page = self._search({"query": shuffled, "size": min(wanted, size)})
            largest = max([largest, *(document.size for document in self._documents(page))])
            size = max(1, min(BATCH_DOCUMENTS, MAX_BATCH_BYTES // largest))
        return size

    def scroll(self, size: int) -> Generator[Document, None, None]:
        page = self._search({"query": self.query, "size": size, "sort": ["_doc"]}, {"scroll": _KEEP_ALIVE})
        try:
            while documents := self._documents(page):
                yield from documents
                body = {"scroll": _KEEP_ALIVE, "scroll_id": page["_scroll_id"]}
                page = self._cluster.call("POST", "_search", "scroll", body=body, retry=False)  # a retry skips a page
        finally:
            with suppress(ClusterError):
                self._cluster.call("DELETE", "_search", "scroll", body={"scroll_id": page["_scroll_id"]}, retry=False)

    def count_having(self, fields: list[str]) -> dict[str, int]:
        """How many documents have a value in each field."""
        filters = {field: {"exists": {"field": field}} for field in fields}
        page = self._search({"query": self.query, "size": 0, "aggs": {"fields": {"filters": {"filters": filters}}}})
        self._check_whole(page)
        return {field: bucket["doc_count"] for field, bucket in page["aggregations"]["fields"]["buckets"].items()}

    def _search(self, body: Body, params: Body | None = None) -> Any:
        try:
            whole = body | self._options | self._source
            return self._cluster.call("POST", self.target, "_search", body=whole, params=params)
        except RefusedError as error:
            if not (error.status == 400 and self._source):
                raise
        self._source = {}  # an engine that does not know the option leaves no vectors out
        return self._search(body, params)

    def _documents(self, page: Body) -> list[Document]:
        self._check_whole(page)
        return [Document(hit["_id"], hit.get("_source", {}), hit.get("_routing")) for hit in page["hits"]["hits"]]

    def _check_whole(self, page: Body) -> None:
        if cause := shard_failure(page):
            raise ClusterError(f"{self.target} cannot be read whole: {cause}. Check its health, and run again.")
