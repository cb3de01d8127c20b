"""Each test makes one change to the request, and the evidence must name that change and no other."""

import pytest

from rankcheck import Cluster, Suite, compare, compare_live, evaluate, why
from rankcheck.diagnosis import live

FILMS = {
    "good": {"title": "Red Sea", "plot": "a rescue by ship", "votes": 512, "genre": "war", "sku": "G"},
    "rival": {"title": "Deep", "plot": "red sea red sea", "votes": 9000, "genre": "drama", "sku": "R"},
    "fuzzy": {"title": "Bed Tea", "plot": "breakfast", "votes": 9000, "genre": "drama", "sku": "F"},
    **{f"n{n}": {"title": "Other film", "plot": "of no note", "votes": 1, "sku": f"N{n}"} for n in range(4)},
}
POPULAR = {"field_value_factor": {"field": "votes"}}


def search(title=3, plot=1, filters=(), function=None, **options):
    text = {"multi_match": {"query": "{{query}}", "fields": [f"title^{title}", f"plot^{plot}"], **options}}
    query = {"bool": {"must": text, "filter": list(filters)}}
    return {"query": {"function_score": {"query": query, **function}} if function else query}


def suite_on(index, request, query="red sea", ratings=None, **keys):
    cases = [{"id": "q", "query": query, "ratings": ratings or {"good": 1}}]
    return Suite(**{"index": index, "request": request, "cases": cases, "summary_fields": ["title"], **keys})


@pytest.fixture(scope="module")
def films(make_session_index):
    return make_session_index(FILMS)


@pytest.fixture
def moved(cluster, films):
    def run(old, new, **keys):
        change = compare_live(cluster, suite_on(films, new, **keys), suite_on(films, old, **keys))
        assert not {one.code for one in change.findings} & {"not_diagnosed", "check_not_made", "baseline_not_live"}
        return change.movers[0]

    return run


def test_a_boost_is_named_and_an_inert_filter_is_not(moved):
    mover = moved(search(), search(plot=8, filters=[{"range": {"votes": {"gte": 0}}}]))
    assert (mover.cause, mover.factor, mover.outranked_by) == ("outranked", "boost", "rival")
    assert mover.reason == "the plot boost (1 → 8)"
    assert mover.evidence.startswith('"Red Sea" is outranked by "Deep" (unjudged, was at 2): plot boost 1 → 8, where')


def test_a_gain_is_explained_as_a_drop_is(moved):
    mover = moved(search(plot=8), search())
    assert (mover.cause, mover.reason, mover.ranks) == ("outranks", "the plot boost (8 → 1)", "2 → 1")
    assert mover.evidence.startswith('"Red Sea" now outranks "Deep" (unjudged, was at 1)')


def test_a_function_is_named_and_boosts_that_keep_their_ratio_are_not(moved):
    damped = {"field_value_factor": {"field": "votes", "modifier": "log1p"}}
    mover = moved(search(function=damped), search(title=30, plot=10, function=POPULAR))
    assert (mover.factor, mover.reason) == ("function", "votes (modifier log1p → none)")
    assert mover.evidence.endswith('gives "Deep" 9,000 against 512, and gave 3.95 against 2.71')


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        (search(), search(function=POPULAR), "votes (a new function)"),
        (search(function=POPULAR), search(), "votes (the function was removed)"),
        (
            search(),
            search(function={"functions": [{"filter": {"term": {"genre": "drama"}}, "weight": 9}]}),
            "the weight for genre:drama (a new function)",
        ),
        (
            search(function=POPULAR | {"max_boost": 2}),
            search(function=POPULAR | {"max_boost": 9000}),
            "how functions are combined (max_boost 2 → 9000)",
        ),
        (
            search(function={"field_value_factor": {"field": "votes", "modifier": "log1p"}}),
            search(function={"field_value_factor": {"field": "votes", "modifier": "log1p"}, "boost_mode": "replace"}),
            "how scores are combined (boost_mode multiply → replace)",
        ),
        (search(), search() | {"sort": [{"votes": "desc"}]}, 'the sort (_score → [{"votes":"desc"}])'),
        (search(plot=8), search(plot=8) | {"size": 1}, "size 10 or more → 1"),
        (
            search(),
            {
                "query": {
                    "bool": {
                        "must": search()["query"],
                        "should": {"constant_score": {"filter": {"term": {"genre": "drama"}}, "boost": 50}},
                    }
                }
            },
            "the clause on genre",
        ),
    ],
)
def test_the_reason_names_what_changed(moved, old, new, reason):
    assert moved(old, new).reason == reason


