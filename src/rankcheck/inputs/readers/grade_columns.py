"""Which columns hold grades: one of final grades, one for each judge, or none."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from rankcheck.inputs.readers import headers
from rankcheck.inputs.readers.columns import Table
from rankcheck.wording import quoted

_ROLES = "judge|rater|annotator|assessor|grader|reviewer|labeler|agent"
_GRADES = "rating|grade|label|judge?ment|relevance"
_JUDGES_COLUMN = re.compile(rf"(?:{_ROLES})(?:\d+|[a-z])(?:{_GRADES}|score)?|(?:{_GRADES})(?:(?:{_ROLES})?\d+|[a-z])")
_LIKE_A_GRADE = re.compile(rf"\w*(?:{_GRADES}|relevant)")
_NO_JUDGE = re.compile(r"\w*(?:[a-z]{4}id|count|clicks?|impressions|views|price|year|page|size|weight|confidence)|id|")
_NUMBERS = re.compile(r"\[?-?[\d.,]+(?:[;| ]+-?[\d.,]+)*[%\]]?")  # one, or a list
_NO_GRADES = {"id", *headers.QUERY_ID, *headers.TEXT, *headers.TAGS, *headers.REMARKS, *headers.CONTEXT}
_GRADE_WORDS = {
    *("yes", "no", "y", "n", "x", "true", "false", "good", "bad", "fair", "poor", "perfect", "excellent", "ok"),
    *("relevant", "irrelevant", "not relevant", "exact", "partial", "high", "low", "correct", "wrong", "match"),
}


class GradeColumns(NamedTuple):
    final: int | None
    judges: list[int]

    @property
    def exist(self) -> bool:
        return self.final is not None or bool(self.judges)


def choose_grades(table: Table, document: int, queries: Sequence[str] | None) -> GradeColumns:
    """`queries` names each row's query. None says that the documents are known to be right answers."""
    found = GradeColumns(table.named("grade")[0], []) if table.named("grade") else _by_usual_names(table)
    if found.final is not None and table.grid.is_nested(found.final):
        raise table.refusal(f"{table.listing([found.final])} holds lists or objects. Give each document one grade.")
    if not (found.exist or queries is None or table.is_denied("grade") or headers.is_expected(table.names[document])):
        found = GradeColumns(None, _columns_of_named_judges(table, queries))
    table.take("grade", *([] if found.final is None else [found.final]), *found.judges)
    return found


def _by_usual_names(table: Table) -> GradeColumns:
    names, final = table.names, table.usual(headers.GRADE)
    judges = [position for position in table.free if _JUDGES_COLUMN.fullmatch(names[position])]
    if final is None or (names[final] == "score" and judges):
        return GradeColumns(None, judges)
    if names.count(names[final]) > 1:
        return GradeColumns(None, [position for position in table.free if names[position] == names[final]])
    if names[final] == "score" and table.usual(headers.RANK) is not None:
        raise table.refusal(
            f'a rank and a score are search results. If "score" holds grades, give {table.how_to_name("grade", final)}.'
        )
    others = [at for at in table.free if at != final and at not in judges]
    rivals = [at for at in others if names[at] in headers.GRADE or _LIKE_A_GRADE.fullmatch(names[at])]
    # A score may be the engine's, and a rating the customers'.
    for rival in rivals:
        if names[final] == "score" or (names[final] == "rating" and "relevan" in names[rival]):
            raise table.refusal(
                f"any of {table.listing([final, rival])} may hold the grades. "
                f"Say which does, as in {table.how_to_name('grade', rival)}."
            )
    if rivals:
        table.source.note(
            "grade_column", f"grades are read from {table.listing([final])}, not {table.listing(rivals)}."
        )
    return GradeColumns(final, judges)


def _columns_of_named_judges(table: Table, queries: Sequence[str]) -> list[int]:
    """Two or more columns of small numbers are judges. With anything less clear that could be a grade, ask."""
    grid, names = table.grid, table.names
    others = [at for at in table.free if names[at] not in _NO_GRADES and (names[at] or any(grid.column(at)))]
    named = [at for at in others if names[at] not in headers.RANK and not _NO_JUDGE.fullmatch(names[at])]
    judges = [at for at in named if grid.holds_grades(at) or not any(grid.values(at))]
    is_quepid_book = grid.header[:2] == ["query", "docid"]
    if len(judges) >= (1 if is_quepid_book else 2):
        table.source.note("grade_column", f"grades are read from {table.listing(judges)}.")
        return judges
    if suspects := [at for at in others if at in judges or _may_hold_grades(table, at, queries)]:
        # As grades, ranks would turn the order upside down.
        likeliest = next((grid.header[at] for at in suspects if names[at] not in headers.RANK), "NAME")
        raise table.refusal(
            f"no column is named as the grade, among {table.listing(others)}. "
            f"Say which holds it, as in {table.source.options.how_to_name('grade', likeliest)}; or, if every listed "
            f"document is a right answer, give {table.how_to_name('grade', None)} or name their column "
            f"{quoted('expected_id')}."
        )
    return []


def _may_hold_grades(table: Table, position: int, queries: Sequence[str]) -> bool:
    """A column that describes the query has one value for each query, and no numbers or words of judgment."""
    cells = table.grid.column(position)
    if len(set(zip(queries, cells, strict=True))) > len(set(queries)):
        return True
    if table.names[position] in headers.WEIGHT or table.grid.header[position] in table.source.options.placeholders:
        return False
    words = _GRADE_WORDS | {str(label).casefold() for label in table.source.options.labels}
    return any(cell.casefold() in words or _NUMBERS.fullmatch(cell) for cell in set(cells))
