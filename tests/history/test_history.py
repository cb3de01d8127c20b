import json
import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from rankcheck import Case, History, InputError, Run, compare, render_report
from rankcheck.runs.rankings import Ranking, Rankings
from rankcheck.runs.scoring import score_rankings
from rankcheck.runs.target import IndexState, Target
from rankcheck.suite.model import QuerySet
from rankcheck.workflows.history import REFERENCE
from rankcheck.workflows.history.reference_files import SINCE_REFERENCE
from tests.support.making import FAILED, make_run, query_set


@pytest.fixture
def history(tmp_path):
    return History(tmp_path / "history")


def at(rank, **keys):
    return make_run([rank] * 12, **keys)


def trend(history):
    return json.loads(render_report(history, "json"))


def test_the_first_complete_run_is_the_reference_even_below_a_floor(history):
    assert history.reference() is None
    history.record(at(FAILED))
    assert history.reference() is None
    first = at(2, gate={"at_least": {"mrr@10": 0.9}})
    assert history.record(first) is first
    assert history.reference() == first
    assert [Run.load(path).complete for path in sorted(history.folder.glob("*.json"))] == [False, True]


def test_a_drop_stays_red_until_it_is_accepted(history, cli):
    history.record(at(1))
    assert [history.record(at(2)).verdict for _ in range(2)] == ["regressed"] * 2
    done = cli("accept", history.folder)
    assert (done.code, "mrr@10 0.5000" in done.stdout) == (0, True)
    assert history.record(at(2)).verdict == "unchanged"


def test_slow_decay_is_caught(history):
    results = [history.record(make_run([2] * worse + [1] * (100 - worse))) for worse in range(7)]
    assert results[1].passed
    assert not results[-1].passed


def test_an_improvement_moves_the_reference_up(history):
    history.record(at(2))
    assert history.record(at(1)).verdict == "improved"
    assert history.record(at(2)).verdict == "regressed"


def test_an_incomplete_run_is_never_the_reference(history, cli):
    first = history.record(at(2))
    assert not history.record(make_run([1] * 11 + [FAILED])).passed
    done = cli("accept", history.folder, max(history.contents().entries))
    assert (done.code, "incomplete" in done.stderr) == (2, True)
    assert history.reference() == first == history.accept()


def test_a_run_that_cannot_be_compared_is_kept_for_accepting(history):
    history.record(at(2, metrics=["mrr@2"]))
    with pytest.raises(InputError, match="rankcheck accept"):
        history.record(at(5))
    assert (trend(history)["passed"], trend(history)["runs"][-1]["status"]) == (False, "not compared")
    history.accept()
    assert history.record(at(5)).verdict == "unchanged"


def test_a_run_is_accepted_by_its_name_or_from_elsewhere(history, tmp_path):
    name = history.add(at(1)).name
    at(3).save(tmp_path / "other.json")
    assert history.accept(tmp_path / "other.json") == history.reference() == Run.load(tmp_path / "other.json")
    assert history.accept(name).scores["mrr@10"] == 1


def test_pruning_old_runs_keeps_the_reference(history):
    history.add(at(1)).unlink()
    assert history.record(at(2)).verdict == "regressed"


@pytest.mark.parametrize("harm", [os.unlink, lambda path: os.truncate(path, 40)])
def test_a_lost_reference_never_turns_red_to_green(history, harm):
    first = history.add(at(1))
    history.record(at(2))
    harm(history.folder / REFERENCE)
    with pytest.raises(InputError, match="rankcheck accept"):
        history.record(at(2))
    assert (trend(history)["passed"], trend(history)["status"]) == (False, "incomplete")
    history.accept(first)
    assert history.record(at(2)).verdict == "regressed"


def test_a_folder_of_saved_runs_is_a_history(history):
    at(1).save(history.folder / "z.json")
    at(2).save(history.folder / "a.json")
    assert trend(history)["status"] == "regressed"
    assert [history.record(at(2)).verdict for _ in range(2)] == ["regressed"] * 2


