"""YAML from the parser's events: PyYAML's own loaders turn the ids `no`, `010` and `12:30` into other things."""

import re
from collections.abc import Iterator
from contextlib import suppress
from math import isfinite
from typing import Any

import yaml

from rankcheck.errors import InputError
from rankcheck.files import StrPath
from rankcheck.inputs.json_limits import MAX_DEPTH, TOO_DEEP, check_depth, whole_number
from rankcheck.wording import quoted

MAX_ALIASED_VALUES = 5_000_000

Keys = tuple[str | int, ...]

# Values under these keys are names, however they are spelt; but not inside a search body or its parameters.
_NAMES = {"id", "_id", "_index", "index", "name", "query", "template_id", "tags", "absent", "doc_id", "query_id"}
_BODIES = {"request", "params", "source", "inline"}
_WORDS = {"true": True, "false": False, "null": None, "~": None}
_WHOLE = re.compile(r"-?(0|[1-9][0-9]*)")
_REAL = re.compile(r"-?((0|[1-9][0-9]*)(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?")


def _events(text: str) -> Iterator[Any]:
    return yaml.parse(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader))


def _typed(text: str) -> str | float | bool | None:
    if _WHOLE.fullmatch(text):
        return whole_number(text)
    if _REAL.fullmatch(text) and isfinite(float(text)):
        return float(text)
    return _WORDS.get(text.lower(), text)


def parse_yaml(text: str, path: StrPath) -> Any:
    try:
        return _Builder(text, path).document()
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise InputError(
            f"{path}, line {line}: is not valid YAML: {error.problem}. Check the quotes, and indent with spaces."
        ) from None
    except yaml.YAMLError:
        raise InputError(f"{path}: holds control characters, so it is not YAML. Save it as plain text.") from None


class _Builder:
    def __init__(self, text: str, path: StrPath) -> None:
        self.events, self.path = _events(text), path
        self.anchors: dict[str, tuple[Any, int]] = {}
        self.values = self.aliased = 0

    def document(self) -> Any:
        found = None
        for event in self.events:
            if isinstance(event, yaml.NodeEvent):
                if found is not None and getattr(event, "value", None) != "":
                    raise self.error(event, "a second YAML document starts here. Keep one in a file.")
                built = self.node(event, 1, False, False)
                found = built if found is None else found
        if self.aliased:
            check_depth(found, self.path)
        return found

    def error(self, event: Any, message: str) -> InputError:
        return InputError(f"{self.path}, line {event.start_mark.line + 1}: {message}")

    def node(self, event: Any, depth: int, is_name: bool, in_body: bool) -> Any:
        if type(event) is yaml.AliasEvent:
            return self.alias(event)
        if event.tag and not event.tag.startswith("tag:yaml.org,2002:"):
            raise self.error(event, "a value that starts with ! is a YAML tag. Put it in quotes.")
        before = self.values
        self.values += 1
        value: Any
        if type(event) is yaml.ScalarEvent:
            self.values += len(event.value) >> 6
            is_text = event.style or (event.tag or "").endswith(":str") or (is_name and event.value)
            value = event.value if is_text else _typed(event.value or "~")
        elif depth > MAX_DEPTH:
            raise self.error(event, TOO_DEEP)
        elif type(event) is yaml.SequenceStartEvent:
            value = [self.node(item, depth + 1, is_name, in_body) for item in self.children()]
        else:
            value = self.mapping(depth, in_body or is_name)
        if event.anchor:
            self.anchors[event.anchor] = value, self.values - before
        return value

    def children(self) -> Iterator[Any]:
        while not isinstance(event := next(self.events), yaml.CollectionEndEvent):
            yield event

    def mapping(self, depth: int, in_body: bool) -> dict[str, Any]:
        own: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        for event in self.children():
            key = self.node(event, depth + 1, True, in_body)
            if not isinstance(key, str):
                raise self.error(event, 'a key must be text. Put a placeholder in quotes, as in "{{query}}".')
            if key in own:
                raise self.error(event, f"the key {quoted(key)} is repeated. Keep one.")
            value = self.node(next(self.events), depth + 1, key in _NAMES and not in_body, in_body or key in _BODIES)
            if key != "<<" or getattr(event, "style", None):
                own[key] = value
                continue
            for other in value if isinstance(value, list) else [value]:
                if not isinstance(other, dict):
                    raise self.error(event, "<< merges only mappings. Give it an alias of one.")
                merged = other | merged
        return merged | own if merged else own

    def alias(self, event: Any) -> Any:
        if event.anchor not in self.anchors:
            raise self.error(event, "this alias names no finished anchor. Put text that starts with * in quotes.")
        value, size = self.anchors[event.anchor]
        self.values += size
        self.aliased += size
        if self.aliased > MAX_ALIASED_VALUES:
            raise self.error(event, f"aliases expand past the limit of {MAX_ALIASED_VALUES:,} values. Use fewer.")
        return value


class Lines:
    """Where each value of a YAML or JSON text stands. It parses again, so it is for error messages only."""

    def __init__(self, text: str) -> None:
        self._lines: dict[Keys, int] = {}
        self._repeats: dict[str | int, int] = {}
        # A few JSON texts are not YAML. Their later values then get the line of what holds them.
        with suppress(yaml.YAMLError, RecursionError):
            events = _events(text.replace("\t", " ").replace("\\u", "_u"))
            for event in events:
                if isinstance(event, yaml.NodeEvent):
                    self._visit(event, events, (), event)

    def _visit(self, event: Any, events: Iterator[Any], keys: Keys, start: Any) -> None:
        if keys and keys in self._lines:
            self._repeats.setdefault(keys[-1], start.start_mark.line + 1)
        self._lines[keys] = start.start_mark.line + 1
        position = 0
        while isinstance(event, yaml.CollectionStartEvent):
            if isinstance(child := next(events), yaml.CollectionEndEvent):
                return
            if isinstance(event, yaml.MappingStartEvent):
                self._visit(next(events), events, (*keys, getattr(child, "value", "")), child)
            else:
                self._visit(child, events, (*keys, position), child)
            position += 1

    def of(self, keys: Keys) -> int:
        while keys and keys not in self._lines:
            keys = keys[:-1]
        return self._lines.get(keys, 1)

    def of_repeated(self, key: str) -> int:
        return self._repeats.get(key, 1)
