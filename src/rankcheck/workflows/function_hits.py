"""Read the hits that an application's search function returns."""

from collections.abc import Iterable, Mapping, Set
from math import isfinite
from typing import Any, NamedTuple

from rankcheck.cluster.hits import flattened, ids_in, judged_id
from rankcheck.inputs.in_memory import plain_or_text
from rankcheck.inputs.results.values import as_document_id
from rankcheck.runs.rankings import Summary
from rankcheck.suite.model import Case
from rankcheck.suite.search import SearchSettings

_SHAPES = "Return a list, best first, of ids, of (id, score) pairs, or of dicts with an id."


class Hit(NamedTuple):
    id: str
    score: float | None = None
    summary: Summary | None = None


def read_hits(answer: object, case: Case, settings: SearchSettings, depth: int) -> list[Hit]:
    """Raises a `TypeError` for an answer of another shape."""
    # Each of these can be iterated, and would give a ranking that the function did not mean.
    if isinstance(answer, str | bytes | Set) or hasattr(answer, "keys") or not isinstance(answer, Iterable):
        raise TypeError(f"the search function's answer is of the type {type(answer).__name__}. {_SHAPES}")
    hits: list[Hit] = []
    seen = set()
    for given in answer:
        try:
            hit = _hit(given, case, settings)
        except (KeyError, TypeError, ValueError):
            raise TypeError(f"the search function returned a hit that cannot be read. {_SHAPES}") from None
        if not (settings.distinct and hit.id in seen):
            hits.append(hit)
            seen.add(hit.id)
        if len(hits) == depth:
            break
    return hits


def _hit(given: object, case: Case, settings: SearchSettings) -> Hit:
    if isinstance(given, Mapping):
        return _hit_with_fields(given, case, settings)
    if isinstance(given, tuple | list):
        id_, score = given
        return Hit(as_document_id(id_), _score(score))
    return Hit(as_document_id(given))


def _hit_with_fields(given: Mapping[str, Any], case: Case, settings: SearchSettings) -> Hit:
    fields = flattened({str(name): value for name, value in dict(given.get("_source") or given).items()})
    id_field = settings.id_field and settings.id_field.removesuffix(".keyword")
    if id_field and ids_in("", fields, id_field):
        id_ = judged_id("", fields, id_field, case.ratings)
    else:
        id_ = as_document_id(given["id"] if "id" in given else given["_id"])
    summary = {name: plain_or_text(fields[name]) for name in settings.summary_fields if name in fields}
    return Hit(id_, _score(given.get("score", given.get("_score"))), summary)


def _score(value: Any) -> float | None:
    return None if value is None or not isfinite(value) else float(value)
