"""A run: everything that one evaluation measured, and its file format."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, Literal, Self

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field, ValidationError

from rankcheck.errors import InputError
from rankcheck.files import StrPath, read_bytes, write_atomically
from rankcheck.findings import Finding
from rankcheck.scoring.metrics import Metric, Scale
from rankcheck.suite.model import SearchTemplate
from rankcheck.suite.rules import Expect, Gate
from rankcheck.wording import count, printable

FORMAT_VERSION = 1


class Stored(BaseModel):
    model_config = ConfigDict(defer_build=True)


@dataclass(slots=True)
class QueryResult:
    """One searched query. `scores` is empty when it has no judgment."""

    text: str | None
    grades: dict[str, float]
    hits: list[str]
    hit_scores: list[float | None]
    scores: dict[str, float] = field(default_factory=dict)
    first_relevant: int | None = None  # within the headline metric's k
    tags: list[str] = field(default_factory=list)
    hit_sorts: list[Any] | None = None  # the sort values, where the request has a `sort`
    hits_at: dict[int, list[str]] | None = None  # by k, for a request whose top hits depend on its size
    tied: bool = False  # the first relevant hit scores the same as a neighbour that is not relevant
    unstable: bool = False  # two searches ranked differently
    expect: Expect | None = None
    params: dict[str, Any] | None = None
    request: dict[str, Any] | None = None
    template: SearchTemplate | None = None

    def top(self, k: int) -> list[str]:
        return self.hits_at[k] if self.hits_at and k in self.hits_at else self.hits[:k]


class Failure(Stored):
    """A query without a score. `type` is the engine's, or `not_measured` or `cross_check`."""

    type: str
    reason: str
    text: str | None = None
    tags: list[str] = []


class IndexState(Stored):
    """A concrete index at the time of the run. None is what the credentials may not read."""

    uuid: str | None = None
    documents: int | None = None
    shards: int | None = None
    replicas: int | None = None
    mappings: dict[str, Any] | None = None
    analysis: dict[str, Any] | None = None
    similarity: dict[str, Any] | None = None
    search_pipeline: str | None = None


class Target(Stored):
    """What was searched. `documents` and `shards` are as seen through `name`, which may be a filtered alias."""

    name: str
    engine: str | None = None
    documents: int | None = None
    shards: int | None = None
    indices: dict[str, IndexState] = {}

    @property
    def has_search_pipeline(self) -> bool:
        return any(state.search_pipeline for state in self.indices.values())


class Search(Stored):
    """How it was searched: the suite's keys of the same names."""

    request: dict[str, Any] | None = None
    template: SearchTemplate | None = None
    search_type: Literal["query_then_fetch", "dfs_query_then_fetch"] | None = None
    id_field: str | None = None
    summary_fields: list[str] = []
    verbatim: bool = False


class BrokenRule(Stored):
    """`rule` names it briefly and stably, such as `at_least mrr@10`; `message` is a sentence."""

    rule: str
    message: str


class RunSummary(Stored):
    """A run without its bulk, which is quicker to read from the same file."""

    format_version: Literal[1]
    name: str = ""
    created: AwareDatetime = Field(default_factory=lambda: datetime.now(UTC))
    scores: dict[str, float | None]  # the first is the headline
    evaluated: int = 0  # queries in the means
    total: int = 0  # with the failed and the unjudged
    complete: bool = False
    passed: bool = False  # complete, and no rule is broken
    error: str | None = None  # why measuring stopped, if it did
    judged_share: float | None = None  # of the hits within the headline metric's k
    relevant_rating_threshold: float = 1.0
    maximum_relevance: float = 1.0
    ignore_unlabeled: bool = False
    unknown_doc_rating: float | None = None
    judgments_fingerprint: str = ""
    search_fingerprint: str = ""
    gate: Gate = Field(default_factory=Gate)
    broken_rules: list[BrokenRule] = []
    target: Target | None = Field(default=None, repr=False)  # None when a results file was scored
    search: Search | None = Field(default=None, repr=False)

    @property
    def metrics(self) -> list[Metric]:
        return [Metric.parse(name) for name in self.scores]

    @property
    def headline(self) -> Metric:
        return self.metrics[0]

    @property
    def scale(self) -> Scale:
        return Scale(
            self.relevant_rating_threshold, self.maximum_relevance, self.ignore_unlabeled, self.unknown_doc_rating
        )

    @classmethod
    def load(cls, path: StrPath) -> Self:
        try:
            return cls.model_validate_json(read_bytes(path).removeprefix(b"\xef\xbb\xbf"))
        except ValidationError as error:
            first = error.errors()[0]
        if first["loc"] == ("format_version",) and isinstance(first["input"], int):
            raise InputError(
                f"{path}: has format version {first['input']}; this release reads {FORMAT_VERSION}. Upgrade rankcheck."
            )
        cause = " ".join(filter(None, [".".join(map(str, first["loc"])), first["msg"].lower()]))
        raise InputError(
            f"{path}: is not a stored run, or is damaged ({cause}). Write one with `rankcheck run -o FILE.json`."
        )


class Run(RunSummary):
    findings: list[Finding] = []
    failures: dict[str, Failure] = {}
    # Judged relevant documents that the target lacks; None when that was not checked.
    missing_documents: list[str] | None = None
    # The summary fields of hits, by document id.
    documents: dict[str, dict[str, Any]] = {}
    queries: dict[str, QueryResult]

    @property
    def depth(self) -> int:
        """How many hits were asked for. A shorter list is all that there was."""
        ranks = (rank for query in self.queries.values() if query.expect for rank in query.expect.within.values())
        return max([*(metric.k for metric in self.metrics), *ranks])

    def to_json(self) -> bytes:
        return self.__pydantic_serializer__.to_json(self) + b"\n"

    def save(self, path: StrPath) -> None:
        write_atomically(path, self.to_json())

    def __str__(self) -> str:
        scores = ", ".join(
            f"{name} {'none' if score is None else f'{score:.4f}'}" for name, score in self.scores.items()
        )
        basis = f"{self.evaluated:,} of {count(self.total, 'query')}; relevant from grade {self.scale.threshold:g}"
        lines = [f"{scores} ({basis})"]
        if not self.complete:
            first = self.error or next((f"{id_}: {failure.reason}" for id_, failure in self.failures.items()), "")
            lines.append(f"Incomplete: {count(len(self.failures), 'query')} without a score. {first}")
        return "\n".join(map(printable, [*lines, *(broken.message for broken in self.broken_rules)]))

    # For `assert run.passed, run`, pytest prints the repr.
    __repr__ = __str__
