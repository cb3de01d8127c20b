"""How two runs differ in request, mapping, analysis and index, as far as their searches touch it."""

import json
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from rankcheck.querydsl.bodies import ranking_part
from rankcheck.querydsl.changes import changes, shown
from rankcheck.querydsl.fields import searched_fields
from rankcheck.querydsl.mappings import IndexMapping
from rankcheck.querydsl.mustache import template_text
from rankcheck.runs.run import QueryResult, Run
from rankcheck.runs.target import IndexState, Target
from rankcheck.suite.search import SearchOptions, SearchSettings
from rankcheck.wording import count, cut, some

_LONGEST_DEFINITION = 300
# Past this many kinds of change at one place in the queries' own requests, one example stands for all.
_MOST_KINDS = 3
_DEFAULTS = {"norms": True, "index": True, "index_options": "positions", "similarity": "BM25"}


@dataclass
class Differences:
    sentences: list[str] = field(default_factory=list)
    same_search: bool = True  # no difference is known in request, mapping or analysis
    only_shards: bool = False  # all else is known, and the same


def differences_between(old: Run, new: Run) -> Differences:
    if not (old.search and new.search):
        return Differences()
    if not (old.target and new.target):
        return Differences(
            [f"search function: {change}" for change in changes(old.search.function, new.search.function)]
        )
    before, after = _largest_index(old.target), _largest_index(new.target)
    others = list(_requests(old, new))
    if before and after:
        was, now = before.index_mapping(), after.index_mapping()
        others += [*_fields(was, now, _touched(old, was) | _touched(new, now)), *_settings(before, after)]
    same_search = not others
    if old.target.documents != new.target.documents:
        others.append(f"documents: {old.target.documents or 0:,} → {new.target.documents or 0:,}")
    if old.target.engine and new.target.engine and old.target.engine != new.target.engine:
        others.append(f"engine: {old.target.engine} → {new.target.engine}")
    if old.target.shards == new.target.shards:
        return Differences(others, same_search)
    shards = f"shard count: {old.target.shards} → {new.target.shards}"
    return Differences([*others, shards], same_search, only_shards=bool(before and after and not others))


def _largest_index(target: Target) -> IndexState | None:
    """Of several indices, the one with most documents speaks for all."""
    known = [state for state in target.indices.values() if state.mappings is not None]
    return max(known, key=lambda state: state.documents or 0) if known else None


def _settings(old: IndexState, new: IndexState) -> Iterator[str]:
    yield from (f"default search pipeline: {change}" for change in changes(old.search_pipeline, new.search_pipeline))
    if old.settings is not None and new.settings is not None:  # a stored run may not record them
        yield from (f"settings: {change}" for change in changes(old.settings, new.settings))


def _requests(old: Run, new: Run) -> Iterator[str]:
    assert old.search and new.search
    for key in sorted(SearchOptions.model_fields.keys() - {"summary_fields"}):
        yield from (f"{key}: {change}" for change in changes(getattr(old.search, key), getattr(new.search, key)))
    if not (old.search.function or new.search.function):
        kind = "template" if new.search.template else "request"
        yield from (f"{kind}: {change}" for change in changes(_body(old.search), _body(new.search)))
    yield from _own_requests(old, new)


def _body(holder: SearchSettings | QueryResult) -> Any:
    """A template that is JSON is compared as a request is."""
    if holder.template is None:
        return holder.request and ranking_part(holder.request)
    source = holder.template.source
    if isinstance(source, str):
        with suppress(ValueError):
            source = json.loads(source)
    return ranking_part(source) if isinstance(source, dict) else source or {"stored template": holder.template.id}


def _own_requests(old: Run, new: Run) -> Iterator[str]:
    """What differs in the bodies and parameters of single queries, with the queries that share each difference."""
    assert old.search and new.search
    found: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for id_, now in new.queries.items():
        was = old.queries.get(id_)
        if was is None or (was.request, was.template, was.params) == (now.request, now.template, now.params):
            continue
        before, after = (_body(query) for query in (was, now))
        if before or after:
            before, after = _general(before or _body(old.search), was), _general(after or _body(new.search), now)
        for change in (*changes(before, after), *changes(was.params or {}, now.params or {}, "params")):
            found[change.path or "the body"][str(change)].append(id_)
    for path, kinds in found.items():
        if len(kinds) > _MOST_KINDS:
            ids = [id_ for alike in kinds.values() for id_ in alike]
            yield f"request of {count(len(ids), 'query')}: {path} differs in each; for {ids[0]}: {next(iter(kinds))}"
            continue
        for sentence, ids in kinds.items():
            yield f"request of {count(len(ids), 'query')}: {sentence} ({some(ids, 3)})"