def test_fuzziness_names_the_word_that_the_rival_now_matches(moved):
    mover = moved(search(function=POPULAR, plot=0.01), search(function=POPULAR, plot=0.01, fuzziness=1), query="red")
    assert (mover.factor, mover.reason) == ("term_match", "fuzziness none → 1")
    assert mover.evidence.endswith('"Bed Tea" now matches "red" as "Bed" in title (fuzziness none → 1)')


@pytest.mark.parametrize(
    ("request_", "told"),
    [
        (
            search(filters=[{"range": {"votes": {"gte": 800}}}, {"exists": {"field": "title"}}]),
            "votes >= 800 (it has 512)",
        ),
        (search() | {"post_filter": {"term": {"genre.keyword": "drama"}}}, 'genre.keyword = "drama" (it has "war")'),
        (search(filters=[{"bool": {"must_not": {"terms": {"genre": ["war"]}}}}]), 'not genre in "war" (it has "war")'),
    ],
)
def test_the_filter_that_shuts_a_document_out(moved, request_, told):
    drop, gain = moved(search(), request_), moved(request_, search())
    assert (drop.cause, drop.evidence) == ("no_longer_matches", f'"Red Sea" is shut out by filter {told}')
    assert (gain.cause, gain.evidence) == ("now_matches", f'"Red Sea" was shut out by filter {told}')
    assert (drop.ranks, gain.ranks) == ("1 → no match", "no match → 1")


def test_a_stricter_operator_names_the_word_that_is_lacking(moved):
    mover = moved(search(), search(operator="and"), query="red sea netflix")
    assert mover.evidence == '"Red Sea" does not match "netflix" in title, plot (operator or → and)'


def two_matches(compound="bool", **options):
    matches = [{"match": {name: "{{query}}"}} for name in ("title", "plot")]
    return {"query": {compound: {"should" if compound == "bool" else "queries": matches, **options}}}


def test_a_word_that_matches_in_one_of_two_required_clauses_is_not_called_lacking(moved):
    mover = moved(two_matches(), two_matches(minimum_should_match=2), query="red netflix")
    assert mover.evidence == '"Red Sea" does not match "netflix" in title, plot (minimum_should_match none → 2)'


def test_a_change_of_compound_clause(moved):
    mover = moved(two_matches(), two_matches("dis_max"), query="red sea ship")
    assert mover.reason == "how scores are combined (bool → dis_max)"


def test_a_word_that_now_matches_as_a_prefix_is_not_called_lost(moved):
    mover = moved(search(), search(type="bool_prefix", title=3, plot=3.1), query="red")
    assert "no longer matches" not in mover.evidence
    assert "type best_fields → bool_prefix" in mover.evidence


def test_a_collapse_is_not_taken_for_a_tie(moved):
    ratings, collapsed = {"n3": 1}, search(title=30) | {"collapse": {"field": "votes"}}
    assert moved(search(title=30), collapsed, query="other ship", ratings=ratings).reason == "collapse none → votes"


def test_writing_out_a_default_is_never_named(moved):
    assert (
        moved(search(), search(operator="and", type="best_fields", slop=0), query="red x").reason == "operator or → and"
    )


def test_a_rescore(moved):
    rescore = {"query": {"rescore_query": {"match": {"plot": "{{query}}"}}, "rescore_query_weight": 9}}
    assert moved(search(), search() | {"rescore": rescore}).reason == "a new rescore"


def test_an_explanation_of_unknown_shape_is_not_guessed_at(moved):
    demoted = {"positive": search()["query"], "negative": {"term": {"genre": "war"}}, "negative_boost": 0.01}
    mover = moved(search(), {"query": {"boosting": demoted}})
    assert (mover.cause, mover.factor, mover.fields) == ("outranked", None, [])
    assert "cannot read" in mover.evidence


