"""Measure with any searcher: alone, against a stored run, or in a history."""

from collections.abc import Callable
from typing import TypeVar

from rankcheck.comparison.model import Comparison
from rankcheck.progress import Progress
from rankcheck.runs.run import Run
from rankcheck.runs.searcher import Searcher
from rankcheck.suite.model import QuerySet
from rankcheck.workflows.history import History
from rankcheck.workflows.measurement import Measurement

Baseline = TypeVar("Baseline")


def measure(
    query_set: QuerySet,
    searcher: Searcher,
    against: Run | History | None = None,
    *,
    confirm: bool | None = None,
    progress: Progress | None = None,
    on_measured: Callable[[Run], object] | None = None,
) -> Run | Comparison:
    """The comparison, or the run where there is nothing to compare it with.

    `on_measured` gets the run before it is compared. `confirm=False` skips the repeats of a noisy ranking.
    """

    def compare(baseline: Run, candidate: Measurement) -> Comparison:
        from rankcheck.diagnosis.stored import explain_from_runs
        from rankcheck.workflows.repeats import compare_with_repeats

        return explain_from_runs(compare_with_repeats(baseline, candidate, confirm=confirm, progress=progress))

    return measure_and_compare(query_set, lambda: searcher, against, compare, progress, on_measured)


def measure_and_compare(
    query_set: QuerySet,
    make_searcher: Callable[[], Searcher],
    against: Baseline | History | None,
    compare: Callable[[Baseline | Run, Measurement], Comparison],
    progress: Progress | None,
    on_measured: Callable[[Run], object] | None,
) -> Run | Comparison:
    if isinstance(against, History):
        against.reference(query_set)  # refuses another suite's history before anything is searched
    candidate = Measurement.take(query_set, make_searcher(), progress)
    if on_measured:
        on_measured(candidate.run)
    if isinstance(against, History):
        return against.record(candidate.run, lambda reference, _: compare(reference, candidate))
    return candidate.run if against is None else compare(against, candidate)
