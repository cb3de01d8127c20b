import asyncio
import threading
from contextvars import ContextVar, copy_context
from decimal import Decimal

import numpy as np
import pytest

from rankcheck import Case, InputError, Run, Suite, compare, render_report
from rankcheck.workflows.evaluate import evaluate

CASES = [Case(id=f"q{n}", query=f"query {n}", ratings={"7": 1}) for n in range(6)]


async def later(hits):
    await asyncio.sleep(0)
    return hits


@pytest.mark.parametrize(
    "search",
    [
        lambda case: ["3", "7"],
        lambda case: np.array([3, 7]),
        lambda case: (id_ for id_ in [3, 7]),
        lambda case: [("3", np.float32(0.5)), ("7", 0.25)],
        lambda case: [{"id": 3}, {"_id": "7", "_score": 1.0, "_source": {"title": "Lamp"}}],
        lambda case: later(["3", "7"]),
    ],
)
def test_every_shape_of_hits_scores_alike(search):
    run = evaluate(CASES, search=search)
    assert (run.scores["mrr@10"], run.complete, run.route) == (0.5, True, "function")


@pytest.mark.parametrize(
    "answer",
    [
        None,
        "7",
        {"7"},
        {"7": 1.0},
        [object()],
        [("7", "high")],
        [{"title": "x"}],
        [(0.9, 7)],
        [0.9, 0.3],
        [float("nan")],
        ([7, 3], [0.9, 0.3]),
        np.array([[7, 3]]),
        [True],
    ],
)
def test_an_answer_that_is_no_ranking_is_a_failure(answer):
    run = evaluate(CASES, search=lambda case: answer)
    assert run.scores["mrr@10"] is None and "Return a list" in run.failures["q0"].reason


def test_an_exception_is_that_querys_failure_and_no_comparison_passes():
    def flaky(case):
        if case.id == "q2":
            raise ConnectionError("https://me:s3cr3t@search.example is down")
        return ["7"]

    run = evaluate(CASES, search=flaky)
    assert (run.evaluated, run.failures["q2"].type) == (5, "ConnectionError") and b"s3cr3t" not in run.to_json()
    assert not compare(evaluate(CASES, search=lambda case: ["7"]), run).passed


@pytest.mark.parametrize("kind", ["plain", "async"])
def test_a_call_that_hangs_fails_alone(kind):
    release = threading.Event()

    def plain(case):
        return release.wait() if case.id == "q1" else ["7"]

    async def asynchronous(case):
        return await asyncio.sleep(600 if case.id == "q1" else 0, ["7"])

    run = evaluate(CASES, search=plain if kind == "plain" else asynchronous, timeout=1.5)
    release.set()
    assert list(run.failures) == ["q1"] and "no answer within 1.5 s" in run.failures["q1"].reason


def test_exactly_as_many_calls_run_at_once_as_asked_for():
    together, threads = threading.Barrier(3, timeout=30), set()

    def search(case):
        threads.add(threading.get_ident())
        together.wait()
        return ["7"]

    assert evaluate(CASES, search=search, concurrency=3).complete and len(threads) == 3


def test_it_works_inside_a_running_event_loop_as_in_a_notebook():
    async def notebook():
        return evaluate(CASES, search=lambda case: later(["7"]))

    assert asyncio.run(notebook()).scores["mrr@10"] == 1


def test_the_run_keeps_titles_and_is_stored_and_reported_like_any_other(tmp_path):
    suite = Suite(cases=CASES, id_field="parent", distinct=True)
    hits = [{"id": "3", "title": "Desk"}, {"id": "3", "title": "Desk"}, {"id": "7", "title": "Lamp", "secret": "x"}]
    evaluate(suite, search=lambda case: hits).save(tmp_path / "run.json")
    run = Run.load(tmp_path / "run.json")
    assert (run.scores["mrr@10"], run.documents["7"]) == (0.5, {"title": "Lamp"})
    assert "Lamp" in render_report(run, "html")


def test_hits_are_known_by_the_suites_id_field():
    suite = Suite(cases=CASES, id_field="article.id", distinct=True, summary_fields=["article.price"])
    parents = [{"id": id_, "price": Decimal("9.50")} for id_ in (3, 3, 7)]
    hits = [{"_id": f"chunk{n}", "_source": {"article": parent}} for n, parent in enumerate(parents)]
    run = evaluate(suite, search=lambda case: hits)
    assert (run.queries["q0"].hits, run.documents["7"]) == (["3", "7"], {"article.price": "9.50"})


def test_ids_that_never_match_are_pointed_out():
    for hits, is_found in ((["doc-7"], True), (["3", "7"], False)):
        run = evaluate(CASES, search=lambda case, hits=hits: hits)
        assert ("documents_not_joined" in [finding.code for finding in run.findings]) == is_found


def test_the_function_sees_the_callers_context_variables():
    best, context = ContextVar("best", default="3"), copy_context()
    context.run(best.set, "7")

    async def asynchronous(case):
        return [best.get()]

    for search in (lambda case: [best.get()], asynchronous):
        assert context.run(evaluate, CASES, search=search).scores["mrr@10"] == 1


def test_an_async_function_that_exits_fails_only_its_own_query():
    async def search(case):
        if case.id == "q0":
            raise SystemExit(1)
        return ["7"]

    run = evaluate(CASES, search=search, concurrency=1, timeout=10)
    assert {id_: failure.type for id_, failure in run.failures.items()} == {"q0": "SystemExit"}


def test_an_async_request_function_is_refused_at_once():
    with pytest.raises(InputError, match="not async"):
        Suite(cases=CASES).with_request(later)
