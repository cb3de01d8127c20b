"""What every format shows, worked out once and only when asked for. Verdicts are read here, never decided."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from heapq import nsmallest
from typing import TYPE_CHECKING, Literal, NamedTuple

from rankcheck.findings import Finding
from rankcheck.regression.comparison import Comparison, Mover
from rankcheck.report import numbers
from rankcheck.run import BrokenRule, QueryResult, Run
from rankcheck.wording import count, some

if TYPE_CHECKING:
    from rankcheck.report.trend import Trend

Status = Literal["incomplete", "regressed", "failed", "inconclusive", "unchanged", "improved", "passed", "measured"]

_RANK_STEPS = (1, 2, 3, 5, 10, 20, 50, 100, 1_000)


class Bucket(NamedTuple):
    """The queries whose first relevant hit is at these ranks."""

    label: str
    queries: int


@dataclass(frozen=True)
class View:
    """`run` is the candidate of a comparison, or the latest of a history."""

    run: Run
    comparison: Comparison | None = None
    trend: "Trend | None" = None
    problem: str | None = None  # why a run that should have been compared was not

    @property
    def complete(self) -> bool:
        return (self.comparison or self.run).complete and not self.problem

    @property
    def passed(self) -> bool:
        return (self.comparison or self.run).passed and not self.problem

    @property
    def status(self) -> Status:
        if not self.complete:
            return "incomplete"
        if self.comparison:
            return self.comparison.verdict
        if not self.passed:
            return "failed"
        has_rules = self.run.gate.floors or any(query.expect for query in self.run.queries.values())
        return "passed" if has_rules else "measured"

    @property
    def title(self) -> str:
        return self.run.name or (self.run.target.name if self.run.target else "Search quality")

    @property
    def summary(self) -> str:
        """The status in a sentence."""
        if not self.complete:
            return self._why_incomplete().replace("\n", " ")
        if self.comparison:
            return self.comparison.summary
        if self.broken_rules:
            first, *more = self.broken_rules
            return first.message + (f" {count(len(more), 'more rule')} broken." if more else "")
        return "Every rule of the suite holds." if self.status == "passed" else "Every query was searched."

    def _why_incomplete(self) -> str:
        run = self.run
        if run.complete:
            return self.problem or "The baseline has queries without a score, so the comparison cannot pass."
        if not run.queries:
            return f"Nothing was measured. {run.error or 'Every query failed.'}"
        lost = f"{len(run.failures):,} of {count(run.total, 'query')} got no score, and the means leave them out."
        return " ".join(filter(None, [lost if run.failures else "", run.error]))

    @property
    def basis(self) -> str:
        """What the scores rest on."""
        run = self.run
        scored = self.comparison.paired if self.comparison else run.evaluated
        both = " scored on both sides" if self.comparison else ""
        parts = [f"{scored:,} of {count(run.total, 'query')}{both}", f"k={run.headline.k}"]
        parts.append(f"relevant from grade {run.relevant_rating_threshold:g}")
        if run.judged_share is not None:
            parts.append(f"{numbers.percent(run.judged_share)} of hits judged")
        return ", ".join(parts)

    @property
    def origin(self) -> str:
        """What was searched."""
        now, before = _origin(self.run), _origin(self.comparison.baseline if self.comparison else self.run)
        other = ", ".join(part for part in before if part not in now)
        return ", ".join(now) + (f" (baseline: {other})" if other else "")

    @property
    def sides(self) -> dict[str, Run]:
        if self.comparison is None:
            return {"queries": self.run}
        return {"baseline": self.comparison.baseline, "candidate": self.run}

    @property
    def broken_rules(self) -> list[BrokenRule]:
        return (self.comparison or self.run).broken_rules

    @property
    def further_rules(self) -> list[str]:
        """The broken rules that the summary does not already tell."""
        return [broken.message for broken in self.broken_rules[1 if self.complete else 0 :]]

    @cached_property
    def findings(self) -> list[Finding]:
        skipped = self.trend.passed_over if self.trend else []
        found = [Finding(code="passed_over", message=f"Passed over {message}") for message in skipped]
        found += [*(self.comparison.findings if self.comparison else []), *self.run.findings]
        return list({finding.message: finding for finding in found}.values())

    @cached_property
    def failure_lines(self) -> list[str]:
        """One for each cause, the commonest first. Reasons of one type mostly differ only in the text they quote."""
        by_type: dict[str, dict[str, str]] = {}
        for id_, failure in self.run.failures.items():
            if failure.reason != self.run.error:  # which the summary gives
                by_type.setdefault(failure.type, {})[id_] = failure.reason
        lines = []
        for type_, reasons in sorted(by_type.items(), key=lambda item: -len(item[1])):
            such_as = ", such as" if len(set(reasons.values())) > 1 else ""
            first = next(iter(reasons.values()))
            lines.append(f"{count(len(reasons), 'query')} ({some(reasons)}): {type_}{such_as}: {first}")
        return lines

    @cached_property
    def spreads(self) -> dict[str, list[Bucket]]:
        """First relevant ranks on each side, over the queries in the means."""
        k, sides = self.run.headline.k, self.sides
        ends = [*(step for step in _RANK_STEPS if step < k), k]
        spans = [range(start + 1, end + 1) for start, end in zip([0, *ends], ends, strict=False)]
        spreads = {}
        for name, run in sides.items():
            scored = (run.queries[id_] for id_ in self._paired) if self.comparison else run.queries.values()
            ranks = Counter([query.first_relevant for query in scored if query.scores])
            buckets = [Bucket(_span_label(span), sum(ranks[rank] for rank in span)) for span in spans]
            spreads[name] = [*buckets, Bucket("none", ranks.total() - sum(bucket.queries for bucket in buckets))]
        return spreads

    @cached_property
    def _paired(self) -> list[str]:
        assert self.comparison
        before = self.comparison.baseline.queries
        return [id_ for id_, query in self.run.queries.items() if query.scores and id_ in before and before[id_].scores]

    def biggest_movers(self, limit: int) -> tuple[str, list[Mover]]:
        """A title and the drops, or where there is none, the gains."""
        movers = self.comparison.movers if self.comparison else []
        drops = [mover for mover in movers if mover.change < 0]
        ranked = drops or movers[::-1]
        return f"Biggest {'drops' if drops else 'gains'} ({min(limit, len(ranked))} of {len(ranked):,})", ranked[:limit]

    def worst(self, limit: int) -> list[tuple[str, QueryResult]]:
        """The lowest headline scores, of those that are short of perfect."""
        metric = str(self.run.headline)
        scores = {id_: query.scores[metric] for id_, query in self.run.queries.items() if query.scores}
        enough = max(1.0, max(scores.values(), default=0.0))
        lowest = nsmallest(limit, scores, key=scores.__getitem__)
        return [(id_, self.run.queries[id_]) for id_ in lowest if scores[id_] < enough]


def _span_label(span: range) -> str:
    return str(span[0]) if len(span) == 1 else f"{span[0]}-{span[-1]}"


def _origin(run: Run) -> list[str]:
    if run.target is None:
        return ["results file"] if run.queries else []
    documents = None if run.target.documents is None else count(run.target.documents, "document")
    return list(filter(None, [f"index {run.target.name}", documents, run.target.engine]))
