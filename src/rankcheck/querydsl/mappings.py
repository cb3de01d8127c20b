"""What an index's stored mapping and analysis settings say of a field."""

from collections.abc import Collection, Iterator, Mapping
from fnmatch import fnmatchcase
from functools import cached_property
from typing import Any

from rankcheck.querydsl.fields import TEXT_TYPES

Options = dict[str, Any]

_PARTS = ("char_filter", "tokenizer", "filter")


class IndexMapping:
    def __init__(
        self, mappings: Options | None, analysis: Options | None = None, similarity: Options | None = None
    ) -> None:
        self.mappings, self.analysis, self.similarity = mappings, analysis or {}, similarity or {}
        self._parents: dict[str, str] = {}
        self.fields = dict(self._walk((mappings or {}).get("properties") or {}, ""))

    def _walk(self, properties: Mapping[str, Options], prefix: str) -> Iterator[tuple[str, Options]]:
        for name, definition in properties.items():
            path = prefix + name
            yield path, {key: value for key, value in definition.items() if key not in ("properties", "fields")}
            yield from self._walk(definition.get("properties") or {}, f"{path}.")
            for inner, options in self._walk(definition.get("fields") or {}, f"{path}."):
                self._parents[inner] = path
                yield inner, options

    def matching(self, patterns: Collection[str]) -> list[str]:
        """The fields that these names, which may hold wildcards, stand for."""
        wild = [pattern for pattern in patterns if "*" in pattern]
        return [name for name in self.fields if name in patterns or any(fnmatchcase(name, one) for one in wild)]

    @cached_property
    def _copied(self) -> dict[str, list[str]]:
        copied: dict[str, list[str]] = {}
        for name, options in self.fields.items():
            for target in _listed(options.get("copy_to")):
                copied.setdefault(target, []).append(name)
        return copied

    def origins(self, field: str) -> list[str]:
        """The source fields whose values it indexes."""
        field = str(self.fields.get(field, {}).get("path", field))
        field = self._parents.get(field, field)
        return [field, *self._copied.get(field, [])]

    def analyzer(self, field: str, *, searching: bool = False) -> str | None:
        """Its name, `keyword` for a keyword field, or None for a field that holds no words."""
        options, custom = self.fields.get(field, {}), self.analysis.get("analyzer", {})
        if options.get("type") not in TEXT_TYPES:
            return "keyword" if options.get("type") == "keyword" else None
        choices = [options.get("analyzer"), "default" if "default" in custom else "standard"]
        if searching:
            default = "default_search" if "default_search" in custom else None
            choices[:1] = [options.get("search_analyzer"), choices[0], default]
        return str(next(filter(None, choices)))

    def definition(self, kind: str, name: str) -> Options | None:
        """A custom analyzer or normalizer with its parts spelt out. None for one that is built in."""
        analysis = self.analysis
        if (found := analysis.get(kind, {}).get(name)) is None:
            return None
        spelt = dict(found)
        for part in found.keys() & _PARTS:
            parts = [analysis.get(part, {}).get(one, one) for one in _listed(found[part])]
            spelt[part] = parts[0] if part == "tokenizer" else parts
        return spelt

    def analyze_options(self, field: str, *, searching: bool, on_index: bool) -> Options | None:
        """How to have `_analyze` treat text as this field does, on the index itself or without it."""
        if (name := self.analyzer(field, searching=searching)) is None:
            return None
        if normalizer := self.fields[field].get("normalizer"):
            found = self.definition("normalizer", normalizer) or {"filter": [normalizer]}
            return {part: found[part] for part in found.keys() & _PARTS} | {"tokenizer": "keyword"}
        if on_index or (custom := self.definition("analyzer", name)) is None:
            return {"analyzer": name}
        if "tokenizer" in custom:
            return {part: custom[part] for part in custom.keys() & _PARTS}
        return {"analyzer": custom["type"]} if custom.keys() == {"type"} else None


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]
