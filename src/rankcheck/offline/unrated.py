"""A sheet of the hits that have no judgment. Filled in, it is a judgments file."""

import csv
import io
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import orjson

from rankcheck.errors import InputError
from rankcheck.files import StrPath, write_atomically
from rankcheck.run import QueryResult, Run
from rankcheck.suite.cells import guard
from rankcheck.suite.readers.headers import names_a_role
from rankcheck.suite.readers.tables import SHEET_COLUMNS

_MAX_WORKBOOK_ROWS = 1_048_576
_MAX_SUMMARY = 2000
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")

Table = list[list[str | int]]


class UnratedHit(NamedTuple):
    """They sort in the order of judging."""

    can_wait: bool  # no grade for it would change the headline metric
    rank: int
    position: int
    query_id: str
    query: str
    document: str


def unrated_hits(runs: Sequence[Run]) -> list[UnratedHit]:
    """Each pair once, and none that any of the runs has a grade for."""
    found: dict[tuple[str, str], UnratedHit] = {}
    for run in runs:
        for position, (id_, query) in enumerate(run.queries.items()):
            graded = [other.queries[id_].grades for other in runs if id_ in other.queries]
            decisive = set(_decisive_hits(run, query))
            for hits in (query.hits, *(query.hits_at or {}).values()):
                for rank, document in enumerate(hits, 1):
                    if not any(document in grades for grades in graded):
                        hit = UnratedHit(document not in decisive, rank, position, id_, query.text or "", document)
                        found[id_, document] = min(hit, found.get((id_, document), hit))
    return sorted(found.values())


def _decisive_hits(run: Run, query: QueryResult) -> list[str]:
    headline = run.headline
    if query.first_relevant is None or headline.name not in ("mrr", "success"):
        return query.top(headline.k)
    return query.top(headline.k)[: query.first_relevant - 1] if headline.name == "mrr" else []


def unrated_table(runs: Sequence[Run], limit: int | None = None) -> Table:
    """A header, and then a row for each hit."""
    if limit is not None and limit < 1:
        raise InputError(f"The limit is {limit}. Give 1 or more.")
    documents = {id_: summary for run in runs for id_, summary in run.documents.items()}
    fields = list(dict.fromkeys(field for summary in documents.values() for field in summary))
    table: Table = [[*SHEET_COLUMNS, *(f"hit.{field}" if names_a_role(field) else field for field in fields)]]
    for hit in unrated_hits(runs)[:limit]:
        summary = documents.get(hit.document, {})
        shown = [_shown(summary.get(field))[:_MAX_SUMMARY] for field in fields]
        table.append([hit.query_id, hit.query, hit.document, "", hit.rank, *shown])
    return table


def _shown(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(_shown, value))
    return value if isinstance(value, str) else "" if value is None else orjson.dumps(value).decode()


def write_unrated(
    runs: Run | Sequence[Run], path: StrPath, *, limit: int | None = None, overwrite: bool = False
) -> int:
    """Write the unjudged hits as .csv or .xlsx, those that could change the headline first. Returns their number."""
    render = {".csv": to_csv, ".xlsx": _to_workbook}.get(Path(path).suffix.lower())
    if render is None:
        raise InputError(f"{path}: a sheet is written as .csv or .xlsx. Choose one of them.")
    if Path(path).exists() and not overwrite:
        raise InputError(f"{path}: exists, and may hold someone's grades. Choose another name, or give --force.")
    table = unrated_table([runs] if isinstance(runs, Run) else runs, limit)
    write_atomically(path, render(table))
    return len(table) - 1


def to_csv(table: Table) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows([guard(cell) if isinstance(cell, str) else cell for cell in row] for row in table)
    # Without the mark, Excel takes UTF-8 for the system's code page.
    return text.getvalue().encode("ascii" if text.getvalue().isascii() else "utf-8-sig")


def _to_workbook(table: Table) -> bytes:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    if len(table) > _MAX_WORKBOOK_ROWS:
        raise InputError(f"A workbook holds at most {_MAX_WORKBOOK_ROWS:,} rows. Write CSV, or give --limit.")
    book = Workbook(write_only=True)
    sheet = book.create_sheet("unrated")
    sheet.freeze_panes = "A2"
    for letter, width in zip("BCFG", (32, 20, 50, 50), strict=True):
        sheet.column_dimensions[letter].width = width

    def text_cell(text: str) -> Any:
        # The cell's type keeps it text. Only an apostrophe of its own needs the guard that reading takes off.
        text = guard(text) if text.startswith("'") else text
        cell = WriteOnlyCell(sheet, _NOT_IN_XML.sub(lambda found: f"_x{ord(found[0]):04X}_", text))
        cell.data_type, cell.number_format = "s", "@"
        return cell

    for row in table:
        sheet.append([text_cell(cell) if cell and isinstance(cell, str) else cell or None for cell in row])
    data = io.BytesIO()
    book.save(data)
    return data.getvalue()
