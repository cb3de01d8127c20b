"""The cells under a header, from delimited text or a workbook."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate, count, groupby, islice
from operator import itemgetter
from typing import Any

from rankcheck.inputs.cells import unguard
from rankcheck.inputs.input_file import InputFile, Place
from rankcheck.inputs.readers.headers import plain
from rankcheck.inputs.readers.workbooks import read_sheet

# The header may stand this far down, below a title and notes.
_HEADER_WITHIN = 30
_SEPARATORS = "\t,;|"
# No spreadsheet quotes such a cell, so in a tab-separated file the quotes are part of the text.
_PHRASE = re.compile(r'(?<![^\t\n])"[^",;\t\n]*"(?![^\t\n])')
_SMALL_NUMBER = re.compile(r"-?(?:\d|10)(?:[.,]\d+)?")

Cells = tuple[str, ...]
IsHeader = Callable[[list[str]], bool]


@dataclass
class Grid:
    """A column for each cell of the header, and a place for each row."""

    header: list[str]
    columns: Sequence[Sequence[str]]
    places: Sequence[Place]
    header_place: Place | None = None
    typed: list[list[Any]] | None = None  # the columns of JSON records or a frame, as they were

    @property
    def names(self) -> list[str]:
        return [plain(name) for name in self.header]

    def column(self, position: int | None) -> list[str]:
        if position is None:
            return [""] * len(self.places)
        cells = list(map(str.strip, self.columns[position]))
        return list(map(unguard, cells)) if "'" in "".join(cells) else cells

    def values(self, position: int) -> list[Any]:
        """With their types, where the file has any."""
        return self.column(position) if self.typed is None else self.typed[position]

    def is_nested(self, position: int) -> bool:
        return self.typed is not None and not {list, dict}.isdisjoint(map(type, self.typed[position]))

    def holds_grades(self, position: int) -> bool:
        """Mostly, so that a slip in one cell is reported and does not drop its judge."""
        filled = list(filter(None, self.column(position)))
        return 2 * sum(1 for cell in filled if _SMALL_NUMBER.fullmatch(cell)) >= len(filled) > 0

    def stretches(self, positions: Iterable[int | None]) -> tuple["Grid", list[int]]:
        """The first row of each stretch that is alike in these columns, and how long each is."""
        lengths = [len(list(rows)) for _, rows in groupby(self._cells(positions))]
        return self._only([0, *accumulate(lengths)][:-1]), lengths

    def distinct(self, positions: Iterable[int | None]) -> tuple["Grid", list[int]]:
        """The first of all rows that are alike in these columns, and how many they are."""
        firsts: dict[Cells, int] = {}
        times = Counter(map(firsts.setdefault, self._cells(positions), count()))
        return self._only(list(times)), list(times.values())

    def _cells(self, positions: Iterable[int | None]) -> Iterable[Cells]:
        return zip(*(self.columns[position] for position in positions if position is not None), strict=True)

    def _only(self, rows: list[int]) -> "Grid":
        columns = [list(map(column.__getitem__, rows)) for column in self.columns]
        return Grid(self.header, columns, list(map(self.places.__getitem__, rows)))


def read_grid(source: InputFile, is_header: IsHeader) -> Grid | None:
    """None where no row is a header."""
    if source.is_workbook:
        rows = read_sheet(source, lambda sheet: _header_position(sheet, is_header) is not None)
        return _grid(source, rows, range(1, len(rows) + 1), is_header)
    top = list(islice(io.StringIO(source.text[:100_000]), _HEADER_WITHIN))
    for separator in _SEPARATORS:
        rows = [tuple(next(csv.reader([line], delimiter=separator, skipinitialspace=True))) for line in top]
        if (start := _header_position(rows, is_header)) is not None:
            text = source.text.split("\n", start)[-1].rstrip("\n")
            if grid := _regular(text, separator, start, len(rows[start])):
                return grid
            return _grid(source, *_delimited(source, text, separator, start, '"' in top[start]), is_header)
    return None


def _regular(text: str, separator: str, start: int, width: int) -> Grid | None:
    """A table with no quotes and no odd row is split in one call, which is faster than by row."""
    if '"' in text or "\n" + text[: text.find("\n")] in text:
        return None
    cells, rows, step = text.replace("\n", f"{separator}\n{separator}").split(separator), text.count("\n"), width + 1
    if len(cells) != rows * step + width or cells[width::step].count("\n") != rows:
        return None
    columns = [cells[step + position :: step] for position in range(width)]
    return Grid([cell.strip() for cell in cells[:width]], columns, range(start + 2, start + 2 + rows), start + 1)


def _header_position(rows: Iterable[Cells], is_header: IsHeader) -> int | None:
    top = enumerate(islice(rows, _HEADER_WITHIN))
    return next((position for position, row in top if is_header([plain(cell) for cell in row])), None)


def _delimited(
    source: InputFile, text: str, separator: str, start: int, quoted_header: bool
) -> tuple[list[Cells], Sequence[int]]:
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
    rows = [tuple(line.split(separator)) for line in text.split("\n")]
    return rows, range(start + 1, start + len(rows) + 1)


def _grid(source: InputFile, rows: list[Cells], lines: Sequence[int], is_header: IsHeader) -> Grid | None:
    start = _header_position(rows, is_header)
    if start is None:
        return None
    header, body, places = rows[start], rows[start + 1 :], lines[start + 1 :]
    for position, row in enumerate(body):
        if len(row) == len(header) and row != header:
            continue
        if "".join(row[len(header) :]).strip():
            source.problem(
                places[position],
                f"has {len(row)} cells under a header of {len(header)}. Quote a cell that holds the separator.",
            )
            row = ()
        # Files that were joined end to end repeat their header.
        body[position] = ((() if row == header else row) + ("",) * len(header))[: len(header)]
    columns = [list(map(itemgetter(position), body)) for position in range(len(header))]
    return Grid([cell.strip() for cell in header], columns, places, lines[start])
