"""The command on the shop catalogue, as a user would drive it."""

import shutil
import socket
from pathlib import Path

import pytest

from rankcheck import History, Run
from tests.support.catalogue import FIXTURES, load_catalogue


@pytest.fixture(scope="module")
def indices(make_session_index):
    return [load_catalogue(make_session_index, name) for name in ("mapping.json", "mapping-proposed.json")]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(FIXTURES, tmp_path / "shop"))


@pytest.fixture
def run(cli, engine, indices, folder):
    def run(*arguments, bad=False, suite="suite.yaml"):
        return cli("run", suite, "--url", engine.url, "--index", indices[bad], *arguments)

    return run


def test_the_summary_and_the_json_tell_the_same_run(run):
    text, stored = run("-o", "run.json"), run("--format", "json").json()
    assert (text.code, text.stderr) == (0, "")
    assert all(part in text.stdout for part in ("0.7934", "48 of 48 queries", "first relevant rank", "Worst queries"))
    assert stored["scores"] == Run.load("run.json").scores and stored["queries"]["q01"]["scores"]
    assert list(run("--metric", "map@5", "--metric", "err@3", "--format", "json").json()["scores"]) == [
        "map@5",
        "err@3",
    ]


def test_a_stored_baseline_and_a_live_one_give_one_verdict(run, indices):
    run("-o", "before.json")
    stored = run("--baseline", "before.json", "--format", "json", "-o", "after.json", bad=True)
    live = run("--baseline-index", indices[0], "--format", "json", bad=True)
    assert (stored.code, live.code, stored.json()["verdict"]) == (1, 1, "regressed")
    assert stored.json() == live.json() and Run.load("after.json").complete
    assert run("--baseline", "before.json").code == 0


def test_another_version_of_the_suite(run):
    Path("new.yaml").write_text(Path("suite.yaml").read_text().replace("title^2, ", ""))
    done = run("--baseline-suite", "suite.yaml", suite="new.yaml")
    assert done.code == 1 and "the request no longer searches it" in done.stdout


def test_a_history_stays_red_until_the_drop_is_accepted(run, cli):
    codes = [run("--history", "h", bad=bad).code for bad in (False, True, True)]
    codes += [cli("accept", "h").code, run("--history", "h", bad=True).code]
    assert codes == [0, 1, 1, 0, 0] and len(History("h").contents().entries) == 4


def test_a_run_that_cannot_be_compared_is_kept_and_is_not_green(run):
    run("-o", "before.json")
    done = run("--baseline", "before.json", "--metric", "mrr@20", "-o", "after.json", "-o", "r.prom")
    assert (done.code, Run.load("after.json").complete) == (2, True)
    assert [line[-3:] for line in Path("r.prom").read_text().splitlines() if line.startswith("rankcheck_passed")] == [
        "0.0"
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--baseline", "absent.json"], "absent.json: cannot be read"),
        (["--baseline", "mapping.json"], "is not a stored run"),
        (["--baseline", "a.json", "--history", "h"], "more than one baseline"),
        (["--metric", "mrr"], "needs a depth"),
        (["-o", "judgments.csv"], "is also an input"),
        (["--api-key=s3cr3t"], "--api-key"),
        (["--api-key", "s3cr3t"], "--api-key"),
        (["user:s3cr3t@localhost"], "--help"),
    ],
)
def test_bad_usage_gets_one_message_and_loses_nothing(run, arguments, message):
    done = run(*arguments)
    assert (done.code, done.stderr.count("\n")) == (2, 1) and message in done.stderr and "s3cr3t" not in done.stderr
    assert Path("judgments.csv").read_bytes() == (FIXTURES / "judgments.csv").read_bytes()


def test_an_unreachable_cluster_exits_3_and_keeps_the_last_complete_run(run, cli):
    run("-o", "run.json")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://user:s3cr3t@127.0.0.1:{closed.getsockname()[1]}"
        done = cli("run", "suite.yaml", "--url", url, "-o", "run.json")
    assert (done.code, Run.load("run.json").passed, Run.load("run.last-complete.json").passed) == (3, False, True)
    assert "Cannot connect" in done.stderr and "s3cr3t" not in done.stderr + Path("run.json").read_text()


@pytest.mark.parametrize("own_request", [False, True])
def test_from_a_judgments_file_to_a_score_in_two_commands(cli, engine, indices, folder, own_request):
    env, init = {"ELASTICSEARCH_URL": engine.url}, ["init", "judgments.csv", "--index", indices[0], "-o", "new/s.yaml"]
    Path("body.json").write_text('{"query": {"match": {"title": "{{query}}"}}}')
    assert cli(*init, *["--request", "body.json"] * own_request, env=env).code == 0
    assert cli("run", "new/s.yaml", "--format", "json", env=env).json()["scores"]["mrr@10"] > 0.5
    assert "exists already" in cli(*init, env=env).stderr


@pytest.mark.integration
def test_the_demo_tells_its_story_on_one_screen(cli, folder):
    done = cli("demo")
    assert done.code == 0 and len(done.stdout.splitlines()) <= 40
    assert '"kettles" no longer matches "Kettle"' in done.stdout
    assert "Search got worse" in Path("rankcheck-demo.html").read_text(encoding="utf-8")
