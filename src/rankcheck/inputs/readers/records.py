"""Plain JSON and frames: records that read like a table, or each query with its documents inside it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from rankcheck.inputs.input_file import InputFile, Keys, Place
from rankcheck.inputs.readers import headers, tables
from rankcheck.inputs.readers.cell_lists import split_list
from rankcheck.inputs.readers.columns import Table
from rankcheck.inputs.readers.document_column import choose_document
from rankcheck.inputs.readers.grade_columns import choose_grades
from rankcheck.inputs.readers.grids import Grid
from rankcheck.inputs.readers.headers import plain
from rankcheck.inputs.readers.nodes import Node
from rankcheck.inputs.readers.query_columns import QueryColumns
from rankcheck.inputs.readers.rows import END_OF_TAG, Query, Row, query_row, spelling

QUERY_ID = (*headers.QUERY_ID, "id")
TEXT = (*headers.TEXT, "text", "title")
# The keys under which a query's judged documents usually stand.
JUDGED = ("ratings", "judgments", "judgements", "qrels", "grades", "relevance", "relevant")
_USUAL_INNER_KEYS = ("query.id", "query.text", "doc.id", "document.id", "product.id")
_MAX_KEYS = 1000


def typed_grid(columns: Mapping[str, list[Any]], places: Sequence[Place]) -> Grid:
    cells = [_spelt(name, values) for name, values in columns.items()]
    return Grid(list(columns), cells, places, typed=list(columns.values()))


def _spelt(name: str, values: list[Any]) -> list[str]:
    """A list has no spelling unless it is of tags: it may be a long vector."""
    if plain(name) in headers.TAGS:
        values = [
            "".join(spelling(tag) + END_OF_TAG for tag in one) if isinstance(one, list) else one for one in values
        ]
    return ["" if isinstance(value, list | dict) else spelling(value) for value in values]


def frame_grid(columns: Mapping[str, list[Any]]) -> Grid:
    return typed_grid(columns, [(row,) for row in range(max(map(len, columns.values()), default=0))])


def records_grid(source: InputFile, records: Iterable[Node]) -> Grid:
    records = list(records)
    objects = [record.mapping() for record in records]
    header = list(dict.fromkeys(key for found in objects for key in found))
    if len(header) > _MAX_KEYS:
        raise source.refusal(None, f"its records have more than the limit of {_MAX_KEYS:,} keys. Use fewer.")
    columns = {key: [found.get(key) for found in objects] for key in header}
    return typed_grid(_with_inner_keys(source, columns), [record.keys for record in records])


def _with_inner_keys(source: InputFile, columns: dict[str, list[Any]]) -> dict[str, list[Any]]:
    """A key inside an object, such as `document.id`, is a column too if it is a usual one or the user names it."""
    inner = {}
    for path in [*_USUAL_INNER_KEYS, *(name for _, name in source.options.named_columns)]:
        outer, *keys = path.split(".")
        if keys and outer in columns and path not in columns:
            values = columns[outer]
            for key in keys:
                values = [value.get(key) if isinstance(value, dict) else None for value in values]
            if any(value is not None for value in values):
                inner[path] = values
    opened = {path.partition(".")[0] for path in inner.keys() & _USUAL_INNER_KEYS}
    return {key: values for key, values in columns.items() if key not in opened} | inner


def read_mapping(root: Node) -> Iterable[Row]:
    """`{query: documents}`."""
    root.source.roles["query_id"] = "the keys"
    root.source.ids_may_be_texts = True
    return _nested_rows(root.source, [(Query(id_), documents) for id_, documents in root.entries()], "the values")


def read_two_mappings(texts: Node, judged: Node) -> Iterable[Row]:
    """`{id: text}` beside `{id: documents}`."""
    name = str(judged.keys[-1])
    judged.source.roles |= {"query_id": f"the keys of {name}", "query": str(texts.keys[-1])}
    queries = [(Query(id_, texts.first(id_).text or None), documents) for id_, documents in judged.entries()]
    return _nested_rows(judged.source, queries, name)


def read_records(table: Table) -> Iterable[Row] | None:
    """None for records of queries alone."""
    if (inner := _nested_documents(table)) is None:
        return tables.read_table(table)
    grid, name = table.grid, table.grid.header[inner]
    id_, text = table.choose("query_id", QUERY_ID), table.choose("query", TEXT)
    if id_ is None and text is None:
        raise table.refusal(
            f"no key is known to hold the query. Give {table.source.options.how_to_name('query', 'KEY')}."
        )
    table.take("document", inner)
    values = _with_grades(table, grid.values(inner))
    queries = QueryColumns(table, id_, text).of_each_row(None)
    nested = []
    for row, (query, value, place) in enumerate(zip(queries, values, grid.places, strict=True)):
        if not any(grid.columns[position][row] for position in (id_, text) if position is not None):
            table.source.problem(place, 'the record has neither an "id" nor a "query". Add them.')
        keys: Keys = (place,) if isinstance(place, int) else place
        nested.append((query, Node(table.source, value, (*keys, name))))
    return _nested_rows(table.source, nested, name)


def _nested_documents(table: Table) -> int | None:
    """The column whose values are lists or objects of documents."""
    named, names = table.named("document"), table.names
    nested = [position for position in [*named, *table.free] if table.grid.is_nested(position)]
    if named and named[0] in nested:
        return named[0]
    usual = [at for at in table.free if names[at] in headers.DOCUMENT or headers.is_expected(names[at])]
    if named or not set(usual) <= set(nested):  # each record is of one document
        return None
    # Beside a list of documents, `grades` holds theirs.
    candidates = usual + [at for at in nested if names[at] in JUDGED and not (usual and _holds_numbers(table, at))]
    if len(candidates) > 1:
        mend = table.how_to_name("document", candidates[0])
        raise table.refusal(f"any of {table.listing(candidates)} may hold the documents. Say which does, as in {mend}.")
    graded = (at for at in nested if any(map(_has_graded_records, table.grid.values(at)[:100])))
    return candidates[0] if candidates else next(graded, None)


def _holds_numbers(table: Table, position: int) -> bool:
    lists = (value for value in table.grid.values(position) if isinstance(value, list) and value)
    return isinstance(next(lists, [None])[0], int | float)


def _has_graded_records(value: object) -> bool:
    if not (isinstance(value, list) and value and isinstance(value[0], dict)):
        return False
    return any(plain(key) in headers.GRADE for key in value[0])


def _with_grades(table: Table, values: list[Any]) -> list[Any]:
    """Lists of ids, joined to the grades that stand beside them: one for all, or one for each."""
    lists = [[value] if isinstance(value, str | int | float) else value for value in values]
    if any(isinstance(value, dict) or (value and isinstance(value[0], dict)) for value in lists):
        return lists
    if (position := table.choose("grade", (*headers.GRADE, *JUDGED))) is None:
        _check_has_no_grades(table, lists)
        return lists
    joined = []
    for ids, cell, place in zip(lists, table.grid.values(position), table.grid.places, strict=True):
        grades = split_list(cell) if isinstance(cell, list) else [cell] * len(ids or ())
        if len(grades) != len(ids or ()):
            table.source.problem(place, "the lists of documents and of grades differ in length. Mend one.")
        joined.append(dict(zip(map(spelling, ids or ()), grades, strict=False)))
    return joined


def _check_has_no_grades(table: Table, lists: list[Any]) -> None:
    """Numbers that stand beside the ids, one for each, may say that some of the documents are wrong."""
    lengths = [len(ids or ()) for ids in lists]
    for position in [] if table.is_denied("grade") else table.free:
        beside = [len(value) if isinstance(value, list) else 0 for value in table.grid.values(position)]
        is_filled_in = table.grid.header[position] in table.source.options.placeholders
        if beside == lengths and _holds_numbers(table, position) and not is_filled_in:
            raise table.refusal(
                f"{table.listing([position])} has a number for each document. If these are grades, give "
                f"{table.how_to_name('grade', position)}. If every listed document is a right answer, give "
                f"{table.how_to_name('grade', None)}."
            )


def _nested_rows(source: InputFile, nested: Sequence[tuple[Query, Node]], name: str) -> Iterator[Row]:
    """Each query's documents are a list of ids, `{id: grade}`, a list of records, or `{id: record}`."""
    source.roles["document"] = name
    owners: list[Query] = []
    records: list[Node] = []
    for query, documents in nested:
        yield query_row(query, documents.keys)
        if inner := _inner_records(documents):
            owners += [query] * len(inner)
            records += inner
        else:
            yield from documents.graded(query)
    if records:
        yield from _record_rows(Table(source, records_grid(source, records)), owners, name)


def _inner_records(documents: Node) -> list[Node]:
    if isinstance(documents.value, list):
        return list(documents.items()) if documents.value and isinstance(documents.value[0], dict) else []
    if isinstance(documents.value, dict) and isinstance(next(iter(documents.value.values()), None), dict):
        return [
            record._replace(value={**record.mapping(), "doc_id (the keys)": id_}) for id_, record in documents.entries()
        ]
    return []


def _record_rows(table: Table, owners: list[Query], name: str) -> Iterable[Row]:
    if (document := choose_document(table, None)) is None:
        raise table.refusal(
            f"no key is known to hold the document. Give {table.source.options.how_to_name('document', 'KEY')}."
        )
    are_answers = headers.is_expected(plain(name)) or all(table.names[at] in headers.REMARKS for at in table.free)
    grades = choose_grades(table, document, None if are_answers else [query.key for query in owners])
    return tables.graded_rows(table, owners, document, grades, table.choose("judge", headers.JUDGE))
