"""The options of every verb that talks to a cluster. Secrets come only from the environment or the URL."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter

if TYPE_CHECKING:
    from rankcheck.cluster.client import Cluster


@Parameter(name="*", group="Connection")
@dataclass(frozen=True, kw_only=True)
class Connection:
    url: Annotated[
        list[str] | None,
        Parameter(help="A node's address; repeatable. Default: ELASTICSEARCH_URL, or http://localhost:9200."),
    ] = None
    cloud_id: Annotated[str | None, Parameter(help="An Elastic Cloud id, in place of --url.")] = None
    ca_file: Annotated[Path | None, Parameter(help="The certificate authority to trust, as PEM.")] = None
    ca_fingerprint: Annotated[str | None, Parameter(help="Its SHA-256 fingerprint, in place of --ca-file.")] = None
    client_cert: Annotated[Path | None, Parameter(help="A client certificate, as PEM.")] = None
    client_key: Annotated[Path | None, Parameter(help="Its key, if in a file of its own.")] = None
    insecure: Annotated[bool, Parameter(help="Do not verify the server's certificate.")] = False
    timeout: Annotated[float, Parameter(help="Seconds to wait for each call.")] = 120
    batch_size: Annotated[int, Parameter(help="Queries in one call.")] = 250
    concurrency: Annotated[
        int | None, Parameter(help="Calls in flight. Default: 2; of a search function 1, or 8 if async.")
    ] = None
    max_qps: Annotated[float | None, Parameter(help="The most searches to send per second.")] = None

    def open(self) -> "Cluster":
        return self._open(
            self.url,
            cloud_id=self.cloud_id,
            ca_file=self.ca_file,
            ca_fingerprint=self.ca_fingerprint,
            client_cert=self.client_cert,
            client_key=self.client_key,
        )

    def open_baseline(self, url: str) -> "Cluster":
        """Another cluster, under the same limits. It is never sent this one's credentials."""
        return self._open(url, prefix="BASELINE_ELASTICSEARCH_")

    def _open(self, url: list[str] | str | None, **access: Any) -> "Cluster":
        from rankcheck.cluster.client import DEFAULT_CONCURRENCY, Cluster

        return Cluster.from_environment(
            url,
            verify=not self.insecure,
            timeout=self.timeout,
            batch_size=self.batch_size,
            concurrency=DEFAULT_CONCURRENCY if self.concurrency is None else self.concurrency,
            max_qps=self.max_qps,
            **access,
        )
