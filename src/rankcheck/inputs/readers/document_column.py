"""Which column holds the documents."""

import re
from itertools import pairwise

from rankcheck.errors import InputError
from rankcheck.inputs.readers import headers
from rankcheck.inputs.readers.columns import Table

_HINTS_AT_DOCUMENTS = re.compile(
    r"doc|(?<!pro)file|path|url|uri$|link|slug|sku|isbn|expected|relevant|gold|truth|target|source|chunk|passage"
    r"|(?:product|item|article|object|page|result)s?(?:id|key|code|no|number|\d+)?$|ids?$"
)


def choose_document(table: Table, query: int | None) -> int | None:
    """None for a table of queries alone. `query` is the first column that names the query."""
    if (position := table.choose("document", headers.DOCUMENT)) is not None:
        if not table.named("document"):
            _check_has_no_rival(table, position)
        return position
    if expected := [position for position in table.free if headers.is_expected(table.names[position])]:
        if len(expected) > 1:
            raise _ask(table, f"any of {table.listing(expected)} may hold the documents.", expected[0])
        table.take("document", expected[0])
        return expected[0]
    if table.is_denied("document"):
        return None
    position = table.usual(headers.MAYBE_DOCUMENT)
    if position is not None and table.names[position] == "id":
        position = _bare_id_as_document(table, position, query)
    if position is None:
        _check_holds_only_queries(table)
    else:
        table.take("document", position)
    return position


def _ask(table: Table, cause: str, likeliest: int | None, otherwise: str = "") -> InputError:
    name = "NAME" if likeliest is None else table.grid.header[likeliest]
    return table.refusal(
        f"{cause} Say which column holds them, as in {table.source.options.how_to_name('document', name)}{otherwise}."
    )


def _check_has_no_rival(table: Table, position: int) -> None:
    """A usual name may also head row numbers, or what a search found beside what it should have found."""
    name, names = table.names[position], table.names
    if more := [at for at in table.free if re.fullmatch(rf"{name}\d+", names[at]) and not _has_grades(table)]:
        raise table.refusal(
            f"{table.listing(more)} may hold more right answers. List them all in one column named "
            f'"expected_ids"; or, to leave them out, give {table.how_to_name("document", position)}.'
        )
    rivals = [at for at in table.free if names[at] != name and names[at] in headers.DOCUMENT]
    if not (rivals and _numbers_the_rows(table, position)):
        may_be_found = not (headers.is_expected(name) or _has_grades(table))
        rivals = [at for at in table.free if may_be_found and headers.is_expected(names[at])]
    if rivals:
        raise _ask(table, f"any of {table.listing([position, *rivals])} may hold the documents.", rivals[0])


def _steps(table: Table, position: int) -> set[int]:
    """The differences from each row to the next, in a column of whole numbers."""
    cells = list(filter(None, table.grid.column(position)))
    numbers = map(int, cells) if all(cell.isdecimal() and len(cell) < 19 for cell in cells) else ()
    return {after - number for number, after in pairwise(numbers)}


def _numbers_the_rows(table: Table, position: int) -> bool:
    return len(table.grid.places) > 2 and _steps(table, position) == {1}


def _has_grades(table: Table) -> bool:
    return bool(table.named("grade")) or table.usual(headers.GRADE) is not None


def _unknown_columns(table: Table) -> list[int]:
    """Those that may hold documents, the likeliest first."""
    known = {"id", "", *headers.GRADE, *headers.JUDGE, *headers.TAGS, *headers.RANK, *headers.REMARKS}
    known |= {*headers.WEIGHT, *headers.CONTEXT, *headers.TEXT, *headers.QUERY_ID}
    unknown = [position for position in table.free if table.names[position] not in known]
    unknown = [position for position in unknown if not headers.is_of_a_log(table.names[position])]
    return sorted(unknown, key=lambda position: not _may_hold_documents(table, position))


def _may_hold_documents(table: Table, position: int) -> bool:
    if _HINTS_AT_DOCUMENTS.search(table.names[position]):
        return not (table.names[position] in ("page", "results") and table.grid.holds_grades(position))
    lists = (value for value in table.grid.values(position)[:100] if isinstance(value, list) and value)
    return any(isinstance(value[0], str | dict) for value in lists)


def _bare_id_as_document(table: Table, position: int, query: int | None) -> int | None:
    """A column named just `id` may as well number the rows or the queries."""
    comes_first, rivals = query is not None and position < query, _unknown_columns(table)
    if comes_first and not _has_grades(table) and not any(map(table.grid.holds_grades, rivals)):
        return None
    steps = _steps(table, position)
    # Row numbers rise all the way down, where documents' ids go up and down.
    has_rival_id = any(table.names[rival].endswith(("id", "key", "code", "file", "path")) for rival in rivals)
    rises = (has_rival_id and min(steps, default=0) > 0) or (rivals and _numbers_the_rows(table, position))
    if rises or (comes_first and (rivals or steps == {1})):
        others = f" while they are in {table.listing(rivals)}" if rivals else ""
        cause = f"{table.listing([position])} may hold the documents, or it may number the rows{others}."
        raise _ask(table, cause, rivals[0] if rivals else position)
    return position


def _check_holds_only_queries(table: Table) -> None:
    unknown = _unknown_columns(table)
    suspects = [position for position in unknown if _may_hold_documents(table, position)]
    like_grades = [position for position in unknown if table.grid.holds_grades(position)]
    if suspects or _has_grades(table) or (like_grades and len(unknown) > 1):
        likeliest = next((position for position in unknown if position not in like_grades), None)
        among = f", among {table.listing(unknown)}" if unknown else ""
        otherwise = f"; or, if the file holds only queries, give {table.how_to_name('document', None)}"
        raise _ask(table, f"no column is known to hold the documents{among}.", likeliest, otherwise)
