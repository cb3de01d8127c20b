"""The rules that a suite sets: its gate, and what single cases expect."""

from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from rankcheck.scoring.metrics import MAX_K, Metric

MetricName = Annotated[str, AfterValidator(lambda text: str(Metric.parse(text)))]


class SuiteModel(BaseModel):
    """Something a user writes: an unknown key is a mistake, and a numeric id is text."""

    model_config = ConfigDict(
        extra="forbid",
        coerce_numbers_to_str=True,
        allow_inf_nan=False,
        validate_assignment=True,
        defer_build=True,
    )


class Expect(SuiteModel):
    within: dict[str, Annotated[int, Field(ge=1, le=MAX_K)]] = Field(
        default={}, description="Document id: the worst rank that it may have."
    )
    absent: list[str] = Field(default=[], description="Documents that must not be among the hits.")


class TagGate(SuiteModel):
    max_drop: float | None = Field(default=None, ge=0, description="The largest fall allowed on this tag's queries.")
    at_least: dict[MetricName, float] = Field(default={}, description="Metric: its floor on this tag's queries.")


class Gate(SuiteModel):
    max_drop: float = Field(default=0.02, ge=0, description="A larger fall of any metric fails.")
    min_drop: float = Field(default=0.005, ge=0, description="A larger fall fails if it is significant.")
    significance: float = Field(default=0.05, gt=0, lt=1, description="The level of the permutation test.")
    max_missing: float = Field(default=0.02, ge=0, le=1, description="The share of relevant documents that may go.")
    max_newly_empty: float = Field(default=0.01, ge=0, le=1, description="The share of queries that may lose all hits.")
    max_tag_loss: float | None = Field(
        default=0.5, gt=0, le=1, description="A tag of five or more queries fails on losing this share of its score."
    )
    min_paired: float = Field(
        default=0.5, ge=0, le=1, description="The share of the baseline's queries to compare. Lower it for a subset."
    )
    min_overlap: float | None = Field(
        default=None, ge=0, le=1, description="The share of the top k that must stay. With no judgments: 0.9."
    )
    max_first_hit_changed: float | None = Field(
        default=None, ge=0, le=1, description="The share of first hits that may change. With no judgments: 0.2."
    )
    at_least: dict[MetricName, float] = Field(default={}, description="Metric: its floor, with or without a baseline.")
    tags: dict[str, TagGate] = Field(default={}, description="Tag: rules for the queries that carry it.")

    @property
    def floors(self) -> list[tuple[str | None, str, float]]:
        """Each floor as tag, metric and value. The tag is None for the whole suite."""
        by_tag = [(None, self.at_least), *((tag, rules.at_least) for tag, rules in self.tags.items())]
        return [(tag, metric, floor) for tag, floors in by_tag for metric, floor in floors.items()]
