"""A results file in any known format. Its content decides which."""

from collections import defaultdict
from itertools import chain
from math import isfinite
from typing import NamedTuple

from rankcheck.errors import InputError
from rankcheck.files import MAX_BYTES, StrPath, blocks, opened
from rankcheck.offline.rankings import Ranking, by_rank, by_score, rankings_from
from rankcheck.offline.trec_results import first_line, read_lines
from rankcheck.run import Failure, Run
from rankcheck.suite.readers import headers, tables
from rankcheck.suite.readers.grids import Grid, read_grid
from rankcheck.suite.readers.headers import find
from rankcheck.suite.readers.nodes import Node
from rankcheck.suite.readers.records import records_grid
from rankcheck.suite.source import Source
from rankcheck.wording import quoted

MAX_STREAMED_BYTES = 16 << 30
# Small enough that a block's cells stay in the processor's cache.
_BLOCK = 1 << 16


class Results(NamedTuple):
    rankings: dict[str, Ranking]
    failures: dict[str, Failure] | None = None  # only of a stored run


def read_results(path: StrPath, depth: int) -> Results:
    with opened(path) as stream:
        head = stream.read(_BLOCK).removeprefix(b"\xef\xbb\xbf")
        if b"\0" not in head and b"\r" not in head.replace(b"\r\n", b"")[:-1] and (first := first_line(head)):
            rankings = read_lines(chain([head], blocks(stream, path, MAX_STREAMED_BYTES, _BLOCK)), first, depth, path)
            return Results(_without_repeats(rankings, path))
        source = Source(path, head + b"".join(blocks(stream, path, MAX_BYTES)))
    if source.is_structured and isinstance(source.document, dict):
        try:
            if "format_version" in source.document:
                return from_run(Run.load(path), depth)
            return Results(rankings_from(source.document, depth))
        except InputError as error:
            raise source.refusal(None, str(error).removeprefix(f"{path}: ")) from None
    grid = records_grid(Node(source, source.document)) if source.is_structured else read_grid(source, tables.is_header)
    if grid:
        return Results(_without_repeats(_read_table(source, grid, depth), path))
    if not source.is_workbook and (first := first_line(text := source.text.encode())):
        return Results(_without_repeats(read_lines([text], first, depth, path), path))
    raise source.refusal(
        None,
        "holds no results in a known format. Give lines of `query Q0 document rank score tag`, "
        'JSON such as {"query": {"document": 1.5}}, or a table of query_id, doc_id and rank.',
    )


def from_run(run: Run, depth: int) -> Results:
    searched = run.depth
    if depth > searched and any(len(query.hits) == searched for query in run.queries.values()):
        raise InputError(f"the run holds only the top {searched} hits, and {depth} are needed. Search again.")
    if any(query.hits_at for query in run.queries.values()):
        raise InputError("the run's top hits depend on how many were asked for. Search again to score it anew.")
    rankings = {id_: Ranking(query.hits[:depth], query.hit_scores[:depth]) for id_, query in run.queries.items()}
    return Results(rankings, run.failures)


def _without_repeats(rankings: dict[str, Ranking], path: StrPath) -> dict[str, Ranking]:
    for query, (hits, _) in rankings.items():
        if len(set(hits)) < len(hits):
            twice = max(hits, key=hits.count)
            raise InputError(f"{path}: query {quoted(query)} lists document {quoted(twice)} twice. Keep one.")
    return rankings


def _read_table(source: Source, grid: Grid, depth: int) -> dict[str, Ranking]:
    names = grid.names
    score, rank = find(names, ("score", "similarity")), find(names, headers.RANK)
    query, document = find(names, headers.QUERY_ID + headers.TEXT), find(names, headers.DOCUMENT)
    if query is None or document is None or (score is None and rank is None):
        raise source.refusal(
            grid.header_place, "results need a query, a document, and a rank or a score. Check the order of the files."
        )
    pairs: dict[str, list[tuple[float, str]]] = defaultdict(list)
    columns = tables.intact(source, grid, query), tables.intact(source, grid, document)
    current = ""
    for name, id_, cell, place in zip(
        *columns, grid.column(rank if score is None else score), grid.places, strict=True
    ):
        current = name or current
        try:
            if id_ and not (current and isfinite(value := float(cell))):
                raise ValueError
        except ValueError:
            source.problem(place, "a hit needs a query, and a number as its rank or score. Mend the row.")
            continue
        if current:
            pairs[current] += [(value, id_)] if id_ else []
    source.check()
    try:
        return {
            name: by_rank(hits, depth, name) if score is None else by_score(hits, depth) for name, hits in pairs.items()
        }
    except InputError as error:
        raise source.refusal(None, str(error)) from None
