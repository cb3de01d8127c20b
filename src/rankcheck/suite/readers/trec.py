"""TREC and MS MARCO qrels, `query iteration document grade`; and BEIR's without their header."""

import re
from collections.abc import Iterator

from rankcheck.suite.readers.rows import Query, Row
from rankcheck.suite.source import Source

_QRELS = re.compile(r"\S+\s+(?:(?:Q?[\d.]+|ITER)\s+)?\S+\s+-?\d[\d.]*", re.IGNORECASE)
_RESULTS = re.compile(r"\S+\s+Q?0\s+\S+\s+\d+\s+-?[\d.]\S*\s+\S", re.IGNORECASE)
# Grades that count 1, 2, 3... this far down the first query are the ranks of an MS MARCO run.
_RANKS = [str(rank) for rank in range(1, 9)]


def is_qrels(top: list[str]) -> bool:
    return 2 * sum(1 for line in top if _QRELS.fullmatch(line)) >= len(top) > 0


def is_results(top: list[str]) -> bool:
    return bool(top and _RESULTS.match(top[0])) or [line.split()[2:] for line in top[: len(_RANKS)]] == [
        [rank] for rank in _RANKS
    ]


def read_qrels(source: Source, top: list[str]) -> Iterator[Row]:
    width = next(len(line.split()) for line in top if _QRELS.fullmatch(line))
    query = Query(None)
    for number, line in enumerate(source.text.split("\n"), 1):
        cells = line.split()
        if not cells or cells[0][0] == "#":
            continue
        if len(cells) != width:
            shape = "query, iteration, document, grade" if width == 4 else "query, document, grade"
            source.problem(number, f"has {len(cells)} columns, not {width} ({shape}). Mend or remove the line.")
            continue
        if cells[0] != query.id:
            query = Query(cells[0])
        yield query, cells[-2], cells[-1], None, number
