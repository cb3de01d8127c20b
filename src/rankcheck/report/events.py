"""What changed between two runs of a history, other than their scores."""

from collections.abc import Iterator

from rankcheck.comparison.differences import differences_between
from rankcheck.runs.run import Run, RunSummary
from rankcheck.runs.target import Target
from rankcheck.suite.search import SearchSettings
from rankcheck.wording import some

_DIFFERENCES_TOLD = 3


def changes_between(before: RunSummary, after: RunSummary) -> Iterator[tuple[str, str]]:
    """Each as its kind and a phrase."""
    old, new = before.target, after.target
    if before.judgments_fingerprint != after.judgments_fingerprint:
        subject = "judgments" if before.evaluated or after.evaluated else "queries"
        size = f": {before.total:,} → {after.total:,} queries" if before.total != after.total else ""
        yield subject, f"{subject} changed{size}"
    if before.search_fingerprint != after.search_fingerprint:
        yield "query", _told("query changed", _setup(before.search, new), _setup(after.search, new))
    if old is None or new is None:
        return
    if old.name != new.name:
        yield "index", f"index changed from {old.name} to {new.name}"
    if (was := _layouts(old)) and (now := _layouts(new)) and not _same_members(was, now):
        old_mapping = new.model_copy(update={"indices": old.indices})
        yield "mapping", _told("mapping changed", _setup(after.search, old_mapping), _setup(after.search, new))
    if old.engine and new.engine and old.engine != new.engine:
        yield "engine", f"engine changed from {old.engine} to {new.engine}"
    if old.shards and new.shards and old.shards != new.shards:
        yield "shards", f"shard count changed from {old.shards:,} to {new.shards:,}"
    if old.documents is not None and new.documents is not None and old.documents != new.documents:
        yield "documents", f"document count changed from {old.documents:,} to {new.documents:,}"


def _setup(search: SearchSettings | None, target: Target | None) -> Run:
    """A run of no queries, so that two of them differ in one respect alone."""
    return Run(format_version=1, scores={}, queries={}, search=search, target=target)


def _told(event: str, old: Run, new: Run) -> str:
    sentences = differences_between(old, new).sentences
    return f"{event} ({some(sentences, _DIFFERENCES_TOLD)})" if sentences else event


def _layouts(target: Target) -> list[object]:
    """Without the indices' names: a rollover to an index like the last is no change of mapping."""
    states = target.indices.values()
    return [(state.mappings, state.analysis, state.similarity) for state in states if state.mappings is not None]


def _same_members(one: list[object], other: list[object]) -> bool:
    return all(item in other for item in one) and all(item in one for item in other)
