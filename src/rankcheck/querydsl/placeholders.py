"""`{{name}}` in a search body, replaced inside the parsed body in one pass: no value can break the JSON."""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import orjson

_PLACEHOLDER = re.compile(r"\{\{\s*(\w[\w .-]*?)\s*\}\}")
_MUSTACHE = re.compile(r"\{\{\s*[{#^/&!>=]")


Filler = Callable[[Mapping[str, Any]], Any]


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
        pairs = [(text_filler(key), filler(value)) for key, value in node.items()]
        return lambda values: {key(values): value(values) for key, value in pairs}
    if isinstance(node, list):
        items = [filler(item) for item in node]
        return lambda values: [item(values) for item in items]
    if whole := _PLACEHOLDER.fullmatch(node):
        name = whole[1]
        return lambda values: values[name]
    return text_filler(node)


def text_filler(text: str) -> Filler:
    if not _PLACEHOLDER.search(text):
        return lambda values: text
    return lambda values: _PLACEHOLDER.sub(lambda found: _as_text(values[found[1]]), text)


def _as_text(value: Any) -> str:
    return value if isinstance(value, str) else orjson.dumps(value).decode()
