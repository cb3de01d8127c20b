"""What `Suite(...)`, `suite.changed(...)` and `read_judgments(...)` take, for type checkers."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import IO, Any, Literal, Protocol, TypedDict

from pydantic import BaseModel

from rankcheck.api.request import SearchType
from rankcheck.files import StrPath
from rankcheck.findings import Finding
from rankcheck.suite.rules import Gate
from rankcheck.suite.search import SearchTemplate


class Frame(Protocol):
    """A pandas DataFrame, which need not be installed."""

    @property
    def columns(self) -> Any: ...

    def notna(self) -> Any: ...


class SearchObject(Protocol):
    """Such as an `elasticsearch.dsl.Search`."""

    def to_dict(self) -> Any: ...


TableSource = StrPath | IO[str] | IO[bytes] | Frame | Mapping[Any, Any]
JudgmentsSource = TableSource | Sequence[TableSource]
QueriesSource = TableSource | Sequence[str] | Sequence[Mapping[str, Any]]
RequestSource = Mapping[str, Any] | SearchObject | StrPath
TemplateSource = SearchTemplate | RequestSource


class QuerySetKeys(TypedDict, total=False):
    name: str
    cases: Iterable[BaseModel | Mapping[str, Any]]
    metrics: str | Sequence[str]
    relevant_rating_threshold: float
    maximum_relevance: float | None
    ignore_unlabeled: bool
    unknown_doc_rating: float | None
    gate: Gate | Mapping[str, Any]
    findings: Sequence[Finding]
    files: Sequence[Path]


class SuiteKeys(QuerySetKeys, total=False):
    index: str | Sequence[str]
    judgments: JudgmentsSource | None
    queries: QueriesSource | None
    labels: Mapping[str, float | None] | None
    columns: Mapping[str, str] | None
    weight: str | Literal[False] | None
    request: RequestSource | None
    template: TemplateSource | None
    search_type: SearchType | None
    routing: str | None
    preference: str | None
    id_field: str | None
    distinct: bool
    summary_fields: str | Sequence[str]
    verbatim: bool
    rated_indices: Sequence[str]
