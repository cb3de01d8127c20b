"""The few queries that a report names, in the order in which they matter."""

from heapq import nlargest
from itertools import zip_longest
from typing import NamedTuple

from rankcheck.comparison.model import ChangedQuery
from rankcheck.comparison.mover import Mover
from rankcheck.report.view import View
from rankcheck.runs.run import QueryResult


class Movers(NamedTuple):
    kind: str  # drops or gains
    counted: str  # how many there are, and in which metric
    shown: list[Mover]

    @property
    def title(self) -> str:
        return f"Biggest {self.kind} ({self.counted})"


class Hit(NamedTuple):
    rank: int
    document: str
    shared: bool  # the other side's top k has it too


class SideBySide(NamedTuple):
    query: ChangedQuery
    before: list[Hit]
    after: list[Hit]


def biggest_movers(view: View, limit: int, other_limit: int) -> list[Movers]:
    """Drops and gains. Those that the verdict is about come first and get `limit`."""
    movers = view.comparison.movers if view.comparison else []
    kinds = [
        ("drops", [mover for mover in movers if mover.change < 0]),
        ("gains", [mover for mover in reversed(movers) if mover.change > 0]),
    ]
    if view.status == "improved":
        kinds.reverse()
    kinds = [(kind, ranked) for kind, ranked in kinds if ranked]
    return [
        Movers(kind, _counted(ranked, most, str(view.run.headline)), ranked[:most])
        for (kind, ranked), most in zip(kinds, (limit, other_limit), strict=False)
    ]


def _counted(movers: list[Mover], shown: int, headline: str) -> str:
    """Says which metric is counted, so that the number can be squared with the table of scores."""
    part = f"{min(shown, len(movers))} of {len(movers):,}"
    on_headline = sum(mover.metric == headline for mover in movers)
    if on_headline == len(movers):
        return f"{part} in {headline}"
    if not on_headline:
        return f"{part}, none of them in {headline}"
    return f"{part}: {on_headline:,} in {headline}, {len(movers) - on_headline:,} in other metrics alone"


def best_score(view: View) -> float:
    """What a query could reach on the headline metric. One that has no ceiling is held to the best that was seen."""
    metric = str(view.run.headline)
    return max([1.0, *(query.scores[metric] for query in view.run.queries.values() if query.scores)])


def worst(view: View, limit: int) -> list[tuple[str, QueryResult]]:
    """Those that cost the headline score most, by their weights."""
    metric, best = str(view.run.headline), best_score(view)
    queries = view.run.queries
    costs = {id_: (best - query.scores[metric]) * query.counts_as for id_, query in queries.items() if query.scores}
    return [(id_, queries[id_]) for id_ in nlargest(limit, costs, key=costs.__getitem__) if costs[id_] > 0]


def empty_queries(view: View) -> list[tuple[str, QueryResult]]:
    """Those with no hits, heaviest first. In a comparison, only those that had hits before."""
    queries = view.run.queries
    ids = view.comparison.overlap.newly_empty if view.comparison else [id_ for id_ in queries if not queries[id_].hits]
    return sorted(((id_, queries[id_]) for id_ in ids), key=lambda item: -item[1].counts_as)


def most_changed(view: View, limit: int, hits: int) -> list[SideBySide]:
    """Each shows so many `hits`: the first, or where those are alike, from the first rank that differs."""
    if view.comparison is None:
        return []
    k, changed = view.run.headline.k, []
    for query in view.comparison.overlap.most_changed[:limit]:
        before, after = (run.queries[query.id].top(k) for run in view.sides.values())
        alike = next((at for at, (old, new) in enumerate(zip_longest(before, after)) if old != new), 0)
        shown = slice(0, hits) if alike < hits else slice(alike, alike + hits)
        changed.append(SideBySide(query, _hits(before, after)[shown], _hits(after, before)[shown]))
    return changed


def _hits(side: list[str], other: list[str]) -> list[Hit]:
    shared = set(other)
    return [Hit(rank, document, document in shared) for rank, document in enumerate(side, 1)]
