import random

import pytest
from elasticsearch import Elasticsearch

import rankcheck as rc


def ranked(ids):
    """A body whose hits are exactly these ids, in this order."""
    boosted = [{"constant_score": {"filter": {"ids": {"values": [id_]}}, "boost": 99 - n}} for n, id_ in enumerate(ids)]
    return {"query": {"bool": {"should": boosted}} if ids else {"match_none": {}}}


def rated(id_, index, hits, ratings):
    documents = [rc.RatedDocument(index=index, id=doc, rating=rating) for doc, rating in ratings.items()]
    return rc.RatedRequest(id=id_, request=ranked(hits), ratings=documents)


@pytest.mark.parametrize(
    ("ranks", "k", "mean"),
    [([1, 3, None, 2, 5], 10, 61 / 150), ([1, 2, 4, None], 10, 0.4375), ([1, 2, 4, None], 3, 0.375)],
)
def test_known_means_through_the_engine(cluster, shop, ranks, k, mean):
    items = [rated(f"q{n}", shop, "12345", {str(rank or 6): 1}) for n, rank in enumerate(ranks)]
    request = rc.RankEvalRequest(requests=items, metric=rc.MeanReciprocalRank(k=k))
    response = cluster.rank_eval(shop, request)
    assert response.metric_score == pytest.approx(mean, abs=1e-12)
    assert not rc.cross_check(request, response)


@pytest.mark.parametrize("seed", range(6))
def test_random_corpora_agree_with_the_reference_on_every_metric(cluster, make_index, seed):
    chance = random.Random(seed)
    words = [f"w{n}" for n in range(40)]
    index = make_index({n: {"text": " ".join(chance.choices(words, k=chance.randint(1, 6)))} for n in range(60)})
    items = [
        rc.RatedRequest(
            id=f"q{n}",
            request={"query": {"match": {"text": " ".join(chance.choices([*words, "none"], k=chance.randint(1, 3)))}}},
            ratings=[
                rc.RatedDocument(index=index, id=str(doc), rating=chance.randint(-1, 4))
                for doc in chance.sample(range(70), chance.randint(0, 40))
            ],
        )
        for n in range(25)
    ]
    k, threshold, unknown = chance.randint(1, 15), chance.randint(0, 3), chance.choice([None, 0, 1])
    for metric in (
        rc.MeanReciprocalRank(k=k, relevant_rating_threshold=threshold),
        rc.Precision(k=k, relevant_rating_threshold=threshold, ignore_unlabeled=seed % 2 == 0),
        rc.Recall(k=k, relevant_rating_threshold=threshold),
        rc.DiscountedCumulativeGain(k=k, unknown_doc_rating=unknown),
        rc.DiscountedCumulativeGain(k=k, unknown_doc_rating=unknown, normalize=True),
        rc.ExpectedReciprocalRank(k=k, maximum_relevance=chance.randint(3, 5), unknown_doc_rating=unknown),
    ):
        request = rc.RankEvalRequest(requests=items, metric=metric)
        response = cluster.rank_eval(index, request)
        assert response.evaluated == 25 and response.metric_score
        assert rc.cross_check(request, response) == []


def test_a_failed_query_is_apart_and_never_zero(cluster, shop):
    broken = rc.RatedRequest(id="bad", request={"query": {"term": {"price": "cheap"}}}, ratings=[])
    request = rc.RankEvalRequest(requests=[rated("good", shop, "12", {"2": 1}), broken])
    response = cluster.rank_eval(shop, request)
    assert (response.metric_score, response.evaluated, response.total) == (0.5, 1, 2)
    assert "cheap" in response.failures["bad"].reason
    assert not rc.cross_check(request, response)


def test_a_missing_index_is_the_servers_failure_and_an_empty_pattern_is_ours(cluster):
    request = rc.RankEvalRequest(requests=[rated("q", "absent", "1", {"1": 1})])
    response = cluster.rank_eval("absent", request)
    assert response.metric_score is None and response.failures["q"].type == "index_not_found_exception"
    with pytest.raises(rc.ClusterError, match="matches no"):
        cluster.rank_eval("absent-*", request)
    with pytest.raises(rc.InputError, match="not a name"):
        cluster.rank_eval("", request)


def test_ratings_that_name_an_alias_are_refused_with_the_concrete_index(cluster, make_index, documents):
    index = make_index(documents, aliases=["wire-alias"])
    with pytest.raises(rc.InputError, match=f"concrete index {index}"):
        cluster.rank_eval("wire-alias", rc.RankEvalRequest(requests=[rated("q", "wire-alias", "1", {"1": 1})]))
    assert (
        cluster.rank_eval("wire-alias", rc.RankEvalRequest(requests=[rated("q", index, "1", {"1": 1})])).metric_score
        == 1
    )


def test_templates_summary_fields_and_url_options(cluster, server, shop):
    source = '{"query": {"match": {"title": "{{text}}"}}}'
    server.call("PUT", "_scripts/wire-stored", {"script": {"lang": "mustache", "source": source}})
    rating = rc.RatedDocument(index=shop, id="2", rating=1)
    request = rc.RankEvalRequest(
        templates=[rc.Template(id="inline", source=source), rc.Template(id="stored", stored_id="wire-stored")],
        requests=[
            rc.RatedRequest(
                id=name, template_id=name, params={"text": 'tea "'}, summary_fields=["title"], ratings=[rating]
            )
            for name in ("inline", "stored")
        ],
        max_concurrent_searches=1,
        search_type="dfs_query_then_fetch",
        ignore_unavailable=True,
        filter_path="-details.*.unrated_docs",
    )
    response = cluster.rank_eval(f"{shop},absent", request)
    assert (response.metric_score, response.evaluated) == (0.5, 2)
    assert response.details["stored"].hits[0].hit.source == {"title": "green tea"}


@pytest.mark.needs("elasticsearch")
@pytest.mark.filterwarnings("ignore::elasticsearch.ElasticsearchWarning")
def test_the_users_own_client_is_used_and_left_open(engine, shop, suite_for):
    with Elasticsearch(engine.url) as client:
        with rc.Cluster(client) as cluster:
            assert cluster.evaluate(suite_for(shop), confirm=True).scores["mrr@10"] == 0.75
            assert (
                cluster.rank_eval(shop, rc.RankEvalRequest(requests=[rated("q", shop, "12", {"2": 1})])).metric_score
                == 0.5
            )
            with pytest.raises(rc.ClusterError, match="no such index"):
                cluster.evaluate(suite_for("absent"))
        assert rc.Cluster(client).describe(shop).documents == 6


@pytest.mark.needs("opensearch")
def test_an_elasticsearch_client_on_opensearch_says_to_use_the_url(engine, shop):
    with Elasticsearch(engine.url) as client, pytest.raises(rc.ClusterError, match="the URL instead"):
        rc.Cluster(client).describe(shop)
