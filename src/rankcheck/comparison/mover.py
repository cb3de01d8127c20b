"""A query that moved, and why."""

from typing import Literal

from rankcheck.runs.target import Stored
from rankcheck.wording import quoted

# What happened to the relevant document.
DropCode = Literal["missing", "no_longer_matches", "lost_term", "outranked"]
GainCode = Literal["added", "now_matches", "gained_term", "outranks"]
CauseCode = Literal[DropCode, GainCode, "approximate_search", "tie", "shard_statistics", "unknown", "not_examined"]

# The part of the search that made it happen.
Factor = Literal[
    "boost",
    "function",
    "term_match",
    "term_frequency",
    "term_statistics",
    "field_length",
    "similarity",
    "clause",
    "combination",
    "filter",
    "sort",
    "collapse",
    "size",
    "documents",
]

_CAUSE_LABELS = {
    "missing": "Missing from the index",
    "no_longer_matches": "No longer matches",
    "lost_term": "Lost a term",
    "outranked": "Outranked",
    "added": "Added to the index",
    "now_matches": "Now matches",
    "gained_term": "Gained a term",
    "outranks": "Outranks",
    "approximate_search": "Approximate search",
    "tie": "Only a tie",
    "shard_statistics": "Only shard statistics",
    "not_examined": "Not examined",
}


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
    factor: Factor | None = None
    reason: str = ""  # in a phrase that other queries share: "the overview boost (1 → 4)"
    evidence: str = ""
    fields: list[str] = []  # where it lost or gained a term, the costliest first
    outranked_by: str | None = None  # the hit above it on its worse side that the evidence names
    also: str = ""  # in a phrase, another metric that moved far the other way

    @property
    def cause_label(self) -> str:
        """The cause in a few words, for a filter or a badge. Empty where none is known."""
        label = _CAUSE_LABELS.get(self.cause, "")
        if self.factor and (self.cause in ("outranked", "outranks") or self.factor == "filter"):
            return f"{label} ({self.factor.replace('_', ' ')})"
        return label

    def __str__(self) -> str:
        name = f"{self.id} {quoted(self.text)}" if self.text and self.text != self.id else self.id
        place = f", {self.document} at rank {self.ranks}" if self.document else ""
        scores = f"{self.metric} {self.baseline:.4f} → {self.candidate:.4f}"
        notes = "".join(f" ({note})" for note in (self.also, "unstable" if self.unstable else "") if note)
        return f"{name}: {scores}{place}{notes}. {self.evidence}".rstrip()
