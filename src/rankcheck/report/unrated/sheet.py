"""The sheet's table, and writing it without losing anyone's work."""

import csv
import io
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

import orjson

from rankcheck.comparison.model import Comparison
from rankcheck.errors import InputError
from rankcheck.files import StrPath, read_bytes, write_atomically
from rankcheck.inputs.cells import to_csv, unguard
from rankcheck.inputs.readers.headers import names_a_role
from rankcheck.inputs.readers.tables import SHEET_COLUMNS
from rankcheck.report.unrated.order import hits_of_comparison, hits_of_runs
from rankcheck.report.unrated.workbook import Table, rows_as_written, to_workbook
from rankcheck.runs.run import Run

_MAX_SUMMARY = 2000
_GRADE = SHEET_COLUMNS.index("grade")

Source = Run | Comparison | Sequence[Run]


class SheetInUseError(InputError):
    """The file is neither absent nor a sheet that nobody has filled in."""


def write_unrated(runs: Source, path: StrPath, *, limit: int | None = None, overwrite: bool = False) -> int:
    """Write the unjudged hits as .csv or .xlsx, the most decisive first, and return their number.

    A sheet that nobody has filled in is replaced. Any other file is replaced only with `overwrite=True`.
    """
    table = unrated_table(runs, limit)
    configured = [_heading(field) for run in _runs(runs) if run.search for field in run.search.summary_fields]
    check_sheet(path, overwrite, {*table[0], *configured})
    write_atomically(path, to_csv(table) if _is_csv(Path(path)) else to_workbook(table))
    return len(table) - 1


def unrated_table(source: Source, limit: int | None = None) -> Table:
    """A header, and then a row for each hit."""
    if limit is not None and limit < 1:
        raise InputError(f"The limit is {limit}. Give 1 or more.")
    hits = hits_of_comparison(source) if isinstance(source, Comparison) else hits_of_runs(_runs(source))
    documents = {id_: summary for run in _runs(source) for id_, summary in run.documents.items()}
    fields = list(dict.fromkeys(field for summary in documents.values() for field in summary))
    table: Table = [[*SHEET_COLUMNS, *map(_heading, fields)]]
    for hit in hits[:limit]:
        summary = documents.get(hit.document, {})
        shown = [_shown(summary.get(field))[:_MAX_SUMMARY] for field in fields]
        table.append([hit.query_id, hit.query, hit.document, "", hit.rank, *shown])
    return table


def check_sheet(path: StrPath, overwrite: bool = False, columns: Collection[object] | None = None) -> None:
    """Raises if a sheet cannot be written there. Where our `columns` are known, any other is taken for someone's."""
    path = Path(path)
    if path.suffix.lower() not in (".csv", ".xlsx"):
        raise InputError(f"{path}: a sheet is written as .csv or .xlsx. Choose one of them.")
    if path.exists() and not overwrite and not _is_unfilled(path, columns):
        raise SheetInUseError(f"{path}: exists, and may hold someone's grades. Move it away, or choose another name.")


def _is_unfilled(path: Path, columns: Collection[object] | None) -> bool:
    if not path.is_file():
        return False
    if not path.stat().st_size:
        return True
    header, *rows = (_csv_rows(path) if _is_csv(path) else rows_as_written(path)) or [[]]
    is_ours = tuple(header[: len(SHEET_COLUMNS)]) == SHEET_COLUMNS
    if not is_ours or (columns is not None and any(unguard(name) not in columns for name in header)):
        return False
    return not any(len(row) > len(header) or any(row[_GRADE : _GRADE + 1]) for row in rows)


def _csv_rows(path: Path) -> list[list[str]]:
    """No rows unless it is written as we write CSV."""
    try:
        return list(csv.reader(io.StringIO(read_bytes(path).decode("utf-8-sig"), newline=""), strict=True))
    except (UnicodeDecodeError, csv.Error):
        return []


def _is_csv(path: Path) -> bool:
    return path.suffix.lower() == ".csv"


def _runs(source: Source) -> Sequence[Run]:
    if isinstance(source, Comparison):
        return [source.baseline, source.candidate]
    return [source] if isinstance(source, Run) else source


def _heading(field: str) -> str:
    return f"hit.{field}" if names_a_role(field) else field


def _shown(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(_shown, value))
    return value if isinstance(value, str) else "" if value is None else orjson.dumps(value).decode()
