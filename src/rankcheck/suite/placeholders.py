"""`{{name}}` in a search body, replaced inside the parsed body in one pass: no value can break the JSON."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import orjson

from rankcheck.api.bodies import FORBIDDEN_KEYS
from rankcheck.api.mustache import missing_parameters, template_text
from rankcheck.suite.model import Case, Suite
from rankcheck.wording import count, quoted, some, suggestion

# They change no ranking, or we set them ourselves. A `timeout` would have partial hits scored.
DROPPED_KEYS = frozenset({*FORBIDDEN_KEYS, "timeout", "size", "_source", "stored_fields", "track_total_hits"})

_PLACEHOLDER = re.compile(r"\{\{\s*(\w[\w .-]*?)\s*\}\}")
_MUSTACHE = re.compile(r"\{\{\s*[{#^/&!>=]")
_FOREIGN = re.compile(r"%SearchText%|#\$query##|\$query\b|\$\{\w+\}")

Filler = Callable[[Mapping[str, Any]], Any]


def ranking_part(body: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in body.items() if key not in DROPPED_KEYS}


def values_of(case: Case) -> dict[str, Any]:
    return case.params if case.query is None else {"query": case.query, **case.params}


def strings(node: Any) -> Iterator[str]:
    """Every key and text value."""
    if isinstance(node, str):
        yield node
    elif isinstance(node, dict):
        for key, value in node.items():
            yield key
            yield from strings(value)
    elif isinstance(node, list):
        for item in node:
            yield from strings(item)


def placeholders(body: Any) -> set[str]:
    return {name for text in strings(body) for name in _PLACEHOLDER.findall(text)}


def is_plain(body: Any) -> bool:
    """Whether every tag in it is a `{{name}}`."""
    return not any(_MUSTACHE.search(text) or "{{" in _PLACEHOLDER.sub("", text) for text in strings(body))


def filler(node: Any) -> Filler:
    """A function from values to the filled body. Parts without a placeholder are shared, not copied."""
    if not placeholders(node):
        return lambda values: node
    if isinstance(node, dict):
        pairs = [(_text_filler(key), filler(value)) for key, value in node.items()]
        return lambda values: {key(values): value(values) for key, value in pairs}
    if isinstance(node, list):
        items = [filler(item) for item in node]
        return lambda values: [item(values) for item in items]
    if whole := _PLACEHOLDER.fullmatch(node):
        name = whole[1]
        return lambda values: values[name]
    return _text_filler(node)


def _text_filler(text: str) -> Filler:
    if not _PLACEHOLDER.search(text):
        return lambda values: text
    return lambda values: _PLACEHOLDER.sub(lambda found: _as_text(values[found[1]]), text)


def _as_text(value: Any) -> str:
    return value if isinstance(value, str) else orjson.dumps(value).decode()


def check_placeholders(suite: Suite) -> list[str]:
    """The problems that would have a query sent with a hole in it."""
    problems = list(_syntax_problems("request", suite.request or {}))
    shared = placeholders(ranking_part(suite.request or {}))
    unfilled: dict[str, list[Case]] = defaultdict(list)
    for case in suite.cases:
        values = values_of(case)
        if case.request is None and (template := case.template or suite.template):
            missing = missing_parameters(template_text(template.source or ""), values)
        elif case.request is None:
            missing = [name for name in shared if values.get(name) is None]
        elif suite.verbatim:
            continue
        else:
            problems += _syntax_problems(f"request of case {quoted(case.id)}", case.request)
            missing = [name for name in placeholders(ranking_part(case.request)) if values.get(name) is None]
        for name in missing:
            unfilled[name].append(case)
    for name, cases in sorted(unfilled.items()):
        mend = "Give their text, or name a `queries` file." if name == "query" else "Give it in their params."
        problems.append(
            f"{{{{{name}}}}} has no value in {count(len(cases), 'case')}: {some([case.id for case in cases])}."
            f"{suggestion(name, values_of(cases[0]).keys() - {name})} {mend}"
        )
    return problems


def _syntax_problems(place: str, body: Mapping[str, Any]) -> Iterator[str]:
    body = ranking_part(body)
    if not is_plain(body):
        yield f"{place}: only {{{{name}}}} is filled in here. For other mustache tags, use a `template`."
    elif not placeholders(body) and (foreign := next(filter(None, map(_FOREIGN.search, strings(body))), None)):
        yield f"{place}: {foreign[0]} is another tool's placeholder, and would stay unfilled. Write {{{{query}}}}."
