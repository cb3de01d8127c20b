"""Values out of a hit's `_source`."""

from typing import Any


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


def ids_in(hit: dict[str, Any], id_field: str | None) -> list[str]:
    """The names under which judgments may know this hit."""
    if id_field is None:
        return [hit["_id"]]
    values = values_in(hit.get("_source", {}), id_field)
    return [str(int(value) if isinstance(value, float) and value.is_integer() else value) for value in values]


def _as_list(value: Any) -> list[Any]:
    return [item for item in (value if isinstance(value, list) else [value]) if item is not None]
