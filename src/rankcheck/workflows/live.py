"""Measure on a cluster: search both sides, repeat a noisy ranking, and find the causes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from rankcheck.cluster.client import Cluster
from rankcheck.comparison.model import Comparison
from rankcheck.progress import Progress
from rankcheck.runs.rankings import Rankings
from rankcheck.runs.run import BrokenRule, Run
from rankcheck.runs.searcher import Interrupted, Searcher
from rankcheck.suite.model import Case, Suite
from rankcheck.suite.rules import Gate
from rankcheck.workflows.history import History
from rankcheck.workflows.measure import measure_and_compare
from rankcheck.workflows.measurement import Measurement


def measure_live(
    cluster: Cluster,
    suite: Suite,
    against: Run | Suite | History | None = None,
    *,
    baseline_cluster: Cluster | None = None,
    confirm: bool | None = None,
    progress: Progress | None = None,
    on_measured: Callable[[Run], object] | None = None,
) -> Run | Comparison:
    """`rankcheck run` as one call: the comparison, or the run where there is nothing to compare it with.

    A history gets the run added. `on_measured` gets the run before it is compared.
    """
    live = _LiveComparison(cluster, suite, baseline_cluster, confirm, progress)
    return measure_and_compare(suite, live.make_searcher, against, live.compare, progress, on_measured)


def compare_live(
    cluster: Cluster,
    suite: Suite,
    baseline: Run | Suite,
    *,
    request: Callable[[Case], object] | None = None,
    candidate: Run | None = None,
    baseline_cluster: Cluster | None = None,
    confirm: bool | None = None,
    also_broken: Sequence[BrokenRule] = (),
    progress: Progress | None = None,
) -> Comparison:
    """Evaluate `suite` and compare it with a stored run, or with another suite, such as one on another index.

    `request` builds the bodies of `suite`, and those of a baseline suite that does not say how to search.
    `candidate` is a fresh run of `suite`, if there is one already. `confirm=False` skips the repeats of a noisy
    ranking. This only reads.
    """
    suite = suite.with_request(request)
    live = _LiveComparison(cluster, suite, baseline_cluster, confirm, progress, also_broken)
    if candidate:
        return live.compare(baseline, Measurement(suite, _LazySearcher(live.make_searcher), candidate))
    return live.compare(baseline, Measurement.take(suite, live.make_searcher(), progress))


@dataclass
class _LazySearcher:
    """Making a searcher takes several calls to the cluster, and most comparisons search nothing again."""

    make: Callable[[], Searcher]

    @cached_property
    def _searcher(self) -> Searcher:
        return self.make()

    def search(self, cases: Sequence[Case], progress: Progress) -> Rankings:
        return self._searcher.search(cases, progress)


@dataclass(frozen=True)
class _LiveComparison:
    cluster: Cluster
    suite: Suite
    baseline_cluster: Cluster | None
    confirm: bool | None
    progress: Progress | None
    also_broken: Sequence[BrokenRule] = ()

    def make_searcher(self) -> Searcher:
        return self.cluster.searcher(self.suite, confirm=self.confirm, progress=self.progress)

    def compare(self, baseline: Run | Suite, candidate: Measurement) -> Comparison:
        from rankcheck.diagnosis.live import diagnose
        from rankcheck.workflows.repeats import compare_with_repeats

        before = self._measure_baseline(baseline) if isinstance(baseline, Suite) else baseline
        change = compare_with_repeats(
            before, candidate, confirm=self.confirm, also_broken=self.also_broken, progress=self.progress
        )
        return diagnose(self.cluster, change, self.progress, self.baseline_cluster)

    def _measure_baseline(self, baseline: Suite) -> Measurement:
        baseline = _searched_like(self.suite, baseline)
        cluster = self.baseline_cluster or self.cluster
        searcher = cluster.searcher(baseline, confirm=self.confirm, progress=self.progress)
        try:
            return Measurement.take(baseline, searcher, self.progress)
        except Interrupted:
            raise KeyboardInterrupt from None  # its run must not be saved as the candidate


def _searched_like(suite: Suite, baseline: Suite) -> Suite:
    """The baseline with the candidate's metrics and depth, and with its function if it has no request of its own."""
    metrics = [str(metric) for metric in suite.all_metrics]
    if all(metric.k < suite.depth for metric in suite.all_metrics):  # an `expect` rule looks deeper
        metrics.append(f"judged@{suite.depth}")
    changes: dict[str, object] = {"metrics": metrics, "gate": Gate()}
    if suite.builder and not _has_request(baseline):
        changes |= {"builder": suite.builder, "function": suite.function, "verbatim": suite.verbatim}
    return baseline.model_copy(update=changes)


def _has_request(suite: Suite) -> bool:
    in_cases = any(case.request is not None or case.template for case in suite.cases)
    return bool(suite.request is not None or suite.template or suite.builder or in_cases)
