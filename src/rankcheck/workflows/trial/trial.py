"""Check what is proposed, build both sides, compare them and clean up."""

import logging
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import chain

from rankcheck.cluster.client import Cluster
from rankcheck.comparison.model import Comparison
from rankcheck.errors import InputError
from rankcheck.files import StrPath
from rankcheck.findings import Finding
from rankcheck.progress import Progress, silently
from rankcheck.sandbox.lifetime import cleanup_stack
from rankcheck.suite.model import Case, Suite
from rankcheck.wording import count
from rankcheck.workflows.trial import checks
from rankcheck.workflows.trial.definitions import Definition
from rankcheck.workflows.trial.outcome import compare_copies, index_names, with_findings
from rankcheck.workflows.trial.pipelines import may_run_inference, pipeline_findings, pipelines_to_apply
from rankcheck.workflows.trial.proposal import AnyMapping, Proposal
from rankcheck.workflows.trial.requests import Requests
from rankcheck.workflows.trial.scratch import Pair, Scratch, leftovers
from rankcheck.workflows.trial.sources import IndexSource, Source
from rankcheck.workflows.trial.vectors import VectorSearch
from rankcheck.workflows.trial.writing import Writer

_log = logging.getLogger(__name__)


def try_mapping(
    cluster: Cluster,
    suite: Suite,
    mapping: AnyMapping,
    *,
    request: Callable[[Case], object] | None = None,
    baseline_suite: Suite | None = None,
    documents: StrPath | None = None,
    baseline_mapping: AnyMapping | None = None,
    keep: bool = False,
    yes: bool = False,
    copy_rate: float | None = 5000,
    say: Callable[[str], object] = _log.info,
    progress: Progress | None = None,
) -> Comparison:
    """Compare two hidden copies of the suite's index, under its own mapping and under `mapping`, and delete them.

    `request` builds each case's search body, in place of the suite's. `baseline_suite` has today's request, where
    that changes along with the mapping. With `documents` and `baseline_mapping`, both sides are built from those.
    `keep` keeps the proposed copy. A large copy, or one that runs inference, needs `yes`. `copy_rate` is in documents
    a second.
    """
    proposal = Proposal.read(suite.with_request(request), mapping, baseline_suite, documents, baseline_mapping)
    return Trial(cluster, proposal, keep, yes, copy_rate, say, progress or silently).run()


@dataclass(frozen=True)
class Trial:
    cluster: Cluster
    proposal: Proposal
    keep: bool
    yes: bool
    copy_rate: float | None
    say: Callable[[str], object]
    progress: Progress

    def run(self) -> Comparison:
        if self.copy_rate is not None and not 1 <= self.copy_rate < 1e9:
            raise InputError(f"`copy_rate=` is {self.copy_rate:g}. Give 1 or more documents a second.")
        suite, baseline = self.proposal.suite, self.proposal.baseline_suite
        new_requests = self._requests(suite)
        old_requests = self._requests(baseline) if baseline else new_requests
        source: Source = self.proposal.files or IndexSource(self.cluster, suite.index, old_requests, new_requests)
        pairs = [self._plan_pair(source, definition) for definition in source.definitions]
        if not (baseline or self.proposal.files):
            declared = checks.declared_fields(pair.proposed.definition for pair in pairs)
            checks.check_baseline_has_fields(new_requests, self.cluster.fields(suite.index), declared)
        self.say(source.announcement())
        findings = [*self._name_leftovers(), *source.findings, *pipeline_findings(pairs)]
        self._check_cost(source, pairs)
        vectors = VectorSearch(old_requests, new_requests)
        with cleanup_stack() as cleanup:
            self._create(pairs, vectors, cleanup)
            for pair in pairs:
                source.fill(pair, *(Writer(scratch, self.copy_rate, self.progress) for scratch in pair))
                vectors.merge_segments(pair)
            if not baseline:
                # Only now are the fields known that dynamic mapping adds.
                fields = (self.cluster.fields(index_names(side)) for side in zip(*pairs, strict=True))
                checks.check_baseline_has_fields(new_requests, *fields)
            change = compare_copies(self.cluster, pairs, baseline or suite, suite, self.progress)
        return with_findings(change, [*findings, *vectors.findings()])

    def _requests(self, suite: Suite) -> Requests:
        requests = Requests(self.cluster, suite)
        checks.check_index_names_unused(requests)
        return requests

    def _plan_pair(self, source: Source, current: Definition) -> Pair:
        proposed, applied = self.proposal.definition.over(current), source.applied_pipelines(current)
        source.check(current, proposed)
        return Pair(
            Scratch(self.cluster, "current", current, pipelines_to_apply(current, applied)),
            Scratch(self.cluster, "proposed", proposed, pipelines_to_apply(proposed, applied)),
        )

    def _name_leftovers(self) -> list[Finding]:
        if not (names := leftovers(self.cluster)):
            return []
        message = (
            f"The cluster holds {count(len(names), 'hidden index', 'hidden indices')} from another `try`. "
            f"Unless that is still running, remove {'it' if len(names) == 1 else 'them'}: DELETE /{','.join(names)}"
        )
        self.say(message)
        return [Finding(code="leftover_indices", message=message)]

    def _check_cost(self, source: Source, pairs: Sequence[Pair]) -> None:
        inferring = []
        for scratch in chain(*pairs):
            origin = scratch.definition.origin
            inferring += checks.semantic_fields(scratch.definition)
            inferring += [name for name in scratch.pipelines if may_run_inference(self.cluster, name, origin)]
        if not self.yes:
            checks.check_cost(source.documents, source.size, inferring)

    def _create(self, pairs: Sequence[Pair], vectors: VectorSearch, cleanup: ExitStack) -> None:
        """All are made before any is filled, so that a mapping which the cluster refuses costs no copying."""
        for pair in pairs:
            self.say(f"Making the hidden indices {pair.current.name} and {pair.proposed.name}.")
            for scratch in pair:
                cleanup.callback(scratch.end, self.keep and scratch is pair.proposed, self.say)
                scratch.create()
            vectors.make_exact_where_unchanged(pair)
