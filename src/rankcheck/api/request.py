"""A `_rank_eval` request. It refuses what the server would quietly mangle, and never rewrites anything."""

import re
from collections import Counter
from collections.abc import Hashable
from typing import Any, Literal, Self, TypeVar

from pydantic import (
    Field,
    ValidationError,
    ValidationInfo,
    ValidatorFunctionWrapHandler,
    field_validator,
    model_validator,
)
from pydantic_core import to_json

from rankcheck.api.metrics import METRIC_BY_KEY, AnyMetric, MeanReciprocalRank, WireModel
from rankcheck.querydsl.bodies import FORBIDDEN_KEYS, body_problem
from rankcheck.querydsl.mustache import missing_parameters, template_text
from rankcheck.wording import quoted

SearchType = Literal["query_then_fetch", "dfs_query_then_fetch"]

_URL_OPTIONS = {"search_type", "ignore_unavailable", "allow_no_indices", "expand_wildcards", "filter_path"}
_NO_STORED_FIELDS = re.compile(r'"stored_fields"\s*:\s*\[?\s*"_none_"')

T = TypeVar("T", bound=Hashable)


def _repeated(items: list[T]) -> T | None:
    return None if len(set(items)) == len(items) else Counter(items).most_common(1)[0][0]


class RatedDocument(WireModel):
    """`index` must be the concrete index that holds the document: a rating for an alias matches no hit."""

    index: str = Field(min_length=1, validation_alias="_index", serialization_alias="_index")
    id: str = Field(min_length=1, validation_alias="_id", serialization_alias="_id")
    rating: int = Field(ge=-(2**31), lt=2**31)

    @field_validator("rating", mode="before")
    @classmethod
    def _whole(cls, rating: Any, info: ValidationInfo) -> Any:
        if isinstance(rating, float) and not rating.is_integer():
            raise ValueError(
                f"document {quoted(info.data.get('id'))} is rated {rating}, and the server would cut off the fraction. "
                "Use whole numbers here, or a Suite, which takes any grade."
            )
        return rating


class RatedRequest(WireModel):
    """One query: a search body, or a template with its parameters, and the ratings to score it by."""

    id: str = Field(min_length=1)
    request: dict[str, Any] | None = None
    template_id: str | None = None
    params: dict[str, Any] | None = None
    summary_fields: list[str] | None = None
    ratings: list[RatedDocument]

    @field_validator("ratings", mode="wrap")
    @classmethod
    def _name_the_request(cls, ratings: Any, validate: ValidatorFunctionWrapHandler, info: ValidationInfo) -> Any:
        try:
            return validate(ratings)
        except ValidationError as error:
            first = error.errors()[0]
            place = ".".join(map(str, ("ratings", *first["loc"])))
            cause = first["msg"].removeprefix("Value error, ")
            raise ValueError(f"request {quoted(info.data.get('id'))}, {place}: {cause}") from None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if problem := self._problem():
            raise ValueError(f"request {quoted(self.id)}: {problem}")
        return self

    def _problem(self) -> str | None:
        if twice := _repeated([(rating.index, rating.id) for rating in self.ratings]):
            return f"document {quoted(twice[1])} is rated twice. Keep one."
        if (self.request is None) == (self.template_id is None):
            return "give either request or template_id."
        if self.request is None:
            return None if self.params else "a template needs at least one entry in params."
        if self.params:
            return "params fill a template, and this has a direct request. Remove them, or use template_id."
        if key := next((key for key in FORBIDDEN_KEYS if self.request.get(key, False) is not False), None):
            return f"_rank_eval does not allow {quoted(key)} in a search body. Remove it."
        return body_problem(self.request)


class Template(WireModel):
    """A mustache template under a name: its `source`, or the `stored_id` of a script on the cluster."""

    id: str = Field(min_length=1)
    source: str | dict[str, Any] | None = None
    stored_id: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_wire(cls, data: Any) -> Any:
        if not (isinstance(data, dict) and isinstance(script := data.get("template"), dict)):
            return data
        names = {"inline": "source", "id": "stored_id"}
        outer = {key: value for key, value in data.items() if key != "template"}
        return outer | {
            names.get(key, key): value for key, value in script.items() if (key, value) != ("lang", "mustache")
        }

    @model_validator(mode="after")
    def _check(self) -> Self:
        if (self.source is None) == (self.stored_id is None):
            raise ValueError(f"template {quoted(self.id)}: give either source or stored_id.")
        if self.source and _NO_STORED_FIELDS.search(template_text(self.source)):
            raise ValueError(f"template {quoted(self.id)}: {body_problem({'stored_fields': '_none_'})}")
        return self

    def to_body(self) -> dict[str, Any]:
        return {"id": self.id, "template": {"id": self.stored_id} if self.source is None else {"source": self.source}}


class RankEvalRequest(WireModel):
    """A whole call: `to_body()` is its JSON, and `to_params()` its URL options."""

    requests: list[RatedRequest] = Field(min_length=1)
    metric: AnyMetric = Field(default_factory=MeanReciprocalRank)
    templates: list[Template] = []
    max_concurrent_searches: int | None = Field(default=None, ge=1)

    search_type: SearchType | None = None
    ignore_unavailable: bool | None = None
    allow_no_indices: bool | None = None
    expand_wildcards: str | list[str] | None = None
    # Any other filter drops whole queries from the answer, or what the cross-check reads.
    filter_path: Literal["-details.*.unrated_docs"] | None = None

    @field_validator("metric", mode="before")
    @classmethod
    def _metric_from_wire(cls, metric: Any) -> Any:
        if not isinstance(metric, dict):
            return metric
        if len(metric) != 1 or not metric.keys() <= METRIC_BY_KEY.keys():
            raise ValueError(f"name exactly one of {', '.join(METRIC_BY_KEY)}.")
        [(key, options)] = metric.items()
        return METRIC_BY_KEY[key].model_validate(options)

    @model_validator(mode="after")
    def _check(self) -> Self:
        for kind, items in (("request", self.requests), ("template", self.templates)):
            if twice := _repeated([item.id for item in items]):
                raise ValueError(f"{kind} id {quoted(twice)} is used twice, and the server would keep one. Rename one.")
        sources = {template.id: template_text(template.source or "") for template in self.templates}
        for item in self.requests:
            if item.template_id is None:
                continue
            if item.template_id not in sources:
                raise ValueError(f"request {quoted(item.id)}: add {quoted(item.template_id)} to templates.")
            if missing := missing_parameters(sources[item.template_id], item.params or {}):
                raise ValueError(f"request {quoted(item.id)}: its template needs {quoted(missing[0])} in params.")
        return self

    def to_body(self) -> dict[str, Any]:
        return self.model_dump(mode="json", include={"requests"}, by_alias=True, exclude_none=True) | self._options()

    def to_json(self) -> bytes:
        """`to_body()` as JSON, without building it in Python first."""
        requests = self.__pydantic_serializer__.to_json(self, include={"requests"}, by_alias=True, exclude_none=True)
        return requests.removesuffix(b"}") + b"," + to_json(self._options()).removeprefix(b"{")

    def _options(self) -> dict[str, Any]:
        options: dict[str, Any] = {"metric": self.metric.to_body()}
        if self.templates:
            options["templates"] = [template.to_body() for template in self.templates]
        if self.max_concurrent_searches:
            options["max_concurrent_searches"] = self.max_concurrent_searches
        return options

    def to_params(self) -> dict[str, str]:
        options = self.model_dump(include=_URL_OPTIONS, exclude_none=True)
        return {
            name: ",".join(value) if isinstance(value, list) else str(value).lower() for name, value in options.items()
        }
