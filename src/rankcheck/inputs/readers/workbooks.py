"""The cells of an xlsx workbook, as text. calamine is faster, but reads #N/A as blank, and 007 as 7."""

import io
import warnings
import zipfile
from collections.abc import Callable
from datetime import date, time, timedelta
from typing import Any

from rankcheck.errors import InputError
from rankcheck.files import MAX_BYTES
from rankcheck.inputs.input_file import InputFile
from rankcheck.inputs.readers.rows import spelling
from rankcheck.wording import quoted, some

MAX_CELLS = 20_000_000
# Stands before a cell that the spreadsheet has turned into something else. It matters only in an id or a query.
DAMAGED = "\ufffc"

Sheet = list[tuple[str, ...]]


def read_sheet(source: InputFile, is_wanted: Callable[[Sheet], bool]) -> Sheet:
    """The one sheet that is wanted, or no rows."""
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which we do not read
            sheets = {name: rows for name, rows in _sheets(source).items() if is_wanted(rows)}
    except InputError:
        raise
    except Exception:  # openpyxl has no error class of its own for a damaged file
        raise source.refusal(None, "is not a readable xlsx workbook. Save it again as .xlsx or CSV.") from None
    if len(sheets) > 1:
        names = some([quoted(name) for name in sheets])
        raise source.refusal(None, f"several sheets hold such a table: {names}. Keep one in a file.")
    return next(iter(sheets.values()), [])


def _sheets(source: InputFile) -> dict[str, Sheet]:
    import openpyxl

    with zipfile.ZipFile(io.BytesIO(source.data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
            raise source.refusal(None, f"unpacks to more than the limit of {MAX_BYTES >> 20:,} MB. Split it.")
    book: Any = openpyxl.load_workbook(io.BytesIO(source.data), read_only=True, data_only=True)
    sheets: dict[str, Sheet] = {}
    cells = 0
    for sheet in book.worksheets:
        sheet.reset_dimensions()  # some writers state them wrongly
        rows = sheets[sheet.title] = []
        for row in sheet.iter_rows():
            cells += len(row) + 1
            if cells > MAX_CELLS:
                raise source.refusal(None, f"has more than the limit of {MAX_CELLS:,} cells. Save it as CSV.")
            rows.append(tuple(map(_text, row)))
    book.close()
    return sheets


def _text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, str):
        from openpyxl.utils.escape import unescape

        return DAMAGED + value if cell.data_type == "e" else unescape(value)
    if isinstance(value, date | time | timedelta) or (value is not None and abs(value) >= 1e15):
        return f"{DAMAGED}{value}"
    if value is not None and set(cell.number_format) == {"0"}:
        return spelling(value).zfill(len(cell.number_format))  # 7, shown as 007
    return spelling(value)
