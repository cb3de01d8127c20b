"""Scratch indices: the only things that rankcheck ever writes to or deletes."""

import time
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Any

from rankcheck.api.causes import deepest_cause
from rankcheck.cluster.client import Cluster
from rankcheck.cluster.connection import ATTEMPTS
from rankcheck.cluster.load import Limits, Pace, Progress
from rankcheck.cluster.shards import shortfall
from rankcheck.errors import ClusterError, InputError, RefusedError
from rankcheck.trial.definitions import Definition
from rankcheck.trial.documents import Document

_BATCH = 500
_STEP = "Copying documents"
_SECONDS_TO_CANCEL = 60


class Scratch:
    """`rejected` holds the engine's reason for each document that it would not take."""

    def __init__(self, cluster: Cluster, role: str, rate: float | None, progress: Progress) -> None:
        self.name = f"rankcheck-{role}-{uuid.uuid4().hex[:12]}"
        self.rejected: dict[str, str] = {}
        self._cluster, self._rate, self._progress = cluster, rate, progress
        self._may_exist = self._may_be_filling = False

    def create(self, definition: Definition) -> None:
        self._may_exist = True
        try:
            self._cluster.call("PUT", self.name, body=definition.scratch_body(), retry=False)
        except RefusedError as error:
            self._may_exist = error.status > 500  # a proxy may have given up on a call that went through
            if error.status in (400, 500):
                raise InputError(f"{definition.origin}: the cluster refuses it: {error.reason}. Mend it.") from None
            if error.status == 403:
                raise ClusterError(
                    f"May not create {self.name}: {error.reason}. Give `manage`, `write` and `read` on rankcheck-*, "
                    "or use --documents with --sandbox."
                ) from None
            raise
        # An index template that fits the name can add these.
        made = self._cluster.call("GET", self.name)[self.name]
        if made.get("aliases"):
            self._cluster.call("DELETE", self.name, "_alias", "_all")
        if made["settings"]["index"].get("lifecycle"):
            self._cluster.call("PUT", self.name, "_settings", body={"index.lifecycle.name": None})

    def copy(self, target: str, index: str, total: int) -> None:
        """The documents of a concrete index that show through `target`."""
        query = {"term": {"_index": index}}
        if self._reindex(target, query, total):
            self._cluster.call("POST", self.name, "_refresh")
        else:
            self.load(self._scrolled(target, query), total)

    def _reindex(self, target: str, query: dict[str, Any], total: int) -> bool:
        """False where it is not to be had, or gave up, as it does at the first document that is rejected."""
        body = {"source": {"index": target.split(","), "query": query, "size": _BATCH}, "dest": {"index": self.name}}
        params = {"wait_for_completion": False, "requests_per_second": self._rate}
        try:
            self._tasks()  # a copy that we may not watch could not be stopped either
            self._may_be_filling = True
            task = self._cluster.call("POST", "_reindex", body=body, params=params, retry=False)["task"]
        except RefusedError as error:
            if error.status >= 429:
                raise
            return False
        pause = 0.05
        while not (state := self._cluster.call("GET", "_tasks", task))["completed"]:
            self._progress(_STEP, state["task"]["status"]["created"], total)
            time.sleep(pause := min(1.5 * pause, 1))
        self._may_be_filling = False
        answer = state.get("response")
        return bool(answer) and not (answer["failures"] or answer["timed_out"] or answer.get("canceled"))

    def _scrolled(self, target: str, query: dict[str, Any]) -> Iterator[Document]:
        body = {"query": query, "size": _BATCH, "sort": ["_doc"]}
        page = self._cluster.call("POST", target, "_search", body=body, params={"scroll": "5m"})
        try:
            while True:
                if cause := shortfall(page):
                    raise ClusterError(f"{target} cannot be read whole: {cause}. Check its health, and run again.")
                if not (hits := page["hits"]["hits"]):
                    return
                yield from (Document(hit["_id"], hit["_source"], hit.get("_routing")) for hit in hits)
                body = {"scroll": "5m", "scroll_id": page["_scroll_id"]}
                page = self._cluster.call("POST", "_search", "scroll", body=body, retry=False)  # a retry skips a page
        finally:
            with suppress(ClusterError):
                self._cluster.call("DELETE", "_search", "scroll", body={"scroll_id": page["_scroll_id"]}, retry=False)

    def load(self, documents: Iterable[Document], total: int) -> None:
        pace, done = Pace(self._rate), 0
        for batch in Limits(_BATCH, 1, self._rate).batches(documents, lambda one: len(str(one.source))):
            pace.wait(len(batch))
            self._index(batch)
            self._progress(_STEP, done := done + len(batch), total)
        self._cluster.call("POST", self.name, "_refresh")

    def _index(self, documents: list[Document]) -> None:
        for attempt in range(ATTEMPTS):
            lines: list[Any] = []
            for id_, source, routing in documents:
                # `create` leaves alone what is there already. An overwritten copy would count in term statistics.
                lines += [{"create": {"_id": id_} | ({"routing": routing} if routing else {})}, source]
            items = [item["create"] for item in self._cluster.call("POST", self.name, "_bulk", body=lines)["items"]]
            self.rejected |= {item["_id"]: _reason(item["error"]) for item in items if item["status"] == 400}
            waiting = [pair for pair in zip(documents, items, strict=True) if pair[1]["status"] not in (201, 400, 409)]
            if not waiting:
                return
            documents = [document for document, _ in waiting]
            time.sleep(0.1 * 2**attempt)
        cause = deepest_cause(waiting[0][1].get("error"))
        raise ClusterError(f"{self.name} does not take documents: {cause}. Check the cluster, or lower --copy-rate.")

    def _tasks(self) -> list[str]:
        params = {"actions": "indices:data/write/reindex", "detailed": True}
        nodes = self._cluster.call("GET", "_tasks", params=params).get("nodes", {}).values()
        return [id_ for node in nodes for id_, task in node["tasks"].items() if self.name in task["description"]]

    def end(self, keep: bool, say: Callable[[str], object]) -> None:
        try:
            # A copy that is still running would make the index again.
            for _ in range(10 * _SECONDS_TO_CANCEL if self._may_be_filling else 0):
                if not (tasks := self._tasks()):
                    break
                with suppress(RefusedError):  # it has just ended
                    self._cluster.call("POST", "_tasks", tasks[0], "_cancel")
                time.sleep(0.1)
            if self._may_exist and keep:
                say(f"Kept the hidden index {self.name}. To remove it: DELETE /{self.name}")
            elif self._may_exist:
                self._cluster.call("DELETE", self.name, params={"ignore_unavailable": True})
        except (ClusterError, KeyboardInterrupt) as error:
            say(f"The hidden index {self.name} is left behind. To remove it: DELETE /{self.name}")
            if isinstance(error, KeyboardInterrupt):
                raise


def _reason(error: dict[str, Any]) -> str:
    """The outer reason names the field, and the deepest says what is wrong with its value."""
    return "; ".join(dict.fromkeys(filter(None, [error.get("reason"), deepest_cause(error).reason])))
