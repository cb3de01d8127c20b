"""A baseline that is made for review: a stored run with a sorted line per query, and nothing that varies by itself."""

from contextlib import suppress
from dataclasses import replace
from hashlib import sha256
from math import isclose
from pathlib import Path
from typing import Any

import orjson

from rankcheck.errors import InputError
from rankcheck.files import read_bytes, write_atomically
from rankcheck.runs.run import QueryResult, Run
from rankcheck.runs.target import IndexState, Target

# The candidate has its own of these, and a comparison needs none of them from the baseline.
_LEFT_OUT = {"created", "findings", "documents", "digests", "cross_checked"}
# What a reviewer reads comes first on a query's line.
_FIRST = ("text", "scores", "first_relevant", "hits")
# Two machines' floats differ by less than this.
_SCORE_NOISE = 1e-5
_LONG_LIST, _LONG_TEXT = 32, 64


def portable(run: Run) -> Run:
    """The run without its vectors, and without the names of its indices. Both sides are compared in this form."""
    queries = {
        id_: replace(query, params=_without_vectors(query.params), request=_without_vectors(query.request))
        for id_, query in run.queries.items()
    }
    search = run.search and run.search.model_copy(update={"request": _without_vectors(run.search.request)})
    return run.model_copy(update={"queries": queries, "search": search, "target": run.target and _unnamed(run.target)})


def write_baseline(run: Run, path: Path) -> bool:
    """Whether the file changed. Its line ends do not count, because git may have converted them."""
    run = portable(run)
    with suppress(InputError):  # a missing or damaged file is simply replaced
        stored = Run.load(path).queries
        run.queries = {id_: _with_stored_scores(query, stored.get(id_)) for id_, query in run.queries.items()}
        if _to_text(run) == read_bytes(path).replace(b"\r\n", b"\n"):
            return False
    write_atomically(path, _to_text(run))
    return True


def _to_text(run: Run) -> bytes:
    fields = run.model_dump(mode="json", exclude=_LEFT_OUT, exclude_defaults=True)
    queries = fields.pop("queries")
    if run.missing_documents:
        fields["missing_documents"] = sorted(run.missing_documents)
    # The order of `scores` says which metric is the headline.
    lines = [_entry(key, orjson.dumps(value) if key == "scores" else _json(value)) for key, value in fields.items()]
    by_id = [b"  " + _entry(id_, _query_json(queries[id_])) for id_ in sorted(queries)]
    lines.append(_entry("queries", b"{\n" + b",\n".join(by_id) + b"\n  }"))
    return b"{\n" + b",\n".join(lines) + b"\n}\n"


def _query_json(query: dict[str, Any]) -> bytes:
    keys = [key for key in dict.fromkeys([*_FIRST, *query]) if key in query]
    return b"{" + b", ".join(_entry(key, _json(query[key])).lstrip() for key in keys) + b"}"


def _entry(key: str, value: bytes) -> bytes:
    return b"  " + orjson.dumps(key) + b": " + value


def _json(value: object) -> bytes:
    return orjson.dumps(value, option=orjson.OPT_SORT_KEYS)


def _with_stored_scores(query: QueryResult, stored: QueryResult | None) -> QueryResult:
    """Noise in the last digits of the hits' scores is no change."""
    if stored is None or stored.hits != query.hits or len(stored.hit_scores) != len(query.hit_scores):
        return query
    for old, new in zip(stored.hit_scores, query.hit_scores, strict=True):
        if old != new and (old is None or new is None or not isclose(old, new, rel_tol=_SCORE_NOISE)):
            return query
    return replace(query, hit_scores=stored.hit_scores)


def _unnamed(target: Target) -> Target:
    """A test's index often has a new name each time."""
    states = sorted(map(_lasting_part, target.indices.values()), key=lambda state: _json(state.model_dump()))
    indices = {f"index-{number}": state for number, state in enumerate(states, 1)}
    return target.model_copy(update={"name": "under test", "indices": indices})


def _lasting_part(state: IndexState) -> IndexState:
    mappings = state.mappings and {key: value for key, value in state.mappings.items() if key != "_meta"}
    return state.model_copy(update={"uuid": None, "replicas": None, "mappings": mappings})


def _without_vectors(value: Any, key: str = "") -> Any:
    """Each vector becomes a short digest, so that a change in one still shows."""
    if _is_vector(value, key):
        return f"vector {sha256(_json(value)).hexdigest()[:12]}"
    if isinstance(value, dict):
        return {name: _without_vectors(item, name) for name, item in value.items()}
    if isinstance(value, list):
        return [_without_vectors(item, key) for item in value]
    return value


def _is_vector(value: object, key: str) -> bool:
    """Dense, sparse or encoded as text. A pair of numbers is more likely a place."""
    is_named_so = any(word in key.lower() for word in ("vector", "embedding"))
    if isinstance(value, str):
        return is_named_so and len(value) > _LONG_TEXT and " " not in value
    if not isinstance(value, list | dict) or not value:
        return False
    kinds = set(map(type, value.values() if isinstance(value, dict) else value))
    is_fractional_list = isinstance(value, list) and float in kinds and len(value) > 2
    return kinds <= {int, float} and (is_named_so or is_fractional_list or len(value) >= _LONG_LIST)
