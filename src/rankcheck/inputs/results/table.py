"""Results in a table: a query, a document, and a rank or a score on each row."""

from collections import defaultdict
from itertools import pairwise
from math import isfinite
from typing import NamedTuple

from rankcheck.errors import InputError
from rankcheck.inputs.numbers import parse_number
from rankcheck.inputs.readers import headers
from rankcheck.inputs.readers.columns import Table, intact
from rankcheck.inputs.readers.document_column import choose_document
from rankcheck.inputs.results.values import by_rank, by_score
from rankcheck.runs.rankings import Ranking
from rankcheck.wording import quoted


class _Hit(NamedTuple):
    rank: float
    score: float
    document: str


def read_hits(table: Table, depth: int) -> dict[str, Ranking]:
    query = table.choose("query_id", headers.QUERY_ID)
    query = table.choose("query", headers.TEXT) if query is None else query
    rank, score = _order_columns(table)
    if query is None or (score is None and rank is None) or (document := choose_document(table, query)) is None:
        raise table.refusal("results need a query, a document, and a rank or a score. Check the order of the files.")
    _check_one_run(table)
    hits = _hits(table, query, document, rank, score)
    if score is not None and (rank is None or _scores_follow_ranks(table, hits, rank, score)):
        sign = -1 if table.names[score] == "distance" else 1
        return {name: by_score([(sign * hit.score, hit.document) for hit in one], depth) for name, one in hits.items()}
    try:
        return {name: by_rank([(hit.rank, hit.document) for hit in one], depth, name) for name, one in hits.items()}
    except InputError as error:
        raise table.source.refusal(None, str(error)) from None


def _order_columns(table: Table) -> tuple[int | None, int | None]:
    """The rank and the score. One that the user names decides alone."""
    if table.named("rank") or table.named("score"):
        return table.choose("rank"), table.choose("score")
    rank = table.choose("rank", headers.RANK)
    return rank, table.choose("score", ("score", "similarity", *(["distance"] if rank is None else [])))


def _check_one_run(table: Table) -> None:
    position = table.usual(("run", "runid", "runname", "runtag", "system"))
    if len(set(table.grid.column(position)) - {""}) > 1 and position is not None:
        raise table.refusal(f"{table.listing([position])} names several runs. Keep one in a file.")


def _hits(table: Table, query: int, document: int, rank: int | None, score: int | None) -> dict[str, list[_Hit]]:
    source, grid = table.source, table.grid
    hits: dict[str, list[_Hit]] = defaultdict(list)
    numbers = [[0.0] * len(grid.places) if at is None else map(parse_number, grid.column(at)) for at in (rank, score)]
    current = ""
    for name, id_, first, second, place in zip(
        intact(source, grid, query), intact(source, grid, document), *numbers, grid.places, strict=True
    ):
        current = name or current
        if id_ and not (current and first is not None and second is not None and isfinite(first + second)):
            source.problem(place, "a hit needs a query, and a number as its rank or score. Mend the row.")
        elif current:
            hits[current] += [_Hit(first, second, id_)] if id_ else []
    source.check()
    return hits


def _scores_follow_ranks(table: Table, hits: dict[str, list[_Hit]], rank: int, score: int) -> bool:
    """False where scores only ever rise down the ranks, as distances do. Any other disagreement is asked about."""
    rising, falls = [], False
    for name, listed in hits.items():
        steps = [after.score - one.score for one, after in pairwise(sorted(listed)) if after.rank > one.rank]
        rising += [name] if any(step > 0 for step in steps) else []
        falls = falls or any(step < 0 for step in steps)
    if rising and falls:
        raise table.refusal(
            f"the rank and the score order query {quoted(rising[0])} differently. Say which counts: "
            f"{table.how_to_name('rank', rank)} or {table.how_to_name('score', score)}."
        )
    if rising:
        table.source.note("scores_rise", "scores rise down the ranks, as distances do, so hits are ordered by rank.")
    return not rising
