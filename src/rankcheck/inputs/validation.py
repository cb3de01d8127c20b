"""Read a suite, judgments or queries, only to say what is in it or wrong with it."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

from rankcheck.errors import InputError
from rankcheck.files import StrPath
from rankcheck.findings import Finding, about_queries
from rankcheck.inputs.input_file import InputFile
from rankcheck.inputs.judgments import read_cases
from rankcheck.inputs.loading import is_suite_file, suite_from
from rankcheck.inputs.options import ReadOptions
from rankcheck.inputs.plain_body import is_plain_body
from rankcheck.suite.model import Case
from rankcheck.wording import count, some

_KINDS = {"suite": "suite", "judgments": "judgments file", "queries": "queries file"}
_ROLE_ORDER = ("query_id", "query", "document", "grade", "judge", "tags", "weight", "params", "unused")


@dataclass
class Validation:
    path: str
    kind: Literal["suite", "judgments", "queries"] | None = None
    cases: list[Case] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    columns: dict[str, dict[str, str]] = field(default_factory=dict)  # by file and role
    problems: tuple[str, ...] = ()

    def to_dict(self) -> dict[str, object]:
        return {
            "valid": not self.problems,
            "kind": self.kind,
            "problems": self.problems,
            "findings": [finding.model_dump() for finding in self.findings],
            "columns": self.columns,
            "judgments": {case.id: case.ratings for case in self.cases},
            "queries": {case.id: _described(case) for case in self.cases},
        }

    def lines(self) -> list[str]:
        grades = Counter(grade for case in self.cases for grade in case.ratings.values())
        spread = [f"{grade:g} ({times:,})" for grade, times in sorted(grades.items())]
        weights = [case.weight for case in self.cases if case.weight is not None]
        return [
            f"{self.path}: a valid {_KINDS[str(self.kind)]}, with {count(len(self.cases), 'query')} and "
            f"{count(grades.total(), 'judgment')}.",
            *column_lines(self.columns),
            *([f"Grades: {some(spread, 12)}."] if spread else []),
            *([f"Weights: from {min(weights):g} to {max(weights):g}."] if weights else []),
            *(f"Note: {finding.message}" for finding in self.findings),
        ]


def _described(case: Case) -> dict[str, object]:
    weight = {} if case.weight is None else {"weight": case.weight}
    return {"query": case.query, "tags": case.tags, "params": case.params, **weight}


def column_lines(columns: Mapping[str, Mapping[str, str]]) -> list[str]:
    """Which column was taken for what, a line for each file."""
    return [
        f"Columns of {path}: {'; '.join(f'{role} = {roles[role]}' for role in _ROLE_ORDER if role in roles)}."
        for path, roles in columns.items()
        if roles
    ]


def validate(path: StrPath, queries: StrPath | None, options: ReadOptions, index: str | None) -> Validation:
    try:
        source = InputFile(path)
        if not is_suite_file(source):
            found = _as_judgments(source, queries, options, index)
        elif queries or options != ReadOptions(given_in=options.given_in):
            raise InputError(f"{path}: is a suite, and says itself how its files are read. Leave the options out.")
        else:
            found = _as_suite(source, index)
    except InputError as error:
        return Validation(str(path), problems=error.problems)
    return replace(found, findings=[*found.findings, *_gaps(found)])


def _as_suite(source: InputFile, index: str | None) -> Validation:
    suite = suite_from(source, index=index)
    found = Validation(str(source.path), "suite", suite.cases, suite.findings, source.columns_read)
    if problem := suite.search_problem():
        message = f"It runs only with a function of your own, since {problem}"
        found.findings.append(Finding(code="no_search", message=message))
    return found


def _as_judgments(source: InputFile, queries: StrPath | None, options: ReadOptions, index: str | None) -> Validation:
    cases = read_cases([source], queries, options)
    kind: Literal["judgments", "queries"] = "judgments" if source.holds_judgments else "queries"
    found = Validation(str(source.path), kind, cases, cases.findings, cases.columns)
    if is_plain_body(source):
        _try_as_suite(found, source, index)
    return found


def _try_as_suite(found: Validation, source: InputFile, index: str | None) -> None:
    """A body whose templates are kept elsewhere still serves as judgments."""
    try:
        found.findings, found.kind = suite_from(source, index=index).findings, "suite"
    except InputError as error:
        message = f"It serves as judgments, but cannot be run as it stands: {some(error.problems, 1)}"
        found.findings.append(Finding(code="not_a_suite", message=message))


def _gaps(found: Validation) -> list[Finding]:
    unjudged = [case.id for case in found.cases if not case.ratings and found.kind != "queries"]
    textless = [case.id for case in found.cases if not (case.query or case.params) and found.kind != "suite"]
    return [
        *about_queries("unjudged_queries", unjudged, "without any judgment"),
        *about_queries("no_query_text", textless, "without text, which a `queries` file must give"),
    ]
