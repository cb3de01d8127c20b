"""Suites of queries alone, and weights."""

import json

import pytest

from rankcheck import InputError, Suite, read_judgments, score

SEARCH = 'index: shop\nrequest: {query: {match: {title: "{{query}}"}}}\n'
SHEET = "query_id,query,doc_id,grade,rank\n"


@pytest.fixture
def load(write):
    def load(keys, **files):
        for name, content in files.items():
            write(content if isinstance(content, str) else json.dumps(content), name)
        return Suite.load(write(SEARCH + keys, "suite.yaml"))

    return load


def weights(cases):
    return {case.query: case.weight for case in cases}


def codes(read):
    return [finding.code for finding in read.findings]


@pytest.mark.parametrize(
    "content",
    [
        "desk lamp\n\nrug, red\n",
        'query\ndesk lamp\n"rug, red"',
        '"q1"\t"desk lamp"\n"q2"\t"rug, red"',
        'id,query\n1,desk lamp\n2,"rug, red"',
        "- desk lamp\n- rug, red",
        ["desk lamp", "rug, red"],
        {"queries": ["desk lamp", "rug, red"]},
        {"1": "desk lamp", "2": "rug, red"},
        '{"_id": 1, "text": "desk lamp"}\n{"_id": 2, "text": "rug, red"}',
        {"name": "set", "querySetQueries": [{"queryText": "desk lamp"}, {"queryText": "rug, red"}]},
        "<top>\n<num> Number: 051\n<title> Topic: desk\nlamp\n<desc> Lamps.\n</top>\n<top><num>52</num><title>rug, red",
        '<topic number="1"><query>desk lamp</query></topic><topic number="2"><query>rug&#44; red</query></topic>',
    ],
)
def test_each_form_of_a_list(cli, load, tmp_path, content):
    assert weights(load("queries: list", list=content).cases) == {"desk lamp": None, "rug, red": None}
    found = cli("validate", tmp_path / "list", "--format", "json").json()
    assert (found["kind"], list(found["judgments"].values())) == ("queries", [{}, {}])


@pytest.mark.parametrize("first", ["error: timeout", "[draft] terms", "curl cream", '"exact phrase"', "#hashtag"])
def test_a_query_may_look_like_something_else(load, first):
    assert list(weights(load("queries: list", list=f"{first}\nsearch\nrug").cases)) == [first, "search", "rug"]


@pytest.mark.parametrize(
    ("keys", "content"),
    [
        ("", "lamp\nrug\nlamp \nlamp"),
        ("", "time,user_id,query\n1,u,lamp\n2,u,rug\n3,u,\n4,v,lamp\n5,u,lamp"),
        ("", "query_id,user_query\nf1,lamp\nf2,rug\nf3,lamp\nf4,lamp"),
        ("", "lamp\t3\nrug\t1"),
        ("", "      3 lamp\n      1 rug"),
        ("", {"lamp": 3, "rug": 1}),
        ("", [{"query": "lamp"}] * 3 + [{"query": "rug"}]),
        ("weight: count", "day,query,count\n1,lamp,1\n1,rug,1\n2,lamp,1\n3,lamp,1"),
        ("weight: n", "query,n\nlamp,3\nrug,1\nTotal,4"),
        ("columns: {query: url.q}", [{"url": {"q": text}} for text in ("lamp", "rug", "lamp", "lamp")]),
        ("weight: n", [{"query": "lamp", "n": 3}, {"query": "rug", "n": 1}]),
    ],
)
def test_each_form_of_a_log(load, keys, content):
    cases = load(f"queries: log\n{keys}", log=content).cases
    assert [(case.id, case.weight) for case in cases] == [("lamp", 3), ("rug", 1)]


@pytest.mark.parametrize(
    ("content", "texts"),
    [
        ("ipad air 5\niphone 15 128\nrug", ["ipad air 5", "iphone 15 128", "rug"]),
        ("desk lamp\t12\n4k tv\t3", ["desk lamp", "4k tv"]),
        ("query\tcount\ndesk lamp\t12\nwool rug\t3", ["desk lamp", "wool rug"]),
        ("timestamp,query,hits,page,took_ms\n1,lamp,5,1,3\n2,rug,0,2,4", ["lamp", "rug"]),
    ],
)
def test_queries_with_numbers_are_not_taken_for_judgments(write, content, texts):
    assert [(case.query, case.ratings) for case in read_judgments(write(content))] == [(text, {}) for text in texts]


def test_a_judged_case_need_not_be_in_the_list(load):
    suite = load("queries: list\ncases: [{query: pot, ratings: {a: 1}}]", list="1\tlamp")
    assert list(weights(suite.cases)) == ["pot", "lamp"]


def test_weight_false_counts_every_query_alike(load):
    suite = load("queries: log\nweight: false", log="query,count\nlamp,5\nlamp,2\nrug,1")
    assert (weights(suite.cases), suite.findings) == ({"lamp": None, "rug": None}, [])


def test_who_searched_is_not_kept_from_a_log(write):
    cases = read_judgments(queries=write("session_id,query,aisle\ns1,lamp,home\ns1,lamp,home\ns2,rug,home"))
    assert [case.params for case in cases] == [{"aisle": "home"}] * 2


def test_queries_in_the_suite_itself(load):
    assert weights(load("queries: [lamp, 007, lamp]").cases) == {"lamp": 2, "007": 1}
    with pytest.raises(InputError, match="Name one file"):
        load("queries: [log.txt]")


