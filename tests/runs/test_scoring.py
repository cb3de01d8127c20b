import json

import pytest

from rankcheck import InputError, Run
from rankcheck.runs.rankings import Failure, Ranking, Rankings
from rankcheck.runs.scoring import score_rankings
from rankcheck.suite.model import QuerySet


def run_of(cases, hits, scores=None, failures=None, **options):
    query_set = QuerySet(cases=cases, **options)
    queries = {
        case.id: Ranking(hits[case.id], scores or [float(-rank) for rank in range(len(hits[case.id]))])
        for case in query_set.cases
        if case.id in hits
    }
    return score_rankings(query_set, Rankings(queries, failures or {}))


def case(id_, **more):
    return {"id": id_, "ratings": {"good": 1}, **more}


def test_each_kind_of_query_counts_as_documented():
    run = run_of(
        [case("found"), case("empty"), case("failed"), case("unreached"), {"id": "unjudged"}],
        {"found": ["x", "good"], "empty": [], "unjudged": ["x"]},
        failures={"failed": Failure(type="bad", reason="Bad.")},
    )
    assert (run.scores["mrr@10"], run.evaluated, run.total, run.complete, run.passed) == (0.25, 2, 5, False, False)
    assert {id_: failure.type for id_, failure in run.failures.items()} == {
        "failed": "bad",
        "unreached": "not_measured",
    }
    assert {finding.code: finding.queries for finding in run.findings} == {
        "unjudged_queries": ["unjudged"],
        "no_hits": ["empty"],
        "unjudged_hits": [],
    }
    assert "2 of 5 queries" in str(run)


def test_with_nothing_evaluated_there_is_no_score_and_no_floor_is_met():
    run = run_of([{"id": "q"}], {"q": ["x"]}, gate={"at_least": {"mrr@10": 0}})
    assert run.scores["mrr@10"] is None and not run.passed


def test_floors_and_expectations_apply_without_a_baseline():
    cases = [
        case("a", tags=["brand"], query="lamp", expect={"within": {"good": 1}, "absent": ["x"]}),
        case("b", expect={"within": {"good": 1}, "absent": ["x"]}),
    ]
    gate = {"at_least": {"mrr@10": 0.75, "success@1": 0.6}, "tags": {"brand": {"at_least": {"mrr@10": 0.75}}}}
    run = run_of(cases, {"a": ["x", "good"], "b": ["good"]}, gate=gate)
    assert run.complete and not run.passed
    assert [broken.message for broken in run.broken_rules] == [
        "success@1 is 0.5000, below its floor of 0.6.",
        'mrr@10 for tag "brand" is 0.5000, below its floor of 0.75.',
        'Query "lamp" must have good in its top 1, and it is at rank 2.',
        'Query "lamp" must not return x, and it is at rank 1.',
    ]


@pytest.mark.parametrize(
    ("hits", "scores", "tied"),
    [
        (["x", "good"], [1.0, 1.0], True),
        (["good", "also", "x"], [1.0, 1.0, 1.0], True),
        (["good", "also", "x"], [1.0, 1.0, 0.5], False),
        (["good", "x"], [None, None], False),
    ],
)
def test_a_tie_is_reported_only_where_it_could_move_the_rank(hits, scores, tied):
    assert run_of([case("q", ratings={"good": 1, "also": 1})], {"q": hits}, scores).queries["q"].tied == tied


def test_a_saved_run_loads_equal(tmp_path):
    run = run_of([case("007", params={"v": [0.5]}, expect={"absent": ["y"]}), case("lost")], {"007": ["good"]})
    run.save(tmp_path / "new" / "run.json")
    assert Run.load(tmp_path / "new" / "run.json") == run
    assert [path.name for path in (tmp_path / "new").iterdir()] == ["run.json"]


@pytest.mark.parametrize(
    ("text", "message"),
    [("{", "damaged"), ("{}", "not a stored run"), (json.dumps({"format_version": 2}), "Upgrade rankcheck")],
)
def test_a_file_that_is_no_run_is_named(tmp_path, text, message):
    (tmp_path / "run.json").write_text(text)
    with pytest.raises(InputError, match=f"run.json.*{message}"):
        Run.load(tmp_path / "run.json")
