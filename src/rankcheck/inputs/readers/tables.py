"""Judgments in a table: a grade on each row, a column for each judge, or the expected documents of each query."""

from collections.abc import Iterable, Iterator
from itertools import chain, repeat

from rankcheck.inputs.input_file import InputFile
from rankcheck.inputs.readers import headers
from rankcheck.inputs.readers.cell_lists import listed_documents, split_list
from rankcheck.inputs.readers.columns import Table, has_role, intact
from rankcheck.inputs.readers.document_column import choose_document
from rankcheck.inputs.readers.grade_columns import GradeColumns, choose_grades
from rankcheck.inputs.readers.grids import Grid
from rankcheck.inputs.readers.query_columns import QueryColumns
from rankcheck.inputs.readers.rows import Query, Row

# How the sheet that `unrated` writes begins. Its further columns describe hits, whatever they are called.
SHEET_COLUMNS = ("query_id", "query", "doc_id", "grade", "rank")


def is_header(source: InputFile, names: list[str]) -> bool:
    """Whether the row names both a query and a document."""
    documents = (*headers.DOCUMENT, *headers.MAYBE_DOCUMENT, "caseid", *filter(headers.is_expected, names))
    has_query = has_role(source, names, "query", headers.TEXT) or has_role(source, names, "query_id", headers.QUERY_ID)
    return has_query and has_role(source, names, "document", documents)


def open_table(source: InputFile, grid: Grid) -> Table:
    """The further columns of a judging sheet are left out, and no option renames its own."""
    width = len(SHEET_COLUMNS)
    source.is_sheet = tuple(grid.header[:width]) == SHEET_COLUMNS
    if source.is_sheet:
        grid = Grid(grid.header[:width], grid.columns[:width], grid.places, grid.header_place)
    return Table(source, grid, takes_names=not source.is_sheet)


def read_table(table: Table) -> Iterable[Row] | None:
    """None for a table of queries alone."""
    source, names = table.source, table.names
    if "snapshotname" in names or ("caseid" in names and "teamname" in names and "docid" not in names):
        raise table.refusal("this Quepid export holds no ratings. Export the case as Basic CSV.")
    id_, text = _naming_columns(table)
    naming = [position for position in (id_, text) if position is not None]
    if (document := choose_document(table, min(naming, default=None))) is None:
        return None
    if not naming:
        mend = source.options.how_to_name("query", "NAME")
        raise table.refusal(f"no column is known to hold the queries, among {table.listing(table.free)}. Give {mend}.")
    table.check_named_once(document, id_, text)
    grades = choose_grades(table, document, table.grid.columns[naming[0]])
    judge = table.choose("judge", headers.JUDGE)
    queries = QueryColumns(table, _bare_query_id(table, text, document) if id_ is None else id_, text).of_each_row(
        document
    )
    if names[:3] == ["teamname", "casename", "caseid"]:
        source.note(
            "incomplete_export",
            "Quepid's detailed export holds only the hits that were on show, so some ratings may be missing. "
            "The Basic CSV export has them all.",
        )
        queries = [Query(None, query.key.replace('""', '"')) for query in queries]
    return graded_rows(table, queries, document, grades, judge)


def _naming_columns(table: Table) -> tuple[int | None, int | None]:
    """The query's id and text. A plain `text` or `id` is the query's only where nothing else is."""
    id_, text = table.choose("query_id", headers.QUERY_ID), table.choose("query", headers.TEXT)
    if id_ is None and text is None and (text := table.choose("query", ["text"])) is None:
        id_ = table.choose("query_id", ["id"])
    return id_, text


def _bare_query_id(table: Table, text: int | None, document: int) -> int | None:
    """A column named just `id` is the query's if it goes with the text. Otherwise it numbers rows or tasks."""
    if (position := table.usual(["id"])) is None or table.is_denied("query_id"):
        return None
    rows = [row for row in zip(*map(table.grid.column, (position, text, document)), strict=True) if row[0]]
    ids, texts = {id_ for id_, _, _ in rows}, {text for _, text, _ in rows}
    one_text_each = len({(id_, text) for id_, text, _ in rows}) == len(ids) and "" not in texts
    one_document_each = len({(id_, document) for id_, _, document in rows}) == len(ids)
    if not (rows and one_text_each) or (one_document_each and len(texts) < len(ids)):
        return None
    table.take("query_id", position)
    return position


def graded_rows(
    table: Table, queries: list[Query], document: int, grades: GradeColumns, judge: int | None
) -> Iterable[Row]:
    source, grid = table.source, table.grid
    documents = intact(source, grid, document)
    parts: list[Iterable[Row]] = [
        zip(queries, documents, grid.column(position), repeat(str(position)), grid.places) for position in grades.judges
    ]
    if grades.final is not None:
        who = repeat(None) if judge is None else [name or None for name in grid.column(judge)]
        parts.insert(0, zip(queries, documents, grid.column(grades.final), who, grid.places, strict=False))
    if not grades.exist:
        source.note("no_grades", "there is no grade column, so each listed document has grade 1.")
        parts.append(zip(queries, documents, ["1" if cell else "" for cell in documents], repeat(None), grid.places))
    if (lists := listed_documents(table, document, documents, grades.exist)) is not None:
        parts = [_one_row_each(part, lists) for part in parts]
    return parts[0] if len(parts) == 1 else chain(*parts)


def _one_row_each(rows: Iterable[Row], lists: list[list[str]]) -> Iterator[Row]:
    """A list of documents has one grade for all, or a list of as many grades."""
    for (query, _, grade, judge, place), documents in zip(rows, lists, strict=True):
        grades = split_list(grade) if len(documents) > 1 or grade.startswith("[") else []
        if len(grades) != len(documents):
            grades = [grade] * len(documents)
        yield query, "", "", None, place
        yield from zip(repeat(query), documents, grades, repeat(judge), repeat(place))
