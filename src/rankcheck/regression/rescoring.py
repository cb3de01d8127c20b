"""Score a run's stored hits again, under other judgments, metrics or rules."""

from collections.abc import Iterable, Mapping
from copy import copy

from pydantic import ValidationError

from rankcheck.errors import InputError
from rankcheck.run import QueryResult, Run
from rankcheck.suite.model import Case, Yardstick
from rankcheck.suite.rules import Gate
from rankcheck.tally import tally
from rankcheck.wording import quoted

# What `tally` finds for itself. The other findings tell of the search, and stay true.
_OF_SCORING = {"unjudged_queries", "nothing_relevant", "no_hits", "ties", "unstable", "unjudged_hits"}


def case_of(id_: str, query: QueryResult) -> Case:
    return Case.model_construct(
        id=id_,
        query=query.text,
        ratings=query.grades,
        tags=query.tags,
        params=query.params or {},
        request=query.request,
        template=query.template,
        expect=query.expect,
    )


def rescored(
    run: Run, side: str, queries: Mapping[str, QueryResult], like: Run, metrics: Iterable[str], gate: Gate
) -> Run:
    """A new run of copies of `queries` and of the failures of `run`, with grades read as in `like`."""
    cases = [case_of(id_, query) for id_, query in queries.items()]
    cases += [Case(id=id_, query=failure.text, tags=failure.tags) for id_, failure in run.failures.items()]
    if not cases:
        return run.model_copy(update={"queries": {}, "scores": dict.fromkeys(metrics), "evaluated": 0})
    scale = {"relevant_rating_threshold", "maximum_relevance", "ignore_unlabeled", "unknown_doc_rating"}
    try:
        yardstick = Yardstick(
            name=run.name, cases=cases, metrics=list(metrics), gate=gate, **like.model_dump(include=scale)
        )
    except ValidationError as error:
        raise InputError(error.errors()[0]["msg"].removeprefix("Value error, ")) from None
    _check_depth(run, side, queries, yardstick)
    return tally(
        yardstick,
        {id_: copy(query) for id_, query in queries.items()},
        failures=run.failures,
        findings=[finding for finding in run.findings if finding.code not in _OF_SCORING],
        error=run.error,
        created=run.created,
        target=run.target,
        search=run.search,
        missing_documents=run.missing_documents,
        documents=run.documents,
    )


def _check_depth(run: Run, side: str, queries: Mapping[str, QueryResult], yardstick: Yardstick) -> None:
    depth = run.depth
    for metric in {metric.k: metric for metric in yardstick.all_metrics}.values():
        for id_, query in queries.items():
            if query.hits_at and metric.k not in query.hits_at:
                sizes = " and ".join(map(str, sorted(query.hits_at)))
                cause = f"was searched with k={sizes}, and its top hits depend on k (as under rescore or knn)"
            elif not query.hits_at and depth <= len(query.hits) < metric.k:
                cause = f"holds only the top {len(query.hits)} hits"
            else:
                continue
            raise InputError(
                f"The {side} cannot be scored on {metric}: query {quoted(id_)} {cause}. "
                f"Run it again with {metric}, or compare on its own metrics ({', '.join(run.scores)})."
            )
