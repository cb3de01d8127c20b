"""What stands between users and their clusters: TLS, proxies, signing clients, rate limits and size limits."""

import hashlib
import logging
import pickle
import socket
import socketserver
import ssl
import threading
import time
from base64 import b64encode
from contextlib import contextmanager, suppress
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest
from opensearchpy import OpenSearch

from rankcheck import Cluster, ClusterError, InputError
from tests.support.certificates import write_certificates


@contextmanager
def relay(accept):
    """A TCP relay on loopback. `accept(socket)` gives the client's socket and the address to join it to."""

    def pump(source, sink):
        with suppress(OSError):
            while data := source.recv(65536):
                sink.sendall(data)
        with suppress(OSError):
            sink.shutdown(socket.SHUT_RDWR)

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            with suppress(OSError):
                client, address = accept(self.request)
                with client, socket.create_connection(address) as upstream:
                    back = threading.Thread(target=pump, args=[upstream, client])
                    back.start()
                    pump(client, upstream)
                    back.join()

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield server.server_address[1]
        finally:
            server.shutdown()


@pytest.fixture
def tls(engine, tmp_path, monkeypatch):
    """The engine behind TLS, with an authority that states no key usage, as Elasticsearch used to make them."""
    for name in ("HTTPS_PROXY", "https_proxy", "NO_PROXY", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
    write_certificates(tmp_path, states_key_usage=False)
    (tmp_path / "chain.crt").write_bytes((tmp_path / "server.crt").read_bytes() + (tmp_path / "ca.crt").read_bytes())
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "chain.crt", tmp_path / "server.key")
    context.maximum_version = ssl.TLSVersion.TLSv1_2  # its reads never write, so two threads can share a socket
    upstream = urlsplit(engine.url)
    with relay(lambda raw: (context.wrap_socket(raw, server_side=True), (upstream.hostname, upstream.port))) as port:
        yield SimpleNamespace(url=f"https://127.0.0.1:{port}", port=port, ca_file=tmp_path / "ca.crt")


def test_a_named_authority_is_trusted_under_the_strict_rules_of_python_3_13(tls, shop, monkeypatch):
    def strict_context(*arguments, lax=ssl.create_default_context, **options):
        context = lax(*arguments, **options)
        context.verify_flags |= ssl.VERIFY_X509_STRICT
        return context

    monkeypatch.setattr(ssl, "create_default_context", strict_context)
    with Cluster(tls.url, ca_file=tls.ca_file) as cluster:
        assert cluster.describe(shop).documents == 6
    with Cluster(tls.url) as cluster, pytest.raises(ClusterError, match="not trusted"):
        cluster.describe(shop)


def test_a_fingerprint_names_the_authority(tls, shop):
    digest = hashlib.sha256(ssl.PEM_cert_to_DER_cert(tls.ca_file.read_text())).digest()
    with Cluster(tls.url, ca_fingerprint=f"sha256 Fingerprint={digest.hex(':').upper()}") as cluster:
        assert cluster.describe(shop).documents == 6
    with Cluster(tls.url, ca_fingerprint="0" * 64) as cluster, pytest.raises(ClusterError, match="ca_fingerprint"):
        cluster.describe(shop)


@pytest.mark.parametrize("no_proxy", ["other.example", "127.0.0.1"])
def test_https_proxy_is_used_unless_no_proxy_names_the_host(tls, shop, monkeypatch, no_proxy):
    asked = []

    def connect(client):
        with client.makefile("rb", buffering=0) as lines:
            asked.append(b"".join(iter(lines.readline, b"\r\n")))
        client.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
        return client, ("127.0.0.1", tls.port)

    with relay(connect) as port:
        monkeypatch.setenv("HTTPS_PROXY", f"http://me:p%40ss@127.0.0.1:{port}")
        monkeypatch.setenv("NO_PROXY", no_proxy)
        with Cluster(tls.url, ca_file=tls.ca_file, api_key="s3cr3t") as cluster:
            assert cluster.describe(shop).documents == 6
        with Cluster(tls.url) as cluster, pytest.raises(ClusterError, match="not trusted"):
            cluster.describe(shop)
    assert bool(asked) == (no_proxy == "other.example")
    assert all(b64encode(b"me:p@ss") in head and b"s3cr3t" not in head for head in asked)


