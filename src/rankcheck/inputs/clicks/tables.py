"""Count the rows of a table, each of which is one impression or a count of them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, islice
from typing import NamedTuple

from rankcheck.errors import InputError
from rankcheck.inputs.clicks.columns import ColumnFinder, Columns, names_a_count_of_clicks
from rankcheck.inputs.clicks.log import ClickLog
from rankcheck.inputs.readers.headers import CONTEXT, plain
from rankcheck.wording import count, quoted

_NULLS = {"", "null", "none", "nan", "na", "n/a", "\\n", "-"}
_FLAGS = dict.fromkeys(("true", "t", "yes", "y"), 1) | dict.fromkeys(("false", "f", "no", "n", *_NULLS), 0)
_WHOLE = re.compile(r"(\d{1,15})(?:[.,]0+)?")
_IN_THOUSANDS = re.compile(r"[1-9]\d{0,2}(?:[,'\s]\d{3}){1,4}")
_POSITION = re.compile(r"\d{1,15}(?:[.,]\d+)?|-\d{1,15}(?:[.,]0+)?")
_PAGES = {"page", "pagenumber", "pagenum", "pageno", "resultpage", "resultspage"}
_CACHED_CELLS = _SAMPLE_ROWS = 10_000


class Table(NamedTuple):
    header: Sequence[str]
    rows: Iterable[tuple[int, Sequence[str]]]  # each with its number
    unit: str = "line"  # what that number counts
    decimal_comma: bool = False  # 1.000 is then a thousand


class _CellError(ValueError):
    """What is wrong with a row, without its place."""


# Query, document, position, impressions and clicks.
_Row = tuple[str, str, int | float | None, int, int]


def count_table(table: Table, file: str, finder: ColumnFinder, log: ClickLog) -> None:
    columns = finder.find(table.header, file)
    log.note(columns.describe(table.header))
    for name in table.header:
        if plain(name) in CONTEXT:
            log.note(f"The column {quoted(name)} is ignored. If it means different searches, split the log by it.")
        elif plain(name) in _PAGES and name != table.header[columns.document]:
            log.note(f"The column {quoted(name)} is ignored. If positions start again on each page, keep only page 1.")
    rows = _parsed(table, columns, file)
    if columns.impressions is not None and not names_a_count_of_clicks(table.header[columns.clicks]):
        rows = _with_flags_as_counts(rows, file, log)
    all_clicks = surplus = 0
    for query, document, position, impressions, clicks in rows:
        if isinstance(position, float):
            log.has_mean_positions, position = True, int(position + 0.5)
        if clicks:
            all_clicks += clicks
            surplus += max(clicks - impressions, 0)
            clicks = min(clicks, impressions)
        log.add(file, log.queries[query], log.documents[document], position, impressions, clicks)
    if surplus > all_clicks / 2:
        raise InputError(
            f"{file}: most clicks have no impression. A table of counts needs a column that says how often each "
            "document was shown. Name it with `columns=`, as impressions=NAME."
        )
    if surplus:
        log.note(f"An impression counts as clicked only once, which leaves out {count(surplus, 'click')} of {file}.")
    if log.has_mean_positions:
        log.note("Positions with a fraction are taken as means, and rounded.")
    log.end_sources()


def _parsed(table: Table, columns: Columns, file: str) -> Iterator[_Row]:
    query_at, document_at, position_at, clicks_at, impressions_at = columns
    width, decimal_comma = len(table.header), table.decimal_comma
    for number, row in table.rows:
        try:
            if len(row) != width and (len(row) < width or any(row[width:])):
                raise _CellError(
                    f"has {len(row)} cells under a header of {width}. Quote a cell that holds the separator."
                )
            query, document, position = row[query_at], row[document_at], _position(row[position_at])
            if "\n" in query or "\n" in document:
                # A stray quote has swallowed other rows, with their session ids.
                raise _CellError('a query or document runs over several lines. Write a quote in a cell as "".')
            impressions = 1 if impressions_at is None else _count(row[impressions_at], "impressions", decimal_comma)
            yield query, document, position, impressions, _count(row[clicks_at], "clicks", decimal_comma)
        except _CellError as error:
            if row != table.header and "".join(row).strip():  # files joined end to end repeat their header
                raise InputError(f"{file}, {table.unit} {number}: {error}") from None


def _with_flags_as_counts(rows: Iterator[_Row], file: str, log: ClickLog) -> Iterator[_Row]:
    """In a table that is grouped by whether there was a click, a yes stands for all of its row's impressions."""
    sample = list(islice(rows, _SAMPLE_ROWS))
    if any(clicks > 1 for *_, clicks in sample):
        yield from chain(sample, rows)
        return
    log.note(f"In {file} the clicks are yes or no, which is taken to hold for all the impressions of a row.")
    for query, document, position, impressions, clicks in chain(sample, rows):
        if clicks > 1:
            raise InputError(f'{file}: the clicks begin as yes or no, and go on as counts. Call the column "clicks".')
        yield query, document, position, impressions, clicks * impressions


@lru_cache(_CACHED_CELLS)
def _count(cell: str, role: str, decimal_comma: bool) -> int:
    text = cell.strip().lower()
    if text in _FLAGS:
        return _FLAGS[text]
    if _IN_THOUSANDS.fullmatch(text.replace(".", ",") if decimal_comma else text):
        return int(re.sub(r"\D", "", text))
    if whole := _WHOLE.fullmatch(text):
        return int(whole[1])
    raise _CellError(f"the cell for {role} is not a count, true or false. Mend it, or name another with `columns=`.")


@lru_cache(_CACHED_CELLS)
def _position(cell: str) -> int | float | None:
    text = cell.strip().lower()
    if text in _NULLS:
        return None
    if not _POSITION.fullmatch(text):
        raise _CellError("the position is not a number. Mend it, or name another column with `columns=`.")
    position = float(text.replace(",", "."))
    return int(position) if position.is_integer() else position
