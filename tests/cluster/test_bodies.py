"""The production query runs, and ranks as `_search` ranks it."""

import json
import random

import pytest

from rankcheck import Cluster, InputError

MATCH = {"match": {"title": "{{query}}"}}
RESCORE = {"window_size": 2, "query": {"rescore_query": {"match": {"title": "pot leaves"}}, "rescore_query_weight": 9}}


def searched(server, index, body, size=10):
    body = json.loads(json.dumps(body).replace("{{query}}", "tea"))
    return [hit["_id"] for hit in server.call("POST", f"{index}/_search", body | {"size": size})["hits"]["hits"]]


@pytest.mark.parametrize("confirm", [False, True])
@pytest.mark.parametrize(
    "extra",
    [
        {"aggs": {"top": {"max": {"field": "price"}}}, "highlight": {"fields": {"title": {}}}, "explain": True},
        {"suggest": {"s": {"text": "te", "term": {"field": "title"}}}, "profile": True, "timeout": "9s", "from": 0},
        {"sort": [{"price": "desc"}], "_source": ["sku"], "size": 30, "track_total_hits": True},
        {"collapse": {"field": "sku.keyword"}, "post_filter": {"range": {"price": {"gt": 1}}}},
        {"rescore": RESCORE},
        {"terminate_after": 2},
    ],
    ids=lambda extra: next(iter(extra)),
)
def test_a_production_body_gives_the_ranking_of_search(cluster, server, shop, suite_for, extra, confirm):
    body = {"query": MATCH, **extra}
    run = cluster.evaluate(suite_for(shop, request=body), confirm=confirm)
    assert run.complete and not run.queries["tea"].unstable
    assert run.queries["tea"].hits == searched(server, shop, body)


def test_what_would_hang_or_cut_the_search_short_is_never_sent(proxy, shop, suite_for):
    with Cluster(proxy.url) as cluster:
        run = cluster.evaluate(
            suite_for(shop, request={"query": MATCH, "timeout": "1nanos", "stored_fields": "_none_"})
        )
    assert run.scores["mrr@10"] == 0.75 and b"timeout" not in proxy.to("_rank_eval")[0].body


def test_a_body_whose_top_depends_on_its_size_is_searched_once_per_k(proxy, server, shop, suite_for):
    demote = {
        "window_size": 1,
        "query": {"rescore_query": {"match_all": {}}, "query_weight": 0.001, "rescore_query_weight": 0},
    }
    body = {"query": MATCH, "rescore": demote}
    assert searched(server, shop, body, 1) == ["1"]
    with Cluster(proxy.url) as cluster:
        run = cluster.evaluate(suite_for(shop, request=body, metrics=["mrr@10", "mrr@1", "ndcg@10"]))
        assert len(proxy.to("_rank_eval")) == 2
        cluster.evaluate(suite_for(shop, metrics=["mrr@10", "mrr@1", "ndcg@10"]))
        assert len(proxy.to("_rank_eval")) == 3
    assert run.queries["tea"].hits_at == {k: searched(server, shop, body, k) for k in (1, 10)}


TEMPLATES = {
    "object": {"query": MATCH, "aggs": {"top": {"max": {"field": "price"}}}},
    "string": json.dumps({"query": MATCH}),
    "sections": '{"query": {"bool": {"must": {"match": {"title": "{{query}}"}} '
    '{{#skus}}, "filter"{{/skus}}{{^skus}}, "should"{{/skus}}: '
    '{"terms": {"price": {{#toJson}}prices{{/toJson}} }} }} }',
}


@pytest.mark.parametrize("stored", [False, True])
@pytest.mark.parametrize("name", TEMPLATES)
def test_inline_and_stored_templates(cluster, server, shop, suite_for, name, stored):
    template = {"source": TEMPLATES[name]}
    if stored:
        server.call("PUT", f"_scripts/shop-{name}", {"script": {"lang": "mustache", **template}})
        template = {"id": f"shop-{name}"}
    cases = [{"id": "q", "query": 'tea "\\ {{x}}', "params": {"skus": True, "prices": [2, 3]}, "ratings": {"2": 1}}]
    run = cluster.evaluate(suite_for(shop, template=template, cases=cases))
    assert run.complete, run
    assert run.queries["q"].hits == (["2", "3"] if name == "sections" else ["1", "2", "3"])


