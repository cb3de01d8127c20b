"""Hits, the values in their `_source`, and the ids that judgments know them by."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Self

from rankcheck.api.response import RatedHit

# Stands before the `_id` of a hit that has no value in the suite's id_field, so that no judgment matches by chance.
NO_ID = "_id:"

Place = tuple[str, str]  # concrete index and `_id`


class Hits(NamedTuple):
    """One search's hits, by column."""

    places: list[Place]
    scores: list[float | None]
    sorts: list[Any] | None
    sources: list[dict[str, Any] | None]

    @classmethod
    def of_rank_eval(cls, rated: Sequence[RatedHit]) -> Self:
        hits = [entry.hit for entry in rated]
        sorts = [hit.sort for hit in hits] if hits and hits[0].sort is not None else None
        return cls(
            [(hit.index, hit.id) for hit in hits], [hit.score for hit in hits], sorts, [hit.source for hit in hits]
        )

    @classmethod
    def of_search(cls, hits: Sequence[Mapping[str, Any]]) -> Self:
        # The engine writes an infinite score as a string.
        scores = [None if (score := hit.get("_score")) is None else float(score) for hit in hits]
        sorts = [hit.get("sort") for hit in hits] if hits and "sort" in hits[0] else None
        return cls([(hit["_index"], hit["_id"]) for hit in hits], scores, sorts, [hit.get("_source") for hit in hits])

    @property
    def indices(self) -> set[str]:
        return {index for index, _ in self.places}


def flattened(source: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    """One entry per dotted field name. The values of a list of objects are gathered into lists."""
    flat: dict[str, Any] = {}
    for key, value in source.items():
        if isinstance(value, dict):
            flat |= flattened(value, f"{prefix}{key}.")
        elif isinstance(value, list) and value and all(isinstance(item, dict) for item in value):
            for item in value:
                for name, inner in flattened(item, f"{prefix}{key}.").items():
                    flat[name] = _as_list(flat.get(name)) + _as_list(inner)
        else:
            flat[prefix + key] = value
    return flat


def values_in(source: dict[str, Any], field: str) -> list[Any]:
    return _as_list(flattened(source).get(field))


def ids_in(id_: str, source: dict[str, Any] | None, id_field: str | None) -> list[str]:
    """The names under which judgments may know a hit. `id_field` is the locator's, which is a field of the source."""
    if id_field is None:
        return [id_]
    values = values_in(source or {}, id_field)
    return [str(int(value) if isinstance(value, float) and value.is_integer() else value) for value in values]


def judged_id(id_: str, source: dict[str, Any] | None, id_field: str | None, grades: Mapping[str, float]) -> str:
    """Of several names, the one with the best grade."""
    names = ids_in(id_, source, id_field) or [NO_ID + id_]
    return max(names, key=lambda name: (name in grades, grades.get(name, 0)))


def _as_list(value: Any) -> list[Any]:
    return [item for item in (value if isinstance(value, list) else [value]) if item is not None]
