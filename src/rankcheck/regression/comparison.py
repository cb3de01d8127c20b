"""The outcome of comparing two runs."""

from typing import Literal

from pydantic import Field

from rankcheck.findings import Finding
from rankcheck.run import BrokenRule, Run, Stored
from rankcheck.wording import count, printable, quoted

Verdict = Literal["regressed", "improved", "unchanged", "inconclusive"]
CauseCode = Literal["missing", "no_longer_matches", "lost_term", "outranked", "tie", "shard_statistics", "unknown"]

_MOVERS_TOLD = 5


class MetricChange(Stored):
    """Over the queries that both runs scored. The numbers are None where there is none."""

    baseline: float | None
    candidate: float | None
    change: float | None
    p_value: float | None  # one-sided, in the direction of the change
    adjusted_p_value: float | None = None  # by Holm's method, over the metrics that gate
    interval: tuple[float, float] | None  # 95%
    better: int
    worse: int
    same: int

    def __str__(self) -> str:
        if self.change is None:
            return "no query is scored on both sides"
        bounds = f"95% interval {self.interval[0]:+.4f} to {self.interval[1]:+.4f}, " if self.interval else ""
        return (
            f"{self.baseline:.4f} → {self.candidate:.4f} ({self.change:+.4f}; {bounds}p = {self.p_value:.2g}); "
            f"{self.better:,} better, {self.worse:,} worse, {self.same:,} same"
        )


class Mover(Stored):
    """A query whose score changed. `metric` is the headline, or else the first metric that moved."""

    id: str
    text: str | None
    metric: str
    baseline: float
    candidate: float
    change: float
    unstable: bool = False
    document: str | None = None  # the relevant document whose move explains the change
    baseline_rank: int | None = None  # None where it does not match, or lies deeper than was looked
    candidate_rank: int | None = None
    ranks: str = ""  # the two in words: "1 → 85"
    cause: CauseCode = "unknown"
    evidence: str = ""
    fields: list[str] = []  # where it lost a term, the costliest first
    outranked_by: str | None = None

    def __str__(self) -> str:
        name = f"{self.id} {quoted(self.text)}" if self.text and self.text != self.id else self.id
        place = f", {self.document} at rank {self.ranks}" if self.document else ""
        scores = f"{self.metric} {self.baseline:.4f} → {self.candidate:.4f}"
        return f"{name}: {scores}{place}{' (unstable)' * self.unstable}. {self.evidence}".rstrip()


class Comparison(Stored):
    verdict: Verdict
    passed: bool
    complete: bool  # both runs are
    summary: str  # the verdict in a sentence
    paired: int  # queries that both runs scored
    metrics: dict[str, MetricChange]  # the first is the headline
    tags: dict[str, dict[str, MetricChange]] = {}
    broken_rules: list[BrokenRule] = []
    causes: list[str] = []  # the tally of causes, in sentences, commonest first
    differences: list[str] = []  # in request, mapping, analysis and shard count, in sentences
    movers: list[Mover] = []  # worst first
    only_in_baseline: list[str] = []
    only_in_candidate: list[str] = []
    findings: list[Finding] = []
    baseline: Run = Field(exclude=True)  # rescored under the candidate's judgments
    candidate: Run = Field(exclude=True)

    def __str__(self) -> str:
        drops = [mover for mover in self.movers[:_MOVERS_TOLD] if mover.change < 0]
        sides = {"baseline": self.baseline, "candidate": self.candidate}
        lines = [
            f"{self.verdict if self.complete else 'incomplete'}: {self.summary}",
            *(f"The {name}: {str(run).splitlines()[1]}" for name, run in sides.items() if not run.complete),
            f"Over {count(self.paired, 'query')}, relevant from grade {self.candidate.scale.threshold:g}:",
            *(f"  {name} {change}" for name, change in self.metrics.items()),
            *(broken.message for broken in self.broken_rules[1:]),
            *self.causes,
            *self.differences,
            *(["Biggest drops:"] if drops else []),
            *(f"  {mover}" for mover in drops),
            *(finding.message for finding in self.findings),
        ]
        return "\n".join(map(printable, lines))

    # For `assert change.passed, change`, pytest prints the repr.
    __repr__ = __str__