@pytest.mark.needs("render_template")
def test_a_template_that_only_the_server_can_render_is_still_cleaned_and_checked(cluster, shop, suite_for):
    source = (
        '{"from": {{start}}, "highlight": {"fields": {"title": {} } }, "query": {"match": {"title": "{{{query}}}"} } }'
    )

    def evaluate(start):
        cases = [
            {"id": id_, "query": text, "params": {"start": start}, "ratings": {"2": 1}}
            for id_, text in [("good", "tea"), ("bad", '"')]
        ]
        return cluster.evaluate(suite_for(shop, template={"source": source}, cases=cases))

    run = evaluate(0)
    assert (run.scores["mrr@10"], list(run.failures)) == (0.5, ["bad"])
    with pytest.raises(InputError, match="skips the best hits"):
        evaluate(1)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"request": {"query": MATCH, "from": 1}}, "skips the best hits"),
        ({"request": {"query": MATCH, "search_after": [1]}}, "skips the best hits"),
        (
            {"request": {"query": {"match": {"title": "{{qeury}}"}}}},
            'no value in 2 cases: tea, coffee. Did you mean "query"',
        ),
        ({"request": {"query": {"match": {"title": "{{{query}}}"}}}}, "use a `template`"),
        ({"request": {"query": {"match": {"title": "%SearchText%"}}}}, "another tool's placeholder"),
        ({"template": {"source": {"query": {"match": {"title": "{{text}}"}}}}}, "{{text}} has no value"),
        ({"template": {"id": "never-stored"}}, 'no script "never-stored"'),
        ({"request": {"query": MATCH, "search_pipeline": "absent"}}, "would ignore it"),
    ],
)
def test_a_request_that_would_give_false_ranks_is_refused_before_sending(proxy, shop, suite_for, changes, message):
    with Cluster(proxy.url) as cluster, pytest.raises(InputError, match=message):
        cluster.evaluate(suite_for(shop, **changes))
    assert not proxy.to("_rank_eval")


def test_values_keep_their_type_and_text_stays_text(cluster, shop, suite_for):
    request = {
        "query": {
            "bool": {"must": {"match": {"{{field}}": "the {{query}}"}}, "filter": {"terms": {"price": "{{prices}}"}}}
        }
    }
    case = {"id": "q", "query": '"}} {{field}} \\1', "params": {"field": "title", "prices": [1, 2]}}
    own = {"id": "own", "request": {"query": {"match": {"title": "{{query}}"}}}, "query": "milk"}
    bodies = cluster.search_bodies(suite_for(shop, request=request, cases=[case, own]))
    assert bodies["q"]["query"]["bool"] == {
        "must": {"match": {"title": 'the "}} {{field}} \\1'}},
        "filter": {"terms": {"price": [1, 2]}},
    }
    assert bodies["own"]["query"] == {"match": {"title": "milk"}}
    assert cluster.search_bodies(suite_for(shop, cases=[own], verbatim=True))["own"]["query"] == MATCH


@pytest.mark.needs("vectors")
@pytest.mark.parametrize("shape", ["knn", "retriever", "query"])
def test_vectors_rank_as_search_ranks_them(cluster, server, make_index, suite_for, findings, shape):
    chance = random.Random(1)
    vectors = {n: {"v": [chance.random() for _ in range(3)]} for n in range(40)}
    index = make_index(vectors, {"properties": {"v": {"type": "dense_vector", "dims": 3}}}, {"number_of_shards": 2})

    def body(vector):
        knn = {"field": "v", "query_vector": vector, "k": 4, "num_candidates": 30}
        return {"knn": knn} if shape == "knn" else {shape: {"knn": knn}}

    cases = [{"id": "q", "params": {"vector": vectors[3]["v"]}, "ratings": {"3": 1}}]
    run = cluster.evaluate(suite_for(index, request=body("{{vector}}"), cases=cases, metrics=["mrr@10", "recall@2"]))
    assert run.queries["q"].hits_at == {k: searched(server, index, body(vectors[3]["v"]), k) for k in (2, 10)}
    assert "only 4 neighbours" in findings(run)["short_knn"].message and "unknown_field" not in findings(run)


