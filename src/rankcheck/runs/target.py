"""What was searched, as a run records it."""

from typing import Any

from pydantic import BaseModel, ConfigDict, SerializerFunctionWrapHandler, field_serializer, field_validator

from rankcheck.querydsl.fields import SEMANTIC_TYPES
from rankcheck.querydsl.mappings import IndexMapping

_DEFINITION = ("mappings", "analysis", "similarity")


class Stored(BaseModel):
    model_config = ConfigDict(defer_build=True)


class IndexState(Stored):
    """A concrete index at the time of the run. None is what the credentials may not read."""

    uuid: str | None = None
    documents: int | None = None
    shards: int | None = None
    replicas: int | None = None
    mappings: dict[str, Any] | None = None
    analysis: dict[str, Any] | None = None
    similarity: dict[str, Any] | None = None
    search_pipeline: str | None = None
    settings: dict[str, Any] | None = None  # the others that shape a ranking

    def index_mapping(self) -> IndexMapping:
        return IndexMapping(self.mappings, self.analysis, self.similarity)


class Target(Stored):
    """`documents` and `shards` are as seen through `name`, which may be a filtered alias."""

    name: str
    engine: str | None = None
    documents: int | None = None
    shards: int | None = None
    indices: dict[str, IndexState] = {}

    @property
    def has_search_pipeline(self) -> bool:
        return any(state.search_pipeline for state in self.indices.values())

    @property
    def semantic_fields(self) -> frozenset[str]:
        mapped = (field for state in self.indices.values() for field in state.index_mapping().fields.items())
        return frozenset(name for name, options in mapped if options.get("type") in SEMANTIC_TYPES)

    @field_serializer("indices", mode="wrap")
    def _write_each_definition_once(
        self, indices: dict[str, IndexState], write: SerializerFunctionWrapHandler
    ) -> dict[str, Any]:
        """A pattern may stand for a thousand indices with one mapping. The later ones name the first as `same_as`."""
        firsts: dict[str, list[object]] = {}
        shortened, same_as = dict(indices), {}
        for name, state in indices.items():
            definition = [getattr(state, key) for key in _DEFINITION]
            first = next((other for other, known in firsts.items() if known == definition), None)
            if first is None or state.mappings is None:
                firsts[name] = definition
            else:
                shortened[name], same_as[name] = state.model_copy(update=dict.fromkeys(_DEFINITION)), first
        written: dict[str, Any] = write(shortened)
        for name, first in same_as.items():
            written[name]["same_as"] = first
        return written

    @field_validator("indices", mode="before")
    @classmethod
    def _read_shared_definitions(cls, indices: Any) -> Any:
        def whole(state: Any) -> Any:
            if not (isinstance(state, dict) and "same_as" in state):
                return state
            if not isinstance(first := indices.get(str(state["same_as"])), dict):
                raise ValueError("same_as names no index")
            return state | {key: first.get(key) for key in _DEFINITION}

        return {name: whole(state) for name, state in indices.items()} if isinstance(indices, dict) else indices
