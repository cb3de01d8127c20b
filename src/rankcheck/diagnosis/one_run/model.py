"""The answer to "why only this score, and what do we fix first?"."""

from math import isclose
from typing import Literal

from pydantic import AwareDatetime

from rankcheck.findings import Finding
from rankcheck.runs.target import Stored
from rankcheck.wording import printable

Reason = Literal["missing", "filtered", "no_term_match", "outranked", "outranked_by_unjudged", "not_examined"]

REASON_LABELS: dict[Reason, str] = {
    "missing": "missing from the index",
    "filtered": "filtered out",
    "no_term_match": "no term match",
    "outranked": "outranked by judged hits",
    "outranked_by_unjudged": "outranked by unjudged hits",
    "not_examined": "not examined",
}


class DocumentLoss(Stored):
    """Where a document stands in one query. It has no `reason` where nothing worth less is above it."""

    document: str | None
    title: str | None = None
    grade: float | None = None
    reason: Reason | None = None
    rank: int | None = None  # None where it does not match, or its rank was not looked for
    evidence: str = ""
    score_parts: list[str] = []  # only where one query or document was asked about


class ShownHit(Stored):
    document: str
    title: str | None
    grade: float | None
    score: float | None


class QueryLoss(DocumentLoss):
    """The keys that it shares with `DocumentLoss` are those of the document that costs it most."""

    text: str | None
    score: float | None
    lost: float  # of the suite's score
    hits: list[ShownHit] = []  # these two only where one query or document was asked about
    documents: list[DocumentLoss] = []


class Fix(Stored):
    reason: Reason
    text: str
    gain: float  # the most that it could add to the score; the gains of several fixes overlap
    queries: int

    def __str__(self) -> str:
        return f"{self.text}: up to {self.gain:+.4f}"


class Losses(Stored):
    """What a run loses of its headline score. `lost` adds up to `best` minus `score`."""

    name: str
    index: str
    created: AwareDatetime
    complete: bool
    evaluated: int
    metric: str
    score: float | None  # None where a document was followed in a query without judgments
    best: float  # what the ideal rankings would score
    lost: dict[Reason, float]
    fixes: list[Fix]  # the most valuable first
    queries: dict[str, QueryLoss]  # those that lose, the costliest first
    findings: list[Finding] = []

    @property
    def summary(self) -> str:
        if self.score is None:
            return "The query has no judgments, so it has no score."
        lost = self.best - self.score
        if not any(self.lost.values()):
            return f"{self.metric} is {self.score:.4f}, and no ranking would score more."
        best = "1" if isclose(self.best, 1) else f"the best possible, {self.best:.4f}"
        return f"{self.metric} is {self.score:.4f}, which is {lost:.4f} short of {best}."

    def __str__(self) -> str:
        reasons = [f"  {share:.4f} {REASON_LABELS[reason]}" for reason, share in self.lost.items() if share]
        return "\n".join(map(printable, [self.summary, *reasons, *map(str, self.fixes)]))

    __repr__ = __str__
