"""A suite on a cluster: look at the target, choose a route, search, and check that the answers can be trusted."""

import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from rankcheck.cluster import checks, digests, steadiness
from rankcheck.cluster.batch_searcher import BatchSearcher, SearchPlan
from rankcheck.cluster.connection import Connection
from rankcheck.cluster.locator import DocumentLocator
from rankcheck.cluster.msearch_searcher import MsearchSearcher
from rankcheck.cluster.rank_eval_searcher import RankEvalSearcher
from rankcheck.cluster.searches import CaseSearch, Renderer
from rankcheck.cluster.summaries import fetch_summaries, shown_documents
from rankcheck.cluster.target import capabilities, count_refreshes, describe, has_active_replicas
from rankcheck.cluster.throttle import Limits
from rankcheck.errors import ClusterError, InputError, RefusedError
from rankcheck.findings import Finding, not_checked
from rankcheck.memory import collecting_rarely
from rankcheck.progress import Progress, silently
from rankcheck.querydsl.fields import depends_on_size
from rankcheck.runs.rankings import CrossChecked, Failure, Ranking, Rankings, Route, Summary
from rankcheck.runs.searcher import INTERRUPTED, SearchInterrupted
from rankcheck.runs.target import Target
from rankcheck.suite.model import Case, Suite
from rankcheck.wording import quoted, some

# Where `_msearch` gives the hits, this many queries go through `_rank_eval` as well.
CROSS_CHECKED = 500