@pytest.mark.needs("painless")
def test_a_script_that_reads_the_score_is_blamed_only_when_it_changed(moved):
    def scripted(source, **options):
        return {"query": {"script_score": {"query": search(**options)["query"], "script": {"source": source}}}}

    assert moved(scripted("_score * 2"), scripted("_score * 2", plot=8)).factor == "boost"
    assert moved(scripted("_score * 2"), scripted("_score * doc['votes'].value")).factor == "function"


def test_an_id_field_that_is_a_keyword_subfield(moved):
    keys = {"id_field": "sku.keyword", "ratings": {"G": 1}}
    assert moved(search(), search(plot=8), **keys).outranked_by == "R"
    assert "(it has 512)" in moved(search(), search(filters=[{"range": {"votes": {"gte": 800}}}]), **keys).evidence


def test_chunks_are_ranked_and_explained_by_their_parent(cluster, make_index):
    chunks = {f"{id_}{n}": film for id_, film in FILMS.items() for n in range(3)}
    index, keys = make_index(chunks), {"id_field": "sku.keyword", "distinct": True, "metrics": ["mrr@1"]}
    old, new = (suite_on(index, search(plot=plot) | {"size": 20}, ratings={"G": 1}, **keys) for plot in (1, 8))
    [mover] = compare_live(cluster, new, old).movers
    assert (mover.reason, mover.ranks) == ("the plot boost (1 → 8)", "1 → 2")


def test_routing_that_leads_away_from_the_document(cluster, server, make_index):
    index = make_index({}, settings={"number_of_shards": 2})
    shard_of = {
        name: server.call("GET", f"{index}/_search_shards?routing={name}")["shards"][0][0]["shard"] for name in "abcdef"
    }
    other = next(name for name in shard_of if shard_of[name] != shard_of["a"])
    for id_, routing in (("good", "a"), ("rival", other)):
        server.call("PUT", f"{index}/_doc/{id_}?routing={routing}&refresh=true", FILMS[id_])
    change = compare_live(cluster, suite_on(index, search(), routing=other), suite_on(index, search(), routing="a"))
    assert change.movers[0].evidence == '"Red Sea" is shut out by routing'


def test_bodies_that_a_function_built(cluster, films):
    def builder(plot):
        return lambda case: {"query": {"multi_match": {"query": case.query, "fields": ["title^3", f"plot^{plot}"]}}}

    baseline = cluster.evaluate(suite_on(films, None), request=builder(1))
    change = compare_live(cluster, suite_on(films, None), baseline, request=builder(8))
    assert change.causes == ["1 of 1 drop in mrr@10: the plot boost (1 → 8)."]


def test_the_old_request_is_tried_on_an_index_that_was_rebuilt_alike(cluster, server, make_index):
    old = make_index(FILMS)
    baseline = cluster.evaluate(suite_on(old, search()))
    server.call("DELETE", old)
    assert compare_live(cluster, suite_on(make_index(FILMS), search(plot=8)), baseline).movers[0].factor == "boost"
    edited = make_index(
        FILMS
        | {"rival": FILMS["rival"] | {"title": "red sea red sea"}, "good": FILMS["good"] | {"title": "Red Sea Two"}}
    )
    [mover] = compare_live(cluster, suite_on(edited, search(plot=1.1)), baseline).movers
    assert (mover.cause, mover.factor) == ("outranked", None)


def test_the_baseline_is_asked_on_its_own_cluster(cluster, films, proxy):
    with Cluster(proxy.url) as old_cluster:
        baseline = old_cluster.evaluate(suite_on(films, search()))
        change = compare_live(cluster, suite_on(films, search(plot=8)), baseline, baseline_cluster=old_cluster)
    explained = b"".join(call.body for call in proxy.to("_msearch"))
    assert (change.movers[0].factor, b"plot^1" in explained, b"plot^8" in explained) == ("boost", True, False)


