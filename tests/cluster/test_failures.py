"""Failures are data: a query has its true score or none."""

import os
import signal
import time

import pytest

from rankcheck import Cluster, ClusterError
from rankcheck.runs.searcher import Interrupted


def teas(number, **more):
    return [{"id": f"q{n}", "query": "tea", "ratings": {"2": 1}, **more} for n in range(number)]


def test_queries_that_fail_a_whole_call_are_found_and_the_rest_scored(proxy, shop, suite_for):
    cases = teas(200)
    cases[17]["request"] = {"query": {"no_such_query": {}}}
    cases[150]["request"] = {"query": {"term": {"price": "cheap"}}}
    with Cluster(proxy.url) as cluster:
        run = cluster.evaluate(suite_for(shop, cases=cases))
    assert (run.scores["mrr@10"], run.evaluated, run.total, run.complete) == (0.5, 198, 200, False)
    assert "no_such_query" in run.failures["q17"].reason and "cheap" in run.failures["q150"].reason
    assert len(proxy.to("_rank_eval")) <= 17


def test_every_good_query_is_scored_when_half_are_bad(cluster, shop, suite_for):
    cases = teas(80)
    for case in cases[::2]:
        case["request"] = {"query": {"no_such_query": {}}}
    assert list(cluster.evaluate(suite_for(shop, cases=cases)).failures) == [case["id"] for case in cases[::2]]


def test_one_cause_for_all_takes_few_calls(proxy, shop, suite_for):
    with Cluster(proxy.url) as cluster:
        run = cluster.evaluate(suite_for(shop, cases=teas(3000), request={"query": {"mtach": {"title": "{{query}}"}}}))
    assert len(run.failures) == 3000 and len({failure.reason for failure in run.failures.values()}) == 1
    assert run.scores["mrr@10"] is None and len(proxy.to("_rank_eval")) < 130


def test_a_shard_that_fails_is_a_failure_where_the_endpoint_hides_it(cluster, make_index, suite_for, findings):
    target = f"{make_index({'2': {'title': 'tea'}})},{make_index({'9': {'title': 42}})}"
    cases = [*teas(1), {"id": "number", "query": "42", "ratings": {"9": 1}}]
    run = cluster.evaluate(suite_for(target, cases=cases))
    assert list(run.queries) == ["number"] and "1 of 2 shards failed" in run.failures["q0"].reason
    unconfirmed = cluster.evaluate(suite_for(target, cases=cases), confirm=False)
    assert unconfirmed.complete and "every shard answered" in findings(unconfirmed)["check_not_made"].message


