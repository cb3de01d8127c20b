"""A mover as two runs show it: its document, and the rival that changed places with it."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

from rankcheck.comparison.mover import CauseCode, DropCode, Factor, GainCode, Mover
from rankcheck.comparison.movers import ranking
from rankcheck.diagnosis.names import judgment, names
from rankcheck.runs.run import QueryResult, Run
from rankcheck.scoring.metrics import Metric

_OPPOSITE: dict[DropCode, GainCode] = {
    "missing": "added",
    "no_longer_matches": "now_matches",
    "lost_term": "gained_term",
    "outranked": "outranks",
}

T = TypeVar("T")
Ranked = list[tuple[str, Any]]  # each hit, and what it is ordered by


class Cause(NamedTuple):
    """The keys of a `Mover` that explain it."""

    cause: CauseCode
    reason: str = ""
    evidence: str = ""
    factor: Factor | None = None
    fields: Sequence[str] = ()
    outranked_by: str | None = None


class Move:
    """A gain is a drop read backwards, so most questions are put to its better side and its worse side."""

    def __init__(self, mover: Mover, old: Run, new: Run) -> None:
        assert mover.document
        self.mover, self.id, self.document, self.runs = mover, mover.id, mover.document, (old, new)
        self.is_gain, self.k = mover.change > 0, Metric.parse(mover.metric).k
        self.grades = new.queries[mover.id].grades
        self.old_hits, self.new_hits = (_keyed(run.queries[mover.id], self.k) for run in self.runs)
        self.better_hits, self.worse_hits = self.better_and_worse(self.old_hits, self.new_hits)
        self.better_rank, self.worse_rank = self.better_and_worse(mover.baseline_rank, mover.candidate_rank)

    def better_and_worse(self, old: T, new: T) -> tuple[T, T]:
        return (new, old) if self.is_gain else (old, new)

    def code(self, as_drop: DropCode) -> CauseCode:
        return _OPPOSITE[as_drop] if self.is_gain else as_drop

    @cached_property
    def rival(self) -> str | None:
        """The best hit that is above the document on the worse side alone, and is worth less."""
        worth = self.grades.get(self.document, 0)
        not_passing = {hit for hit, _ in self.better_hits[: self.better_rank]}
        passed = [hit for hit, _ in self.worse_hits[: self.worse_rank] if hit not in not_passing]
        return next((hit for hit in passed if self.grades.get(hit, 0) < worth), passed[0] if passed else None)

    @property
    def documents(self) -> list[str]:
        return [self.document] if self.rival is None else [self.document, self.rival]

    @cached_property
    def names(self) -> dict[str, str]:
        return names(self.documents, *reversed(self.runs))

    def missing(self) -> Cause:
        name = self.names[self.document]
        if self.is_gain:
            evidence = f"{name} was missing from the baseline's index"
            return Cause("added", "a relevant document was added to the index", evidence, "documents")
        evidence = f"{name} is missing from the index"
        return Cause("missing", "a relevant document is missing from the index", evidence, "documents")

    def rivalry(self, reason: str = "", why: str = "", factor: Factor | None = None, past: str = "") -> Cause:
        """The document and its rival changed places. `past` replaces the rival's earlier rank."""
        if self.rival is None:
            return Cause("unknown")
        before = next((rank for rank, (hit, _) in enumerate(self.old_hits, 1) if hit == self.rival), None)
        past = past or (f"was at {before}" if before else "was not among the baseline's hits")
        verb = "now outranks" if self.is_gain else "is outranked by"
        rival = f"{self.names[self.rival]} ({judgment(self.rival, self.grades)}, {past})"
        evidence = f"{self.names[self.document]} {verb} {rival}{f': {why}' if why else ''}"
        if not reason:
            unseen = "a hit that was not among the baseline's" if before is None else "hits that changed places"
            reason = f"{unseen}, for a reason that could not be shown"
        return Cause(self.code("outranked"), reason, evidence, factor, outranked_by=self.rival)

    def tie(self, score: object, others: str = "the hits that it changed places with") -> Cause:
        evidence = f"{self.names[self.document]} ties with {others}, on both sides (at {score})"
        return Cause("tie", "only the order within a tie", evidence)

    def explained(self, cause: Cause, rank: int | str | None = None) -> Mover:
        """`rank` is where the document stands on the worse side, if more is known than the run holds."""
        if cause.cause in ("missing", "added"):
            rank = "missing"
        elif cause.cause in ("no_longer_matches", "now_matches"):
            rank = "no match"
        update: dict[str, object] = cause._asdict() | {"fields": list(cause.fields)}
        if rank is not None:
            words = f"{rank:,}" if isinstance(rank, int) else rank
            update["ranks"] = " → ".join(self.better_and_worse(str(self.better_rank), words))
        if isinstance(rank, int):
            update["baseline_rank" if self.is_gain else "candidate_rank"] = rank
        return self.mover.model_copy(update=update)


def _keyed(query: QueryResult, k: int) -> Ranked:
    hits = ranking(query, k)
    keys = query.hit_sorts or query.hit_scores
    return list(zip(hits, keys if hits == query.hits and len(keys) == len(hits) else [None] * len(hits), strict=True))
