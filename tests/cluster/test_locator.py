"""Judgments name no index, and survive aliases and reindexing."""

import uuid

import pytest

from rankcheck import ClusterError, InputError


def test_an_alias_scores_as_its_index_and_the_run_records_that_index(cluster, engine, make_index, documents, suite_for):
    analysis = {"analyzer": {"plain": {"type": "standard"}}}
    index = make_index(documents, settings={"analysis": analysis}, aliases=["bound"])
    run = cluster.evaluate(suite_for("bound"))
    assert (run.scores["mrr@10"], run.scores["recall@10"], run.complete) == (0.75, 1, True)
    assert [finding.code for finding in run.findings] == ["unjudged_hits"]
    assert engine.version in run.target.engine and (run.target.documents, run.target.shards) == (6, 1)
    state = run.target.indices[index]
    assert state.uuid and state.analysis == analysis and state.mappings["properties"]["title"]["type"] == "text"


@pytest.mark.parametrize("target", ["split-*", "split-a,split-b", "split"])
@pytest.mark.parametrize("first", ["mrr@10", "recall@10", "es_ndcg@10"])
def test_documents_spread_over_indices_are_each_bound_once(cluster, make_index, documents, suite_for, target, first):
    make_index({id_: documents[id_] for id_ in "135"}, name="split-a", aliases=["split"])
    make_index({id_: documents[id_] for id_ in "246"}, name="split-b", aliases=["split"])
    run = cluster.evaluate(
        suite_for(target, metrics=[first, "recall@10", "mrr@10"], search_type="dfs_query_then_fetch")
    )
    assert (run.scores["mrr@10"], run.scores["recall@10"], run.complete, run.missing_documents) == (0.75, 1, True, [])
    assert [state.documents for state in run.target.indices.values()] == [3, 3]


def test_one_id_in_two_indices_is_reported_and_counts_once(cluster, make_index, documents, suite_for, findings):
    both = f"{make_index(documents)},{make_index({'4': documents['4']})}"
    run = cluster.evaluate(suite_for(both, metrics=["recall@10", "precision@10"]))
    assert run.complete and run.queries["coffee"].hits.count("4") == 2
    assert run.queries["coffee"].scores == {"recall@10": 1, "precision@10": 0.1}
    assert findings(run)["duplicate_ids"].documents == ["4"]


def test_what_a_filtered_alias_hides_is_missing(cluster, make_index, documents, suite_for, findings):
    make_index(documents, aliases={"cheap": {"filter": {"range": {"price": {"lte": 2}}}}})
    run = cluster.evaluate(suite_for("cheap"))
    assert run.scores["recall@10"] == 0.25 and run.target.documents == 2
    assert run.missing_documents == findings(run)["missing_documents"].documents == ["3", "4"]


@pytest.mark.needs("data_streams")
def test_a_data_stream_is_bound_across_its_backing_indices(cluster, server, documents, suite_for):
    name = f"stream-{uuid.uuid4().hex}"  # left in place: one of the tested builds cannot delete a stream
    template = {"index_patterns": [name], "data_stream": {}, "template": {"settings": {"number_of_replicas": 0}}}
    server.call("PUT", f"_index_template/{name}", template)
    for id_, source in documents.items():
        server.call("PUT", f"{name}/_create/{id_}?refresh=true", source | {"@timestamp": "2026-01-01"})
        if id_ == "2":
            server.call("POST", f"{name}/_rollover")
    run = cluster.evaluate(suite_for(name, search_type="dfs_query_then_fetch"))
    assert (run.scores["mrr@10"], run.scores["recall@10"], len(run.target.indices)) == (0.75, 1, 2)


