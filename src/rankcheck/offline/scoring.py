"""Score rankings that were made elsewhere."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from rankcheck.errors import InputError
from rankcheck.files import StrPath
from rankcheck.findings import Finding
from rankcheck.offline.joining import join
from rankcheck.offline.rankings import Ranking, as_id, rankings_from
from rankcheck.offline.results import Results, from_run, read_results
from rankcheck.run import Run
from rankcheck.suite.judgments import Collection
from rankcheck.suite.loading import is_suite_file, yardstick_from
from rankcheck.suite.model import Case, Yardstick
from rankcheck.suite.source import Source, explain
from rankcheck.tally import query_result, tally
from rankcheck.wording import count, quoted, some

AnyJudgments = StrPath | Yardstick | Sequence[Case] | Mapping[Any, Any]


def score(
    judgments: AnyJudgments,
    results: StrPath | Run | Mapping[Any, Any],
    metrics: Sequence[str] | None = None,
    *,
    threshold: float | None = None,
    name: str | None = None,
) -> Run:
    """Score results without a cluster. A judged query that they lack counts 0.

    `judgments` is a judgments or suite file, a suite, its cases, `{query: {document: grade}}` or `{query: [relevant]}`.
    `results` is a results file, a run, `{query: [documents, best first]}` or `{query: {document: score}}`.
    """
    yardstick = yardstick_of(judgments, metrics, threshold, name)
    if isinstance(results, Run):
        rankings, failures = from_run(results, yardstick.depth)
    elif isinstance(results, Mapping):
        rankings, failures = Results(rankings_from(results, yardstick.depth))
    elif isinstance(results, str | os.PathLike):
        rankings, failures = read_results(results, yardstick.depth)
    else:
        raise InputError("The results are neither a path nor a mapping. Give {query: [documents, best first]}.")
    joined, findings = join(yardstick.cases, rankings)
    # A stored run did not search what it lacks, and that is no reason for a 0.
    cases = [case for case in yardstick.cases if failures is None or case.id in joined]
    if absent := [case.id for case in cases if case.ratings and case.id not in joined]:
        message = f"{count(len(absent), 'judged query')} absent from the results, scored as 0: {some(absent)}."
        findings.insert(0, Finding(code="not_in_results", message=message, queries=absent))
    queries = {case.id: query_result(case, *joined.get(case.id) or Ranking([], [])) for case in cases}
    return tally(yardstick, queries, failures=failures, findings=findings)


def yardstick_of(
    judgments: AnyJudgments, metrics: Sequence[str] | None, threshold: float | None, name: str | None = None
) -> Yardstick:
    metrics = [metrics] if isinstance(metrics, str) else metrics
    options = {"metrics": metrics or None, "relevant_rating_threshold": threshold, "name": name}
    try:
        yardstick = Yardstick(**_fields(judgments) | {key: val for key, val in options.items() if val is not None})
    except ValidationError as error:
        raise InputError(*(explain(Yardstick, item) for item in error.errors()[:20])) from None
    if not any(case.ratings or case.expect for case in yardstick.cases):
        raise InputError("The judgments hold no grade, so there is nothing to score by. Fill some in.")
    return yardstick


def _fields(judgments: AnyJudgments) -> dict[str, Any]:
    if isinstance(judgments, Yardstick):
        return {key: getattr(judgments, key) for key in Yardstick.model_fields}
    if isinstance(judgments, Mapping):
        return {"cases": [_case(id_, ratings) for id_, ratings in judgments.items()]}
    if not isinstance(judgments, str | os.PathLike):
        return {"cases": judgments, "findings": getattr(judgments, "findings", [])}
    source = Source(judgments)
    if is_suite_file(source):
        return _fields(yardstick_from(source))
    collection = Collection({})
    collection.add_file(source)
    return _fields(collection.cases()) | {"name": Path(os.fspath(judgments).removesuffix(".gz")).stem}


def _case(id_: Any, ratings: Any) -> dict[str, Any]:
    try:
        if not isinstance(ratings, Mapping):
            ratings = dict.fromkeys([ratings] if isinstance(ratings, str | int) else ratings, 1)
        return {"id": as_id(id_), "ratings": {as_id(key): grade for key, grade in ratings.items() if grade is not None}}
    except TypeError:
        raise InputError(
            f"The judgments of query {quoted(id_)} cannot be read. Give {{document id: grade}}, or a list of ids."
        ) from None