@pytest.mark.parametrize("other", [{"name": "blog"}, {"text": "other words"}])
def test_two_suites_are_not_mixed(history, other):
    history.record(at(1))
    for call in (history.record, history.add, history.accept):
        with pytest.raises(InputError, match="folder of its own"):
            call(at(1, **other))
    with pytest.raises(InputError, match="folder of its own"):
        history.reference(query_set(12, **other))
    assert len(history.contents().entries) == 1


def test_overlapping_jobs_keep_every_run_and_one_reference(history):
    runs = [at(1) for _ in range(16)]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda run: History(history.folder).record(run), runs))
    assert [entry.created for entry in history.contents().entries.values()] == [run.created for run in runs]
    assert history.reference() in runs


def test_a_slower_job_does_not_pull_the_reference_down(history):
    first, middling = history.record(at(3)), at(2)
    history.record(at(1))
    history.add(middling, compare(first, middling))
    assert history.reference().scores["mrr@10"] == 1


def test_damaged_and_foreign_files_are_named_and_passed_over(history, cli):
    history.record(at(1))
    os.truncate(cut := history.add(at(1)), 2000)
    at(1, name="blog").save(history.folder / "blog.json")
    (history.folder / ".left-by-a-killed-job.partial").write_text("{")
    history.record(at(2))
    done = cli("report", history.folder)
    assert done.code == 0
    assert [cut.name in done.stdout, "blog.json" in done.stdout, "killed" in done.stdout] == [True, True, False]
    assert len(trend(history)["runs"]) == 2


def test_the_trend_has_gaps_and_marks_changes_across_them(history):
    def target(analyzer, documents, index="products-1"):
        return Target(name="products", documents=documents, indices={index: IndexState(mappings={"a": analyzer})})

    history.record(at(1, target=target("english", 5)))
    history.record(at(1, target=target("english", 5, "products-2")))
    history.record(score_rankings(query_set(12), Rankings(error="down")))
    history.record(make_run([1] * 11 + [FAILED]))
    history.record(at(2, target=target("standard", 6)))
    asked_otherwise = make_run([2] * 13, target=target("standard", 6))
    asked_otherwise.search_fingerprint = "other"
    history.record(asked_otherwise)
    runs = trend(history)["runs"]
    assert [run["scores"].get("mrr@10") for run in runs] == [1, 1, None, None, 0.5, 0.5]
    assert [list(run["changes"]) for run in runs] == [[], [], [], [], ["mapping", "documents"], ["judgments", "query"]]
    assert [run["reference"] for run in runs] == [True] + [False] * 5
    assert [run["passed"] for run in runs] == [True, True] + [False] * 4


def test_a_wrong_folder_is_refused(cli, tmp_path):
    (tmp_path / "file").touch()
    assert [cli("accept", tmp_path / name).code for name in ("file", "absent", ".")] == [2, 2, 2]
    assert not (tmp_path / "absent").exists()


def test_each_entry_keeps_its_verdict_in_words_and_the_latest_is_the_one_that_was_given(history):
    history.record(at(2))
    fall, rise = history.record(at(3)), history.record(at(1))
    _, fell, rose = (entry.history for entry in history.contents().entries.values())
    assert (fell.passed, fell.summary, fell.broken_rules) == (False, fall.summary, fall.broken_rules)
    assert (rose.passed, rose.verdict) == (True, "improved")
    latest = history.latest()
    assert latest.reference == latest.run
    assert latest.comparison.model_dump() == rise.model_dump()
    assert latest.comparison.baseline.to_json() == rise.baseline.to_json()
    assert len(list(history.folder.glob("*.comparison.json.gz"))) == 1


def test_after_an_accept_the_latest_run_is_held_against_the_new_reference(history):
    history.record(at(1))
    second = history.add(at(2))
    assert history.record(at(2)).verdict == "regressed"
    history.accept(second)
    assert history.latest().comparison.verdict == "unchanged"


def ranked(hits, ratings=None, unstable=False, **keys):
    cases = [Case(id=f"q{number}", ratings=ratings or {}) for number in range(len(hits))]
    found = {case.id: Ranking(ids, [None] * len(ids), unstable=unstable) for case, ids in zip(cases, hits, strict=True)}
    return score_rankings(QuerySet(cases=cases, **keys), Rankings(found))


