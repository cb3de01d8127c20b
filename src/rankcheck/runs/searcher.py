"""Anything that can search for cases, and the one way from it to a run."""

from collections.abc import Sequence
from typing import Protocol

from rankcheck.progress import Progress, silently
from rankcheck.runs.rankings import Rankings
from rankcheck.runs.run import Run
from rankcheck.runs.scoring import score_rankings
from rankcheck.suite.model import Case, QuerySet

INTERRUPTED = "The run was interrupted."


class Searcher(Protocol):
    def search(self, cases: Sequence[Case], progress: Progress) -> Rankings:
        """Search afresh for any of the cases that it was made for. Ctrl-C raises `SearchInterrupted`."""


class SearchInterrupted(KeyboardInterrupt):
    """Ctrl-C during a search. `rankings` holds what was found."""

    def __init__(self, rankings: Rankings) -> None:
        super().__init__(rankings)
        self.rankings = rankings


class Interrupted(KeyboardInterrupt):
    """Ctrl-C during an evaluation. `run` holds what was measured."""

    def __init__(self, run: Run) -> None:
        super().__init__(run)
        self.run = run


def search_and_score(query_set: QuerySet, searcher: Searcher, progress: Progress | None = None) -> Run:
    try:
        rankings = searcher.search(query_set.cases, progress or silently)
    except SearchInterrupted as interrupted:
        raise Interrupted(score_rankings(query_set, interrupted.rankings)) from None
    return score_rankings(query_set, rankings)
