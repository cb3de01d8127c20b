"""The library's door to the readers of judgments and queries."""

from collections.abc import Mapping, Sequence
from typing import Literal

from rankcheck.errors import InputError
from rankcheck.inputs.in_memory import Readable, readable, readables
from rankcheck.inputs.input_file import InputFile
from rankcheck.inputs.merger import CaseMerger, Judgments
from rankcheck.inputs.options import ReadOptions
from rankcheck.suite.arguments import JudgmentsSource, QueriesSource

__all__ = ["Judgments", "read_cases", "read_judgments"]


def read_judgments(
    files: JudgmentsSource | None = None,
    *,
    queries: QueriesSource | None = None,
    labels: Mapping[str, float | None] | None = None,
    columns: Mapping[str, str] | None = None,
    weight: str | Literal[False] | None = None,
) -> Judgments:
    """The cases of a path, an open file or a DataFrame, or of a list of them, in which a later one overrides.

    `queries` gives their texts, or is a list or log of queries. `labels` gives word grades their numbers.
    `columns` says which column is which, as in `{"document": "objectID"}`. `weight` names the column of weights.
    """
    options = ReadOptions(labels=labels or {}, columns=columns or {}, weight=weight)
    return read_cases(readables(files, "judgments"), None if queries is None else readable(queries, "queries"), options)


def read_cases(files: Sequence[Readable | InputFile], queries: Readable | None, options: ReadOptions) -> Judgments:
    """A lone file may hold judgments or queries."""
    if not files and queries is None:
        raise InputError("There is nothing to read. Name judgments, or queries.")
    merger = CaseMerger(options)
    for file in files:
        merger.add_judgments(file, or_queries=len(files) == 1 and queries is None)
    if queries is not None:
        merger.add_queries(queries)
    return merger.cases()
