"""Set aside the moves among hits that tie on both sides, and count a collapse into ties as a loss."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from math import inf
from operator import eq
from statistics import fmean
from typing import Any

from rankcheck.comparison.pairing import Pair, Pairing
from rankcheck.comparison.reading import Reading
from rankcheck.runs.run import QueryResult, Run
from rankcheck.scoring.formulas import judge

_FEWEST_IN_COLLAPSE = 3
_MOST_ORDERS_TRIED = 10


def sort_keys(query: QueryResult) -> Sequence[Any]:
    """What each hit was ordered by, or nothing where that is not known."""
    keys = query.hit_sorts or query.hit_scores
    return keys if len(keys) == len(query.hits) and None not in keys else ()


class Ties:
    def __init__(self, pairing: Pairing) -> None:
        self._pairing, old, new = pairing, pairing.baseline, pairing.candidate
        self._depth, self._missing = min(old.depth, new.depth), set(new.missing_documents or ())
        self._metrics, self._scale = {str(metric): metric for metric in new.metrics}, new.scale
        self._known = _tells_ties(old) and _tells_ties(new)

    def settled(self) -> dict[str, Pair]:
        """Every shared query, with the candidate's ties broken as the baseline broke them."""
        pairs = dict(self._pairing.shared)
        for id_, (old, new) in self._pairing.shared.items():
            if self._known and old.hits != new.hits and (hits := self._in_old_order(old, new)) != new.hits:
                # A list that was searched at another size has no scores, unless it begins like this one.
                at = {k: hits[:k] if top == new.hits[:k] else top for k, top in (new.hits_at or {}).items()}
                pairs[id_] = old, replace(new, hits=hits, hits_at=at or None)
        return pairs

    def set_aside(self, scored: Reading, settled: dict[str, Pair]) -> Reading:
        moves = {}
        for id_, (old, new) in self._pairing.scored.items():
            if self._known and _collapsed(old, new):
                scores = {name: min(new.scores[name], self._in_any_order(new, name)) for name in self._metrics}
            elif (query := settled[id_][1]) is not new:
                scores = {name: self._score(query.top(one.k), new, name) for name, one in self._metrics.items()}
            else:
                continue
            moves[id_] = {name: score - old.scores[name] for name, score in scores.items()}
        return scored.with_moves(moves, "the order of ties")

    def _in_old_order(self, old: QueryResult, new: QueryResult) -> list[str]:
        before, after = sort_keys(old), sort_keys(new)
        if not (before and after):
            return new.hits
        depth = min(self._depth, new.size) if new.size and new.size == old.size else self._depth
        is_cut = len(before) >= depth <= len(after)
        if is_cut:
            before, after = before[:depth], after[:depth]
        if not (has_tie(after) or (is_cut and (before[-1] == after[-1] or has_tie(before)))):
            return new.hits
        old_groups, new_groups = _groups(before), _groups(after)
        rank = {hit: place for place, hit in enumerate(old.hits[: len(before)])}
        group_of = {old.hits[place]: group for group in old_groups for place in group}
        hits, last, shown = list(new.hits), old_groups[-1], set(new.hits[: len(after)])
        for group in new_groups:
            # The baseline's last tie may have gone on below its list, and hold hits that it never showed.
            is_last_tie = is_cut and self._is_same_tie(old, last, new, group)
            goes_on = is_cut and group is new_groups[-1] and (is_last_tie or self._pairing.same_search)
            places_by_tie = defaultdict(list)
            for place in group:
                if tie := group_of.get(hits[place], last if is_last_tie else None):
                    places_by_tie[tie].append(place)
            for tie, places in places_by_tie.items():
                members = [hits[place] for place in places]
                if goes_on:
                    members += {old.hits[place] for place in tie} - shown - self._missing
                for place, hit in zip(places, sorted(members, key=lambda hit: rank.get(hit, inf)), strict=False):
                    hits[place] = hit
        return hits

    def _is_same_tie(self, old: QueryResult, before: range, new: QueryResult, after: range) -> bool:
        key = sort_keys(new)[after[0]]
        is_equal = key == sort_keys(old)[before[0]]
        if self._pairing.same_search:
            # Other documents in the index shift every score a little.
            return is_equal or not {old.hits[place] for place in before}.isdisjoint(new.hits[place] for place in after)
        # Under another search, a sort value or a round score recurs whatever matched, as does a score made from a rank.
        is_telling = isinstance(key, float) and key != round(key, 2)
        return is_equal and is_telling and (self._pairing.candidate.from_engine or len(before) + len(after) > 2)

    def _score(self, top: list[str], query: QueryResult, name: str) -> float:
        return self._metrics[name].score(judge(top, query.grades), query.grades.values(), self._scale)

    def _in_any_order(self, query: QueryResult, name: str) -> float:
        """The mean score as each hit in turn comes first, which a lucky order does not flatter."""
        if not query.scores[name]:
            return 0.0
        hits = query.hits
        starts = range(0, len(hits), max(len(hits) // _MOST_ORDERS_TRIED, 1))
        return fmean(self._score(hits[start:] + hits[:start], query, name) for start in starts)


def _tells_ties(run: Run) -> bool:
    """An application that gives every hit one score says nothing by it: its order is all that counts."""
    return run.from_engine or len({score for query in run.queries.values() for score in query.hit_scores}) > 1


def has_tie(keys: Sequence[Any]) -> bool:
    return any(map(eq, keys, keys[1:]))


def _groups(keys: Sequence[Any]) -> list[range]:
    """The places of each run of equal keys."""
    groups, start = [], 0
    for _, equals in groupby(keys):
        groups.append(range(start, start := start + len(list(equals))))
    return groups


def _collapsed(old: QueryResult, new: QueryResult) -> bool:
    """Whether all hits now tie, though the baseline told them apart."""
    after = new.hit_sorts or new.hit_scores
    if len(after) < _FEWEST_IN_COLLAPSE or after[0] is None or after.count(after[0]) < len(after):
        return False
    before = [key for hit, key in zip(old.hits, sort_keys(old), strict=False) if hit in new.hits]
    return bool(before) and before[0] != before[-1]
