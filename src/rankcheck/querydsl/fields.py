"""Which fields a search body uses, and how."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from rankcheck.querydsl.scripts import script_fields

TEXT_TYPES = frozenset({"text", "match_only_text", "search_as_you_type"})
# `_field_caps` calls these text, but a `match` on one is a vector search.
SEMANTIC_TYPES = frozenset({"semantic_text", "semantic"})

_TEXT_CLAUSES = {"match", "match_phrase", "match_phrase_prefix", "match_bool_prefix"}
# These name the field as a key: {"term": {"colour": "red"}}.
_KEYED_CLAUSES = _TEXT_CLAUSES | {
    *("term", "terms", "terms_set", "range", "prefix", "wildcard", "regexp", "fuzzy", "intervals", "span_term"),
    *("geo_distance", "geo_bounding_box", "geo_shape", "gauss", "linear", "exp"),
    *("knn", "neural", "neural_sparse", "text_expansion", "weighted_tokens"),
}
_OPTIONS = {"boost", "_name", "distance", "distance_type", "validation_method", "ignore_unmapped", "multi_value_mode"}
# These have a `fields` list, and search every field without one.
_LISTING_CLAUSES = {"multi_match", "combined_fields", "query_string", "simple_query_string", "more_like_this"}
# Retrievers that hold others, or have a `query` and `fields` of their own.
_FUSING_RETRIEVERS = {"rrf", "linear"}
# These have a `field`.
_NAMING_CLAUSES = {
    *("exists", "field_value_factor", "rank_feature", "distance_feature", "collapse"),
    *("knn", "sparse_vector", "semantic", "text_similarity_reranker"),
}
_OPAQUE = {"params", "query_vector", "query_vector_builder", "search_pipeline", "ext", "fields", "script_fields"}
_APPROXIMATE = {"knn", "neural", "semantic"}
_SIZE_DEPENDENT = {"rescore", "retriever", "hybrid", *_APPROXIMATE}
_BOOST = re.compile(r"\^[\d.]+$")


class FieldUse(NamedTuple):
    """`text` is what the clause analyses, if it does. `field` may hold wildcards."""

    field: str
    clause: str
    text: str | None = None


def clauses(node: Mapping[str, Any]) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each named object in a body, such as ("match", {...}). The name of a field is never taken for a clause."""
    for name, value in node.items():
        if name in _OPAQUE:
            continue
        if name == "script" and isinstance(value, str):
            value = {"source": value}
        for options in value if isinstance(value, list) else [value]:
            if isinstance(options, dict):
                yield name, options
                for inner in _holders_of_clauses(name, options):
                    yield from clauses(inner)


def _is_keyed(name: str, options: Mapping[str, Any]) -> bool:
    """Elasticsearch's `knn` has a `field`, unlike OpenSearch's; `linear` is a retriever as well as a decay function."""
    if name == "knn":
        return not isinstance(options.get("field"), str)
    if name == "linear":
        return not (isinstance(options.get("retrievers"), list) or isinstance(options.get("query"), str))
    return name in _KEYED_CLAUSES


def _holders_of_clauses(name: str, options: dict[str, Any]) -> list[dict[str, Any]]:
    by_field = [one for one in options.values() if isinstance(one, dict)]
    if name == "runtime_mappings":
        return by_field
    if name == "sort":
        return [options["_script"]] if isinstance(options.get("_script"), dict) else []
    if _is_keyed(name, options):
        return by_field if name in ("knn", "neural") else []  # they may have a filter
    return [] if name == "more_like_this" else [options]


def field_uses(body: Mapping[str, Any]) -> list[FieldUse]:
    return [use for clause, options in clauses(body) for use in _uses(clause, options)]


def _uses(clause: str, options: dict[str, Any]) -> Iterator[FieldUse]:
    if _is_keyed(clause, options):
        for field, value in options.items():
            text = value.get("query") if isinstance(value, dict) else value
            if field not in _OPTIONS:
                yield FieldUse(field, clause, str(text) if clause in _TEXT_CLAUSES else None)
    elif clause in _LISTING_CLAUSES or (clause in _FUSING_RETRIEVERS and "query" in options):
        fields = options.get("fields") or options.get("default_field") or "*"
        text = None if options.get("query") is None else str(options["query"])
        for field in fields if isinstance(fields, list) else [fields]:
            yield FieldUse(_BOOST.sub("", str(field)), clause, text)
    elif clause in _NAMING_CLAUSES and isinstance(options.get("field"), str):
        yield FieldUse(options["field"], clause)
    elif clause == "nested" and isinstance(options.get("path"), str):
        yield FieldUse(options["path"], clause)
    elif clause == "script":
        yield from (FieldUse(field, clause) for field in script_fields(options))
    elif clause == "sort":
        yield from (FieldUse(field, clause) for field in options if not field.startswith("_"))


def searched_fields(body: Mapping[str, Any]) -> set[str]:
    return {use.field for use in field_uses(body)}


def is_approximate(body: Mapping[str, Any], semantic_fields: frozenset[str] = frozenset()) -> bool:
    """Whether it has a vector search whose hits depend on how the index happened to be built."""
    has_clause = any(name in _APPROXIMATE for name, _ in clauses(body))
    return has_clause or bool(semantic_fields and semantic_fields & searched_fields(body))


def depends_on_size(body: Mapping[str, Any], semantic_fields: frozenset[str] = frozenset()) -> bool:
    """Whether its top 2 may be other than the start of its top 4."""
    has_clause = "search_pipeline" in body or any(name in _SIZE_DEPENDENT for name, _ in clauses(body))
    return has_clause or bool(semantic_fields and semantic_fields & searched_fields(body))
