"""The true rank of a document that lies below a run's own hits."""

from collections.abc import Iterable

from rankcheck.cluster.inspection import Probe
from rankcheck.diagnosis.side import Pair, Side

# Where a rank cannot be counted, hits are listed: how deep, and for how many queries at most.
_LISTINGS = ((100, 500), (1000, 50))
# How many hits are fetched to place a document among those that tie with it.
_TIES = (3, 200)


def find_ranks(side: Side, pairs: Iterable[Pair]) -> None:
    """For those that may match, and lie below the run's own hits."""
    counted: list[Pair] = []
    listed: list[Pair] = []
    for id_, document in dict.fromkeys(pairs):
        standing, seen = side.standings[id_, document], document in side.hits(id_)
        if id_ in side.bodies and not seen and False not in (standing.matches, standing.present):
            (counted if standing.score and side.is_in_score_order(id_) else listed).append((id_, document))
    for size in _TIES:
        counted = _count_ranks(side, counted, size)
    for depth, most in _LISTINGS:
        listed = _list_ranks(side, listed[:most], depth)


def _count_ranks(side: Side, pairs: list[Pair], size: int) -> list[Pair]:
    """Counts the hits that score as much or more, and fetches only the last few. Returns those not placed."""
    last_first = {"sort": [{"_score": "asc"}, {"_doc": "desc"}], "size": size, "track_total_hits": True}
    probes = {
        pair: Probe(pair[0], side.bodies[pair[0]] | last_first | {"min_score": side.standings[pair].score})
        for pair in pairs
    }
    answers = side.inspector.search(probes, step="Finding ranks", progress=side.progress)
    for pair, answer in answers.items():
        after = next((place for place, hit in enumerate(answer.hits) if pair[1] in hit.all_ids), None)
        if after is not None and answer.total:
            # Shards order a tie in their own way, and the run shows that it came after the hits that it holds.
            side.standings[pair].rank = max(answer.total - after, len(side.hits(pair[0])) + 1)
    return [pair for pair in answers if side.standings[pair].rank is None]


def _list_ranks(side: Side, pairs: list[Pair], depth: int) -> list[Pair]:
    """Returns those that may lie deeper."""
    probes = {id_: Probe(id_, side.inspector.bodies[id_] | {"size": depth}) for id_, _ in pairs}
    answers, deeper = side.inspector.search(probes, step="Finding ranks", progress=side.progress), []
    for id_, document in (pair for pair in pairs if pair[0] in answers):
        standing, hits = side.standings[id_, document], [hit.id for hit in answers[id_].hits]
        hits, seen = list(dict.fromkeys(hits)) if side.search.distinct else hits, len(side.hits(id_))
        if document in hits:
            # Under rescore or knn, a deeper search may put it where the scored one did not.
            if (rank := hits.index(document) + 1) > seen:
                standing.rank, standing.matches = rank, True
        elif len(answers[id_].hits) == depth:
            standing.below = len(hits) if len(hits) > seen else None
            deeper.append((id_, document))
    return deeper
