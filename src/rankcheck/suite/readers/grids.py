"""The cells under a header, from delimited text or a workbook."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from operator import itemgetter
from typing import Any

from rankcheck.suite.cells import unguard
from rankcheck.suite.readers.headers import plain
from rankcheck.suite.source import Place, Source

# The header may stand this far down, below a title and notes.
_HEADER_WITHIN = 30
_SEPARATORS = "\t,;|"
# No spreadsheet quotes such a cell, so in a tab-separated file the quotes are part of the text.
_PHRASE = re.compile(r'(?<![^\t\n])"[^",;\t\n]*"(?![^\t\n])')

Cells = tuple[str, ...]
IsHeader = Callable[[list[str]], bool]


@dataclass
class Grid:
    """Every row is as wide as the header, and has the place of the same position."""

    header: list[str]
    rows: list[Cells]
    places: Sequence[Place]
    header_place: Place | None = None
    typed: dict[str, list[Any]] | None = None  # the columns of JSON records, as they were

    @property
    def names(self) -> list[str]:
        return [plain(name) for name in self.header]

    def column(self, position: int | None) -> list[str]:
        if position is None:
            return [""] * len(self.rows)
        cells = list(map(str.strip, map(itemgetter(position), self.rows)))
        return list(map(unguard, cells)) if "\0'" in "\0" + "\0".join(cells) else cells


def read_grid(source: Source, is_header: IsHeader) -> Grid | None:
    """None where no row is a header."""
    if source.is_workbook:
        from rankcheck.suite.readers.workbooks import read_sheet

        rows = read_sheet(source, lambda sheet: _header_position(sheet, is_header) is not None)
        return _grid(source, rows, range(1, len(rows) + 1), is_header)
    top = list(islice(io.StringIO(source.text[:100_000]), _HEADER_WITHIN))
    for separator in _SEPARATORS:
        rows = [tuple(next(csv.reader([line], delimiter=separator, skipinitialspace=True))) for line in top]
        if (start := _header_position(rows, is_header)) is not None:
            return _grid(source, *_delimited(source, separator, start, '"' in top[start]), is_header)
    return None


def _header_position(rows: Iterable[Cells], is_header: IsHeader) -> int | None:
    top = enumerate(islice(rows, _HEADER_WITHIN))
    return next((position for position, row in top if is_header([plain(cell) for cell in row])), None)


def _delimited(source: Source, separator: str, start: int, quoted_header: bool) -> tuple[list[Cells], Sequence[int]]:
    text = source.text.split("\n", start)[-1]
    may_be_raw = separator == "\t" and not quoted_header
    if '"' in text and not (may_be_raw and _PHRASE.search(text)):
        # The limit guards against a runaway quote, which `strict` finds anyway. It is global, so only ever raise it.
        csv.field_size_limit(max(csv.field_size_limit(), len(text)))
        reader = csv.reader(io.StringIO(text), delimiter=separator, strict=True, skipinitialspace=True)
        rows, lines = [], [start + 1]
        try:
            for row in reader:
                rows.append(tuple(row))
                lines.append(start + reader.line_num + 1)
            return rows, lines[:-1]
        except csv.Error:
            if not may_be_raw:
                raise source.refusal(
                    lines[-1], 'a cell opens with a quote and does not end with one. Write a quote in a cell as "".'
                ) from None
    rows = [tuple(line.split(separator)) for line in text.rstrip("\n").split("\n")]
    return rows, range(start + 1, start + len(rows) + 1)


def _grid(source: Source, rows: list[Cells], lines: Sequence[int], is_header: IsHeader) -> Grid | None:
    start = _header_position(rows, is_header)
    if start is None:
        return None
    header = rows[start]
    grid = Grid([cell.strip() for cell in header], rows[start + 1 :], lines[start + 1 :], lines[start])
    if set(map(len, grid.rows)) <= {len(header)} and header not in grid.rows:
        return grid
    for position, row in enumerate(grid.rows):
        if "".join(row[len(header) :]).strip():
            source.problem(
                grid.places[position],
                f"has {len(row)} cells under a header of {len(header)}. Quote a cell that holds the separator.",
            )
            row = ()
        # Files that were joined end to end repeat their header.
        grid.rows[position] = ((() if row == header else row) + ("",) * len(header))[: len(header)]
    return grid
