"""A `Searcher` that calls the application's own search function."""

from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import replace
from inspect import isawaitable, iscoroutinefunction
from math import isfinite

from rankcheck.errors import InputError
from rankcheck.inputs.results.joining import unjoined_documents
from rankcheck.progress import Progress
from rankcheck.runs.rankings import Failure, Ranking, Rankings, Summary
from rankcheck.runs.searcher import INTERRUPTED, SearchInterrupted
from rankcheck.suite.model import Case, QuerySet, Suite, function_name
from rankcheck.suite.search import SearchSettings
from rankcheck.wording import without_credentials
from rankcheck.workflows.calls import MAX_ABANDONED, StuckError, awaited, call_each
from rankcheck.workflows.function_hits import Hit, read_hits

DEFAULT_TIMEOUT = 120
_ASYNC_CONCURRENCY, _MAX_CONCURRENCY = 8, 256

SearchFunction = Callable[[Case], Iterable[object] | Awaitable[Iterable[object]]]


class FunctionSearcher:
    def __init__(self, query_set: QuerySet, function: SearchFunction, concurrency: int | None, timeout: float) -> None:
        if not callable(function):
            raise InputError("`search=` is not a function. Give one that takes a case and returns its hits.")
        if concurrency is None:
            concurrency = _ASYNC_CONCURRENCY if iscoroutinefunction(function) else 1
        if not 1 <= concurrency <= _MAX_CONCURRENCY:
            raise InputError(f"The concurrency is {concurrency}. Give 1 to {_MAX_CONCURRENCY}.")
        if not (isfinite(timeout) and timeout > 0):
            raise InputError(f"The timeout is {timeout:g}. Give a number of seconds above 0.")
        self._function, self._concurrency, self._timeout = function, concurrency, timeout
        self._depth = query_set.depth
        own = query_set if isinstance(query_set, Suite) else SearchSettings()
        self._settings = SearchSettings(
            function=function_name(function),
            id_field=own.id_field,
            distinct=own.distinct,
            summary_fields=own.summary_fields or ["title"],
        )

    def search(self, cases: Sequence[Case], progress: Progress) -> Rankings:
        queries: dict[str, Ranking] = {}
        failures: dict[str, Failure] = {}
        documents: dict[str, Summary] = {}
        found = Rankings(queries, failures, self._depth, search=self._settings, route="function", documents=documents)
        try:
            for case, hits in call_each(self._hits, cases, self._concurrency, self._timeout):
                if isinstance(hits, KeyboardInterrupt):
                    raise hits
                if isinstance(hits, BaseException):
                    failures[case.id] = Failure(type=type(hits).__name__, reason=without_credentials(str(hits)))
                else:
                    queries[case.id] = Ranking([hit.id for hit in hits], [hit.score for hit in hits])
                    documents |= {hit.id: hit.summary for hit in hits if hit.summary}
                progress("Searching", len(queries) + len(failures), len(cases))
        except StuckError:
            error = f"{MAX_ABANDONED} calls of the search function have not returned. Check the service behind it."
            return replace(found, error=error)
        except KeyboardInterrupt:
            raise SearchInterrupted(replace(found, error=INTERRUPTED)) from None
        unjoined, _ = unjoined_documents([(case, queries[case.id].hits) for case in cases if case.id in queries])
        return replace(found, findings=unjoined)

    def _hits(self, case: Case) -> list[Hit]:
        result = self._function(case)
        answer = awaited(result, self._timeout) if isawaitable(result) else result
        return read_hits(answer, case, self._settings, self._depth)
