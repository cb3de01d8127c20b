"""Files as release 0.1 wrote them. Never regenerate them: every later release must open them whole."""

import json
import shutil
from pathlib import Path

import pytest

from rankcheck import History, Run, render_report, write_report

FOLDER = Path(__file__).parents[2] / "fixtures" / "format-1"


def holds(whole, part):
    if isinstance(part, dict):
        return all(key in whole and holds(whole[key], value) for key, value in part.items())
    if isinstance(part, list):
        return len(whole) == len(part) and all(map(holds, whole, part))
    return whole == part


@pytest.mark.parametrize("path", sorted(FOLDER.rglob("*.json")), ids=lambda path: path.name)
def test_nothing_in_a_stored_run_is_lost(path):
    stored = json.loads(path.read_bytes())
    stored.pop("history", None)
    assert holds(json.loads(Run.load(path).to_json()), stored)


def test_the_share_of_empty_queries_is_filled_in():
    assert Run.load(FOLDER / "run.json").empty_share == 1 / 49


def test_the_run_opens_and_renders(tmp_path):
    run = Run.load(FOLDER / "run.json")
    assert (round(run.scores["mrr@10"], 4), run.evaluated, run.total) == (0.7934, 48, 50)
    assert (list(run.failures), [broken.rule for broken in run.broken_rules]) == (["broken"], ["at_least mrr@10"])
    write_report(run, tmp_path / "run.html")
    assert "Gooseneck Kettle" in (tmp_path / "run.html").read_text(encoding="utf-8")


def test_the_history_opens_and_goes_on(tmp_path):
    history = History(shutil.copytree(FOLDER / "history", tmp_path / "history"))
    trend = json.loads(render_report(history, "json"))
    assert [run["status"] for run in trend["runs"]] == ["measured", "incomplete", "regressed"]
    assert (trend["passed_over"], list(trend["runs"][-1]["changes"])) == ([], ["mapping"])
    assert round(history.reference().scores["mrr@10"], 4) == 0.7934
    assert history.record(Run.load(history.folder / trend["runs"][-1]["file"])).verdict == "regressed"
