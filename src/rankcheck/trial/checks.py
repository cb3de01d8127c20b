"""What must hold before a copy is made."""

from collections.abc import Iterable
from fnmatch import fnmatchcase

from rankcheck.errors import InputError
from rankcheck.regression.mappings import Layout
from rankcheck.run import IndexState
from rankcheck.trial.definitions import Definition
from rankcheck.wording import count, some

LARGE_DOCUMENTS, LARGE_BYTES = 100_000, 1 << 30
_INFERRING = ("semantic_text", "semantic")


def check_source_holds(index: str, current: Definition, proposed: Definition, searched: set[str]) -> None:
    """A copy is made from `_source`. A field that is not there would look like a regression."""
    source = (current.mappings or {}).get("_source", {})
    advice = "so a copy would lack it. Use --documents and --baseline-mapping."
    if source.get("enabled") is False:
        raise InputError(f"{index} stores no _source, {advice}")
    omitted = set()
    for layout in map(_layout, (current, proposed)):
        for name in layout.matching(searched):
            own, *copied = layout.origins(name)
            for origin in copied or [own]:
                included = not source.get("includes") or _covers(source["includes"], origin)
                if not included or _covers(source.get("excludes", []), origin):
                    omitted.add(origin)
    if omitted:
        raise InputError(f"The _source of {index} omits {some(sorted(omitted))}, which the request searches, {advice}")


def _covers(patterns: Iterable[str], field: str) -> bool:
    return any(fnmatchcase(field, pattern) or fnmatchcase(field, f"{pattern}.*") for pattern in patterns)


def check_cost(documents: int, size: int | None, definitions: Iterable[Definition]) -> None:
    fields = {name: options for one in definitions for name, options in _layout(one).fields.items()}
    if inferred := [name for name, options in fields.items() if options.get("type") in _INFERRING]:
        cost = f"Indexing {some(inferred)} runs inference on {count(documents, 'document')}, which may cost money"
    elif documents > LARGE_DOCUMENTS or (size or 0) > LARGE_BYTES:
        cost = f"A copy of more than {LARGE_DOCUMENTS:,} documents or {LARGE_BYTES >> 30} GB loads the cluster"
    else:
        return
    raise InputError(f"{cost}. To go ahead, give --yes.")


def _layout(definition: Definition) -> Layout:
    try:
        return Layout(IndexState(mappings=definition.mappings))
    except (AttributeError, TypeError):
        raise InputError(f'{definition.origin}: each field must be an object, such as {{"type": "text"}}.') from None
