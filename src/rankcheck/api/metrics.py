"""The five metrics that the server can compute."""

from typing import Any, ClassVar

from pydantic import BaseModel, ConfigDict, Field


class WireModel(BaseModel):
    """Something we send: an unknown key is a mistake."""

    model_config = ConfigDict(extra="forbid", frozen=True, populate_by_name=True, defer_build=True)


class _Metric(WireModel):
    key: ClassVar[str]

    k: int = Field(default=10, ge=1)

    def to_body(self) -> dict[str, Any]:
        return {self.key: self.model_dump(exclude_none=True)}


class BinaryMetric(_Metric):
    """A document is relevant when it is rated at or above the threshold."""

    relevant_rating_threshold: int = Field(default=1, ge=0)


class MeanReciprocalRank(BinaryMetric):
    """1 / the rank of the first relevant hit, or 0."""

    key = "mean_reciprocal_rank"


class Precision(BinaryMetric):
    """Relevant hits / hits returned, or / rated hits with `ignore_unlabeled`."""

    key = "precision"

    ignore_unlabeled: bool = False


class Recall(BinaryMetric):
    """Relevant hits / relevant ratings."""

    key = "recall"


class DiscountedCumulativeGain(_Metric):
    """The sum of (2^rating - 1) / log2(rank + 1); with `normalize`, over that of the best list of the same length."""

    key = "dcg"

    normalize: bool = False
    unknown_doc_rating: int | None = None


class ExpectedReciprocalRank(_Metric):
    """The expected 1 / rank at which a reader stops, satisfied with chance (2^rating - 1) / 2^maximum_relevance."""

    key = "expected_reciprocal_rank"

    maximum_relevance: int
    unknown_doc_rating: int | None = None


AnyMetric = MeanReciprocalRank | Precision | Recall | DiscountedCumulativeGain | ExpectedReciprocalRank

METRIC_BY_KEY: dict[str, type[AnyMetric]] = {metric.key: metric for metric in AnyMetric.__args__}
