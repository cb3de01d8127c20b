import json
import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from rankcheck import History, InputError, Run, compare, render_report
from rankcheck.history import REFERENCE
from rankcheck.run import IndexState, Target
from rankcheck.tally import tally
from tests.support.making import FAILED, make_run, yardstick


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
        history.reference(yardstick(12, **other))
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
    history.record(tally(yardstick(12), {}, error="down"))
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
