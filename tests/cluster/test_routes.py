"""Which endpoint gives the hits, how much is asked of it, and what a run says about that."""

import gc
import json
import weakref
from functools import partial

import pytest

from rankcheck import Cluster, Run, compare

MATCH = {"match": {"title": "{{query}}"}}


def teas(number):
    return [{"id": f"q{n}", "query": "tea", "ratings": {"2": 1}} for n in range(number)]


def rated(proxy):
    return [item["id"] for call in proxy.to("_rank_eval") for item in json.loads(call.body)["requests"]]


@pytest.mark.parametrize(("queries", "confirm", "checked"), [(500, None, 500), (620, None, 500), (620, True, 620)])
def test_several_shards_are_searched_once_and_a_sample_is_cross_checked(
    proxy, make_index, documents, suite_for, queries, confirm, checked
):
    suite = suite_for(make_index(documents, settings={"number_of_shards": 2}), cases=teas(queries))
    with Cluster(proxy.url) as cluster:
        run = cluster.evaluate(suite, confirm=confirm)
    assert (run.route, run.evaluated, run.cross_checked.queries, len(rated(proxy))) == (
        "msearch",
        queries,
        checked,
        checked,
    )
    assert sum(call.body.count(b'"preference":"rankcheck"') for call in proxy.to("_msearch")) == queries


def test_routing_is_filled_in_and_narrows_the_search(cluster, server, make_index, suite_for, findings):
    index = make_index({}, settings={"number_of_shards": 8})
    for shop in "ab":
        server.call("PUT", f"{index}/_doc/{shop}?routing={shop}&refresh=true", {"title": "tea"})
    cases = [{"id": shop, "query": "tea", "params": {"shop": shop}, "ratings": {shop: 1}} for shop in "ab"]
    run = cluster.evaluate(suite_for(index, cases=cases, routing="{{shop}}"))
    assert [query.hits for query in run.queries.values()] == [["a"], ["b"]]
    assert (run.route, run.cross_checked.queries) == ("msearch", 0)
    assert "cannot carry routing" in findings(run)["check_not_made"].message


def test_a_preference_picks_shards(cluster, make_index, documents, suite_for):
    index = make_index(documents, settings={"number_of_shards": 2})
    request = {"query": {"match_all": {}}}
    runs = [cluster.evaluate(suite_for(index, request=request, preference=f"_shards:{shard}")) for shard in "01"]
    assert sorted(hit for run in runs for hit in run.queries["tea"].hits) == list(documents)


def test_a_remote_index_scores_as_the_local_one(own_server, documents, suite_for):
    [node] = own_server.call("GET", "_nodes/transport")["nodes"].values()
    seeds = {"cluster.remote.far.seeds": [node["transport"]["publish_address"]]}
    own_server.call("PUT", "_cluster/settings", {"persistent": seeds})
    index = own_server.make_index(documents)
    with Cluster(own_server.url) as cluster:
        run = cluster.evaluate(suite_for(f"far:{index}", summary_fields=["title"]))
    assert (run.scores["mrr@10"], run.complete, run.route, run.missing_documents) == (0.75, True, "msearch", [])
    assert run.documents["4"] == {"title": "coffee beans"}


@pytest.mark.parametrize("confirm", [False, True])
@pytest.mark.parametrize(
    "search", [{"request": {"query": MATCH, "size": 1}}, {"template": {"source": {"query": MATCH, "size": "1"}}}]
)
def test_a_size_below_k_cuts_the_ranking(cluster, shop, suite_for, findings, search, confirm):
    run = cluster.evaluate(suite_for(shop, **search), confirm=confirm)
    assert (run.queries["tea"].hits, run.scores["mrr@10"]) == (["1"], 0.5)
    assert findings(run)["cut_by_size"].queries == ["tea", "coffee"]