@pytest.mark.needs("search_pipelines")
@pytest.mark.parametrize("confirm", [False, True])
@pytest.mark.parametrize("name", ["dear-only", "_none"])
def test_a_named_pipeline_is_applied_as_search_applies_it(cluster, server, shop, suite_for, name, confirm):
    for pipeline, price in [("dear-only", {"gt": 1}), ("cheap-only", {"lt": 2})]:
        processors = [{"filter_query": {"query": {"range": {"price": price}}}}]
        server.call("PUT", f"_search/pipeline/{pipeline}", {"request_processors": processors})
    server.call("PUT", f"{shop}/_settings", {"index.search.default_pipeline": "cheap-only"})
    run = cluster.evaluate(suite_for(shop, request={"query": MATCH, "search_pipeline": name}), confirm=confirm)
    assert run.queries["tea"].hits == searched(server, shop, {"query": MATCH, "search_pipeline": name})
    assert run.queries["tea"].hits == (["1", "2", "3"] if name == "_none" else ["2", "3"])
    assert run.missing_documents == [] and run.target.documents == 6


@pytest.mark.parametrize(
    "first", ["mrr@10", "recall@10", "es_precision@10", "dcg@10", "es_ndcg@10", "err@10", "map@10"]
)
@pytest.mark.parametrize(("low", "high"), [(-2, 3), (0.4, 0.9)])
def test_negative_and_fractional_grades_give_right_scores(cluster, shop, suite_for, first, low, high):
    cases = [{"id": "tea", "query": "tea", "ratings": {"1": low, "2": high}}]
    run = cluster.evaluate(
        suite_for(shop, cases=cases, relevant_rating_threshold=0.5, metrics=[first, "mrr@10", "dcg@10"])
    )
    assert run.complete and run.scores["mrr@10"] == 0.5
    assert run.scores["dcg@10"] == pytest.approx(2 ** max(low, 0) - 1 + (2**high - 1) / 1.584962500721156)


def test_what_may_bend_a_score_is_a_finding_and_the_ranking_is_left_alone(
    cluster, make_index, documents, suite_for, findings
):
    index = make_index(documents, settings={"number_of_shards": 2})
    query = {
        "constant_score": {"filter": {"multi_match": {"query": "{{query}}", "fields": ["title^2", "titel", "ti*"]}}}
    }
    cases = [{"id": text, "query": text, "ratings": {"2": 1}} for text in ("tea", "nothing")]
    found = findings(cluster.evaluate(suite_for(index, request={"query": query, "terminate_after": 9}, cases=cases)))
    assert set(found) == {"shard_statistics", "unknown_field", "terminate_after", "no_hits", "ties", "unjudged_hits"}
    assert '"titel"' in found["unknown_field"].message and 'mean "title"' in found["unknown_field"].message
    assert (found["no_hits"].queries, found["ties"].queries) == (["nothing"], ["tea"])


def test_a_sort_decides_what_ties(cluster, shop, suite_for):
    def tied(*sort):
        request = {"query": {"constant_score": {"filter": MATCH}}, "sort": list(sort)}
        return cluster.evaluate(suite_for(shop, request=request)).queries["tea"].tied

    assert not tied("_score", {"price": "asc"})
    assert tied({"absent": {"unmapped_type": "long"}})


def test_a_request_that_ignores_the_query_is_a_finding(cluster, shop, suite_for, findings):
    assert "query_unused" in findings(cluster.evaluate(suite_for(shop, request={"query": {"match": {"title": "tea"}}})))


def test_summary_fields_are_stored_once_per_document(cluster, shop, suite_for):
    assert cluster.evaluate(suite_for(shop, summary_fields=["title"])).documents["4"] == {"title": "coffee beans"}
