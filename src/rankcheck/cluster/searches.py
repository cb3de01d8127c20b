"""Turn each case into the search that is sent for it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import orjson

from rankcheck.api.errors import EngineError
from rankcheck.api.request import Template
from rankcheck.cluster.connection import Connection
from rankcheck.cluster.msearch import SearchCall
from rankcheck.cluster.target import if_allowed
from rankcheck.cluster.throttle import in_parallel
from rankcheck.errors import InputError, RefusedError
from rankcheck.progress import Progress
from rankcheck.querydsl.bodies import body_problem, declared_size, ranking_part, without_fetching
from rankcheck.querydsl.mustache import template_text
from rankcheck.querydsl.placeholders import Filler, filler, is_plain, placeholders, strings, text_filler
from rankcheck.querydsl.values import plain_json
from rankcheck.suite.model import Case, RequestBuilder
from rankcheck.suite.placeholders import check_placeholders
from rankcheck.suite.search import SearchSettings, SearchTemplate
from rankcheck.wording import quoted, without_credentials

# The same text leads to the same copy of each shard, so that replicas add no noise.
_FIXED_PREFERENCE = "rankcheck"


@dataclass(slots=True)
class CaseSearch:
    """A `body`; or, where the server will not render it for us, a `template`; or why there is neither."""

    case: Case
    options: Mapping[str, str]  # those that `_search` takes in its URL
    body: dict[str, Any] | None = None
    template: Template | None = None
    failure: EngineError | None = None
    size: int | None = None  # the body's own, where it counts

    def call(self, **keys: object) -> SearchCall:
        """The search for `_msearch`, with these keys in its body."""
        return SearchCall(self.options, {**(self.body or {}), **keys})


@dataclass
class Renderer:
    connection: Connection
    settings: SearchSettings
    builder: RequestBuilder | None = None
    piped: bool = False  # the target has a default search pipeline
    unread_templates: set[str] = field(default_factory=set)
    _sources: dict[str, SearchTemplate] = field(default_factory=dict)
    _plain: dict[str, tuple[set[str], Filler] | None] = field(default_factory=dict)
    _pipelines: dict[str, Any] = field(default_factory=dict)

    def render(self, cases: Sequence[Case], concurrency: int, progress: Progress) -> list[CaseSearch]:
        """Raises, before any search is sent, if one would have a hole in it or give false ranks."""
        # A stored template that we may read is checked and filled like an inline one.
        template = self.settings.template and self._source(self.settings.template)
        cases = [
            case.model_copy(update={"template": self._source(case.template)}) if case.template else case
            for case in cases
        ]
        if problems := check_placeholders(self.settings.model_copy(update={"template": template}), cases):
            raise InputError(*problems)
        shared = filler(self._lean(self.settings.request or {}))
        searches, remote = [CaseSearch(case, self._options(case)) for case in cases], []
        for done, search in enumerate(searches):
            case = search.case
            if self.builder:
                progress("Building requests", done, len(searches))
                self._build(search, self.builder)
            elif case.request is not None:
                body = self._lean(case.request)
                search.body = body if self.settings.verbatim else filler(body)(case.placeholder_values)
            elif own := case.template or template:
                search.body = self._fill_plain(own, case.placeholder_values)
                if search.body is None:
                    remote.append((search, own))
            else:
                search.body = shared(case.placeholder_values)
        if remote:
            for done, _ in enumerate(in_parallel(lambda pair: self._render(*pair), remote, concurrency)):
                progress("Rendering templates", done, len(remote))
        for search in searches:
            self._finish(search)
        return searches

    def _lean(self, body: Mapping[str, Any]) -> dict[str, Any]:
        body = ranking_part(body)
        return body if self.piped or "search_pipeline" in body else without_fetching(body)

    def _options(self, case: Case) -> dict[str, str]:
        settings, options = self.settings, {"preference": _FIXED_PREFERENCE}
        if settings.search_type:
            options["search_type"] = settings.search_type
        for name, text in (("routing", settings.routing), ("preference", settings.preference)):
            if text:
                options[name] = text_filler(text)(case.placeholder_values)
        return options

    def _build(self, search: CaseSearch, builder: RequestBuilder) -> None:
        try:
            body = plain_json(builder(search.case))
            if not isinstance(body, dict):
                raise TypeError(f"the request function must return a search body, not {type(body).__name__}")
        except Exception as error:
            search.failure = EngineError(type(error).__name__, without_credentials(str(error)))
        else:
            search.body = self._lean(body)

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
            plain = body is not None and is_plain(body := self._lean(body))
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
        body = template.model_dump(exclude_none=True) | {"params": search.case.placeholder_values}
        try:
            rendered = self.connection.call("POST", "_render", "template", body=body)["template_output"]
        except RefusedError as error:
            if error.status not in (200, 400, 404, 500):
                raise
            # The server copies the output into its answer unchecked, which is then no JSON either.
            broken = EngineError("broken_template", "the template does not render as JSON with these parameters")
            search.failure = broken if error.status == 200 else EngineError(error.type, error.reason)
            return
        search.body = self._lean(rendered)
        if template.id and search.case.query:
            texts = list(strings(search.body))
            if "" in texts and not any(search.case.query in text for text in texts):
                raise InputError(
                    f"case {quoted(search.case.id)}: template {quoted(template.id)} renders an empty value and not the "
                    "query text, so a parameter is unfilled. Give it in params, under the name that the template uses."
                )

    def _finish(self, search: CaseSearch) -> None:
        if self.settings.honours_size:
            source = search.template and search.template.source
            search.size = (
                declared_size(source, search.case.placeholder_values) if source else declared_size(search.body)
            )
        if search.body is None:
            return
        if problem := body_problem(search.body):
            raise InputError(f"request for case {quoted(search.case.id)}: {problem}")
        body = search.body = dict(search.body)
        if isinstance(name := body.get("search_pipeline"), str):
            body["search_pipeline"] = self._pipeline(name)
        # Counting every match is wasted work, but on version 8 it moves the point where `terminate_after` stops.
        if "terminate_after" not in body:
            body["track_total_hits"] = False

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
