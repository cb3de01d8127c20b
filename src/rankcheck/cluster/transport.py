"""One attempt at one HTTP call: through nodes of our own, or through the user's client."""

from inspect import iscoroutinefunction
from typing import Any, NamedTuple

import orjson
from elastic_transport import HttpHeaders, NodeConfig, NodePool, TransportError, Urllib3HttpNode

from rankcheck.errors import ClusterError, InputError


class Call(NamedTuple):
    method: str
    target: str
    body: bytes | None
    format: str  # "json" or "x-ndjson"


class Answer(NamedTuple):
    status: int
    body: Any  # None unless it is JSON


class OwnNodes:
    """Plain JSON headers, which every engine accepts. A node that fails is passed over for a while."""

    def __init__(self, configs: list[NodeConfig], timeout: float) -> None:
        self._pool = NodePool(configs, node_class=Urllib3HttpNode)
        self.timeout = timeout
        self.nodes = len(configs)
        self.name = ", ".join(sorted(node.base_url for node in self._pool.all()))

    def send(self, call: Call) -> Answer:
        node = self._pool.get()
        headers = HttpHeaders({"accept": "application/json", "content-type": f"application/{call.format}"})
        try:
            meta, data = node.perform_request(call.method, call.target, call.body, headers, self.timeout)
        except TransportError:
            self._pool.mark_dead(node)
            raise
        self._pool.mark_live(node)
        try:
            return Answer(meta.status, orjson.loads(data))
        except orjson.JSONDecodeError:
            return Answer(meta.status, None)

    def close(self) -> None:
        for node in self._pool.all():
            node.close()


class UsersClient:
    """Keeps the client's credentials, headers and timeout. The version 8 media types suit servers 7.17 to 9."""

    name = "the client's cluster"

    def __init__(self, client: Any, timeout: float) -> None:
        if not hasattr(client, "options") or iscoroutinefunction(getattr(client, "perform_request", None)):
            raise InputError(f"Cluster takes a URL or a synchronous Elasticsearch client, not {type(client).__name__}.")
        own = getattr(client, "_request_timeout", None)  # the client has no public way to tell
        self.timeout = own if isinstance(own, int | float) else timeout
        self.nodes = len(client.transport.node_pool.all())
        self._client = client.options(max_retries=0, request_timeout=self.timeout)

    def send(self, call: Call) -> Answer:
        from elasticsearch import ApiError, UnsupportedProductError

        media = "application/vnd.elasticsearch+{}; compatible-with=8"
        headers = {"accept": media.format("json"), "content-type": media.format(call.format)}
        try:
            response = self._client.perform_request(call.method, call.target, headers=headers, body=call.body)
        except ApiError as error:
            if isinstance(error, UnsupportedProductError) or error.meta.status == 406:
                raise ClusterError(
                    "The Elasticsearch client refuses this server, as it does OpenSearch. Give Cluster the URL instead."
                ) from None
            return Answer(error.meta.status, error.body)
        return Answer(response.meta.status, response.body)

    def close(self) -> None:
        """The client is the user's to close."""
