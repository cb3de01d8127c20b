"""A suite in memory, with every file that it names already read."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from rankcheck.files import StrPath
from rankcheck.findings import Finding
from rankcheck.scoring.metrics import DEFAULT_METRICS, EXPONENTIAL_METRICS, Metric, Scale
from rankcheck.suite.rules import Expect, Gate, MetricName, SuiteModel
from rankcheck.wording import quoted, suggestion

# 2^grade must stay a finite number, also when summed over a large suite.
MAX_EXPONENTIAL_GRADE = 900


class SearchTemplate(SuiteModel):
    """A mustache template: its `source`, or the `id` of a script stored on the cluster."""

    source: str | dict[str, Any] | None = None
    id: str | None = None

    @model_validator(mode="after")
    def _one_of_them(self) -> Self:
        if (self.source is None) == (self.id is None):
            raise ValueError("a template has either a source or the id of a stored script.")
        return self


class Case(SuiteModel):
    """One query. Its `query` text and its `params` fill the placeholders of the request."""

    id: str = Field(min_length=1)
    query: str | None = None
    ratings: dict[str, float] = Field(default={}, description="Document id: grade.")
    tags: list[str] = []
    params: dict[str, Any] = {}
    request: dict[str, Any] | None = Field(default=None, description="A search body for this case alone.")
    template: SearchTemplate | None = Field(default=None, description="A template for this case alone.")
    expect: Expect | None = None


class Yardstick(SuiteModel):
    """What rankings are measured against, wherever they come from."""

    name: str = ""
    cases: list[Case] = Field(min_length=1, repr=False)
    metrics: list[MetricName] = Field(default=list(DEFAULT_METRICS), min_length=1)
    relevant_rating_threshold: float = 1.0
    maximum_relevance: float | None = None
    ignore_unlabeled: bool = False
    unknown_doc_rating: float | None = None
    gate: Gate = Field(default_factory=Gate)
    findings: list[Finding] = Field(default=[], description="What was noticed while reading the files.")
    files: list[Path] = Field(default=[], repr=False, description="Those that it names. No output may replace one.")

    @property
    def all_metrics(self) -> list[Metric]:
        """The headline first, and with them any that the gate names."""
        names = [*self.metrics, *(metric for _, metric, _ in self.gate.floors)]
        return [Metric.parse(name) for name in dict.fromkeys(names)]

    @property
    def depths(self) -> list[int]:
        """Each number of hits that a metric or an `expect` rule looks at, the largest first."""
        ranks = {rank for case in self.cases if case.expect for rank in case.expect.within.values()}
        return sorted({metric.k for metric in self.all_metrics} | ranks, reverse=True)

    @property
    def depth(self) -> int:
        return self.depths[0]

    @property
    def relevant_documents(self) -> set[str]:
        threshold = self.relevant_rating_threshold
        return {id_ for case in self.cases for id_, grade in case.ratings.items() if grade >= threshold}

    @property
    def highest_grade(self) -> float:
        return max((max(case.ratings.values()) for case in self.cases if case.ratings), default=0.0)

    @property
    def scale(self) -> Scale:
        maximum = max(self.highest_grade, 0.0) if self.maximum_relevance is None else self.maximum_relevance
        return Scale(self.relevant_rating_threshold, maximum, self.ignore_unlabeled, self.unknown_doc_rating)

    def changed(self, **changes: Any) -> Self:
        """A checked copy, such as `suite.changed(index="products-v2")`."""
        return type(self)(**{**dict(self), **changes})

    @model_validator(mode="after")
    def _check(self) -> Self:
        [(commonest, times)] = Counter(case.id for case in self.cases).most_common(1)
        if times > 1:
            raise ValueError(f"case id {quoted(commonest)} is used {times} times. Give each case its own.")
        tags = {tag for case in self.cases for tag in case.tags}
        for tag in self.gate.tags.keys() - tags:
            raise ValueError(
                f"gate: no query has the tag {quoted(tag)}.{suggestion(tag, tags)} Mend or remove its rule."
            )
        if exponential := [metric for metric in self.all_metrics if metric.name in EXPONENTIAL_METRICS]:
            highest = self.highest_grade
            if max(highest, self.maximum_relevance or 0) > MAX_EXPONENTIAL_GRADE:
                raise ValueError(
                    f"{exponential[0]} raises 2 to each grade, so none may exceed {MAX_EXPONENTIAL_GRADE}. "
                    "Use ndcg, whose gain is linear."
                )
            if highest > self.scale.maximum and any(metric.name == "err" for metric in exponential):
                raise ValueError(f"maximum_relevance is below the highest grade, {highest:g}. Raise or remove it.")
        return self


class Suite(Yardstick):
    """A yardstick, and the search to measure with it."""

    index: str = Field(min_length=1)
    request: dict[str, Any] | None = None
    template: SearchTemplate | None = None
    search_type: Literal["query_then_fetch", "dfs_query_then_fetch"] | None = None
    id_field: str | None = None
    summary_fields: list[str] = []
    verbatim: bool = Field(default=False, description="The cases' own requests hold no placeholders: braces are text.")
    rated_indices: list[str] = Field(default=[], description="The `_index` values of a plain `_rank_eval` body.")

    @classmethod
    def load(cls, path: StrPath, *, index: str | None = None, metrics: Sequence[str] | None = None) -> "Suite":
        """Read a suite file, a plain `_rank_eval` body or a Dev Tools snippet. The options override the file."""
        from rankcheck.suite.loading import load_suite

        return load_suite(path, index=index, metrics=metrics)

    @model_validator(mode="after")
    def _check_search(self) -> Self:
        if not self.index.strip(" ,"):
            raise ValueError("index is blank, which would search every index. Name one.")
        if self.request is not None and self.template:
            raise ValueError("there is both a request and a template. Keep one.")
        for case in self.cases:
            if case.request is not None and case.template:
                raise ValueError(f"case {quoted(case.id)} has both a request and a template. Keep one.")
            if self.request is None and case.request is None and not (self.template or case.template):
                raise ValueError(f"nothing says how to search for case {quoted(case.id)}. Add a request or a template.")
        return self
