"""A `_rank_eval` response. Keys that we don't know are kept."""

import math
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from rankcheck.api.errors import deepest_cause

# The server writes "NaN" when there is nothing to average.
Score = Annotated[float | None, AfterValidator(lambda score: None if score is None or math.isnan(score) else score)]


class _Answer(BaseModel):
    model_config = ConfigDict(extra="allow", populate_by_name=True, defer_build=True)


class DocumentKey(_Answer):
    index: str = Field(alias="_index")
    id: str = Field(alias="_id")


class Hit(DocumentKey):
    score: float | None = Field(default=None, alias="_score")
    sort: list[Any] | None = None
    source: dict[str, Any] | None = Field(default=None, alias="_source")


class RatedHit(_Answer):
    hit: Hit
    rating: int | None = None


class ReciprocalRankDetails(_Answer):
    first_relevant: int
    """Counted from 1; -1 when no hit is relevant."""


class PrecisionDetails(_Answer):
    relevant_docs_retrieved: int
    docs_retrieved: int


class RecallDetails(_Answer):
    relevant_docs_retrieved: int
    relevant_docs: int


class DcgDetails(_Answer):
    dcg: Score
    ideal_dcg: Score = None
    normalized_dcg: Score = None
    unrated_docs: int


class ErrDetails(_Answer):
    unrated_docs: int


class MetricDetails(_Answer):
    """Only the requested metric's entry is set."""

    mean_reciprocal_rank: ReciprocalRankDetails | None = None
    precision: PrecisionDetails | None = None
    recall: RecallDetails | None = None
    dcg: DcgDetails | None = None
    expected_reciprocal_rank: ErrDetails | None = None


class QueryDetails(_Answer):
    metric_score: Score
    hits: list[RatedHit] = Field(default_factory=list)
    unrated_docs: list[DocumentKey] = Field(default_factory=list)
    metric_details: MetricDetails = Field(default_factory=MetricDetails)


class QueryFailure(_Answer):
    """`error` is as the server sent it; `type` and `reason` are those of its deepest cause."""

    error: Any

    @property
    def type(self) -> str:
        return deepest_cause(self.error).type

    @property
    def reason(self) -> str:
        return deepest_cause(self.error).reason

    def __str__(self) -> str:
        return str(deepest_cause(self.error))


class RankEvalResponse(_Answer):
    """`metric_score` is the mean over `details`. Failed queries are left out of it; if all failed, it is None."""

    metric_score: Score
    details: dict[str, QueryDetails] = {}
    failures: dict[str, QueryFailure] = {}

    @classmethod
    def model_validate(cls, obj: Any, **options: Any) -> Self:
        """Takes the answer's JSON as a dict, or the Elasticsearch client's response, which holds it as `body`."""
        return super().model_validate(getattr(obj, "body", obj), **options)

    @property
    def evaluated(self) -> int:
        return len(self.details)

    @property
    def total(self) -> int:
        return len(self.details.keys() | self.failures.keys())