def traded(step, cost):
    """Of 500 queries, 40 more a step find their second relevant document, and some lose their first rank."""
    slipped = round(1000 * cost * step)
    hits = [["bad", "a"] if number < slipped else ["a", "bad"] for number in range(500)]
    hits = [[*ids, "b"] if number >= 500 - 40 * step else ids for number, ids in enumerate(hits)]
    return ranked(hits, {"a": 1, "b": 1, "bad": 0}, gate={"significance": 0.001})


@pytest.mark.parametrize(("cost", "first_red"), [(0.009, 2), (0.003, 6)])
def test_steps_that_trade_one_metric_for_another_add_up_to_a_failure(history, cost, first_red):
    history.record(traded(0, cost))
    results = [history.record(traded(step, cost)) for step in range(1, 11)]
    assert results[0].verdict == "improved"
    assert not any(result.passed for result in results[first_red:])
    assert history.reference().scores["mrr@10"] >= 0.995
    assert any("The reference stays, because mrr@10 fell" in note for result in results for note in result.notes)


def test_an_improvement_that_costs_another_metric_next_to_nothing_moves_the_reference(history):
    history.record(traded(0, 0.001))
    assert history.record(traded(1, 0.001)).candidate == history.reference()


def test_a_rise_in_an_unstable_ranking_that_was_not_repeated_leaves_the_reference(history):
    first = history.record(ranked([["bad", "a"]] * 12, {"a": 1, "bad": 0}))
    change = history.record(ranked([["a", "bad"]] * 12, {"a": 1, "bad": 0}, unstable=True))
    assert (change.verdict, history.reference()) == ("improved", first)
    assert "may be noise" in change.notes[-1]


def test_added_queries_are_watched_from_their_first_run(history):
    first = history.record(at(1))
    assert history.record(make_run([1] * 18)).paired == 12
    assert history.record(make_run([1] * 20)).paired == 18
    for _ in range(2):
        change = history.record(make_run([1] * 12 + [5] * 8))
        assert (change.verdict, change.paired) == ("regressed", 20)
    assert history.record(at(1)).passed
    assert history.reference() == first


def test_a_query_with_a_new_text_is_watched_like_an_added_one(history):
    def reworded(rank):
        run = make_run([rank] + [1] * 11)
        run.queries["q0"].text = "other words"
        return run

    history.record(at(1))
    assert history.record(reworded(1)).paired == 11
    assert history.record(reworded(9)).verdict == "regressed"
    assert history.record(at(1)).paired == 12


def test_damage_to_what_happened_since_the_reference_is_never_passed_over(history):
    history.record(at(1))
    os.truncate(history.folder / SINCE_REFERENCE, 20)
    with pytest.raises(InputError, match="rankcheck accept"):
        history.record(at(1))
    history.accept()
    assert history.record(at(1)).passed


def test_a_run_without_a_hit_is_never_the_reference(history):
    assert not history.record(ranked([[]] * 12, {"a": 1})).complete
    assert history.reference() is None
    first = history.record(ranked([["a"]] * 12, {"a": 1}))
    assert history.record(ranked([[]] * 12, {"a": 1})).verdict == "regressed"
    assert history.reference() == first == history.accept()


def test_without_judgments_a_run_is_held_against_the_last_one_that_passed(history, cli):
    def drifted(night):
        return ranked([["top", *(f"d{night + at}" for at in range(9))]] + [["top", "next"]] * 11)

    assert all(history.record(last := drifted(night)).passed for night in range(12))
    for _ in range(2):
        change = history.record(ranked([["other"]] * 12))
        assert (change.verdict, change.baseline.created) == ("undecided", last.created)
    assert [run["passed"] for run in trend(history)["runs"][-3:]] == [True, False, False]
    assert "12 queries with no judgments" in cli("accept", history.folder).stdout
    assert history.record(ranked([["other"]] * 12)).passed