@pytest.mark.parametrize("shards", [1, 2, 5])
def test_a_busy_server_gives_the_ranking_of_a_calm_one_or_none(busy_server, cluster, make_index, suite_for, shards):
    def rejections():
        return int(busy_server.call("GET", "_cat/thread_pool/search?format=json")[0]["rejected"])

    documents = {n: {"title": f"w{n % 50} " + "x " * (n // 50)} for n in range(400)}
    cases = [{"id": f"q{n}", "query": f"w{n % 50}", "ratings": {str(n + 50): 1}} for n in range(100)]
    settings, before = {"number_of_shards": shards}, rejections()
    calm = cluster.evaluate(suite_for(make_index(documents, settings=settings), cases=cases))
    with Cluster(busy_server.url, batch_size=50) as busy:
        run = busy.evaluate(suite_for(busy_server.make_index(documents, settings=settings), cases=cases))
    assert rejections() > before
    assert all(query.hits == calm.queries[id_].hits for id_, query in run.queries.items())
    # Fetching from several shards at once can overflow a queue of two, however gently it is asked.
    assert run.scores == calm.scores if run.complete else shards > 1 and "queue was full" in str(run)


def test_a_ranking_that_differs_on_confirmation_is_replaced_and_labelled(proxy, server, shop, suite_for, findings):
    def delete_the_first_hit(call):
        if "_msearch" in call.path:
            server.call("DELETE", f"{shop}/_doc/1?refresh=true")

    proxy.fault = delete_the_first_hit
    with Cluster(proxy.url) as cluster:
        run = cluster.evaluate(suite_for(shop), confirm=True)
    assert run.scores["mrr@10"] == 1 and findings(run)["unstable"].queries == ["tea"]


@pytest.mark.parametrize(
    "doctor",
    [
        lambda answer: answer["details"]["tea"].update(metric_score=1.0),
        lambda answer: answer["details"].pop("tea"),
        lambda answer: answer.update(metric_score=0.9),
    ],
)
def test_a_score_that_the_reference_disputes_is_a_failure(proxy, shop, suite_for, doctor):
    proxy.edit = lambda call, answer: "_rank_eval" in call.path and doctor(answer)
    with Cluster(proxy.url) as cluster:
        run = cluster.evaluate(suite_for(shop))
    assert not run.complete and run.failures["tea"].type == "cross_check"


@pytest.mark.parametrize("fault", [429, 502, 503, 504, "drop"])
def test_a_passing_fault_is_retried_on_every_call(proxy, no_backoff, shop, suite_for, fault):
    proxy.fault = lambda call: fault if len(proxy.calls) % 3 else None
    with Cluster(proxy.url) as cluster:
        run = cluster.evaluate(suite_for(shop), confirm=True)
    assert run.complete and run.scores["mrr@10"] == 0.75 and run.target.engine


def test_retries_pause_and_end(proxy, shop, suite_for, monkeypatch):
    pauses = []
    monkeypatch.setattr(time, "sleep", pauses.append)
    proxy.fault = lambda call: 429
    with Cluster(proxy.url) as cluster, pytest.raises(ClusterError, match=r"429.*too busy"):
        cluster.evaluate(suite_for(shop))
    assert len(proxy.calls) == 6 and pauses == sorted(pauses) and pauses[0] >= 0.25


def test_a_call_that_hangs_times_out(proxy, shop, suite_for):
    proxy.fault = lambda call: time.sleep(3) or "drop" if "_rank_eval" in call.path else None
    with Cluster(proxy.url, timeout=2) as cluster:
        run = cluster.evaluate(suite_for(shop))
    assert "did not answer within 2 s" in run.error and len(proxy.to("_rank_eval")) == 1


def test_a_cluster_that_dies_midway_leaves_what_was_measured(own_server, no_backoff, documents, suite_for):
    suite = suite_for(own_server.make_index(documents), cases=teas(400))
    with Cluster(own_server.url, batch_size=5, max_qps=50) as cluster:
        run = cluster.evaluate(
            suite, progress=lambda step, done, _: step == "Searching" and done == 10 and own_server.kill()
        )
    assert not run.complete and "Lost the connection" in run.error
    assert run.evaluated >= 10 and run.evaluated + len(run.failures) == 400 and run.scores["mrr@10"] == 0.5


def test_ctrl_c_hands_over_what_was_measured(engine, shop, suite_for):
    def interrupt(step, done, total):
        if step == "Searching" and done:
            os.kill(os.getpid(), signal.SIGINT)

    with Cluster(engine.url, batch_size=5, max_qps=5) as cluster, pytest.raises(Interrupted) as caught:
        cluster.evaluate(suite_for(shop, cases=teas(50)), progress=interrupt)
    run = caught.value.run
    assert (run.evaluated, len(run.failures), run.complete) == (5, 45, False)


@pytest.mark.parametrize("replicas", [1, 0])
def test_a_node_killed_midway_gives_the_same_score_or_an_incomplete_run(two_nodes, suite_for, findings, replicas):
    documents = {n: {"title": f"w{n % 20} " + "x " * (n // 20)} for n in range(200)}
    index = two_nodes.make_index(documents, settings={"number_of_shards": 2, "number_of_replicas": replicas})
    two_nodes.call("GET", f"_cluster/health/{index}?wait_for_status=green")
    suite = suite_for(index, cases=[{"id": f"q{n}", "query": f"w{n % 20}", "ratings": {str(n): 1}} for n in range(200)])
    with Cluster(two_nodes.url, batch_size=10, max_qps=200) as cluster:
        whole = cluster.evaluate(suite)
        run = cluster.evaluate(
            suite, progress=lambda step, done, _: (step, done) == ("Searching", 20) and two_nodes.kill_second()
        )
    assert whole.complete and ("replicas" in findings(whole)) == run.complete == bool(replicas)
    assert all(query.hits == whole.queries[id_].hits for id_, query in run.queries.items())
    assert run.scores == whole.scores if replicas else "1 of 2 shards failed" in run.error


def test_no_more_calls_are_in_flight_than_asked_for(proxy, shop, suite_for):
    flying, seen = set(), []

    def depart(call):
        flying.add(id(call))
        time.sleep(0.05 if "_rank_eval" in call.path else 0)
        seen.append(len(flying))

    proxy.fault, proxy.edit = depart, lambda call, answer: flying.remove(id(call))
    with Cluster(proxy.url, batch_size=1, concurrency=2) as cluster:
        assert cluster.evaluate(suite_for(shop, cases=teas(12))).complete
    assert max(seen) == 2


def test_a_run_only_reads_and_keeps_to_its_batch_size(proxy, shop, suite_for):
    with Cluster(proxy.url, batch_size=7) as cluster:
        cluster.evaluate(suite_for(shop, cases=teas(20)), confirm=True)
    assert sorted(call.body.count(b'"ratings"') for call in proxy.to("_rank_eval")) == [6, 7, 7]
    posted = {call.path.partition("?")[0].split("/")[-1] for call in proxy.calls if call.method != "GET"}
    assert posted == {"_search", "_rank_eval", "_msearch"}
