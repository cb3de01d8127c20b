"""A suite's cases, from its judgments, its queries and the cases written in it."""

from collections.abc import Sequence
from typing import Any

from rankcheck.errors import InputError
from rankcheck.inputs.in_memory import Readable
from rankcheck.inputs.input_file import InputFile, Keys
from rankcheck.inputs.merger import CaseMerger, Judgments
from rankcheck.inputs.merging import CaseDraft
from rankcheck.inputs.numbers import Grades
from rankcheck.inputs.options import ReadOptions
from rankcheck.inputs.readers.rows import spelling
from rankcheck.inputs.search_files import request_from, template_from
from rankcheck.inputs.suite_file import InlineCase, SuiteFile
from rankcheck.querydsl.mustache import template_text
from rankcheck.querydsl.placeholders import placeholders
from rankcheck.suite.search import SearchSettings, SearchTemplate
from rankcheck.wording import quoted


def read_suite_cases(
    source: InputFile,
    judgments: Sequence[Readable],
    queries: Readable | None,
    inline: Sequence[InlineCase],
    search: SearchSettings,
    options: ReadOptions,
) -> tuple[Judgments, dict[str, dict[str, Any]]]:
    """The cases, and by their ids the params that the search does not use. `source` is the suite itself."""
    merger = CaseMerger(options)
    for file in judgments:
        merger.add_judgments(file)
    merger.add(_drafts(source, inline, merger.grades), source.path)
    if queries is not None:
        merger.add_queries(queries)
    merger.problems[:0] = source.problems
    unused_params = _set_unused_params_aside(merger, search)
    cases = merger.cases()
    if cases.id_field != "_id" and not search.id_field:
        name = quoted(cases.id_field)
        source.note("id_field", f"the judgments key documents by {name}. Unless it equals _id, set `id_field`.")
    cases.findings += source.findings
    return cases, unused_params


def _drafts(source: InputFile, inline: Sequence[InlineCase], grades: Grades) -> list[CaseDraft]:
    drafts: dict[str, CaseDraft] = {}
    for position, case in enumerate(inline):
        own = {"expect": case.expect, "params": case.params, **search_of(source, case, ("cases", position))}
        draft = CaseDraft(case.id, case.query, tags=case.tags, own={key: value for key, value in own.items() if value})
        if case.weight is not None:
            draft.own["weight"] = case.weight
        if drafts.setdefault(draft.key, draft) is not draft:
            source.problem(("cases", position), f"an earlier case is also {quoted(draft.key)}. Give each its own id.")
        for document, written in case.ratings.items():
            try:
                if (grade := grades[spelling(written)]) is not None:
                    draft.ratings[document] = grade
            except ValueError as error:
                source.problem(("cases", position, "ratings", document), str(error))
    return list(drafts.values())


def search_of(source: InputFile, holder: SuiteFile | InlineCase, keys: Keys) -> dict[str, Any]:
    """Its request and template, read from their files where it names some."""
    found: dict[str, Any] = {}
    for key, read in (("request", request_from), ("template", template_from)):
        try:
            if (written := getattr(holder, key)) is not None:
                found[key] = read(written, source.beside)
        except InputError as error:
            source.problem((*keys, key), f"{key}: {error}")
    return found


def _set_unused_params_aside(merger: CaseMerger, search: SearchSettings) -> dict[str, dict[str, Any]]:
    """A column that no search uses may be anything, such as a rater's remarks, and must not be stored with the run."""
    shared = _names_used(search.request, search.template)
    always = {*placeholders([search.routing, search.preference]), *merger.options.names_for("params")}
    aside = {}
    for query in merger.queries.values():
        has_own = "request" in query.own or "template" in query.own
        used = _names_used(query.own.get("request"), query.own.get("template")) if has_own else shared
        if query.params and used is not None:
            unused = [name for name in query.params if not (name in used or name in always)]
            aside[query.key] = {name: query.params.pop(name) for name in unused}
    return {key: params for key, params in aside.items() if params}


def _names_used(request: dict[str, Any] | None, template: SearchTemplate | None) -> set[str] | str | None:
    """Whatever is `in` it may be used. None where only the cluster or a function knows."""
    if template is None:
        return None if request is None else placeholders(request)
    return None if template.source is None else template_text(template.source)
