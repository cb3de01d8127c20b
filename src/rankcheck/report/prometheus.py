"""Prometheus text, for the node exporter's textfile collector."""

from collections.abc import Mapping
from typing import get_args

from prometheus_client import CollectorRegistry, Gauge, generate_latest

from rankcheck.comparison.model import Verdict
from rankcheck.report.view import View
from rankcheck.wording import printable


def render(view: View) -> str:
    run, registry = view.run, CollectorRegistry()
    labels = {"suite": printable(run.name), "index": printable(run.target.name) if run.target else ""}

    def gauge(name: str, meaning: str, value: float | None) -> None:
        if value is not None:
            Gauge(f"rankcheck_{name}", meaning, list(labels), registry=registry).labels(**labels).set(value)

    def gauges(name: str, meaning: str, label: str, values: Mapping[str, float | None]) -> None:
        if known := {key: value for key, value in values.items() if value is not None}:
            family = Gauge(f"rankcheck_{name}", meaning, [*labels, label], registry=registry)
            for key, value in known.items():
                family.labels(**labels, **{label: key}).set(value)

    gauge("run_timestamp_seconds", "When the run was made.", run.created.timestamp())
    gauge("complete", "1 if everything was measured.", view.complete)
    gauge("passed", "1 if everything was measured and the gate passed.", view.passed)
    gauge("queries", "Queries in the suite.", run.total)
    gauge("queries_evaluated", "Queries in the means.", run.evaluated)
    gauge("queries_failed", "Queries that failed or were not measured.", len(run.failures))
    checked = run.cross_checked.queries if run.cross_checked else None
    gauge("queries_cross_checked", "Queries that the server scored too.", checked)
    # A mean over some of the queries would be drawn as a real move, so an incomplete run is a gap.
    if run.complete or view.complete:
        gauges("score", "Mean score over the evaluated queries.", "metric", run.scores)
        gauges("unweighted_score", "The same with every query counted once.", "metric", run.unweighted_scores or {})
        gauge("queries_effective", "How many equal queries the weighted ones amount to.", run.effective_queries)
        gauge("empty_ratio", "Share of the queries that have no hits.", run.empty_share)
        gauge("judged_ratio", "Share of the top hits that have a judgment.", run.judged_share)
        gauge("broken_rules", "Rules of the gate that are broken.", len(view.broken_rules))
    if view.comparison and view.complete:
        moved = view.comparison.metrics.items()
        gauges("baseline_score", "The baseline's mean score.", "metric", {name: m.baseline for name, m in moved})
        gauges("score_change", "Candidate less baseline.", "metric", {name: m.change for name, m in moved})
        gated = view.comparison.gated_metrics or view.comparison.metrics
        tested = {name: m.adjusted_p_value for name, m in gated.items()}
        gauges("adjusted_p_value", "The p-value that the gate used.", "metric", tested)
        gauge("baseline_judged_ratio", "The baseline's share of judged hits.", view.comparison.baseline.judged_share)
        overlap = view.comparison.overlap
        gauge("overlap_ratio", "Mean share of the top hits that both sides have.", overlap.mean)
        gauge("first_hit_changed_ratio", "Share of the queries whose first hit changed.", overlap.first_hit_changed)
        gauge("queries_newly_empty", "Queries that had hits and now have none.", len(overlap.newly_empty))
        gauge("undecided_hits", "Unjudged hits that an undecided verdict hangs on.", view.comparison.hangs_on)
        verdicts = {verdict: verdict == view.comparison.verdict for verdict in get_args(Verdict)}
        gauges("verdict", "1 for the verdict of the comparison.", "verdict", verdicts)
    return generate_latest(registry).decode()
