"""Judgments in a table: a grade on each row, a column for each judge, or one expected document for each query."""

import re
from collections.abc import Iterable
from itertools import chain, repeat
from typing import Any

from rankcheck.suite.readers import headers
from rankcheck.suite.readers.grids import Grid
from rankcheck.suite.readers.headers import find
from rankcheck.suite.readers.rows import Query, Row, split_tags
from rankcheck.suite.readers.workbooks import DAMAGED
from rankcheck.suite.source import Source
from rankcheck.wording import quoted, some

# How the sheet that `unrated` writes begins. Its further columns describe hits, whatever they are called.
SHEET_COLUMNS = ("query_id", "query", "doc_id", "grade", "rank")

_ROLES = "judge|rater|annotator|assessor|grader|reviewer|labeler|agent"
_GRADES = "rating|grade|label|judge?ment|relevance"
_JUDGES_COLUMN = re.compile(rf"(?:{_ROLES})(?:\d+|[a-z])(?:{_GRADES}|score)?|(?:{_GRADES})(?:(?:{_ROLES})?\d+|[a-z])")
_NO_JUDGE = re.compile(r"\w*(?:[a-z]{4}id|count|clicks?|impressions|views|price|year|page|size|weight|confidence)|id|")
_SMALL_NUMBER = re.compile(r"-?(?:\d|10)(?:[.,]\d+)?")
_MANGLED = re.compile(rf"\n(?:{DAMAGED}|\d(?:[.,]\d+)?E\+\d\d\n)")


def is_header(names: list[str]) -> bool:
    return find(names, headers.QUERY_ID + headers.TEXT) is not None and (
        find(names, headers.DOCUMENT) is not None or "caseid" in names
    )


def read_table(source: Source, grid: Grid) -> Iterable[Row]:
    names = grid.names
    if tuple(grid.header[: len(SHEET_COLUMNS)]) == SHEET_COLUMNS:
        names = names[: len(SHEET_COLUMNS)]
    document = find(names, headers.DOCUMENT)
    if document is None or "snapshotname" in names:
        raise source.refusal(grid.header_place, "this Quepid export holds no ratings. Export the case as Basic CSV.")
    grade, judges = _grade_columns(source, grid, names, document)
    documents = intact(source, grid, document)
    queries = read_query_columns(source, grid, names, _query_id(grid, names, document), {document, grade, *judges})
    if names[:3] == ["teamname", "casename", "caseid"]:
        source.note(
            "incomplete_export",
            "Quepid's detailed export holds only the hits that were on show, so some ratings may be missing. "
            "The Basic CSV export has them all.",
        )
        queries = [Query(None, query.key.replace('""', '"')) for query in queries]
    parts = [zip(queries, documents, grid.column(judge), repeat(str(judge)), grid.places) for judge in judges]
    if grade is not None:
        who = [name or None for name in grid.column(find(names, headers.JUDGE))]
        return chain(zip(queries, documents, grid.column(grade), who, grid.places, strict=True), *parts)
    if judges:
        return chain(*parts)
    source.note("no_grades", "there is no grade column, so each listed document has grade 1.")
    return zip(queries, documents, ["1" if cell else "" for cell in documents], repeat(None), grid.places)


def _query_id(grid: Grid, names: list[str], document: int) -> int | None:
    named = find(names, headers.QUERY_ID)
    if named is not None or "id" not in names or names[document] == "id":
        return named
    # A bare `id` is the query's if it goes with the text. Otherwise it numbers the rows.
    ids, texts = grid.column(names.index("id")), grid.column(find(names, headers.TEXT))
    filled = [(id_, text) for id_, text in zip(ids, texts, strict=True) if id_]
    distinct = len({id_ for id_, _ in filled})
    one_text_each = len(set(filled)) == distinct and all(text for _, text in filled)
    one_row_each = len({text for _, text in filled}) == len(filled)
    return names.index("id") if filled and one_text_each and (distinct < len(filled) or one_row_each) else None


