"""The fixtures do what the other tests rely on."""

import pytest
from urllib3.exceptions import HTTPError

from tests.support.server import Server


def test_an_index_is_searchable_with_the_settings_asked_for(server, make_index):
    name = make_index({1: {"title": "tea"}, "b": {"title": "milk"}}, settings={"number_of_shards": 2})
    answer = server.call("POST", f"{name}/_search", {"query": {"match": {"title": "tea"}}})
    assert [hit["_id"] for hit in answer["hits"]["hits"]] == ["1"]
    assert answer["_shards"]["total"] == 2


def test_scifact_is_loaded_whole_and_once(server, scifact_index):
    assert server.call("GET", f"{scifact_index()}/_count")["count"] == 5183
    assert scifact_index() == scifact_index()


@pytest.mark.needs("painless")
def test_a_needed_feature_is_there(server, make_index):
    query = {"script_score": {"query": {"match_all": {}}, "script": {"source": "6 * 7"}}}
    assert server.call("POST", f"{make_index({1: {}})}/_search", {"query": query})["hits"]["max_score"] == 42


def test_two_nodes_hold_a_shard_each_and_lose_one(two_nodes):
    name = two_nodes.make_index({number: {} for number in range(20)}, settings={"number_of_shards": 2})
    assert {shard["node"] for shard in two_nodes.call("GET", f"_cat/shards/{name}?format=json")} == {"first", "second"}
    two_nodes.kill_second()
    assert two_nodes.call("GET", f"{name}/_search")["_shards"]["successful"] == 1


def test_a_busy_server_rejects_searches(busy_server):
    name = busy_server.make_index({number: {"title": "tea"} for number in range(50)})
    answer = busy_server.call("POST", f"{name}/_msearch?max_concurrent_searches=100", [{}, {"size": 50}] * 200)
    assert 429 in {response["status"] for response in answer["responses"]}


def test_a_secured_server_holds_a_key_to_its_roles(secured_server):
    allowed, other = secured_server.make_index({1: {}}), secured_server.make_index({1: {}})
    key = secured_server.api_key({"reader": {"indices": [{"names": [allowed], "privileges": ["read"]}]}})
    with Server(secured_server.url, {"Authorization": f"ApiKey {key}"}, ca_certs=secured_server.ca_file) as reader:
        assert [reader.request("GET", f"{name}/_count")[0] for name in (allowed, other)] == [200, 403]
    with Server(secured_server.url, ca_certs=secured_server.ca_file) as stranger:
        assert stranger.request("GET", "/")[0] == 401


def test_a_mutual_tls_server_requires_the_client_certificate(mutual_tls_server):
    assert mutual_tls_server.product == "Elasticsearch"
    with Server(mutual_tls_server.url, ca_certs=mutual_tls_server.ca_file) as stranger, pytest.raises(HTTPError):
        stranger.request("GET", "/")


def test_an_own_server_can_be_killed(own_server):
    own_server.check_health()
    own_server.kill()
    with pytest.raises(HTTPError):
        own_server.request("GET", "/")