class ClusterSearcher:
    """A `Searcher` for one suite. It only reads."""

    @collecting_rarely()
    def __init__(
        self, connection: Connection, limits: Limits, suite: Suite, confirm: bool | None, progress: Progress
    ) -> None:
        """Everything that can be refused before the first query is sent."""
        if problem := suite.search_problem():
            raise InputError(f"The suite cannot be searched: {problem}")
        self._connection, self._suite, self._confirm = connection, suite, confirm
        indices, fields = capabilities(connection, suite.index)
        self.target = target = describe(connection, suite.index, indices)
        if not target.documents:
            raise ClusterError(
                f"{quoted(suite.index)} holds no searchable document. Load and refresh it, or name another."
            )
        self._refreshes = count_refreshes(connection, target)
        renderer = Renderer(connection, suite, suite.builder, piped=target.has_search_pipeline)
        searches = renderer.render(suite.cases, limits.concurrency, progress)
        self._relevant = suite.relevant_documents
        self._locator = DocumentLocator(connection, target, fields, suite.id_field)
        # In one index, an `_id` is its own place, and only the absence of relevant documents is news.
        located = self._relevant
        if len(indices) > 1 or self._locator.id_field:
            located = {id_ for case in suite.cases for id_ in case.ratings}
        # Searches that differ only in their query text have one shape, and are examined once.
        shapes = {self._shape(search): search.body for search in searches if search.body is not None}
        checks.refuse_uncombined_hybrid(shapes.values(), target)
        semantic = target.semantic_fields
        dependent = {
            shape for shape, body in shapes.items() if target.has_search_pipeline or depends_on_size(body, semantic)
        }
        self._plan = SearchPlan(
            connection,
            limits,
            suite,
            {search.case.id: search for search in searches},
            self._locator.locate(located, progress),
            {search.case.id for search in searches if search.template or self._shape(search) in dependent},
            suite.depths,
        )
        self._has_replicas = has_active_replicas(connection, target)
        self._unrendered = any(search.template for search in searches)
        self.route = self._choose_route()
        self._rank_eval, self._msearch = RankEvalSearcher(self._plan), MsearchSearcher(self._plan)
        self._summaries: dict[str, Summary] = {}
        self._texts = digests.searched_texts(shapes.values(), fields, target) if target.shards != 1 else []
        self._findings = [
            *checks.check_target(suite, target, self._has_replicas),
            *checks.check_requests(suite, list(shapes.values()), fields, semantic),
            *self._checks_not_made(renderer.unread_templates),
        ]

    def _shape(self, search: CaseSearch) -> str | None:
        case = search.case
        return case.id if self._suite.builder or case.params or case.request is not None or case.template else None

    @property
    def _beyond_rank_eval(self) -> str | None:
        """What the suite needs that `_rank_eval` cannot carry."""
        if self._suite.routing or self._suite.preference:
            return "routing" if self._suite.routing else "a preference"
        return "ratings for a remote cluster" if any(":" in index for index in self.target.indices) else None

    def _choose_route(self) -> Route:
        if self._beyond_rank_eval and self._unrendered:
            raise InputError(
                f"template: the server will not render it for us, so only _rank_eval can run it, and that cannot "
                f"carry {self._beyond_rank_eval}. Write it as a `request`."
            )
        if self._beyond_rank_eval:
            return "msearch"
        by_default = self.target.shards != 1 or self._has_replicas
        wanted = by_default if self._confirm is None else self._confirm
        return "msearch" if wanted and not self._unrendered else "rank_eval"

    def _checks_not_made(self, unread_templates: set[str]) -> Iterator[Finding]:
        if self.target.shards != 1 and self.route == "rank_eval":
            why = "only _rank_eval can run the template" if self._unrendered else "confirmation is turned off"
            yield not_checked("that every shard answered every query", why)
        if not self._connection.is_known_as_one_cluster():
            yield not_checked("that all the URLs lead to one cluster", "that needs the `monitor` privilege")
        if need := self._beyond_rank_eval:
            yield not_checked("the scores against the server's own", f"_rank_eval cannot carry {need}")
        if unread_templates:
            yield not_checked(
                f"that every parameter of {some(sorted(unread_templates))} is filled", "you may not read it"
            )
        if self._unrendered:
            yield not_checked("the template's fields and options", "the server will not render it for us")

    def search(self, cases: Sequence[Case], progress: Progress) -> Rankings:
        found = Rankings()
        try:
            found = self._both_ways(cases, progress) if self.route == "msearch" else self._by_rank_eval(cases, progress)
            found = self._described(found)
            if not found.error:
                found = self._with_digests(self._with_summaries(found, progress), cases)
                found = self._if_target_stood_still(found, cases)
        except KeyboardInterrupt as interrupt:
            if found.target is None:
                found = self._described(interrupt.rankings if isinstance(interrupt, SearchInterrupted) else found)
            raise SearchInterrupted(replace(found, error=INTERRUPTED)) from None
        return found

    def _by_rank_eval(self, cases: Sequence[Case], progress: Progress, step: str = "Searching") -> Rankings:
        found = self._rank_eval.search(cases, progress, step)
        metric = f"{self._rank_eval.metric.name}@{self._plan.depths[0]}"
        return replace(found, cross_checked=CrossChecked(metric=metric, queries=len(found.queries)))

    def _both_ways(self, cases: Sequence[Case], progress: Progress) -> Rankings:
        """The hits of `_msearch` are scored. Those of `_rank_eval` check the formula, and show an unstable ranking."""
        sample = [] if self._beyond_rank_eval else cases
        if not self._confirm and len(sample) > CROSS_CHECKED:
            sample = random.Random(0).sample(sample, CROSS_CHECKED)
        try:
            checked = self._by_rank_eval(sample, progress, "Cross-checking")
        except SearchInterrupted:
            raise KeyboardInterrupt from None  # its hits may lack a shard's, and must not be scored
        if checked.error:
            return Rankings(failures=checked.failures, error=checked.error)
        found = self._msearch.search([case for case in cases if case.id not in checked.failures], progress)
        unstable = {
            id_: second._replace(unstable=True)
            for id_, first in checked.queries.items()
            if (second := found.queries.get(id_)) and (first.hits, first.hits_at) != (second.hits, second.hits_at)
        }
        return replace(
            found,
            queries={**found.queries, **unstable},
            failures={**checked.failures, **found.failures},
            cross_checked=checked.cross_checked,
        )

    def _described(self, found: Rankings) -> Rankings:
        locations, missing = self._plan.locations, None
        if locations.missing is not None:
            absent = locations.missing & self._relevant
            # A keyword field leaves out long values, but a hit proves that its document exists.
            missing = sorted(absent and absent.difference(*(ranking.hits for ranking in found.queries.values())))
        findings = checks.check_documents(self._suite, locations, self._relevant, missing, found.queries)
        return replace(
            found,
            findings=[*findings, *self._findings],
            target=self.target,
            search=self._suite.search,
            route=self.route,
            missing_documents=missing,
        )

    def _with_summaries(self, found: Rankings, progress: Progress) -> Rankings:
        if not (fields := self._suite.summary_fields):
            return found
        shown = shown_documents(self._suite, found)
        places = {id_: self._plan.place(id_) for id_ in shown - self._summaries.keys()}
        try:
            self._summaries.update(fetch_summaries(self._locator, places, fields, progress))
        except ClusterError as error:
            found = _noted(found, Finding(code="no_summaries", message=f"Some summary fields are lacking: {error}"))
        return replace(found, documents={id_: self._summaries[id_] for id_ in sorted(shown & self._summaries.keys())})

    def _with_digests(self, found: Rankings, cases: Sequence[Case]) -> Rankings:
        if not self._texts:
            return found
        places = {id_: self._plan.place(id_) for id_ in digests.sampled_hits(cases, found)}
        try:
            return replace(found, digests=dict(digests.fetch_digests(self._locator, places, self._texts)))
        except ClusterError:
            return _noted(found, not_checked("that no document is indexed twice", "their text could not be fetched"))

    def _if_target_stood_still(self, found: Rankings, cases: Sequence[Case]) -> Rankings:
        name, before = self._suite.index, self.target
        try:
            now = describe(self._connection, name, capabilities(self._connection, name, "_id")[0])
            change = steadiness.replaced_indices(before, now)
            refreshed = self._refreshes is None or self._refreshes != count_refreshes(self._connection, now)
        except ClusterError as error:
            if not (isinstance(error, RefusedError) and error.status == 404):
                return _noted(
                    found, not_checked("that the index stood still", "the cluster failed after the last query")
                )
            now, change, refreshed = before, "was deleted", True
        may_have_changed = refreshed or steadiness.may_be_another(before, now)
        if not change and may_have_changed and self._ranks_differently(now, found, cases):
            change = "came to rank its queries differently"
        if change:
            error_text = f"{name} {change} during the run, so its scores would blend two indices. Run again."
            failures = {case.id: Failure(type="target_changed", reason=error_text) for case in cases}
            return replace(found, queries={}, failures=failures, error=error_text)
        if now.documents == before.documents:
            return found
        message = f"{name} went from {before.documents:,} to {now.documents:,} documents during the run."
        return _noted(found, Finding(code="index_changed", message=message))

    def _ranks_differently(self, now: Target, found: Rankings, cases: Sequence[Case]) -> bool:
        searcher: BatchSearcher = self._msearch if self.route == "msearch" else self._rank_eval

        def search(ids: set[str]) -> Mapping[str, Ranking]:
            return searcher.search([case for case in cases if case.id in ids], silently).queries

        earlier = {case.id: found.queries[case.id] for case in cases if case.id in found.queries}
        return steadiness.ranks_differently(self.target, now, earlier, search)


def _noted(found: Rankings, finding: Finding) -> Rankings:
    return replace(found, findings=[*found.findings, finding])
