"""Cases, and what is measured on them."""

from collections import Counter
from pathlib import Path
from typing import Any, Self, Unpack

from pydantic import Field, model_validator

from rankcheck.findings import Finding
from rankcheck.scoring.metrics import DEFAULT_METRICS, GradeScale, Metric
from rankcheck.suite.arguments import QuerySetKeys
from rankcheck.suite.model.case import Case
from rankcheck.suite.rules import Gate, SuiteModel
from rankcheck.suite.values import Metrics
from rankcheck.wording import quoted, suggestion

# 2^grade must stay a finite number, also when summed over a large suite.
MAX_EXPONENTIAL_GRADE = 900


class Measures(SuiteModel):
    """What is measured, and what counts as good. A suite file writes these just as they are used."""

    metrics: Metrics = Field(default=list(DEFAULT_METRICS), min_length=1, description="The first is the headline.")
    relevant_rating_threshold: float = Field(default=1.0, description="The lowest grade that is relevant.")
    maximum_relevance: float | None = Field(default=None, description="For err. Default: the highest grade.")
    ignore_unlabeled: bool = Field(default=False, description="For es_precision: leave unjudged hits out.")
    unknown_doc_rating: float | None = Field(
        default=None, description="For dcg, err and es_ndcg: unjudged hits' grade."
    )
    gate: Gate = Field(default_factory=Gate, description="What fails a run or a comparison.")


class QuerySet(Measures):
    """What rankings are measured against, wherever they come from."""

    name: str = ""
    cases: list[Case] = Field(min_length=1, repr=False)
    findings: list[Finding] = Field(default=[], description="What was noticed while reading the files.")
    files: list[Path] = Field(default=[], repr=False, description="Those that it names. No output may replace one.")
    unused_params: dict[str, dict[str, Any]] = Field(
        default={}, exclude=True, repr=False, description="By case id, those that the suite's own search does not use."
    )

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
    def grades(self) -> set[float]:
        return set().union(*(case.ratings.values() for case in self.cases))

    @property
    def highest_grade(self) -> float:
        return max((max(case.ratings.values()) for case in self.cases if case.ratings), default=0.0)

    @property
    def scale(self) -> GradeScale:
        maximum = max(self.highest_grade, 0.0) if self.maximum_relevance is None else self.maximum_relevance
        return GradeScale(self.relevant_rating_threshold, maximum, self.ignore_unlabeled, self.unknown_doc_rating)

    def changed(self, **changes: Unpack[QuerySetKeys]) -> Self:
        """A checked copy."""
        return self.model_validate({**dict(self), **changes})

    def with_all_params(self) -> Self:
        """A copy for a function of the user's, which may read any column of the files."""
        return self._with_params({name for params in self.unused_params.values() for name in params})

    def _with_params(self, names: set[str]) -> Self:
        if all(names.isdisjoint(params) for params in self.unused_params.values()):
            return self
        cases = []
        for case in self.cases:
            restored = {name: value for name, value in self.unused_params.get(case.id, {}).items() if name in names}
            cases.append(case.model_copy(update={"params": restored | case.params}))
        return self.model_copy(update={"cases": cases})

    @model_validator(mode="after")
    def _check(self) -> Self:
        [(commonest, times)] = Counter(case.id for case in self.cases).most_common(1)
        if times > 1:
            raise ValueError(f"case id {quoted(commonest)} is used {times} times. Give each case its own.")
        judged = [case for case in self.cases if case.ratings] or self.cases
        if all(case.weight == 0 for case in judged):
            raise ValueError("every query that would be scored has the weight 0. Give some a higher one.")
        tags = {tag for case in self.cases for tag in case.tags}
        for tag in self.gate.tags.keys() - tags:
            raise ValueError(
                f"gate: no query has the tag {quoted(tag)}.{suggestion(tag, tags)} Mend or remove its rule."
            )
        if exponential := [metric for metric in self.all_metrics if metric.traits.exponential]:
            highest = self.highest_grade
            if max(highest, self.maximum_relevance or 0) > MAX_EXPONENTIAL_GRADE:
                raise ValueError(
                    f"{exponential[0]} raises 2 to each grade, so none may exceed {MAX_EXPONENTIAL_GRADE}. "
                    "Use ndcg, whose gain is linear."
                )
            if highest > self.scale.maximum and any(metric.traits.needs_maximum for metric in exponential):
                raise ValueError(f"maximum_relevance is below the highest grade, {highest:g}. Raise or remove it.")
        return self
