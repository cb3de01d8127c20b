"""Turn each case into the search that is sent for it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import orjson

from rankcheck.api.bodies import body_problem
from rankcheck.api.causes import Cause
from rankcheck.api.mustache import template_text
from rankcheck.api.request import Template
from rankcheck.cluster.connection import Connection
from rankcheck.cluster.load import Progress, in_parallel
from rankcheck.cluster.target import if_allowed
from rankcheck.errors import InputError, RefusedError
from rankcheck.suite.model import Case, SearchTemplate, Suite
from rankcheck.suite.placeholders import (
    Filler,
    check_placeholders,
    filler,
    is_plain,
    placeholders,
    ranking_part,
    strings,
    values_of,
)
from rankcheck.wording import quoted


@dataclass(slots=True)
class CaseSearch:
    """A `body`; or, where the server will not render it for us, a `template`; or why there is neither."""

    case: Case
    body: dict[str, Any] | None = None
    template: Template | None = None
    failure: Cause | None = None


@dataclass
class Renderer:
    connection: Connection
    unread_templates: set[str] = field(default_factory=set)
    _sources: dict[str, SearchTemplate] = field(default_factory=dict)
    _plain: dict[str, tuple[set[str], Filler] | None] = field(default_factory=dict)
    _pipelines: dict[str, Any] = field(default_factory=dict)

    def render(self, suite: Suite, concurrency: int, progress: Progress) -> list[CaseSearch]:
        """Raises, before any search is sent, if one would have a hole in it or give false ranks."""
        suite = self._with_stored_sources(suite)
        if problems := check_placeholders(suite):
            raise InputError(*problems)
        shared = filler(ranking_part(suite.request or {}))
        searches, remote = [], []
        for case in suite.cases:
            search = CaseSearch(case)
            searches.append(search)
            if case.request is not None:
                body = ranking_part(case.request)
                search.body = body if suite.verbatim else filler(body)(values_of(case))
            elif template := case.template or suite.template:
                search.body = self._fill_plain(template, values_of(case))
                if search.body is None:
                    remote.append((search, template))
            else:
                search.body = shared(values_of(case))
        if remote:
            for done, _ in enumerate(in_parallel(lambda pair: self._render(*pair), remote, concurrency)):
                progress("Rendering templates", done, len(remote))
        for search in searches:
            if search.body is not None:
                search.body = self._ready(search.case, search.body)
        return searches

    def _with_stored_sources(self, suite: Suite) -> Suite:
        """A stored template that we may read is checked and filled like an inline one."""
        if not (suite.template or any(case.template for case in suite.cases)):
            return suite
        cases = [
            case.model_copy(update={"template": self._source(case.template)}) if case.template else case
            for case in suite.cases
        ]
        return suite.model_copy(update={"cases": cases, "template": suite.template and self._source(suite.template)})

    def _source(self, template: SearchTemplate) -> SearchTemplate:
        if template.id is None:
            return template
        if template.id not in self._sources:
            try:
                script = self.connection.call("GET", "_scripts", template.id)["script"]
                self._sources[template.id] = SearchTemplate(source=script["source"])
            except RefusedError as error:
                if error.status == 404:
                    raise InputError(f"template: no script {quoted(template.id)} is stored. Check its id.") from None
                self._sources[template.id] = template
                self.unread_templates.add(template.id)
        return self._sources[template.id]

    def _fill_plain(self, template: SearchTemplate, values: Mapping[str, Any]) -> Any:
        """Mustache only substitutes where every tag is a `{{name}}` in a string and every value is text."""
        text = template_text(template.source or "")
        if text not in self._plain:
            body = _parsed(text)
            plain = body is not None and is_plain(body := ranking_part(body))
            self._plain[text] = (placeholders(body), filler(body)) if plain else None
        names, fill = self._plain[text] or ((), None)
        return fill(values) if fill and all(isinstance(values.get(name), str) for name in names) else None

    @cached_property
    def _server_renders(self) -> bool:
        try:
            self.connection.call("POST", "_render", "template", body={"source": "{}"})
        except RefusedError as error:
            if error.status >= 429:
                raise
            return False
        return True

    def _render(self, search: CaseSearch, template: SearchTemplate) -> None:
        if not self._server_renders:
            search.template = _passed_through(search.case, template)
            return
        body = template.model_dump(exclude_none=True) | {"params": values_of(search.case)}
        try:
            rendered = self.connection.call("POST", "_render", "template", body=body)["template_output"]
        except RefusedError as error:
            if error.status not in (200, 400, 404, 500):
                raise
            # The server copies the output into its answer unchecked, which is then no JSON either.
            broken = Cause("broken_template", "the template does not render as JSON with these parameters")
            search.failure = broken if error.status == 200 else Cause(error.type, error.reason)
            return
        search.body = ranking_part(rendered)
        if template.id and search.case.query:
            texts = list(strings(search.body))
            if "" in texts and not any(search.case.query in text for text in texts):
                raise InputError(
                    f"case {quoted(search.case.id)}: template {quoted(template.id)} renders an empty value and not the "
                    "query text, so a parameter is unfilled. Give it in params, under the name that the template uses."
                )

    def _ready(self, case: Case, body: dict[str, Any]) -> dict[str, Any]:
        if problem := body_problem(body):
            raise InputError(f"request for case {quoted(case.id)}: {problem}")
        if isinstance(name := body.get("search_pipeline"), str):
            body = {**body, "search_pipeline": self._pipeline(name)}
        # Counting every match is wasted work, but on version 8 it moves the point where `terminate_after` stops.
        return body if "terminate_after" in body else {**body, "track_total_hits": False}

    def _pipeline(self, name: str) -> Any:
        """`_rank_eval` ignores a pipeline that is only named."""
        if name not in self._pipelines:
            known = {name: {}} if name == "_none" else if_allowed(self.connection, "_search", "pipeline", name)
            if name not in (known or {}):
                raise InputError(
                    f"request: search pipeline {quoted(name)} does not exist, or you may not read it, and _rank_eval "
                    "would ignore it. Put its definition under `search_pipeline`, in place of its name."
                )
            self._pipelines[name] = known[name]
        return self._pipelines[name]


def _parsed(text: str) -> dict[str, Any] | None:
    try:
        body = orjson.loads(text)
    except orjson.JSONDecodeError:
        return None
    return body if isinstance(body, dict) else None


def _passed_through(case: Case, template: SearchTemplate) -> Template:
    source = template.source
    if (body := _parsed(template_text(source or ""))) is not None:
        source = ranking_part(body)
        if problem := body_problem(source):
            raise InputError(f"template for case {quoted(case.id)}: {problem}")
    try:
        return Template(id=case.id, source=source, stored_id=template.id)
    except ValueError:
        raise InputError(f"template for case {quoted(case.id)}: {body_problem({'stored_fields': '_none_'})}") from None