def _general(node: Any, query: QueryResult) -> Any:
    """With a placeholder for the query's text, so that one change reads the same in every query."""
    if isinstance(node, dict):
        return {key: _general(value, query) for key, value in node.items()}
    if isinstance(node, list) and node and isinstance(node[0], dict):
        return [_general(item, query) for item in node]
    return "{{query}}" if isinstance(node, str) and node == query.text else node


def _touched(run: Run, layout: IndexMapping) -> set[str]:
    assert run.search
    searches: list[SearchSettings | QueryResult] = [run.search, *run.queries.values()]
    names = {name for one in searches if one.request for name in searched_fields(ranking_part(one.request))}
    for text in {template_text(one.template.source or "") for one in searches if one.template}:
        # A template need not be JSON until it is rendered, and a stored one is not in the run.
        names |= {name for name in layout.fields if name in text or not text}
    if any("{{" in name for name in names):
        names.add("*")
    return {origin for name in layout.matching(names) for origin in (name, *layout.origins(name)[1:])}


def _fields(before: IndexMapping, after: IndexMapping, touched: set[str]) -> Iterator[str]:
    fields: dict[str, list[str]] = defaultdict(list)
    for name in (name for name in before.fields | after.fields if name in touched):
        old, new = _options(before, name), _options(after, name)
        if old and new and old.get("type") == new.get("type"):
            found = [*map(str, changes(old, new)), *_definitions(before, after, old, new)]
        else:
            found = [f"type {shown(old.get('type'))} → {shown(new.get('type'))}"]
        for change in dict.fromkeys(found):
            fields[change].append(name)
    yield from (f"{some(names)}: {change}" for change, names in fields.items())


def _options(layout: IndexMapping, name: str) -> dict[str, Any]:
    """With the defaults filled in, so that writing one out is no difference."""
    if name not in layout.fields:
        return {}
    options = {"type": "object"} | layout.fields[name]
    if (analyzer := layout.analyzer(name)) and options["type"] != "keyword":
        default = "default" if "default" in layout.similarity else "BM25"
        options = _DEFAULTS | {"similarity": default} | options | {"analyzer": analyzer}
        searching = layout.analyzer(name, searching=True)
        options["search_analyzer"] = None if searching == analyzer else searching
    return options


def _definitions(before: IndexMapping, after: IndexMapping, old: dict[str, Any], new: dict[str, Any]) -> Iterator[str]:
    """Changes inside a field's analyzers, normalizer and similarity, whether or not they kept their names."""
    for option in ("analyzer", "search_analyzer", "normalizer", "similarity"):
        kind = option.removeprefix("search_")
        if not (old.get(option) or new.get(option)):
            continue
        old_name, new_name = (options.get(option) or options.get(kind) for options in (old, new))
        was, now = _definition(before, kind, old_name), _definition(after, kind, new_name)
        if old_name == new_name or (was and now):
            yield from (f"in {kind} {new_name}, {change}" for change in changes(was or {}, now or {}))
        elif now:
            yield f"{kind} {new_name} is {cut(json.dumps(now, ensure_ascii=False), _LONGEST_DEFINITION)}"


def _definition(mapping: IndexMapping, kind: str, name: str | None) -> dict[str, Any] | None:
    """None for an analyzer that is built in. An index gives its settings back as text, so the defaults are text too."""
    if kind != "similarity":
        found = mapping.definition(kind, name) if name else None
        return found and {key: value for key, value in found.items() if (key, value) != ("type", "custom")}
    found = mapping.similarity.get(name or "") or {"type": name}
    return {"k1": "1.2", "b": "0.75"} | found if found.get("type") == "BM25" else found