def test_a_bearer_token_comes_from_the_environment(proxy, shop, monkeypatch):
    monkeypatch.setenv("ELASTICSEARCH_BEARER_TOKEN", "t0ken\n")
    with Cluster.from_environment(proxy.url) as cluster:
        cluster.describe(shop)
    assert {call.headers["authorization"] for call in proxy.calls} == {"Bearer t0ken"}


def test_opensearchs_client_signs_every_call(proxy, no_backoff, shop, suite_for):
    def sign(method, url, body):
        return {"x-signature": hashlib.sha256(body or b"").hexdigest()}

    proxy.fault = lambda call: {2: 429, 4: "drop"}.get(len(proxy.calls))
    with OpenSearch(proxy.url, http_auth=sign) as client, pytest.MonkeyPatch.context() as patch:
        patch.setattr("warnings.warn", lambda *_, **__: None)
        assert Cluster(client).evaluate(suite_for(shop), confirm=True).scores["mrr@10"] == 0.75
        with pytest.raises(ClusterError, match="no such index"):
            Cluster(client).describe("absent")
    assert all(call.headers["x-signature"] == hashlib.sha256(call.body).hexdigest() for call in proxy.calls)


def test_urls_of_different_clusters_are_refused(engine, proxy, shop):
    proxy.edit = lambda call, answer: "cluster_uuid" in answer and answer.update(cluster_uuid="another")
    with Cluster([engine.url, proxy.url]) as cluster, pytest.raises(InputError, match="different clusters"):
        cluster.describe(shop)


def test_retry_after_is_honoured_and_retries_are_logged(proxy, shop, monkeypatch, caplog):
    caplog.set_level(logging.DEBUG, "rankcheck")
    pauses = []
    monkeypatch.setattr(time, "sleep", pauses.append)
    proxy.fault, proxy.fault_headers = lambda call: 429 if len(proxy.calls) == 1 else None, {"Retry-After": "30"}
    with Cluster(proxy.url) as cluster:
        assert cluster.call("GET", shop, "_count")["count"] == 6
    assert max(pauses) > 20 and f"GET /{shop}/_count: 429" in caplog.text and "retrying" in caplog.text


def test_a_pause_of_hours_is_not_waited_for(proxy, shop):
    proxy.fault, proxy.fault_headers = lambda call: 503, {"Retry-After": "7200"}
    with Cluster(proxy.url) as cluster, pytest.raises(ClusterError, match="pause of 7,200 s") as caught:
        cluster.describe(shop)
    assert len(proxy.calls) == 1 and pickle.loads(pickle.dumps(caught.value)).status == 503


def test_every_call_that_is_too_large_is_split(proxy, make_index, suite_for):
    index = make_index({f"document-{n}": {"title": f"w{n}"} for n in range(90)})
    cases = [{"id": f"q{n}", "query": f"w{n}", "ratings": {f"document-{n}": 1}} for n in range(91)]
    proxy.fault = lambda call: 413 if len(call.body) > 700 else None
    with Cluster(proxy.url) as cluster:
        run = cluster.evaluate(suite_for(index, cases=cases, summary_fields=["title"]), confirm=True)
    assert (run.complete, run.scores["mrr@10"], run.missing_documents) == (True, 90 / 91, ["document-90"])
    assert len(run.documents) == 90


def test_a_mapping_is_kept_beside_empty_settings(proxy, shop):
    proxy.edit = lambda call, answer: call.path == f"/{shop}" and answer[shop].update(settings={})
    with Cluster(proxy.url) as cluster:
        assert "title" in cluster.describe(shop).indices[shop].mappings["properties"]


def test_a_match_on_semantic_text_is_searched_for_each_k_and_called_approximate(proxy, shop, suite_for, findings):
    def semantic(call, answer):
        if call.path == f"/{shop}":
            answer[shop]["mappings"]["properties"]["title"] = {"type": "semantic_text"}

    proxy.edit = semantic
    with Cluster(proxy.url) as cluster:
        run = cluster.evaluate(suite_for(shop, metrics=["mrr@10", "mrr@1"]))
    assert run.queries["tea"].hits_at.keys() == {1, 10} and "approximate_search" in findings(run)


def test_a_hybrid_query_without_a_pipeline_is_refused(cluster, shop, suite_for):
    request = {"query": {"hybrid": {"queries": [{"match": {"title": "{{query}}"}}]}}}
    with pytest.raises(InputError, match="needs a search pipeline"):
        cluster.evaluate(suite_for(shop, request=request))
