"""Calls that are retried while that may help, and fail with a message that says what to fix."""

import logging
import threading
import time
from collections.abc import Mapping
from typing import Any
from urllib.parse import quote, urlencode

import orjson
from elastic_transport import ConnectionError, ConnectionTimeout, TlsError, TransportError
from urllib3 import Retry
from urllib3.exceptions import InvalidHeader, NewConnectionError, ProxyError

from rankcheck.api.errors import deepest_cause
from rankcheck.cluster.retry import ATTEMPTS, retry_while
from rankcheck.cluster.transport import Answer, Call, Transport
from rankcheck.errors import ClusterError, InputError, RefusedError
from rankcheck.wording import quoted

BUSY_STATUSES = (429, 502, 503, 504)
# A server that asks for a longer pause is not waited for.
MAX_RETRY_AFTER = 120
_ADVICE = {
    401: "It does not accept the credentials, or needs some. Give {credentials}.",
    403: "Give the user or API key that privilege. Evaluating needs only `read` on the target; "
    "under OpenSearch's security plugin, also the cluster permission `cluster_composite_ops_ro`.",
    413: "The call is too large for it, or for a proxy before it. Raise that limit.",
    429: "It is too busy. Try later, or lower `concurrency=`, `batch_size=` or `max_qps=`.",
    **dict.fromkeys((502, 503, 504), "Check the health of the cluster, and of any proxy before it."),
}

_log = logging.getLogger(__name__)


