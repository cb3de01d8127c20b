"""The rules that need a baseline, and the verdict."""

from collections.abc import Iterator, Mapping

from rankcheck.regression.changes import gates
from rankcheck.regression.comparison import MetricChange, Verdict
from rankcheck.run import BrokenRule, Run
from rankcheck.suite.rules import Gate
from rankcheck.tally import ROUNDING
from rankcheck.wording import count, quoted, some

Changes = Mapping[str, MetricChange]


def broken_drops(gate: Gate, metrics: Changes, tags: Mapping[str, Changes]) -> Iterator[BrokenRule]:
    for name, change in _gated(metrics).items():
        if _falls(change, gate.max_drop):
            yield _too_far(name, change, gate.max_drop)
        elif _falls(change, gate.min_drop) and _significant(change, gate):
            message = f"{_fall(name, change)}, which is significant (adjusted p = {change.adjusted_p_value:.2g})."
            yield BrokenRule(rule=f"min_drop {name}", message=message)
    for tag, rules in gate.tags.items():
        for name, change in _gated(tags.get(tag, {})).items():
            if rules.max_drop is not None and _falls(change, rules.max_drop):
                yield _too_far(f"{name} for tag {quoted(tag)}", change, rules.max_drop)


def broken_presence(baseline: Run, candidate: Run) -> Iterator[BrokenRule]:
    """`baseline` is as it was stored: it looked up only the documents that its own judgments call relevant."""
    if not candidate.missing_documents or baseline.target is None:
        return
    held = {hit for query in baseline.queries.values() for hit in query.hits}
    if baseline.missing_documents is not None:
        held |= _relevant(baseline).difference(baseline.missing_documents)
    held &= _relevant(candidate).union(candidate.missing_documents)
    gone = [document for document in candidate.missing_documents if document in held]
    allowed = candidate.gate.max_missing
    if gone and len(gone) / len(held) > allowed + ROUNDING:
        message = (
            f"{len(gone):,} of the {count(len(held), 'relevant document')} that the baseline's index held "
            f"{'is' if len(gone) == 1 else 'are'} missing, more than the {allowed * 100:g}% allowed: {some(gone)}."
        )
        yield BrokenRule(rule="max_missing", message=message)


def verdict(gate: Gate, metrics: Changes, broken: list[BrokenRule], complete: bool) -> tuple[Verdict, str]:
    """With its reason in a sentence."""
    if broken:
        rest = f" {count(len(broken) - 1, 'more rule')} broken." if len(broken) > 1 else ""
        return "regressed", broken[0].message + rest
    if not complete:
        return "inconclusive", "Some queries have no score, so the comparison cannot pass."
    if all(change.change is None for change in metrics.values()):
        return "inconclusive", "No query has a judgment, so there is no score to compare."
    gated = _gated(metrics)
    for name, change in gated.items():
        if (change.change or 0) > 0 and _significant(change, gate):
            rise = f"{name} rose by {change.change:.4f}, from {change.baseline:.4f} to {change.candidate:.4f}"
            return "improved", f"{rise}, which is significant (adjusted p = {change.adjusted_p_value:.2g})."
    moved = {name: change for name, change in (gated or metrics).items() if change.better or change.worse}
    if not moved:
        return "unchanged", f"No query's {some(gated or metrics, 9)} moved."
    if not gated:
        return "inconclusive", f"Only a floor can gate {some(metrics)}. Add a metric such as ndcg@10 for a verdict."
    lowest = {name: change.interval[0] for name, change in moved.items() if change.interval}
    if not lowest:
        return "inconclusive", "No rule is broken, but one query could have missed a drop of any size."
    name = min(lowest, key=lowest.__getitem__)
    if lowest[name] > -gate.max_drop:
        return "unchanged", f"No rule is broken, and every 95% interval rules out a drop of {gate.max_drop:g}."
    return "inconclusive", (
        f"No rule is broken, but this suite could have missed a drop of up to {-lowest[name]:.4f} in {name}. "
        "More queries would narrow that."
    )


def _relevant(run: Run) -> set[str]:
    threshold = run.scale.threshold
    return {id_ for query in run.queries.values() for id_, grade in query.grades.items() if grade >= threshold}


def _gated(metrics: Changes) -> Changes:
    return {name: change for name, change in metrics.items() if gates(name)}


def _falls(change: MetricChange, limit: float) -> bool:
    return change.change is not None and change.change < -limit - ROUNDING


def _significant(change: MetricChange, gate: Gate) -> bool:
    return change.adjusted_p_value is not None and change.adjusted_p_value <= gate.significance


def _fall(subject: str, change: MetricChange) -> str:
    return f"{subject} fell by {-(change.change or 0):.4f}, from {change.baseline:.4f} to {change.candidate:.4f}"


def _too_far(subject: str, change: MetricChange, limit: float) -> BrokenRule:
    return BrokenRule(rule=f"max_drop {subject}", message=f"{_fall(subject, change)}, more than the {limit:g} allowed.")
