"""Fill a scratch index. Every write goes to its alias, and so can create no index."""

import time
from collections.abc import Iterable, Sequence
from contextlib import ExitStack, closing, suppress

from rankcheck.api.errors import deepest_cause
from rankcheck.cluster.connection import BUSY_STATUSES
from rankcheck.cluster.retry import retry_rest
from rankcheck.cluster.throttle import Limits, RateLimiter
from rankcheck.errors import ClusterError, RefusedError
from rankcheck.progress import Progress
from rankcheck.sandbox.lifetime import cleanup_stack, uninterrupted
from rankcheck.wording import quoted
from rankcheck.workflows.trial.definitions import Body
from rankcheck.workflows.trial.documents import BATCH_DOCUMENTS, Document, rejection_reason
from rankcheck.workflows.trial.pipelines import simulate
from rankcheck.workflows.trial.reading import IndexReader
from rankcheck.workflows.trial.scratch import Scratch

_CREATED, _REJECTED, _ALREADY_THERE, _TOO_LARGE = 201, 400, 409, 413


class Writer:
    """`rate` is in documents a second."""

    def __init__(self, scratch: Scratch, rate: float | None, progress: Progress) -> None:
        self._scratch, self._cluster, self._rate = scratch, scratch.cluster, rate
        self._progress, self._step = progress, f"Indexing under the {scratch.side} mapping"

    def copy(self, reader: IndexReader, total: int) -> None:
        page_size = reader.page_size()
        if not self._scratch.pipelines and self._reindex(reader, page_size, total):
            self._scratch.finish_writing()
        else:
            with closing(reader.scroll(page_size)) as documents:
                self.load(documents, total)

    def load(self, documents: Iterable[Document], total: int) -> None:
        pace, done = RateLimiter(self._rate), 0
        for batch in Limits(BATCH_DOCUMENTS, 1, self._rate).batches(documents, lambda document: document.size):
            pace.wait(len(batch))
            self._write_or_split(batch)
            done += len(batch)
            self._progress(self._step, done, total)
        self._scratch.finish_writing()

    def _reindex(self, reader: IndexReader, page_size: int, total: int) -> bool:
        """False where it is not to be had, or gave up, as it does at the first document that is rejected."""
        with cleanup_stack() as cleanup:
            if not (task := self._start_reindex(reader, page_size, cleanup)):
                return False
            pause = 0.02
            while not (state := self._cluster.call("GET", "_tasks", task))["completed"]:
                self._progress(self._step, state["task"]["status"]["created"], total)
                time.sleep(pause := min(1.5 * pause, 1))
            cleanup.pop_all()
        answer = state.get("response")
        return bool(answer) and not (answer["failures"] or answer["timed_out"] or answer.get("canceled"))

    def _start_reindex(self, reader: IndexReader, page_size: int, cleanup: ExitStack) -> str | None:
        source = {"index": reader.target.split(","), "query": reader.query, "size": page_size}
        body = {"source": source, "dest": {"index": self._scratch.alias}}
        params = {"wait_for_completion": False, "requests_per_second": self._rate, "require_alias": True}
        try:
            # Where tasks cannot be listed, ours could not be watched.
            self._cluster.call("GET", "_tasks", params={"actions": "indices:data/write/reindex"})
            with uninterrupted():
                task: str = self._cluster.call("POST", "_reindex", body=body, params=params, retry=False)["task"]
                cleanup.callback(self._cancel, task)
        except RefusedError as error:
            if error.status in BUSY_STATUSES:
                raise
            return None
        return task

    def _cancel(self, task: str) -> None:
        # If this fails, the task still ends at its first write after the index is deleted.
        with suppress(ClusterError):
            self._cluster.call("POST", "_tasks", task, "_cancel", params={"wait_for_completion": True}, retry=False)

    def _write_or_split(self, documents: Sequence[Document]) -> None:
        try:
            self._write(documents)
        except RefusedError as error:
            if error.status != _TOO_LARGE:
                raise
            if len(documents) == 1:
                raise ClusterError(f"The document {quoted(documents[0].id)} cannot be copied: {error}") from None
            half = len(documents) // 2
            self._write_or_split(documents[:half])
            self._write_or_split(documents[half:])

    def _write(self, documents: Sequence[Document]) -> None:
        for pipeline in self._scratch.pipelines:
            documents = simulate(self._scratch, pipeline, documents)
        if documents and retry_rest("_bulk", self._bulk, documents):
            raise ClusterError(f"{self._scratch.name} is too busy to take documents. Try later, or lower `copy_rate=`.")

    def _bulk(self, documents: Sequence[Document]) -> list[Document]:
        """Returns those that the cluster was too busy for."""
        lines: list[Body] = []
        for id_, source, routing in documents:
            # `create` leaves alone what is there already. An overwritten copy would count in term statistics.
            lines += [{"create": {"_id": id_} | ({"routing": routing} if routing else {})}, source]
        answer = self._cluster.call("POST", self._scratch.alias, "_bulk", body=lines, params={"require_alias": True})
        waiting = []
        for document, item in zip(documents, answer["items"], strict=True):
            status, error = item["create"]["status"], item["create"].get("error")
            if status == _REJECTED:
                self._scratch.rejected[document.id] = rejection_reason(error)
            elif status in BUSY_STATUSES:
                waiting.append(document)
            elif status not in (_CREATED, _ALREADY_THERE):
                cause = "it has been deleted" if status == 404 else deepest_cause(error)
                raise ClusterError(f"{self._scratch.name} does not take documents: {cause}. Run again.")
        return waiting