def test_without_the_right_to_read_mappings_a_word_is_still_named(make_index, proxy):
    proxy.fault = lambda call: 403 if "/_" not in call.path or "_analyze" in call.path else None
    shop = {"good": {"title": "Buckle of steel"}, "steel": {"title": "steel steel bar"}}
    old, new = (
        make_index(shop, {"properties": {"title": {"type": "text", "analyzer": name}}})
        for name in ("english", "standard")
    )
    with Cluster(proxy.url) as cluster:
        change = compare_live(
            cluster,
            *(suite_on(index, {"query": {"match": {"title": "{{query}}"}}}, "buckling steel") for index in (new, old)),
        )
    assert change.movers[0].evidence == 'title: "buckling" no longer matches "buckl"'
    assert "check_not_made" in {finding.code for finding in change.findings}


def test_shard_statistics_are_blamed_only_where_the_shards_differ(cluster, make_index):
    words = ["red", "sea", "ship", "war", "deep", "blue", "cold"]
    shop = {
        f"d{n}": {"title": " ".join(words[n * k % 7] for k in range(1, 2 + n % 4)) + f" x{n}" * (n % 5)}
        for n in range(60)
    }
    cases = [{"id": f"q{n}", "query": f"{words[n % 7]} {words[n * 2 % 7]}", "ratings": {f"d{n}": 1}} for n in range(60)]
    one, three = make_index(shop), make_index(shop, settings={"number_of_shards": 3})

    def movers(old, new, **options):
        suites = (suite_on(index, search(**given), cases=cases) for index, given in ((new, options), (old, {})))
        return compare_live(cluster, *suites).movers

    resharded = movers(one, three)
    assert {mover.cause for mover in resharded} <= {"shard_statistics", "tie"}
    assert "only shard statistics (shard count 1 → 3)" in {mover.reason for mover in resharded}
    assert (fuzzy := movers(three, three, fuzziness=2))
    assert "shard_statistics" not in {mover.cause for mover in fuzzy}


@pytest.mark.needs("vectors")
def test_a_vector_that_does_not_match_is_told_from_one_that_the_search_missed(cluster, make_index, proxy):
    vectors = {"good": {"v": [1, 0.2]}, "near": {"v": [1, 0.1]}, "far": {"v": [0, 1]}}
    mappings = {"properties": {"v": {"type": "dense_vector", "dims": 2, "index": True, "similarity": "cosine"}}}
    index, bare = make_index(vectors, mappings), make_index(vectors | {"good": {}}, mappings)

    def knn(index, k):
        return suite_on(
            index, {"knn": {"field": "v", "query_vector": [1, 0], "k": k, "num_candidates": 9}}, summary_fields=[]
        )

    baseline = cluster.evaluate(knn(index, 3))
    [mover] = compare_live(cluster, knn(index, 1), baseline).movers
    assert (mover.reason, "is not among the 1 nearest" in mover.evidence) == ("the vector search (k 3 → 1)", True)
    assert why(cluster, knn(index, 1)).queries["q"].reason == "outranked_by_unjudged"
    assert "has no vector in v" in compare_live(cluster, knn(bare, 3), baseline).movers[0].evidence

    def miss(call, answer):
        """So small a graph misses nothing, so the document is taken out of each search that is not held to it."""
        for body, response in zip(call.body.splitlines()[1::2], answer.get("responses", []), strict=False):
            if b'"knn"' in body and b'"filter"' not in body.partition(b"post_filter")[0]:
                response["hits"]["hits"] = [hit for hit in response["hits"]["hits"] if hit["_id"] != "good"]

    proxy.edit = miss
    with Cluster(proxy.url) as missing:
        candidate = missing.evaluate(knn(index, 3).changed(preference="msearch"))
        [mover] = compare_live(missing, knn(index, 3), baseline, candidate=candidate, baseline_cluster=cluster).movers
    assert (mover.cause, "missed by the approximate search" in mover.evidence) == ("approximate_search", True)


@pytest.mark.needs("vectors")
def test_a_standard_retriever_is_read_as_its_query(moved):
    plain = {"retriever": {"standard": search()}}
    filtered = {"retriever": {"standard": search() | {"filter": {"range": {"votes": {"gte": 800}}}}}}
    assert moved(plain, {"retriever": {"standard": search(plot=8)}}).factor == "boost"
    assert moved(plain, filtered).reason == "filter votes >= 800"


