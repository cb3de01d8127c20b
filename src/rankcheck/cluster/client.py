"""The door to a cluster."""

import os
import re
from collections.abc import Mapping, Sequence
from math import isfinite
from typing import TYPE_CHECKING, Any, Self

from rankcheck.api.request import RankEvalRequest
from rankcheck.api.response import RankEvalResponse
from rankcheck.cluster import address, target, wire
from rankcheck.cluster.connection import Connection
from rankcheck.cluster.evaluation import Evaluation, Interrupted
from rankcheck.cluster.inspection import Inspector
from rankcheck.cluster.load import Limits, Progress, silently
from rankcheck.cluster.searches import Renderer
from rankcheck.cluster.transport import OwnNodes, UsersClient
from rankcheck.errors import InputError
from rankcheck.files import StrPath
from rankcheck.run import Run, Target
from rankcheck.suite.model import Suite

if TYPE_CHECKING:
    from elasticsearch import Elasticsearch

__all__ = ["Cluster", "Interrupted"]

DEFAULT_URL = "http://localhost:9200"


class Cluster:
    """Elasticsearch or OpenSearch, by URL (or several, one per node), by cloud id, or through your own client.

    `timeout` is in seconds, for each call. A suite is sent `batch_size` queries a call, with `concurrency` calls in
    flight, and at most `max_qps` searches a second.
    """

    def __init__(
        self,
        url: "str | Sequence[str] | Elasticsearch | None" = None,
        *,
        cloud_id: str | None = None,
        api_key: str | None = None,
        basic_auth: tuple[str, str] | None = None,
        ca_file: StrPath | None = None,
        client_cert: StrPath | None = None,
        client_key: StrPath | None = None,
        verify: bool = True,
        timeout: float = 120,
        batch_size: int = 250,
        concurrency: int = 2,
        max_qps: float | None = None,
    ) -> None:
        self._limits = Limits(batch_size, concurrency, max_qps)
        if not (isfinite(timeout) and timeout > 0):
            raise InputError(f"The timeout is {timeout:g}. Give a number of seconds above 0.")
        if cloud_id and url:
            raise InputError("Both a URL and a cloud id are given. Keep one.")
        if url is None:
            url = address.cloud_url(cloud_id) if cloud_id else DEFAULT_URL
        if isinstance(url, Sequence):
            auth = address.authorization(api_key, basic_auth)
            tls = address.tls_options(verify, ca_file, client_cert, client_key)
            configs = address.node_configs([url] if isinstance(url, str) else url, auth, tls, concurrency + 8)
            self._connection = Connection(OwnNodes(configs, timeout))
        elif api_key or basic_auth or ca_file or client_cert or client_key or not verify:
            raise InputError("Your own client brings its own credentials and TLS options. Set them there.")
        else:
            self._connection = Connection(UsersClient(url, timeout))

    @classmethod
    def from_environment(cls, url: str | Sequence[str] | None = None, **options: Any) -> Self:
        """As `Cluster(...)`, with the `ELASTICSEARCH_*` variables for whatever is not given."""

        def variable(name: str) -> str | None:
            return os.environ.get(f"ELASTICSEARCH_{name.upper()}") or None

        if not url and not options.get("cloud_id"):
            listed = variable("url")
            url = re.split(r"\s*,\s*(?=https?://)", listed) if listed else None
            options["cloud_id"] = variable("cloud_id")
        for name in ("ca_file", "client_cert", "client_key"):
            options[name] = options.get(name) or variable(name)
        if not (options.get("api_key") or options.get("basic_auth")):
            options["api_key"], user, password = variable("api_key"), variable("username"), variable("password")
            if user and password:
                options["basic_auth"] = user, password
            elif (user or password) and not options["api_key"]:
                raise InputError("Only one of ELASTICSEARCH_USERNAME and ELASTICSEARCH_PASSWORD is set. Set both.")
        return cls(url, **options)

    def rank_eval(self, index: str, request: RankEvalRequest) -> RankEvalResponse:
        """Exactly what the server says. Raises if a rating names an index that no hit could carry."""
        return wire.rank_eval(self._connection, index, request)

    def evaluate(self, suite: Suite, *, confirm: bool | None = None, progress: Progress | None = None) -> Run:
        """Search and score a suite. This only reads.

        `confirm` repeats each search where shard failures show; by default, on a target with several shards.
        If the cluster fails midway, the run is incomplete. Ctrl-C raises `Interrupted`, which holds that run.
        """
        return Evaluation(self._connection, self._limits, suite, confirm, progress or silently).run()

    def describe(self, name: str) -> Target:
        """The indices behind a name, with as much of their state as the credentials may read."""
        return target.describe(self._connection, name, target.capabilities(self._connection, name, "_id")[0])

    def fields(self, name: str) -> dict[str, set[str]]:
        """Each mapped field, and its types."""
        return target.capabilities(self._connection, name)[1]

    def search_bodies(self, suite: Suite) -> dict[str, dict[str, Any]]:
        """What is searched for each case, less its size. A case whose template cannot be rendered is absent."""
        searches = Renderer(self._connection).render(suite, self._limits.concurrency, silently)
        return {search.case.id: search.body for search in searches if search.body is not None}

    def inspector(self, suite: Suite, target: Target) -> Inspector:
        """For a close look at a few of the suite's searches."""
        return Inspector(self._connection, self._limits, suite, target)

    def call(
        self, method: str, *path: str, body: Any = None, params: Mapping[str, Any] | None = None, retry: bool = True
    ) -> Any:
        """Any other API call, such as `call("GET", "books", "_mapping")`. Each part of the path is quoted."""
        return self._connection.call(method, *path, body=body, params=params, retry=retry)

    def close(self) -> None:
        self._connection.transport.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"Cluster({self._connection.transport.name!r})"
