"""Keep a spreadsheet from running a CSV cell as a formula, or rewriting it as a number or date."""

import csv
import io
import re
from collections.abc import Iterable

_AT_RISK = re.compile(
    r"'*+(?:\s*+[=+@-]|[\t\r]"
    r"|(?:0[0-9]+|[0-9]{12,}|[0-9]+[eE][-+]?[0-9]+|[0-9]*[.,:/-][0-9.,:/-]*[0-9]|(?i:true|false))\Z)"
)


def guard(cell: str) -> str:
    return f"'{cell}" if _AT_RISK.match(cell) else cell


def unguard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _AT_RISK.match(cell) else cell


def to_csv(rows: Iterable[Iterable[object]]) -> bytes:
    """Every CSV file that we write. Numbers stay numbers, and text stays text."""
    text = io.StringIO()
    csv.writer(text).writerows([guard(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    # Without the mark, Excel takes UTF-8 for the system's code page.
    return text.getvalue().encode("ascii" if text.getvalue().isascii() else "utf-8-sig")
