"""Whether every shard answered a search."""

from typing import Any

from tenacity import Retrying, retry_if_result, stop_after_attempt

from rankcheck.api.causes import Cause, deepest_cause
from rankcheck.cluster.connection import ATTEMPTS, BACKOFF, Connection
from rankcheck.errors import ClusterError
from rankcheck.run import Target


def shortfall(answer: dict[str, Any]) -> Cause | None:
    """Why the answer to a `_search` is not whole, if it isn't."""
    if "error" in answer:
        return deepest_cause(answer["error"])
    shards = answer["_shards"]
    if lost := max(shards["failed"], shards["total"] - shards["successful"]):
        causes = [deepest_cause(failure.get("reason")) for failure in shards.get("failures", [])]
        # A lasting fault on one shard outweighs another's being busy.
        cause = min(causes, key=lambda cause: cause.may_pass, default=Cause("no_shard_available_action_exception", ""))
        return Cause(cause.type, f"{lost} of {shards['total']} shards failed: {cause.reason or 'no copy is available'}")
    clusters = answer.get("_clusters", {})
    if any(clusters.get(state) for state in ("skipped", "partial", "failed")):
        return Cause("partial_results", "a remote cluster gave no answer, or a part of one")
    if answer.get("timed_out"):
        return Cause("timed_out", "the cluster's own search timeout cut it short")
    return None


def whole_search(connection: Connection, target: Target, body: dict[str, Any]) -> Any:
    """The answer of every shard to a search of our own, or an error."""
    if target.has_search_pipeline:
        body = {**body, "search_pipeline": {}}  # the default one could filter or cut the hits
    retrying = Retrying(
        stop=stop_after_attempt(ATTEMPTS),
        wait=BACKOFF,
        retry=retry_if_result(lambda answer: bool((cause := shortfall(answer)) and cause.may_pass)),
        retry_error_callback=lambda state: state.outcome and state.outcome.result(),
    )
    answer = retrying(
        lambda: connection.call(
            "POST",
            target.name,
            "_search",
            body=body,
            params={"max_concurrent_shard_requests": 1 if retrying.statistics["attempt_number"] > 1 else None},
        )
    )
    if cause := shortfall(answer):
        raise ClusterError(
            f"{target.name} cannot be searched whole: {cause}. Check the cluster's health, and run again."
        )
    return answer
