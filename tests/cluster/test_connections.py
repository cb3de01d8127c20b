import logging
import socket
from base64 import b64encode
from urllib.parse import quote

import pytest
from elasticsearch import Elasticsearch

from rankcheck import Cluster, ClusterError, InputError

SECRET = "s3cr3t/@:#"


@pytest.fixture
def closed_url():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{reserved.getsockname()[1]}"


def test_an_unreachable_cluster_is_one_clear_error_without_the_password(closed_url):
    with Cluster(closed_url.replace("//", f"//me:{SECRET}@")) as cluster, pytest.raises(ClusterError) as caught:
        cluster.describe("shop")
    assert f"Cannot connect to {closed_url}: " in str(caught.value) and "refused" in str(caught.value)
    assert repr(cluster) == f"Cluster('{closed_url}')"


@pytest.mark.parametrize(
    "url", [f"me:{SECRET}@host:9200", "ftp://host", "http://", "http://host:port", "http://host?key=s3cr3t"]
)
def test_a_malformed_url_is_not_repeated(url):
    with pytest.raises(InputError, match="not of the form") as caught:
        Cluster(url)
    assert "s3cr3t" not in str(caught.value)


def test_a_cloud_id_names_its_endpoint():
    cloud_id = "shop:" + b64encode(b"cloud.example:443$abc$def").decode()
    assert repr(Cluster(cloud_id=cloud_id)) == "Cluster('https://abc.cloud.example:443')"
    with pytest.raises(InputError, match="cloud id"):
        Cluster(cloud_id="nonsense")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"api_key": "s3cr3t\nmore"}, "API key"),
        ({"ca_file": __file__}, "`ca_file=`"),
        ({"client_cert": "absent.pem"}, "`client_cert=`"),
        ({"cloud_id": "x"}, "Keep one"),
    ],
)
def test_unusable_options_are_refused_at_once(options, message):
    with pytest.raises(InputError, match=message) as caught:
        Cluster("https://127.0.0.1:1", **options)
    assert "s3cr3t" not in str(caught.value)


def test_a_dead_node_among_several_is_passed_over(engine, closed_url, shop, suite_for, no_backoff):
    with Cluster([closed_url, engine.url]) as cluster:
        assert cluster.evaluate(suite_for(shop)).scores["mrr@10"] == 0.75


def test_a_path_prefix_and_credentials_are_used_and_reach_no_output(proxy, shop, suite_for, caplog):
    caplog.set_level(logging.DEBUG)
    token = b64encode(f"me:{SECRET}".encode()).decode()
    with Cluster(proxy.url.replace("//", f"//me:{quote(SECRET, safe='')}@") + "/prefix/") as cluster:
        run = cluster.evaluate(suite_for(shop))
        logged = caplog.text
        proxy.fault = lambda call: 400  # its page repeats the request's headers
        with pytest.raises(ClusterError) as caught:
            cluster.describe(shop)
    assert run.complete and all(call.path.startswith("/prefix/") for call in proxy.calls)
    assert {call.headers["authorization"] for call in proxy.calls} == {f"Basic {token}"}
    for text in (logged, run.to_json().decode(), repr(cluster), str(caught.value)):
        assert token not in text and "s3cr3t" not in text


def test_the_environment_fills_in_what_is_not_given(proxy, shop, monkeypatch):
    monkeypatch.setenv("ELASTICSEARCH_URL", f"{proxy.url}, {proxy.url}/prefix")
    monkeypatch.setenv("ELASTICSEARCH_USERNAME", "me")
    with pytest.raises(InputError, match="Set both"):
        Cluster.from_environment()
    monkeypatch.setenv("ELASTICSEARCH_API_KEY", "id:key\n")
    with Cluster.from_environment() as cluster:
        cluster.describe(shop)
    assert {call.headers["authorization"] for call in proxy.calls} == {"ApiKey " + b64encode(b"id:key").decode()}
    assert {call.path.startswith("/prefix") for call in proxy.calls} == {True, False}


def test_an_index_name_cannot_change_the_path(cluster, shop):
    with pytest.raises(ClusterError, match="cannot be searched"):
        cluster.describe(f"{shop}/_doc/1?x=#")


@pytest.fixture(scope="module")
def secured_shop(secured_server):
    documents = {"1": {"title": "tea"}, "2": {"title": "black tea"}, "4": {"title": "coffee"}}
    yield secured_server.make_index(documents, settings={"number_of_shards": 2}, aliases=["public"])
    secured_server.delete_indices()


def test_a_key_with_only_read_on_the_alias_evaluates(secured_server, secured_shop, suite_for):
    key = secured_server.api_key({"reader": {"indices": [{"names": ["public"], "privileges": ["read"]}]}})
    script = {"lang": "mustache", "source": '{"query": {"match": {"title": "{{query}}"}}}'}
    secured_server.call("PUT", "_scripts/secured", {"script": script})
    with Cluster(secured_server.url, api_key=key, ca_file=secured_server.ca_file) as cluster:
        run = cluster.evaluate(suite_for("public", search_type="dfs_query_then_fetch"))
        templated = cluster.evaluate(
            suite_for("public", search_type="dfs_query_then_fetch", template={"id": "secured"})
        )
        with pytest.raises(ClusterError, match=r"403.*`read`"):
            cluster.evaluate(suite_for(secured_shop))
        with pytest.raises(ClusterError, match="matches no open index that you may read"):
            cluster.evaluate(suite_for("test-*"))
    assert (run.scores["mrr@10"], run.complete, run.missing_documents) == (0.75, True, ["3"])
    assert templated.scores == run.scores
    assert list(run.target.indices) == [secured_shop] and key.encode() not in run.to_json()
    assert any(one.code == "check_not_made" and "view_index_metadata" in one.message for one in run.findings)


def test_each_way_of_failing_to_get_in_says_what_to_fix(secured_server, secured_shop, no_backoff):
    url, ca = secured_server.url, {"ca_file": secured_server.ca_file}
    for cluster, mend in [
        (Cluster(url), "`ca_file=`"),
        (Cluster(url, **ca), "`api_key=`"),
        (Cluster(url, basic_auth=("admin", "wrong-s3cr3t"), **ca), "does not accept the credentials"),
        (Cluster(url.replace("https", "http")), "https://"),
    ]:
        with cluster, pytest.raises(ClusterError, match=mend) as caught:
            cluster.describe("public")
        assert "s3cr3t" not in str(caught.value)


def test_a_password_works_by_option_without_verifying_and_in_the_users_client(secured_server, secured_shop):
    auth = secured_server.username, secured_server.password
    with Elasticsearch(secured_server.url, basic_auth=auth, ca_certs=secured_server.ca_file) as client:
        for cluster in (Cluster(secured_server.url, basic_auth=auth, verify=False), Cluster(client)):
            with cluster:
                assert cluster.describe("public").indices[secured_shop].shards == 2


def test_a_required_client_certificate(mutual_tls_server, documents, no_backoff):
    server = mutual_tls_server
    index, options = (
        server.make_index(documents),
        {"basic_auth": (server.username, server.password), "ca_file": server.ca_file},
    )
    with Cluster(server.url, **options) as cluster, pytest.raises(ClusterError, match="`client_cert=`"):
        cluster.describe(index)
    with Cluster(server.url, client_cert=server.client_cert, client_key=server.client_key, **options) as cluster:
        assert cluster.describe(index).documents == 6
