"""Scratch indices: the only things that rankcheck ever writes to or deletes."""

import re
import uuid
from collections.abc import Callable
from contextlib import suppress
from typing import Literal, NamedTuple

from rankcheck.cluster.client import Cluster
from rankcheck.errors import ClusterError, InputError, RefusedError
from rankcheck.sandbox.lifetime import uninterrupted
from rankcheck.workflows.trial.definitions import Body, Definition

Side = Literal["current", "proposed"]

# With no refresh, a small copy is one segment, which keeps the documents in the order in which they came.
_PREFERRED: Body = {"number_of_replicas": 0, "refresh_interval": -1}
SHARD_SETTINGS = ("number_of_shards", "number_of_routing_shards", "routing_partition_size")
_UNAVAILABLE = re.compile(r"not (available|allowed|supported)|unknown setting")
_COPIES_DEMANDED = re.compile(r"multiple of total awareness attributes \[(\d+)\]")


class Scratch:
    """One hidden index. It is written through `alias` alone, so that no write can make it again once it is deleted."""

    def __init__(self, cluster: Cluster, side: Side, definition: Definition, pipelines: list[str]) -> None:
        """`pipelines` are the ingest pipelines that its documents have yet to go through."""
        self.name = f"rankcheck-{side}-{uuid.uuid4().hex[:12]}"
        # An alias may have capitals and an index may not. `_reindex` heeds `require_alias` only as it starts.
        self.alias = f"{self.name}-WRITES"
        self.cluster, self.side, self.definition, self.pipelines = cluster, side, definition, pipelines
        self.settings = definition.scratch_settings() | _PREFERRED
        self.rejected: dict[str, str] = {}  # the engine's reason for each document that it would not take
        self._may_exist = False

    def create(self, mappings: Body | None = None) -> None:
        """`mappings` stand in for the definition's."""
        while True:
            try:
                self._put(mappings or self.definition.scratch_mappings())
                break
            except RefusedError as error:
                self._may_exist = error.status > 500  # a proxy may have given up on a call that went through
                settings = _as_demanded(self.settings, error.reason)
                if settings == self.settings:
                    raise self._explained(error) from None
                self.settings = settings
        self._undo_templates()

    def _put(self, mappings: Body) -> None:
        body = {
            "settings": {f"index.{key}": value for key, value in self.settings.items()},
            "mappings": mappings,
            "aliases": {self.alias: {"is_hidden": True}},
        }
        with uninterrupted():  # a DELETE could overtake it, and find nothing
            self._may_exist = True
            self.cluster.call("PUT", self.name, body=body, retry=False)

    def _explained(self, error: RefusedError) -> Exception:
        if error.status in (400, 500):
            return InputError(f"{self.definition.origin}: the cluster refuses it: {error.reason}. Mend it.")
        if error.status == 403:
            return ClusterError(
                f"May not create {self.name}: {error.reason}. Give `manage`, `write` and `read` on rankcheck-* (on "
                "OpenSearch, also `cluster_composite_ops`), or build both sides from `documents=` in a sandbox."
            )
        return error

    def _undo_templates(self) -> None:
        """An index template that fits the name can add aliases and a lifecycle policy."""
        made = self.cluster.call("GET", self.name)[self.name]
        if foreign := made.get("aliases", {}).keys() - {self.alias}:
            self.cluster.call("DELETE", self.name, "_alias", ",".join(foreign))
        if made.get("settings", {}).get("index", {}).get("lifecycle"):
            self.cluster.call("PUT", self.name, "_settings", body={"index.lifecycle.name": None})

    def stored_definition(self) -> Definition:
        """With the defaults that the engine fills in."""
        return Definition.of_index(self.name, self.cluster.call("GET", self.name)[self.name])

    def finish_writing(self) -> None:
        self.cluster.call("DELETE", self.name, "_alias", self.alias)
        # Nothing more is written, so they cannot run; but a run records them, and a comparison sees a change.
        if pipelines := self.definition.pipelines:
            self.cluster.call("PUT", self.name, "_settings", body={"index": pipelines})
        self.cluster.call("POST", self.name, "_refresh")

    def delete(self) -> None:
        self.cluster.call("DELETE", self.name, params={"ignore_unavailable": True})
        self._may_exist = False

    def end(self, keep: bool, say: Callable[[str], object]) -> None:
        try:
            if self._may_exist and not keep:
                with suppress(ClusterError):
                    self.delete()
        finally:
            if self._may_exist:
                state = "is kept" if keep else "is left behind"
                say(f"The hidden index {self.name} {state}. To remove it: DELETE /{self.name}")


class Pair(NamedTuple):
    """The same documents under both mappings."""

    current: Scratch
    proposed: Scratch


def leftovers(cluster: Cluster) -> list[str]:
    """The scratch indices of other trials, where they may be listed."""
    with suppress(RefusedError):
        pattern = "rankcheck-current-*,rankcheck-proposed-*"
        return sorted(cluster.call("GET", pattern, "_alias", params={"expand_wildcards": "all"}))
    return []


def _as_demanded(settings: Body, refusal: str) -> Body:
    """The settings that a managed cluster would take, to judge by its refusal of these."""
    if copies := _COPIES_DEMANDED.search(refusal):
        return settings | {"number_of_replicas": int(copies[1]) - 1}
    optional = [*_PREFERRED, *SHARD_SETTINGS] if _UNAVAILABLE.search(refusal) else [*_PREFERRED]
    return {key: value for key, value in settings.items() if not (key in optional and key in refusal)}
