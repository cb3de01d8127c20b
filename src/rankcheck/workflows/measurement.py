"""A run that can be made again."""

from typing import NamedTuple, Self

from rankcheck.progress import Progress
from rankcheck.runs.run import Run
from rankcheck.runs.searcher import Searcher, search_and_score
from rankcheck.suite.model import QuerySet

# The codes of a comparison's findings: its verdict was checked against measured noise, or that check failed.
NOISY, NOT_REPEATED = "noisy", "not_repeated"


class Measurement(NamedTuple):
    """A run, and the means to make it again."""

    query_set: QuerySet
    searcher: Searcher
    run: Run

    @classmethod
    def take(cls, query_set: QuerySet, searcher: Searcher, progress: Progress | None = None) -> Self:
        return cls(query_set, searcher, search_and_score(query_set, searcher, progress))
