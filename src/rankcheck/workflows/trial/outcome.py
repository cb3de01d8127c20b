"""Compare the filled scratch indices."""

from collections.abc import Sequence

from rankcheck.cluster.client import Cluster
from rankcheck.comparison.model import Comparison
from rankcheck.findings import Finding
from rankcheck.progress import Progress
from rankcheck.runs.rankings import Ranking, Rankings
from rankcheck.runs.run import BrokenRule, Run
from rankcheck.runs.scoring import score_rankings
from rankcheck.runs.target import Target
from rankcheck.suite.model import Suite
from rankcheck.wording import count, cut, some
from rankcheck.workflows.live import compare_live
from rankcheck.workflows.trial.scratch import SHARD_SETTINGS, Pair, Scratch


def compare_copies(
    cluster: Cluster, pairs: Sequence[Pair], baseline: Suite, suite: Suite, progress: Progress
) -> Comparison:
    old, new = [pair.current for pair in pairs], [pair.proposed for pair in pairs]
    baseline, suite = baseline.changed(index=index_names(old)), suite.changed(index=index_names(new))
    if "max_missing" not in suite.gate.model_fields_set:
        # Both sides have the same documents, so a lost one is the mapping's doing.
        suite = suite.changed(gate=suite.gate.model_copy(update={"max_missing": 0.0}))
    candidate = None if cluster.call("GET", suite.index, "_count")["count"] else _nothing_found(suite)
    rejections = _rejections(new)
    broken = [BrokenRule(rule=finding.code, message=finding.message) for finding in rejections]
    change = compare_live(cluster, suite, baseline, candidate=candidate, also_broken=broken, progress=progress)
    return with_findings(change, [*_rejections(old), *rejections, *_refused_settings(new)])


def index_names(copies: Sequence[Scratch]) -> str:
    return ",".join(scratch.name for scratch in copies)


def with_findings(change: Comparison, findings: Sequence[Finding]) -> Comparison:
    return change.model_copy(update={"findings": [*change.findings, *findings]})


def _nothing_found(suite: Suite) -> Run:
    queries = {case.id: Ranking([], []) for case in suite.cases}
    target = Target(name=suite.index, documents=0)
    return score_rankings(suite, Rankings(queries, target=target, missing_documents=sorted(suite.relevant_documents)))


def _rejections(copies: Sequence[Scratch]) -> list[Finding]:
    if not (rejected := {id_: reason for scratch in copies for id_, reason in scratch.rejected.items()}):
        return []
    reason = cut(next(iter(rejected.values())), 300)
    message = f"The {copies[0].side} mapping rejects {count(len(rejected), 'document')} ({some(rejected)}): {reason}"
    return [Finding(code="rejected_documents", message=message, documents=list(rejected))]


def _refused_settings(copies: Sequence[Scratch]) -> list[Finding]:
    refused = {key for scratch in copies for key in scratch.definition.settings.keys() - scratch.settings.keys()}
    if not (keys := [key for key in SHARD_SETTINGS if key in refused]):
        return []
    message = f"The cluster does not let an index set {some(keys)}, so the copy was made without."
    return [Finding(code="settings_refused", message=message)]
