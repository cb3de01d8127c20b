"""What must hold for a trial's verdict to be true, and for its cost to be expected."""

from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase

from rankcheck.cluster.checks import is_mapped
from rankcheck.cluster.target import Fields
from rankcheck.errors import InputError
from rankcheck.querydsl.fields import SEMANTIC_TYPES
from rankcheck.querydsl.mappings import IndexMapping
from rankcheck.wording import count, some
from rankcheck.workflows.trial.definitions import Definition
from rankcheck.workflows.trial.requests import Requests

LARGE_DOCUMENTS, LARGE_BYTES = 100_000, 1 << 30
USE_FILES = "Build both sides from files, with `documents=` and `baseline_mapping=`."


def check_index_names_unused(requests: Requests) -> None:
    if requests.boosts_indices or "_index" in requests.names:
        raise InputError(
            "The request ranks or filters by the name of an index (indices_boost or _index), and a copy has another "
            "name. Take that part out for the trial."
        )


def check_source_holds(current: Definition, requests: Requests, layout: IndexMapping) -> None:
    """A copy is made from `_source`, so a field that is not there would be empty on both sides."""
    index, source = current.origin, (current.mappings or {}).get("_source", {})
    if source.get("enabled") is False:
        raise InputError(f"{index} stores no _source, so it cannot be copied. {USE_FILES}")
    read = layout.fields.keys() if requests.has_unreadable_script else requests.fields_in(layout)
    values = [field for field in read if layout.fields[field].get("type", "object") not in ("object", "nested")]
    omitted = {origin for field in values for origin in _origins(field, layout) if not _is_stored(origin, source)}
    if omitted:
        use = "a stored script that you may not see could read" if requests.has_unreadable_script else "is searched"
        raise InputError(
            f"The _source of {index} omits {some(sorted(omitted))}, which {use}, so a copy would lack it. {USE_FILES}"
        )


def _origins(field: str, layout: IndexMapping) -> list[str]:
    """A field that others are copied to need not be in `_source` itself."""
    own, *copied = layout.origins(field)
    return copied or [own]


def _is_stored(field: str, source: Mapping[str, list[str]]) -> bool:
    def covers(patterns: Iterable[str]) -> bool:
        return any(fnmatchcase(field, pattern) or fnmatchcase(field, f"{pattern}.*") for pattern in patterns)

    return covers(source.get("includes") or ["*"]) and not covers(source.get("excludes", []))


def declared_fields(definitions: Iterable[Definition]) -> Fields:
    fields = (field for definition in definitions for field in definition.layout.fields.items())
    return {name: {options.get("type", "object")} for name, options in fields}


def check_baseline_has_fields(requests: Requests, current: Fields, proposed: Fields) -> None:
    """A request for the new mapping finds little under the old one, so that anything would look like a gain."""
    if new := sorted(name for name in requests.names if is_mapped(name, proposed) and not is_mapped(name, current)):
        raise InputError(
            f"The request searches {some(new)}, which only the proposed mapping has, so it would make the current one "
            "look worse than it is. Give the suite with today's request as `baseline_suite=`."
        )


def semantic_fields(definition: Definition) -> list[str]:
    return [name for name, options in definition.layout.fields.items() if options.get("type") in SEMANTIC_TYPES]


def check_cost(documents: int, size: int | None, inferring: Iterable[str]) -> None:
    """`inferring` names the fields and pipelines that call a model for each document."""
    if names := sorted(set(inferring)):
        cost = f"{some(names)} may run inference on {count(documents, 'document')}, which may cost money"
    elif documents > LARGE_DOCUMENTS or (size or 0) > LARGE_BYTES:
        cost = f"Two copies of more than {LARGE_DOCUMENTS:,} documents or {LARGE_BYTES >> 30} GB load the cluster"
    else:
        return
    raise InputError(f"{cost}. To go ahead, give `yes=True`.")
