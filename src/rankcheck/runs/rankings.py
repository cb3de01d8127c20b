"""Hits and failures, not yet scored. A searcher, a results file and a stored run each give them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, Literal, NamedTuple

from rankcheck.errors import InputError
from rankcheck.findings import Finding
from rankcheck.runs.target import Stored, Target
from rankcheck.suite.model import QuerySet
from rankcheck.suite.search import SearchSettings
from rankcheck.wording import quoted

Route = Literal["rank_eval", "msearch", "function"]
Summary = dict[str, Any]  # a document's summary fields
DIGESTED_HITS = 10  # of each query that is sampled for `digests`


class Ranking(NamedTuple):
    """One query's hits, best first."""

    hits: list[str]
    scores: list[float | None]
    sorts: list[Any] | None = None  # the sort values, where the request has a `sort`
    hits_at: dict[int, list[str]] | None = None  # by k, for a request whose top hits depend on its size
    unstable: bool = False  # two searches ranked differently
    size: int | None = None  # the request's own `size`, where users see no more hits than that
    request: dict[str, Any] | None = None  # the body, where a function built it

    def first(self, hits: int) -> "Ranking":
        if len(self.hits) <= hits and not self.hits_at:
            return self
        return self._replace(
            hits=self.hits[:hits],
            scores=self.scores[:hits],
            sorts=self.sorts and self.sorts[:hits],
            hits_at=self.hits_at and {k: top[:hits] for k, top in self.hits_at.items()},
        )


class Failure(Stored):
    """A query without a score. `type` is the engine's, an exception's, or `not_measured` or `cross_check`."""

    type: str
    reason: str
    text: str | None = None
    tags: list[str] = []


class CrossChecked(Stored):
    """How many queries the server and the local reference both scored, and by which metric."""

    metric: str
    queries: int


@dataclass(frozen=True)
class Rankings:
    """By query id. A query that is in neither `queries` nor `failures` was not measured."""

    queries: Mapping[str, Ranking] = field(default_factory=dict)
    failures: Mapping[str, Failure] = field(default_factory=dict)
    depth: int | None = None  # how many hits were asked for; None if each list is all that there is
    error: str | None = None  # why searching stopped, if it did
    findings: Sequence[Finding] = ()
    created: datetime = field(default_factory=lambda: datetime.now(UTC))
    target: Target | None = None
    search: SearchSettings | None = None
    route: Route | None = None
    cross_checked: CrossChecked | None = None
    missing_documents: list[str] | None = None  # relevant ones that the target lacks; None if that was not checked
    documents: Mapping[str, Summary] = field(default_factory=dict)
    digests: Mapping[str, str] = field(default_factory=dict)

    def check_depth(self, query_set: QuerySet, name: str = "run") -> None:
        """Raises if scoring would take the end of a list that was cut for the end of the results."""
        by_depth = {metric.k: metric for metric in reversed(query_set.all_metrics)}
        for case in query_set.cases:
            if (ranking := self.queries.get(case.id)) is None:
                continue
            for k in (*by_depth, *(case.expect.within.values() if case.expect else ())):
                if ranking.hits_at and k not in ranking.hits_at:
                    sizes = " and ".join(map(str, sorted(ranking.hits_at)))
                    cause = f"was searched with k={sizes}, and its top hits depend on k (as under rescore or knn)"
                elif self.depth and self.depth <= len(ranking.hits) < k and not (ranking.hits_at or ranking.size):
                    cause = f"holds only the top {len(ranking.hits)} hits"
                else:
                    continue
                raise InputError(
                    f"The {name} cannot be scored on {by_depth.get(k) or f'an expect rule for rank {k}'}: "
                    f"query {quoted(case.id)} {cause}. Search again that deep, or keep to its own metrics."
                )
