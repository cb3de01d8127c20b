"""The judgments that a click log gave."""

import codecs
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby, islice
from pathlib import Path

import numpy as np

from rankcheck.errors import InputError
from rankcheck.files import StrPath, write_atomically
from rankcheck.inputs.cells import to_csv
from rankcheck.inputs.clicks.counts import Floats
from rankcheck.inputs.clicks.grades import Graded
from rankcheck.suite.model import Case
from rankcheck.wording import printable

_HEADER = ("query", "doc_id", "grade", "weight")
_ROWS_AT_ONCE = 50_000


@dataclass(frozen=True, eq=False)
class ClickJudgments:
    notes: list[str]  # what was read, assumed and left out, in sentences
    position_bias: list[float]  # how often each position is looked at, as a share of the top one
    bias_is_measured: bool  # False if it was given, or mostly assumed
    _graded: list[Graded] = field(repr=False)
    _queries: list[str] = field(repr=False)
    _documents: list[str] = field(repr=False)
    _searches: Floats = field(repr=False)

    def rows(self) -> Iterator[tuple[str, str, float, int]]:
        """Query, document, grade and weight. The heaviest query comes first, and so does its best document."""
        part_of = {query: part for part in self._graded for query in np.unique(part.queries).tolist()}
        for query in sorted(part_of, key=lambda query: (-self._searches[query], self._queries[query])):
            part, text, weight = part_of[query], self._queries[query], int(self._searches[query])
            span = slice(*part.queries.searchsorted(np.array([query, query + 1], part.queries.dtype)))
            for document, grade in zip(part.documents[span].tolist(), part.grades[span].tolist(), strict=True):
                yield text, self._documents[document], round(grade, 3), weight

    def cases(self) -> list[Case]:
        """For `Suite(cases=...)`."""
        return [
            Case(id=query, query=query, weight=weight, ratings={document: grade for _, document, grade, _ in rows})
            for (query, weight), rows in groupby(self.rows(), lambda row: (row[0], row[3]))
        ]

    def save(self, path: StrPath, *, overwrite: bool = False) -> None:
        """Write a CSV file that a suite can name as its `judgments`."""
        check_output(path, overwrite)
        write_atomically(path, self._csv())

    def _csv(self) -> Iterator[bytes]:
        is_ascii = all(map(str.isascii, self._queries)) and all(map(str.isascii, self._documents))
        yield (b"" if is_ascii else codecs.BOM_UTF8) + to_csv([_HEADER])
        rows = self.rows()
        while block := to_csv(islice(rows, _ROWS_AT_ONCE)):
            yield block.removeprefix(codecs.BOM_UTF8)

    def __str__(self) -> str:
        return "\n".join(map(printable, self.notes))


def check_output(path: StrPath, overwrite: bool) -> None:
    if Path(path).suffix.lower() not in (".csv", ""):
        raise InputError(f"{path}: judgments from clicks are written as CSV. Choose a name that ends in .csv.")
    if Path(path).is_file() and not overwrite:
        raise InputError(f"{path}: already exists. Choose another name, or replace it with `overwrite=True`.")
