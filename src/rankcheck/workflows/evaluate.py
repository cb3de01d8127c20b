"""Evaluate an application's own search, with no index or cluster of ours."""

from collections.abc import Mapping, Sequence

from rankcheck.inputs.options import ReadOptions
from rankcheck.progress import Progress
from rankcheck.runs.run import Run
from rankcheck.runs.searcher import search_and_score
from rankcheck.suite.model import Case, QuerySet
from rankcheck.workflows.function_searcher import DEFAULT_TIMEOUT, FunctionSearcher, SearchFunction
from rankcheck.workflows.score import AnyJudgments, read_query_set


def evaluate(
    cases: AnyJudgments,
    *,
    search: SearchFunction,
    metrics: Sequence[str] | None = None,
    concurrency: int | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    progress: Progress | None = None,
) -> Run:
    """Call `search(case)` for each case of a suite or a list, and score what it returns.

    It may be plain or async, and returns hits, best first: ids, `(id, score)` pairs, or dicts with an `id`.
    An exception, or no answer within `timeout` seconds, is that query's failure. `concurrency` calls run at once:
    by default 8 of an async function, and 1 of a plain one, which may not be safe in threads.
    """
    query_set = _query_set(cases).with_all_params()
    if metrics:
        query_set = query_set.changed(metrics=metrics)
    return search_and_score(query_set, FunctionSearcher(query_set, search, concurrency, timeout), progress)


def _query_set(cases: AnyJudgments) -> QuerySet:
    if isinstance(cases, QuerySet):
        return cases
    query_set, _ = read_query_set(cases, ReadOptions(), None, None)
    if not isinstance(cases, Mapping):
        return query_set
    # The keys of plain judgments are all that there is to search for.
    texts: list[Case] = [case.model_copy(update={"query": case.query or case.id}) for case in query_set.cases]
    return query_set.changed(cases=texts)
