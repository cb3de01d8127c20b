"""Which reader a judgments file needs. Its content decides, never its name."""

import re
from collections.abc import Callable, Iterable
from itertools import islice

from rankcheck.suite.readers import quepid, rank_eval, ranklib, records, rre, tables, trec, workbench
from rankcheck.suite.readers.grids import read_grid
from rankcheck.suite.readers.nodes import Node
from rankcheck.suite.readers.rows import Row
from rankcheck.suite.source import Source

# By a key at the top of a JSON or YAML document. The first that is there decides.
_BY_KEY: dict[str, Callable[[Node], Iterable[Row]]] = {
    "requests": rank_eval.read_rank_eval,
    "query_doc_pairs": quepid.read_book,
    "judgmentRatings": workbench.read_workbench,
    "topics": rre.read_rre,
    "query_groups": rre.read_rre,
    "relevant_documents": rre.read_rre,
}
_CONTENT_LINE = re.compile(r"^[ \t]*+([^#\s].*)", re.MULTILINE)
_ADVICE = 'A table needs a header such as "query,doc_id,grade".'


def read_rows(source: Source) -> Iterable[Row]:
    if source.is_structured:
        return _read_document(Node(source, source.document))
    text = "" if source.is_workbook else source.text
    top = [line[1].strip()[:2000] for line in islice(_CONTENT_LINE.finditer(text), 20)]
    if ranklib.is_ranklib(top):  # first, since its comments can look like a table's header
        return ranklib.read_ranklib(source)
    if grid := read_grid(source, tables.is_header):
        return tables.read_table(source, grid)
    if source.is_workbook:
        raise source.refusal(None, f"no sheet has columns for the query and the document. {_ADVICE}")
    if trec.is_results(top):
        raise source.refusal(None, "holds search results, not judgments. Check the order of the files.")
    if trec.is_qrels(top):
        return trec.read_qrels(source, top)
    cause = "is in no known format of judgments: no row names both a query and a document column" if top else "is empty"
    raise source.refusal(None, f"{cause}. {_ADVICE}")


def _read_document(root: Node) -> Iterable[Row]:
    if isinstance(root.value, list) and root.value:
        return records.read_records(root)
    document = root.value if isinstance(root.value, dict) else {}
    for key, read in _BY_KEY.items():
        if isinstance(document.get(key), list) or (key == "relevant_documents" and key in document):
            return read(root)
    if isinstance(queries := document.get("queries"), list):
        is_rre = any(isinstance(query, dict) and "placeholders" in query for query in queries)
        return rre.read_rre(root) if is_rre else quepid.read_case(root)
    if workbench.stored_objects(root) != [root]:
        return workbench.read_workbench(root)
    if document and all(isinstance(ratings, dict | list) for ratings in document.values()):
        return records.read_mapping(root)
    if any(isinstance(value, str) for value in document.values()) and "querySetQueries" not in document:
        return records.read_records(root._replace(value=[document]))  # JSON Lines of one line
    raise root.source.refusal(None, 'holds no judgments in a known form. The simplest is {"query": {"document": 1}}.')
