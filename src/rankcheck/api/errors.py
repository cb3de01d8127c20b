"""The useful part of an engine's error, whose nesting differs from one engine to the next."""

from typing import Any, NamedTuple

_REJECTED = "rejected_execution_exception"
_PASSING = (
    _REJECTED,
    "circuit_breaking_exception",
    "no_shard_available_action_exception",
    "illegal_index_shard_state_exception",
    "shard_not_found_exception",
    "search_context_missing_exception",
    "node_closed_exception",
    "node_disconnected_exception",
    "node_not_connected_exception",
    "connect_transport_exception",
    "connect_exception",
    "search_phase_execution_exception",  # with no deeper cause, no shard could be reached
)


class EngineError(NamedTuple):
    type: str
    reason: str

    def __str__(self) -> str:
        return f"{self.reason} ({self.type})" if self.reason else self.type

    @property
    def may_pass(self) -> bool:
        """The engine was too busy, or lost a node: the same search may work in a moment."""
        return self.type.endswith(_PASSING)


def deepest_cause(error: Any) -> EngineError:
    if not isinstance(error, dict):
        return EngineError("error", str(error))
    shard_errors = [shard.get("reason") for shard in error.get("failed_shards") or []]
    inner = next(filter(None, [*shard_errors, error.get("caused_by"), *(error.get("root_cause") or [])]), None)
    own = EngineError(str(error.get("type") or "error"), str(error.get("reason") or ""))
    if inner is None:
        # A rejection's own reason is a dump of the thread pool, different every time.
        return EngineError(own.type, "the engine's queue was full") if own.type.endswith(_REJECTED) else own
    deeper = deepest_cause(inner)
    return deeper if deeper.reason or not own.reason else EngineError(deeper.type, own.reason)