def test_movers_past_the_limit_are_not_examined_and_the_calls_are_batched(films, proxy, monkeypatch):
    monkeypatch.setattr(live, "MAX_EXAMINED", 30)
    cases = [{"id": f"q{n}", "query": "red sea", "ratings": {"good": 1}} for n in range(40)]
    with Cluster(proxy.url, batch_size=12) as cluster:
        change = compare_live(cluster, *(suite_on(films, search(plot=plot), cases=cases) for plot in (8, 1)))
    assert change.causes == ["30 of the 30 examined drops in mrr@10 (of 40): the plot boost (1 → 8)."]
    assert [(mover.cause, mover.evidence) for mover in change.movers[30:]] == [("not_examined", "")] * 10
    searches = [call.body.count(b'"explain":true') for call in proxy.to("_msearch")]
    assert (sum(searches), max(searches)) == (60, 12)


def test_an_improvement_is_explained_by_its_gains(cluster, films):
    cases = [{"id": f"q{n}", "query": "red sea", "ratings": {"good" if n else "rival": 1}} for n in range(20)]
    change = compare_live(cluster, *(suite_on(films, search(plot=plot), cases=cases) for plot in (1, 8)))
    assert (change.verdict, change.causes) == ("improved", ["19 of 19 gains in mrr@10: the plot boost (8 → 1)."])
    assert change.movers[0].cause == "outranked"


def test_a_fall_in_recall_is_explained_though_the_headline_rose(cluster, make_index):
    shop = {"junk": {"title": "red sea", "votes": 1}, "best": {"title": "red sea two", "votes": 900}}
    index = make_index(shop | {f"r{n}": {"title": "red sea and more", "votes": 1} for n in range(3)})
    ratings, keys = dict.fromkeys(["best", "r0", "r1", "r2"], 1), {"metrics": ["mrr@10", "recall@10"]}
    filtered = search(filters=[{"range": {"votes": {"gte": 800}}}])
    change = compare_live(cluster, *(suite_on(index, one, ratings=ratings, **keys) for one in (filtered, search())))
    [mover] = change.movers
    assert (mover.change, mover.also) == (0.5, "but recall@10 fell from 1.00 to 0.25")
    assert (change.verdict, change.causes) == ("regressed", ["1 of 1 drop in recall@10: filter votes >= 800."])


def test_runs_of_a_function_are_explained_from_their_hits_alone(cluster, films):
    suite = suite_on(films, search())
    old, new = (evaluate(suite, search=lambda case, hits=hits: hits) for hits in (["good", "x"], ["x", "good"]))
    for change in (compare(old, new), compare_live(cluster, suite, old, candidate=new)):
        assert change.movers[0].evidence == "good is outranked by x (unjudged, was at 2)"


def test_a_suite_with_no_judgments_has_no_causes(cluster, films):
    cases = [{"id": "q", "query": "red sea"}]
    change = compare_live(cluster, *(suite_on(films, search(plot=plot), cases=cases) for plot in (8, 1)))
    assert (change.movers, change.causes) == ([], [])


def weights(**by_genre):
    damped = {"field_value_factor": {"field": "votes", "modifier": "log1p", "factor": 1000}}
    filtered = ({"filter": {"term": {"genre": genre}}, "weight": weight} for genre, weight in by_genre.items())
    return search(function={"functions": [damped, *filtered]})


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        (weights(war=1.1, drama=1.01), weights(war=1.1, drama=9), "the weight for genre:drama (weight 1.01 → 9)"),
        (weights(war=1.1, drama=1.01), weights(war=1.2, drama=9), "the weight for genre:drama (weight 1.01 → 9)"),
        (weights(war=1.1), weights(war=1.1, drama=9), "the weight for genre:drama (a new function)"),
        (weights(war=1.1), weights(war=0.01), "the weight for genre:war (weight 1.1 → 0.01)"),
    ],
)
def test_of_several_functions_the_one_that_changed_is_named(moved, old, new, reason):
    assert moved(old, new).reason == reason


