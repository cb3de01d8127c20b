"""A history as a series of points, marked where something other than the score changed."""

from collections.abc import Iterator
from datetime import datetime

from rankcheck.history import Contents, Entry
from rankcheck.run import Run, Stored, Target


class Point(Stored):
    """`scores` is empty for an incomplete run: a mean over some of the queries is not comparable."""

    file: str
    created: datetime
    complete: bool
    passed: bool
    status: str
    reference: bool
    scores: dict[str, float | None]
    judged_share: float | None
    evaluated: int
    total: int
    error: str | None
    changes: dict[str, str]  # since the last complete run: what changed, and how in a phrase


class Trend(Stored):
    runs: list[Point]  # oldest first
    reference_created: datetime | None
    reference_scores: dict[str, float | None]
    passed_over: list[str]

    @property
    def metrics(self) -> list[str]:
        """Those of the latest complete run, the headline first."""
        return next((list(point.scores) for point in reversed(self.runs) if point.complete), [])

    def series(self, metric: str) -> list[float | None]:
        return [point.scores.get(metric) for point in self.runs]

    @property
    def marks(self) -> dict[str, dict[int, str]]:
        """For each kind of event, what happened at each position in `runs`."""
        marks: dict[str, dict[int, str]] = {"Gate failed": {}}
        for position, point in enumerate(self.runs):
            if point.complete and not point.passed:
                marks["Gate failed"][position] = point.status
            for kind, phrase in point.changes.items():
                marks.setdefault(f"{kind.capitalize()} changed", {})[position] = phrase
        return {label: events for label, events in marks.items() if events}


def trend_of(contents: Contents, reference: Run | None) -> Trend:
    points, previous = [], None
    for path, entry in contents.entries.items():
        verdict = entry.history.verdict if entry.history else None
        points.append(
            Point(
                file=path.name,
                created=entry.created,
                complete=entry.complete,
                passed=entry.passed and verdict != "regressed",
                status=_status(entry),
                reference=reference is not None and entry.created == reference.created,
                scores=entry.scores if entry.complete else {},
                judged_share=entry.judged_share if entry.complete else None,
                evaluated=entry.evaluated,
                total=entry.total,
                error=entry.error,
                changes=dict(_changes(previous, entry)) if previous and entry.complete else {},
            )
        )
        previous = entry if entry.complete else previous
    return Trend(
        runs=points,
        reference_created=reference.created if reference else None,
        reference_scores=reference.scores if reference else {},
        passed_over=contents.passed_over,
    )


def _status(entry: Entry) -> str:
    if not entry.complete:
        return "incomplete"
    if entry.history and entry.history.verdict:
        return entry.history.verdict
    if not entry.passed:
        return "failed"
    return "not compared" if entry.history and entry.history.reference else "measured"


def _changes(before: Entry, after: Entry) -> Iterator[tuple[str, str]]:
    if before.judgments_fingerprint != after.judgments_fingerprint:
        yield "judgments", "judgments changed"
    if before.search_fingerprint != after.search_fingerprint:
        yield "query", "query changed"
    old, new = before.target, after.target
    if old is None or new is None:
        return
    if old.name != new.name:
        yield "index", f"index changed from {old.name} to {new.name}"
    if (was := _layouts(old)) and (now := _layouts(new)) and not _same_members(was, now):
        yield "mapping", "mapping changed"
    if old.documents is not None and new.documents is not None and old.documents != new.documents:
        yield "documents", f"document count changed from {old.documents:,} to {new.documents:,}"


def _layouts(target: Target) -> list[object]:
    """Without the indices' names: a rollover to an index like the last is no change of mapping."""
    states = target.indices.values()
    return [(state.mappings, state.analysis, state.similarity) for state in states if state.mappings is not None]


def _same_members(one: list[object], other: list[object]) -> bool:
    return all(item in other for item in one) and all(item in one for item in other)