@pytest.mark.parametrize(
    ("id_field", "mapping", "checked"),
    [
        ("sku", {"type": "keyword"}, True),
        ("sku", {"type": "text"}, True),
        ("sku", {"type": "text", "fields": {"keyword": {"type": "keyword"}}}, True),
        ("sku.keyword", {"type": "text", "fields": {"keyword": {"type": "keyword"}}}, True),
        ("sku", {"type": "keyword", "index": False, "doc_values": False}, False),
    ],
)
def test_id_field_keys_judgments_by_a_source_field(
    cluster, make_index, documents, suite_for, id_field, mapping, checked
):
    index = make_index(documents, {"properties": {"sku": mapping}})
    cases = [{"id": "tea", "query": "tea", "ratings": {"SKU-2": 1, "SKU-9": 1, "1": 1}}]
    run = cluster.evaluate(suite_for(index, id_field=id_field, cases=cases))
    assert run.complete and run.queries["tea"].hits == ["SKU-1", "SKU-2", "SKU-3"] and run.scores["mrr@10"] == 0.5
    assert run.missing_documents == (["1", "SKU-9"] if checked else None)


def test_passages_that_share_a_numeric_id_count_once(cluster, make_index, suite_for, findings):
    passages = {n: {"title": "tea " + "x " * n, "book": {"id": 7 + n // 30}} for n in range(31)}
    index = make_index(passages | {"stray": {"title": "tea tea"}})
    cases = [{"id": "tea", "query": "tea", "ratings": {"7": 1, "8": 1, "stray": 1}}]
    run = cluster.evaluate(suite_for(index, id_field="book.id", cases=cases))
    assert run.complete and run.scores["recall@10"] == 1 / 3 and run.missing_documents == ["stray"]
    assert findings(run)["hits_without_id"].documents == ["_id:stray"]


def test_an_id_field_that_no_document_has_is_an_error(cluster, shop, suite_for):
    with pytest.raises(InputError, match='no "skew" in their _source'):
        cluster.evaluate(suite_for(shop, id_field="skew"))


def test_more_judged_ids_than_the_result_window_are_all_looked_up(cluster, make_index, suite_for):
    index = make_index({n: {"title": "tea"} for n in range(90)}, settings={"max_result_window": 20})
    run = cluster.evaluate(
        suite_for(index, cases=[{"id": "q", "query": "tea", "ratings": dict.fromkeys(range(92), 1)}])
    )
    assert run.missing_documents == ["90", "91"]


def test_stale_indices_of_a_plain_body_are_rebound_and_named(cluster, shop, suite_for, findings):
    run = cluster.evaluate(suite_for(shop, rated_indices=["shop-v1"]))
    assert f"shop-v1. They were rebound to {shop}" in findings(run)["rebound"].message
    assert "rebound" not in findings(cluster.evaluate(suite_for(shop, rated_indices=[shop])))


def test_nothing_to_search_is_an_error(cluster, server, make_index, shop, suite_for):
    server.call("POST", f"{shop}/_close")
    for target, message in [
        ("absent", "no such index"),
        ("absent-*", "matches no"),
        (make_index({}), "no searchable"),
        (shop, "closed|matches no"),
    ]:
        with pytest.raises(ClusterError, match=message):
            cluster.evaluate(suite_for(target))


def test_an_alias_that_moves_during_the_run_gives_no_mixed_score(cluster, server, make_index, documents, suite_for):
    old, new = make_index(documents, aliases=["moving"]), make_index(documents)

    def move(step, done, total):
        if (step, done) == ("Searching", 0):
            actions = [{"remove": {"index": old, "alias": "moving"}}, {"add": {"index": new, "alias": "moving"}}]
            server.call("POST", "_aliases", {"actions": actions})

    run = cluster.evaluate(suite_for("moving"), progress=move)
    assert not run.complete and run.scores["mrr@10"] is None
    assert {failure.type for failure in run.failures.values()} == {"target_changed"}


def test_writes_during_the_run_are_a_finding(cluster, server, shop, suite_for, findings):
    def write(step, done, total):
        if step == "Searching":
            server.call("PUT", f"{shop}/_doc/new?refresh=true", {"title": "spoon"})

    assert "from 6 to 7" in findings(cluster.evaluate(suite_for(shop), progress=write))["index_changed"].message
