"""Score rankings that were made elsewhere."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

from pydantic import ValidationError

from rankcheck.errors import InputError
from rankcheck.findings import about_queries
from rankcheck.inputs.in_memory import is_file, is_labelled_series, readable
from rankcheck.inputs.input_file import InputFile, explain
from rankcheck.inputs.loading import is_suite_file, query_set_from
from rankcheck.inputs.merger import CaseMerger
from rankcheck.inputs.options import RESULT_ROLES, ReadOptions
from rankcheck.inputs.readers.columns import columns_not_found, position_of
from rankcheck.inputs.results.formats import read_results
from rankcheck.inputs.results.joining import join
from rankcheck.inputs.results.values import as_document_id, as_id, rankings_from
from rankcheck.runs.rankings import Ranking, Rankings
from rankcheck.runs.run import Run
from rankcheck.runs.scoring import score_rankings
from rankcheck.suite.arguments import TableSource
from rankcheck.suite.model import Case, QuerySet
from rankcheck.wording import quoted

AnyJudgments = TableSource | QuerySet | Sequence[Case]
AnyResults = TableSource | Run


def score(
    judgments: AnyJudgments,
    results: AnyResults,
    metrics: Sequence[str] | None = None,
    *,
    threshold: float | None = None,
    name: str | None = None,
    labels: Mapping[str, float | None] | None = None,
    columns: Mapping[str, str] | None = None,
    weight: str | Literal[False] | None = None,
) -> Run:
    """Score results without a cluster. A judged query that they lack counts 0.

    `judgments` is a judgments or suite file, a suite, its cases, `{query: {document: grade}}` or `{query: [relevant]}`.
    `results` is a results file, a run, `{query: [documents, best first]}` or `{query: {document: score}}`.
    Either may be an open file or a DataFrame. A name in `columns` holds for whichever of the two has that column.
    """
    options = ReadOptions(labels=labels or {}, columns=columns or {}, weight=weight)
    query_set, options = read_query_set(judgments, options, metrics, threshold, name)
    return score_results(query_set, results, options)


def score_results(query_set: QuerySet, results: AnyResults, options: ReadOptions) -> Run:
    if not any(case.ratings or case.expect for case in query_set.cases):
        raise InputError("The judgments hold no grade, so there is nothing to score by. Check the file, or add some.")
    found = _read(results, query_set.depth, options)
    if isinstance(found, Run):
        # A stored run did not search what it lacks, and that is no reason for a 0.
        stored = found.rankings()
        joined, findings = join(query_set.cases, stored.queries)
        return score_rankings(query_set, Rankings(joined, stored.failures, depth=stored.depth, findings=findings))
    joined, of_joining = join(query_set.cases, found.queries)
    absent = [case.id for case in query_set.cases if case.ratings and case.id not in joined]
    findings = [
        *found.findings,
        *about_queries("not_in_results", absent, "absent from the results, scored as 0", "judged query"),
        *of_joining,
    ]
    queries = {case.id: joined.get(case.id) or Ranking([], []) for case in query_set.cases}
    return score_rankings(query_set, Rankings(queries, depth=query_set.depth, findings=findings))


def _read(results: AnyResults, depth: int, options: ReadOptions) -> Rankings | Run:
    if isinstance(results, Run | Mapping):
        if problems := columns_not_found(options, []):
            raise InputError(*problems)
        return results if isinstance(results, Run) else Rankings(rankings_from(results, depth))
    if not is_file(results):
        raise InputError("The results are neither a file nor a mapping. Give {query: [documents, best first]}.")
    return read_results(readable(results, "results"), depth, options)


def read_query_set(
    judgments: AnyJudgments,
    options: ReadOptions,
    metrics: Sequence[str] | None,
    threshold: float | None,
    name: str | None = None,
) -> tuple[QuerySet, ReadOptions]:
    """With it, the options by which to read the results: they must have the named columns that the judgments lack."""
    changes = {"metrics": metrics or None, "relevant_rating_threshold": threshold, "name": name}
    fields, header = _fields(judgments, options)
    try:
        query_set = QuerySet(**fields | {key: value for key, value in changes.items() if value is not None})
    except ValidationError as error:
        raise InputError(*(explain(QuerySet, item) for item in error.errors()[:20])) from None
    found = [(role, name) for role, name in options.named_columns if position_of(header, name) is not None]
    return query_set, replace(options, weight=None, found_elsewhere=found)


def _fields(judgments: AnyJudgments, options: ReadOptions) -> tuple[dict[str, Any], list[str]]:
    """The fields of the query set, and the headers of the table that they were read from."""
    if not is_file(judgments):
        if options.labels or options.weight:
            raise InputError("`labels=` and `weight=` are for a judgments file or frame. A suite names its own.")
        return _fields_in_memory(judgments), []
    source = InputFile(readable(judgments, "judgments"))
    if is_suite_file(source):
        return _fields(query_set_from(source), options)
    may_be_of_results = [pair for pair in options.named_columns if pair[0] != "weight"]
    columns = {role: name for role, name in options.columns.items() if role not in RESULT_ROLES}
    merger = CaseMerger(replace(options, columns=columns, found_elsewhere=may_be_of_results))
    merger.add_judgments(source, or_queries=True)
    name = Path(os.fspath(judgments).removesuffix(".gz")).stem if isinstance(judgments, str | os.PathLike) else ""
    return _fields_in_memory(merger.cases()) | {"name": name}, merger.headers


def _fields_in_memory(judgments: object) -> dict[str, Any]:
    if isinstance(judgments, QuerySet):
        return {key: getattr(judgments, key) for key in QuerySet.model_fields}
    if isinstance(judgments, Mapping):
        return {"cases": [_case(id_, ratings) for id_, ratings in judgments.items()]}
    if isinstance(judgments, Sequence) and any(isinstance(item, str | os.PathLike) for item in judgments):
        raise InputError(
            "A list must hold cases. Give `Suite(queries=[...])` for texts, or `read_judgments([...])` for files."
        )
    return {"cases": judgments, "findings": getattr(judgments, "findings", [])}


def _case(id_: object, ratings: Any) -> dict[str, Any]:
    try:
        if is_labelled_series(ratings):
            raise TypeError
        if not isinstance(ratings, Mapping):
            ratings = dict.fromkeys([ratings] if isinstance(ratings, str | int) else ratings, 1)
        grades = {as_document_id(key): grade for key, grade in ratings.items() if grade is not None}
        return {"id": as_id(id_), "ratings": grades}
    except TypeError:
        raise InputError(
            f"The judgments of query {quoted(id_)} cannot be read. Give {{document id: grade}}, or a list of ids."
        ) from None
