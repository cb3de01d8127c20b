"""Each query of the shop loses its score in one known way."""

import json
import pickle

import pytest

from rankcheck import Cluster, InputError, Suite, render_report
from rankcheck.diagnosis.one_run import losses as finding
from rankcheck.workflows.why import why
from tests.support.making import NASTY

SHOP = {
    "lamp": {"title": "desk lamp", "votes": 90},
    "rare": {"title": "brass kettle", "votes": 12},
    "sofa": {"title": "couch", "votes": 90},
    "chair": {"title": "oak chair with four long legs", "votes": 90},
    "stool": {"title": "chair", "votes": 90},
    "mug": {"title": "a mug of the very largest size", "votes": 90},
    **{f"m{n}": {"title": "mug", "votes": 90} for n in range(30)},
}
REQUEST = {"query": {"bool": {"must": {"match": {"title": "{{query}}"}}, "filter": {"range": {"votes": {"gte": 50}}}}}}
CASES = [
    {"id": "fine", "query": "lamp", "ratings": {"lamp": 1}},
    {"id": "gone", "query": "lamp shade", "ratings": {"shade": 1}},
    {"id": "filtered", "query": "kettle", "ratings": {"rare": 1}},
    {"id": "words", "query": "red sofa", "ratings": {"sofa": 1}},
    {"id": "passed", "query": "chair", "ratings": {"chair": 2, "stool": 0}},
    {"id": "deep", "query": "mug", "ratings": {"mug": 1}},
]


@pytest.fixture(scope="module")
def suite(make_session_index):
    return Suite(name="shop", index=make_session_index(SHOP), request=REQUEST, cases=CASES, summary_fields=["title"])


def test_each_loss_has_its_reason_rank_and_evidence(cluster, suite):
    losses = why(cluster, suite)
    sixths = {
        "missing": 1,
        "filtered": 1,
        "no_term_match": 1,
        "outranked": 0.5,
        "outranked_by_unjudged": 1,
        "not_examined": 0,
    }
    assert losses.lost == pytest.approx({reason: share / 6 for reason, share in sixths.items()})
    assert {id_: (one.document, one.reason, one.rank) for id_, one in losses.queries.items()} == {
        "gone": ("shade", "missing", None),
        "filtered": ("rare", "filtered", None),
        "words": ("sofa", "no_term_match", None),
        "passed": ("chair", "outranked", 2),
        "deep": ("mug", "outranked_by_unjudged", 31),
    }
    assert losses.queries["filtered"].evidence == '"brass kettle" is shut out by filter votes >= 50 (it has 12)'
    assert losses.queries["words"].evidence == '"couch" matches no word of "red sofa" in title'
    assert losses.queries["passed"].evidence.endswith("mostly by a shorter title (1 against 6 terms)")
    assert pickle.loads(pickle.dumps(losses)) == losses


def test_a_fix_gains_no_more_than_it_says(cluster, suite):
    [fix] = [fix for fix in why(cluster, suite).fixes if fix.reason == "filtered"]
    assert str(fix) == "The filter votes >= 50 shuts out 1 relevant document: up to +0.1667"
    before, after = (
        cluster.evaluate(one).scores["mrr@10"]
        for one in (suite, suite.changed(request={"query": REQUEST["query"]["bool"]["must"]}))
    )
    assert after - before == pytest.approx(fix.gain)


@pytest.mark.parametrize("metric", ["mrr@10", "ndcg@10", "recall@10", "map@3", "success@1", "precision@5", "err@10"])
def test_what_is_lost_adds_up_under_weights(cluster, suite, metric):
    several = {"id": "several", "query": "mug", "ratings": {"mug": 2, "m3": 1, "rare": 1, "sofa": 1, "shade": 1}}
    cases = [*CASES, several, {"id": "hopeless", "query": "lamp", "ratings": {"lamp": 0}}]
    weighted = suite.changed(cases=[case | {"weight": n + 1} for n, case in enumerate(cases)], metrics=[metric])
    losses = why(cluster, weighted)
    assert losses.score == cluster.evaluate(weighted).scores[metric]
    assert sum(losses.lost.values()) == pytest.approx(losses.best - losses.score)
    assert (losses.best == pytest.approx(1)) is (metric not in ("map@3", "precision@5", "err@10"))
    assert losses.lost["not_examined"] == pytest.approx(8 / 36)


def test_past_the_limit_a_loss_is_not_examined(cluster, suite, monkeypatch):
    monkeypatch.setattr(finding, "MAX_EXAMINED", 2)
    losses = why(cluster, suite)
    assert (losses.queries["words"].reason, losses.queries["passed"].reason) == ("not_examined", "outranked")
    assert sum(losses.lost.values()) == pytest.approx(1 - losses.score)
    assert "check_not_made" in {one.code for one in losses.findings}


def test_one_query_or_document_is_accounted_for_in_full(cluster, suite):
    [query] = why(cluster, suite, query="Chair").queries.values()
    assert [(hit.document, hit.grade) for hit in query.hits] == [("stool", 0), ("chair", 2)]
    assert query.documents[0].score_parts[0].startswith('"chair" in title: ')
    assert list(why(cluster, suite, document="rare").queries) == ["filtered"]
    assert why(cluster, suite, query="fine").queries["fine"].evidence == '"desk lamp" is at rank 1'
    assert why(cluster, suite, query="words").queries["words"].reason == "no_term_match"
    assert why(cluster, suite, query="passed", document="stool").queries["passed"].reason is None
    unjudged = why(cluster, suite, query="deep", document="m20").queries["deep"]
    assert (unjudged.document, unjudged.rank) == ("m20", 21)


