"""The server's score equals the local reference's, through the wire models and through a suite.

The engine is Elasticsearch in a container where Docker runs, and OpenSearch as a process elsewhere.
"""

import json
import random
from dataclasses import replace

import pytest

from rankcheck import (
    Cluster,
    DiscountedCumulativeGain,
    ExpectedReciprocalRank,
    MeanReciprocalRank,
    Precision,
    RankEvalRequest,
    RatedDocument,
    RatedRequest,
    Recall,
    Suite,
    cross_check,
    mean_reciprocal_rank,
)
from rankcheck.scoring.metrics import DEFINITIONS

WORDS = [f"w{number}" for number in range(60)]
# Each metric of a suite that the server has, and the same metric on the wire.
METRICS = {
    "mrr@5": MeanReciprocalRank(k=5, relevant_rating_threshold=2),
    "es_precision@7": Precision(k=7, relevant_rating_threshold=2),
    "recall@20": Recall(k=20, relevant_rating_threshold=2),
    "dcg@10": DiscountedCumulativeGain(k=10),
    "es_ndcg@10": DiscountedCumulativeGain(k=10, normalize=True),
    "err@10": ExpectedReciprocalRank(k=10, maximum_relevance=3),
}


@pytest.fixture(scope="module", params=[1, 2], ids=lambda seed: f"seed {seed}")
def corpus(request, make_session_index):
    """An index, and cases with long, short and empty rankings, unjudged hits, and judged documents that it lacks."""
    chance = random.Random(request.param)
    weights = [1 / (rank + 1) ** 1.5 for rank in range(len(WORDS))]
    documents = {n: {"text": " ".join(chance.choices(WORDS, weights, k=chance.randint(3, 12)))} for n in range(150)}
    cases = [
        {"id": word, "query": word, "ratings": {str(n): chance.randint(0, 3) for n in chance.sample(range(160), 70)}}
        for word in [*WORDS, "nothing"]
    ]
    return make_session_index(documents), cases


def wire_request(corpus, metric):
    index, cases = corpus
    requests = [
        RatedRequest(
            id=case["id"],
            request={"query": {"match": {"text": case["query"]}}},
            ratings=[RatedDocument(index=index, id=id_, rating=grade) for id_, grade in case["ratings"].items()],
        )
        for case in cases
    ]
    return RankEvalRequest(requests=requests, metric=metric)


def suite_of(corpus, name):
    index, cases = corpus
    request = {"query": {"match": {"text": "{{query}}"}}}
    return Suite(index=index, cases=cases, request=request, metrics=[name], relevant_rating_threshold=2)


@pytest.mark.parametrize("name", METRICS)
def test_both_levels_give_the_servers_score(cluster, server, corpus, name):
    request = wire_request(corpus, METRICS[name])
    bare = server.call("POST", f"{corpus[0]}/_rank_eval", request.to_body())
    assert bare["metric_score"] > 0

    response = cluster.rank_eval(corpus[0], request)
    assert response.metric_score == pytest.approx(bare["metric_score"]) and cross_check(request, response) == []

    run = cluster.evaluate(suite_of(corpus, name))
    assert run.scores[name] == pytest.approx(bare["metric_score"], abs=1e-12)
    stored = {id_: query.scores[name] for id_, query in run.queries.items()}
    assert stored == pytest.approx({id_: details["metric_score"] for id_, details in bare["details"].items()})
    assert (run.route, run.cross_checked.metric, run.cross_checked.queries) == ("rank_eval", name, 61)


def test_plain_lists_give_the_servers_mean_reciprocal_rank(cluster, corpus):
    response = cluster.rank_eval(corpus[0], wire_request(corpus, MeanReciprocalRank(k=10)))
    rankings = [[rated.hit.id for rated in response.details[case["id"]].hits] for case in corpus[1]]
    relevant = [case["ratings"] for case in corpus[1]]
    assert mean_reciprocal_rank(rankings, relevant, ndigits=None) == pytest.approx(response.metric_score)


@pytest.mark.parametrize("name", METRICS)
def test_the_server_gets_the_suites_own_k_threshold_and_grades(proxy, corpus, name):
    with Cluster(proxy.url) as cluster:
        cluster.evaluate(suite_of(corpus, name))
    [sent] = [json.loads(call.body) for call in proxy.to("_rank_eval")]
    expected = wire_request(corpus, METRICS[name]).to_body()
    assert sent["metric"] == expected["metric"]
    assert [item["ratings"] for item in sent["requests"]] == [item["ratings"] for item in expected["requests"]]


@pytest.mark.parametrize("confirm", [False, True])
@pytest.mark.parametrize("name", METRICS)
def test_a_broken_formula_is_caught_at_both_levels(cluster, corpus, monkeypatch, name, confirm):
    key = name.partition("@")[0]
    monkeypatch.setitem(DEFINITIONS, key, replace(DEFINITIONS[key], formula=lambda *_: 0.123))
    request = wire_request(corpus, METRICS[name])
    assert {one.reference for one in cross_check(request, cluster.rank_eval(corpus[0], request)) if one.query_id} == {
        0.123
    }
    run = cluster.evaluate(suite_of(corpus, name), confirm=confirm)
    assert (run.passed, run.scores[name]) == (False, None)
    assert {failure.type for failure in run.failures.values()} == {"cross_check"}
