"""Keep a spreadsheet from running a CSV cell as a formula, or rewriting it as a number or date."""

import re

_AT_RISK = re.compile(
    r"'*+(?:\s*+[=+@-]|[\t\r]"
    r"|(?:0[0-9]+|[0-9]{12,}|[0-9]+[eE][-+]?[0-9]+|[0-9]*[.,:/-][0-9.,:/-]*[0-9]|(?i:true|false))\Z)"
)


def guard(cell: str) -> str:
    return f"'{cell}" if _AT_RISK.match(cell) else cell


def unguard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _AT_RISK.match(cell) else cell
