"""Files of queries alone: lines, a table or log, JSON, TREC topics, or a Search Relevance Workbench query set."""

from collections.abc import Iterable
from functools import partial

from rankcheck.inputs.input_file import InputFile
from rankcheck.inputs.readers import headers, layouts
from rankcheck.inputs.readers.columns import Table, has_role
from rankcheck.inputs.readers.grids import read_grid
from rankcheck.inputs.readers.lines import read_lines
from rankcheck.inputs.readers.nodes import Node
from rankcheck.inputs.readers.query_columns import QueryColumns
from rankcheck.inputs.readers.records import QUERY_ID, TEXT, frame_grid, records_grid
from rankcheck.inputs.readers.rows import Query, Row, query_row
from rankcheck.inputs.readers.topics import is_topics, read_topics
from rankcheck.inputs.readers.workbench import query_text
from rankcheck.inputs.readers.workbooks import read_sheet


def read_queries(source: InputFile) -> Iterable[Row]:
    source.holds_judgments = False
    if source.frame is not None:
        return read_query_table(Table(source, frame_grid(source.frame)))
    if source.is_structured:
        return _read_document(Node(source, source.document))
    if is_topics(source):
        return read_topics(source)
    if grid := read_grid(source, partial(is_header, source)):
        return read_query_table(Table(source, grid))
    return read_lines(source, _only_column(source) if source.is_workbook else source.filled_lines)


def is_header(source: InputFile, names: list[str]) -> bool:
    """A line such as `7<tab>search` is a query, and so is no header."""
    if len(names) < 2 or not has_role(source, names, "query", TEXT):
        return False
    if has_role(source, names, "query_id", QUERY_ID) or has_role(source, names, "query", ()):
        return True
    has_number = any(name.isdigit() or (len(names) == 2 and name[-1:].isdigit()) for name in names)
    return not has_number and has_role(source, names, "query", headers.TEXT)


def read_query_table(table: Table) -> list[Row]:
    table.source.holds_judgments = False
    id_ = table.choose("query_id", headers.QUERY_ID if table.is_denied("query_id") else QUERY_ID)
    text = table.choose("query", TEXT)
    if id_ is None and text is None:
        mend = table.source.options.how_to_name("query", "NAME")
        raise table.refusal(f"no column is known to hold the queries, among {table.listing(table.free)}. Give {mend}.")
    listed = QueryColumns(table, id_, text).listed()
    return [query_row(query._replace(text=query.text and query_text(query.text)), place) for query, place in listed]


def _only_column(source: InputFile) -> list[tuple[int, str]]:
    rows = [list(filter(None, row)) for row in read_sheet(source, lambda sheet: any(map(any, sheet)))]
    if any(len(cells) > 1 for cells in rows):
        mend = source.options.how_to_name("query", "NAME")
        raise source.refusal(None, f'no sheet has a column of queries. Name it "query", or give {mend}.')
    return [(number, cells[0]) for number, cells in enumerate(rows, 1) if cells]


def _read_document(document: Node) -> Iterable[Row]:
    source, root = document.source, layouts.unwrapped(document)
    if both := isinstance(root.value, dict) and layouts.two_mappings(root):
        root = both[0]
    if records := layouts.records_of(root):
        return read_query_table(Table(source, records_grid(source, records)))
    if isinstance(root.value, list):
        source.roles["query"] = "each item"
        return [item.row(Query(None, item.text)) for item in root.items()]
    if not (isinstance(root.value, dict) and all(isinstance(text, str | int | float) for text in root.value.values())):
        raise source.refusal(None, f'{document.description}, and holds no queries. The simplest form is ["text"].')
    if root.value and not any(isinstance(text, str) for text in root.value.values()):
        source.roles |= {"query": "the keys", "weight": "the values"}
        return [_counted(text, times) for text, times in root.entries()]
    source.roles |= {"query_id": "the keys", "query": "the values"}
    return [text.row(Query(id_, text.text or None)) for id_, text in root.entries()]


def _counted(text: str, times: Node) -> Row:
    if not times.text.isdecimal():
        times.problem("must be a count, or the query's text.")
    return times.row(Query(None, text, times=int(times.text) if times.text.isdecimal() else 1))
