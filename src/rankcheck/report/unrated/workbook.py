"""The sheet as an xlsx workbook."""

import io
import re
from pathlib import Path
from typing import Any

from rankcheck.errors import InputError
from rankcheck.files import read_bytes
from rankcheck.inputs.cells import guard

_SHEET_NAME = "unrated"
_MAX_WORKBOOK_ROWS = 1_048_576
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")

Table = list[list[str | int]]


def to_workbook(table: Table) -> bytes:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    if len(table) > _MAX_WORKBOOK_ROWS:
        raise InputError(f"A workbook holds at most {_MAX_WORKBOOK_ROWS:,} rows. Write CSV instead.")
    book = Workbook(write_only=True)
    sheet = book.create_sheet(_SHEET_NAME)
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


def rows_as_written(path: Path) -> list[list[str]]:
    """No rows if the file is not our workbook, or if a spreadsheet has saved it: it may then hold marks or comments."""
    from openpyxl import load_workbook

    data = io.BytesIO(read_bytes(path))
    try:
        book = load_workbook(data, read_only=True)
        if book.sheetnames != [_SHEET_NAME] or book.properties.lastModifiedBy:
            return []
        return [["" if cell is None else str(cell) for cell in row] for row in book[_SHEET_NAME].values]
    except Exception:  # openpyxl has no error class of its own for a damaged file
        return []
