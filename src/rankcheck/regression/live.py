"""Compare on a cluster: measure, confirm the drops, and find their causes."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from rankcheck.cluster.client import Cluster, Interrupted
from rankcheck.cluster.load import Progress
from rankcheck.errors import ClusterError
from rankcheck.findings import Finding
from rankcheck.regression.compare import compare
from rankcheck.regression.comparison import Comparison
from rankcheck.regression.diagnosis import diagnose
from rankcheck.regression.rescoring import rescored
from rankcheck.run import Run
from rankcheck.suite.model import Suite
from rankcheck.suite.rules import Gate


def compare_live(
    cluster: Cluster,
    suite: Suite,
    baseline: Run | Suite,
    *,
    candidate: Run | None = None,
    confirm: bool | None = None,
    progress: Progress | None = None,
) -> Comparison:
    """Evaluate `suite` and compare it with a stored run, or with another suite, such as one on another index.

    `candidate` is a fresh run of `suite`, if there is one already. Unless `confirm` is False, each query that got worse
    is searched again; the result's `candidate` holds what was then scored. This only reads.
    """
    old_suite = None
    if isinstance(baseline, Suite):
        metrics = [str(metric) for metric in suite.all_metrics]
        old_suite = baseline.model_copy(update={"metrics": metrics, "gate": Gate()})
        with _not_the_candidate():
            baseline = cluster.evaluate(old_suite, confirm=confirm, progress=progress)
    candidate = candidate or cluster.evaluate(suite, confirm=confirm, progress=progress)
    change = compare(baseline, candidate)
    worse = {mover.id for mover in change.movers if mover.change < 0}
    if worse and confirm is None and not candidate.error:
        try:
            with _not_the_candidate():
                old = _confirmed(cluster, old_suite, baseline, worse, progress) if old_suite else baseline
                new = _confirmed(cluster, suite, candidate, worse, progress)
            if old is not baseline or new is not candidate:
                change = compare(old, new)
        except ClusterError as error:
            change.findings.append(Finding(code="not_confirmed", message=f"The drops were not confirmed: {error}"))
    if not candidate.error:
        diagnose(cluster, change, progress)
    return change


@contextmanager
def _not_the_candidate() -> Iterator[None]:
    """The run that Ctrl-C leaves here must not be saved as the candidate."""
    try:
        yield
    except Interrupted:
        raise KeyboardInterrupt from None


def _confirmed(cluster: Cluster, suite: Suite, run: Run, ids: set[str], progress: Progress | None) -> Run:
    """`run` itself if a second search of these queries agrees with it."""
    if run.target is None or run.target.shards != 1:
        return run  # on several shards, the evaluation has confirmed every query
    part = {
        "cases": [case for case in suite.cases if case.id in ids],
        "metrics": [*suite.metrics, *(f"judged@{depth}" for depth in suite.depths)],  # as deep as the whole suite
        "maximum_relevance": suite.scale.maximum,
    }
    again = cluster.evaluate(suite.model_copy(update=part), confirm=True, progress=progress)
    if again.error:
        raise ClusterError(again.error)
    unstable = {
        id_: replace(query, unstable=True)
        for id_, query in again.queries.items()
        if query.unstable or (query.hits, query.hits_at) != (run.queries[id_].hits, run.queries[id_].hits_at)
    }
    if not (unstable or again.failures):
        return run
    queries = {id_: query for id_, query in (run.queries | unstable).items() if id_ not in again.failures}
    merged = {"failures": run.failures | again.failures, "documents": run.documents | again.documents}
    return rescored(run.model_copy(update=merged), "run", queries, run, run.scores, run.gate)
