"""What every format shows, worked out once and only when asked for. Verdicts are read here, never decided."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Literal

from rankcheck.comparison.model import Comparison, Verdict
from rankcheck.diagnosis import names
from rankcheck.findings import Finding
from rankcheck.report import numbers
from rankcheck.report.ranks import Bucket, first_relevant_ranks
from rankcheck.runs.run import BrokenRule, Run
from rankcheck.wording import count, some

if TYPE_CHECKING:
    from rankcheck.report.trend import Trend

Status = Literal["incomplete", "failed", "passed", "measured"] | Verdict


@dataclass(frozen=True)
class View:
    """`run` is the candidate of a comparison, or the latest of a history."""

    run: Run
    comparison: Comparison | None = None
    trend: "Trend | None" = None
    problem: str | None = None  # why a run that should have been compared was not
    reword: Callable[[str], str] = str  # for an error, so that the command can name its options there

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
    def label(self) -> str:
        """The status as a person would say it."""
        return self.comparison.label if self.comparison and self.complete else self.status

    @property
    def short_label(self) -> str:
        """Without the counts that may follow it, for a heading above the summary."""
        return self.label.partition(":")[0]

    @property
    def title(self) -> str:
        return self.run.name or (self.run.target.name if self.run.target else "Search quality")

    @property
    def summary(self) -> str:
        """The status in a sentence."""
        if not self.complete:
            return self.reword(self._why_incomplete()).replace("\n", " ")
        if self.comparison:
            return self.comparison.summary
        if self.broken_rules:
            first, *more = self.broken_rules
            return first.message + (f" {count(len(more), 'more rule')} broken." if more else "")
        return "Every rule of the suite holds." if self.status == "passed" else "Every query was searched."

    @property
    def lead(self) -> tuple[str, str]:
        """The first line of a report in two parts: the label, to be stressed, and what follows it."""
        if self.label != self.status and self.summary.startswith(self.label):
            return self.label, self.summary.removeprefix(self.label)
        return self.label.upper(), f"  {self.summary}"

    def _why_incomplete(self) -> str:
        run = self.run
        if run.complete:
            return self.problem or (self.comparison.summary if self.comparison else "")
        if run.unmeasurable:
            return f"Could not measure. {run.error}"
        if not run.queries:
            return f"Nothing was measured. {run.error or 'Every query failed.'}"
        lost = f"{len(run.failures):,} of {count(run.total, 'query')} got no score, and the means leave them out."
        return " ".join(filter(None, [lost if run.failures else "", run.error]))

    @property
    def notes(self) -> list[str]:
        return self.comparison.notes if self.comparison else []

    @property
    def has_scores(self) -> bool:
        """Where there is no score that means anything, a report tells what changed, and never which side is better."""
        if self.run.unmeasurable and not self.complete:
            return False
        if self.comparison:
            return any(moved.change is not None for moved in self.comparison.metrics.values())
        return self.run.evaluated > 0

    @property
    def weighted(self) -> bool:
        return self.run.unweighted_scores is not None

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
        """The broken rules that the summary does not already tell. A run of no queries breaks floors for no reason."""
        if not self.run.queries:
            return []
        summary = self.summary
        return [broken.message for broken in self.broken_rules if broken.message not in summary]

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
        ids = [id_ for id_, query in self.run.queries.items() if query.scores]
        if self.comparison:
            before = self.comparison.baseline.queries
            ids = [id_ for id_ in ids if id_ in before and before[id_].scores]
        k = self.run.headline.k
        return {name: first_relevant_ranks(map(run.queries.__getitem__, ids), k) for name, run in self.sides.items()}

    def run_name(self, run: Run) -> str:
        """Its time, as the trend has it."""
        return self.trend.name_at(run.created) if self.trend else numbers.moment(run.created)

    def document_title(self, id_: str) -> str:
        """As the evidence has it. Empty where neither side knows one."""
        return names.title(id_, *reversed(self.sides.values())) or ""
