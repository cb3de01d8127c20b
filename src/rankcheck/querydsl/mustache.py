"""Which parameters a mustache template needs. The server renders a missing one as nothing, and searches for that."""

import json
import re
from collections.abc import Mapping
from typing import Any

_TAG = re.compile(r"\{\{\s*([#^/&{]?)\s*([^\s{}\"!=>][^\s{}\"]*)[^{}\"]*\}\}")
_FUNCTIONS = ("tojson", "join")


def template_text(source: str | Mapping[str, Any]) -> str:
    return source if isinstance(source, str) else json.dumps(source, ensure_ascii=False, separators=(",", ":"))


def missing_parameters(source: str, params: Mapping[str, Any]) -> list[str]:
    """Names that would be rendered but have no value. A name with a default, `{{^name}}`, is optional."""
    tags = list(_TAG.finditer(source))
    optional = {tag[2] for tag in tags if tag[1] == "^"}
    needed = []
    checked = [True]  # per open section: is it rendered, with `params` as its only scope?
    for tag, following in zip(tags, [*tags[1:], None], strict=False):
        kind, name = tag.groups()
        if kind == "/":
            checked = checked[:-1] or [True]
        elif kind == "#" and name.lower() in _FUNCTIONS:
            if checked[-1] and following:
                needed.append(source[tag.end() : following.start()].strip())
            checked.append(False)
        elif kind in ("#", "^"):
            value = _lookup(name, params)
            absent = value is None or value is False or value in ("", [])
            shown = absent if kind == "^" else name == "url" or not (absent or isinstance(value, list | dict))
            checked.append(checked[-1] and shown)
        elif checked[-1]:
            needed.append(name)
    return [name for name in dict.fromkeys(needed) if name not in optional and _lookup(name, params) is None]


def _lookup(name: str, params: Mapping[str, Any]) -> Any:
    if name in (".", "ctx"):
        return params
    if name in params:
        return params[name]
    value: Any = params
    for part in name.split("."):
        if isinstance(value, list):
            value = {"size": len(value), **{str(position): item for position, item in enumerate(value)}}
        value = value.get(part) if isinstance(value, Mapping) else None
    return value
