"""Files of queries alone: a table, `id<tab>text` lines, JSON Lines, or a Search Relevance Workbench query set."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from rankcheck.suite.readers import headers
from rankcheck.suite.readers.grids import read_grid
from rankcheck.suite.readers.headers import find, plain
from rankcheck.suite.readers.nodes import Node
from rankcheck.suite.readers.rows import Query, Row, spelling, split_tags
from rankcheck.suite.readers.tables import read_query_columns
from rankcheck.suite.readers.workbench import query_text, stored_objects
from rankcheck.suite.source import Source

_ID = (*headers.QUERY_ID, "id")
_TEXT = (*headers.TEXT, "text", "title")
_LINE = re.compile(r"([^\t]+)\t(.*)")


def read_queries(source: Source) -> Iterable[Row]:
    if source.is_structured:
        return _records(Node(source, source.document))
    grid = read_grid(source, _is_header)
    if grid is None:
        return _lines(source)
    names = grid.names
    queries = read_query_columns(source, grid, names, find(names, _ID), set(), find(names, _TEXT))
    return ((query, "", "", None, place) for query, place in zip(queries, grid.places, strict=True))


def _is_header(names: list[str]) -> bool:
    """A line such as `7<tab>search` is a query, and so is no header."""
    has_text = find(names, _TEXT) is not None
    return has_text and (find(names, _ID) is not None or (len(names) > 1 and names[0] in headers.TEXT))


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
    for stored in stored_objects(root):
        listed = stored.first("querySetQueries", "queries") if isinstance(stored.value, dict) else stored
        if listed.value is None and all(isinstance(text, str) for text in stored.value.values()):
            if find([plain(key) for key in stored.value], _TEXT) is None:
                yield from ((Query(id_, text.text), "", "", None, text.keys) for id_, text in stored.entries())
                continue
        for record in [stored] if listed.value is None else listed.items():
            query = record_query(record.mapping(), _ID, _TEXT)
            if not query.key:
                record.problem('has neither an "id" nor a "query". Add them.')
            yield query._replace(text=query.text and query_text(query.text)), "", "", None, record.keys


def record_query(record: dict[str, Any], ids: tuple[str, ...], texts: tuple[str, ...]) -> Query:
    """The other keys are parameters, with their types."""
    params, keys = dict(record), list(record)
    names = [plain(key) for key in keys]
    id_, text, tags = (
        None if (position := find(names, spellings)) is None else params.pop(keys[position])
        for spellings in (ids, texts, headers.TAGS)
    )
    tags = tuple(map(spelling, tags)) if isinstance(tags, list) else split_tags(spelling(tags))
    return Query(spelling(id_) or None, spelling(text) or None, tags, params)
