"""Which reader a judgments file needs. Its content decides, never its name."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple

from rankcheck.inputs.input_file import InputFile
from rankcheck.inputs.kinds import top_lines
from rankcheck.inputs.options import ReadOptions
from rankcheck.inputs.readers import (
    headers,
    layouts,
    quepid,
    queries,
    rank_eval,
    ranklib,
    records,
    rre,
    tables,
    trec,
    workbench,
)
from rankcheck.inputs.readers.columns import Table
from rankcheck.inputs.readers.grids import read_grid
from rankcheck.inputs.readers.nodes import Node
from rankcheck.inputs.readers.rows import Row


class _Tool(NamedTuple):
    """A tool's JSON, and the keys that hold the query, the document and the grade in it."""

    read: Callable[[Node], Iterable[Row]]
    query: str
    document: str
    grade: str

    def rows(self, root: Node) -> Iterable[Row]:
        root.source.roles |= {"query": self.query, "document": self.document, "grade": self.grade}
        return self.read(root)


_RRE = _Tool(rre.read_rre, "placeholders", "relevant_documents", "gain")
_QUEPID_CASE = _Tool(quepid.read_case, "query_text", "doc_id", "rating")
_WORKBENCH = _Tool(workbench.read_workbench, "query", "docId", "rating")
# By a key at the top of a JSON or YAML document. The first that is there decides.
_BY_KEY = {
    "requests": _Tool(rank_eval.read_rank_eval, "id", "_id", "rating"),
    "query_doc_pairs": _Tool(quepid.read_book, "query_text", "doc_id", "rating"),
    "judgmentRatings": _WORKBENCH,
    "topics": _RRE,
    "query_groups": _RRE,
}


def read_rows(source: InputFile) -> Iterable[Row]:
    """A file that turns out to hold queries alone is read too. `source.holds_judgments` then says so."""
    if source.frame is not None:
        return _read_table(tables.open_table(source, records.frame_grid(source.frame)))
    if source.is_structured:
        return _read_document(Node(source, source.document))
    top = [] if source.is_workbook else [line.strip() for line in top_lines(source.text)]
    if not (top or source.is_workbook):
        raise source.refusal(None, 'is empty. A table needs a header such as "query,doc_id,grade".')
    if ranklib.is_ranklib(top):  # first, since its comments can look like a table's header
        return ranklib.read_ranklib(source)
    if grid := read_grid(source, partial(tables.is_header, source)):
        return _read_table(tables.open_table(source, grid))
    if trec.is_results(top):
        raise source.refusal(None, "holds search results, not judgments. Check the order of the files.")
    if grid := read_grid(source, partial(queries.is_header, source)):
        return _read_table(Table(source, grid))
    if trec.is_qrels(top):
        return trec.read_qrels(source, top)
    return queries.read_queries(source)


def _read_table(table: Table) -> Iterable[Row]:
    rows = records.read_records(table) if table.grid.typed else tables.read_table(table)
    return queries.read_query_table(Table(table.source, table.grid)) if rows is None else rows


def _read_document(document: Node) -> Iterable[Row]:
    source = document.source
    if tool := _tool_of(document):
        return tool.rows(document)
    root = layouts.unwrapped(document)
    if isinstance(root.value, dict) and (both := layouts.two_mappings(root)):
        return records.read_two_mappings(*both)
    if found := layouts.records_of(root):
        return _read_table(tables.open_table(source, records.records_grid(source, found)))
    values = list(root.value.values()) if isinstance(root.value, dict) else root.value
    is_wrapped_queries = root is not document and str(root.keys[-1]) in ("queries", "questions")
    if isinstance(values, list) and values:
        if isinstance(root.value, dict) and all(_may_be_documents(value, source.options) for value in values):
            return records.read_mapping(root)
        if is_wrapped_queries or all(isinstance(text, str) for text in values):
            return queries.read_queries(source)
    simplest = '{"query": {"document": 1}}'
    raise source.refusal(None, f"{document.description}, in no known layout of judgments. The simplest is {simplest}.")


def _may_be_documents(value: object, options: ReadOptions) -> bool:
    """A list of ids or records, or an object of grades or of records with a grade."""
    if not isinstance(value, dict | list):
        return False
    first = next(iter(value.values() if isinstance(value, dict) else value), None)
    if isinstance(first, dict):
        return isinstance(value, list) or any(
            not isinstance(inner, dict | list) and _is_grade(key, options) for key, inner in first.items()
        )
    return not isinstance(first, list)


def _is_grade(key: str, options: ReadOptions) -> bool:
    return headers.plain(key) in headers.GRADE or key in options.names_for("grade")


def _tool_of(root: Node) -> _Tool | None:
    document = root.value if isinstance(root.value, dict) else {}
    for key, tool in _BY_KEY.items():
        if isinstance(document.get(key), list):
            return tool
    listed = document.get("queries")
    keys = {key for query in listed if isinstance(query, dict) for key in query} if isinstance(listed, list) else set()
    if "placeholders" in keys:
        return _RRE
    if "query_text" in keys and ("ratings" in keys or "case_name" in document):
        return _QUEPID_CASE
    stored = workbench.stored_objects(root)
    return _WORKBENCH if stored != [root] and any("judgmentRatings" in one.mapping() for one in stored) else None
