"""Cells that hold a list of documents or grades."""

import re

from rankcheck.inputs.readers import headers
from rankcheck.inputs.readers.columns import Table
from rankcheck.inputs.readers.rows import spelling
from rankcheck.wording import quoted

_PLURAL = re.compile(r"(?:id|doc|document|url|sku|key|file|filename|path|page|product|item|result|answer|source)s$")
_SEPARATOR = re.compile(r"[,;|\n]")
# A list as JSON, Python or SQL writes one. A GUID in braces is an id.
_ENCLOSED = re.compile(r"""\[.*\]|\(["'].*\)|\([^()]*,[^()]*\)|\{(?![0-9A-Fa-f-]{36}\})[^{}]*\}""", re.DOTALL)
# Under a singular header, it takes more than brackets to make a list.
_CLEARLY_A_LIST = re.compile(r"""\[\s*(?:["'\d].*|.*,.*)?\]|[({]["'].*[)}]""", re.DOTALL)
_OBJECT = re.compile(r"""\[?\s*\{\s*(?:"[^"]*"|'[^']*'|\d+)\s*:""")
_LIST_ITEM = re.compile(r""""([^"]*)"|'([^']*)'|([^\s,]+)""")


def listed_documents(table: Table, position: int, cells: list[str], has_grades: bool) -> list[list[str]] | None:
    """Each cell's ids, or None where every cell holds one id."""
    name = table.names[position]
    if (first := next(filter(None, cells), "")) and _OBJECT.match(first):
        raise table.source.refusal(
            table.grid.places[cells.index(first)],
            f"{quoted(first[:80])} is an object, not an id. Give each document a row, or save the file as JSON.",
        )
    if name.endswith("s") and (headers.is_expected(name) or name in headers.DOCUMENT or _PLURAL.search(name)):
        by_spaces = name.endswith("ids") and not any(map(_SEPARATOR.search, cells))
        return [cell.split() if by_spaces and not _ENCLOSED.fullmatch(cell) else split_list(cell) for cell in cells]
    if first and all(map(_ENCLOSED.fullmatch, filter(None, cells))) and any(map(_CLEARLY_A_LIST.fullmatch, cells)):
        return list(map(split_list, cells))
    if not (has_grades or table.named("document")):
        _check_one_id_each(table, position, cells)
    return None


def _check_one_id_each(table: Table, position: int, cells: list[str]) -> None:
    for cell, place in zip(cells, table.grid.places, strict=True):
        if _SEPARATOR.search(cell) and cell.count("://") != 1:  # one address may hold a comma
            raise table.source.refusal(
                place,
                f'{quoted(cell[:80])} may be one id or several. For several, name the column "expected_ids". '
                f"For one, give {table.how_to_name('document', position)}.",
            )


def split_list(cell: object) -> list[str]:
    """A list in brackets, or items between commas, semicolons, bars or line breaks."""
    if isinstance(cell, list):
        return list(map(spelling, cell))
    text = spelling(cell)
    if _ENCLOSED.fullmatch(text):
        return ["".join(item).strip() for item in _LIST_ITEM.findall(text[1:-1])]
    return [item for item in map(str.strip, _SEPARATOR.split(text)) if item]
