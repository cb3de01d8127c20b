"""The useful part of an engine's error, whose nesting differs from one engine to the next."""

from typing import Any, NamedTuple


class Cause(NamedTuple):
    type: str
    reason: str

    def __str__(self) -> str:
        return f"{self.reason} ({self.type})" if self.reason else self.type

    @property
    def is_rejection(self) -> bool:
        """The engine was too busy; the same search may work in a moment."""
        return self.type.endswith(("rejected_execution_exception", "circuit_breaking_exception"))


def deepest_cause(error: Any) -> Cause:
    if not isinstance(error, dict):
        return Cause("error", str(error))
    shard_errors = [shard.get("reason") for shard in error.get("failed_shards") or []]
    inner = next(filter(None, [*shard_errors, error.get("caused_by"), *(error.get("root_cause") or [])]), None)
    own = Cause(str(error.get("type") or "error"), str(error.get("reason") or ""))
    if inner is None:
        return own
    deeper = deepest_cause(inner)
    return deeper if deeper.reason or not own.reason else own
