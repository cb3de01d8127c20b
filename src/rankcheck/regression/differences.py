"""How two runs differ in request, mapping, analysis and index, as far as their searches touch it."""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from rankcheck.api.mustache import template_text
from rankcheck.regression.mappings import Layout
from rankcheck.run import QueryResult, Run, Search, Target
from rankcheck.suite.fields import searched_fields
from rankcheck.suite.placeholders import ranking_part
from rankcheck.wording import count, cut, some

_LONGEST_VALUE = 100
_DEFAULTS = {"norms": True, "index": True, "index_options": "positions", "similarity": "BM25"}


@dataclass
class Differences:
    sentences: list[str] = field(default_factory=list)
    same_search: bool = True  # no difference is known in request, mapping or analysis
    only_shards: bool = False  # all else is known, and the same


def differences_between(old: Run, new: Run) -> Differences:
    if not (old.target and new.target and old.search and new.search):
        return Differences()
    before, after = _layout(old.target), _layout(new.target)
    others = list(_requests(old, new))
    if before and after:
        others += _fields(before, after, _touched(old, before) | _touched(new, after))
    same_search = not others
    if old.target.documents != new.target.documents:
        others.append(f"documents: {old.target.documents or 0:,} → {new.target.documents or 0:,}")
    if old.target.engine and new.target.engine and old.target.engine != new.target.engine:
        others.append(f"engine: {old.target.engine} → {new.target.engine}")
    if old.target.shards == new.target.shards:
        return Differences(others, same_search)
    shards = f"shard count: {old.target.shards} → {new.target.shards}"
    return Differences([*others, shards], same_search, only_shards=bool(before and after and not others))


def _layout(target: Target) -> Layout | None:
    """Of several indices, the one with most documents speaks for all."""
    known = [state for state in target.indices.values() if state.mappings is not None]
    return Layout(max(known, key=lambda state: state.documents or 0)) if known else None


def _changes(old: Any, new: Any, path: str = "") -> Iterator[str]:
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old | new:
            yield from _changes(old.get(key), new.get(key), f"{path}.{key}" if path else key)
    elif old == new:
        return
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new) and isinstance(old[0], dict):
        for position, pair in enumerate(zip(old, new, strict=True)):
            yield from _changes(*pair, f"{path}.{position}")
    else:
        yield f"{path} {_shown(old)} → {_shown(new)}".lstrip()


def _shown(value: Any) -> str:
    text = "none" if value is None else value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return cut(text, _LONGEST_VALUE)


def _requests(old: Run, new: Run) -> Iterator[str]:
    assert old.search and new.search
    before, after = (search.model_dump(exclude={"summary_fields", "verbatim"}) for search in (old.search, new.search))
    for search in (before, after):
        search["request"] = search["request"] and ranking_part(search["request"])
    for key in before:
        yield from (f"{key}: {change}" for change in _changes(before[key], after[key]))
    own = [
        id_
        for id_, now in new.queries.items()
        if (was := old.queries.get(id_))
        and (was.request, was.template, was.params) != (now.request, now.template, now.params)
    ]
    if own:
        yield f"the request or parameters of {count(len(own), 'query')}: {some(own)}"


def _touched(run: Run, layout: Layout) -> set[str]:
    assert run.search
    searches: list[Search | QueryResult] = [run.search, *run.queries.values()]
    names = {name for one in searches if one.request for name in searched_fields(ranking_part(one.request))}
    for text in {template_text(one.template.source or "") for one in searches if one.template}:
        # A template need not be JSON until it is rendered, and a stored one is not in the run.
        names |= {name for name in layout.fields if name in text or not text}
    if any("{{" in name for name in names):
        names.add("*")
    return {origin for name in layout.matching(names) for origin in (name, *layout.origins(name)[1:])}


def _fields(before: Layout, after: Layout, touched: set[str]) -> Iterator[str]:
    fields: dict[str, list[str]] = defaultdict(list)
    for name in (name for name in before.fields | after.fields if name in touched):
        old, new = _options(before, name), _options(after, name)
        if old and new and old.get("type") == new.get("type"):
            changes = [*_changes(old, new), *_definitions(before, after, old, new)]
        else:
            changes = [f"type {_shown(old.get('type'))} → {_shown(new.get('type'))}"]
        for change in changes:
            fields[change].append(name)
    yield from (f"{some(names)}: {change}" for change, names in fields.items())


def _options(layout: Layout, name: str) -> dict[str, Any]:
    """With the defaults filled in, so that writing one out is no difference."""
    if name not in layout.fields:
        return {}
    options = {"type": "object"} | layout.fields[name]
    if (analyzer := layout.analyzer(name)) and options["type"] != "keyword":
        default = "default" if "default" in (layout.state.similarity or {}) else "BM25"
        options = _DEFAULTS | {"similarity": default} | options | {"analyzer": analyzer}
        searching = layout.analyzer(name, searching=True)
        options["search_analyzer"] = None if searching == analyzer else searching
    return options


def _definitions(before: Layout, after: Layout, old: dict[str, Any], new: dict[str, Any]) -> Iterator[str]:
    """Changes inside an analyzer, normalizer or similarity that kept its name."""
    for option in ("analyzer", "search_analyzer", "normalizer", "similarity"):
        if not (name := old.get(option)) or name != new.get(option):
            continue
        kind = option.removeprefix("search_")
        was, now = (
            (layout.state.similarity or {}).get(name) if kind == "similarity" else layout.definition(kind, name)
            for layout in (before, after)
        )
        yield from (f"in {kind} {name}, {change}" for change in _changes(was or {}, now or {}))
