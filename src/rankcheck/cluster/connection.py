"""Calls that are retried while that may help, and fail with a message that says what to fix."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import quote, urlencode

import orjson
from elastic_transport import ConnectionError, ConnectionTimeout, TlsError, TransportError
from tenacity import (
    RetryCallState,
    Retrying,
    stop_after_attempt,
    wait_exponential,
    wait_random,
)
from urllib3.exceptions import NewConnectionError

from rankcheck.api.causes import deepest_cause
from rankcheck.cluster.transport import Answer, Call, OwnNodes, UsersClient
from rankcheck.errors import ClusterError, InputError, RefusedError
from rankcheck.wording import quoted

ATTEMPTS = 6
BACKOFF = wait_exponential(multiplier=0.25, max=4) + wait_random(0, 0.1)
BUSY_STATUSES = (429, 502, 503, 504)

_ADVICE = {
    401: "It does not accept the credentials, or needs some. Set ELASTICSEARCH_API_KEY, "
    "or ELASTICSEARCH_USERNAME and ELASTICSEARCH_PASSWORD.",
    403: "Give the user or API key that privilege; evaluating needs only `read` on the target.",
    429: "It is too busy. Try later, or lower --concurrency, --batch-size or --max-qps.",
    **dict.fromkeys((502, 503, 504), "Check the health of the cluster, and of any proxy before it."),
}


class Connection:
    def __init__(self, transport: OwnNodes | UsersClient) -> None:
        self.transport = transport
        self._has_answered = False

    def call(
        self, method: str, *path: str, body: Any = None, params: Mapping[str, Any] | None = None, retry: bool = True
    ) -> Any:
        """The JSON of a successful answer. A list as `body` is sent one value a line."""
        call = _prepare(method, path, body, params or {})
        retrying = Retrying(
            stop=stop_after_attempt(max(ATTEMPTS, self.transport.nodes) if retry else 1),
            wait=BACKOFF,
            retry=self._may_pass,
            retry_error_callback=lambda state: state.outcome and state.outcome.result(),
        )
        try:
            answer: Answer = retrying(self.transport.send, call)
        except TransportError as error:
            raise ClusterError(self._explain_silence(error)) from None
        self._has_answered = True
        if answer.status >= 300 or not isinstance(answer.body, dict | list):
            raise self._refusal(call, answer)
        return answer.body

    def _may_pass(self, state: RetryCallState) -> bool:
        assert state.outcome
        error = state.outcome.exception()
        if error is None:
            return state.outcome.result().status in BUSY_STATUSES
        if not isinstance(error, ConnectionError | ConnectionTimeout):
            return False
        # A node that is slow must not get the same work again, and one that never answered is likely a wrong address.
        never_there = isinstance(error, TlsError) or isinstance(_root(error), NewConnectionError)
        if isinstance(error, ConnectionTimeout) or (never_there and not self._has_answered):
            return state.attempt_number < self.transport.nodes
        return True

    def _explain_silence(self, error: TransportError) -> str:
        name, root = self.transport.name, _root(error)
        detail = str(root.__cause__ or (root.args[-1] if root.args else root))
        if isinstance(error, ConnectionTimeout):
            return f"{name} did not answer within {self.transport.timeout:g} s. Raise --timeout, or lower --batch-size."
        if self._has_answered:
            return f"Lost the connection to {name}: {detail}. Check the cluster, and run again."
        if "CERTIFICATE_VERIFY_FAILED" in detail:
            mend = "Use a host name that it lists" if "mismatch" in detail else "Name its authority with --ca-file"
            return f"The certificate of {name} is not trusted: {detail}. {mend}."
        if isinstance(root, NewConnectionError):
            return f"Cannot connect to {name}: {detail}. Check --url or ELASTICSEARCH_URL, and that the cluster is up."
        if name.startswith("https"):
            return (
                f"No TLS session with {name}: {detail}. If it requires a client certificate, give --client-cert and "
                "--client-key; if it has no TLS, use http://."
            )
        return f"{name} closed the connection: {detail}. If it uses TLS, write https:// in the URL."

    def _refusal(self, call: Call, answer: Answer) -> RefusedError:
        error = answer.body.get("error") if isinstance(answer.body, dict) else None
        # What a proxy says, or anyone says of credentials, could repeat a secret.
        is_engines = error is not None and answer.status != 401
        cause = deepest_cause(error if is_engines else {"type": f"http_{answer.status}"})
        stranger = "" if is_engines else "Check that the URL leads to Elasticsearch or OpenSearch itself."
        message = (
            f"{self.transport.name} answered {answer.status} to {call.method} {call.target.partition('?')[0]}"
            f"{f': {cause}' if is_engines else ''}. {_ADVICE.get(answer.status, stranger)}"
        )
        return RefusedError(message.strip(), answer.status, cause.type, cause.reason or message)


def _root(error: BaseException) -> BaseException:
    return error.errors[0] if isinstance(error, TransportError) and error.errors else error


def _prepare(method: str, path: tuple[str, ...], body: Any, params: Mapping[str, Any]) -> Call:
    for part in path:
        if not part.strip(" ,."):
            raise InputError(f"{quoted(part)} is not a name. Name an index, alias, data stream or pattern.")
    target = "/" + "/".join(quote(part, safe=",*") for part in path)
    options = {name: str(value).lower() if isinstance(value, bool) else value for name, value in params.items()}
    if query := urlencode({name: value for name, value in options.items() if value is not None}):
        target += f"?{query}"
    try:
        if isinstance(body, list):
            return Call(method, target, b"\n".join(map(orjson.dumps, body)) + b"\n", "x-ndjson")
        return Call(method, target, None if body is None else orjson.dumps(body), "json")
    except orjson.JSONEncodeError as error:
        raise InputError(f"The body for {target} cannot be written as JSON: {error}. Use plain JSON values.") from None