def test_a_document_is_followed_in_a_query_without_judgments(cluster, suite):
    losses = why(cluster, suite.changed(cases=[{"id": "q", "query": "kettle"}]), query="q", document="rare")
    assert (losses.score, losses.queries["q"].reason, losses.fixes) == (None, "filtered", [])
    assert "it has no score" in render_report(losses, "text")


def test_a_filter_on_a_field_that_is_named_as_an_option(cluster, suite):
    request = REQUEST | {"post_filter": {"range": {"distance": {"lt": 5}}}}
    assert "shut out by filter distance < 5" in why(cluster, suite.changed(request=request)).queries["fine"].evidence


def test_the_words_that_an_and_lacks_leave_out_stop_words(cluster, make_index):
    index = make_index(SHOP, {"properties": {"title": {"type": "text", "analyzer": "english"}}})
    suite = Suite(index=index, cases=[{"id": "q", "query": "the green lamps", "ratings": {"lamp": 1}}])
    losses = why(
        cluster, suite, request=lambda case: {"query": {"match": {"title": {"query": case.query, "operator": "and"}}}}
    )
    assert losses.queries["q"].evidence == 'lamp does not match "green" in title'


@pytest.mark.parametrize(
    ("changes", "keys", "message"),
    [
        ({}, {"query": "chiar"}, 'No query has the id or text "chiar". Did you mean "chair"?'),
        ({}, {"document": "stool"}, 'No query judges "stool" relevant'),
        ({"metrics": ["judged@10"]}, {}, "measures the judgments"),
        ({"cases": [{"id": "q", "query": "lamp"}]}, {}, "has no judgments"),
    ],
)
def test_a_question_without_an_answer_is_refused(cluster, suite, changes, keys, message):
    with pytest.raises(InputError) as refusal:
        why(cluster, suite.changed(**changes), **keys)
    assert message in str(refusal.value)


def test_it_only_reads(suite, proxy):
    with Cluster(proxy.url) as cluster:
        why(cluster, suite)
    posted = {call.path.partition("?")[0].rpartition("/")[2] for call in proxy.calls if call.method != "GET"}
    assert "_msearch" in posted
    assert posted <= {"_search", "_msearch", "_rank_eval", "_analyze", "_field_caps", "_count"}


def test_the_command_prints_and_writes_each_format(cli, engine, suite, tmp_path):
    path = tmp_path / "suite.json"
    path.write_text(json.dumps({"index": suite.index, "request": REQUEST, "cases": CASES}))
    files = [tmp_path / f"why.{suffix}" for suffix in ("json", "md", "html")]
    result = cli("why", path, "--url", engine.url, *(part for file in files for part in ("-o", file)))
    assert (result.code, result.stdout.splitlines()[0]) == (0, "mrr@10 is 0.2500, which is 0.7500 short of 1.")
    assert all(
        "shuts out 1 relevant document" in text for text in (result.stdout, *(file.read_text() for file in files))
    )
    printed = cli("why", path, "--url", engine.url, "--query", "mug", "--format", "json").json()
    assert printed["queries"]["deep"]["rank"] == 31
    refused = cli("why", path, "--url", engine.url, "-o", tmp_path / "why.csv")
    assert (refused.code, ".json .html .md" in refused.stderr) == (2, True)


@pytest.mark.parametrize("keys", [{}, {"query": "q"}])
def test_users_text_stays_text(cluster, make_index, keys):
    index = make_index({"a": {"title": NASTY, "votes": 1}, "b": {"title": f"{NASTY} b", "votes": 90}})
    cases = [{"id": "q", "query": NASTY, "ratings": {"a": 1}}]
    losses = why(
        cluster, Suite(name=NASTY, index=index, request=REQUEST, cases=cases, summary_fields=["title"]), **keys
    )
    for format in ("html", "md"):
        assert "<img" not in render_report(losses, format)
    assert "\x1b" not in render_report(losses, "text")


def test_of_several_functions_the_one_that_gives_the_lead_is_named(cluster, make_index):
    index = make_index({"good": {"title": "lamp", "votes": 2}, "bad": {"title": "lamp", "votes": 90, "tag": "new"}})
    functions = [{"field_value_factor": {"field": "votes"}}, {"filter": {"term": {"tag": "new"}}, "weight": 1.01}]
    request = {"query": {"function_score": {"query": {"match": {"title": "{{query}}"}}, "functions": functions}}}
    suite = Suite(index=index, request=request, cases=[{"id": "q", "query": "lamp", "ratings": {"good": 1}}])
    assert why(cluster, suite).queries["q"].evidence.endswith("mostly by votes (90 against 2)")


def test_a_document_that_is_neither_judged_nor_found_has_its_title(cluster, suite):
    assert why(cluster, suite, query="fine", document="sofa").queries["fine"].title == "couch"
