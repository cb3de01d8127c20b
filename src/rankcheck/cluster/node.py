"""The official client's HTTP node, made to work behind a proxy and with older authorities."""

import ssl
from urllib.parse import unquote

import urllib3
from elastic_transport import NodeConfig, Urllib3HttpNode

from rankcheck.errors import InputError


class Node(Urllib3HttpNode):
    def __init__(self, config: NodeConfig) -> None:
        super().__init__(config)
        proxy = _proxy_for(config)
        if proxy and config.ssl_assert_fingerprint:
            raise InputError(
                "A fingerprint cannot be checked through HTTPS_PROXY. Give `ca_file=`, or add the host to NO_PROXY."
            )
        if not isinstance(pool := self.pool, urllib3.HTTPSConnectionPool):
            return
        context: ssl.SSLContext = pool.conn_kw["ssl_context"]
        if config.ca_certs:
            # Python 3.13 refuses an authority that states no key usage, as Elasticsearch made them until 2025.
            context.verify_flags &= ~ssl.VERIFY_X509_STRICT
        if proxy:
            tunnels = urllib3.ProxyManager(
                proxy._replace(auth=None).url,
                proxy_headers=urllib3.make_headers(proxy_basic_auth=proxy.auth and unquote(proxy.auth)),
                ssl_context=context,
                cert_reqs=pool.cert_reqs,
                ca_certs=pool.ca_certs,
                cert_file=pool.cert_file,
                key_file=pool.key_file,
                maxsize=config.connections_per_node,
            )
            self.pool = tunnels.connection_from_host(config.host, config.port, "https")


def _proxy_for(config: NodeConfig) -> urllib3.util.Url | None:
    """Only for TLS: a proxy could read the credentials of a plain connection."""
    if config.scheme != "https":
        return None
    from urllib.request import getproxies, proxy_bypass

    if not (address := getproxies().get("https")) or proxy_bypass(f"{config.host}:{config.port}"):
        return None
    try:
        proxy = urllib3.util.parse_url(address if "://" in address else f"http://{address}")
        if proxy.scheme in ("http", "https") and proxy.host:
            return proxy
    except ValueError:
        pass
    raise InputError("HTTPS_PROXY is not of the form http(s)://host:port. Mend it, or add the host to NO_PROXY.")
