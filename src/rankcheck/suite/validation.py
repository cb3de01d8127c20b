"""Read a suite or a judgments file, only to say what is in it or wrong with it."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from rankcheck.errors import InputError
from rankcheck.files import StrPath
from rankcheck.findings import Finding
from rankcheck.suite.judgments import Collection
from rankcheck.suite.loading import is_suite_file, suite_from
from rankcheck.suite.model import Case
from rankcheck.suite.plain_body import is_plain_body
from rankcheck.suite.source import Source
from rankcheck.wording import count, some


@dataclass
class Validation:
    path: str
    kind: Literal["suite", "judgments"] | None = None
    cases: list[Case] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    problems: tuple[str, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        return {
            "valid": not self.problems,
            "kind": self.kind,
            "problems": self.problems,
            "findings": [finding.model_dump() for finding in self.findings],
            "judgments": {case.id: case.ratings for case in self.cases},
            "queries": {case.id: case.model_dump(include={"query", "tags", "params"}) for case in self.cases},
        }

    def lines(self) -> list[str]:
        grades = Counter(grade for case in self.cases for grade in case.ratings.values())
        spread = [f"{grade:g} ({times:,})" for grade, times in sorted(grades.items())]
        what = "suite" if self.kind == "suite" else "judgments file"
        return [
            f"{self.path}: a valid {what}, with {count(len(self.cases), 'query')} and "
            f"{count(grades.total(), 'judgment')}.",
            *([f"Grades: {some(spread, 12)}."] if spread else []),
            *(f"Note: {finding.message}" for finding in self.findings),
        ]


def validate(path: StrPath, queries: StrPath | None, labels: Mapping[str, float], index: str | None) -> Validation:
    try:
        source = Source(path)
        if is_suite_file(source):
            if queries or labels:
                raise InputError(f"{path}: is a suite, and names its own queries and labels. Leave the options out.")
            suite = suite_from(source, index=index)
            found = Validation(str(path), "suite", suite.cases, suite.findings)
        else:
            collection = Collection(labels)
            collection.add_file(source)
            if queries:
                collection.add_texts(queries)
            found = Validation(str(path), "judgments", collection.cases(), collection.findings)
            if is_plain_body(source):
                _try_as_suite(found, source, index)
    except InputError as error:
        return Validation(str(path), problems=error.problems)
    _note_gaps(found)
    return found


def _try_as_suite(found: Validation, source: Source, index: str | None) -> None:
    """A body whose templates are kept elsewhere still serves as judgments."""
    try:
        found.findings, found.kind = suite_from(source, index=index).findings, "suite"
    except InputError as error:
        message = f"It serves as judgments, but cannot be run as it stands: {some(error.problems, 1)}"
        found.findings.append(Finding(code="not_a_suite", message=message))


def _note_gaps(found: Validation) -> None:
    if ids := [case.id for case in found.cases if not case.ratings]:
        message = f"{count(len(ids), 'query')} without any judgment: {some(ids)}."
        found.findings.append(Finding(code="unjudged_queries", message=message, queries=ids))
    if found.kind == "judgments" and (ids := [case.id for case in found.cases if not (case.query or case.params)]):
        message = f"{count(len(ids), 'query')} without text. To search for them, a suite needs a `queries` file."
        found.findings.append(Finding(code="no_query_text", message=message, queries=ids))
