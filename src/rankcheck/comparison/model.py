"""The outcome of comparing two runs."""

from collections.abc import Iterator
from typing import Literal

from pydantic import Field

from rankcheck.comparison.mover import Mover
from rankcheck.findings import Finding
from rankcheck.runs.notebook import NotebookMethods
from rankcheck.runs.reference import Deploys
from rankcheck.runs.run import BrokenRule, Run
from rankcheck.runs.target import Stored
from rankcheck.wording import count, printable, quoted

Verdict = Literal["regressed", "improved", "unchanged", "inconclusive", "undecided"]
Doubt = Literal["unjudged_hits", "stale_judgments", "flood", "copies", "overlap"]

_MOVERS_TOLD = 5


class MetricChange(Stored):
    """Over the queries that both runs scored. The numbers are None where there is none."""

    baseline: float | None = None
    candidate: float | None = None
    change: float | None = None
    p_value: float | None = None  # one-sided, in the direction of the change
    adjusted_p_value: float | None = None  # by Holm's method, over the metrics that gate
    interval: tuple[float, float] | None = None  # 95%
    better: int
    worse: int
    same: int

    def __str__(self) -> str:
        if self.change is None:
            return "no query is scored on both sides"
        bounds = f"95% interval {self.interval[0]:+.4f} to {self.interval[1]:+.4f}, " if self.interval else ""
        test = f"p = {self.p_value:.2g}"
        if self.adjusted_p_value is not None:
            test = f"adjusted p = {self.adjusted_p_value:.2g}"
        return (
            f"{self.baseline:.4f} → {self.candidate:.4f} ({self.change:+.4f}; {bounds}{test}); "
            f"{self.better:,} better, {self.worse:,} worse, {self.same:,} same"
        )


class ChangedQuery(Stored):
    id: str
    text: str | None
    overlap: float
    weight: float | None = None


class Overlap(Stored):
    """How much the top k changed, whichever side is better. It needs no judgments."""

    mean: float | None = None
    first_hit_changed: float | None = None  # a share of the queries
    unweighted_mean: float | None = None  # only where queries have weights
    unweighted_first_hit_changed: float | None = None  # likewise
    newly_empty: list[str] = []
    most_changed: list[ChangedQuery] = []  # heaviest first


class Comparison(Stored, NotebookMethods):
    verdict: Verdict
    label: str  # the verdict as a person would say it
    passed: bool
    complete: bool  # it could measure; if not, the summary says why
    summary: str  # the verdict in a sentence
    paired: int  # queries that both runs scored; with no judgments, that both searched
    metrics: dict[str, MetricChange]  # the first is the headline
    unweighted_metrics: dict[str, MetricChange] | None = None  # only where queries have weights
    effective_queries: float | None = None  # likewise
    gated_metrics: dict[str, MetricChange] | None = None  # as the gate read them, if it set ties or turnover aside
    fell: list[str] = []  # the metrics that gate and fell at all, beyond ties, turnover and measured noise
    turnover_alone: bool = False  # documents came and went in the ordinary way, and nothing else changed
    undecided_by: Doubt | None = None
    hangs_on: int | None = None  # where undecided: the unjudged hits that are new to the candidate's top k
    overlap: Overlap = Field(default_factory=Overlap)
    judged_share: dict[str, float | None] = {}  # of the "baseline" and the "candidate"
    notes: list[str] = []  # sentences that every report gives below the summary
    tags: dict[str, dict[str, MetricChange]] = {}
    broken_rules: list[BrokenRule] = []
    causes: list[str] = []  # the tally of causes, in sentences, commonest first
    differences: list[str] = []  # in request, mapping, analysis and shard count, in sentences
    movers: list[Mover] = []  # worst first, by their weights
    only_in_baseline: list[str] = []
    only_in_candidate: list[str] = []
    findings: list[Finding] = []
    searched_again: bool = Field(default=False, exclude=True)  # to tell the verdict from noise
    deploys: Deploys | None = Field(default=None, exclude=True)  # for a history to keep, if the candidate passed
    baseline: Run = Field(exclude=True)  # rescored under the candidate's judgments
    candidate: Run = Field(exclude=True)

    @property
    def headline(self) -> str:
        """The label and the summary in one line."""
        if not self.complete:
            return f"incomplete: {self.summary}"
        return self.summary if self.summary.startswith(self.label) else f"{self.label}: {self.summary}"

    def __str__(self) -> str:
        drops = [mover for mover in self.movers[:_MOVERS_TOLD] if mover.change < 0]
        sides = {"baseline": self.baseline, "candidate": self.candidate}
        lines = [
            self.headline,
            *self.notes,
            *(f"The {name}: {str(run).splitlines()[1]}" for name, run in sides.items() if run.failures),
            *(self._scores() if self.candidate.evaluated else self._overlap()),
            *(broken.message for broken in self.broken_rules if broken.message not in self.summary),
            *self.causes,
            *self.differences,
            *(["Biggest drops:"] if drops else []),
            *(f"  {mover}" for mover in drops),
            *(finding.message for finding in self.findings),
        ]
        return "\n".join(map(printable, lines))

    def _scores(self) -> Iterator[str]:
        weighted = f", weighted like {self.effective_queries:,.0f} equal ones" if self.effective_queries else ""
        yield f"Over {count(self.paired, 'query')}{weighted}, relevant from grade {self.candidate.scale.threshold:g}:"
        yield from (f"  {name} {change}" for name, change in self.metrics.items())
        yield from (f"  unweighted {name} {change}" for name, change in (self.unweighted_metrics or {}).items())
        old, new = self.baseline.judged_share, self.candidate.judged_share
        if old is not None and new is not None:
            yield f"  judged hits {old:.0%} → {new:.0%}"

    def _overlap(self) -> Iterator[str]:
        overlap, k = self.overlap, self.candidate.headline.k
        if overlap.mean is not None:
            yield (
                f"Over {count(self.paired, 'query')}, the top {k} overlaps by {overlap.mean:.1%}, "
                f"and {overlap.first_hit_changed:.1%} of the first hits changed."
            )
        for query in overlap.most_changed[:_MOVERS_TOLD]:
            yield f"  {quoted(query.text or query.id)}: overlap {query.overlap:.0%}"

    # For `assert change.passed, change`, pytest prints the repr.
    __repr__ = __str__
