"""The keys of a suite file. The JSON Schema for editors is made from these models."""

import json
import os
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from rankcheck.inputs.options import ROLES
from rankcheck.suite.model import Measures
from rankcheck.suite.rules import Expect, SuiteModel
from rankcheck.suite.search import SearchOptions, SearchTemplate
from rankcheck.suite.values import Names, Params, scalar, written_as
from rankcheck.wording import quoted, suggestion


def _body_or_file(value: object) -> object:
    if not (isinstance(value, Mapping | str | os.PathLike | SearchTemplate) or hasattr(value, "to_dict")):
        raise ValueError("give an object, or the name of a file.")
    return value


def _columns(value: object) -> object:
    """`null` says that there is no such column, and `params` may be a list."""
    if not isinstance(value, Mapping):
        return value
    for role in value.keys() - ROLES:
        mend = suggestion(str(role), ROLES) or f" Choose from {', '.join(ROLES)}."
        raise ValueError(f"{quoted(role)} is not a role of a column.{mend}")
    return {role: ",".join(map(str, name)) if isinstance(name, list) else name or "" for role, name in value.items()}


def _weight_column(value: object) -> object:
    if not (value is False or (value and isinstance(value, str))):
        raise ValueError("name the column of weights, or give false to count every query alike.")
    return value


def _file_or_texts(value: object) -> object:
    if not (isinstance(value, str) or (isinstance(value, list) and not any(isinstance(one, dict) for one in value))):
        raise ValueError("name a file, or list the queries' texts. Queries with more keys belong under `cases`.")
    return value


Name = Annotated[str, Field(min_length=1), BeforeValidator(scalar), written_as("string", "number")]
Body = Annotated[Any, BeforeValidator(_body_or_file), written_as("object", "string")]
Grade = Annotated[Any, written_as("number", "string", "null")]
Columns = Annotated[
    dict[str, str], BeforeValidator(_columns), written_as("object", propertyNames={"enum": list(ROLES)})
]
WeightColumn = Annotated[str | Literal[False], BeforeValidator(_weight_column)]
Queries = Annotated[str | list[str], BeforeValidator(_file_or_texts), written_as("string", "array")]


class InlineCase(SuiteModel):
    """One query, written in the suite file."""

    id: Name | None = Field(default=None, description="Default: the query's text.")
    query: Name | None = Field(default=None, description="The text that fills {{query}}.")
    ratings: dict[Annotated[str, BeforeValidator(scalar)], Grade] = Field(default={}, description="Document id: grade.")
    weight: float | None = Field(default=None, ge=0, description="How much it counts in the means. Default: 1.")
    tags: Names = Field(default=[], description="Groups to report and gate by.")
    params: Params = Field(default={}, description="Values for the other placeholders.")
    request: Body | None = Field(default=None, description="A search body for this case alone.")
    template: Body | None = Field(default=None, description="A template for this case alone.")
    expect: Expect | None = Field(default=None, description="Documents that must, or must not, be found.")

    @model_validator(mode="after")
    def _is_named(self) -> Self:
        if not (self.id or self.query):
            raise ValueError("a case needs a query or an id. Add one.")
        return self


class CaseKeys(SuiteModel):
    """The keys that say how a suite's files are read, and the cases beside them."""

    labels: dict[str, float | None] = Field(default={}, description="Word grade: its number, or null for unjudged.")
    columns: Columns = Field(default={}, description="Role: the column or key that has it, such as document: sku.")
    weight: WeightColumn | None = Field(default=None, description="The column that weighs each query, or false.")
    cases: list[InlineCase] = Field(default=[], description="Queries written here, beside or instead of judgments.")


class SuiteFile(Measures, SearchOptions, CaseKeys):
    """A rankcheck suite. Paths are relative to this file."""

    editor_schema: str | None = Field(default=None, validation_alias="$schema", description="For editors only.")
    name: Name | None = Field(default=None, description="Default: the file's name without its suffix.")
    index: Names = Field(default=[], description="The index, alias, data stream or pattern to search.")
    judgments: Names = Field(default=[], description="One file or a list. A later file overrides an earlier one.")
    queries: Queries | None = Field(default=None, description="A list or log of queries, or the judgments' texts.")
    request: Body | None = Field(default=None, description="The search body with {{query}} in it, or its file.")
    template: Body | None = Field(default=None, description="A mustache template: inline, a file, or {id: stored}.")


def schema_text() -> str:
    """The content of suite.schema.json."""
    schema = {"$schema": "https://json-schema.org/draft/2020-12/schema", **SuiteFile.model_json_schema()}
    schema["$defs"]["Expect"]["properties"]["absent"]["items"] = {"type": ["string", "number"]}
    return json.dumps(schema, indent=2, sort_keys=True) + "\n"
