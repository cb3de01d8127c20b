"""Which reader a judgments file needs. Its content decides, never its name."""

from collections.abc import Iterable

from rankcheck.suite.readers import tables, trec
from rankcheck.suite.readers.grids import read_grid
from rankcheck.suite.readers.rows import Row
from rankcheck.suite.source import Source


def read_rows(source: Source) -> Iterable[Row]:
    if grid := read_grid(source, tables.is_header):
        return tables.read_table(source, grid)
    return trec.read_qrels(source, source.text[:9999].split("\n"))
