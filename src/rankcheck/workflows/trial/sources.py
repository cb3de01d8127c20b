"""Where a trial's documents and current mapping come from: a live index, or files."""

from collections.abc import Sequence
from typing import Protocol

from rankcheck.cluster.client import Cluster
from rankcheck.errors import InputError, RefusedError
from rankcheck.findings import Finding
from rankcheck.wording import count, some
from rankcheck.workflows.trial.checks import USE_FILES, check_source_holds
from rankcheck.workflows.trial.definitions import Definition
from rankcheck.workflows.trial.documents import Document
from rankcheck.workflows.trial.reading import IndexReader
from rankcheck.workflows.trial.requests import Requests
from rankcheck.workflows.trial.scratch import Pair
from rankcheck.workflows.trial.writing import Writer

MAX_INDICES = 20
_MANY_DELETED = 0.02
_MOST_FIELDS_COUNTED = 100


class Source(Protocol):
    definitions: Sequence[Definition]  # the current ones; each gets a pair of scratch indices
    documents: int
    size: int | None  # in bytes
    findings: Sequence[Finding]

    def announcement(self) -> str: ...

    def applied_pipelines(self, current: Definition) -> list[str]:
        """The ingest pipelines that the documents have been through already."""

    def check(self, current: Definition, proposed: Definition) -> None:
        """Raises if a faithful copy cannot be made."""

    def fill(self, pair: Pair, current: Writer, proposed: Writer) -> None: ...


class FileSource:
    def __init__(self, documents: list[Document], definition: Definition) -> None:
        self.definitions: Sequence[Definition] = [definition]
        self.documents, self._documents = len(documents), documents
        self.size: int | None = None
        self.findings: Sequence[Finding] = []

    def announcement(self) -> str:
        return f"Indexing {count(self.documents, 'document')} twice, under the current mapping and the proposed one."

    def applied_pipelines(self, current: Definition) -> list[str]:
        return []

    def check(self, current: Definition, proposed: Definition) -> None:
        """A file holds whole documents."""

    def fill(self, pair: Pair, current: Writer, proposed: Writer) -> None:
        current.load(self._documents, self.documents)
        if len(rejected := pair.current.rejected) == self.documents:
            raise InputError(
                f"{pair.current.definition.origin}: rejects every document: {next(iter(rejected.values()))}"
            )
        proposed.load(self._documents, self.documents)


class IndexSource:
    """Each concrete index behind `name` is copied by itself, so that each keeps its own term statistics."""

    def __init__(self, cluster: Cluster, name: str, current: Requests, proposed: Requests) -> None:
        self._cluster, self._name, self._current, self._proposed = cluster, name, current, proposed
        self._target = target = cluster.describe(name)
        if len(target.indices) > MAX_INDICES:
            raise InputError(f"{name} has {len(target.indices)} indices; the limit is {MAX_INDICES}. Name fewer.")
        if not target.documents:
            raise InputError(f"{name} holds no searchable document. Load and refresh it, or name another.")
        described = cluster.call("GET", name)
        self.definitions: Sequence[Definition] = [Definition.of_index(one, described[one]) for one in target.indices]
        self.documents = target.documents
        self.size, deleted = self._size_and_deleted()
        aliases = [described[index].get("aliases", {}) for index in target.indices]
        is_filtered = any(known.get(part, {}).get("filter") for known in aliases for part in name.split(","))
        self.findings: Sequence[Finding] = self._unlike_live(is_filtered, deleted)

    def _size_and_deleted(self) -> tuple[int | None, int]:
        try:
            primaries = self._cluster.call("GET", self._name, "_stats", "docs,store")["_all"]["primaries"]
        except RefusedError:
            return None, 0
        return primaries["store"]["size_in_bytes"], primaries["docs"]["deleted"]

    def _unlike_live(self, is_filtered: bool, deleted: int) -> list[Finding]:
        uncounted = {}
        if is_filtered:
            uncounted["baseline_copied"] = "the documents that its filter hides"
        if deleted > _MANY_DELETED * self.documents:
            uncounted["deleted_documents"] = count(deleted, "deleted document")
        return [
            Finding(
                code=code,
                message=f"{self._name} counts {what} in its term statistics. Neither copy does, "
                "so the baseline may differ from the live score.",
            )
            for code, what in uncounted.items()
        ]

    def announcement(self) -> str:
        size = "" if self.size is None else f" (at most {max(self.size / 2**20, 0.1):,.1f} MB)"
        return (
            f"Copying {count(self.documents, 'document')}{size} from {self._name} twice, "
            "under the current mapping and the proposed one."
        )

    def applied_pipelines(self, current: Definition) -> list[str]:
        return list(current.pipelines.values())

    def check(self, current: Definition, proposed: Definition) -> None:
        check_source_holds(current, self._current, current.layout)
        check_source_holds(current, self._proposed, proposed.layout)
        # The proposed mapping may leave a field to dynamic mapping.
        check_source_holds(current, self._proposed, current.layout)

    def fill(self, pair: Pair, current: Writer, proposed: Writer) -> None:
        """The second copy is made from the first, so that writes to the live index cannot set them apart."""
        definition = pair.current.definition
        total = self._target.indices[definition.origin].documents or 0
        live = IndexReader(self._cluster, self._name, definition.origin, definition)
        copy = IndexReader(self._cluster, pair.current.name, pair.current.name, definition)
        current.copy(live, total)
        if rejected := pair.current.rejected:
            raise InputError(
                f"{definition.origin} holds {count(len(rejected), 'document')} that its own mapping now rejects "
                f"({some(rejected)}): {next(iter(rejected.values()))}. {USE_FILES}"
            )
        self._check_fields_came_along(definition, live, copy)
        proposed.copy(copy, total)

    def _check_fields_came_along(self, definition: Definition, live: IndexReader, copy: IndexReader) -> None:
        """The mapping does not show every way in which a value can be missing from `_source`."""
        searched = self._current.fields_in(definition.layout) | self._proposed.fields_in(definition.layout)
        if not (fields := sorted(searched)[:_MOST_FIELDS_COUNTED]):
            return
        in_copy = copy.count_having(fields)
        if lost := [
            field for field, live_count in live.count_having(fields).items() if live_count and not in_copy[field]
        ]:
            raise InputError(
                f"{definition.origin} has values in {some(lost)}, which is searched, but does not give them back in "
                f"_source, so the copy lacks them. {USE_FILES}"
            )