def _grade_columns(source: Source, grid: Grid, names: list[str], document: int) -> tuple[int | None, list[int]]:
    """The column of final grades, and those of single judges."""
    grade = find(names, headers.GRADE)
    for position in (document, find(names, headers.TEXT), find(names, headers.QUERY_ID)):
        if position is not None and grid.header.count(grid.header[position]) > 1:
            raise source.refusal(grid.header_place, f"two columns are named {quoted(grid.header[position])}. Keep one.")
    judges = [position for position, name in enumerate(names) if _JUDGES_COLUMN.fullmatch(name)]
    if grade is not None and names.count(names[grade]) > 1:
        return None, [position for position, name in enumerate(names) if name == names[grade]]
    if grade is not None and names[grade] == "score":
        if judges:
            return None, judges
        if find(names, headers.RANK) is not None:
            raise source.refusal(
                grid.header_place, 'a rank and a score are search results. If "score" holds grades, name it "grade".'
            )
    if grade is not None:
        if rivals := [quoted(name) for name in names if name in headers.GRADE and name != names[grade]]:
            source.note("grade_column", f"grades are read from {quoted(grid.header[grade])}, not {some(rivals)}.")
        return grade, judges
    if judges or names[document] in headers.EXPECTED:
        return None, judges
    return None, _columns_of_named_judges(source, grid, names, document)


def _columns_of_named_judges(source: Source, grid: Grid, names: list[str], document: int) -> list[int]:
    known = {"id", *headers.QUERY_ID, *headers.TEXT, *headers.TAGS, *headers.REMARKS}
    others = [
        position
        for position, name in enumerate(names)
        if position != document and name not in known and (name or any(grid.column(position)))
    ]
    named = [at for at in others if names[at] not in headers.RANK and not _NO_JUDGE.fullmatch(names[at])]
    judges = [at for at in named if _holds_grades(grid.column(at))]
    is_quepid_book = grid.header[:2] == ["query", "docid"]
    if others and len(judges) < (1 if is_quepid_book else 2):
        raise source.refusal(
            grid.header_place,
            f"no column is named as the grade, among {some([quoted(grid.header[at]) for at in others])}. "
            f'Name it "grade"; or, if every listed document is a right answer, name their column "expected_id".',
        )
    if judges:
        source.note("grade_column", f"grades are read from {some([quoted(grid.header[at]) for at in judges])}.")
    return judges


def _holds_grades(cells: list[str]) -> bool:
    """Mostly, so that a slip in one cell is reported and does not drop its judge."""
    filled = list(filter(None, cells))
    return 2 * sum(1 for cell in filled if _SMALL_NUMBER.fullmatch(cell)) >= len(filled)


def intact(source: Source, grid: Grid, position: int | None) -> list[str]:
    """A column of ids or queries, none of which a spreadsheet may have rewritten."""
    cells = grid.column(position)
    joined = "\n".join(["", *cells, ""])
    if "E+" in joined or DAMAGED in joined:
        for cell, place in zip(cells, grid.places, strict=True):
            if _MANGLED.match(f"\n{cell}\n"):
                source.problem(
                    place,
                    f"a spreadsheet has turned this cell into {quoted(cell.lstrip(DAMAGED))}. "
                    "Format the column as text, and enter it again.",
                )
    return cells


def read_query_columns(
    source: Source, grid: Grid, names: list[str], id_: int | None, taken: set[int | None], text: int | None = None
) -> list[Query]:
    """The query of each row. Where its cells are blank, it is the one above."""
    text, tags = find(names, headers.TEXT) if text is None else text, find(names, headers.TAGS)
    firsts, lengths = grid.stretches([id_, text, tags])
    heads = zip(intact(source, firsts, id_), intact(source, firsts, text), firsts.column(tags), lengths, strict=True)
    queries: list[Query] = []
    params: dict[str, dict[str, Any]] = {}
    query = Query(None)
    for id_cell, text_cell, tags_cell, length in heads:
        if id_cell or (text_cell and text_cell != query.text):
            query = Query(id_cell or None, text_cell or None, (), params.setdefault(id_cell or text_cell, {}))
        if tags_cell:
            query = query._replace(tags=split_tags(tags_cell))
        queries += [query] * length
    for position, name in enumerate(names):
        if name and position not in {id_, text, tags, *taken} and name not in ("id", *headers.RANK, *headers.TEXT):
            for key, value in _constants(grid, position, queries).items():
                params[key][grid.header[position]] = value
    return queries


def _constants(grid: Grid, position: int, queries: list[Query]) -> dict[str, Any]:
    """Each query's value in this column, if no query has two. Nothing about a rater is kept."""
    header = grid.header[position]
    if headers.is_personal(header):
        return {}
    values: dict[str, Any] = {}
    for query, cell in zip(queries, grid.typed[header] if grid.typed else grid.column(position), strict=True):
        if cell not in ("", None) and query.key and values.setdefault(query.key, cell) != cell:
            return {}
    return {key: value.lstrip(DAMAGED) if isinstance(value, str) else value for key, value in values.items()}
