"""Errors and results can leave a worker process."""

import pickle

import pytest

import rankcheck
from rankcheck import Case, Comparison, History, RankEvalRequest, RatedRequest, Run, Suite
from tests.support.catalogue import FIXTURES, load_catalogue
from tests.support.making import FAILED, make_run

ERRORS = [
    rankcheck.RankcheckError("a"),
    rankcheck.InputError("a", "b"),
    rankcheck.ClusterError("a"),
    rankcheck.SandboxError("a"),
    rankcheck.RefusedError("a", 403, "security_exception", "no"),
    rankcheck.Interrupted(make_run([1, FAILED])),
]


def copied(value):
    return pickle.loads(pickle.dumps(value))


def test_every_public_error_is_listed():
    public = [getattr(rankcheck, name) for name in rankcheck.__all__]
    assert {*map(type, ERRORS)} == {one for one in public if isinstance(one, type) and issubclass(one, BaseException)}


@pytest.mark.parametrize("error", ERRORS, ids=lambda error: type(error).__name__)
def test_errors(error):
    copy = copied(error)
    assert (type(copy), str(copy), vars(copy)) == (type(error), str(error), vars(error))


def test_results_that_need_no_cluster(tmp_path):
    history = History(tmp_path / "history")
    judgments = rankcheck.read_judgments(FIXTURES / "judgments.csv")
    results = [
        rankcheck.evaluate([Case(id="a", ratings={"b": 1})], search=lambda case: ["b"]),
        rankcheck.compare(make_run([1, 2]), make_run([3, FAILED])),
        history.record(make_run([1, 2])),
        history.record(make_run([2, 2])),
        Suite.load(FIXTURES / "suite.yaml"),
        judgments,
    ]
    assert copied(results) == results
    assert copied(judgments).findings == judgments.findings


def test_results_from_a_cluster(cluster, make_index):
    index = load_catalogue(make_index)
    suite = Suite.load(FIXTURES / "suite.yaml", index=index)
    suite = suite.changed(cases=suite.cases[:5], gate={})
    run = cluster.evaluate(suite)
    change = rankcheck.compare_live(
        cluster, suite, run, request=lambda case: {"query": {"match": {"title": case.query}}}
    )
    request = RankEvalRequest(requests=[RatedRequest(id="a", request={}, ratings=[])], metric=rankcheck.Precision())
    results = [
        run,
        change,
        request,
        cluster.rank_eval(index, request),
        cluster.describe(index),
        rankcheck.why(cluster, suite),
    ]
    assert copied(results) == results
    assert [*map(type, copied(results)[:2])] == [Run, Comparison]
