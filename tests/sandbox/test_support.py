"""The fixtures do what the other tests rely on."""

import pytest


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
