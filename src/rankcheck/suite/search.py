"""How a suite's queries are searched. The suite, its file and a stored run all take their keys from here."""

import re
from typing import Any, Self

from pydantic import Field, model_validator

from rankcheck.api.request import SearchType
from rankcheck.querydsl.mustache import template_text
from rankcheck.querydsl.placeholders import placeholders
from rankcheck.suite.rules import SuiteModel
from rankcheck.suite.values import Names

_MUSTACHE_NAME = re.compile(r"(?:\{\{#(?:toJson|join)[^}]*\}\}\s*|\{\{[{#^/&\s]*)([\w-]+)", re.IGNORECASE)


class SearchTemplate(SuiteModel):
    """A mustache template: its `source`, or the `id` of a script stored on the cluster."""

    source: str | dict[str, Any] | None = None
    id: str | None = None

    @model_validator(mode="after")
    def _one_of_them(self) -> Self:
        if (self.source is None) == (self.id is None):
            raise ValueError("a template has either a source or the id of a stored script.")
        return self


class SearchOptions(SuiteModel):
    """The settings that a suite file writes just as they are used."""

    search_type: SearchType | None = Field(
        default=None, description="dfs_query_then_fetch scores alike on any number of shards."
    )
    routing: str | None = Field(default=None, description="As _search takes it, with placeholders.")
    preference: str | None = Field(default=None, description="As _search takes it, with placeholders.")
    id_field: str | None = Field(default=None, description="The source field that the judgments use in place of _id.")
    distinct: bool = Field(
        default=False, description="With id_field: fetch the body's size, and score each id's first hit."
    )
    summary_fields: Names = Field(default=[], description="Source fields to show beside each hit.")


class SearchSettings(SearchOptions):
    request: dict[str, Any] | None = None
    template: SearchTemplate | None = None
    verbatim: bool = Field(default=False, description="The cases' own requests hold no placeholders: braces are text.")
    function: str | None = Field(default=None, description="The name of the function that built or ran each search.")

    @property
    def placeholder_names(self) -> set[str]:
        """The parameters that it is known to fill in."""
        names = placeholders([self.request, self.routing, self.preference])
        if self.template and self.template.source:
            names.update(_MUSTACHE_NAME.findall(template_text(self.template.source)))
        return names - {"query"}

    @property
    def honours_size(self) -> bool:
        """A plain `_rank_eval` body keeps the server's way, in which k replaces the body's `size`."""
        return not self.verbatim or self.function is not None
