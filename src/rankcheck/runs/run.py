"""A run: everything that one evaluation measured, and its file format."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, Literal, Self

from pydantic import AwareDatetime, Field, ValidationError, model_validator

from rankcheck.errors import InputError
from rankcheck.files import StrPath, read_bytes, write_atomically
from rankcheck.findings import Finding
from rankcheck.querydsl.bodies import declared_size
from rankcheck.runs.notebook import NotebookMethods
from rankcheck.runs.rankings import CrossChecked, Failure, Ranking, Rankings, Route, Summary
from rankcheck.runs.target import Stored, Target
from rankcheck.scoring.formulas import mean
from rankcheck.scoring.metrics import GradeScale, Metric
from rankcheck.suite.model import Case, QuerySet
from rankcheck.suite.rules import Expect, Gate
from rankcheck.suite.search import SearchSettings, SearchTemplate
from rankcheck.wording import count, printable

FORMAT_VERSION = 1

Unmeasurable = Literal["no_hits", "no_relevant_documents"]


@dataclass(slots=True)
class QueryResult:
    """One searched query: its case, its ranking and its scores. `scores` is empty when it has no judgment."""

    text: str | None
    grades: dict[str, float]
    hits: list[str]
    hit_scores: list[float | None]
    scores: dict[str, float] = field(default_factory=dict)
    first_relevant: int | None = None  # within the headline metric's k
    tags: list[str] = field(default_factory=list)
    weight: float | None = None
    hit_sorts: list[Any] | None = None
    hits_at: dict[int, list[str]] | None = None
    size: int | None = None
    tied: bool = False  # the first relevant hit scores the same as a neighbour that is not relevant
    unstable: bool = False
    expect: Expect | None = None
    params: dict[str, Any] | None = None
    request: dict[str, Any] | None = None
    template: SearchTemplate | None = None

    @classmethod
    def unscored(cls, case: Case, ranking: Ranking) -> Self:
        return cls(
            case.query,
            case.ratings,
            ranking.hits,
            ranking.scores,
            tags=case.tags,
            weight=case.weight,
            hit_sorts=ranking.sorts,
            hits_at=ranking.hits_at,
            size=ranking.size,
            unstable=ranking.unstable,
            expect=case.expect,
            params=case.params or None,
            request=case.request if ranking.request is None else ranking.request,
            template=case.template if ranking.request is None else None,
        )

    def case(self, id_: str) -> Case:
        return Case(
            id=id_,
            query=self.text,
            ratings=self.grades,
            weight=self.weight,
            tags=self.tags,
            params=self.params or {},
            request=self.request,
            template=self.template,
            expect=self.expect,
        )

    def ranking(self) -> Ranking:
        return Ranking(self.hits, self.hit_scores, self.hit_sorts, self.hits_at, self.unstable, self.size)

    def top(self, k: int) -> list[str]:
        return self.hits_at[k] if self.hits_at and k in self.hits_at else self.hits[:k]

    def is_full(self, k: int) -> bool:
        """Whether more may match than its top k shows."""
        return len(self.top(k)) >= min(k, self.size or k)

    @property
    def counts_as(self) -> float:
        return 1.0 if self.weight is None else self.weight


def mean_score(queries: Iterable[QueryResult], metric: str) -> float | None:
    """Over those that have a score, by their weights."""
    scored = [query for query in queries if query.scores]
    return mean([query.scores[metric] for query in scored], [query.counts_as for query in scored])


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
    unweighted_scores: dict[str, float | None] | None = None  # only where queries have weights
    effective_queries: float | None = None  # likewise
    evaluated: int = 0  # queries in the means
    total: int = 0  # with the failed and the unjudged
    complete: bool = False
    passed: bool = False  # complete, and no rule is broken
    error: str | None = None  # why measuring stopped, if it did
    unmeasurable: Unmeasurable | None = None  # every query was searched, and no score could mean anything
    judged_share: float | None = None  # of the hits within the headline metric's k
    empty_share: float | None = None  # of the queries that were searched, those with no hits
    relevant_rating_threshold: float = 1.0
    maximum_relevance: float = 1.0
    ignore_unlabeled: bool = False
    unknown_doc_rating: float | None = None
    judgments_fingerprint: str = ""
    search_fingerprint: str = ""
    gate: Gate = Field(default_factory=Gate)
    broken_rules: list[BrokenRule] = []
    target: Target | None = Field(default=None, repr=False)  # None when a results file was scored
    search: SearchSettings | None = Field(default=None, repr=False)
    route: Route | None = None  # how the scored hits were fetched
    cross_checked: CrossChecked | None = None
    searched_depth: int | None = None

    @property
    def metrics(self) -> list[Metric]:
        return [Metric.parse(name) for name in self.scores]

    @property
    def headline(self) -> Metric:
        return self.metrics[0]

    @property
    def from_engine(self) -> bool:
        """Whether it searched a cluster, and so records the request and the index."""
        return bool(self.target and self.search and self.route != "function")

    @property
    def scale(self) -> GradeScale:
        return GradeScale(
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


class Run(RunSummary, NotebookMethods):
    findings: list[Finding] = []
    failures: dict[str, Failure] = {}
    # Judged relevant documents that the target lacks; None when that was not checked.
    missing_documents: list[str] | None = None
    # The summary fields of hits, by document id.
    documents: dict[str, Summary] = {}
    # On several shards, a digest of the searched text of some hits, by document id. Copies share one.
    digests: dict[str, str] = {}
    queries: dict[str, QueryResult]

    @model_validator(mode="after")
    def _has_empty_share(self) -> Self:
        """Here, because a stored run may lack it."""
        if self.empty_share is None:
            self.empty_share = mean([not query.hits for query in self.queries.values()])
        return self

    @model_validator(mode="after")
    def _is_incomplete_if_unmeasurable(self) -> Self:
        """Here, so that it also holds for a file that says otherwise."""
        if self.complete and self.queries and (found := self._why_unmeasurable()):
            self.unmeasurable, self.error = found
            self.complete = self.passed = False
        return self

    def _why_unmeasurable(self) -> tuple[Unmeasurable, str] | None:
        queries, threshold = self.queries.values(), self.scale.threshold
        if not any(query.hits for query in queries):
            return "no_hits", "No query has a hit. Check the request, and that the index holds the documents."
        if not self.evaluated:
            return None
        if self.missing_documents and (relevant := self.relevant_documents) and relevant <= {*self.missing_documents}:
            mend = "Check the index, and that the judgments use its ids."
            return "no_relevant_documents", f"None of the relevant documents is in the index. {mend}"
        grades = (grade for query in queries for grade in query.grades.values())
        # A graded metric earns from any grade above 0, and `judged` from any at all.
        binary = [metric.traits.measures_quality and not metric.traits.graded for metric in self.metrics]
        if any(binary) and not any(grade >= threshold for grade in grades):
            mend = "Check the grades, or lower relevant_rating_threshold."
            return "no_relevant_documents", f"No document is graded {threshold:g} or more, so none is relevant. {mend}"
        if self.headline.traits.graded and not any(max(one.grades.values(), default=0) > 0 for one in queries):
            return "no_relevant_documents", "No document is graded above 0, so none is relevant. Check the grades."
        return None

    @property
    def relevant_documents(self) -> set[str]:
        threshold = self.scale.threshold
        return {id_ for query in self.queries.values() for id_, grade in query.grades.items() if grade >= threshold}

    @property
    def ignored_size(self) -> bool:
        """Whether it holds hits that its request's `size` kept from users, as a run that records no route may."""
        depth = self.depth
        return not self.route and any(self._as_users_saw(one, depth).size != one.size for one in self.queries.values())

    @property
    def depth(self) -> int:
        """How many hits were asked for. A shorter list is all that there was."""
        ranks = (rank for query in self.queries.values() if query.expect for rank in query.expect.within.values())
        return self.searched_depth or max([*(metric.k for metric in self.metrics), *ranks])

    def failed_cases(self) -> list[Case]:
        """A query that failed has lost its judgments."""
        return [Case(id=id_, query=failure.text, tags=failure.tags) for id_, failure in self.failures.items()]

    def query_set(self, cases: list[Case] | None = None) -> QuerySet:
        """What it was measured against, or the same measures for other cases."""
        if cases is None:
            cases = [*(query.case(id_) for id_, query in self.queries.items()), *self.failed_cases()]
        return QuerySet.model_construct(
            name=self.name,
            cases=cases,
            metrics=list(self.scores),
            relevant_rating_threshold=self.relevant_rating_threshold,
            maximum_relevance=self.maximum_relevance,
            ignore_unlabeled=self.ignore_unlabeled,
            unknown_doc_rating=self.unknown_doc_rating,
            gate=self.gate,
        )

    def rankings(self) -> Rankings:
        """Its hits without their scores, as users saw them. Scoring them by `query_set()` gives the run again."""
        depth = self.depth
        return Rankings(
            {id_: self._as_users_saw(query, depth) for id_, query in self.queries.items()},
            self.failures,
            depth=depth,
            error=None if self.unmeasurable else self.error,
            findings=self.findings,
            created=self.created,
            target=self.target,
            search=self.search,
            route=self.route,
            cross_checked=self.cross_checked,
            missing_documents=self.missing_documents,
            documents=self.documents,
            digests=self.digests,
        )

    def _as_users_saw(self, query: QueryResult, depth: int) -> Ranking:
        """A run that records no route was searched to its full depth, whatever `size` its request had."""
        ranking, search = query.ranking(), self.search
        if self.route or search is None or not search.honours_size:
            return ranking
        holder = query if query.request is not None or query.template else search
        body = holder.template.source if holder.template else holder.request
        size = declared_size(body, query.params or {})
        return ranking if size is None or size >= depth else ranking.first(size)._replace(size=size)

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
        if not self.evaluated and self.queries and not self.failures:
            lines = [f"{count(self.total, 'query')} with no judgments, so no score"]
        if self.unmeasurable:
            lines.append(f"Could not measure: {self.error}")
        elif not self.complete:
            first = self.error or next((f"{id_}: {failure.reason}" for id_, failure in self.failures.items()), "")
            lines.append(f"Incomplete: {count(len(self.failures), 'query')} without a score. {first}")
        return "\n".join(map(printable, [*lines, *(broken.message for broken in self.broken_rules)]))

    # For `assert run.passed, run`, pytest prints the repr.
    __repr__ = __str__