def test_a_plain_body_keeps_the_servers_way_with_size(cluster, shop, suite_for):
    cases = [{"id": "tea", "request": {"query": {"match": {"title": "tea"}}, "size": 1}, "ratings": {"2": 1}}]
    assert cluster.evaluate(suite_for(shop, cases=cases, verbatim=True)).scores["mrr@10"] == 0.5


def test_a_baseline_that_was_stored_uncut_is_cut_by_its_size(cluster, shop, suite_for):
    stored = json.loads(cluster.evaluate(suite_for(shop)).to_json())
    stored["search"]["request"]["size"] = 1
    del stored["route"]
    change = compare(Run.model_validate(stored), cluster.evaluate(suite_for(shop, request={"query": MATCH, "size": 1})))
    assert (change.metrics["mrr@10"].baseline, change.metrics["mrr@10"].change) == (0.5, 0)


def test_distinct_scores_the_parents_of_chunks(cluster, make_index, suite_for, findings):
    chunks = {n: {"title": "tea " + "x " * n, "parent": f"p{n // 6}"} for n in range(30)}
    cases = [{"id": "tea", "query": "tea", "ratings": {"p2": 1}}]
    suite = suite_for(make_index(chunks), cases=cases, id_field="parent", distinct=True, metrics=["mrr@3"])
    run = cluster.evaluate(suite.changed(request={"query": MATCH, "size": 24}))
    assert (run.queries["tea"].hits, run.scores["mrr@3"]) == (["p0", "p1", "p2"], 1 / 3)
    assert "duplicate_ids" not in findings(run)


def test_deep_metrics_and_long_summaries_keep_each_answer_small(proxy, make_index, suite_for):
    index = make_index({n: {"title": "tea", "text": "long " * 20_000 * (n < 150)} for n in range(1100)})
    cases = [{"id": f"q{n}", "query": "tea", "ratings": {str(n): 1, "1099": 1}} for n in range(150)]
    request = {"query": MATCH, "fields": ["text"]}
    sizes = []
    proxy.edit = lambda call, answer: sizes.append(len(json.dumps(answer)))
    with Cluster(proxy.url) as cluster:
        run = cluster.evaluate(
            suite_for(index, cases=cases, request=request, metrics=["recall@1000"], summary_fields=["title", "text"])
        )
    assert run.scores["recall@1000"] == 0.5 and max(sizes) < 10e6 and sum(sizes) < 50e6
    assert run.documents.keys() == {*map(str, range(150)), "1099"} and len(run.documents["7"]["text"]) == 100_000


@pytest.mark.parametrize("may_read_uuids", [True, False])
def test_an_index_that_is_rebuilt_midway_gives_no_score(
    proxy, server, make_index, documents, suite_for, may_read_uuids
):
    index = make_index(documents)

    def rebuild(step, done, total):
        if (step, done) == ("Searching", 10):
            server.call("DELETE", index)
            make_index({id_: {"title": "tea" if id_ > "3" else "jam"} for id_ in documents}, name=index)

    proxy.fault = lambda call: 403 if call.path == f"/{index}" and not may_read_uuids else None
    with Cluster(proxy.url, batch_size=10, concurrency=1, max_qps=10) as cluster:
        run = cluster.evaluate(suite_for(index, cases=teas(20)), progress=rebuild)
    assert (run.complete, run.scores["mrr@10"]) == (False, None) and "blend two indices" in run.error


def run_while(proxy, suite, actions):
    """Each action comes before the batch of ten queries that has its number."""

    def act(call):
        if "_rank_eval" in call.path and (action := actions.get(len(proxy.to("_rank_eval")))):
            action()
        return 403 if call.path == f"/{suite.index}" else None

    proxy.fault = act
    with Cluster(proxy.url, batch_size=10, concurrency=1) as cluster:
        return cluster.evaluate(suite)


