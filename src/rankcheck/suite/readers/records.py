"""Plain JSON: `{query: {document: grade}}`, or a list of records that reads like a table."""

from collections.abc import Iterator

from rankcheck.suite.readers import headers, tables
from rankcheck.suite.readers.grids import Grid
from rankcheck.suite.readers.headers import find, plain
from rankcheck.suite.readers.nodes import Node
from rankcheck.suite.readers.rows import Query, Row, spelling, split_tags

QUERY_ID = (*headers.QUERY_ID, "id")
_LISTS = ("ratings", "judgments", *headers.EXPECTED)
_MAX_KEYS = 1000


def read_mapping(root: Node) -> Iterator[Row]:
    for id_, ratings in root.entries():
        yield ratings.row(Query(id_))
        yield from ratings.graded(Query(id_))


def read_records(root: Node) -> Iterator[Row]:
    first = next(root.items()).mapping()
    lists = [key for key, value in first.items() if plain(key) in _LISTS and isinstance(value, dict | list)]
    if lists:
        for record in root.items():
            query = record_query(record, headers.TEXT, but=lists[0])
            yield record.row(query)
            yield from record.first(lists[0]).graded(query)
    elif tables.is_header((grid := records_grid(root)).names):
        yield from tables.read_table(root.source, grid)
    else:
        root.problem("lists no judgments. Give each record the keys query, doc_id and grade.")


def records_grid(root: Node) -> Grid:
    records = [record.mapping() for record in root.items()]
    header = list(dict.fromkeys(key for record in records for key in record))
    if len(header) > _MAX_KEYS:
        raise root.source.refusal(None, f"its records have more than the limit of {_MAX_KEYS:,} keys. Use fewer.")
    typed = {key: [record.get(key) for record in records] for key in header}
    columns = [list(map(spelling, values)) for values in typed.values()]
    return Grid(header, columns, [(*root.keys, position) for position in range(len(records))], typed=typed)


def record_query(record: Node, texts: tuple[str, ...], but: str = "") -> Query:
    """Its other keys are parameters, with their types."""
    keys = list(record.mapping())
    names = [plain(key) for key in keys]
    id_, text, tags = (
        record.first(keys[position]) if (position := find(names, spellings)) is not None else record.first("")
        for spellings in (QUERY_ID, texts, headers.TAGS)
    )
    taken = {id_.keys[-1], text.keys[-1], tags.keys[-1], but}
    params = {key: record.value[key] for key in keys if key not in taken and not headers.is_personal(key)}
    if not (id_.text or text.text):
        record.problem('has neither an "id" nor a "query". Add them.')
    listed = tuple(tag.text for tag in tags.items()) if isinstance(tags.value, list) else split_tags(tags.text)
    return Query(id_.text or None, text.text or None, listed, params)
