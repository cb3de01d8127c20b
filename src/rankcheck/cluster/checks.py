"""The cheap checks of every run. They report what may bend a score, and never alter the ranking."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import Any

from rankcheck.cluster.hits import NO_ID
from rankcheck.cluster.locator import Locations
from rankcheck.cluster.target import Fields
from rankcheck.errors import InputError
from rankcheck.findings import Finding, not_checked
from rankcheck.querydsl.bodies import FORBIDDEN_KEYS, ranking_part
from rankcheck.querydsl.fields import clauses, is_approximate, searched_fields
from rankcheck.querydsl.placeholders import placeholders
from rankcheck.runs.rankings import Ranking
from rankcheck.runs.target import Target
from rankcheck.suite.model import Suite
from rankcheck.wording import count, quoted, some, suggestion


def check_target(suite: Suite, target: Target, has_replicas: bool) -> Iterator[Finding]:
    if target.engine is None:
        yield not_checked("the engine's version", "reading it needs the `monitor` privilege")
    states = target.indices.values()
    if any(state.mappings is None for state in states):
        yield not_checked(
            "the mapping, analysis settings, UUIDs and replicas", "reading them needs `view_index_metadata`"
        )
    if stale := sorted(set(suite.rated_indices) - target.indices.keys()):
        message = f"The ratings name {some(stale)}. They were rebound to {some(target.indices)}, by document id."
        yield Finding(code="rebound", message=message)
    if (target.shards or 1) > 1 and suite.search_type != "dfs_query_then_fetch":
        message = (
            f"{target.name} has {target.shards} shards, each with its own term statistics, "
            "so rankings also depend on where documents lie."
        )
        yield Finding(code="shard_statistics", message=message)
    if has_replicas:
        message = (
            f"{target.name} has replicas, which may rank the same query differently from the copy that was searched."
        )
        yield Finding(code="replicas", message=message)


def check_requests(
    suite: Suite, bodies: Sequence[Mapping[str, Any]], fields: Fields, semantic_fields: frozenset[str]
) -> Iterator[Finding]:
    """`bodies` hold each shape of search at least once."""
    used = {name for body in bodies for name in searched_fields(body) - body.get("runtime_mappings", {}).keys()}
    for name in sorted(used):
        if not is_mapped(name, fields):
            message = f"The request uses the field {quoted(name)}, which {suite.index} lacks.{suggestion(name, fields)}"
            yield Finding(code="unknown_field", message=message)
    if any(body.get("terminate_after") for body in bodies):
        message = "The request has terminate_after, so each shard ranks only the first documents that it meets."
        yield Finding(code="terminate_after", message=message)
    if any(is_approximate(body, semantic_fields) for body in bodies):
        message = (
            "The request uses approximate vector search, whose hits can change when the same documents are "
            "merged or indexed again."
        )
        yield Finding(code="approximate_search", message=message)
    depth = suite.depth
    if short := [k for body in bodies for k in _knn_sizes(body) if k < depth]:
        message = f"The request's knn finds only {min(short)} neighbours, and the metrics look at {depth} hits."
        yield Finding(code="short_knn", message=message)
    if dropped := [key for key in (*FORBIDDEN_KEYS, "timeout") if key in (suite.request or {})]:
        yield Finding(
            code="dropped_keys", message=f"Left out of the request, as ranking needs none: {some(dropped, 9)}."
        )
    sharing = {case.query for case in suite.cases if case.request is None and case.template is None}
    if suite.request is not None and len(sharing) > 1 and not placeholders(ranking_part(suite.request)):
        message = "The request has no placeholder, so every query is the same search. Put {{query}} in it."
        yield Finding(code="query_unused", message=message)


def refuse_uncombined_hybrid(bodies: Iterable[Mapping[str, Any]], target: Target) -> None:
    """Without a pipeline that combines its queries, OpenSearch answers 200 with their hits one after the other."""
    for body in bodies:
        if not any(name == "hybrid" for name, _ in clauses(body)):
            continue
        pipeline = body.get("search_pipeline")
        if not (pipeline.get("phase_results_processors") if isinstance(pipeline, dict) else target.has_search_pipeline):
            raise InputError(
                "request: a hybrid query needs a search pipeline that combines its scores, and none is seen. Add the "
                "one that your application names in its URL to the request, as `search_pipeline: NAME`."
            )


def is_mapped(name: str, fields: Fields) -> bool:
    if name in fields or name.startswith("_") or name == "*":
        return True
    parts = name.split(".")
    parents = (".".join(parts[:length]) for length in range(1, len(parts)))
    free_form = {"flattened", "flat_object", "rank_features", "sparse_vector"}
    return any(fields.get(parent, set()) & free_form for parent in parents) or any(
        fnmatchcase(field, name) for field in fields
    )


def _knn_sizes(body: Mapping[str, Any]) -> Iterator[int]:
    for name, options in clauses(body):
        if name == "knn":
            # OpenSearch puts the options under the field's name.
            for level in (options, *options.values()):
                if isinstance(level, dict) and isinstance(level.get("k"), int):
                    yield level["k"]


def check_documents(
    suite: Suite, locations: Locations, relevant: set[str], missing: list[str] | None, queries: Mapping[str, Ranking]
) -> Iterator[Finding]:
    if missing is None:
        yield not_checked("that the judged documents exist", f"{locations.id_field} cannot be searched")
    elif missing:
        hint = " If the ids are those of a source field, name it as id_field." if len(missing) == len(relevant) else ""
        message = (
            f"{len(missing):,} of {count(len(relevant), 'relevant document')} "
            f"{'is' if len(missing) == 1 else 'are'} missing from {suite.index}: {some(missing)}.{hint}"
        )
        yield Finding(code="missing_documents", message=message, documents=missing)
    repeated = set() if suite.distinct else set(locations.repeated)
    for query in queries.values():
        if len(set(query.hits)) < len(query.hits):
            repeated.update(hit for hit in query.hits if query.hits.count(hit) > 1)
    if ids := sorted(repeated):
        message = (
            f"More than one document in {suite.index} bears {count(len(ids), 'id')}; each counts once: {some(ids)}."
        )
        yield Finding(code="duplicate_ids", message=message, documents=ids)
    if locations.id_field and (
        ids := sorted({hit for query in queries.values() for hit in query.hits if hit.startswith(NO_ID)})
    ):
        message = f"{count(len(ids), 'hit')} without {locations.id_field} cannot be judged: {some(ids)}."
        yield Finding(code="hits_without_id", message=message, documents=ids)