class Connection:
    def __init__(self, transport: Transport) -> None:
        self.transport = transport
        self.credentials = "`api_key=`, `bearer_token=` or `basic_auth=`"  # where a message says to put them
        self._has_answered = False
        self._not_before = 0.0
        self._is_one_cluster: bool | None = None
        self._identifying = threading.Lock()

    def is_known_as_one_cluster(self) -> bool:
        """Raises if several URLs lead to different clusters, whose hits would blend into one score."""
        with self._identifying:
            if self._is_one_cluster is None:
                ids = self.transport.cluster_ids()
                urls = {id_: url for url, id_ in ids.items() if id_}
                if len(urls) > 1:
                    raise InputError(
                        f"{' and '.join(sorted(urls.values()))} are different clusters, and several URLs must be nodes "
                        "of one. To compare two clusters, make one of them the baseline's with `baseline_cluster=`."
                    )
                self._is_one_cluster = None not in ids.values()
            return self._is_one_cluster

    def call(
        self, method: str, *path: str, body: Any = None, params: Mapping[str, Any] | None = None, retry: bool = True
    ) -> Any:
        """The JSON of a successful answer. A list as `body` is sent one value a line."""
        call = _prepare(method, path, body, params or {})
        answer = self._send(call, retry).parsed()
        if not isinstance(answer.body, dict | list):
            raise self._refusal(call, answer)
        return answer.body

    def call_unparsed(self, method: str, *path: str, body: bytes, params: Mapping[str, Any]) -> object:
        """For a model to parse: the answer's bytes, or its JSON where the user's client has read them."""
        return self._send(_prepare(method, path, body, params), retry=True).body

    def _send(self, call: Call, retry: bool) -> Answer:
        self.is_known_as_one_cluster()
        attempts = max(ATTEMPTS, self.transport.nodes) if retry else 1
        answer = retry_while(str(call), lambda _: self._attempt(call), self._may_pass, attempts)
        if isinstance(answer, TransportError):
            raise ClusterError(self._explain_silence(answer))
        self._has_answered = True
        if answer.status >= 300:
            raise self._refusal(call, answer.parsed())
        return answer

    def _attempt(self, call: Call) -> Answer | TransportError:
        # A pause that the server asked for holds for every thread.
        if (pause := self._not_before - time.monotonic()) > 0:
            time.sleep(pause)
        began = time.monotonic()
        try:
            answer = self.transport.send(call)
        except TransportError as error:
            _log.debug("%s: %s after %.3f s", call, type(error).__name__, time.monotonic() - began)
            return error
        _log.debug("%s: %d after %.3f s", call, answer.status, time.monotonic() - began)
        if 0 < (pause := _retry_after(answer)) <= MAX_RETRY_AFTER:
            self._not_before = max(self._not_before, time.monotonic() + pause)
        return answer

    def _may_pass(self, outcome: Answer | TransportError, attempt: int) -> bool:
        if isinstance(outcome, Answer):
            return outcome.status in BUSY_STATUSES and _retry_after(outcome) <= MAX_RETRY_AFTER
        if not isinstance(outcome, ConnectionError | ConnectionTimeout):
            return False
        # A node that is slow must not get the same work again, and one that never answered is likely a wrong address.
        never_there = isinstance(outcome, TlsError) or isinstance(_root(outcome), NewConnectionError | ProxyError)
        if isinstance(outcome, ConnectionTimeout) or (never_there and not self._has_answered):
            return attempt < self.transport.nodes
        return True

    def _explain_silence(self, error: TransportError) -> str:
        name, root = self.transport.name, _root(error)
        detail = str(root.__cause__ or (root.args[-1] if root.args else root)).rstrip(".")
        if isinstance(error, ConnectionTimeout):
            return (
                f"{name} did not answer within {self.transport.timeout:g} s. Raise `timeout=`, or lower `batch_size=`."
            )
        if self._has_answered:
            return f"Lost the connection to {name}: {detail}. Check the cluster, and run again."
        if isinstance(root, ProxyError):
            return f"The proxy does not lead to {name}: {detail}. Check HTTPS_PROXY, or add the host to NO_PROXY."
        if "Fingerprints did not match" in detail:
            return f"The certificate of {name} is not trusted: {detail}. Check `ca_fingerprint=`."
        if "CERTIFICATE_VERIFY_FAILED" in detail:
            mend = "Use a host name that it lists" if "mismatch" in detail else "Name its authority with `ca_file=`"
            return f"The certificate of {name} is not trusted: {detail}. {mend}."
        if isinstance(root, NewConnectionError):
            return f"Cannot connect to {name}: {detail}. Check `url=` or ELASTICSEARCH_URL, and that the cluster is up."
        if name.startswith("https"):
            return (
                f"No TLS session with {name}: {detail}. If it requires a client certificate, give `client_cert=` and "
                "`client_key=`; if it has no TLS, use http://."
            )
        return f"{name} closed the connection: {detail}. If it uses TLS, write https:// in the URL."

    def _refusal(self, call: Call, answer: Answer) -> RefusedError:
        error = answer.body.get("error") if isinstance(answer.body, dict) else None
        # What a proxy says, or anyone says of credentials, could repeat a secret.
        is_engines = error is not None and answer.status != 401
        cause = deepest_cause(error if is_engines else {"type": f"http_{answer.status}"})
        stranger = "" if is_engines else "Check that the URL leads to Elasticsearch or OpenSearch itself."
        advice = _ADVICE.get(answer.status, stranger).format(credentials=self.credentials)
        if (pause := _retry_after(answer)) > MAX_RETRY_AFTER:
            advice = f"It asks for a pause of {pause:,.0f} s, and rankcheck waits at most {MAX_RETRY_AFTER}. Try later."
        message = (
            f"{self.transport.name} answered {answer.status} to {call}{f': {cause}' if is_engines else ''}. {advice}"
        )
        return RefusedError(message.strip(), answer.status, cause.type, cause.reason or message)


def _retry_after(answer: Answer) -> float:
    """In seconds. The header may also hold a date."""
    if answer.status not in BUSY_STATUSES:
        return 0
    try:
        return Retry().parse_retry_after(answer.headers.get("retry-after", "0"))
    except InvalidHeader:
        return 0


def _root(error: TransportError) -> BaseException:
    return error.__cause__ or error.__context__ or error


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
        return Call(method, target, body if body is None or isinstance(body, bytes) else orjson.dumps(body), "json")
    except orjson.JSONEncodeError as error:
        raise InputError(f"The body for {target} cannot be written as JSON: {error}. Use plain JSON values.") from None
