"""A history as a series of points, marked where something other than the score changed."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime

from rankcheck.report import numbers
from rankcheck.report.events import changes_between
from rankcheck.runs.run import BrokenRule, Run
from rankcheck.runs.target import Stored
from rankcheck.wording import some
from rankcheck.workflows.history import Contents, Entry, Standing


class Point(Stored):
    """An incomplete run has no scores and no shares: a mean over some of the queries is not comparable."""

    name: str  # its time, as exact as it must be to tell it from the others
    file: str
    created: datetime
    complete: bool
    passed: bool
    status: str
    label: str  # the status as a person would say it
    summary: str | None  # the sentence of its comparison with the reference of that time
    broken_rules: list[BrokenRule]
    reference: bool
    scores: dict[str, float | None]
    unweighted_scores: dict[str, float | None] | None
    judged_share: float | None
    empty_share: float | None
    overlap: float | None  # with the reference of that time
    evaluated: int
    total: int
    error: str | None
    changes: dict[str, str]  # since the last complete run: what changed, and how in a phrase

    @property
    def result(self) -> str:
        """The label, and which rules broke."""
        rules = some([broken.rule for broken in self.broken_rules], 3)
        return f"{self.label} ({rules})" if rules else self.label

    @property
    def queries(self) -> str:
        """How many are in its figures."""
        return f"{self.total:,}" if self.complete and not self.evaluated else f"{self.evaluated:,} of {self.total:,}"

    @property
    def reasons(self) -> list[str]:
        """Why it did not pass, in sentences."""
        if self.passed:
            return []
        if not self.complete:
            return list(filter(None, [self.error or self.summary]))
        return [broken.message for broken in self.broken_rules] or list(filter(None, [self.summary]))


class Trend(Stored):
    runs: list[Point]  # oldest first
    reference_created: datetime | None
    reference_scores: dict[str, float | None]
    passed_over: list[str]

    @property
    def metrics(self) -> list[str]:
        """Those of the latest complete run that has scores, the headline first."""
        return next((list(point.scores) for point in reversed(self.runs) if point.complete and point.evaluated), [])

    def name_at(self, created: datetime) -> str:
        """Also of a run that has been pruned from the folder."""
        return next((point.name for point in self.runs if point.created == created), numbers.moment(created))

    def series(self, metric: str) -> list[float | None]:
        return [point.scores.get(metric) for point in self.runs]

    def unweighted_series(self, metric: str) -> list[float | None]:
        return [(point.unweighted_scores or {}).get(metric) for point in self.runs]

    @property
    def marks(self) -> dict[str, dict[int, str]]:
        """For each kind of event, what happened at each position in `runs`."""
        marks: dict[str, dict[int, str]] = {"Gate failed": {}, "Undecided": {}}
        for position, point in enumerate(self.runs):
            if point.complete and not point.passed:
                lane = "Undecided" if point.status == "undecided" else "Gate failed"
                marks[lane][position] = " ".join([f"{point.result}.", *point.reasons[:1]])
            for kind, phrase in point.changes.items():
                marks.setdefault(f"{kind.capitalize()} changed", {})[position] = phrase
        return {label: events for label, events in marks.items() if events}


def trend_of(contents: Contents, reference: Run | None) -> Trend:
    points, previous = [], None
    names = _names([entry.created for entry in contents.entries.values()])
    for name, (path, entry) in zip(names, contents.entries.items(), strict=True):
        standing, status = entry.history or Standing(), _status(entry)
        complete = status != "incomplete"
        points.append(
            Point(
                name=name,
                file=path.name,
                created=entry.created,
                complete=complete,
                passed=entry.gate_passed,
                status=status,
                label=standing.label if complete and standing.label else status,
                summary=standing.summary,
                broken_rules=(standing.broken_rules or entry.broken_rules) if complete else [],
                reference=reference is not None and entry.created == reference.created,
                scores=entry.scores if complete else {},
                unweighted_scores=entry.unweighted_scores if complete else None,
                judged_share=entry.judged_share if complete else None,
                empty_share=entry.empty_share if complete else None,
                overlap=standing.overlap if complete else None,
                evaluated=entry.evaluated,
                total=entry.total,
                error=entry.error,
                changes=dict(changes_between(previous, entry)) if previous and complete else {},
            )
        )
        previous = entry if complete else previous
    return Trend(
        runs=points,
        reference_created=reference.created if reference else None,
        reference_scores=reference.scores if reference else {},
        passed_over=contents.passed_over,
    )


def _names(times: Sequence[datetime]) -> list[str]:
    """To the minute; to the second where two share a minute; and numbered where they share that too."""
    per_minute = Counter(map(numbers.moment, times))
    moments = [numbers.moment(time, seconds=per_minute[numbers.moment(time)] > 1) for time in times]
    alike, seen, names = Counter(moments), Counter[str](), []
    for moment in moments:
        seen[moment] += 1
        names.append(f"{moment} ({seen[moment]})" if alike[moment] > 1 else moment)
    return names


def _status(entry: Entry) -> str:
    standing = entry.history or Standing()
    if not (entry.complete if standing.complete is None else standing.complete):
        return "incomplete"
    if standing.verdict:
        return standing.verdict
    if not entry.passed:
        return "failed"
    return "not compared" if standing.reference else "measured"
