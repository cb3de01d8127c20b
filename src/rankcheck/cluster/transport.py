"""One attempt at one HTTP call: through a client of our own, or through the user's."""

from collections.abc import Mapping
from contextlib import suppress
from inspect import iscoroutinefunction
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

import orjson
from elastic_transport import (
    ConnectionError,
    ConnectionTimeout,
    HttpHeaders,
    NodeConfig,
    SerializerCollection,
    TlsError,
    TransportError,
)
from elasticsearch import ApiError, Elasticsearch, UnsupportedProductError

from rankcheck.cluster.node import Node
from rankcheck.errors import ClusterError, InputError

if TYPE_CHECKING:
    from opensearchpy import OpenSearch

_IDENTITY = "/_cluster/state/version?local=true"
_SECONDS_TO_IDENTIFY = 10


class Call(NamedTuple):
    method: str
    target: str
    body: bytes | None
    format: str  # "json" or "x-ndjson"

    @property
    def plain_headers(self) -> dict[str, str]:
        """Every engine accepts these."""
        return {"accept": "application/json", "content-type": f"application/{self.format}"}

    def __str__(self) -> str:
        return f"{self.method} {self.target.partition('?')[0]}"


class Answer(NamedTuple):
    status: int
    headers: Mapping[str, str]
    body: Any  # bytes, unless a client has parsed them

    def parsed(self) -> "Answer":
        """Its body is None unless it is JSON."""
        try:
            return self._replace(body=orjson.loads(self.body)) if isinstance(self.body, bytes) else self
        except orjson.JSONDecodeError:
            return self._replace(body=None)


class Transport(Protocol):
    """Where there is no answer, `send` raises one of elastic_transport's errors."""

    name: str
    nodes: int
    timeout: float

    def send(self, call: Call) -> Answer: ...

    def cluster_ids(self) -> dict[str, str | None]:
        """Of several URLs that we were given, the cluster of each that answers. None where it may not be read."""
        return {}

    def close(self) -> None:
        """A user's client is the user's to close."""
        return


class _Unparsed(SerializerCollection):
    """Bytes pass as they are, for the models to write and read."""

    def dumps(self, data: Any, mimetype: str | None = None) -> Any:
        return data

    def loads(self, data: bytes, mimetype: str | None = None) -> Any:
        return data


class OwnClient(Transport):
    """The official client's transport, which serves every engine. A node that fails is passed over for a while."""

    def __init__(self, configs: list[NodeConfig], timeout: float) -> None:
        self._transport = Elasticsearch(list(configs), node_class=Node).transport
        self._transport.serializers = _Unparsed()
        self.timeout = timeout
        self.nodes = len(configs)
        self.name = ", ".join(sorted(node.base_url for node in self._transport.node_pool.all()))

    def send(self, call: Call) -> Answer:
        meta, data = self._transport.perform_request(
            call.method,
            call.target,
            body=call.body,
            headers=call.plain_headers,
            max_retries=0,
            retry_on_status=(),
            request_timeout=self.timeout,
        )
        return Answer(meta.status, meta.headers, data)

    def cluster_ids(self) -> dict[str, str | None]:
        ids = {}
        for node in self._transport.node_pool.all() if self.nodes > 1 else ():
            with suppress(TransportError):
                meta, data = node.perform_request(
                    "GET", _IDENTITY, request_timeout=min(self.timeout, _SECONDS_TO_IDENTIFY)
                )
                about = Answer(meta.status, meta.headers, data).parsed().body
                ids[node.base_url] = about.get("cluster_uuid") if isinstance(about, dict) else None
        return ids

    def close(self) -> None:
        self._transport.close()


class ElasticsearchClient(Transport):
    """Keeps the client's credentials, headers and timeout. The version 8 media types suit servers 7.17 to 9."""

    name = "the client's cluster"

    def __init__(self, client: Elasticsearch, timeout: float) -> None:
        own = getattr(client, "_request_timeout", None)  # the client has no public way to tell
        self.timeout = own if isinstance(own, int | float) else timeout
        self.nodes = len(client.transport.node_pool.all())
        self._client = client.options(max_retries=0, request_timeout=self.timeout)

    def send(self, call: Call) -> Answer:
        media = "application/vnd.elasticsearch+{}; compatible-with=8"
        headers = {"accept": media.format("json"), "content-type": media.format(call.format)}
        try:
            response = self._client.perform_request(call.method, call.target, headers=headers, body=call.body)
        except ApiError as error:
            if isinstance(error, UnsupportedProductError) or error.meta.status == 406:
                raise ClusterError(
                    "The Elasticsearch client refuses this server, as it does OpenSearch. "
                    "Give Cluster the URL instead, or opensearch-py's client."
                ) from None
            return Answer(error.meta.status, error.meta.headers, error.body)
        return Answer(response.meta.status, response.meta.headers, response.body)


class OpenSearchClient(Transport):
    """Uses the client's connections, which sign each request, and not its transport, which retries without a pause."""

    name = "the client's cluster"

    def __init__(self, client: "OpenSearch", timeout: float) -> None:
        self._transport, self.timeout = client.transport, timeout
        self.nodes = len(client.transport.connection_pool.connections)

    def send(self, call: Call) -> Answer:
        from opensearchpy import exceptions

        connection = self._transport.get_connection()
        try:
            status, headers, text = connection.perform_request(
                call.method, call.target, None, call.body, self.timeout, range(300, 600), call.plain_headers
            )
        except exceptions.ConnectionError as error:
            self._transport.mark_dead(connection)
            kinds = {exceptions.ConnectionTimeout: ConnectionTimeout, exceptions.SSLError: TlsError}
            raise kinds.get(type(error), ConnectionError)(str(error.error)) from error.__context__
        return Answer(status, HttpHeaders(headers), text.encode(errors="surrogatepass"))


def users_client(client: Any, timeout: float) -> Transport:
    if isinstance(client, Elasticsearch):
        return ElasticsearchClient(client, timeout)
    transport = getattr(client, "transport", None)
    if hasattr(transport, "connection_pool") and not iscoroutinefunction(client.transport.perform_request):
        return OpenSearchClient(client, timeout)
    raise InputError(
        f"Cluster takes a URL, or a synchronous Elasticsearch or OpenSearch client, not {type(client).__name__}."
    )
