"""What a history has learnt since its reference was made, and when a run replaces the reference."""

from typing import Self

from pydantic import AwareDatetime, Field

from rankcheck.comparison.differences import differences_between
from rankcheck.comparison.model import Comparison
from rankcheck.runs.reference import Deploys, Reference
from rankcheck.runs.run import QueryResult, Run
from rankcheck.runs.target import Stored
from rankcheck.wording import some
from rankcheck.workflows.measurement import NOT_REPEATED


class SinceReference(Stored):
    reference: AwareDatetime  # when it was made
    last_passed: Run | None = None  # None until a run passes
    lost_gradually: list[str] = []  # as in `Reference`
    deploys: Deploys = Field(default_factory=Deploys)  # likewise
    added: Run | None = None  # the queries that the reference lacks, each as it was in its first run
    given_up: dict[str, float] = {}  # by metric: what it has lost while a rise in another moved the reference

    def baseline(self, reference: Run, run: Run) -> Reference:
        """What `run` is compared with: the reference, and the first ranking of each query that was added since."""
        last_passed = self.last_passed or reference
        if self.added:
            unknown = _beyond(reference, run.queries)
            watched = unknown.keys() - _beyond(self.added, unknown)
            reference = _joined(reference, self.added, {id_: self.added.queries[id_] for id_ in sorted(watched)})
        return Reference.model_construct(
            **dict(reference), last_passed=last_passed, lost_gradually=self.lost_gradually, deploys=self.deploys
        )

    def after(self, reference: Run, run: Run, comparison: Comparison | None) -> Self:
        """With one more complete run, which does not replace the reference."""
        since, new = self.model_copy(), _beyond(reference, run.queries)
        if self.added:
            since.added = _joined(self.added, run, _beyond(self.added, new))
        elif new:
            since.added = run.model_copy(update={"queries": new, "documents": {}, "findings": []})
        if comparison and comparison.complete and run.created > (self.last_passed or reference).created:
            if comparison.passed:
                since.last_passed, since.deploys = run, comparison.deploys or self.deploys
            if all(broken.rule != "max_missing" for broken in comparison.broken_rules):
                since.lost_gradually = run.missing_documents or []
        return since

    def replaces(self, reference: Run, comparison: Comparison) -> bool:
        """Whether the candidate becomes the reference."""
        if not (reference.evaluated or comparison.candidate.evaluated):
            return comparison.passed
        return comparison.verdict == "improved" and not self._doubt_about(comparison)

    def annotated(self, comparison: Comparison) -> Comparison:
        """With a note where only accepting a run will move the reference on."""
        if comparison.undecided_by == "stale_judgments":
            note = "Once today's hits are judged, `rankcheck accept` makes a run of today's index the reference."
        elif comparison.verdict == "improved" and (doubt := self._doubt_about(comparison)):
            note = f"The reference stays, because {doubt}. `rankcheck accept` moves it."
        else:
            return comparison
        return comparison.model_copy(update={"notes": [*comparison.notes, note]})

    def _doubt_about(self, improvement: Comparison) -> str | None:
        """Why it does not move the reference, in a phrase."""
        if not improvement.searched_again and _may_be_noise(improvement):
            return "the rise has not held in a repeat, and may be noise"
        gate = improvement.candidate.gate
        allowed = min(gate.min_drop, gate.max_drop)
        fallen = [name for name, loss in self.given_up_with(improvement).items() if loss > allowed]
        return f"{some(fallen)} fell, and small falls must add up" if fallen else None

    def given_up_with(self, comparison: Comparison) -> dict[str, float]:
        changes = comparison.gated_metrics or comparison.metrics
        gating = [str(metric) for metric in comparison.candidate.metrics if metric.traits.gates]
        return {name: max(0.0, self.given_up.get(name, 0.0) - (changes[name].change or 0.0)) for name in gating}


def _may_be_noise(change: Comparison) -> bool:
    """A repeat failed, the ranking is known to be unstable, or no change of the search explains the move."""
    old, new = change.baseline, change.candidate
    if any(finding.code in (NOT_REPEATED, "unstable") for finding in (*change.findings, *new.findings)):
        return True
    return old.from_engine and new.from_engine and differences_between(old, new).same_search


def _beyond(known: Run, queries: dict[str, QueryResult]) -> dict[str, QueryResult]:
    """Those of the queries that a run lacks, or has with another text."""
    return {
        id_: query
        for id_, query in queries.items()
        if id_ not in known.queries or known.queries[id_].text != query.text
    }


def _joined(run: Run, later: Run, queries: dict[str, QueryResult]) -> Run:
    """With some queries of a later run. Its means are not worked out again, since a comparison rescores it."""
    if not queries:
        return run
    return run.model_copy(update={"queries": run.queries | queries, "searched_depth": min(run.depth, later.depth)})
