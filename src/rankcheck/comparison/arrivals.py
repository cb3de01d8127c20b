"""Are the new unjudged hits ordinary arrivals, or are they copies or spam?"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from math import sqrt
from typing import NamedTuple

from rankcheck.comparison.model import Doubt
from rankcheck.comparison.pairing import Pair, Pairing
from rankcheck.comparison.ties import sort_keys
from rankcheck.runs.rankings import DIGESTED_HITS
from rankcheck.runs.run import QueryResult, Run
from rankcheck.scoring.formulas import ratio
from rankcheck.wording import count

# New documents may well suit today's queries somewhat better than old ones do.
_SLACK = 1.5
# The share of new hits that may be like an old one, beyond what is usual. Many shards lower it, but only so far.
_MOST_COPIES, _MOST_COPIES_IN_MANY_SHARDS = 0.25, 0.05

# For each hit of a query, a value that its copy would share. Empty where that is not known.
_Marks = Callable[[Run, QueryResult], Sequence[object]]


class Objection(NamedTuple):
    """Why the judgments cannot settle a comparison."""

    doubt: Doubt
    sentence: str


@dataclass(frozen=True)
class Arrivals:
    pairing: Pairing
    pairs: Mapping[str, Pair]
    newcomers: Mapping[str, set[str]]  # by query
    k: int

    def copies(self) -> Objection | None:
        # A copy scores exactly as its original does only if it lands in the same shard.
        most_ties = max(_MOST_COPIES / self.pairing.shards, _MOST_COPIES_IN_MANY_SHARDS)
        return (
            self._copies(_scores, most_ties, "score exactly as an old hit does")
            or self._copies(_digests, _MOST_COPIES, "in a sample have the text of an old hit")
            or self._copies(_summaries, _MOST_COPIES, "have the summary fields of an old hit")
        )

    def _copies(self, marks_of: _Marks, most: float, likeness: str) -> Objection | None:
        is_copy, stayed = [], []
        for id_, (old, new) in self.pairs.items():
            marks = dict(zip(new.hits, marks_of(self.pairing.candidate, new), strict=False))
            kept = [marks[hit] for hit in old.hits if hit in marks]
            is_copy += [marks[hit] in kept for hit in self.newcomers[id_] if hit in marks]
            stayed.append(kept)
        copies, total = sum(is_copy), len(is_copy)
        if copies <= total * most:
            return None
        # Short texts are often alike, and new ones no less than the old. A baseline may hold no marks to show that.
        before = [marks_of(self.pairing.baseline, old) for old, _ in self.pairs.values()]
        usual = _share_alike(before if any(before) else stayed)
        allowed = usual + most * (1 - usual)
        if copies <= total * allowed + 3 * sqrt(total * allowed * (1 - allowed)):
            return None
        return Objection(
            "copies",
            f"{copies:,} of the {count(total, 'new unjudged hit')} {likeness}, like copies. "
            "Look for documents that were indexed twice.",
        )

    def flood(self, arrived_share: float, left_share: float) -> Objection | None:
        """The shares are those of the index."""
        tops = [(new.top(self.k), self.newcomers[id_]) for id_, (_, new) in self.pairs.items()]
        for depth in sorted({1, min(3, self.k), self.k}):
            ranks = sum(len(top[:depth]) for top, _ in tops)
            held = sum(len(arrived.intersection(top[:depth])) for top, arrived in tops)
            # The end of a list fills up from below as documents leave.
            by_share = ranks * (arrived_share + (left_share if depth == self.k else 0))
            # Arrivals that match no query must not cover for a few that take the top.
            if_even = sum(len(arrived) * len(top[:depth]) / len(top) for top, arrived in tops if arrived)
            expected = _SLACK * min(by_share, if_even)
            # Chance excuses a few more, but never most of a small suite.
            if held > expected + min(3 * sqrt(expected + 0.5), ranks / 3):
                place = "the first hits" if depth == 1 else f"the top {depth}"
                return Objection(
                    "flood",
                    f"A flood of new unjudged hits holds {held / ranks:.0%} of {place}, though only about "
                    f"{arrived_share:.1%} of the documents are new. Look for spam, or judge them.",
                )
        return None


def _share_alike(lists: Sequence[Sequence[object]]) -> float:
    return ratio(sum(marks.count(mark) > 1 for marks in lists for mark in marks), sum(map(len, lists)))


def _scores(_: Run, query: QueryResult) -> Sequence[object]:
    return sort_keys(query)


def _digests(run: Run, query: QueryResult) -> Sequence[object]:
    """Only of the queries that were sampled: in the others, a copy's original may have none."""
    digests = [run.digests.get(hit) for hit in query.hits[:DIGESTED_HITS]]
    return digests if all(digests) else ()


def _summaries(run: Run, query: QueryResult) -> Sequence[object]:
    """A hit without one is like no other."""
    return [run.documents.get(hit) or hit for hit in query.hits] if run.documents else ()
