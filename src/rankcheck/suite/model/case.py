"""One query, with its judgments."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import BeforeValidator, Field, model_validator

from rankcheck.suite.arguments import RequestSource, TemplateSource
from rankcheck.suite.rules import Expect, SuiteModel
from rankcheck.suite.search import SearchTemplate
from rankcheck.suite.values import Names, Params, Ratings, scalar


def _request(written: object) -> object:
    from rankcheck.inputs.loading import request_from

    return request_from(written)


def _template(written: object) -> object:
    from rankcheck.inputs.loading import template_from

    return template_from(written)


RequestField = Annotated[dict[str, Any], BeforeValidator(_request)]
TemplateField = Annotated[SearchTemplate, BeforeValidator(_template)]


class Case(SuiteModel):
    """One query. Its `query` text and its `params` fill the placeholders of the request."""

    id: str = Field(min_length=1, description="Default: the query's text.")
    query: str | None = None
    ratings: Ratings = Field(default_factory=dict, description="Document id: grade.")
    weight: float | None = Field(default=None, ge=0, description="How much it counts in the means. Default: 1.")
    tags: Names = Field(default_factory=list)
    params: Params = Field(default_factory=dict)
    request: RequestField | None = Field(default=None, description="A search body for this case alone.")
    template: TemplateField | None = Field(default=None, description="A template for this case alone.")
    expect: Expect | None = None

    if TYPE_CHECKING:

        def __init__(
            self,
            *,
            id: str | int | None = None,
            query: str | None = None,
            ratings: Mapping[Any, float | None] = ...,
            weight: float | None = None,
            tags: str | Iterable[str] = ...,
            params: Mapping[str, object] = ...,
            request: RequestSource | None = None,
            template: TemplateSource | None = None,
            expect: Expect | Mapping[str, Any] | None = None,
        ) -> None: ...

    @model_validator(mode="before")
    @classmethod
    def _default_id(cls, fields: object) -> object:
        if not isinstance(fields, dict) or type(fields.get("id")) is str:
            return fields
        if fields.get("id") is None and not fields.get("query"):
            raise ValueError("a case needs a query or an id. Add one.")
        return fields | {"id": fields["query"] if fields.get("id") is None else scalar(fields["id"])}

    @property
    def placeholder_values(self) -> dict[str, Any]:
        return self.params if self.query is None else {"query": self.query, **self.params}
