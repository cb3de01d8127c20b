"""TREC and MS MARCO qrels, `query iteration document grade`; and BEIR's without their header."""

import re
from collections.abc import Iterator

from rankcheck.inputs.input_file import InputFile
from rankcheck.inputs.readers.rows import Query, Row, looks_like_an_id

_QRELS = re.compile(r"\S+\s+(?:(?:Q?[\d.]+|ITER)\s+)?\S+\s+-?\d[\d.]*", re.IGNORECASE)
_RESULTS = re.compile(r"\S+\s+Q?0\s+\S+\s+\d+\s+-?[\d.]\S*\s+\S", re.IGNORECASE)
# Grades that count 1, 2, 3... this far down the first query are the ranks of an MS MARCO run.
_RANKS = [str(rank) for rank in range(1, 9)]


def is_qrels(top: list[str]) -> bool:
    """A list of queries may hold "ipad air 5", or a text, a tab and a count."""
    fitting = [line for line in top if _QRELS.fullmatch(line) and (line.count("\t") != 1 or len(line.split()) == 4)]
    with_ids = sum(1 for line in fitting if looks_like_an_id(line.split()[0]))
    return bool(top) and (2 * with_ids >= len(top) or 10 * len(fitting) >= 9 * len(top))


def is_results(top: list[str]) -> bool:
    return bool(top and _RESULTS.match(top[0])) or [line.split()[2:] for line in top[: len(_RANKS)]] == [
        [rank] for rank in _RANKS
    ]


def read_qrels(source: InputFile, top: list[str]) -> Iterator[Row]:
    width = next(len(line.split()) for line in top if _QRELS.fullmatch(line))
    source.roles |= {"query_id": "column 1", "document": f"column {width - 1}", "grade": f"column {width}"}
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
