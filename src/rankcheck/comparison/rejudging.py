"""A stored run under a suite as it is today."""

from dataclasses import replace

from rankcheck.errors import InputError
from rankcheck.findings import about_queries
from rankcheck.runs.run import Run
from rankcheck.runs.scoring import score_rankings
from rankcheck.suite.model import QuerySet
from rankcheck.wording import quoted, some


def under_suite(run: Run, suite: QuerySet) -> Run:
    """Its hits and metrics, with the suite's judgments, weights, tags, grade scale and rules."""
    cases, unsearched = [], []
    for case in suite.cases:
        query = run.queries.get(case.id)
        if query and (query.text == case.query or not (query.text and case.query)):
            judged = replace(query, grades=case.ratings, weight=case.weight, tags=case.tags, expect=case.expect)
            cases.append(judged.case(case.id))
        elif case.id in run.failures:
            cases.append(case)
        else:
            unsearched.append(case.id)
    if not cases:
        raise InputError(
            f"The suite {quoted(suite.name)} has none of the candidate's queries, by id and text: it has "
            f"{some(unsearched, 3)}, and the run {some(run.queries, 3) or 'none'}. Name the suite that made the run."
        )
    findings = about_queries("not_in_results", unsearched, "of the suite that the candidate did not search, left out")
    changes = {"name": run.name, "cases": cases, "metrics": list(run.scores), "findings": findings}
    return score_rankings(suite.model_copy(update=changes), run.rankings(), "candidate")
