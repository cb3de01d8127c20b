"""Did documents come and go, and does that alone explain how the hits changed?"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property
from math import sqrt
from statistics import median
from typing import NamedTuple

from rankcheck.comparison.arrivals import Arrivals, Objection
from rankcheck.comparison.newcomers import newcomers
from rankcheck.comparison.pairing import Pair, Pairing
from rankcheck.runs.run import QueryResult
from rankcheck.scoring.formulas import ratio

# Other documents shift the term statistics, and so each score, by less than this factor.
_SCORE_SHIFT = 1.1
# A broken feed gives 5% of the hits another score, or more. So can turnover in a small index, if it is large.
_MOST_DISTURBED, _DISTURBED_BY_TURNOVER = 0.02, 0.15
# Term statistics are kept by shard, and swing more in one with fewer documents than this.
_STEADY_SHARD = 1000
_STALE_NEWCOMERS, _STALE_GONE = 1 / 3, 1 / 5


class _Departure(NamedTuple):
    """A hit that left the list, though it was not pushed off its end."""

    query: str
    hit: str
    is_relevant: bool
    is_clear: bool  # no shift in term statistics would explain it


class Turnover:
    """Of two runs on a cluster. `pairs` are the scored queries, with their ties settled."""

    def __init__(self, pairing: Pairing, pairs: Mapping[str, Pair], k: int) -> None:
        self._pairing, self._pairs, self._k = pairing, pairs, k
        old, new = pairing.baseline.target, pairing.candidate.target
        self._before, self._after = pairing.documents
        self._same_index_layout = bool(old and new and (old.shards, old.engine) == (new.shards, new.engine))
        self.gone = set(pairing.presence.gone)

    @cached_property
    def happened(self) -> bool:
        if not (self._pairs and self._before and self._after):
            return False
        if self._before != self._after or self.gone:
            return True
        return self._pairing.same_search and any(one.is_clear and not one.is_relevant for one in self._departures)

    @cached_property
    def is_alone(self) -> bool:
        """The search is the same, and the old documents rank as before."""
        if not (self._pairing.same_search and self._same_index_layout and self.happened):
            return False
        lost = {one.query for one in self._departures if one.is_relevant and one.is_clear}
        factors = [_score_factors(old, new) for old, new in self._pairs.values()]
        disturbed = ratio(sum(map(_count_disturbed, factors)), sum(map(len, factors)))
        by_turnover = _DISTURBED_BY_TURNOVER * max(self.arrived_share, self.gone_share)
        swing = max(sqrt(_STEADY_SHARD * self._pairing.shards / self._after), 1)
        few_lost = len(lost) / len(self._pairs) <= _MOST_DISTURBED + by_turnover
        return few_lost and disturbed <= _MOST_DISTURBED + by_turnover * swing

    @cached_property
    def deleted(self) -> dict[str, set[str]]:
        """By query. Only relevant documents are looked up: of the others, one that vanished is taken as deleted."""
        deleted = defaultdict(set, {id_: self.gone.intersection(old.hits) for id_, (old, _) in self._pairs.items()})
        for one in self._departures:
            if not one.is_relevant:
                deleted[one.query].add(one.hit)
        return deleted

    @cached_property
    def newcomers(self) -> dict[str, set[str]]:
        return {id_: newcomers(old, new, self._k) for id_, (old, new) in self._pairs.items()}

    @cached_property
    def newcomer_count(self) -> int:
        return sum(map(len, self.newcomers.values()))

    @property
    def gone_share(self) -> float:
        return self._pairing.presence.gone_share

    @cached_property
    def arrived_share(self) -> float:
        """Of today's index: its net growth, and what replaced the documents that left."""
        return max(1 - self._before * (1 - self._left_share) / self._after, 0.0)

    @property
    def too_many_gone(self) -> bool:
        return self.gone_share > _STALE_GONE

    @property
    def share(self) -> float:
        """Documents that take or leave a share of the ranks cost at most about that share of a score."""
        return self.arrived_share + self.gone_share if self.happened else 0.0

    @cached_property
    def _left_share(self) -> float:
        """Of the baseline's index, going by its relevant documents and by its hits."""
        if not self._pairing.same_search:
            return self.gone_share
        hits = sum(len(old.hits) for old, _ in self._pairs.values())
        return max(self.gone_share, ratio(sum(map(len, self.deleted.values())), hits))

    @cached_property
    def objection(self) -> Objection | None:
        """Only where nothing else changed can copies and floods be told from the work of another search."""
        if not self.is_alone:
            return self._stale()
        arrivals = Arrivals(self._pairing, self._pairs, self.newcomers, self._k)
        return arrivals.copies() or arrivals.flood(self.arrived_share, self._left_share) or self._stale()

    def _stale(self) -> Objection | None:
        share = ratio(self.newcomer_count, sum(len(new.top(self._k)) for _, new in self._pairs.values()))
        if self.too_many_gone:
            cause = f"{self.gone_share:.0%} of the relevant documents are gone"
        elif share > _STALE_NEWCOMERS:
            cause = f"new unjudged hits hold {share:.0%} of the top {self._k}"
        else:
            return None
        return Objection("stale_judgments", f"The judgments are stale: {cause}.")

    @cached_property
    def _departures(self) -> list[_Departure]:
        threshold, depth = self._pairing.candidate.scale.threshold, self._pairing.candidate.depth
        return [
            _Departure(id_, hit, hit in new.grades and new.grades[hit] >= threshold, is_clear)
            for id_, (old, new) in self._pairs.items()
            if old.hits != new.hits
            for hit, is_clear in _left(old, new, depth)
            if hit not in self.gone
        ]


def _left(old: QueryResult, new: QueryResult, depth: int) -> Iterator[tuple[str, bool]]:
    """The hits that left while a lower one stayed, and whether they had clearly outscored it."""
    shown = set(new.hits)
    if not new.is_full(depth):
        yield from ((hit, True) for hit in old.hits if hit not in shown)
        return
    lowest = next((place for place in reversed(range(len(old.hits))) if old.hits[place] in shown), 0)
    for hit, score in zip(old.hits[:lowest], old.hit_scores, strict=False):
        if hit not in shown:
            floor = old.hit_scores[lowest]
            yield hit, score is None or floor is None or score > floor * _SCORE_SHIFT


def _score_factors(old: QueryResult, new: QueryResult) -> list[float]:
    """By how much the score of each hit on both sides grew."""
    before = dict(zip(old.hits, old.hit_scores, strict=False))
    return [now / was for hit, now in zip(new.hits, new.hit_scores, strict=False) if now and (was := before.get(hit))]


def _count_disturbed(factors: list[float]) -> int:
    """Of one query's hits, those whose score moved against the others'."""
    if not factors or max(factors) <= min(factors) * _SCORE_SHIFT:
        return 0
    usual = median(factors)
    return sum(not usual / _SCORE_SHIFT <= factor <= usual * _SCORE_SHIFT for factor in factors)
