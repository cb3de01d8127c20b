"""A query set, and the search to measure with it."""

from collections.abc import Callable, Sequence
from typing import Annotated, Any, Self, Unpack

from pydantic import BeforeValidator, ConfigDict, Field, model_validator

from rankcheck.files import StrPath
from rankcheck.suite.arguments import SuiteKeys
from rankcheck.suite.model.builder import RequestBuilder, function_name
from rankcheck.suite.model.case import Case, RequestField, TemplateField
from rankcheck.suite.model.query_set import QuerySet
from rankcheck.suite.search import SearchSettings
from rankcheck.wording import quoted

# The keys that the loader turns into cases.
CASE_SOURCES = frozenset({"judgments", "queries", "labels", "columns", "weight"})


def _one_target(index: object) -> object:
    return ",".join(map(str, index)) if isinstance(index, list | tuple) else index


class Suite(QuerySet, SearchSettings):
    """A query set, and the search to measure with it."""

    model_config = ConfigDict(arbitrary_types_allowed=True)

    index: Annotated[str, BeforeValidator(_one_target)] = ""
    request: RequestField | None = None
    template: TemplateField | None = None
    rated_indices: list[str] = Field(default=[], description="The `_index` values of a plain `_rank_eval` body.")
    builder: RequestBuilder | None = Field(default=None, exclude=True, repr=False)
    read_from: dict[str, Any] = Field(default={}, exclude=True, repr=False, description="What its cases were made of.")

    def __init__(self, **keys: Unpack[SuiteKeys]) -> None:
        """Takes the keys of a suite file. `judgments` and `queries` may also be open files or DataFrames."""
        fields = {key: value for key, value in keys.items() if value is not None}
        if fields.keys() & CASE_SOURCES:
            from rankcheck.inputs.loading import fields_from_arguments

            fields = fields_from_arguments(fields)
        elif findings := getattr(fields.get("cases"), "findings", None):
            fields.setdefault("findings", findings)
        super().__init__(**fields)

    def changed(self, **changes: Unpack[SuiteKeys]) -> Self:
        """A checked copy, such as `suite.changed(index="products-v2")`.

        New `cases` replace them all. New `judgments`, `queries`, `labels`, `columns` or `weight` read the files again.
        """
        kept = dict(self)
        if changes.keys() & CASE_SOURCES:
            kept |= self.read_from
        elif "cases" in changes:
            kept["read_from"] = {}
        suite = type(self)(**{**kept, **changes})
        return suite._with_params(suite.placeholder_names)

    @classmethod
    def load(cls, path: StrPath, *, index: str | None = None, metrics: Sequence[str] | None = None) -> "Suite":
        """Read a suite file, a plain `_rank_eval` body or a Dev Tools snippet. The options override the file."""
        from rankcheck.inputs.loading import load_suite

        return load_suite(path, index=index, metrics=metrics)

    @property
    def search(self) -> SearchSettings:
        return SearchSettings(**{name: getattr(self, name) for name in SearchSettings.model_fields})

    def with_request(self, function: Callable[[Case], object] | None) -> Self:
        """A copy in which this function builds each case's body. None leaves the suite as it is."""
        if function is None:
            return self
        settings = {"request": None, "template": None, "verbatim": True, "function": function_name(function)}
        return self.with_all_params().model_copy(update={"builder": RequestBuilder(function), **settings})

    def search_problem(self) -> str | None:
        """Why a cluster cannot be searched for it. An application's own search function needs none of this."""
        if not self.index.strip(" ,"):
            return "no index is named, and a blank one would search every index. Name one."
        if self.request is None and not (self.template or self.builder):
            for case in self.cases:
                if case.request is None and not case.template:
                    return f"nothing says how to search for case {quoted(case.id)}. Add a request or a template."
        return None

    @model_validator(mode="after")
    def _check_search(self) -> Self:
        if self.request is not None and self.template:
            raise ValueError("there is both a request and a template. Keep one.")
        if self.distinct and self.id_field in (None, "_id"):
            raise ValueError("distinct needs an id_field: the source field that holds each chunk's parent id.")
        for case in self.cases:
            if case.request is not None and case.template:
                raise ValueError(f"case {quoted(case.id)} has both a request and a template. Keep one.")
        return self