@pytest.mark.parametrize(
    ("log", "id_"), [("lamp\nrug\nlamp", "lamp"), ("id,query\n1,lamp\n2,rug\n1,lamp", "1")], ids=["texts", "ids"]
)
def test_a_logs_unjudged_queries_stay_beside_a_filled_sheet(load, log, id_):
    alone = load("queries: log", log=log)
    suite = load("queries: log\njudgments: sheet", sheet=f"{SHEET}{id_},lamp,a,2,1")
    assert [(case.id, case.weight) for case in suite.cases] == [(case.id, case.weight) for case in alone.cases]
    assert [case.ratings for case in suite.cases] == [{"a": 2}, {}]


def test_a_sheet_finds_the_right_locale(load):
    log = "query,locale\ngift,en\ngift,de\ngift,de"
    suite = load("queries: log\njudgments: sheet", log=log, sheet=f"{SHEET}gift (de),gift,a,2,1")
    assert {case.id: (case.weight, case.ratings) for case in suite.cases} == {
        "gift (de)": (2, {"a": 2}),
        "gift (en)": (1, {}),
    }


def test_other_splits_stay_out_also_beside_a_sheet(load):
    files = {"all": "1\tlamp\n2\trug\n3\ttrain\n3\ttrain", "qrels": "1 0 a 1\n2 0 b 1", "sheet": f"{SHEET}1,lamp,c,2,1"}
    assert weights(load("queries: all\njudgments: [qrels, sheet]", **files).cases) == {"lamp": None, "rug": None}


@pytest.mark.parametrize("id_", ["7", "007"])
def test_topics_join_their_qrels(load, id_):
    suite = load("queries: t\njudgments: q", t="<top>\n<num> Number: 007\n<title> lamp\n</top>", q=f"{id_} 0 a 1")
    assert [(case.id, case.query) for case in suite.cases] == [(id_, "lamp")]


def test_a_query_may_be_its_params_alone(write):
    queries = write('[{"id": "q1", "params": {"words": "desk lamp"}}]')
    assert read_judgments(write("q1 0 a 1", "qrels"), queries=queries)[0].params == {"words": "desk lamp"}
    assert read_judgments(queries)[0].params == {"words": "desk lamp"}


def test_queries_named_as_judgments_are_refused(load):
    with pytest.raises(InputError, match="seems to hold queries alone"):
        load("judgments: j", j="id,query\n1,lamp")


def test_weights_reach_the_score(load):
    table = 'query,doc_id,grade,count\nlamp,a,1,"1,200"\nlamp,b,0,\nrug,c,1,300'
    suite = load("judgments: j\nweight: count\ncases: [{query: pot, weight: 500, ratings: {d: 1}}]", j=table)
    run = score(suite, {"lamp": ["a"], "rug": ["x"], "pot": ["x", "d"]}, ["mrr@10"])
    assert (run.scores["mrr@10"], run.unweighted_scores["mrr@10"]) == ((1200 + 250) / 2000, 0.5)


def test_a_weight_column_that_is_ignored_gets_a_finding(load):
    suite = load("judgments: j", j="query,doc_id,grade,count\nlamp,a,1,9\nlamp,b,0,9")
    assert suite.cases[0].weight is None and "`weight: count`" in suite.findings[0].message
    assert not load("judgments: j", j="query,doc_id,grade,count\nlamp,a,1,9\nlamp,b,0,4").findings


def test_a_query_without_a_weight_does_not_outweigh_shares(load):
    suite = load("judgments: j\nweight: w", j="query,doc_id,grade,w\nlamp,a,1,0.2\nrug,a,1,0.01\npot,a,1,")
    assert (weights(suite.cases)["pot"], codes(suite)) == (0.01, ["weight_missing"])


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("lamp,a,1,-2", 'line 2: the weight "-2" cannot be read'),
        ("lamp,a,1,1.200\nrug,a,1,30", "cannot be read"),
        ("lamp,a,1,many", "cannot be read"),
        ('lamp,a,1,"1,200"\nrug,a,1,0.5', "cannot be read"),
        ("lamp,a,1,2\nlamp,b,1,3", "has the weight 3 here and 2 above"),
        ("lamp,a,1,0", "has the weight 0"),
    ],
)
def test_bad_weights(load, rows, message):
    with pytest.raises(InputError, match=message):
        load("judgments: j\nweight: w", j=f"query,doc_id,grade,w\n{rows}")


def test_a_weight_column_that_no_file_has(load):
    with pytest.raises(InputError, match='Did you mean "count"'):
        load("queries: log\nweight: counts", log="query,count\nlamp,2")


def test_a_log_of_times_and_queries_needs_no_header(load):
    suite = load("queries: log", log="10:00:01\tlamp\n10:00:02\trug\n10:00:03\tlamp")
    assert weights(suite.cases) == {"lamp": 2, "rug": 1} and "ids_of_searches" in codes(suite)


def test_the_lines_of_a_servers_log_are_not_queries(load):
    with pytest.raises(InputError, match="seems to be a server's log"):
        load("queries: log", log='host - [01/Jan/2024:10:00:00 +0000] "GET /search?q=lamp HTTP/1.1" 200')


def test_an_analytics_count_is_offered_as_the_weight(load):
    assert codes(load("queries: log", log="Search term,Event count\nlamp,120\nrug,3")) == ["weight_ignored"]
