"""Whether every shard answered a search."""

from typing import Any

from rankcheck.api.errors import EngineError, deepest_cause
from rankcheck.cluster.connection import Connection
from rankcheck.cluster.retry import retry_while
from rankcheck.errors import ClusterError
from rankcheck.runs.target import Target


def shard_failure(answer: dict[str, Any]) -> EngineError | None:
    """Why the answer to a `_search` is not whole, if it isn't."""
    if "error" in answer:
        return deepest_cause(answer["error"])
    shards = answer["_shards"]
    if lost := max(shards["failed"], shards["total"] - shards["successful"]):
        causes = [deepest_cause(failure.get("reason")) for failure in shards.get("failures", [])]
        # A lasting fault on one shard outweighs another's being busy.
        cause = min(
            causes, key=lambda cause: cause.may_pass, default=EngineError("no_shard_available_action_exception", "")
        )
        return EngineError(
            cause.type, f"{lost} of {shards['total']} shards failed: {cause.reason or 'no copy is available'}"
        )
    clusters = answer.get("_clusters", {})
    if any(clusters.get(state) for state in ("skipped", "partial", "failed")):
        return EngineError("partial_results", "a remote cluster gave no answer, or a part of one")
    if answer.get("timed_out"):
        return EngineError("timed_out", "the cluster's own search timeout cut it short")
    return None


def whole_search(connection: Connection, target: Target, body: dict[str, Any]) -> Any:
    """The answer of every shard to a search of our own, or an error."""
    if target.has_search_pipeline:
        body = {**body, "search_pipeline": {}}  # the default one could filter or cut the hits

    def search(attempt: int) -> Any:
        params = {"max_concurrent_shard_requests": 1 if attempt > 1 else None}
        return connection.call("POST", target.name, "_search", body=body, params=params)

    def may_pass(answer: Any, attempt: int) -> bool:
        cause = shard_failure(answer)
        return cause is not None and cause.may_pass

    answer = retry_while(f"a search of {target.name}", search, may_pass)
    if cause := shard_failure(answer):
        raise ClusterError(
            f"{target.name} cannot be searched whole: {cause}. Check the cluster's health, and run again."
        )
    return answer
