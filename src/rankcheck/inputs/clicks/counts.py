"""Impressions and clicks by query, document and position, in 16 bytes for each such cell."""

from array import array
from collections.abc import Callable
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

# Nobody looks further down, so deeper impressions are no evidence.
DEEPEST = 100
# The number of a query or document that is not there.
BLANK = 0

# A cell's key holds the query, the document and the position, in that order.
_DOCUMENT_BITS, _POSITION_BITS = 28, 7
_QUERY_SHIFT = _DOCUMENT_BITS + _POSITION_BITS
# All work is done on one part at a time, which keeps numpy's temporary arrays small.
_PARTS = 64
_BUFFERED_ROWS = 250_000
_NULLS = {"", "NULL", "\\N"}

Integers = NDArray[np.int64]
Floats = NDArray[np.float64]


class Numbering(dict[str, int]):
    """Gives each text a number, on first use. Texts that `tidy` makes equal share one."""

    def __init__(self, tidy: Callable[[str], str]) -> None:
        super().__init__(dict.fromkeys(_NULLS, BLANK))
        self._tidy = tidy
        self.texts = [""]

    def __missing__(self, text: str) -> int:
        tidied = self._tidy(text)
        if tidied == text:
            self[text] = len(self.texts)
            self.texts.append(text)
        else:
            self[text] = self[tidied]
        return self[text]


class Cells(NamedTuple):
    """Each key once, in order."""

    keys: Integers
    impressions: NDArray[np.float32]
    clicks: NDArray[np.float32]

    @classmethod
    def empty(cls) -> Self:
        return cls(np.empty(0, np.int64), np.empty(0, np.float32), np.empty(0, np.float32))

    @property
    def queries(self) -> Integers:
        return self.keys >> _QUERY_SHIFT

    @property
    def documents(self) -> Integers:
        return (self.keys >> _POSITION_BITS) % (1 << _DOCUMENT_BITS)

    @property
    def positions(self) -> Integers:
        return self.keys % (1 << _POSITION_BITS)

    def pairs(self) -> tuple[Integers, Integers]:
        """The first cell of each pair of a query and a document, and each cell's pair."""
        is_first = np.diff(self.keys >> _POSITION_BITS, prepend=-1) != 0
        return np.flatnonzero(is_first), np.cumsum(is_first) - 1

    def where(self, chosen: NDArray[np.bool_]) -> "Cells":
        return Cells(self.keys[chosen], self.impressions[chosen], self.clicks[chosen])

    def plus(self, other: "Cells") -> "Cells":
        keys, cell = np.unique(np.concatenate([self.keys, other.keys]), return_inverse=True)
        impressions = np.bincount(cell, np.concatenate([self.impressions, other.impressions]))
        clicks = np.bincount(cell, np.concatenate([self.clicks, other.clicks]))
        return Cells(keys, impressions.astype(np.float32), clicks.astype(np.float32))


class Counts:
    """All of a query's cells are in one part."""

    def __init__(self) -> None:
        self._parts = [Cells.empty()] * _PARTS
        self._keys, self._impressions, self._clicks = array("q"), array("f"), array("f")
        self._room = _BUFFERED_ROWS

    def add(self, query: int, document: int, position: int, impressions: int, clicks: int) -> None:
        """`position` is from 0 to DEEPEST."""
        self._keys.append(query << _QUERY_SHIFT | document << _POSITION_BITS | position)
        self._impressions.append(impressions)
        self._clicks.append(clicks)
        if len(self._keys) >= self._room:
            self._merge_buffer()

    def parts(self) -> list[Cells]:
        self._merge_buffer()
        return [cells for cells in self._parts if len(cells.keys)]

    def by_position(self) -> tuple[Floats, Floats]:
        """Impressions and clicks, each indexed by position."""
        impressions, clicks = np.zeros(DEEPEST + 1), np.zeros(DEEPEST + 1)
        for cells in self.parts():
            impressions += np.bincount(cells.positions, cells.impressions, DEEPEST + 1)
            clicks += np.bincount(cells.positions, cells.clicks, DEEPEST + 1)
        return impressions, clicks

    def take(self, other: "Counts", first_position: int) -> None:
        """Empty `other` into this one, where the top position is 0. What lies above the top, or too deep, is lost."""
        other._merge_buffer()
        for number in range(_PARTS):
            cells, other._parts[number] = other._parts[number], Cells.empty()
            cells = cells.where((cells.positions >= first_position) & (cells.positions < first_position + DEEPEST))
            self._parts[number] = self._parts[number].plus(cells._replace(keys=cells.keys - first_position))

    def _merge_buffer(self) -> None:
        if not self._keys:
            return
        rows = Cells(np.array(self._keys), np.array(self._impressions), np.array(self._clicks))
        del self._keys[:], self._impressions[:], self._clicks[:]
        part_of_row = rows.queries % _PARTS
        for number in range(_PARTS):
            self._parts[number] = self._parts[number].plus(rows.where(part_of_row == number))
        # A buffer that grows with the counts keeps the time of all merges in proportion to the log.
        self._room = max(_BUFFERED_ROWS, sum(len(cells.keys) for cells in self._parts) // 8)
