"""Which fields a search body uses, and how."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

TEXT_TYPES = frozenset({"text", "match_only_text", "search_as_you_type"})

_TEXT_CLAUSES = {"match", "match_phrase", "match_phrase_prefix", "match_bool_prefix"}
# These name the field as a key: {"term": {"colour": "red"}}.
_KEYED_CLAUSES = _TEXT_CLAUSES | {
    *("term", "terms", "terms_set", "range", "prefix", "wildcard", "regexp", "fuzzy", "intervals", "span_term"),
    *("geo_distance", "geo_bounding_box", "geo_shape", "gauss", "linear", "exp", "neural", "neural_sparse"),
    "text_expansion",
}
_OPTIONS = {"boost", "_name", "distance", "distance_type", "validation_method", "ignore_unmapped", "multi_value_mode"}
# These have a `fields` list or a `field`.
_LISTING_CLAUSES = {"multi_match", "combined_fields", "query_string", "simple_query_string", "more_like_this"}
_NAMING_CLAUSES = {
    *("exists", "field_value_factor", "rank_feature", "distance_feature", "collapse"),
    *("knn", "sparse_vector", "semantic"),
}
_OPAQUE = {"params", "script", "query_vector", "search_pipeline", "runtime_mappings", "ext", "fields"}
_SIZE_DEPENDENT = {"rescore", "knn", "retriever", "hybrid", "neural", "semantic"}
_BOOST = re.compile(r"\^[\d.]+$")


class FieldUse(NamedTuple):
    """`text` is what the clause analyses, if it does. `field` may hold wildcards."""

    field: str
    clause: str
    text: str | None = None


def clauses(node: Any) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each named object in a body, such as ("match", {...}), without looking inside the clauses that name fields."""
    if isinstance(node, list):
        for item in node:
            yield from clauses(item)
    elif isinstance(node, dict):
        for name, value in node.items():
            if name in _OPAQUE:
                continue
            for item in value if isinstance(value, list) else [value]:
                if isinstance(item, dict):
                    yield name, item
                    if name not in _KEYED_CLAUSES and name not in ("sort", "more_like_this"):
                        yield from clauses(item)


def field_uses(body: Mapping[str, Any]) -> list[FieldUse]:
    uses = []
    for clause, options in clauses(body):
        if clause in _KEYED_CLAUSES:
            for field, value in options.items():
                text = value.get("query") if isinstance(value, dict) else value
                if field not in _OPTIONS:
                    uses.append(FieldUse(field, clause, str(text) if clause in _TEXT_CLAUSES else None))
        elif clause in _LISTING_CLAUSES:
            fields = options.get("fields") or options.get("default_field") or "*"
            text = None if options.get("query") is None else str(options["query"])
            for field in fields if isinstance(fields, list) else [fields]:
                uses.append(FieldUse(_BOOST.sub("", str(field)), clause, text))
        elif clause in _NAMING_CLAUSES and isinstance(options.get("field"), str):
            uses.append(FieldUse(options["field"], clause))
        elif clause == "nested" and isinstance(options.get("path"), str):
            uses.append(FieldUse(options["path"], clause))
        elif clause == "sort":
            uses += [FieldUse(field, clause) for field in options if not field.startswith("_")]
    return uses


def searched_fields(body: Mapping[str, Any]) -> set[str]:
    return {use.field for use in field_uses(body)}


def depends_on_size(body: Mapping[str, Any]) -> bool:
    """Whether its top 2 may be other than the start of its top 4."""
    return "search_pipeline" in body or any(name in _SIZE_DEPENDENT for name, _ in clauses(body))
