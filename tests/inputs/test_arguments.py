"""The library takes whatever a suite file takes, and what programs have in memory."""

import io
import json
import pickle

import numpy as np
import pandas as pd
import pytest
import yaml

from rankcheck import Case, InputError, Suite, evaluate, judgments_from_clicks, read_judgments, score

BODY = {"query": {"match": {"title": "{{query}}"}}}
CSV = "query,ref,verdict,count,aisle\nlamp,a,good,9,home\nlamp,b,bad,9,home\nrug,c,good,1,home\n"
READING = {"labels": {"good": 2, "bad": 0}, "columns": {"document": "ref", "grade": "verdict"}}
GRADES = {"lamp": {"a": 2, "b": 0}, "rug": {"c": 2}}


@pytest.fixture(autouse=True)
def folder(write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(CSV, "j.csv")
    write("lamp\npot", "log.txt")
    write(json.dumps(BODY), "body.json")
    write(json.dumps({"source": BODY}), "script.json")


def ratings(cases):
    return {case.id: case.ratings for case in cases}


INLINE = [{"query": "lamp", "tags": "home", "ratings": {7: 1, "x": None}, "weight": 3, "expect": {"absent": ["z"]}}]


@pytest.mark.parametrize(
    "keys",
    [
        {"cases": INLINE, "request": BODY, "metrics": "NDCG@5", "summary_fields": "title", "gate": {"max_drop": 0.1}},
        {"cases": [{"id": 1, "query": "q", "template": {"id": "t"}}, {"query": "r", "request": "body.json"}]},
        {"judgments": "j.csv", **READING, "weight": "count", "request": "body.json", "cases": INLINE},
        {"judgments": ["j.csv"], **READING, "queries": "log.txt", "request": json.dumps(BODY), "routing": None},
        {"queries": ["lamp", "rug"], "template": json.dumps(BODY)},
        {"queries": "log.txt", "template": {"file": "script.json"}},
        {"queries": "log.txt", "template": BODY},
        {"cases": [{"query": "q", "ratings": {"a": "good"}}], "labels": {"good": 2}, "template": "body.json"},
    ],
)
def test_the_constructor_and_the_file_agree(write, keys):
    keys = {"name": "s", "index": ["a", "b"], **keys}
    loaded, built = Suite.load(write(yaml.safe_dump(keys), "s.yaml")), Suite(**keys)
    assert built.model_dump(exclude={"files", "findings"}) == loaded.model_dump(exclude={"files", "findings"})
    assert built.index == "a,b" and pickle.loads(pickle.dumps(built)) == built


def test_a_case_by_itself():
    case = Case(query="lamp", tags="home", ratings={np.int64(7): np.int64(2), "b": None}, template="script.json")
    assert (case.id, case.tags, case.ratings, case.template.source) == ("lamp", ["home"], {"7": 2}, BODY)
    case.weight = 2
    assert (case.id, case.weight) == ("lamp", 2)
    with pytest.raises(ValueError, match="needs a query or an id"):
        Case(ratings={"a": 1})


def test_a_case_without_an_id_joins_the_files_by_its_text(write):
    suite = Suite(judgments=write("qid,query,doc_id,grade\n1,lamp,a,1"), cases=[Case(query="lamp", ratings={"b": 2})])
    assert ratings(suite.cases) == {"1": {"a": 1, "b": 2}}


def test_numpy_values_become_plain():
    vector = np.array([0.5, 1], dtype=np.float32)
    case = Case(
        id=np.int64(3), params={"vector": vector, "k": [np.int32(2)]}, request={"knn": {"query_vector": vector}}
    )
    assert json.dumps([case.id, case.params, case.request]) == (
        '["3", {"vector": [0.5, 1.0], "k": [2]}, {"knn": {"query_vector": [0.5, 1.0]}}]'
    )
    with pytest.raises(ValueError, match="it holds a set"):
        Case(id="q", params={"a": {1}})


def test_dsl_objects_become_plain():
    dsl = pytest.importorskip("elasticsearch.dsl", reason="the client has it since 8.18")
    match = dsl.Q("match", title="{{query}}")
    for request in (dsl.Search().query(match), {"query": match}):
        assert Suite(queries=["lamp"], request=request).request == Case(id="q", request=request).request == BODY


def test_changed_reads_the_files_again_only_when_asked_to(write, tmp_path, monkeypatch):
    keys = {"index": "a", "request": BODY, "judgments": "j.csv", **READING, "cases": [{"query": "pot"}]}
    write(yaml.safe_dump(keys), "s.yaml")
    suite = Suite.load("s.yaml")
    monkeypatch.chdir(tmp_path.parent)
    assert [case.weight for case in suite.changed(weight="count").cases] == [9, 1, 1]
    assert list(ratings(suite.changed(judgments=io.StringIO(CSV.replace("rug", "mat"))).cases)) == [
        "lamp",
        "mat",
        "pot",
    ]
    (tmp_path / "j.csv").unlink()
    assert suite.changed(index=["b", "c"], metrics="mrr@3").cases == suite.cases
    assert list(ratings(suite.changed(cases=suite.cases[:1]).changed(queries=["mat"]).cases)) == ["lamp", "mat"]


def test_a_suite_with_no_search_keeps_every_param(write):
    suite = Suite.load(write(yaml.safe_dump({"judgments": "j.csv", **READING}), "s.yaml"))
    assert suite.search_problem() and suite.with_request(dict).cases[0].params == {"count": "9", "aisle": "home"}


@pytest.mark.parametrize(
    "given",
    [
        lambda: io.StringIO(CSV),
        lambda: io.BytesIO(CSV.encode("utf-16")),
        lambda: pd.read_csv("j.csv"),
        lambda: pd.read_csv("j.csv").convert_dtypes().set_index(["query", "ref"]),
        lambda: pd.read_csv("j.csv").to_dict("records"),
    ],
    ids=["text", "bytes", "frame", "indexed frame", "records"],
)
def test_judgments_in_memory(given):
    cases = pickle.loads(pickle.dumps(read_judgments(given(), **READING)))
    assert ratings(cases) == ratings(Suite(judgments=given(), **READING).cases) == GRADES
    assert [finding.code for finding in cases.findings] == ["weight_ignored"]


def test_a_frames_gaps_lists_and_mistakes():
    frame = pd.DataFrame({"query": ["a", "a", "b"], "doc_id": [7, 8, None], "grade": [1, None, None]})
    assert ratings(read_judgments(frame)) == {"a": {"7": 1}, "b": {}}
    [case] = read_judgments(pd.DataFrame({"query": ["a"], "relevant_ids": [np.array([1, 2])], "v": [np.ones(3)]}))
    assert (case.ratings, case.params) == ({"1": 1, "2": 1}, {"v": [1, 1, 1]})
    assert ratings(read_judgments(pd.DataFrame({"query": ["a", "b"], "relevant_ids": [{1, 2}, set()]}))) == {
        "a": {"1": 1, "2": 1},
        "b": {},
    }
    with pytest.raises(InputError, match='the judgments frame, row 2: the grade "x"'):
        read_judgments(frame.assign(grade=[1, "x", None]))


def test_score_takes_frames_and_open_files():
    hits = pd.DataFrame({"query": ["lamp", "lamp", "rug"], "hit": ["b", "a", "c"], "rank": [1, 2, 1]})
    run = score(pd.read_csv("j.csv"), hits.rename(columns={"hit": "ref"}), "mrr@10", weight="count", **READING)
    assert run.scores == {"mrr@10": 0.55}
    assert score(io.StringIO("1 0 a 1"), io.StringIO("1 Q0 a 1 2 t")).scores["mrr@10"] == 1
    assert score(GRADES, hits, columns={"document": "hit"}).scores["mrr@10"] == 0.75


def test_a_function_or_a_new_search_gets_the_params_that_the_first_search_left_unused():
    suite = Suite(judgments="j.csv", request=BODY, **READING)
    assert suite.cases[0].params == {} and "home" not in suite.model_dump_json()
    assert suite.with_request(dict).cases[0].params == {"count": "9", "aisle": "home"}
    assert suite.changed(routing="{{aisle}}").cases[0].params == {"aisle": "home"}
    run = evaluate(suite, search=lambda case: [case.params["aisle"]])
    assert run.queries["lamp"].hits == ["home"]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Suite(queries=pd.Series(["lamp", "lamp", "rug"]).value_counts()), "Series of numbers with labels"),
        (lambda: score({"q": pd.Series({"a": 0, "b": 2})}, {"q": ["b"]}), "judgments of query .* cannot be read"),
        (lambda: score({"q": ["b"]}, {"q": pd.Series({"a": 1, "b": 2})}), "results of query .* cannot be read"),
        (lambda: score({"q": [1]}, {"q": np.array([[1, 2]])}), "results of query .* cannot be read"),
        (lambda: score({"q": [1]}, {"q": [(0.9, 1)]}), "results of query .* cannot be read"),
        (lambda: read_judgments(pd.DataFrame({"query": ["a"], "doc_id": [2.0**60]})), "has turned this cell into"),
        (lambda: score(["lamp"], {"lamp": ["a"]}), "A list must hold cases"),
        (lambda: judgments_from_clicks(pd.DataFrame({"query": ["a"]})), "give its path"),
    ],
)
def test_numbers_are_not_taken_for_ids_or_queries(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_a_series_or_array_of_ids_is_a_list():
    for hits in (pd.Series([9, 3, 7])[1:], np.array([3, 7], dtype="float32")):
        assert score({"q": [7]}, {"q": hits}).scores["mrr@10"] == 0.5


def test_a_request_function_may_fill_in_one_dict_for_every_case():
    body = {}

    def build(case):
        body["query"] = {"match": {"title": case.query}}
        return body

    suite = Suite(queries=["lamp", "rug"]).with_request(build)
    for _ in range(2):
        assert [suite.builder(case)["query"]["match"]["title"] for case in suite.cases] == ["lamp", "rug"]
