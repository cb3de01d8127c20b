"""Each query's top hits, from values in memory."""

from collections.abc import Iterable, Mapping, Sequence, Set
from heapq import nlargest
from math import isfinite
from typing import Any

from rankcheck.errors import InputError
from rankcheck.inputs.in_memory import is_labelled_series
from rankcheck.inputs.readers.rows import spelling
from rankcheck.runs.rankings import Ranking
from rankcheck.suite.values import scalar
from rankcheck.wording import quoted


def by_score(pairs: Iterable[tuple[float, str]], depth: int) -> Ranking:
    """As trec_eval orders them: by score, and then by document id, both falling."""
    top = nlargest(depth, pairs)
    return Ranking([document for _, document in top], [score for score, _ in top])


def by_rank(pairs: Iterable[tuple[float, str]], depth: int, query: str) -> Ranking:
    top = sorted(pairs)[:depth]
    first = 0 if top and top[0][0] == 0 else 1
    for due, (rank, _) in enumerate(top, first):
        if rank != due:
            raise InputError(
                f"query {quoted(query)} has rank {rank:g} where {due} is due. "
                "Number its hits without gaps or repeats, or give scores in the TREC format."
            )
    return Ranking([document for _, document in top], [None] * len(top))


def rankings_from(results: Mapping[Any, Any], depth: int) -> dict[str, Ranking]:
    rankings = {}
    for key, hits in results.items():
        try:
            if (id_ := as_id(key)) in rankings:
                raise ValueError
            rankings[id_] = _ranking(hits, depth)
        except (TypeError, ValueError, OverflowError):
            raise InputError(
                f"the results of query {quoted(key)} cannot be read. "
                "Give them once, as a list of document ids, best first, or as {document id: finite score}."
            ) from None
    return rankings


def as_id(value: object) -> str:
    """Text or a number, numpy's too. Anything else would be spelt as something that matches nothing."""
    if isinstance(value, str):
        return value.strip()
    if not (hasattr(value, "__float__") or hasattr(value, "int")):  # the second is a UUID
        raise TypeError
    return spelling(value)


def as_document_id(given: object) -> str:
    """A score in an id's place, or a whole row of ids, would match no judgment and so be scored as 0."""
    if isinstance(given, str):
        return given.strip()
    value = scalar(given)
    if isinstance(value, bool) or hasattr(value, "shape") or (isinstance(value, float) and not value.is_integer()):
        raise TypeError
    return as_id(value)


def _ranking(hits: Any, depth: int) -> Ranking:
    if isinstance(hits, Mapping):
        scores = list(map(float, hits.values()))
        if not all(map(isfinite, scores)):
            raise ValueError
        floor = min(nlargest(depth, scores), default=0)
        return by_score(
            [(score, as_document_id(id_)) for score, id_ in zip(scores, hits, strict=True) if score >= floor], depth
        )
    if isinstance(hits, str | bytes | Set) or is_labelled_series(hits):
        raise TypeError
    top = list(hits)[:depth]
    if top and isinstance(top[0], Sequence) and not isinstance(top[0], str):
        # Pairs keep their order: the second value may be a distance.
        return Ranking([as_document_id(id_) for id_, _ in top], [None] * len(top))
    return Ranking(list(map(as_document_id, top)), [None] * len(top))
