"""Files of queries alone: a table, `id<tab>text` lines, JSON Lines, or a Search Relevance Workbench query set."""

import re
from collections.abc import Iterable, Iterator

from rankcheck.suite.readers import headers
from rankcheck.suite.readers.grids import read_grid
from rankcheck.suite.readers.headers import find, plain
from rankcheck.suite.readers.nodes import Node
from rankcheck.suite.readers.records import QUERY_ID, record_query
from rankcheck.suite.readers.rows import Query, Row
from rankcheck.suite.readers.tables import read_query_columns
from rankcheck.suite.readers.workbench import query_text, stored_objects
from rankcheck.suite.source import Source

_TEXT = (*headers.TEXT, "text", "title")
_LINE = re.compile(r"([^\t]+)\t(.*)")


def read_queries(source: Source) -> Iterable[Row]:
    if source.is_structured:
        return _records(Node(source, source.document))
    grid = read_grid(source, _is_header)
    if grid is None:
        return _lines(source)
    names = grid.names
    queries = read_query_columns(source, grid, names, find(names, QUERY_ID), set(), find(names, _TEXT))
    return ((query, "", "", None, place) for query, place in zip(queries, grid.places, strict=True))


def _is_header(names: list[str]) -> bool:
    """A line such as `7<tab>search` is a query, and so is no header."""
    has_text = find(names, _TEXT) is not None
    return has_text and (find(names, QUERY_ID) is not None or (len(names) > 1 and names[0] in headers.TEXT))


def _lines(source: Source) -> Iterator[Row]:
    if source.is_workbook or "\t" not in source.text:
        raise source.refusal(
            None, "is not a queries file. Give it the header query_id,query, or lines of id, tab, text."
        )
    for number, line in source.filled_lines:
        if (found := _LINE.fullmatch(line.strip())) and "\t" not in found[2]:
            yield Query(found[1].strip(), found[2].strip()), "", "", None, number
        elif not line.startswith("#"):
            source.problem(number, "is not an id, a tab and a text. Mend it, or give the file a header.")


def _records(root: Node) -> Iterator[Row]:
    if isinstance(root.value, dict) and find(list(map(plain, root.value)), (*_TEXT, "querysetqueries", "hits")) is None:
        yield from (text.row(Query(id_, text.text or None)) for id_, text in root.entries())
        return
    for stored in stored_objects(root):
        listed = stored.first("querySetQueries", "queries") if isinstance(stored.value, dict) else stored
        for record in [stored] if listed.value is None else listed.items():
            query = record_query(record, _TEXT)
            yield record.row(query._replace(text=query.text and query_text(query.text)))
