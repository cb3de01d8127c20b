"""The keys of a suite file. The JSON Schema for editors is made from these models."""

import json
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, GetPydanticSchema, model_validator

from rankcheck.scoring.metrics import DEFAULT_METRICS
from rankcheck.suite.rules import Expect, Gate, MetricName, SuiteModel


def _written_as(*types: str, **more: Any) -> Any:
    """Tells an editor what a file may hold where that is looser than the checked value."""
    return GetPydanticSchema(get_pydantic_json_schema=lambda *_: {"type": list(types), **more})


def _body_or_file(value: Any) -> Any:
    if not isinstance(value, dict | str):
        raise ValueError("give an object, or the name of a file.")
    return value


_one_or_many = BeforeValidator(lambda value: [value] if isinstance(value, str) else value)

Name = Annotated[str, Field(min_length=1), _written_as("string", "number")]
Names = Annotated[list[str], _one_or_many, _written_as("array", "string", items={"type": ["string", "number"]})]
Metrics = Annotated[list[MetricName], _one_or_many, _written_as("array", "string", items={"type": "string"})]
Body = Annotated[Any, BeforeValidator(_body_or_file), _written_as("object", "string")]
Grade = Annotated[Any, _written_as("number", "string", "null")]


class InlineCase(SuiteModel):
    """One query, written in the suite file."""

    id: Name | None = Field(default=None, description="Default: the query's text.")
    query: Name | None = Field(default=None, description="The text that fills {{query}}.")
    ratings: dict[str, Grade] = Field(default={}, description="Document id: grade.")
    tags: Names = Field(default=[], description="Groups to report and gate by.")
    params: dict[str, Any] = Field(default={}, description="Values for the other placeholders.")
    request: Body | None = Field(default=None, description="A search body for this case alone.")
    template: Body | None = Field(default=None, description="A template for this case alone.")
    expect: Expect | None = Field(default=None, description="Documents that must, or must not, be found.")

    @model_validator(mode="after")
    def _is_named(self) -> Self:
        if not (self.id or self.query):
            raise ValueError("a case needs a query or an id. Add one.")
        return self


class SuiteFile(SuiteModel):
    """A rankcheck suite. Paths are relative to this file."""

    editor_schema: str | None = Field(default=None, validation_alias="$schema", description="For editors only.")
    name: Name | None = Field(default=None, description="Default: the file's name without its suffix.")
    index: Names = Field(default=[], description="The index, alias, data stream or pattern to search.")
    judgments: Names = Field(default=[], description="One file or a list. A later file overrides an earlier one.")
    queries: str | None = Field(default=None, description="A file of query texts, where the judgments lack them.")
    labels: dict[str, float | None] = Field(default={}, description="Word grade: its number, or null for unjudged.")
    cases: list[InlineCase] = Field(default=[], description="Queries written here, beside or instead of judgments.")
    request: Body | None = Field(default=None, description="The search body with {{query}} in it, or its file.")
    template: Body | None = Field(default=None, description="A mustache template: inline, a file, or {id: stored}.")
    search_type: Literal["query_then_fetch", "dfs_query_then_fetch"] | None = Field(
        default=None, description="dfs_query_then_fetch scores alike on any number of shards."
    )
    id_field: str | None = Field(default=None, description="The source field that the judgments use in place of _id.")
    summary_fields: Names = Field(default=[], description="Source fields to show beside each hit.")
    metrics: Metrics = Field(default=list(DEFAULT_METRICS), min_length=1, description="The first is the headline.")
    relevant_rating_threshold: float = Field(default=1.0, description="The lowest grade that is relevant.")
    maximum_relevance: float | None = Field(default=None, description="For err. Default: the highest grade.")
    ignore_unlabeled: bool = Field(default=False, description="For es_precision: leave unjudged hits out.")
    unknown_doc_rating: float | None = Field(
        default=None, description="For dcg, err and es_ndcg: unjudged hits' grade."
    )
    gate: Gate = Field(default_factory=Gate, description="What fails a run or a comparison.")


def schema_text() -> str:
    """The content of suite.schema.json."""
    schema = {"$schema": "https://json-schema.org/draft/2020-12/schema", **SuiteFile.model_json_schema()}
    schema["$defs"]["Expect"]["properties"]["absent"]["items"] = {"type": ["string", "number"]}
    return json.dumps(schema, indent=2, sort_keys=True) + "\n"