def test_the_boost_of_one_of_two_clauses_on_a_field(moved):
    def phrase(boost):
        clauses = [search()["query"], {"match_phrase": {"plot": {"query": "{{query}}", "boost": boost}}}]
        return {"query": {"bool": {"should": clauses}}}

    assert moved(phrase(1), phrase(20)).reason == "the plot boost (1 → 20)"


def test_a_boost_is_named_though_new_documents_have_moved_every_score(cluster, server, make_index):
    index = make_index(FILMS)
    baseline = cluster.evaluate(suite_on(index, search()))
    for number in range(4):
        server.call("PUT", f"{index}/_doc/new{number}?refresh=true", FILMS["n0"])
    assert compare_live(cluster, suite_on(index, search(plot=8)), baseline).movers[0].reason == "the plot boost (1 → 8)"
    server.call("PUT", f"{index}/_doc/spam?refresh=true", {"title": "red sea red sea", "plot": "red sea"})
    [mover] = compare_live(cluster, suite_on(index, search(plot=1.1)), baseline).movers
    assert (mover.factor, mover.reason) == ("documents", "a change in the index (7 → 12 documents)")


def assert_only_ranks_are_told(cluster, index, old, new):
    change = compare_live(cluster, suite_on(index, new), suite_on(index, old))
    [mover], losses = change.movers, why(cluster, suite_on(index, new))
    assert (mover.ranks, mover.factor) == ("1 → 2", None)
    assert mover.evidence == '"Red Sea" is outranked by "Deep" (unjudged, was at 2)'
    assert losses.queries["q"].evidence == '"Red Sea" is at rank 2, behind "Deep" (unjudged)'
    for result in (change, losses):
        assert any("hides how hits are scored" in finding.message for finding in result.findings)


@pytest.mark.needs("search_pipelines")
def test_behind_a_search_pipeline_no_clause_is_blamed(cluster, server, films):
    popular = {"filter_query": {"query": {"range": {"votes": {"gte": 800}}}}}
    server.call("PUT", f"_search/pipeline/{films}", {"request_processors": [popular]})
    try:
        assert_only_ranks_are_told(cluster, films, search(), search(plot=8) | {"search_pipeline": "_none"})
        piped = suite_on(films, search() | {"search_pipeline": films})
        [mover] = compare_live(cluster, piped, suite_on(films, search())).movers
        assert (mover.factor, why(cluster, piped).queries["q"].reason) == (None, "not_examined")
    finally:
        server.call("DELETE", f"_search/pipeline/{films}")


@pytest.mark.needs("vectors")
def test_behind_a_retriever_that_reorders_no_clause_is_blamed(cluster, films):
    def rescored(weight):
        rescore = {"query": {"rescore_query": {"match": {"plot": "{{query}}"}}, "rescore_query_weight": weight}}
        return {"retriever": {"rescorer": {"retriever": {"standard": search()}, "rescore": rescore}}}

    assert_only_ranks_are_told(cluster, films, rescored(0.01), rescored(9))


def test_two_relevant_documents_that_swap_are_not_taken_for_the_move():
    cases = [{"id": "q", "query": "red", "ratings": dict.fromkeys("abc", 1)}]
    old, new = (evaluate(cases, search=lambda case, hits=hits: list(hits)) for hits in ("abc", "baxc"))
    assert compare(old, new).movers[0].evidence == "c is outranked by x (unjudged, was not among the baseline's hits)"


def test_a_function_whose_filter_changed_is_one_function(moved):
    def weighted(most):
        function = {"filter": {"range": {"votes": {"gte": 2, "lte": most}}}, "weight": 9}
        return search(function={"functions": [function]}, plot=8)

    mover = moved(weighted(600), weighted(9000))
    assert mover.reason.startswith("the weight for votes (filter ")
    assert mover.evidence.endswith('gives "Deep" 9 against 9, and gave nothing against 9')


def test_a_wider_rescore_window(moved):
    def window(size):
        query = {"rescore_query": {"match": {"plot": "{{query}}"}}, "rescore_query_weight": 9}
        return search() | {"rescore": {"window_size": size, "query": query}}

    assert moved(window(1), window(50), metrics=["mrr@1"]).reason == "window_size 1 → 50"
