"""The door to a cluster."""

import os
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from math import isfinite
from typing import Any, Protocol, Self

from rankcheck.api.request import RankEvalRequest
from rankcheck.api.response import RankEvalResponse
from rankcheck.cluster import address, target, wire
from rankcheck.cluster.connection import Connection
from rankcheck.cluster.inspection import Inspector
from rankcheck.cluster.searcher import ClusterSearcher
from rankcheck.cluster.searches import Renderer
from rankcheck.cluster.throttle import Limits
from rankcheck.cluster.transport import OwnClient, users_client
from rankcheck.errors import InputError
from rankcheck.files import StrPath
from rankcheck.progress import Progress, silently
from rankcheck.runs.run import Run
from rankcheck.runs.searcher import Searcher, search_and_score
from rankcheck.runs.target import Target
from rankcheck.suite.model import Case, Suite

DEFAULT_URL = "http://localhost:9200"
DEFAULT_CONCURRENCY = 2


class Client(Protocol):
    """A synchronous client of `elasticsearch` or `opensearch-py`."""

    @property
    def transport(self) -> object: ...


class Cluster:
    """Elasticsearch or OpenSearch, by URL (or several, one per node), by cloud id, or through your own client.

    `timeout` is in seconds, for each call. A suite is sent `batch_size` queries a call, with `concurrency` calls in
    flight, and at most `max_qps` searches a second.
    """

    def __init__(
        self,
        url: str | Sequence[str] | Client | None = None,
        *,
        cloud_id: str | None = None,
        api_key: str | None = None,
        bearer_token: str | None = None,
        basic_auth: tuple[str, str] | None = None,
        ca_file: StrPath | None = None,
        ca_fingerprint: str | None = None,
        client_cert: StrPath | None = None,
        client_key: StrPath | None = None,
        verify: bool = True,
        timeout: float = 120,
        batch_size: int = 250,
        concurrency: int = DEFAULT_CONCURRENCY,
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
            auth = address.authorization(api_key, bearer_token, basic_auth)
            tls = address.tls_options(verify, ca_file, ca_fingerprint, client_cert, client_key)
            configs = address.node_configs([url] if isinstance(url, str) else url, auth, tls, concurrency + 8)
            self._connection = Connection(OwnClient(configs, timeout))
        elif (
            api_key
            or bearer_token
            or basic_auth
            or ca_file
            or ca_fingerprint
            or client_cert
            or client_key
            or not verify
        ):
            raise InputError("Your own client brings its own credentials and TLS options. Set them there.")
        else:
            self._connection = Connection(users_client(url, timeout))

    @classmethod
    def from_environment(
        cls, url: str | Sequence[str] | None = None, *, prefix: str = "ELASTICSEARCH_", **options: Any
    ) -> Self:
        """As `Cluster(...)`, with the variables that start with `prefix` for whatever is not given."""

        def variable(name: str) -> str | None:
            return os.environ.get(prefix + name.upper()) or None

        def fill(*names: str) -> None:
            """Of these alternatives, one that is given overrides the variables of all."""
            if not any(map(options.get, names)):
                options.update({name: variable(name) for name in names})

        if not url and not options.get("cloud_id"):
            listed = variable("url")
            url = re.split(r"\s*,\s*(?=https?://)", listed) if listed else None
            fill("cloud_id")
        fill("ca_file", "ca_fingerprint")
        fill("client_cert")
        fill("client_key")
        if not options.get("basic_auth"):
            fill("api_key", "bearer_token")
            user, password = variable("username"), variable("password")
            if user and password:
                options["basic_auth"] = user, password
            elif (user or password) and not (options.get("api_key") or options.get("bearer_token")):
                raise InputError(f"Only one of {prefix}USERNAME and {prefix}PASSWORD is set. Set both.")
        cluster = cls(url, **options)
        cluster._connection.credentials = (
            f"{prefix}API_KEY, {prefix}BEARER_TOKEN, or {prefix}USERNAME and {prefix}PASSWORD"
        )
        return cluster

    def rank_eval(self, index: str, request: RankEvalRequest) -> RankEvalResponse:
        """Exactly what the server says. Raises if a rating names an index that no hit could carry."""
        return wire.rank_eval(self._connection, index, request)

    def evaluate(
        self,
        suite: Suite,
        *,
        request: Callable[[Case], object] | None = None,
        confirm: bool | None = None,
        progress: Progress | None = None,
    ) -> Run:
        """Search and score a suite. This only reads.

        `request` builds each case's search body, in place of the suite's. `confirm=True` sends every query through
        both `_rank_eval` and `_msearch`, and `False` through `_rank_eval` alone, which hides failed shards.
        If the cluster fails midway, the run is incomplete. Ctrl-C raises `Interrupted`, which holds that run.
        """
        suite = suite.with_request(request)
        return search_and_score(suite, self.searcher(suite, confirm=confirm, progress=progress), progress)

    def searcher(self, suite: Suite, *, confirm: bool | None = None, progress: Progress | None = None) -> Searcher:
        """Checks the suite against its target, and can then search for its cases any number of times."""
        return ClusterSearcher(self._connection, self._limits, suite, confirm, progress or silently)

    def describe(self, name: str) -> Target:
        """The indices behind a name, with as much of their state as the credentials may read."""
        return target.describe(self._connection, name, target.capabilities(self._connection, name, "_id")[0])

    def fields(self, name: str) -> dict[str, set[str]]:
        """Each mapped field, and its types."""
        return target.capabilities(self._connection, name)[1]

    def search_bodies(self, suite: Suite) -> dict[str, dict[str, Any]]:
        """What is searched for each case. A case whose body cannot be made is absent."""
        renderer = Renderer(self._connection, suite, suite.builder)
        searches = renderer.render(suite.cases, self._limits.concurrency, silently)
        return {search.case.id: search.body for search in searches if search.body is not None}

    def inspector(self, run: Run, ids: Collection[str]) -> Inspector:
        """For a close look at some of a run's searches."""
        return Inspector(self._connection, self._limits, run, ids)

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
