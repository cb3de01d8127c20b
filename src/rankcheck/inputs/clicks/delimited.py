"""Find the header and the separator of a table, and stream the rows below."""

import csv
import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice

from rankcheck.errors import InputError
from rankcheck.inputs.clicks.columns import ColumnFinder
from rankcheck.inputs.clicks.tables import Table

# The header may stand this far down, below a title and notes.
HEADER_WITHIN = 30
_SEPARATORS = "\t,;|"
_LONGEST_HEADER = 50_000
_WITH_DOUBLED_QUOTES = re.compile(r'"(?:[^"]*+"")++[^"]*+"')


def read_delimited(lines: Iterator[str], file: str, finder: ColumnFinder) -> Table:
    top = list(islice(lines, HEADER_WITHIN))
    headers = {
        (start, separator): next(csv.reader([line[:_LONGEST_HEADER]], delimiter=separator, skipinitialspace=True))
        for start, line in enumerate(top)
        for separator in _SEPARATORS
    }
    start, separator = max(headers, key=lambda choice: finder.roles_in(headers[choice]))
    below = chain(top[start + 1 :], lines)
    if separator == "\t" and '"' not in top[start]:
        rows = _tab_separated(below, start + 2)
    else:
        rows = _quoted(below, separator, start + 2, file)
    return Table(headers[start, separator], rows, decimal_comma=separator == ";")


def _quoted(lines: Iterator[str], separator: str, first: int, file: str) -> Iterator[tuple[int, Sequence[str]]]:
    reader = csv.reader(lines, delimiter=separator, strict=True, skipinitialspace=True)
    number = first
    try:
        for row in reader:
            yield number, row
            number = first + reader.line_num
    except csv.Error:
        raise InputError(
            f'{file}, line {number}: a cell opens with a quote and never closes. Write a quote in a cell as "".'
        ) from None


def _tab_separated(lines: Iterator[str], first: int) -> Iterator[tuple[int, Sequence[str]]]:
    """Databases write a quote as it is. Spreadsheets double it, and quote the cell."""
    for number, line in enumerate(lines, first):
        row = line.removesuffix("\n").split("\t")
        if '""' in line:
            row = [cell[1:-1].replace('""', '"') if _WITH_DOUBLED_QUOTES.fullmatch(cell) else cell for cell in row]
        yield number, row