@pytest.mark.parametrize(
    ("sizes", "complete"),
    [({3: 2, 5: 30}, False), ({3: 2, 6: 4, 7: 6, 8: 8, 9: 10}, False), ({3: 31, 6: 29}, True)],
    ids=["refilled by the end", "still filling", "ordinary writes"],
)
def test_an_index_that_is_reloaded_in_place_gives_no_score(proxy, server, make_index, suite_for, sizes, complete):
    def source(number):
        return {"title": "tea" + " x" * number}

    def resize(size):
        kept = [line for n in range(size) for line in ({"index": {"_id": n}}, source(n))]
        server.call("POST", f"{index}/_bulk?refresh=true", kept + [{"delete": {"_id": n}} for n in range(size, 40)])

    index = make_index({n: source(n) for n in range(30)})
    actions = {batch: partial(resize, size) for batch, size in sizes.items()}
    assert run_while(proxy, suite_for(index, cases=teas(50)), actions).complete == complete


@pytest.mark.parametrize("refusal", [None, 403, 410])
@pytest.mark.parametrize(("field", "complete"), [("title", False), ("note", True)])
def test_documents_that_are_rewritten_midway_give_no_score_if_they_rank_differently(
    proxy, server, make_index, suite_for, refusal, field, complete
):
    index = make_index({n: {"title": "tea" + " x" * n} for n in range(30)})
    updates = [line for n in range(30) for line in ({"update": {"_id": n}}, {"doc": {field: "tea" + " x" * (30 - n)}})]

    def rewrite(call):
        if "_rank_eval" in call.path and len(proxy.to("_rank_eval")) == 3:
            server.call("POST", f"{index}/_bulk?refresh=true", updates)
        return refusal if "_stats" in call.path else None

    proxy.fault = rewrite
    with Cluster(proxy.url, batch_size=10, concurrency=1) as cluster:
        assert cluster.evaluate(suite_for(index, cases=teas(50))).complete == complete


def test_a_pattern_that_loses_its_index_midway_gives_no_score(proxy, server, make_index, documents, suite_for):
    index = make_index(documents)
    run = run_while(proxy, suite_for(f"{index}*", cases=teas(20)), {2: partial(server.call, "DELETE", index)})
    assert not run.complete and "was deleted during the run" in run.error


def test_a_noisy_ranking_is_not_taken_for_a_rebuild(proxy, make_index, suite_for):
    index = make_index({n: {"title": "tea"} for n in range(200)})
    proxy.fault = lambda call: 403 if call.path == f"/{index}" else None
    request = {"query": {"function_score": {"query": MATCH, "random_score": {}}}}
    with Cluster(proxy.url) as cluster:
        assert cluster.evaluate(suite_for(index, cases=teas(20), request=request)).complete


def test_a_run_leaves_no_cycle_that_holds_the_suite(cluster, shop, suite_for):
    suite = suite_for(shop)
    remains = weakref.ref(suite)
    gc.disable()
    try:
        assert cluster.evaluate(suite).complete
        del suite
        assert remains() is None
    finally:
        gc.enable()


def test_identical_mappings_behind_a_pattern_are_stored_once(cluster, make_index, documents, suite_for, tmp_path):
    run = cluster.evaluate(suite_for(",".join(make_index(documents) for _ in range(3))))
    run.save(tmp_path / "run.json")
    assert (tmp_path / "run.json").read_text().count('"ignore_above"') == 2  # one mapping's two keyword fields
    assert Run.load(tmp_path / "run.json") == run


def test_a_request_function_builds_each_body_once_and_its_exception_is_a_failure(cluster, shop, suite_for):
    built = []

    def build(case):
        built.append(case.id)
        return {"query": {"match": {"title": {"tea": "tea {{query}}"}[case.query]}}}

    run = cluster.evaluate(suite_for(shop, request=None), request=build, confirm=True)
    assert (run.scores["mrr@10"], run.failures["coffee"].type, built) == (0.5, "KeyError", ["tea", "coffee"])
    assert run.queries["tea"].request["query"] == {"match": {"title": "tea {{query}}"}}
