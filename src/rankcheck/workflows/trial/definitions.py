"""From a mapping file and an existing index to the body that creates a scratch index."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from rankcheck.errors import InputError
from rankcheck.files import StrPath
from rankcheck.inputs.documents import read_document
from rankcheck.querydsl.mappings import IndexMapping
from rankcheck.wording import quoted, suggestion

Body = dict[str, Any]

_BODY_KEYS = ("settings", "mappings", "aliases", "data_stream", "defaults")
_PIPELINES = ("default_pipeline", "final_pipeline")
# Of an existing index, only what shapes its documents or a search is taken.
_INHERITED = (
    *("number_of_shards", "number_of_routing_shards", "routing_partition_size", "analysis.", "similarity.", "sort."),
    *("mapping.", "max_", "query.", "knn", "search.default_pipeline", "analyze.", *_PIPELINES),
)
# What the engine writes itself, and what would let the copy act, or be acted on, like a real index.
_NEVER = (
    *("uuid", "creation_date", "provided_name", "version.", "history.", "resize.", "verified_", "frozen", "blocks."),
    *("lifecycle.", "plugins.", "opendistro.", "routing.", "auto_expand_replicas", "replication.", "remote_store."),
)
# A pipeline could send a document to another index, so the copy has none while it is filled.
_SCRATCH = {"hidden": True, **dict.fromkeys(_PIPELINES, "_none")}
# How many parts of a setting's name say which analyzer, similarity or order it belongs to.
_UNITS = {"analysis": 3, "similarity": 2, "sort": 1}


@dataclass(frozen=True)
class Definition:
    """`settings` have dotted names, without `index.`. `mappings` is None where a file has only settings."""

    origin: str
    mappings: Body | None
    settings: Body

    @classmethod
    def read(cls, given: StrPath | Mapping[str, Any]) -> "Definition":
        """A create-index body, an index template, bare mappings, or the answer to `GET /index`."""
        origin, body = (
            (str(given), read_document(given)) if isinstance(given, str | os.PathLike) else ("mapping", given)
        )
        if not isinstance(body, Mapping) or not body:
            raise InputError(f'{origin}: holds no mapping. It should look like {{"mappings": {{"properties": ...}}}}.')
        if "properties" in body:
            body = {"mappings": body}
        elif isinstance(body.get("template"), dict):
            if body.get("composed_of"):
                raise InputError(f"{origin}: is composed of other templates. Give the answer to _simulate_index.")
            body = body["template"]
        elif all(isinstance(one, dict) and one.keys() & {"mappings", "settings"} for one in body.values()):
            if len(body) > 1:
                raise InputError(f"{origin}: describes {len(body)} indices. Keep one.")
            [body] = body.values()
        for key, value in body.items():
            if key not in _BODY_KEYS:
                mend = suggestion(key, _BODY_KEYS) or ' Give "mappings" and "settings".'
                raise InputError(f"{origin}: {quoted(key)} is not a key of a create-index body.{mend}")
            if key in ("settings", "mappings") and not isinstance(value, dict):
                raise InputError(f"{origin}: {key} must be an object, in braces.")
        return cls(origin, body.get("mappings"), _dotted(body.get("settings", {})))

    @classmethod
    def of_index(cls, name: str, described: Body) -> "Definition":
        settings = _dotted(described.get("settings", {}))
        inherited = {key: value for key, value in settings.items() if key.startswith(_INHERITED)}
        return cls(name, described.get("mappings", {}), inherited)

    @cached_property
    def layout(self) -> IndexMapping:
        try:
            return IndexMapping(self.mappings)
        except (AttributeError, TypeError):
            raise InputError(f'{self.origin}: each field must be an object, such as {{"type": "text"}}.') from None

    @property
    def pipelines(self) -> dict[str, str]:
        """By setting, the ingest pipelines that a new document goes through, in order."""
        return {key: str(name) for key in _PIPELINES if (name := self.settings.get(key)) not in (None, "_none")}

    def over(self, base: "Definition") -> "Definition":
        """What this omits is the base's. An analyzer or the like that it defines replaces the base's whole."""
        own = set(map(_unit, self.settings))
        if "number_of_shards" in own:
            own.add("number_of_routing_shards")
        kept = {key: value for key, value in base.settings.items() if _unit(key) not in own}
        return Definition(self.origin, base.mappings if self.mappings is None else self.mappings, kept | self.settings)

    def scratch_settings(self) -> Body:
        return {key: value for key, value in self.settings.items() if not key.startswith(_NEVER)} | _SCRATCH

    def scratch_mappings(self) -> Body:
        return {key: value for key, value in (self.mappings or {}).items() if key != "_data_stream_timestamp"}


def _unit(key: str) -> str:
    parts = key.split(".")
    return ".".join(parts[: _UNITS.get(parts[0])])


def _dotted(settings: Mapping[str, Any], prefix: str = "") -> Body:
    flat: Body = {}
    for key, value in settings.items():
        if isinstance(value, dict):
            flat |= _dotted(value, f"{prefix}{key}.")
        else:
            flat[f"{prefix}{key}".removeprefix("index.")] = value
    return flat
