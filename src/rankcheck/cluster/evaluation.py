"""One evaluation of a suite, from the first look at the target to the finished run."""

from collections.abc import Iterator

import orjson

from rankcheck.api.metrics import BinaryMetric
from rankcheck.cluster import checks
from rankcheck.cluster.asking import Asker
from rankcheck.cluster.binding import Binder
from rankcheck.cluster.connection import Connection
from rankcheck.cluster.load import Limits, Pace, Progress, in_parallel
from rankcheck.cluster.persistence import Persistence
from rankcheck.cluster.ranker import Ranker, Rankings
from rankcheck.cluster.referee import server_metric
from rankcheck.cluster.searches import CaseSearch, Renderer
from rankcheck.cluster.target import capabilities, count_documents, describe
from rankcheck.errors import ClusterError
from rankcheck.findings import Finding
from rankcheck.run import Failure, Run, Search
from rankcheck.suite.fields import depends_on_size
from rankcheck.suite.model import Suite
from rankcheck.tally import tally
from rankcheck.wording import quoted, some

_BYTES_PER_RATING = 100


class Interrupted(KeyboardInterrupt):
    """Ctrl-C during an evaluation. `run` holds what was measured."""

    def __init__(self, run: Run) -> None:
        super().__init__()
        self.run = run


class Evaluation:
    def __init__(
        self, connection: Connection, limits: Limits, suite: Suite, confirm: bool | None, progress: Progress
    ) -> None:
        """Everything that can be refused before the first query is sent."""
        self._connection, self._limits, self._suite, self._progress = connection, limits, suite, progress
        self._renderer = Renderer(connection)
        self._searches = self._renderer.render(suite, limits.concurrency, progress)
        indices, fields = capabilities(connection, suite.index)
        self._target = describe(connection, suite.index, indices)
        if not self._target.documents:
            raise ClusterError(
                f"{quoted(suite.index)} holds no searchable document. Load and refresh it, or name another."
            )
        self._needs_confirming = self._target.shards != 1
        self._confirm = self._needs_confirming if confirm is None else confirm
        self._metric = server_metric(suite)
        rated = self._relevant = suite.relevant_documents
        if not isinstance(self._metric, BinaryMetric):
            rated = {id_ for case in suite.cases for id_ in case.ratings}
        self._binding = Binder(connection, self._target, fields).bind(rated, suite.id_field, progress)
        # Searches that differ only in their query text have one shape, and are examined once.
        self._shapes = {_shape(search): search.body for search in self._searches if search.body is not None}
        self._findings = [
            *checks.check_target(connection, suite, self._target),
            *checks.check_requests(suite, list(self._shapes.values()), fields),
            *self._checks_not_made(),
        ]
        self._found = Rankings(failures={one.case.id: one.failure for one in self._searches if one.failure})

    def run(self) -> Run:
        pace = Pace(self._limits.max_qps)
        try:
            self._search(pace)
            self._check_for_writes()
        except ClusterError as error:
            return self._finish(str(error))
        except KeyboardInterrupt:
            pace.stop()
            raise Interrupted(self._finish("The run was interrupted.")) from None
        return self._finish(None)

    def _search(self, pace: Pace) -> None:
        suite, found = self._suite, self._found
        askers = [
            Asker(self._connection, suite, self._binding, self._metric.model_copy(update={"k": k}))
            for k in suite.depths
        ]
        ranker = Ranker(askers, self._size_dependent(), self._confirm, Persistence(pace))
        batches = self._limits.batches((search for search in self._searches if not search.failure), _weight)
        self._progress("Searching", 0, len(suite.cases))
        for batch in in_parallel(ranker.rank, batches, self._limits.concurrency):
            found.documents |= batch.documents
            found.failures |= batch.failures
            found.queries |= batch.queries
            self._progress("Searching", len(found.queries) + len(found.failures), len(suite.cases))
            causes = list(batch.failures.values())
            if not batch.queries and len(causes) > 1 and all(cause.may_pass for cause in causes):
                raise ClusterError(
                    f"The cluster stays too busy or unwell: {causes[0]}. Check its health, and run again."
                )

    def _size_dependent(self) -> set[str]:
        piped = self._target.has_search_pipeline
        shapes = {shape for shape, body in self._shapes.items() if piped or depends_on_size(body)}
        return {search.case.id for search in self._searches if search.template or _shape(search) in shapes}

    def _checks_not_made(self) -> Iterator[Finding]:
        if self._needs_confirming and not self._confirm:
            yield checks.not_made("that every shard answered every query", "confirmation is turned off")
        if unread := self._renderer.unread_templates:
            yield checks.not_made(f"that every parameter of {some(sorted(unread))} is filled", "you may not read it")
        if any(search.template for search in self._searches):
            shards = ", and that every shard answered" if self._needs_confirming else ""
            yield checks.not_made(f"the template's fields and options{shards}", "the server will not render it for us")

    def _check_for_writes(self) -> None:
        try:
            now = sum(count_documents(self._connection, self._target)[0].values())
        except ClusterError:
            self._findings.append(
                checks.not_made("that the index stood still", "the cluster failed after the last query")
            )
            return
        if now != self._target.documents:
            message = f"{self._suite.index} went from {self._target.documents:,} to {now:,} documents during the run."
            self._findings.append(Finding(code="index_changed", message=message))

    def _finish(self, error: str | None) -> Run:
        suite, found, missing = self._suite, self._found, None
        if self._binding.missing is not None:
            absent = self._binding.missing & self._relevant
            # A keyword field leaves out long values, but a hit proves that its document exists.
            missing = sorted(absent and absent.difference(*(query.hits for query in found.queries.values())))
        findings = checks.check_documents(suite, self._binding, self._relevant, missing, found.queries)
        run = tally(
            suite,
            found.queries,
            failures={id_: Failure(type=cause.type, reason=cause.reason) for id_, cause in found.failures.items()},
            findings=[*findings, *self._findings],
            error=error,
            target=self._target,
            search=Search(**{name: getattr(suite, name) for name in Search.model_fields}),
            missing_documents=missing,
        )
        run.documents = found.documents
        return run


def _shape(search: CaseSearch) -> str | None:
    case = search.case
    return case.id if case.params or case.request is not None or case.template else None


def _weight(search: CaseSearch) -> int:
    sent = search.body if search.template is None else [search.template.source, search.case.params]
    return len(orjson.dumps(sent, default=str)) + _BYTES_PER_RATING * len(search.case.ratings)
